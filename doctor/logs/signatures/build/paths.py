"""Paths that lead nowhere, and caches that have gone stale."""

import re

from doctor.logs.libraries import named
from doctor.logs.library_advice import install
from doctor.logs.signature import Advice, Seen, build_fault, warning

_LIBRARY_FILE = r"(?P<path>(?:/|\w:)[^\n']*\.(?:so[\d.]*|a|lib|dylib))"


def _missing_file(seen: Seen) -> Advice:
    path = seen.value("path")
    if re.search(r"path[/_]to|your[/_]", path, re.IGNORECASE):
        return Advice(
            f"{path} is a placeholder from the instructions", "Configure again with the real path in its place."
        )
    if re.match(r"[/\\](?!usr|opt|home|lib|root|tmp|mnt|data|work)\w+[/\\]lib[/\\][^/\\]+$", path):
        help_ = "Check that the variable for that library's directory (PADDLE_LIB or the like) is set, and not empty."
        return Advice(f"the build links {path}, which does not exist and looks like the end of a path", help_)
    note = (
        "if the path comes back, an installed package's CMake files hard-code it: "
        "symlink the library there, or rebuild the package"
    )
    help_ = (
        "If you gave it, look for a typo in that path. If it was moved or removed, the cache is stale: "
        "delete CMakeCache.txt and configure again. If this build should have made it, it was not built: "
        "look for an earlier error."
    )
    name = re.split(r"[/\\]", path)[-1]
    if named(name):
        help_ += f" Otherwise: {install(name)}"
    return Advice(f"the build links {path}, which does not exist", help_, (note,))


SIGNATURES = (
    build_fault(
        "library-path-wrong",
        "the build links a file that does not exist",
        rf"No rule to make target '{_LIBRARY_FILE}'",
        rf"ld: cannot find {_LIBRARY_FILE}",
        rf"'{_LIBRARY_FILE}', needed by '[^\n]*missing and no known rule",
        advise=_missing_file,
        unless=r"cannot find /(?:usr/)?lib64/lib(?:c|m|pthread)[._]",
    ),
    warning(
        "directory-given-as-library",
        "a library variable holds the directory {path}, so CMake drops it from the link",
        r"requests linking to directory '(?P<path>[^\n']*(?:cud|nccl)[^\n']*)'",
        help="Give the library file's full path.",
    ),
    build_fault(
        "opencv-modules-path-wrong",
        "OPENCV_EXTRA_MODULES_PATH names {path}, where there are no modules",
        r"No modules has been found: (?P<path>\S+)",
        help="Give the absolute path of opencv_contrib/modules; CMake does not expand a tilde (~).",
    ),
    build_fault(
        "cache-damaged",
        "CMakeCache.txt is corrupt: a value of several lines was stored in it, often from GPU detection",
        r"Parse error in cache file",
        help="Delete CMakeCache.txt and configure again. In Caffe, set CUDA_ARCH_NAME=Manual to skip the detection.",
    ),
    build_fault(
        "cache-from-elsewhere",
        "the cache is stale: it was made in another directory, or with another generator or build tool",
        r"is different than the directory [^\n]+ where CMakeCache\.txt was created",
        r"Does not match the (?:generator|platform|toolset) used previously",
        r"does not match the source '[^\n]+' used to generate cache",
        help="Delete CMakeCache.txt and CMakeFiles, and configure again with all your flags.",
    ),
    warning(
        "cache-dropped",
        "a new compiler made CMake drop its cache, and your other -D settings with it",
        r"You have changed variables that require your cache to be deleted",
        help="Run the same cmake command once more, or delete CMakeCache.txt first (--fresh) and pass the options "
        "again.",
    ),
    build_fault(
        "source-directory-wrong",
        "cmake was given {path} as the sources, and there is no project there",
        r"The source directory '(?P<path>[^\n]+?)' does not (?:exist|appear to contain CMakeLists)",
        help="Name the directory with the top CMakeLists.txt, with -S. A space after an = or after a line's closing "
        "backslash turns a value into that argument, and a path with a space needs double quotes.",
        note=(
            "if it is an empty directory inside the project, it is a git submodule that is not checked out",
            "a CMake older than 3.13 takes the directory after -B for the sources",
        ),
        vague=True,
    ),
)
