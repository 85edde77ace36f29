"""Every rule, in the order in which their findings are shown."""

from collections.abc import Callable, Iterable

from doctor.facts.case import Case
from doctor.plan.planning import Plan
from doctor.rules import (
    architectures,
    cmake_version,
    dependencies,
    flags,
    header_path,
    host_compiler,
    input,
    libraries,
    neuware,
    nvcc_flags,
    run_time,
    switches,
    toolkit,
)
from doctor.rules.permissions import unwritable
from doctor.rules.problem import Problem
from doctor.rules.situations import in_situation, situations
from doctor.rules.unexplained import unexplained

RULES: tuple[Callable[[Case, Plan], Iterable[Problem]], ...] = (
    input.damaged_cache,
    input.source_gone,
    input.moved_build,
    input.not_configured,
    cmake_version.cmake_version,
    switches.unavailable_feature,
    switches.conflicting_wishes,
    switches.closed_switch,
    flags.unmet_setting,
    flags.unknown_flag,
    toolkit.toolkit,
    host_compiler.host_compiler,
    host_compiler.host_compiler_gone,
    nvcc_flags.architectures_in_flags,
    architectures.architectures,
    libraries.libraries,
    libraries.installs_without_profile,
    header_path.header_path,
    libraries.bundled_despite_hint,
    neuware.neuware,
    dependencies.dependencies,
    situations,
    flags.feature_without_profile,
    flags.overruled_setting,
    flags.unused_flag,
    run_time.other_copy,
    run_time.opened_by_link_name,
    run_time.older_driver,
    input.edited_cache,
    input.other_builds,
)


def check(case: Case, plan: Plan) -> list[Problem]:
    problems = in_situation(case, plan, [problem for rule in RULES for problem in rule(case, plan)])
    problems += unexplained(case, plan, problems)
    return [*unwritable(case, problems), *problems]
