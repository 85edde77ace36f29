"""A CMake that is too new or too old for the project."""

from doctor.logs.signature import build_fault

_CMAKE_3 = "`pip install 'cmake<4'` installs one without root"

SIGNATURES = (
    build_fault(
        "cmake-4-refuses-project",
        "CMake 4 refuses a project, or a bundled one, that declares a minimum below 3.5",
        r"Compatibility with CMake < 3\.5 has been removed",
        help="Use CMake 3, or raise the minimum from outside.",
        note=(_CMAKE_3, "as an environment variable, CMAKE_POLICY_VERSION_MINIMUM=3.5 also reaches sub-builds"),
        flags=("-DCMAKE_POLICY_VERSION_MINIMUM=3.5",),
    ),
    build_fault(
        "cmake-4-refuses-policy",
        "the project asks for the old behaviour of {name}, which CMake 4 removed",
        r"Policy (?P<name>CMP\d+) may not be set to OLD",
        help="Use CMake 3.31 or older; no flag brings it back.",
        note=_CMAKE_3,
    ),
    build_fault(
        "cmake-refuses-old-command",
        "this CMake is newer than the project, and refuses a deprecated command ({name})",
        r"CMake Error[^\n]*\s+Calling FetchContent_Populate\(.{0,200}?Policy (?P<name>CMP0169)",
        r"command should not be called; see (?P<name>CMP\d+)",
        help="Use an older CMake or a newer release of the project, or set the policy {name} to OLD.",
    ),
    build_fault(
        "cmake-too-old",
        "the project needs CMake {needs} or newer",
        r"CMake (?P<needs>\d[\d.]*\d)(?:\.\.\.[\d.]+)? or higher is required",
        r"cmake3? (?:with version )?>= (?P<needs>\d[\d.]*\d) (?:found|is required)",
        r"(?:requires|needs) (?:at least )?CMake (?:version )?(?:>=\s?)?(?P<needs>\d\.[\d.]*\d) or "
        r"(?:newer|higher|later|above)",
        r"Could not find CMake with version >=(?P<needs>[\d.]+\d)",
        r"CMake >= (?P<needs>[\d.]+\d) required",
        help="Upgrade CMake: `pip install 'cmake>={needs}'` needs no root. Check with `which cmake` that it comes "
        "first.",
    ),
    build_fault(
        "cmake-lacks-feature",
        "this CMake is too old for what the project uses",
        r"By not providing 'FindCUDAToolkit\.cmake'",
        r"Unknown CMake command '(?:target_link_options|target_link_directories|add_compile_definitions|"
        r"add_link_options|cmake_path)'",
        r"CUDA_STANDARD is set to invalid value",
        r"' is not known to this version of CMake",
        r"Unknown CMake command '(?:FetchContent_MakeAvailable|target_sources|include_guard|block|"
        r"target_precompile_headers)'",
        r"(?:list|string|file) does not recognize sub-command [A-Z]",
        r"Could not find cmake module file:\s*\S*CMakeDetermineCUDACompiler",
        r"Could not create named generator Visual Studio",
        r"'VERSION_(?:GREATER|LESS)_EQUAL' '[\d.]+'",
        r"configuration file provided by 'CUDAToolkit'",
        r"\(missing: Development\.(?:SABI)?Module\)",
        r"C(?:XX)?_STANDARD is set to invalid value '(?:17|20|23)'",
        r"Could not read presets[^\n]*Unrecognized 'version'",
        r"could not find (?:load|requested) file: (?:FetchContent|CheckLanguage|CheckLinkerFlag|CheckCompilerFlag)\b",
        r"At least one entry of URL is a path",
        r"to target '\S+' which is not built in this directory",
        r"Object library target '\S+' may not link to anything",
        r"install TARGETS given no \w+ DESTINATION",
        r"unknown feature '(?:cuda|cxx)_std_\d+'",
        r"New Boost version may have incorrect.{0,900}?Boost::\w+' but the target",
        r"or higher is required\. You are running version \d",
        r"Imported targets (?:and dependency information )?not available for Boost version.{0,900}?Error",
        help="Upgrade CMake (`pip install cmake` needs no root), and configure in an empty build directory.",
        note="FindCUDAToolkit came with CMake 3.17, and CUDA_ARCHITECTURES with 3.18",
    ),
    build_fault(
        "cmake-install-broken",
        "this cmake cannot find its own files: it was moved, half upgraded, or is pip's outside its environment",
        r"Could not find CMAKE_ROOT",
        r"from cmake import cmake.{0,80}?No module named 'cmake'",
        help="Run `hash -r` and `which -a cmake`, and reinstall the one that comes first. In pip's isolated build, "
        "uninstall cmake from pip and use the system's, or pass --no-build-isolation.",
    ),
    build_fault(
        "find-cuda-removed",
        "{name} comes from CMake's FindCUDA module, which was not loaded",
        r"Unknown CMake command '(?P<name>cuda_(?:add_\w+|compile|include_directories|select_\w+)|"
        r"find_cuda_helper_libs)'",
        r"By not providing '(?P<name>FindCUDA)\.cmake'",
        help="Check that find_package(CUDA) runs first and succeeds. CMake 3.27 and later drop the module when the "
        "project's minimum is that high: set policy CMP0146 to OLD.",
    ),
    build_fault(
        "cmake-list-as-file-name",
        "a CMake list of libraries reached the linker as one file name, semicolon and all",
        r"\.(?:so|a);/[^\n]*\.(?:so|a)'?: No such file",
        help="The project quotes a variable that holds several files in this CMake version, as CUDA_CUBLAS_LIBRARIES "
        "can. Unquote it, or use a newer release of the project or of CMake.",
    ),
    build_fault(
        "cmake-policy-unset",
        "a script uses IN_LIST, which the project's cmake_minimum_required is too low to allow",
        r"'IN_LIST' '[^\n]*' Unknown arguments specified",
        help="Raise it to 3.3 or more, or turn the policy on.",
        flags=("-DCMAKE_POLICY_DEFAULT_CMP0057=NEW",),
    ),
)
