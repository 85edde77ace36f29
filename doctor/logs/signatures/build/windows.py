"""Windows' runtimes, word sizes, paths and DLLs."""

from doctor.logs.signature import Advice, binary_fault, build_fault

SIGNATURES = (
    build_fault(
        "msvc-runtime-mixed",
        "objects were compiled for different C runtimes (/MT and /MD)",
        r"mismatch detected for '(?:RuntimeLibrary|_ITERATOR_DEBUG_LEVEL)'",
        advise=lambda seen: Advice(
            "objects were compiled for different C runtimes (/MT and /MD, or Debug and Release)",
            "Use one everywhere, in nvcc's flags and prebuilt libraries too, and rebuild from clean.",
            (
                "Paddle chooses it with MSVC_STATIC_CRT"
                if seen.context.project == "paddle"
                else "CMake chooses it with CMAKE_MSVC_RUNTIME_LIBRARY; some projects have an option of their own",
            ),
        ),
    ),
    build_fault(
        "windows-32-bit",
        "32-bit tools or objects are probably in this build, and CUDA is 64-bit",
        r"'cudafe\+\+' died with status 0xC0000005",
        r"first parameter of allocation function must be of type 'size_t'",
        r"asm operand type size\(4\) does not match",
        help="Build from the x64 Native Tools prompt, or with `-A x64`, in an empty build directory.",
        note="a crash of cudafe++ in a 64-bit prompt means an MSVC toolset that is too new for the toolkit",
    ),
    build_fault(
        "msvc-option-given-to-nvcc",
        "nvcc took an option for a file name: a path with a space, a stray word in its flags, or an MSVC option such "
        "as /utf-8",
        r"A single input file is required for a non-link phase",
        help="Read the nvcc line in a verbose build. Pass MSVC options as -Xcompiler=/option, or limit them with "
        "$<COMPILE_LANGUAGE:CXX>.",
    ),
    build_fault(
        "windows-path-too-long",
        "a path (260 characters) or command line (8191) is too long for Windows",
        r"does not have Windows Long Path support",
        help="Build in a shorter directory such as C:\\b, enable long paths, and run `git config --global "
        "core.longpaths true`. For a command line, set CMAKE_NINJA_FORCE_RESPONSE_FILE=ON.",
    ),
    binary_fault(
        "dll-not-found",
        "a DLL that the module depends on is missing, or of another version",
        r"Could not locate zlibwapi\.dll",
        r"ImportError: DLL load failed(?![^\n]*(?:paging file|denied|policy))",
        r"\[WinError 126\]",
        help="List its dependencies with `dumpbin /dependents`: usually CUDA's, cuDNN's, zlibwapi.dll or the Visual "
        "C++ Redistributable. Install the matching version and put it on PATH; Python 3.8 and later ignore PATH for "
        "this, so call os.add_dll_directory.",
        unless=r"last incremental link",
    ),
    build_fault(
        "path-with-space",
        "a path under Program Files was cut at its space",
        r"'?\b\w:[/\\]+Program'?:? (?:is not recognized|No such file|command not found)",
        help="Put the path in quotes where it is set, or use its short form (C:/PROGRA~1).",
    ),
    build_fault(
        "mingw-with-cuda",
        "MinGW is linking libraries or objects that were built with MSVC, as libtorch's and nvcc's are",
        r"undefined reference to '(?:__security_check_cookie|__GSHandlerCheck|__chkstk)",
        help="Use the same compiler for every part: on Windows, CUDA works only with MSVC.",
    ),
    build_fault(
        "symlink-not-permitted",
        "the build may not create symlinks",
        r"\[WinError 1314\]",
        help="Turn on Windows' Developer Mode, or build as administrator, on a file system that has them.",
    ),
)
