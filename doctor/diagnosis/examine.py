"""The plain diagnosis: facts, the plan, the rules, and one command."""

from collections.abc import Mapping, Sequence

from doctor.diagnosis.feature_table import feature_table
from doctor.diagnosis.folding import findings
from doctor.diagnosis.steps import next_call, preparations, with_installs_at_hand
from doctor.diagnosis.unwanted import unwanted_features
from doctor.facts.case import Case, Restart, open_case
from doctor.facts.searches import was_forced_off
from doctor.facts.state import effective_states
from doctor.fix.command import combined, make_fix
from doctor.fix.frontends.form import configure_with, in_frontend_form, with_frontend_evidence
from doctor.model.features import ON_DEMAND
from doctor.model.report import Choice, Fix, Report, State
from doctor.model.request import Request
from doctor.plan.failed_check import left_by_failed_check
from doctor.plan.planning import Plan, make_plan
from doctor.plan.restart import starting_point
from doctor.rules.problem import Problem
from doctor.rules.registry import check

NEVER_REACHED = "No configure has finished here yet; `cmake-doctor fix --verify` tries the fix in a sandbox."
NOT_TRIED = (
    "This command was not tried: the option is known only by its name, and may need more. "
    "On the build's own machine, `cmake-doctor fix` tries it."
)


def _command(case: Case, problems: Sequence[Problem]) -> Fix | None:
    """One command for all the errors, or none. It may have to wait for an install."""
    errors = [problem for problem in problems if problem.severity == "error"]
    if not errors or any(problem.blocked for problem in problems):
        return None
    cmake = next((error.cmake for error in errors if error.cmake), None)
    edits = combined(case.cache, [edit for error in errors for edit in error.edits])
    exports = {name: value for error in errors for name, value in error.exports.items()}
    is_rerun = any(error.id.cured_by_rerun or error.fresh or error.steps or error.needs for error in errors)
    if not (edits or cmake or exports or is_rerun):
        return None
    fix = make_fix(case.build, (*left_by_failed_check(case), *edits), case.env, cmake)._replace(exports=exports)
    if (
        case.build.local
        and case.outcome in ("failed", "never-run")
        and case.cache.value("CMAKE_NUMBER_OF_MAKEFILES", "1") == "1"
    ):
        fix = fix._replace(notes=(NEVER_REACHED,))
    if any(error.is_guess for error in errors):
        fix = fix._replace(tried=False, notes=(*fix.notes, NOT_TRIED))
    return in_frontend_form(case, fix)


def _plan(case: Case, states: Mapping[str, State]) -> Plan:
    """What is wanted; and where CUDA comes back, what was forced off with it, so long as that can be had."""
    plan = make_plan(case, states, frozenset(case.wishes.features))
    if not (case.build.local and "cuda" in plan.wanted and states["cuda"] == "off"):
        return plan
    for feature in case.profile.features:
        if feature not in (*plan.wanted, *ON_DEMAND) and was_forced_off(case.cache, case.profile, feature):
            wider = make_plan(case, states, plan.wanted | {feature})
            needs_more = any(states[name] == "off" for name in wider.wanted - plan.wanted - {feature})
            if not needs_more and not any(one.blocked for one in check(case, wider)):
                plan = wider
    return plan


def _restart_problem(restart: Restart) -> Problem:
    note = Choice("The fix starts from an empty cache, and repeats the settings that can be told to be yours.")
    problem = Problem(restart.id, restart.title, restart.because, exports=restart.exports, fresh=True)
    variables = tuple(edit for edit in restart.edits if edit.in_environment)
    return problem._replace(notes=(note,), edits=variables, stops_configure=restart.is_certain)


def examined(case: Case) -> tuple[Case, Report]:
    """With the case that the command starts from."""
    case = starting_point(case)
    restart = case.restart
    # A profile tells what a first configure will do. Without one, the last configure is the best guess.
    judged = restart.before if restart and not case.profile.known else case
    states = effective_states(judged)
    plan = _plan(judged, states)
    problems = check(judged, plan, [_restart_problem(restart)] if restart else [])
    if not restart and (cause := next((one for one in problems if one.fresh and one.severity == "error"), None)):
        return examined(
            starting_point(case, Restart(cause.id, cause.title, cause.because, case, cause.edits, cause.exports))
        )
    problems = [with_installs_at_hand(case, problem) for problem in problems]
    shown = restart.before if restart else case
    fix = _command(case, problems)
    waits = any(not need.optional for problem in problems for need in problem.needs if problem.severity == "error")
    problems += unwanted_features(judged, plan, problems)
    build, profile = case.build, case.profile
    return case, Report(
        case.project,
        build.local,
        feature_table(shown, states if shown is judged else effective_states(shown)),
        with_frontend_evidence(case, findings(problems, profile, fix is not None, configure_with(case))),
        None if waits else fix,
        build.build_dir,
        build.cmake_version,
        case.request.shell or ("powershell" if build.system == "windows" else "sh"),
        tuple(preparations(case, problems)),
        fix if waits else None,
        () if fix else next_call(case, problems),
        None if fix else _command(case, [one for one in problems if not one.blocked]),
    )


def examine(case: Case) -> Report:
    return examined(case)[1]


def diagnose(request: Request) -> Report:
    return examine(open_case(request))
