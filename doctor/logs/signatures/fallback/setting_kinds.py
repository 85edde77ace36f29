"""Wrong paths and settings of which only the kind can be told."""

from doctor.logs.signature import Advice, Kind, Signature
from doctor.logs.signatures.forms import A_BUILD

_GPU_PATH = (
    r"(?P<path>(?:\w:|[/\\])[^\n']{0,80}?[/\\](?:cuda|cudnn|nccl|tensorrt)(?:[-_]?v?[\d.,]+)?(?:[/\\]+(?:v[\d.]+|bin|"
    r"lib|lib64|x64|include|nvcc|version\.txt))*[/\\]?)(?![\w/\\.-])"
)
_IS_NOT = (
    r"(?:No such (?:file or )?directory|Not a directory|does not exist|cannot find the (?:file|path)|did not work)"
)

SIGNATURES = (
    Signature(
        "path-setting-wrong",
        Kind.BUILD,
        (
            r"(?:please set|\*\*\* Set|must set|need to set) '?\$?(?P<name>\w+(?:_HOME|_PATH|_?DIR|_ROOT|_LIB))\b",
            r"\b(?P<name>\w+(?:_HOME|_PATH|_?DIR|_ROOT|_LIB|_VER))'?(?: \w+){0,3}? (?:is not (?:set|defined|"
            r"valid)|must be (?:set|specified|defined)|is (?:invalid|empty)|was not found)",
        ),
        Advice(
            "{name} is not set, or names a wrong path",
            "Export it or give it with -D: the absolute path of that install, with no typo and no tilde.",
        ),
        unless=r"^--|warning|\binfo\b",
        only_near=r"CMake Error|\*\*\* |setup\.py|build\.py|configure|build \[ERROR",
    ),
    Signature(
        "placeholder-path",
        Kind.BUILD,
        (
            r"(?P<path>/(?:path/to|your/path|path_to)[\w/.-]*)[^\n]*(?:not found|No such|does not exist|\.\.\. "
            r"no$)",
            r"(?:not find|No such file or directory|does not exist)[^\n]*?(?P<path>/(?:path/to|your/path|"
            r"path_to)[\w/.-]*)",
        ),
        Advice(
            "{path} is a placeholder from the instructions",
            "Configure again with the real path in its place.",
        ),
        only_near=rf"{A_BUILD}|configure|CMake",
    ),
    Signature(
        "gpu-path-missing",
        Kind.BUILD,
        (
            rf"{_IS_NOT}[^\n/\\]{{0,30}}?\s*{_GPU_PATH}",
            rf"{_GPU_PATH}[^\n/\\]{{0,40}}?{_IS_NOT}",
        ),
        Advice(
            "the path {path} does not exist",
            "Look for a typo or a wrong version in CUDA_HOME, CUDA_PATH or the option that gave it: it must be "
            "the install's root, not its bin directory. A stale CMakeCache.txt keeps an old path.",
            ("version.txt left the toolkit with CUDA 11.1: a script that reads it needs a newer release",),
        ),
        unless=r"^--|warning|\binfo\b|ENOENT",
        last_words=True,
    ),
    Signature(
        "option-forced-off",
        Kind.WARNING,
        (
            r"so disabling (?P<name>USE_(?:SYSTEM_)?NCCL)",
            r"Force (?P<name>WITH_(?:NCCL|CUDNN|DISTRIBUTE|GPU|MLU|CNCL))=OFF",
        ),
        Advice(
            "the project turns {name} off, because an option that it depends on is off",
            "Turn that one on too (USE_CUDA, WITH_GPU or the distributed option); `cmake-doctor` in the build "
            "directory gives the command.",
        ),
        last_words=True,
    ),
    Signature(
        "setting-ignored",
        Kind.WARNING,
        (
            r"not compatible with '(?P<name>CMAKE_CUDA_ARCHITECTURES)' and will ignore",
            r"Ignoring (?P<name>--(?:global|build)-option) when building",
        ),
        Advice(
            "{name} is ignored here",
            "PyTorch reads TORCH_CUDA_ARCH_LIST for the architectures. pip now passes build options with "
            "--config-settings.",
        ),
        last_words=True,
    ),
)
