"""A build whose sources or tools pip has deleted: CMake cannot be asked about it, but pip can build it again."""

from collections.abc import Iterator, Sequence

from doctor.cmake.cache import is_boolean, same_value
from doctor.facts.case import Case
from doctor.facts.searches import COMPILER, FIND_TOOLKIT_RESULTS, closed_switches, last_toolkit_status
from doctor.fix.command import placeholder
from doctor.model import ids
from doctor.model.report import Edit, Uses
from doctor.plan.library import best_installed, unknown_library
from doctor.plan.planning import Plan
from doctor.plan.toolkit import unknown_toolkit, usable_toolkits
from doctor.plan.toolkit_edits import toolkit_edits
from doctor.projects.architectures import Architectures
from doctor.projects.profile import LibrarySearch
from doctor.rules import advice
from doctor.rules.problem import Problem
from probes.model import Toolkit

_UNTRIED = "CMake cannot run here again, so this was not tried: it uses the names that most projects read"


def _toolkit(case: Case) -> Toolkit | None:
    """A wheel's toolkit may be one that pip is about to remove."""
    usable = [one for one in usable_toolkits(case) if one.packaging != "wheel"]
    whole = (one for one in usable if "cublas" in one.libraries)
    return next(whole, next(iter(usable), None)) if case.build.local else unknown_toolkit(case)


def _name_toolkit(case: Case, toolkit: Toolkit) -> list[Edit]:
    edits = [Edit("CUDAToolkit_ROOT", toolkit.prefix), Edit(COMPILER, toolkit.nvcc or placeholder("NVCC"))]
    edits += toolkit_edits(case, toolkit)
    return edits + (case.profile.architectures.write(Architectures(case.gpus, case.gpus[-1:])) if case.gpus else [])


def _turn_on(case: Case, plan: Plan, feature: str, problem: Problem) -> Problem:
    cache, profile = case.cache, case.profile
    needed = [name for name in dict.fromkeys(("cuda", feature)) if plan.states[name] != "on"]
    switches = [switch for name in needed for switch in profile.features[name].switches]
    if not any(cache.declares(switch.name) for switch in profile.features[feature].switches):
        return problem
    edits = [Edit(switch.name, switch.text()) for switch in switches]
    toolkit, notes = plan.cuda, [_UNTRIED]
    is_closed = any(closed_switches(cache, profile, name) for name in needed)
    lacks_toolkit = "cuda" in needed and last_toolkit_status(cache, profile.toolkit) != "found"
    if lacks_toolkit:
        if (toolkit := _toolkit(case)) is None:
            return problem._replace(
                help=f"{advice.install_toolkit(case)}; then rerun cmake-doctor", notes=(advice.where_looked(case),)
            )
        edits += _name_toolkit(case, toolkit)
        notes += [Uses(advice.named(toolkit))] if case.build.local else []
    elif not is_closed and feature == "cuda":
        return problem
    if feature != "cuda":
        name = feature.upper()
        search = profile.features[feature].search or LibrarySearch(f"{name}_INCLUDE_DIR", f"{name}_LIBRARY", "silent")
        library = (
            best_installed(case, feature, search, toolkit)[0] if case.build.local else unknown_library(case, feature)
        )
        if library is None:
            install = advice.install_library(case, feature, toolkit and toolkit.version, search)
            return problem._replace(help=f"{install}; then rerun cmake-doctor")
        edits += [Edit(search.include, library.include_dir), Edit(search.library or f"{name}_LIBRARY", library.library)]
        edits.append(Edit(f"{name}_ROOT", library.prefix))
        notes += [Uses(advice.named(library))] if case.build.local else []
    return problem._replace(help="", lead_in=None, blocked=False, edits=tuple(edits), notes=tuple(notes))


def _set_flag(case: Case, problem: Problem) -> Problem:
    """Only an option that the project declares, since nothing could show that it reads another."""
    for ask in case.wishes.flags:
        entry = case.cache.get(ask.name)
        if problem.flag == ask.name and entry and not entry.undeclared and not same_value(entry.value, ask.value):
            edits = ask.edits
            untried = (
                ("CMake cannot run here again, so what else it needs is not known",) if is_boolean(ask.value) else ()
            )
            return problem._replace(help="", blocked=False, edits=edits, notes=untried)
    return problem


def _failed_on_toolkit(case: Case) -> Problem | None:
    """CUDA is switched on and the configure failed, with no toolkit, or with one that has no cuBLAS."""
    cache, profile = case.cache, case.profile
    if case.outcome != "failed" or profile.known or closed_switches(cache, profile, "cuda"):
        return None
    failed = [name for name in (COMPILER, *FIND_TOOLKIT_RESULTS, "CUDA_cublas_LIBRARY") if cache.not_found(name)]
    if not failed or not (profile.features["cuda"].switches or COMPILER in failed):
        return None
    problem = Problem(ids.TOOLKIT_NOT_FOUND, "the CUDA toolkit was not found", (cache.cite(failed[0]),), "cuda")
    if failed == ["CUDA_cublas_LIBRARY"]:
        title = "the configure failed, probably because the CUDA toolkit lacks cuBLAS"
        problem = problem._replace(id=ids.TOOLKIT_INCOMPLETE, title=title)
    toolkit = _toolkit(case)
    if toolkit is None or (
        case.build.local and problem.id == ids.TOOLKIT_INCOMPLETE and "cublas" not in toolkit.libraries
    ):
        return problem._replace(
            help=f"{advice.install_toolkit(case)}; then rerun cmake-doctor", blocked=True, stops_configure=True
        )
    notes = (_UNTRIED, *([Uses(advice.named(toolkit))] if case.build.local else []))
    return problem._replace(notes=notes, edits=tuple(_name_toolkit(case, toolkit)), stops_configure=True)


def without_sources(case: Case, plan: Plan, problems: Sequence[Problem]) -> Iterator[Problem]:
    """Takes over the findings that would send the user to a replay."""
    explained = any(problem.stops_configure and problem.severity == "error" for problem in problems)
    if cause := None if explained else _failed_on_toolkit(case):
        yield cause
    for problem in problems:
        is_consequence = cause and problem.feature == "cuda" and problem.id in (ids.FEATURE_OFF, ids.EFFECT_UNKNOWN)
        if problem.id == ids.SOURCE_MISSING or is_consequence:
            continue
        if case.profile.known or not (problem.blocked or problem.is_guess):
            yield problem
        elif problem.id in (ids.FLAG_DIFFERS, ids.FLAG_MISSPELT):
            problem = _set_flag(case, problem)
            more = _turn_on(case, plan, problem.feature, problem) if problem.feature and problem.edits else problem
            yield more._replace(edits=problem.edits + more.edits)
        else:
            yield (
                _turn_on(case, plan, problem.feature, problem)
                if problem.id == ids.FEATURE_OFF and problem.feature
                else problem
            )
