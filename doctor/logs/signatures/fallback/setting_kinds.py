"""Wrong paths and settings of which only the kind can be told."""

from doctor.logs.signature import build_fault, warning
from doctor.logs.signatures.forms import A_BUILD

_GPU_PATH = (
    r"(?P<path>(?:\w:|[/\\])[^\n']{0,80}?[/\\](?:cuda|cudnn|nccl|tensorrt)(?:[-_]?v?[\d.,]+)?(?:[/\\]+(?:v[\d.]+|bin|"
    r"lib|lib64|x64|include|nvcc|version\.txt))*[/\\]?)(?![\w/\\.-])"
)
_IS_NOT = (
    r"(?:No such (?:file or )?directory|Not a directory|does not exist|cannot find the (?:file|path)|did not work)"
)

SIGNATURES = (
    build_fault(
        "path-setting-wrong",
        "{name} is not set, or names a wrong path",
        r"(?:please set|\*\*\* Set|must set|need to set) '?\$?(?P<name>\w+(?:_HOME|_PATH|_?DIR|_ROOT|_LIB))\b",
        r"\b(?P<name>\w+(?:_HOME|_PATH|_?DIR|_ROOT|_LIB|_VER))'?(?: \w+){0,3}? (?:is not (?:set|defined|"
        r"valid)|must be (?:set|specified|defined)|is (?:invalid|empty)|was not found)",
        help="Export it or give it with -D: the absolute path of that install, with no typo and no tilde.",
        unless=r"^--|warning|\binfo\b",
        only_near=r"CMake Error|\*\*\* |setup\.py|build\.py|configure|build \[ERROR",
    ),
    build_fault(
        "placeholder-path",
        "{path} is a placeholder from the instructions",
        r"(?P<path>/(?:path/to|your/path|path_to)[\w/.-]*)[^\n]*(?:not found|No such|does not exist|\.\.\. no$)",
        r"(?:not find|No such file or directory|does not exist)[^\n]*?(?P<path>/(?:path/to|your/path|path_to)[\w/.-]*)",
        help="Configure again with the real path in its place.",
        only_near=rf"{A_BUILD}|configure|CMake",
    ),
    build_fault(
        "gpu-path-missing",
        "the path {path} does not exist",
        rf"{_IS_NOT}[^\n/\\]{{0,30}}?\s*{_GPU_PATH}",
        rf"{_GPU_PATH}[^\n/\\]{{0,40}}?{_IS_NOT}",
        help="Look for a typo or a wrong version in CUDA_HOME, CUDA_PATH or the option that gave it: it must be the "
        "install's root, not its bin directory. A stale CMakeCache.txt keeps an old path.",
        note="version.txt left the toolkit with CUDA 11.1: a script that reads it needs a newer release",
        unless=r"^--|warning|\binfo\b|ENOENT",
        last_words=True,
    ),
    warning(
        "option-forced-off",
        "the project turns {name} off, because an option that it depends on is off",
        r"so disabling (?P<name>USE_(?:SYSTEM_)?NCCL)",
        r"Force (?P<name>WITH_(?:NCCL|CUDNN|DISTRIBUTE|GPU|MLU|CNCL))=OFF",
        help="Turn that one on too (USE_CUDA, WITH_GPU or the distributed option); `cmake-doctor` in the build "
        "directory gives the command.",
        last_words=True,
    ),
    warning(
        "setting-ignored",
        "{name} is ignored here",
        r"not compatible with '(?P<name>CMAKE_CUDA_ARCHITECTURES)' and will ignore",
        r"Ignoring (?P<name>--(?:global|build)-option) when building",
        help="PyTorch reads TORCH_CUDA_ARCH_LIST for the architectures. pip now passes build options with "
        "--config-settings.",
        last_words=True,
    ),
)
