"""Every id that a diagnosis, `why` or `fix` can give, with its meaning. docs/findings.md is generated from this."""

from doctor.model.finding_type import Topic

_FLAGS = Topic("Flags")
DEFAULT_OFF = _FLAGS.declare("default-off", "The feature's flag was left at its default.", "Set it.")
SWITCHED_OFF = _FLAGS.declare("switched-off", "It was turned off.", "Set it.")
PARENT_OFF = _FLAGS.declare("parent-off", "A feature that it needs is off.", "Turn that on, with all it needs.")
SETTING_IGNORED = _FLAGS.declare(
    "setting-ignored",
    "It was set where CMake does not read it: `Makefile.config`, `build_win.cmd`, the environment.",
    "The same as `-D`.",
)
FLAG_MISSPELT = _FLAGS.declare(
    "flag-misspelt", "A typo, or another project's name for the flag.", "Clear it and set the real one."
)
FORCED_OFF = _FLAGS.declare(
    "forced-off",
    "The project wrote OFF into the cache after a failed search, and that stays.",
    "Repair the search and set every flag in the chain.",
)
OPTION_DROPPED = _FLAGS.declare(
    "option-dropped",
    "You turned on an option besides the GPU features, such as `USE_MPI`, and the project builds without it.",
    "Install or name what it needs; `fix --want` tries that.",
)
FLAG_DIFFERS = _FLAGS.declare(
    "flag-differs", "A flag does not have the value that `--want` names.", "Set it; `fix` finds out what that needs."
)
FLAG_UNKNOWN = _FLAGS.declare(
    "flag-unknown", "The flag that `--want` names is not in the cache.", "See the nearest names, or ask `why`."
)
VALUE_UNKNOWN = _FLAGS.declare(
    "value-unknown",
    "An option has a value that is not among its choices, and the project ignores it.",
    "The choice that was meant.",
)
FLAG_UNUSED = _FLAGS.declare("flag-unused", "No file that the configure read mentions it.", "Clear it.")
NO_EFFECT = _FLAGS.declare(
    "no-effect", "A flag is ON or a path is set, and nothing comes of it.", "The overrides shown."
)
FEATURE_OFF = _FLAGS.declare(
    "feature-off",
    "As a note, a feature that is simply off. As an error, one that is off for a reason that the cache does not show.",
    "The overrides shown, or `why`.",
)
EFFECT_UNKNOWN = _FLAGS.declare("effect-unknown", "The files do not show whether a flag takes effect.", "`why`.")
NOT_JUDGED = _FLAGS.declare(
    "not-judged", "A note on a ROCm build: AMD's cards, drivers and RCCL versions are not checked.", "None."
)
FEATURE_UNAVAILABLE = _FLAGS.declare(
    "feature-unavailable",
    "This version of the project, or this system, cannot have it. There is no NCCL on Windows or macOS.",
    "None.",
    final=True,
)
OPTIONS_CONFLICT = _FLAGS.declare(
    "options-conflict", "The project refuses an option with or without another: WITH_GPU with WITH_ROCM.", "Change one."
)
WISHES_CONFLICT = _FLAGS.declare(
    "wishes-conflict", "Two wanted features exclude each other, as CUDA and MLU do in Paddle.", "None.", final=True
)

