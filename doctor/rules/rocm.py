"""Builds for AMD's cards."""

from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.facts.guessed_state import rocm_state
from doctor.model import ids
from doctor.plan.planning import Plan
from doctor.plan.rocm import hip_edits
from doctor.projects.rocm import HIP_COMPILER
from doctor.rules.problem import Problem


def skipped_hip(case: Case, problem: Problem) -> Problem:
    """Adds the cause to a finding that ROCm is off, where check_language(HIP) has failed."""
    if not case.cache.not_found(HIP_COMPILER):
        return problem
    problem = problem._replace(title=f"{problem.title}: CMake found no HIP compiler")
    notes = ("that result stays in the cache, and no later run searches again",)
    compiler = next(iter(case.machine.hip_compilers), None)
    if compiler is None:
        where = "ROCm is not installed here; once it is, set" if case.build.local else "set"
        return problem._replace(notes=(*notes, f"{where} {HIP_COMPILER} to ROCm's clang++ (not hipcc)"))
    return problem._replace(notes=notes, edits=hip_edits(case, compiler), lead_in="; or, not tried, ")


def not_judged(case: Case, plan: Plan) -> Iterator[Problem]:
    if (plan.states.get("rocm") or rocm_state(case)) == "on":
        title = "this build uses ROCm: AMD's cards, drivers and RCCL versions are not judged"
        yield Problem(ids.NOT_JUDGED, title, severity="note")
