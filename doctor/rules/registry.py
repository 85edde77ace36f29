"""Every rule, in the order in which their findings are shown."""

from collections.abc import Callable, Iterable, Sequence

from doctor.facts.case import Case
from doctor.plan.planning import Plan
from doctor.rules import (
    architectures,
    audit,
    choices,
    cmake_version,
    dependencies,
    downloads,
    dropped,
    environment,
    failed_check,
    flags,
    header_path,
    host_compiler,
    inner_builds,
    input,
    libraries,
    minimums,
    mpi,
    neuware,
    nvcc_flags,
    programs,
    rivals,
    rocm,
    run_time,
    submodules,
    switches,
    toolkit,
    without_profile,
)
from doctor.rules.architecture_record import architecture_record
from doctor.rules.permissions import unwritable
from doctor.rules.problem import Problem
from doctor.rules.situations import in_situation, situations
from doctor.rules.unexplained import unexplained

RULES: tuple[Callable[[Case, Plan], Iterable[Problem]], ...] = (
    input.damaged_cache,
    input.source_gone,
    input.stray_cache,
    input.not_configured,
    cmake_version.cmake_version,
    switches.unavailable_feature,
    switches.conflicting_wishes,
    switches.closed_switch,
    environment.exported_against_wish,
    rivals.undecided_rivals,
    flags.unmet_setting,
    flags.retired_setting,
    flags.unknown_flag,
    toolkit.toolkit,
    failed_check.empty_default,
    failed_check.half_detected,
    toolkit.made_of_wheels,
    minimums.optional_parts,
    minimums.old_gcc,
    host_compiler.host_compiler,
    host_compiler.not_a_compiler,
    host_compiler.host_standard,
    nvcc_flags.architectures_in_flags,
    architectures.architectures,
    libraries.libraries,
    libraries.installs_without_profile,
    header_path.header_path,
    libraries.bundled_despite_hint,
    mpi.mpi,
    neuware.neuware,
    choices.unknown_value,
    submodules.submodules,
    downloads.failed_download,
    dependencies.dependencies,
    dependencies.source_breaks,
    dependencies.language_standard,
    programs.missing_files,
    programs.tool_and_library,
    audit.second_toolkit,
    audit.shadowed_headers,
    inner_builds.inner_builds,
    situations,
    dropped.dropped_options,
    without_profile.feature_without_profile,
    without_profile.toolkits_apart,
    rocm.not_judged,
    flags.overruled_setting,
    environment.exported_in_vain,
    flags.unused_flag,
    run_time.other_copy,
    run_time.opened_by_link_name,
    run_time.older_driver,
    run_time.unchecked_gpu,
    input.edited_cache,
    input.other_builds,
)


def check(case: Case, plan: Plan, first: Sequence[Problem] = ()) -> list[Problem]:
    """`first` are problems that are known already."""
    problems = in_situation(case, plan, [problem for rule in RULES for problem in rule(case, plan)])
    problems = [*first, *problems, *inner_builds.overruled_by_parent(case, problems)]
    problems = environment.in_step_with_shell(case, plan, problems)
    problems += architecture_record(case, plan, problems)
    problems += unexplained(case, plan, problems)
    return [*unwritable(case, problems), *problems]