_TOOLKIT = Topic("Toolkit")
TOOLKIT_NOT_FOUND = _TOOLKIT.declare(
    "toolkit-not-found",
    "The search for CUDA failed, or would. conda keeps its headers under `targets/`.",
    "Name a whole toolkit.",
    cured_by_rerun=True,
    about_entries=True,
)
TOOLKIT_INCOMPLETE = _TOOLKIT.declare(
    "toolkit-incomplete", "It lacks a library that the project links.", "Another toolkit."
)
TOOLKITS_MIXED = _TOOLKIT.declare(
    "toolkits-mixed", "Entries come from two releases.", "Move all to one.", about_entries=True, lead="toolkit"
)
TOOLKIT_STALE = _TOOLKIT.declare(
    "toolkit-stale",
    "The toolkit changed under its path, or CMake keeps a failed test of an earlier one.",
    "Search again.",
    cured_by_rerun=True,
)
TOOLKIT_TOO_OLD = _TOOLKIT.declare("toolkit-too-old", "The project needs a newer release.", "Another toolkit.")
TOOLKIT_TOO_NEW = _TOOLKIT.declare(
    "toolkit-too-new",
    "The project does not take this release. Stock Caffe does not compile with CUDA 13.",
    "Another toolkit.",
)
NVCC_BROKEN = _TOOLKIT.declare(
    "nvcc-broken",
    "The compiler is a directory, or conda's link under `targets/`, from which nvcc cannot compile.",
    "The real nvcc.",
    lead="toolkit",
)
HOST_COMPILER = _TOOLKIT.declare(
    "host-compiler",
    "The compiler is newer than the toolkit takes.",
    "An older one that is installed, or a newer toolkit.",
)
COMPILER_TOO_OLD = _TOOLKIT.declare(
    "compiler-too-old", "PyTorch needs a newer gcc, also for code built against it.", "A newer one that is installed."
)
DRIVER_TOO_OLD = _TOOLKIT.declare(
    "driver-too-old", "Nothing built with this toolkit runs on the driver.", "An older toolkit, or a newer driver."
)
DRIVER_OLDER = _TOOLKIT.declare(
    "driver-older", "It runs, but cannot compile the toolkit's PTX.", "Build for the card itself."
)

_ARCHITECTURES = Topic("GPU architectures")
ARCHITECTURE_UNSUPPORTED = _ARCHITECTURES.declare(
    "architecture-unsupported", "nvcc rejects one of them.", "A list that it takes.", lead="architectures"
)
ARCHITECTURE_INVALID = _ARCHITECTURES.declare(
    "architecture-invalid",
    "The project, CMake or nvcc refuses the way it is written.",
    "The same, in the project's form.",
    lead="architectures",
)
GPU_NOT_COVERED = _ARCHITECTURES.declare(
    "gpu-not-covered", "The build has no code for a target card.", "Add it.", lead="architectures"
)
GPU_UNSUPPORTED = _ARCHITECTURES.declare(
    "gpu-unsupported", "The toolkit cannot build for a target card at all.", "Another toolkit."
)
ARCHITECTURES_STALE = _ARCHITECTURES.declare(
    "architectures-stale", "Paddle's package would name those of the first configure.", "Clear its copy."
)
GPU_NOT_CHECKED = _ARCHITECTURES.declare(
    "gpu-not-checked", "On Windows and in WSL, no file shows the card or the driver.", "`--gpu` and `--driver`."
)
ARCHITECTURES_GUESSED = _ARCHITECTURES.declare(
    "architectures-guessed", "They are left to autodetection, and there is no GPU.", "`--gpu`."
)

