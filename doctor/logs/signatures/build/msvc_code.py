"""Code that gcc takes and MSVC does not, and MSVC settings that stand in its way."""

import re

from doctor.logs.signature import Advice, Seen, build_fault

# By the error's number, since MSVC translates its messages.
_SWITCHES = {
    r"C1041": ("parallel compilers write one PDB file", "/FS"),
    r"C2589[^\n]*'\('": ("the min and max macros of windows.h break std::min and std::max", "-DNOMINMAX"),
    r"C2065[^\n]*M_PI": ("MSVC hides M_PI and its like", "-D_USE_MATH_DEFINES"),
    r"C3016": ("MSVC's default OpenMP is 2.0", "/openmp:llvm"),
    r"C7555": ("the code needs C++20 under MSVC", "/std:c++20"),
    r"C2429|C7525": ("the code needs C++17", "/std:c++17"),
    r"C2220": ("MSVC is told to treat warnings as errors", "/WX-"),
    r"C2872[^\n]*'std'": ("conformance mode makes std ambiguous in an older libtorch", "/permissive"),
    r"C1189[^\n]*traditional preprocessor": ("CCCL needs the conforming preprocessor", "/Zc:preprocessor"),
}


def _switch(seen: Seen) -> Advice | None:
    for error, (title, switch) in _SWITCHES.items():
        if re.search(error, seen.hits[0].text):
            return Advice(title, f"Add {switch} to the C++ flags (for nvcc, as -Xcompiler={switch}).")
    return None


SIGNATURES = (
    build_fault(
        "long-is-32-bit",
        "the code takes long for 64 bits, which it is not on Windows",
        r"error LNK20\d\d[^\n]*(?:data_ptr|item|data)<long>",
        help="Replace long with int64_t in the extension's sources.",
    ),
    build_fault(
        "too-many-sections",
        "an object file has more sections than the default format holds",
        r"error C1128\b",
        help="Add /bigobj to the C++ flags (-Xcompiler=/bigobj for nvcc; -Wa,-mbig-obj for MinGW).",
    ),
    build_fault(
        "posix-code-on-windows",
        "the code uses {name}, which is POSIX and not in MSVC",
        r"error C1083: .{0,60}?'(?P<name>unistd\.h|pthread\.h|dlfcn\.h|sys/(?:time|mman|socket)\.h|dirent\.h)'",
        help="Build on Linux or in WSL, use a release that is ported to Windows, or turn that part off.",
    ),
    build_fault(
        "source-encoding-misread",
        "MSVC reads UTF-8 sources in the local code page",
        r"warning C4819.{0,900}?error C2001",
        help="Add /utf-8 to the C++ flags (-Xcompiler=/utf-8 for nvcc).",
    ),
    build_fault(
        "msvc-switch-missing",
        "the code needs an MSVC switch, such as /FS or /std:c++17",
        *(f"error (?:{error})" for error in _SWITCHES),
        advise=_switch,
        vague=True,
    ),
    build_fault(
        "gcc-extension-in-msvc",
        "the code uses something that only gcc takes, such as a variable-length array",
        r"error C2131\b",
        help="Use a release or patch of the project for Windows, or build on Linux or in WSL.",
        vague=True,
        foreign_only=True,
    ),
)
