"""A CMake that the project cannot be configured with."""

import re
from collections.abc import Callable, Iterator

from doctor.cmake.compilers import detected_settings
from doctor.facts.case import Case
from doctor.fix.command import on_path, wheel_cmake
from doctor.model import ids
from doctor.model.report import Edit, Evidence
from doctor.plan.planning import Plan
from doctor.rules.problem import Problem
from probes.versions import version_key

_POLICY_FLOOR = "CMAKE_POLICY_VERSION_MINIMUM"


def _version_in_use(case: Case) -> str | None:
    if case.build.configured or case.build.cmake_version:
        return case.build.cmake_version
    from probes.cmakes import cmake_version

    cmake = on_path("cmake", case.env) or wheel_cmake()
    return cmake_version(cmake) if cmake else None


def _required(case: Case) -> tuple[str, str, Evidence] | None:
    """The oldest CMake that the project runs on, and the newest whose behaviour it asks for."""
    top = case.build.source_text("CMakeLists.txt")
    pattern = r"(?im)^[ \t]*cmake_minimum_required\s*\(\s*VERSION\s+(\d+(?:\.\d+)*)(?:\.\.\.([\d.]+))?"
    # Where it depends on the platform, the lowest raises no false alarm.
    call = min(re.finditer(pattern, top), key=lambda one: version_key(one[1]), default=None)
    if call:
        line = top.count("\n", 0, call.start()) + 1
        text = f"CMakeLists.txt:{line} asks for CMake {call[1]}"
        return call[1], call[2] or call[1], Evidence(text, "CMakeLists.txt", line)
    known = case.profile.cmake_minimum
    return (known, known, Evidence(f"{case.profile.name} asks for CMake {known}")) if known and not top else None


def _reached_project(case: Case) -> bool:
    """With the CMake that ran last. The entry may be left from an older one, whose files are in a folder of its own."""
    if case.build.local and case.build.generated_text("CMakeFiles/cmake.check_cache"):
        return bool(detected_settings(case.build, "CMakeSystem.cmake"))
    return "CMAKE_PROJECT_NAME" in case.cache


def other_cmake(case: Case, fits: Callable[[tuple[int, ...]], bool]) -> tuple[str, str] | None:
    usable = [(path, version) for path, version in case.machine.cmakes.items() if fits(version_key(version))]
    return max(usable, key=lambda pair: (version_key(pair[1]) < (4,), version_key(pair[1])), default=None)


def _replace_cmake(case: Case, problem: Problem, fits: Callable[[tuple[int, ...]], bool], requirement: str) -> Problem:
    if other := other_cmake(case, fits):
        return problem._replace(cmake=other[0], notes=(f"CMake {other[1]} is installed: {other[0]}",))
    how = f'`python -m venv ~/cmake-env && ~/cmake-env/bin/pip install "cmake{requirement}"`'
    return problem._replace(blocked=True, help=f"get another CMake, for example with {how}, and run that on this build")


def cmake_version(case: Case, plan: Plan) -> Iterator[Problem]:
    if case.outcome == "generated" or (case.outcome == "unknown" and case.generated):
        return
    version, required, name = _version_in_use(case), _required(case), case.profile.name
    key, limit = version_key(version), case.profile.cmake_below
    floor = version_key(required[0]) if required else ()
    first_run = case.outcome == "never-run"
    stopped = Problem(ids.CMAKE_TOO_NEW, f"CMake {version} refuses {name}", folded=first_run, stops_configure=True)
    if key and key < floor[: len(key)] and required and case.build.has_source:
        problem = stopped._replace(
            id=ids.CMAKE_TOO_OLD, title=f"CMake {version} is too old for {name}", because=required[2:]
        )
        ceiling = version_key(limit.below) or (99,)
        yield _replace_cmake(case, problem, lambda one: floor <= one < ceiling, f">={required[0]},<{limit.below or 4}")
    elif limit.below and key >= version_key(limit.below):
        because = Evidence(f"{name} needs a CMake below {limit.below}: {limit.why_below}")
        ceiling = version_key(limit.below)
        problem = _replace_cmake(
            case, stopped._replace(because=(because,)), lambda one: floor <= one < ceiling, f"<{limit.below}"
        )
        if not case.profile.cmake_below_is_certain and case.outcome != "failed":
            problem = problem._replace(severity="warning", title=f"CMake {version} may refuse {name}", blocked=False)
        yield problem
    elif key >= (4,) and required and version_key(required[1]) < (3, 5):
        given = case.cache.value(_POLICY_FLOOR) or case.env.get(_POLICY_FLOOR)
        # From 3.27 on, the policies also take FindCUDA away.
        too_high = version_key(given) >= (3, 27) and case.profile.toolkit.find_cuda
        if too_high or (version_key(given) < (3, 5) and not _reached_project(case)):
            why = (
                f"{_POLICY_FLOOR}={given} removes FindCUDA"
                if too_high
                else "CMake 4 dropped support for anything below 3.5"
            )
            yield stopped._replace(because=(required[2], Evidence(why)), edits=(Edit(_POLICY_FLOOR, "3.5"),))
