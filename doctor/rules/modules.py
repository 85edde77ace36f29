"""The loaded environment modules, against what the cache kept from its first run."""

import os
from collections.abc import Iterator

from doctor.cmake.compilers import detected_compiler
from doctor.facts.case import Case
from doctor.facts.installs import same_place
from doctor.fix.command import on_path
from doctor.fix.frontends.modules import load_command, provider, unloaded_providers
from doctor.model import ids
from doctor.model.report import Edit, Evidence
from doctor.plan.fault import Fault
from doctor.plan.host_compiler import refusal
from doctor.plan.library import choose_library
from doctor.plan.library_edits import library_edits
from doctor.plan.library_faults import unfit as unfit_library
from doctor.plan.planning import Plan
from doctor.plan.toolkit import ToolkitChoice
from doctor.plan.toolkit_edits import REDETECT_COMPILERS
from doctor.plan.toolkit_faults import unfit
from doctor.rules import advice, architectures, host_compiler, libraries, toolkit
from doctor.rules.problem import Problem
from probes.compilers import identify
from probes.model import Module, Toolkit

_MOVE = "to build with the module, "
_PROGRAMS = {"gcc": "gcc", "cuda": "nvcc"}


def _loaded(case: Case, component: str) -> Module | None:
    """Of several, the one loaded last leads PATH. Where its file does not tell its prefix, PATH does."""
    order = case.env.get("LOADEDMODULES", "").split(":")
    loaded = [one for one in case.modules if one.loaded and one.component == component]
    module = max(loaded, key=lambda one: order.index(one.name), default=None)
    if module is None or module.prefix:
        return module
    program = on_path(_PROGRAMS[component], case.env) if component in _PROGRAMS else None
    prefix = os.path.dirname(os.path.dirname(program or ""))
    return module._replace(prefix=prefix) if prefix not in ("", "/", "/usr", "/usr/local") else None


def _ignored(module: Module, used: str, because: str) -> Problem:
    title = f"the module {module.name} is loaded, but the build uses {used}"
    return Problem(ids.MODULE_IGNORED, title, (Evidence(because),), severity="warning")


def _compiler(case: Case, plan: Plan) -> Iterator[Problem]:
    module = _loaded(case, "gcc")
    seen = detected_compiler(case.build, "CXX") or detected_compiler(case.build, "C")
    offered = module and identify(f"{module.prefix}/bin/gcc")
    if not (module and seen and offered and offered.cxx) or seen.id != "GNU" or case.cross_compiling:
        return
    is_default = os.path.basename(seen.path) in ("cc", "c++")
    if f"{seen.version}.".startswith(f"{offered.version}.") or not (is_default or provider(case.modules, seen.path)):
        return
    why = "CMake looks for cc and c++ before gcc and g++" if is_default else "CMake keeps the compiler of its first run"
    problem = _ignored(module, f"gcc {seen.version}", f"{why}, and took {seen.path}")
    if plan.cuda and (accepts := refusal("gcc", offered.version, plan.cuda)):
        yield problem._replace(severity="note", help=f"leave it so: CUDA {plan.cuda.version} takes {accepts}")
        return
    paths = {"CMAKE_C_COMPILER": offered.c, "CMAKE_CXX_COMPILER": offered.cxx}
    # nvcc's host compiler was copied from the C compiler on the first run.
    if case.cache.value("CUDA_HOST_COMPILER") in map(case.cache.found, paths):
        paths["CUDA_HOST_COMPILER"] = offered.c
    edits = (REDETECT_COMPILERS, *(Edit(name, path) for name, path in paths.items() if name in case.cache))
    notes = ("for new build directories, export CC=gcc CXX=g++ after loading it",) if is_default else ()
    yield problem._replace(notes=notes, lead_in=_MOVE, edits=edits)


def _steps_to(case: Case, plan: Plan, offered: Toolkit) -> list[Problem]:
    """All that a move to this toolkit takes: other libraries, architectures or host compiler."""
    choice = ToolkitChoice("found", plan.cuda, Fault(ids.MODULE_IGNORED, ""), offered)
    needed = {name: choose_library(case, name, one.search, offered) for name, one in plan.libraries.items()}
    moved = plan._replace(toolkit=choice, libraries=needed)
    rules = (toolkit.toolkit, host_compiler.host_compiler, architectures.architectures, libraries.libraries)
    return [problem for rule in rules for problem in rule(case, moved) if problem.severity == "error"]


def _toolkit(case: Case, plan: Plan) -> Iterator[Problem]:
    module, used = _loaded(case, "cuda"), plan.cuda
    offered = module and next((one for one in case.machine.toolkits if same_place(one.prefix, module.prefix)), None)
    if not (module and used and offered and plan.toolkit) or plan.toolkit.replaces or offered.version == used.version:
        return
    problem = _ignored(module, advice.named(used), "CMake keeps the toolkit that it found first")._replace(
        feature="cuda"
    )
    if fault := unfit(case, offered):
        yield problem._replace(help=f"leave it so, and unload the module: its toolkit {fault.text}")
        return
    steps = _steps_to(case, plan, offered)
    if obstacle := next((step for step in steps if step.blocked), None):
        yield problem._replace(help=f"leave it so, and unload the module: with its toolkit, {obstacle.title}")
    else:
        yield problem._replace(lead_in=_MOVE, edits=tuple(edit for step in steps for edit in step.edits))


def _libraries(case: Case, plan: Plan) -> Iterator[Problem]:
    for feature, choice in plan.libraries.items():
        module, used = _loaded(case, feature), choice.chosen
        if not (module and used and choice.status == "found" and choice.found_unaided):
            continue
        offered = next((one for one in case.machine.installs_of(feature) if one.module == module.name), None)
        if offered and offered.version != used.version and not unfit_library(case, choice.search, offered, plan.cuda):
            problem = _ignored(module, advice.named(used), "CMake keeps the library that it found first")
            yield problem._replace(
                feature=feature, lead_in=_MOVE, edits=tuple(library_edits(case, choice.search, offered))
            )


def _not_loaded(case: Case, plan: Plan) -> Iterator[Problem]:
    paths = [case.cache.value("CMAKE_CXX_COMPILER")]
    paths += [plan.cuda.prefix] if plan.cuda and plan.toolkit and not plan.toolkit.replaces else []
    paths += [one.chosen.prefix for one in plan.libraries.values() if one.chosen and one.found_unaided]
    if needed := unloaded_providers(case.modules, paths):
        title = f"the build uses modules that are not loaded: {', '.join(module.name for module in needed)}"
        help_text = f"wherever you build or run it: `{load_command(case.modules, needed)}`"
        yield Problem(ids.MODULE_NOT_LOADED, title, severity="note", help=help_text)


def modules(case: Case, plan: Plan) -> Iterator[Problem]:
    if case.build.configured:
        for rule in (_compiler, _toolkit, _libraries, _not_loaded):
            yield from rule(case, plan)