_LIBRARIES = Topic("GPU libraries")
LIBRARY_NOT_FOUND = _LIBRARIES.declare(
    "library-not-found",
    "The search failed, or would. A pip wheel is never found: it has no unversioned `.so`.",
    "Name both files.",
)
PATH_MISSING = _LIBRARIES.declare(
    "path-missing",
    "An entry names something that is not there, or is not what it should be.",
    "Name an install that is.",
    about_entries=True,
)
LIBRARY_INCOMPLETE = _LIBRARIES.declare(
    "library-incomplete",
    "The header, the library or a static library that was asked for is missing.",
    "Another install.",
)
LIBRARY_TOO_OLD = _LIBRARIES.declare("library-too-old", "The project needs a newer release.", "Another install.")
LIBRARY_LACKS_FUNCTION = _LIBRARIES.declare(
    "library-lacks-function", "The sources call a function that this release does not declare.", "Another install."
)
RUNTIME_TOO_OLD = _LIBRARIES.declare(
    "runtime-too-old", "The library needs a newer C or C++ runtime than the compiler links.", "Another install."
)
LIBRARY_TOO_NEW = _LIBRARIES.declare(
    "library-too-new", "The project does not take this release. Stock Caffe takes cuDNN up to 7.", "Another install."
)
HEADER_LIBRARY_MISMATCH = _LIBRARIES.declare(
    "header-library-mismatch", "They are of different releases.", "Both from one install.", about_entries=True
)
CUDA_MISMATCH = _LIBRARIES.declare(
    "cuda-mismatch",
    "It was built for another CUDA major: an error when it cannot load or a matching one is installed, else a warning.",
    "The matching one.",
)
HEADER_NOT_ON_PATH = _LIBRARIES.declare(
    "header-not-on-path",
    "Paddle finds `nccl.h` and never gives its directory to the compiler.",
    "Add it for C++ and CUDA.",
)
BUNDLED_MISSING = _LIBRARIES.declare(
    "bundled-missing", "PyTorch builds its own NCCL, and the submodule is empty.", "An installed NCCL."
)
LOADER_PICKS_OTHER = _LIBRARIES.declare(
    "loader-picks-other", "Another release would be loaded at run time.", "`LD_LIBRARY_PATH`, or linker flags."
)
LINK_NAME_MISSING = _LIBRARIES.declare(
    "link-name-missing", "The project opens the unversioned name at run time, and a wheel has none.", "A link."
)
NEUWARE_MISSING = _LIBRARIES.declare(
    "neuware-missing",
    "Paddle takes CNRT, CNNL and CNCL only from `/usr/local/neuware`.",
    "A link or an install.",
    final=True,
)

