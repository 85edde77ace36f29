"""Everything that the user has to run, in order: installs, edits to the sources, exports, the configure."""

from collections.abc import Iterator, Sequence

from doctor.cmake.driven import pip_removed_inputs
from doctor.facts.case import Case
from doctor.facts.dependencies import conda_compiler
from doctor.model import ids
from doctor.model.report import Step
from doctor.model.words import listed
from doctor.rules.problem import Need, Problem


def _install_line(case: Case, needs: Sequence[Need]) -> str | None:
    from probes.packages import install_line, managers

    available = managers(case.env) if needs and case.build.local else {}
    if "conda" in available and conda_compiler(case):
        available = {"conda": available["conda"]}
    return install_line((need.package for need in needs), available)


def with_installs_at_hand(case: Case, problem: Problem) -> Problem:
    """What no package manager here can install leaves no command."""
    needs = [need for need in problem.needs if not need.optional and not need.command]
    if problem.severity != "error" or problem.blocked or not needs or _install_line(case, needs):
        return problem
    help_text = problem.help or f"install {listed(need.label for need in needs)}, then rerun cmake-doctor"
    return problem._replace(help=help_text, blocked=True)


def preparations(case: Case, problems: Sequence[Problem]) -> Iterator[Step]:
    errors = [problem for problem in problems if problem.severity == "error"]
    needs = [need for problem in errors for need in problem.needs if not need.command]
    required, optional = ([need for need in needs if need.optional == kind] for kind in (False, True))
    if required and (line := _install_line(case, required)):
        yield Step("install", line, f"{case.profile.name} needs {listed(need.label for need in required)}")
    own = (need for problem in errors for need in problem.needs)
    yield from (Step("install", one.command, f"{case.profile.name} needs {one.label}") for one in own if one.command)
    if optional and (line := _install_line(case, optional)):
        why = f"to keep {listed(need.label for need in optional)}, run this first and rerun cmake-doctor"
        yield Step("install", line, why, optional=True)
    yield from dict.fromkeys(step for problem in errors for step in problem.steps)


def next_call(case: Case, problems: Sequence[Problem]) -> tuple[str, ...]:
    """`fix` can try what the files do not show, wherever CMake can be run."""
    request, blocking = case.request, [problem for problem in problems if problem.blocked]
    if not case.build.has_source or pip_removed_inputs(case.build) or any(one.id.final for one in blocking):
        return ()
    want = (*request.want, *(one.flag for one in blocking if one.id == ids.OPTION_DROPPED))
    options = {"--want": want, "--gpu": request.gpu, "--search": request.search, "--driver": [request.driver]}
    words = (word for option, values in options.items() for value in values if value for word in (option, value))
    place = [] if request.path == "." else [case.build.build_dir if request.path == "-" else request.path]
    return next((one.call for one in blocking if one.call), ("cmake-doctor", "fix", *place, *words))
