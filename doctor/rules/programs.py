"""Programs and files that the cache names: gone, or of another release than the library that they go with."""

import os
import re
from collections.abc import Iterator

from doctor.cmake.cache import Entry
from doctor.cmake.driven import pip_removed_inputs
from doctor.cmake.generated import make_holders, ninja_file
from doctor.facts.case import Case
from doctor.facts.dependencies import prefix_to_use, required, searched_prefixes
from doctor.facts.installs import same_place
from doctor.facts.memo import once_per_case
from doctor.fix.command import on_path
from doctor.model import ids
from doctor.model.features import LABELS
from doctor.model.report import Edit, Evidence
from doctor.plan.planning import Plan
from doctor.plan.toolkit_edits import REDETECT_COMPILERS
from doctor.reading import read_optional
from doctor.rules.problem import Need, Problem
from probes.cpus import MULTIARCH
from probes.elf import read_elf
from probes.files import first_file
from probes.layouts import prefix_of

_ALWAYS_RUN = ("CMAKE_MAKE_PROGRAM", "CMAKE_AR", "CMAKE_RANLIB")
_GENERATOR_INPUTS = ("include/google/protobuf/descriptor.proto",)
"""Files that come with a generator and with its library alike, and differ between releases."""


def _is_in_a_rule(case: Case, path: str) -> bool:
    build = case.build
    if "Ninja" in build.generator:
        return (ninja := ninja_file(build)) is not None and ninja.find(os.fsencode(path), 0) >= 0
    return any(path in build.generated_text(f"{holder}/build.make") for holder in make_holders(build))


def _has_its_own_rule(case: Case, name: str) -> bool:
    own = [*LABELS, *(one.package_name.lower() for one in case.profile.dependencies)]
    own += ["python"] * bool(case.profile.python)
    return any(word in name.lower() for word in own) or name.endswith("_COMPILER")


def _gone(case: Case, entry: Entry) -> Problem:
    title = f"{entry.value} is not there any more"
    problem = Problem(
        ids.PATH_MISSING, title, (case.cache.cite(entry.name),), stops_configure=entry.name in _ALWAYS_RUN
    )
    name = os.path.basename(entry.value)
    other = on_path(name, case.env) or on_path(re.sub(r"^g(?=make)|.*-linux-gnu-", "", name), case.env)
    if other:
        again = [REDETECT_COMPILERS] if entry.name in _ALWAYS_RUN[1:] else []
        return problem._replace(edits=(Edit(entry.name, other), *again))
    return problem._replace(help=f"install it again, or set {entry.name} to another", blocked=True)


def missing_files(case: Case, plan: Plan) -> Iterator[Problem]:
    """Only those that the build uses: a cache is full of results that nothing reads."""
    build = case.build
    if not build.has_source or pip_removed_inputs(build):
        return
    for entry in case.cache:
        program = entry.value.partition(";")[0]
        if entry.name.endswith("_COMPILER_LAUNCHER") and entry.name.startswith("CMAKE_"):
            if program and not os.path.isfile(program) and not on_path(program, case.env):
                title = f"the compiler launcher {program} is not installed"
                because, edits = (case.cache.cite(entry.name),), (Edit(entry.name, ""),)
                yield Problem(ids.PATH_MISSING, title, because, edits=edits, stops_configure=True)
        elif entry.type == "FILEPATH" or entry.name in _ALWAYS_RUN:
            is_gone = (
                os.path.isabs(program)
                and not os.path.exists(program)
                and not program.startswith((build.build_dir, build.source_dir))
            )
            if (
                is_gone
                and not _has_its_own_rule(case, entry.name)
                and (entry.name in _ALWAYS_RUN or (case.outcome == "generated" and _is_in_a_rule(case, program)))
            ):
                yield _gone(case, entry)


def _release_of(case: Case, prefix: str, file: str) -> str | None:
    libs = (f"lib/{MULTIARCH.get(case.cpu or '')}", "lib64", "lib")
    elf = read_elf(first_file(f"{prefix}/{lib}/{file}" for lib in libs) or "")
    return elf.soname if elf else None


def _disagreement(case: Case, entry: str, tool: str, prefix: str, file: str) -> Problem | None:
    """`file` is the library's name, and `prefix` where the build takes it from."""
    name, own = os.path.basename(tool), prefix_of(os.path.realpath(tool))
    if same_place(own, prefix):
        return None
    theirs, ours = _release_of(case, own, file), _release_of(case, prefix, file)
    shared = ((read_optional(own, path), read_optional(prefix, path)) for path in _GENERATOR_INPUTS)
    if not ours or theirs == ours or not (theirs or any(a and b and a != b for a, b in shared)):
        return None
    title = f"{name} is of another release than the {file} that the build links"
    because = (Evidence(f"{tool} goes with {theirs or 'another release'}, and {prefix} has {ours}"),)
    problem = Problem(ids.TOOL_MISMATCH, title, because, folded=not case.cache.found(entry))
    if os.path.isfile(fitting := f"{prefix}/bin/{name}"):
        return problem._replace(edits=(Edit(entry, fitting),))
    return problem._replace(help=f"install the {name} of {ours}, and set {entry} to it", blocked=True)


def _tools_of_dependencies(case: Case) -> Iterator[Problem | None]:
    """Also before the search: a program is found through PATH, and its library is not."""
    for needed in required(case):
        if not needed.tool or not (prefix := prefix_to_use(case, needed)):
            continue
        entry, program, file = needed.tool
        given = [*searched_prefixes(case, needed, by_the_system=False)]
        places = os.pathsep.join((*(f"{one}/bin" for one in given), case.env.get("PATH", ""), f"{prefix}/bin"))
        cached = case.cache.found(entry, entry.upper())
        if not (tool := first_file([cached or ""]) or on_path(program, {"PATH": places})):
            yield Problem(
                ids.DEPENDENCY_MISSING,
                f"{program} is not installed",
                needs=(Need(program, needed.package),),
                edits=(Edit(entry),),
                stops_configure=True,
            )
        elif problem := _disagreement(case, entry, tool, prefix, file):
            yield problem._replace(edits=(*problem.edits, *[Edit(entry.upper())] * (entry.upper() in case.cache)))
        elif cached and cached != tool:
            title = f"{cached} is not there any more"
            yield Problem(
                ids.PATH_MISSING, title, (case.cache.cite(entry),), edits=(Edit(entry, tool),), stops_configure=True
            )


def _tools_in_the_cache(case: Case) -> Iterator[Problem | None]:
    for entry in (one for one in case.cache if one.name.endswith(("EXECUTABLE", "COMPILER"))):
        package = re.fullmatch(r"([A-Za-z0-9]+)_\w*(?:EXECUTABLE|COMPILER)", entry.name)
        if package and not _has_its_own_rule(case, entry.name) and "PYTHON" not in entry.name.upper():
            library = case.cache.found(f"{package[1]}_LIBRARY_RELEASE", f"{package[1]}_LIBRARY")
            if library and os.path.isfile(entry.value) and os.path.isfile(library):
                file = os.path.basename(library).partition(".")[0] + ".so"
                problem = _disagreement(case, entry.name, entry.value, prefix_of(library), file)
                yield problem if problem and (case.outcome != "generated" or _is_in_a_rule(case, entry.value)) else None


@once_per_case
def _mismatches(case: Case) -> list[Problem]:
    return list(filter(None, (*_tools_of_dependencies(case), *_tools_in_the_cache(case))))


def tool_and_library(case: Case, plan: Plan) -> Iterator[Problem]:
    if case.build.has_source and case.build.system == "linux" and not case.cross_compiling:
        yield from _mismatches(case)
