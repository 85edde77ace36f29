"""Directories that CMake must write to, and the user cannot: they were made with sudo or in a container."""

import os
from collections.abc import Iterator, Sequence

from doctor.facts.case import Case
from doctor.fix import shell
from doctor.model import ids
from doctor.model.report import Evidence, Severity
from doctor.rules.problem import Problem


def _cause_and_way_out(path: str, tree: str, otherwise: str) -> tuple[tuple[Evidence], str]:
    if os.name != "posix" or os.statvfs(path).f_flag & os.ST_RDONLY:
        return (Evidence(f"{path} is read-only"),), otherwise
    if (owner := os.stat(path).st_uid) == os.geteuid():
        return (Evidence(f"{path} has no write permission"),), f"run `chmod -R u+w {shell.quote(tree)}`"
    command = f'sudo chown -R "$(id -u):$(id -g)" {shell.quote(tree)}'
    whose = "another user" if owner else "root, as after sudo or a container"
    return (Evidence(f"{path} belongs to {whose}"),), f"run `{command}`, or {otherwise}"


def unwritable(case: Case, found: Sequence[Problem]) -> Iterator[Problem]:
    """It is an error only where the build has to be configured again."""
    build = case.build
    if not build.local:
        return
    must_configure = any(one.severity == "error" or one.id == ids.EFFECT_UNKNOWN for one in found)
    inner = ("", "CMakeFiles", f"CMakeFiles/{build.cmake_version}", "CMakeFiles/cmake.check_cache")
    paths = [path for name in inner if os.path.exists(path := os.path.normpath(f"{build.build_dir}/{name}"))]
    paths = paths or [os.path.dirname(build.build_dir)]
    if closed := next((path for path in paths if os.path.exists(path) and not os.access(path, os.W_OK)), None):
        because, way_out = _cause_and_way_out(closed, paths[0], "configure a new build directory that is yours")
        title = f"you cannot write to {build.build_dir}, so CMake cannot configure it"
        severity: Severity = "error" if must_configure else "warning"
        yield Problem(ids.BUILD_UNWRITABLE, title, because, None, severity, help=way_out, blocked=True)
    elif build.has_source and not os.access(build.source_dir, os.W_OK):
        because, way_out = _cause_and_way_out(build.source_dir, build.source_dir, "build from a copy of your own")
        title = f"you cannot write to {build.source_dir}; a project that writes into its sources will fail"
        severity = "warning" if must_configure else "note"
        yield Problem(ids.SOURCE_UNWRITABLE, title, because, None, severity, help=f"if it does, {way_out}")
