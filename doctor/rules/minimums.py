"""What newer releases of a project need beyond the GPU features: a recent gcc, further parts of the toolkit."""

from collections.abc import Iterator

from doctor.cmake.compilers import detected_compiler
from doctor.facts.case import Case
from doctor.facts.intent.environment import exported, is_passed
from doctor.facts.searches import is_enabling
from doctor.fix.command import placeholder
from doctor.fix.shell import quote
from doctor.model import ids
from doctor.model.features import LABELS
from doctor.model.report import Choice, Edit, Evidence
from doctor.plan.host_compiler import refusal
from doctor.plan.planning import Plan
from doctor.plan.toolkit_edits import REDETECT_COMPILERS
from doctor.projects.profile import Switch
from doctor.rules import advice
from doctor.rules.problem import Need, Problem
from probes.catalog import CATALOG
from probes.model import Compiler, Toolkit
from probes.versions import version_key


def _newer_gcc(case: Case, plan: Plan, floor: str) -> Compiler | None:
    if not case.build.local:
        return Compiler("gcc", floor, placeholder("NEWER_CC"), placeholder("NEWER_CXX"))
    from probes.compilers import host_compilers

    usable = (
        one
        for one in (() if case.cross_compiling else host_compilers(case.env))
        if one.family == "gcc" and one.cxx and version_key(one.version) >= version_key(floor)
        if not (plan.cuda and refusal(one.family, one.version, plan.cuda))
    )
    return max(usable, key=lambda one: version_key(one.version), default=None)


def old_gcc(case: Case, plan: Plan) -> Iterator[Problem]:
    floor = case.profile.gcc_minimum
    seen = detected_compiler(case.build, "CXX") if floor else None
    if not floor or not seen or seen.id != "GNU" or version_key(seen.version) >= version_key(floor):
        return
    problem = Problem(
        ids.COMPILER_TOO_OLD,
        f"gcc {seen.version} is too old for {case.demander}",
        (Evidence(f"it needs gcc {floor} or later, and the C++ compiler is {seen.path}", seen.file),),
        stops_configure=not case.torch,
    )
    if (newer := _newer_gcc(case, plan, floor)) is None:
        limit = f" and at most {plan.cuda.limits.max_gcc}" if plan.cuda and plan.cuda.limits.max_gcc else ""
        help_text = f"{advice.module_first(case, 'gcc')}install a gcc of at least {floor}{limit}"
        yield problem._replace(help=help_text, blocked=True)
        return
    edits = [REDETECT_COMPILERS, Edit("CMAKE_C_COMPILER", newer.c), Edit("CMAKE_CXX_COMPILER", newer.cxx)]
    edits += [Edit("CMAKE_CUDA_HOST_COMPILER", newer.cxx)] if plan.cuda and case.profile.toolkit.language else []
    exports = {name: path for name, path in (("CC", newer.c), ("CXX", newer.cxx)) if name in case.env}
    yield problem._replace(edits=tuple(edits), exports=exports)


def _asked_for(case: Case, switch: Switch) -> Evidence | None:
    name, cache = switch.name, case.cache
    if name in case.env and is_passed(case.build, case.profile, name):
        return exported(name, case.env[name])
    if any(ask.name == name for ask in case.wishes.settings):
        return Evidence(f"you asked for {name}")
    return cache.cite(name) if name in cache and (switch.default is False or cache.value(name) != "ON") else None


def _lacking(case: Case, toolkit: Toolkit, library: str, switch: Switch) -> Problem:
    label, row = LABELS[library], CATALOG[library]
    asked = _asked_for(case, switch)
    title = f"{advice.named(toolkit)} lacks {label}, which {case.profile.name} links while {switch.name} is on"
    problem = Problem(ids.TOOLKIT_INCOMPLETE, title, (asked,) if asked else (), "cuda")
    major, minor, *_ = (*version_key(toolkit.version), 0, 0)
    if toolkit.packaging == "conda":
        need = Need(label, {"conda": f"-p {quote(toolkit.prefix)} {row.conda} cuda-version={major}.{minor}"})
    else:
        need = Need(label, {"apt": str(row.apt).format(major=major, minor=minor)})
    if asked and case.build.local:
        package = need.package.get("apt", row.conda)
        help_text = f"add {package} to that toolkit; or, to do without it, run `cmake-doctor --want {switch.name}=OFF`"
        return problem._replace(help=help_text, needs=(need,))
    note = Choice(f"The fix turns {switch.name} off.")
    return problem._replace(notes=(note,), edits=(Edit(switch.name, "OFF"),), needs=(need._replace(optional=True),))


def optional_parts(case: Case, plan: Plan) -> Iterator[Problem]:
    toolkit, cache = plan.cuda, case.cache
    if not toolkit or not plan.toolkit:
        return
    for library, switch in case.profile.toolkit.optional.items():
        entry = f"CUDA_{LABELS[library]}_LIBRARY"
        has_failed = cache.not_found(entry) and cache.is_on(switch.name) and case.outcome == "failed"
        has_it = cache.found(entry) or (plan.states["cuda"] == "on" and cache.is_on(switch.name))
        if not is_enabling(switch, cache, plan.overrides):
            if has_failed:
                title = f"{switch.name} stopped the last configure: {LABELS[library]} was not found"
                yield Problem(ids.TOOLKIT_INCOMPLETE, title, (cache.cite(entry),), "cuda", stops_configure=True)
        elif has_it and not plan.toolkit.replaces:
            continue
        elif library not in toolkit.libraries and (case.build.local or has_failed):
            yield _lacking(case, toolkit, library, switch)._replace(stops_configure=has_failed)
        elif has_failed and not plan.toolkit.replaces:
            title = f"{advice.named(toolkit)} has {LABELS[library]} where CMake did not find it"
            yield Problem(ids.TOOLKIT_STALE, title, (cache.cite(entry),), "cuda", stops_configure=True)