_CONFIGURE = Topic("The configure")
NOT_CONFIGURED = _CONFIGURE.declare(
    "not-configured", "A source tree with no build.", "The first configure.", cured_by_rerun=True, explains_all=True
)
CMAKE_TOO_NEW = _CONFIGURE.declare(
    "cmake-too-new",
    "CMake 4 refuses the project.",
    "A policy floor for Caffe; another CMake for Paddle.",
    explains_all=True,
)
CMAKE_TOO_OLD = _CONFIGURE.declare(
    "cmake-too-old", "The project asks for a newer one.", "One that is installed.", explains_all=True
)
DEPENDENCY_MISSING = _CONFIGURE.declare(
    "dependency-missing", "Something else that the project requires is not installed.", "Install it, or do without."
)
DEPENDENCY_TOO_NEW = _CONFIGURE.declare(
    "dependency-too-new", "The project cannot use the release that CMake finds first.", "Another install."
)
SOURCE_INCOMPATIBLE = _CONFIGURE.declare(
    "source-incompatible",
    "The project's source does not compile with the installed release of a dependency.",
    "An edit to the source.",
)
CONDA_COMPILER = _CONFIGURE.declare(
    "conda-compiler",
    "conda's compiler does not see libraries that only the system has.",
    "A fresh configure with the system's compiler.",
    explains_all=True,
)
COMPILER_CHANGED = _CONFIGURE.declare(
    "compiler-changed",
    "The compiler is gone, or another is wanted.",
    "A fresh configure that keeps your settings.",
    explains_all=True,
)
CACHE_RESET = _CONFIGURE.declare(
    "cache-reset",
    "CMake deleted the cache after a change of compiler, and the settings with it.",
    "A fresh configure with what the generated files still show.",
    explains_all=True,
)
GENERATOR_UNUSABLE = _CONFIGURE.declare(
    "generator-unusable",
    "The generator's program is not installed, or the project refuses it.",
    "A fresh configure with another.",
    explains_all=True,
)
HEADERS_SHADOWED = _CONFIGURE.declare(
    "headers-shadowed",
    "An include directory has the headers of another release of a library that is linked.",
    "Take it off the path.",
)
TOOL_MISMATCH = _CONFIGURE.declare(
    "tool-mismatch", "A generator such as protoc is of another release than its library.", "The one beside the library."
)
INNER_BUILD_DIFFERS = _CONFIGURE.declare(
    "inner-build-differs",
    "A build that ExternalProject makes inside this one lacks a feature, or has another toolkit.",
    "Diagnose that build.",
)
STRAY_CACHE = _CONFIGURE.declare(
    "stray-cache",
    "A cache in the source tree takes the configures that were meant for the build directory.",
    "Name both directories.",
    explains_all=True,
)
SUBMODULES_EMPTY = _CONFIGURE.declare(
    "submodules-empty", "Submodules that Paddle needs are empty.", "Fetch them.", final=True
)
SUBMODULE_UPDATE_FAILS = _CONFIGURE.declare(
    "submodule-update-fails", "Paddle runs git in a tree that git does not take for a repository.", "Skip that step."
)
DOWNLOAD_FAILED = _CONFIGURE.declare(
    "download-failed", "An archive that Paddle downloads while it configures is empty.", "Fetch it.", final=True
)
CONFIGURE_FAILED = _CONFIGURE.declare(
    "configure-failed",
    "The last configure failed, and no rule knows why. The diagnosis then gives no command.",
    "`fix` tries replay; `explain` reads the error.",
    explains_all=True,
)
BUILD_STALE = _CONFIGURE.declare(
    "build-stale", "The cache was edited since the last configure.", "Configure again.", cured_by_rerun=True
)
BUILD_MOVED = _CONFIGURE.declare(
    "build-moved",
    "The directory was moved or copied, and CMake will not configure it there.",
    "A fresh configure that keeps your settings.",
    explains_all=True,
)
BUILD_UNWRITABLE = _CONFIGURE.declare(
    "build-unwritable",
    "You cannot write to the build directory, as after sudo or a container.",
    "Take it over, or start a new one.",
    final=True,
)
SOURCE_UNWRITABLE = _CONFIGURE.declare(
    "source-unwritable", "You cannot write to the sources, and some projects must.", "Take it over, or start a new one."
)
SOURCE_MISSING = _CONFIGURE.declare("source-missing", "The source directory is gone.", "None.", final=True)
CACHE_DAMAGED = _CONFIGURE.declare(
    "cache-damaged",
    "It is or seems truncated, has broken or foreign lines or merge markers, or is only a listing.",
    "The whole file.",
    final=True,
)
OTHER_BUILDS = _CONFIGURE.declare(
    "other-builds", "The source tree has several builds, and this is the latest.", "Name the one you mean."
)

_SITUATIONS = Topic("Presets, libtorch, clusters and cross-compiling")
PRESETS_INVALID = _SITUATIONS.declare(
    "presets-invalid", "CMake would refuse the presets files; the diagnosis leaves them out.", "Correct the file."
)
PRESET_DIFFERS = _SITUATIONS.declare(
    "preset-differs", "The next `cmake --preset` will change a GPU setting in the cache.", "`fix --preset`."
)
TORCH_NOT_FOUND = _SITUATIONS.declare("torch-not-found", "`find_package(Torch)` failed.", "Name an installed PyTorch.")
TORCH_MIXED = _SITUATIONS.declare("torch-mixed", "The cache has files of two installs of PyTorch.", "Move all to one.")
TORCH_STALE = _SITUATIONS.declare(
    "torch-stale", "`CMAKE_PREFIX_PATH` names another PyTorch than the cached one.", "Clear what was found."
)
TORCH_ABI_MISMATCH = _SITUATIONS.declare(
    "torch-abi-mismatch", "The C++ ABI is not PyTorch's.", "Take PyTorch's setting."
)
TORCH_CUDA_MISMATCH = _SITUATIONS.declare(
    "torch-cuda-mismatch",
    "The toolkit is of another major than PyTorch's CUDA; a warning where no matching one is installed.",
    "A toolkit of that major.",
)
TORCH_WITHOUT_CUDA = _SITUATIONS.declare(
    "torch-without-cuda", "CUDA is wanted, and that PyTorch is for the CPU.", "A PyTorch with CUDA.", final=True
)
MODULE_IGNORED = _SITUATIONS.declare(
    "module-ignored",
    "The build does not use a loaded module; a note where the toolkit would refuse that gcc.",
    "The overrides shown.",
)
MODULE_NOT_LOADED = _SITUATIONS.declare(
    "module-not-loaded", "The build uses files of a module that is not loaded.", "Load it."
)
WRONG_CPU = _SITUATIONS.declare(
    "wrong-cpu", "A library, a toolkit, a PyTorch or nvcc's output is for another CPU.", "An install for the target."
)
TOOLCHAIN_OVERRULES = _SITUATIONS.declare(
    "toolchain-overrules", "The toolchain file sets what the fix would have to change.", "Change that file.", final=True
)

