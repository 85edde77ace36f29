"""A value that is none of those that an option takes."""

from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.facts.choices import bad_choice
from doctor.model import ids
from doctor.model.report import Edit
from doctor.plan.planning import Plan
from doctor.rules.problem import Problem


def unknown_value(case: Case, plan: Plan) -> Iterator[Problem]:
    for entry in case.cache:
        is_own = not entry.name.startswith("CMAKE_") and entry.name not in case.profile.architectures.entries
        if is_own and entry.type in ("STRING", "UNINITIALIZED") and (bad := bad_choice(case, entry.name)):
            title = f"{case.profile.name} does not know {bad.name}={bad.value}"
            because = (case.cache.cite(bad.name, f"it takes {', '.join(bad.choices)}, and CMake does not check that"),)
            problem = Problem(ids.VALUE_UNKNOWN, title, because)
            if bad.meant:
                yield problem._replace(edits=(Edit(bad.name, bad.meant),))
            elif any(needed.when and needed.when[0] == bad.name for needed in case.profile.dependencies):
                yield problem._replace(edits=(Edit(bad.name, bad.choices[0]),))
            else:
                yield problem._replace(severity="warning", help=f"set {bad.name} to one of them")
