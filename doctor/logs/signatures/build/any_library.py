"""Faults whose kind is plain whatever the library. Each finding says just that, and names it."""

import re

from doctor.logs.library_advice import install, notes_on, onto_linker_path
from doctor.logs.signature import Advice, Seen, build_fault
from doctor.logs.signatures.forms import CMAKE_ERROR, missing_header, not_found

_NOT_A_NAME = (
    r"(?!(?:an?|any|the|files?|it|was|is|were|target|source|required|requested|library|package|compiler|toolchain)\s)"
)
_VARIABLE = r"(?P<name>[a-z][\w:]*)-NOTFOUND"


def _header(seen: Seen) -> Advice | None:
    name = seen.value("name")
    included = rf"include\s*([<\"]){re.escape(name)}"
    # A header that the user's own code names in quotes, or without a directory, is as likely a typo of theirs.
    foreign = seen.near(included) == "<" or ("/" in name and not seen.near(included))
    if not foreign and not seen.in_foreign_code:
        return None
    help_ = f"{install(name)} If it is installed, add its include directory to the include path (CPATH or -I)."
    note = (
        "if it is the project's own or a bundled dependency's, it is misspelt, in a submodule that is not checked out, "
        "or was to come from an earlier step that failed"
    )
    return Advice(f"the compiler does not find the header {name}", help_, notes_on(name) or (note,))


def not_found_advice(seen: Seen) -> Advice:
    name = seen.value("name")
    if "/" in name or name.endswith((".h", ".hpp")):
        where = "add its include directory to the include path (CPATH or -I)"
    elif seen.near(rf"-l{re.escape(name)}|{re.escape(name)}\.lib"):
        where = onto_linker_path(seen)
    elif seen.near("pkg-config|No package '"):
        where = "add the directory of its .pc file to PKG_CONFIG_PATH"
    elif variables := re.findall(r"\w+_(?:LIB|INC)\w+", seen.near(rf"{re.escape(name)} \(missing:([^)]*)")):
        where = f"add its prefix to CMAKE_PREFIX_PATH, or name it with -D{' and -D'.join(variables[:2])}"
    elif seen.near("package configuration file"):
        where = f"add its prefix to CMAKE_PREFIX_PATH, or name the directory of its CMake files with -D{name}_DIR"
    elif seen.context.cmake:
        where = "put its directory on PATH (for a program), or its prefix on CMAKE_PREFIX_PATH (for a library)"
    else:
        where = "tell the build where it is"
    help_ = f"{install(name)} If it is installed, {where}."
    if "/" in name:
        help_ += " If only this header is missing, the installed version is too old or too new for the code."
    return Advice(f"the build did not find {name}", help_, notes_on(name))


def variable_advice(seen: Seen) -> Advice:
    name = seen.value("name")
    help_ = f"{install(name)} If it is installed, add its prefix to CMAKE_PREFIX_PATH, or give -D{name} its full path."
    return Advice(f"CMake did not find {name}, and the build uses its -NOTFOUND value", help_, notes_on(name))


def _target(seen: Seen) -> Advice:
    name = seen.value("name")
    package = {"CUDA": "CUDAToolkit"}.get(scope := name.partition("::")[0], scope)
    help_ = (
        f"Call find_package({package}) before it is used, also when only a dependency's config file uses it. "
        "Check that it succeeds, and that the installed version has that component."
    )
    return Advice(f"the build links the target {name}, and no package that was found defines it", help_)