PYTHON = Topic("Python")
PYTHON_NOT_FOUND = PYTHON.declare("python-not-found", "The cached interpreter is gone.", "Another Python.")
PYTHON_TOO_OLD = PYTHON.declare(
    "python-too-old", "It is older than the project or `PY_VERSION` needs.", "Another Python."
)
PYTHON_INCOMPLETE = PYTHON.declare(
    "python-incomplete", "It has no headers or no shared library that CMake finds.", "Name them, or another Python."
)
PYTHON_MODULE_MISSING = PYTHON.declare(
    "python-module-missing", "It lacks a module that the configure imports.", "Install it."
)
PYTHON_MISMATCH = PYTHON.declare(
    "python-mismatch", "Interpreter, headers and library are of different versions.", "All three from one install."
)
PYTHON_NOT_AS_REQUESTED = PYTHON.declare(
    "python-not-as-requested", "The build is for a newer Python than `PY_VERSION` names.", "Name the one you mean."
)
PYTHON_BINDINGS_OFF = PYTHON.declare(
    "python-bindings-off",
    "`BUILD_python` is ON and Caffe's Python module is not built.",
    "Name or install what is missing.",
)

_REPLAY = Topic("Answers of why and fix")
FLAG_HOLDS = _REPLAY.declare(
    "flag-holds", "The flag is as wanted; the chain shows where it comes from and where it acts.", "None is needed."
)
FLAG_OVERRIDDEN = _REPLAY.declare(
    "flag-overridden",
    "The cache has the flag as wanted, and the build does not.",
    "Change what the chain ends in; `fix --want` gives the command.",
)
FLAG_WOULD_HOLD = _REPLAY.declare(
    "flag-would-hold",
    "A second configure, with the options in the way changed, has the flag as wanted.",
    "Pass those options; `fix --want` gives the command.",
)
FLAG_WOULD_NOT_HOLD = _REPLAY.declare(
    "flag-would-not-hold",
    "Even that second configure does not have it.",
    "Follow the new chain; `fix --want` tries further.",
)
FLAG_UNDECIDED = _REPLAY.declare(
    "flag-undecided",
    "The configure stops first, or the trace does not show the value.",
    "Repair the configure first, with `fix`.",
)
FLAG_RENAMED = _REPLAY.declare(
    "flag-renamed", "The project has replaced the flag by another.", "Clear it and set the new one."
)
CONFIGURE_ERROR = _REPLAY.declare(
    "configure-error", "CMake's errors, with their causes.", "`fix` tries a remedy for each cause."
)
SANDBOX_LIMIT = _REPLAY.declare(
    "sandbox-limit",
    "The sandbox kept a configure from being tried in full.",
    "Run the command yourself, and diagnose again.",
)
REPLAY_STEP = _REPLAY.declare("replay-step", "Why one try did not work.", "None: a later try deals with it.")
REPLAY_STUCK = _REPLAY.declare(
    "replay-stuck", "The furthest try, when none worked.", "Install or change what its notes name, and run `fix` again."
)
CHECK_FAILED = _REPLAY.declare(
    "check-failed",
    "It configures, and does not compile or link.",
    "Read the compiler's error; `fix` tries other installs.",
)
