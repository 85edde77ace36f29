"""Keeps the user's shell in step with the fix: an exported variable that says otherwise would bring the fault back."""

from collections.abc import Iterable, Iterator, Mapping

from doctor.cmake.cache import is_boolean, is_true, same_value
from doctor.facts.case import Case
from doctor.facts.installs import toolkit_at
from doctor.facts.intent.environment import as_variable, beats_cache, exported, is_passed, set_by_environment
from doctor.model import ids
from doctor.model.features import LABELS
from doctor.model.report import Edit
from doctor.plan import library_faults, toolkit_faults
from doctor.plan.exported import exported_libraries, leads_to, place
from doctor.plan.planning import Plan
from doctor.rules import advice
from doctor.rules.problem import Problem
from probes.model import Toolkit

_CMAKE_PREFERS = {"CMAKE_CUDA_HOST_COMPILER": "CUDAHOSTCXX"}
"""In any project, CMake takes the variable over the entry."""


def exports_for(case: Case, edits: Iterable[Edit]) -> dict[str, str | None]:
    """For the exported variables that contradict these edits, and that the project takes."""
    build, profile = case.build, case.profile
    exports: dict[str, str | None] = {}
    for name, value, _ in (edit for edit in edits if not edit.in_environment):
        wanted = None if value is None else as_variable(name, value)
        if case.env.get(_CMAKE_PREFERS.get(name, ""), wanted) != wanted:
            exports[_CMAKE_PREFERS[name]] = wanted
        if name in case.env:
            is_read = beats_cache(profile, name) or is_passed(build, profile, name)
            differs = wanted is None or not same_value(case.env[name], wanted)
        else:  # Another machine's shell cannot be seen, but what is in the cache may have come from it.
            is_read = beats_cache(profile, name) and is_passed(build, profile, name)
            differs = not build.local and name in case.cache and "<" not in (wanted or "")
        if is_read and differs:
            exports[name] = wanted
    return exports


def _library_exports(case: Case, plan: Plan, feature: str) -> dict[str, str | None]:
    choice = plan.libraries[feature]
    if choice.chosen is None or not case.build.local or feature in plan.given_up:
        return {}
    search, is_meant = choice.search, set_by_environment(case.build, case.profile)
    return {
        name: place(choice.chosen, search.exported[name])
        for name, there in exported_libraries(case, feature, search)
        if not leads_to(case, case.env[name], search.exported[name], choice.chosen)
        and (is_meant or there is None or library_faults.unfit(case, search, there, plan.cuda))
    }


def _toolkit_exports(case: Case, toolkit: Toolkit) -> dict[str, str | None]:
    exports: dict[str, str | None] = {}
    for name, part in case.profile.toolkit.exported.items():
        if (value := case.env.get(name)) and not leads_to(case, value, part, toolkit):
            there = toolkit_at(case, value)
            if set_by_environment(case.build, case.profile) or not there or toolkit_faults.unfit(case, there):
                exports[name] = place(toolkit, part)
    return exports


def install_exports(case: Case, plan: Plan, feature: str | None) -> dict[str, str | None]:
    """For the variables that point away from the install that the plan has for a feature."""
    if feature == "cuda" and plan.cuda:
        return _toolkit_exports(case, plan.cuda)
    return _library_exports(case, plan, str(feature)) if feature in plan.libraries else {}


def _with_exports(case: Case, problem: Problem, exports: Mapping[str, str | None]) -> Problem:
    said = " ".join(one.text for one in problem.because)
    why = f"{case.profile.name} reads that whatever -D says"
    because = tuple(
        exported(name, case.env[name], why if beats_cache(case.profile, name) else "")
        for name in exports
        if name in case.env and f"environment has {name}=" not in said
    )
    edits = tuple(edit for edit in problem.edits if not (edit.in_environment and exports.get(edit.name) == edit.value))
    return problem._replace(because=problem.because + because, edits=edits, exports={**exports, **problem.exports})


def in_step_with_shell(case: Case, plan: Plan, problems: list[Problem]) -> list[Problem]:
    final = {edit.name: edit for problem in problems if problem.severity == "error" for edit in problem.edits}
    result = []
    for problem in problems:
        is_error = problem.severity == "error"
        exports = exports_for(case, (final[edit.name] if is_error else edit for edit in problem.edits))
        if is_error and _moves_install(case, plan, problem):
            exports |= install_exports(case, plan, problem.feature)
        result.append(_with_exports(case, problem, exports) if exports else problem)
    return result


def _moves_install(case: Case, plan: Plan, problem: Problem) -> bool:
    if choice := plan.libraries.get(problem.feature or ""):
        entries: tuple[str | None, ...] = (choice.search.include, choice.search.library)
    else:
        entries = ("CUDA_TOOLKIT_ROOT_DIR", "CMAKE_CUDA_COMPILER", "CUDAToolkit_ROOT")
    return any(edit.name in entries for edit in problem.edits)


def exported_against_wish(case: Case, plan: Plan) -> Iterator[Problem]:
    """The cache lets a wanted feature in, and the next configure will take an exported variable that does not."""
    for feature in (name for name in case.profile.features if name in plan.wanted):
        for switch in case.profile.features[feature].switches:
            value = case.env.get(switch.name, "")
            is_against = is_boolean(value) and is_true(value) != switch.enabling
            if is_against and beats_cache(case.profile, switch.name) and switch.name not in plan.overrides:
                title = f"the next configure will turn {LABELS[feature]} off"
                yield Problem(ids.SWITCHED_OFF, title, feature=feature, edits=(Edit(switch.name, switch.text()),))


def exported_in_vain(case: Case, plan: Plan) -> Iterator[Problem]:
    """The build has a library that works, and a variable names another, which the fix has no reason to take."""
    for feature, choice in plan.libraries.items():
        if choice.status != "found" or not choice.found_unaided or not choice.chosen:
            continue
        for name, there in exported_libraries(case, feature, choice.search):
            if there and not leads_to(case, case.env[name], choice.search.exported[name], choice.chosen):
                fault = library_faults.unfit(case, choice.search, there, plan.cuda)
                yield Problem(
                    ids.SETTING_IGNORED,
                    f"{name} names {advice.named(there)}, and the build uses {advice.named(choice.chosen)}",
                    feature=feature,
                    severity="warning",
                    notes=(f"the one that it names {fault.text}",) if fault else (),
                    help=f"a configure from scratch may take it: unset {name}, or point it at the one in use",
                )
                break
