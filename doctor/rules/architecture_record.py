"""A copy of the GPU architectures that a project caches once, and writes into its package."""

from collections.abc import Iterator, Sequence

from doctor.cmake.generated import targets
from doctor.facts.architectures import from_flags
from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.report import Edit
from doctor.plan.planning import Plan
from doctor.projects.architectures import numbers
from doctor.rules.problem import Problem


def _built_for(case: Case, plan: Plan) -> tuple[int, ...]:
    if case.generated is None or plan.states["cuda"] != "on":
        return ()
    return next(filter(None, (from_flags(target.text).real for target in targets(case.build))), ())


def architecture_record(case: Case, plan: Plan, found: Sequence[Problem]) -> Iterator[Problem]:
    name = case.profile.architecture_record
    if name is None or name not in case.cache:
        return
    # The lists behind Auto and All depend on the toolkit.
    deciding = {*case.profile.architectures.entries, "CMAKE_CUDA_COMPILER"}
    problem = Problem(ids.ARCHITECTURES_STALE, "", (case.cache.cite(name),), "cuda", edits=(Edit(name),))
    if any(edit.name in deciding for one in found if one.severity == "error" for edit in one.edits):
        yield problem._replace(title=f"{name} would keep the old architectures, so it is cleared", folded=True)
    elif (built := _built_for(case, plan)) and set(built) != set(numbers(case.cache.value(name))):
        listed = " ".join(f"sm_{number}" for number in built)
        yield problem._replace(title=f"the build is for {listed}, and its package will name other architectures")
