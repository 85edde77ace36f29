"""Build scripts that stop over how they were called, or over a value that they did not get."""

from doctor.logs.signature import build_fault

SIGNATURES = (
    build_fault(
        "backslash-in-path",
        "a Windows path with backslashes reached CMake, which reads them as escapes",
        r"Invalid (?:character escape|escape sequence) '?\\\S",
        help="Write it with forward slashes, in the -D option (CUDA_TOOLKIT_ROOT_DIR and the like) or the environment "
        "variable, and delete CMakeCache.txt.",
    ),
    build_fault(
        "caffe-config-missing",
        "Caffe's Makefile needs a Makefile.config",
        r"Makefile\.config not found",
        help="Run `cp Makefile.config.example Makefile.config`, and edit it; or build with CMake.",
    ),
    build_fault(
        "cmake-option-given-to-setup",
        "setup.py does not take {name}",
        r"error: option (?P<name>-D|--(?:cuda|cpp)_ext) not recognized",
        help="Give build settings as environment variables (USE_CUDA=1 python setup.py install), or in CMAKE_ARGS.",
    ),
    build_fault(
        "not-configured-yet",
        "there is nothing to build here: the configure step failed, or ran in another directory",
        r"No targets specified and no makefile found",
        r"ninja: error: loading 'build\.ninja'",
        r"Error: could not load cache",
        help="Run cmake again, and read its first error.",
        vague=True,
    ),
    build_fault(
        "script-variable-empty",
        "a CMake script got an empty or unexpected value, usually a version or architecture that it failed to detect",
        r"string sub-command \w+,? (?:mode \w+ )?(?:requires|needs) at least",
        r"list GET given empty list",
        r"math cannot parse the expression",
        help="Look at the variable on that line, and give it with -D. A CUDA, cuDNN or compiler version that is newer "
        "than the project does this: then use a newer release of the project.",
        vague=True,
        only_near=r"CMake Error at [^\n]*\.cmake:",
    ),
    build_fault(
        "target-defined-twice",
        "two parts of the build define the target {name}: a bundled copy and an installed one, or two packages",
        r"cannot create (?:imported |ALIAS )?target '(?P<name>[\w:+-]+)' because another target",
        help="Keep one of them, or guard the second with `if(NOT TARGET {name})`.",
        vague=True,
    ),
    build_fault(
        "link-signatures-mixed",
        "FindCUDA links the target without a keyword, and the project with one",
        r"signature for target_link_libraries has already been used.{0,600}?FindCUDA",
        help="Make FindCUDA use one too.",
        flags=("-DCUDA_LINK_LIBRARIES_KEYWORD=PRIVATE",),
    ),
    build_fault(
        "bazel-version-wrong",
        "this Bazel version is not one that the project accepts",
        r"Please (?:down|up)grade your bazel",
        help="Install the older or newer Bazel that it names (.bazelversion); bazelisk picks it by itself.",
    ),
    build_fault(
        "bazel-toolchain-stale",
        "the compiler's include directories are not those that Bazel recorded for its toolchain",
        r"undeclared inclusion\(s\) in rule",
        help="Run `bazel clean --expunge`, and ./configure with the real path of gcc, not a symlink or ccache.",
    ),
    build_fault(
        "bazel-cuda-not-configured",
        "Bazel could not set up {name}: ./configure left it off, or did not find it",
        r"no such (?:package|target) '@+local_config_(?P<name>cuda|nccl|tensorrt)",
        help="Run ./configure again with GPU support and the paths of CUDA, cuDNN and NCCL (TF_CUDA_PATHS), after "
        "`bazel clean --expunge`.",
        vague=True,
    ),
    build_fault(
        "symlink-became-text",
        "{name} is probably a symlink in git that became a text file, as in a zip or a Windows checkout",
        r"(?P<name>[\w.-]+\.cu)\(1\): error: this declaration has no storage class",
        help="Clone with git on a file system that has symlinks (core.symlinks=true), or copy the file that it names "
        "over it.",
    ),
    build_fault(
        "cmake-macro-missing",
        "{name} comes from a package or bundled project that was not loaded",
        r"Unknown CMake command '(?P<name>(?:pybind11|nanobind|rapids|protobuf|qt\d|rocm|hip|python3?|swig|"
        r"catkin|ament|blt|gtest|caffe2?|torch)_\w+)'",
        help="Check out the git submodules (`git submodule update --init --recursive`), or install that package in a "
        "version that has it; and run cmake on the top directory.",
        vague=True,
    ),
    build_fault(
        "shell-splits-setting",
        "the shell did not take the setting of {name}",
        r"The term '(?P<name>\w+)=[^\n]*is not recognized",
        help="Put a list with semicolons in quotes. On Windows, set it first: `$env:NAME = ...` in PowerShell, `set "
        "NAME=...` in cmd.",
    ),
)
