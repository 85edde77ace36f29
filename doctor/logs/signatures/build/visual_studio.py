"""A Visual Studio that is missing, not set up, or not one that the toolkit takes."""

from doctor.logs.signature import Advice, Seen, build_fault
from doctor.logs.signatures.forms import missing_header, unlinkable
from probes import releases


def _visual_studio(seen: Seen) -> Advice:
    newest = releases.compiler_limits(seen.context.cuda).max_msvc
    notes = ["the check is on the compiler's update, so a year that the message lists can still be too new"]
    if newest:
        notes.append(f"CUDA {seen.context.cuda} takes MSVC 19.{newest % 100:02} at most")
    help_ = (
        "Use a newer toolkit, or install an older MSVC toolset and select it (`-T version=14.xx`, or "
        "`vcvarsall -vcvars_ver=14.xx`)."
    )
    return Advice("this Visual Studio is not one that the toolkit supports", help_, tuple(notes))


SIGNATURES = (
    build_fault(
        "no-cuda-toolset",
        "Visual Studio does not have CUDA's MSBuild integration, or it points nowhere",
        r"No CUDA toolset found",
        r"CUDA [\d.]+\.props'? (?:was )?not found",
        r"The CUDA Toolkit (?:v[\d.]+ )?directory '[^\n]*' does not exist",
        r"CUDA [\d.]+\.targets' was not found",
        r"Nvda\.Build\.CudaTasks\S* task could not be loaded",
        r"error MSB4019.{0,600}?CUDA [\d.]+\.(?:props|targets)",
        help="Copy the toolkit's extras/visual_studio_integration/MSBuildExtensions into this Visual Studio's "
        "BuildCustomizations, and check CUDA_PATH. Or use -G Ninja from a developer prompt.",
    ),
    build_fault(
        "visual-studio-unsupported",
        "this Visual Studio is not one that the toolkit supports",
        r"unsupported Microsoft Visual Studio version",
        r"Host compiler targets unsupported OS",
        r"nvcc cannot find a supported (?:version of Microsoft Visual Studio|cl version)",
        r"Only the versions (?:between )?20\d\d[^\n]* are supported",
        r"MSVC[/\\][\d.]+[/\\]include[/\\]\w+(?:\.h)?\(\d+\): error\s?: (?!static assertion|no instance|no operator)",
        advise=_visual_studio,
    ),
    build_fault(
        "msvc-library-too-new",
        "this Visual Studio's standard library refuses CUDA older than {needs}",
        r"STL1002: Unexpected compiler version, expected CUDA (?P<needs>[\d.]+\d)",
        help="Use CUDA {needs} or newer, or select an older MSVC toolset (`-T version=14.39`).",
    ),
    build_fault(
        "visual-studio-missing",
        "the Visual Studio, toolset or Windows SDK that the build asks for is not installed",
        r"error MSB8020",
        r"could not find any instance of Visual Studio",
        r"error MSB8036",
        r"Failed to run MSBuild command",
        r"error MSB(?:8040|8003|3428)",
        r"Could not find (?:a suitable |any )?Visual Studio",
        r"does not support (?:toolset|platform) specification",
        r"Toolset directory for version '[\d.]+' was not found",
        r"Unable to find a valid Visual Studio instance",
        help="Add it in the Visual Studio Installer (Desktop development with C++, or the Build Tools), or name yours "
        "with -G and -T in an empty build directory.",
        note="or retarget the project to the toolset and SDK that you have",
    ),
    build_fault(
        "windows-sdk-missing",
        "the Windows SDK or MSVC's libraries are not installed, or not set up in this shell ({name})",
        *missing_header(r"corecrt\.h|std(?:lib|io)\.h|stddef\.h|basetsd\.h|io\.h|winsock2\.h|windows\.h"),
        r"cannot run '(?P<name>rc\.exe)'",
        r"RC Pass 1: command '(?P<name>rc)",
        r"--mt=(?P<name>CMAKE_MT)-NOTFOUND",
        *unlinkable(r"kernel32|msvcprtd?|libcpmtd?|oldnames|ucrtd?|MSVCRTD?|LIBCMTD?"),
        help="Add the Windows SDK and the C++ build tools in the Visual Studio Installer, and build from the x64 "
        "Native Tools prompt (vcvars64.bat), which sets PATH, INCLUDE and LIB.",
        only_near=r"error (?:C|LNK)\d|\.exe|RC Pass|\b[c-h]:\\",
    ),
    build_fault(
        "cl-not-on-path",
        "the build cannot find Visual Studio's compiler, cl.exe",
        r"Cannot find compiler 'cl\.exe' in PATH",
        r"Microsoft Visual C\+\+ [\d.]+ (?:or greater )?is required",
        r"'nmake' '-\?' failed with",
        r"Command '\['where', 'cl'\]' returned non-zero",
        r"'cl(?:\.exe)?' is not recognized as",
        r"command 'cl\.exe' failed: (?:No such|None)",
        r"Unable to find vcvarsall\.bat",
        r"Could not set up the environment for Microsoft Visual Studio",
        r"Microsoft Visual Studio configuration file '[^\n]*' could not be found",
        r"DISTUTILS_USE_SDK is not set",
        r"'nmake' is not recognized",
        r"link: extra operand",
        r"Error checking compiler version for cl: \[WinError 2\].{0,900}?Error: ",
        r"Could not locate a supported Microsoft Visual C\+\+",
        help="Install Visual Studio's C++ build tools, and build from the x64 Native Tools prompt (or after "
        "vcvars64.bat); for a torch extension, also set DISTUTILS_USE_SDK=1.",
    ),
    build_fault(
        "cl-differs",
        "the cl.exe on PATH is not the one that nvcc was told to use",
        r"is different than one specified with -ccbin",
        help="Use the same toolset for both: put that cl.exe first on PATH (its own Native Tools prompt or "
        "vcvars64.bat), in an empty build directory.",
    ),
)