SIGNATURES = (
    build_fault(
        "package-version-unsuitable",
        "the {name} that was found is not of a version that the project accepts",
        r"configuration file for package '(?P<name>[\w+-]+)' that (?:is compatible with|exactly matches) requested",
        rf"{CMAKE_ERROR}Could NOT find (?P<name>\w+): Found unsuitable version",
        help="Install the version that the message asks for, put its prefix first in CMAKE_PREFIX_PATH, and configure "
        "in an empty build directory.",
    ),
    build_fault(
        "not-found-value-used",
        "the build uses the -NOTFOUND value of a search that failed",
        r"(?:cannot find -l|library not found for -l|make target '|ninja: error: '|file '|path '|error: "
        rf"){_VARIABLE}",
        rf"\b{_VARIABLE}(?:[/\\][^\s']*)?'?(?:: (?:command )?not found|: No such file| cannot be read)",
        advise=variable_advice,
        vague=True,
    ),
    build_fault(
        "imported-file-missing",
        "the imported target {name} points at a file or directory that is not there",
        r"imported target '(?P<name>[^'\s]+)' (?:references the file|includes non-existent path)",
        r"IMPORTED_(?:LOCATION|IMPLIB) not set for imported target '(?P<name>[^'\s]+)'",
        help="Its package's CMake files hard-code that path, and it was moved, copied without `make install`, or never "
        "installed. Reinstall the package or the part that is named, or symlink the path; then configure in an empty "
        "build directory.",
        vague=True,
    ),
    build_fault(
        "imported-target-missing",
        "the build links a target that no package defines",
        r"(?:links to(?::| target)|contains:) '?(?P<name>\w+::[\w:+-]+)'? but the target was not found",
        advise=_target,
        vague=True,
    ),
    build_fault(
        "requirement-not-found",
        "the build did not find a package or library that it requires",
        *not_found(rf"{_NOT_A_NAME}(?P<name>[a-z][\w+.-]*\w)"),
        r"^\s*Could NOT find (?!CUDA|cuDNN|NCCL)(?P<name>\w+) \(missing",
        r"(?:No package '(?P<name>[\w+.-]+)' found).{0,600}?(?:required package was not found|configure: error)",
        r"Package '(?P<name>[\w+.-]+)', required by [^\n]*not found.{0,600}?required package",
        r"required packages were not found: - (?P<name>[\w+.-]+)",
        r"Package (?P<name>[\w+.-]+) was not found in the pkg-config search path.{0,1200}?(?:error|\*\*\*)",
        r"Could NOT find (?P<name>\w+) \(missing:[^\n]*\) -- Configuring incomplete",
        r"/Find(?P<name>(?!CUDA|cuDNN|NCCL|Package)\w+)\.cmake:\d+ \(find_package_handle_standard_args\)",
        advise=not_found_advice,
        vague=True,
    ),
    build_fault(
        "build-tool-missing",
        "the build runs {name}, which is not on PATH",
        r"(?:make(?:\[\d+\])?|sh(?:: (?:line )?\d+)?): (?P<name>protoc|cmake3?|swig|patchelf|bazel|ninja|"
        r"g\+\+[\d.-]*|gcc[\d.-]*|gfortran|mpic\w+|cython|pkg-config|[ny]asm|aclocal|auto(?:re)?conf|automake|"
        r"libtoolize|bison|flex|m4|git|wget|unzip|python3?): (?:command )?(?:not found|No such)",
        r"(?P<name>CMake) must be installed to build",
        r"(?:unable to execute|error: command) '(?P<name>cmake|swig|[\w-]*g(?:cc|\+\+))'(?: failed)?: No such file",
        r"No such file or directory: '(?P<name>cmake|ninja|protoc|swig)'",
        r"CreateProcess\(NULL, (?P<name>cmake|uname|g\+\+|gcc|cc)\b",
        r"(?P<name>CMake) is not installed on your system",
        r"(?:Cannot|can't) find (?P<name>bazel|Rust compiler|cmake|swig|protoc)\b",
        r"(?P<name>mpicxx) -show failed",
        r"'(?P<name>cmake|make|ninja|git|swig|patch)' is not recognized as",
        r"could not find (?P<name>git) for clone",
        r"(?:make(?:\[\d+\])?|sh(?:: (?:line )?\d+)?): (?P<name>(?!nvcc)[a-z][\w.+-]*): (?:command )?not "
        r"found.{0,600}?Error 127",
        r"sh: (?:\d+: )?(?P<name>\S*/mex): not found",
        r"Command '\['which', '(?P<name>[\w+.-]+)'\]' returned non-zero",
        help="Install {name}, or put its directory on PATH.",
        note="a compiler may be named by CC or CXX, as in a conda environment: then install that one, or unset them",
        unless=r"type: ",
        vague=True,
    ),
    build_fault(
        "header-not-found",
        "the compiler does not find another library's header",
        *missing_header(r"\w[\w/.+-]*\.(?:h|hpp|hh|cuh)"),
        advise=_header,
        vague=True,
    ),
)
