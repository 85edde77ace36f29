"""What link.exe refuses."""

from doctor.logs.signature import Advice, Kind, Signature

SIGNATURES = (
    Signature(
        "link-object-missing",
        Kind.BUILD,
        (
            r"cannot open (?:input )?file\s*'(?P<name>[^'\n]+\.obj)'",
            r"error LNK1(?:181|104): [^\n]*'(?P<name>[^'\n]+\.obj)'",
        ),
        Advice(
            "the linker is given {name}, which no step produced",
            "Look for an earlier compile error. In a torch extension, check that `ninja -v` runs, or set "
            "use_ninja=False.",
            ("a path with a space, or an option with a comma that passes through nvcc, is also read as a file's name",),
        ),
        unless=r"-NOTFOUND",
        vague=True,
    ),
    Signature(
        "cl-not-checked",
        Kind.WARNING,
        (r"Error checking compiler version for cl: \[WinError 2\]",),
        Advice(
            "torch does not find cl.exe on PATH, so the extension may not compile",
            "Build from the x64 Native Tools prompt (or after vcvars64.bat), with DISTUTILS_USE_SDK=1.",
        ),
    ),
    Signature(
        "too-many-exports",
        Kind.BUILD,
        (r"error LNK1189",),
        Advice(
            "the DLL exports more than 65535 symbols",
            "Build it in Release or as a static library (BUILD_SHARED_LIBS=OFF), or without "
            "WINDOWS_EXPORT_ALL_SYMBOLS.",
        ),
    ),
    Signature(
        "msvc-older-than-library",
        Kind.BUILD,
        (
            r"unresolved external symbol '?(?P<name>__std_\w+|_Thrd_sleep_for|_Cnd_timedwait_for|"
            r"__CxxFrameHandler4)",
            r"error (?P<name>C1047|C1900)\b",
        ),
        Advice(
            "a prebuilt library was compiled with a newer MSVC toolset than this one ({name})",
            "Update Visual Studio, or rebuild the library with your toolset.",
        ),
    ),
    Signature(
        "debug-library-missing",
        Kind.BUILD,
        (r"cannot open (?:input )?file '(?P<name>python\d+_d\.lib)",),
        Advice(
            "a Debug build links {name}, which a normal Python does not have",
            "Build in Release, or install Python's debug binaries.",
        ),
    ),
    Signature(
        "dll-given-to-linker",
        Kind.BUILD,
        (r"error LNK1107\b",),
        Advice(
            "the linker was given a DLL or a damaged file, where it needs an import library (.lib)",
            "Name the .lib that belongs to the DLL; if it is one, download it again.",
        ),
    ),
    Signature(
        "output-file-in-use",
        Kind.BUILD,
        (
            r"error LNK1168",
            r"error MSB302[17][^\n]*being used by another process",
            r"error LNK1104: [^\n]*\.(?:pyd|exe|dll)'",
        ),
        Advice(
            "the linker cannot write its output: the file is in use by a running process",
            "Close the program or Python that has it loaded, and build again.",
        ),
    ),
)
