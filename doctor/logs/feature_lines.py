"""The lines in which a configure says whether a GPU feature is on: rows of its summary, and remarks on the way."""

from typing import NamedTuple

from doctor.model.report import State

NOT_FOUND = "not found"
_ROW = r"(?:^|--)[^\w\n]{0,12}"
_END = r"(?=\s*(?:$|--|\())"
_ON, _OFF = r"(?: :|:) (?:ON|1|TRUE|YES)\b", r"(?: :|:) (?:OFF|0|FALSE|NO)\b"
_VERSION = r"(?P<version>\d+(?:\.\d+)+)"
_PATH = r"(?P<path>(?:/|\w:[/\\])[^\s,;)]+)"
_LIBRARY = "(?P<feature>CUDA|cuDNN|NCCL)"
_NO_SDK = "OpenCV is not able to find/configure CUDA SDK"
_SWITCH = "(?P<flag>(?:USE|WITH)_(?P<feature>CUDA|GPU|CUDNN|NCCL|DISTRIBUTED?))"


class FeatureLine(NamedTuple):
    pattern: str
    state: State
    """Unknown: the library was found, which does not yet mean that it is used."""
    feature: str = ""
    """Empty where the pattern's group `feature` names it."""
    reason: str = ""
    project: str = ""
    """Set where no other project words it so."""


FEATURE_LINES = (
    FeatureLine(rf"{_ROW}{_SWITCH}{_ON}", "on"),
    FeatureLine(rf"{_ROW}{_SWITCH}{_OFF}", "off"),
    FeatureLine(rf"{_ROW}(?:NVIDIA |Use )?{_LIBRARY}(?: :|:) Yes{_END}(?: \(ver\.? {_VERSION})?", "on"),
    FeatureLine(rf"{_ROW}(?:NVIDIA |Use )?{_LIBRARY}(?: :|:) No{_END}", "off"),
    FeatureLine(rf"CUDA detected: {_VERSION}", "on", "cuda"),
    FeatureLine(rf"-- Could NOT find {_LIBRARY}\b(?!: Found)", "off", reason=NOT_FOUND),
    FeatureLine(rf"-- Found {_LIBRARY}: {_PATH}", "unknown"),
    # Caffe and NVCaffe
    FeatureLine(rf"{_ROW}CPU_ONLY{_ON}", "off", "cuda", "CPU_ONLY=ON", "caffe"),
    FeatureLine(rf"CPU_ONLY{_OFF}.{{0,1200}}?\bCUDA(?: :|:) No{_END}", "off", "cuda", NOT_FOUND, "caffe"),
    FeatureLine(r"CUDA is not detected by cmake", "off", "cuda", NOT_FOUND, "caffe"),
    FeatureLine(rf"{_ROW}{_LIBRARY} : Not found", "off", reason=NOT_FOUND, project="caffe"),
    FeatureLine(rf"{_ROW}cuDNN : Disabled", "off", "cudnn", "USE_CUDNN=OFF", "caffe"),
    FeatureLine(rf"{_ROW}NCCL : Disabled", "off", "nccl", "USE_NCCL=OFF", "nvcaffe"),
    FeatureLine(rf"Found cuDNN:? (?:ver\. {_VERSION} found )?\(include: [^\n]*?, library: {_PATH}", "on", "cudnn"),
    # PyTorch's CMake files, then its setup.py
    FeatureLine(r"Not compiling with CUDA\. Suppress", "off", "cuda", NOT_FOUND, "pytorch"),
    FeatureLine(r"USE_CUDNN is set to 0", "off", "cudnn", "USE_CUDNN=OFF", "pytorch"),
    FeatureLine(rf"-- (?P<feature>CUDA|cuDNN) version : {_VERSION}", "unknown"),
    FeatureLine(rf"(?P<feature>CUDA) root directory : {_PATH}", "unknown", project="pytorch"),
    FeatureLine(rf"{_ROW}USE_SYSTEM_NCCL(?: :|:) \w", "on", "nccl", project="pytorch"),
    FeatureLine(rf"{_ROW}Not using {_LIBRARY}{_END}", "off", project="pytorch"),
    FeatureLine(rf"-- Detected {_LIBRARY} at(?: {_PATH})?", "on", project="pytorch"),
    FeatureLine(rf"Using system provided NCCL library at(?: {_PATH})?", "on", "nccl", project="pytorch"),
    FeatureLine(r"-- Building NCCL library", "on", "nccl", project="pytorch"),
    FeatureLine(r"Building with distributed package", "on", "distributed", project="pytorch"),
    FeatureLine(r"Building without distributed package", "off", "distributed", project="pytorch"),
    # Paddle, which prints no summary
    FeatureLine(r"Disable NCCL when compiling without GPU", "off", "cuda", "WITH_GPU=OFF", "paddle"),
    FeatureLine(r"EXP_CUDA_MODULE_LOADING_LAZY only works with GPU", "off", "cuda", "WITH_GPU=OFF", "paddle"),
    FeatureLine(r"multi-card, the WITH_NCCL option needs to be turned", "off", "nccl", "WITH_NCCL=OFF", "paddle"),
    FeatureLine(rf"Current {_LIBRARY} header is {_PATH}(?: Current cuDNN version is v{_VERSION})?", "on"),
    # OpenCV, which also says that it found no toolkit after it has refused the compiler
    FeatureLine(
        rf"CUDA compilation is disabled \(due to(?:.{{0,400}}?{_NO_SDK}.{{0,60}}?CUDA support)?",
        "off",
        "cuda",
        "not with this compiler",
        "opencv",
    ),
    FeatureLine(_NO_SDK, "off", "cuda", NOT_FOUND, "opencv"),
    FeatureLine(r"Unexpected option: WITH_CUDNN \(=\w+\) Condition: IF \(WITH_CUDA", "off", "cuda", "WITH_CUDA=OFF"),
)
PROJECT_ROWS = {
    "pytorch": (r"\b(?:USE_ROCM|USE_MKLDNN|USE_DISTRIBUTED|Split CUDA|CUDA static link) : \w",),
    "caffe": (r"\b(?:CPU_ONLY|ALLOW_LMDB_NOLOCK) : \w", r"\b(?:CUDA|cuDNN) : Yes \(ver\. "),
    "paddle": (r"Current (?:NCCL|cuDNN) header is",),
    "opencv": (r"NVIDIA CUDA: (?:YES|NO)\b", r"\bcuDNN: (?:YES \(ver |NO$)", r"NVIDIA GPU arch:", r"Use Cuda: \w"),
}
"""They tell the project from a part of its summary."""
CONFIGURE_FAILED = r"Configuring incomplete|Generate step failed"
USES_ROCM = rf"USE_ROCM{_ON}"
SUMMARY_PATTERNS = (*(line.pattern for line in FEATURE_LINES), CONFIGURE_FAILED, USES_ROCM)
