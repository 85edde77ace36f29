"""How the last configure ended. CMake stores no error, so this comes from the cache and from file times."""

import os
import re
from functools import lru_cache
from typing import Literal

from doctor.cmake.build import Build
from doctor.cmake.cache import FILE_NAME
from doctor.cmake.generated import listfiles_read
from probes.versions import version_key

Outcome = Literal["generated", "failed", "edited", "never-run", "unknown"]

_GENERATED_LAST = ("build.ninja", "CMakeFiles/Makefile.cmake", "CMakeFiles/generate.stamp")
_SAVED_WITH_THE_CACHE = "CMakeFiles/cmake.check_cache"
"""CMake touches it on every save, changed or not: after configuring, and again after generating with success."""
_SAME_MOMENT_SECONDS = 0.002
_LONGEST_WRAP_UP_SECONDS = 60


def _modified(*parts: str) -> float | None:
    try:
        return os.stat(os.path.join(*parts)).st_mtime
    except (OSError, ValueError):
        return None


def _ran_again(build: Build, generated: float, saved: float) -> bool:
    """A run that fails may leave the cache as it was. Then only its late save tells, or an edit just before that."""
    if saved - generated > _LONGEST_WRAP_UP_SECONDS:
        return True
    if saved - generated < 10 * _SAME_MOMENT_SECONDS:
        return False
    inputs = (path for path in listfiles_read(build) if not path.startswith(build.build_dir + os.sep))
    return any(generated < (_modified(path) or 0) <= saved for path in inputs)


def _from_file_times(build: Build, directory: str) -> Outcome:
    generated = max(filter(None, (_modified(directory, name) for name in _GENERATED_LAST)), default=None)
    saved, changed = _modified(directory, _SAVED_WITH_THE_CACHE), _modified(directory, FILE_NAME) or 0.0
    if saved is None:
        return "unknown"
    if generated is None:
        return "failed"
    if "Visual Studio" in build.generator:
        return "unknown"  # It adds to the cache after generating, and keeps a stamp that is up to date.
    if changed > generated + _SAME_MOMENT_SECONDS:
        return "edited" if changed > saved + _SAME_MOMENT_SECONDS else "failed"
    # Makefiles are written even when generating fails.
    saves_after_makefiles = "Makefiles" in build.generator and version_key(build.cmake_version) >= (3, 22)
    if saves_after_makefiles and saved < generated - _SAME_MOMENT_SECONDS:
        return "failed"
    return "failed" if _ran_again(build, generated, saved) else "generated"


@lru_cache(maxsize=4)
def last_outcome(build: Build) -> Outcome:
    if not build.configured:
        return "never-run"
    if build.unresolved_links or (build.cache.whole and "CMAKE_PROJECT_NAME" not in build.cache):
        return "failed"
    if build.local and build.directory and re.search("Makefiles|Ninja|Visual Studio", build.generator):
        return _from_file_times(build, build.directory)
    return "unknown"


def is_up_to_date(build: Build) -> bool:
    """The last configure passed, and none of the files that it read has changed since."""
    saved = _modified(build.build_dir, _SAVED_WITH_THE_CACHE) or 0.0
    inputs = (path for path in listfiles_read(build) if not path.startswith(build.build_dir + os.sep))
    return last_outcome(build) == "generated" and all((_modified(path) or saved + 1) <= saved for path in inputs)
