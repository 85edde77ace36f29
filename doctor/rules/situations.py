"""Rules for particular ways of building. Each is imported only when a cheap test says that it may apply."""

from collections.abc import Iterator

from doctor.cmake.cache import is_true
from doctor.cmake.driven import pip_removed_inputs
from doctor.facts.case import Case
from doctor.model import ids
from doctor.plan.planning import Plan
from doctor.rules.problem import Problem


def _python(case: Case, plan: Plan) -> Iterator[Problem]:
    use = case.profile.python
    if use is None:
        return
    has_bindings = is_true(case.cache.value(use.switch, "ON"))
    if use.optional_target and has_bindings:
        from doctor.rules.pycaffe import optional_bindings

        yield from optional_bindings(case, plan)
    elif not use.optional_target and (has_bindings or case.outcome in ("failed", "never-run")):
        from doctor.rules.python import python

        yield from python(case, plan)


def situations(case: Case, plan: Plan) -> Iterator[Problem]:
    if "Torch_DIR" in case.cache and case.build.local and not case.profile.known:
        from doctor.rules.installed_torch import installed_torch

        yield from installed_torch(case, plan)
    yield from _python(case, plan)
    if case.cross_compiling:
        from doctor.rules.cross import nvcc_for_host

        yield from nvcc_for_host(case, plan)
    if case.modules:
        from doctor.rules.modules import modules

        yield from modules(case, plan)
    if case.presets:
        from doctor.rules.presets import presets

        yield from presets(case, plan)


def in_situation(case: Case, plan: Plan, problems: list[Problem]) -> list[Problem]:
    """What the way of building changes about the findings of all the other rules."""
    if case.profile.python and any(problem.id.topic == ids.PYTHON for problem in problems):
        problems = [one for one in problems if one.id != ids.EFFECT_UNKNOWN or one.flag != case.profile.python.switch]
    if pip_removed_inputs(case.build):
        from doctor.rules.pip_leftovers import without_sources

        problems = list(without_sources(case, plan, problems))
    if case.platform and case.platform.assignments:
        from doctor.rules.cross import overruled_by_toolchain

        problems = [*problems, *overruled_by_toolchain(case, problems)]
    return problems
