"""What link.exe refuses."""

from doctor.logs.signature import build_fault, warning

SIGNATURES = (
    build_fault(
        "link-object-missing",
        "the linker is given {name}, which no step produced",
        r"cannot open (?:input )?file\s*'(?P<name>[^'\n]+\.obj)'",
        help="Look for an earlier compile error. In a torch extension, check that `ninja -v` runs, or set "
        "use_ninja=False.",
        note="a path with a space, or an option with a comma that passes through nvcc, is also read as a file's name",
        unless=r"-NOTFOUND",
        vague=True,
    ),
    warning(
        "cl-not-checked",
        "torch does not find cl.exe on PATH, so the extension may not compile",
        r"Error checking compiler version for cl: \[WinError 2\]",
        help="Build from the x64 Native Tools prompt (or after vcvars64.bat), with DISTUTILS_USE_SDK=1.",
    ),
    build_fault(
        "too-many-exports",
        "the DLL exports more than 65535 symbols",
        r"error LNK1189",
        help="Build it in Release or as a static library (BUILD_SHARED_LIBS=OFF), or without "
        "WINDOWS_EXPORT_ALL_SYMBOLS.",
    ),
    build_fault(
        "msvc-older-than-library",
        "a prebuilt library was compiled with a newer MSVC toolset than this one ({name})",
        r"unresolved external symbol '?(?P<name>__std_\w+|_Thrd_sleep_for|_Cnd_timedwait_for|__CxxFrameHandler4)",
        help="Update Visual Studio, or rebuild the library with your toolset.",
    ),
    build_fault(
        "debug-library-missing",
        "a Debug build links {name}, which a normal Python does not have",
        r"cannot open (?:input )?file '(?P<name>python\d+_d\.lib)",
        help="Build in Release, or install Python's debug binaries.",
    ),
    build_fault(
        "dll-given-to-linker",
        "the linker was given a DLL or a damaged file, where it needs an import library (.lib)",
        r"error LNK1107\b",
        help="Name the .lib that belongs to the DLL; if it is one, download it again.",
    ),
    build_fault(
        "output-file-in-use",
        "the linker cannot write its output: the file is in use by a running process",
        r"error LNK1168",
        help="Close the program or Python that has it loaded, and build again.",
    ),
)
