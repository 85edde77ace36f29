"""Build scripts that stop over how they were called, or over a value that they did not get."""

from doctor.logs.signature import Advice, Kind, Signature

SIGNATURES = (
    Signature(
        "backslash-in-path",
        Kind.BUILD,
        (r"Invalid (?:character escape|escape sequence) '?\\\S",),
        Advice(
            "a Windows path with backslashes reached CMake, which reads them as escapes",
            "Write it with forward slashes, in the -D option (CUDA_TOOLKIT_ROOT_DIR and the like) or the "
            "environment variable, and delete CMakeCache.txt.",
        ),
    ),
    Signature(
        "caffe-config-missing",
        Kind.BUILD,
        (r"Makefile\.config not found",),
        Advice(
            "Caffe's Makefile needs a Makefile.config",
            "Run `cp Makefile.config.example Makefile.config`, and edit it; or build with CMake.",
        ),
    ),
    Signature(
        "cmake-option-given-to-setup",
        Kind.BUILD,
        (r"error: option (?P<name>-D|--(?:cuda|cpp)_ext) not recognized",),
        Advice(
            "setup.py does not take {name}",
            "Give build settings as environment variables (USE_CUDA=1 python setup.py install), or in CMAKE_ARGS.",
        ),
    ),
    Signature(
        "not-configured-yet",
        Kind.BUILD,
        (
            r"error MSB1009",
            r"No targets specified and no makefile found",
            r"ninja: error: loading 'build\.ninja'",
            r"Error: could not load cache",
        ),
        Advice(
            "there is nothing to build here: the configure step failed, or ran in another directory",
            "Run cmake again, and read its first error.",
        ),
        vague=True,
    ),
    Signature(
        "script-variable-empty",
        Kind.BUILD,
        (
            r"string sub-command \w+,? (?:mode \w+ )?(?:requires|needs) at least",
            r"list GET given empty list",
            r"list index: \d+ out of range",
            r"math cannot parse the expression",
            r"if given arguments: '(?:STREQUAL|VERSION_\w+|EQUAL|LESS|GREATER|MATCHES)' .{0,200}?Unknown arguments",
        ),
        Advice(
            "a CMake script got an empty or unexpected value, usually a version or architecture that it failed "
            "to detect",
            "Look at the variable on that line, and give it with -D. A CUDA, cuDNN or compiler version that is "
            "newer than the project does this: then use a newer release of the project.",
        ),
        vague=True,
        only_near=r"CMake Error at [^\n]*\.cmake:",
    ),
    Signature(
        "target-defined-twice",
        Kind.BUILD,
        (r"cannot create (?:imported |ALIAS )?target '(?P<name>[\w:+-]+)' because another target",),
        Advice(
            "two parts of the build define the target {name}: a bundled copy and an installed one, or two packages",
            "Keep one of them, or guard the second with `if(NOT TARGET {name})`.",
        ),
        vague=True,
    ),
    Signature(
        "link-signatures-mixed",
        Kind.BUILD,
        (r"signature for target_link_libraries has already been used.{0,600}?FindCUDA",),
        Advice(
            "FindCUDA links the target without a keyword, and the project with one",
            "Make FindCUDA use one too.",
            flags=("-DCUDA_LINK_LIBRARIES_KEYWORD=PRIVATE",),
        ),
    ),
    Signature(
        "bazel-version-wrong",
        Kind.BUILD,
        (
            r"Please (?:down|up)grade your bazel",
            r"requires Bazel \d[\d.]+ \(specified",
            r"is not a valid cc_toolchain_suite",
            r"name '(?:new_)?(?:http_archive|git_repository)' is not defined",
            r"Current Bazel version is [\d.]+, expected",
        ),
        Advice(
            "this Bazel version is not one that the project accepts",
            "Install the older or newer Bazel that it names (.bazelversion); bazelisk picks it by itself.",
        ),
    ),
    Signature(
        "bazel-toolchain-stale",
        Kind.BUILD,
        (r"undeclared inclusion\(s\) in rule",),
        Advice(
            "the compiler's include directories are not those that Bazel recorded for its toolchain",
            "Run `bazel clean --expunge`, and ./configure with the real path of gcc, not a symlink or ccache.",
        ),
    ),
    Signature(
        "bazel-cuda-not-configured",
        Kind.BUILD,
        (
            r"no such (?:package|target) '@+local_config_(?P<name>cuda|nccl|tensorrt)",
            r"during the fetch of repository 'local_config_(?P<name>cuda|nccl|tensorrt)",
            r"--config=(?P<name>cuda) but TensorFlow is not configured",
            r"Config value '?\w*?(?P<name>cuda)\w*'? is not defined in any \.rc",
            r"(?P<name>CUDA)_TOOLKIT_PATH: unbound variable",
        ),
        Advice(
            "Bazel could not set up {name}: ./configure left it off, or did not find it",
            "Run ./configure again with GPU support and the paths of CUDA, cuDNN and NCCL (TF_CUDA_PATHS), "
            "after `bazel clean --expunge`.",
        ),
        vague=True,
    ),
    Signature(
        "symlink-became-text",
        Kind.BUILD,
        (r"(?P<name>[\w.-]+\.cu)\(1\): error: this declaration has no storage class",),
        Advice(
            "{name} is probably a symlink in git that became a text file, as in a zip or a Windows checkout",
            "Clone with git on a file system that has symlinks (core.symlinks=true), or copy the file that it "
            "names over it.",
        ),
    ),
    Signature(
        "cmake-macro-missing",
        Kind.BUILD,
        (
            r"Unknown CMake command '(?P<name>(?:pybind11|nanobind|rapids|protobuf|qt\d|rocm|hip|python3?|swig|"
            r"catkin|ament|blt|gtest|caffe2?|torch)_\w+)'",
        ),
        Advice(
            "{name} comes from a package or bundled project that was not loaded",
            "Check out the git submodules (`git submodule update --init --recursive`), or install that package "
            "in a version that has it; and run cmake on the top directory.",
        ),
        vague=True,
    ),
    Signature(
        "shell-splits-setting",
        Kind.BUILD,
        (
            r"The term '(?P<name>\w+)=[^\n]*is not recognized",
            r"^'(?P<name>CMAKE_ARGS|FORCE_CMAKE|\w*CUDA\w*|MAX_JOBS)' is not recognized as",
            r"(?P<name>\w*ARCH\w*)=[\d.]+;[^\n]*\s+[^\n]*sh: [\d.]+(?:\+PTX)?: command not found",
        ),
        Advice(
            "the shell did not take the setting of {name}",
            "Put a list with semicolons in quotes. On Windows, set it first: `$env:NAME = ...` in PowerShell, "
            "`set NAME=...` in cmd.",
        ),
    ),
)
