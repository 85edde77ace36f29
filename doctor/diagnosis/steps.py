"""Everything that the user has to run, in order: installs, edits to the sources, exports, the configure."""

from collections.abc import Iterator, Sequence

from doctor.facts.case import Case
from doctor.model.report import Step
from doctor.plan.compilers import has_own_sysroot
from doctor.rules.problem import Need, Problem


def _listed(needs: Sequence[Need]) -> str:
    *others, last = dict.fromkeys(need.label for need in needs)
    return f"{', '.join(others)} and {last}" if others else last


def _install_line(case: Case, needs: Sequence[Need]) -> str | None:
    from probes.packages import install_line, managers

    available = managers(case.env) if needs and case.build.local else {}
    if "conda" in available and has_own_sysroot(case):
        available = {"conda": available["conda"]}
    return install_line((need.package for need in needs), available)


def preparations(case: Case, problems: Sequence[Problem]) -> Iterator[Step]:
    errors = [problem for problem in problems if problem.severity == "error"]
    needs = [need for problem in errors for need in problem.needs]
    required, optional = ([need for need in needs if need.optional == kind] for kind in (False, True))
    if required and (line := _install_line(case, required)):
        yield Step("install", line, f"{case.profile.name} needs {_listed(required)}")
    if optional and (line := _install_line(case, optional)):
        why = f"to keep {_listed(optional)}, run this first and then rerun cmake-doctor"
        yield Step("install", line, why, optional=True)
    yield from dict.fromkeys(step for problem in errors for step in problem.steps)
