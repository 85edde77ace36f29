"""The statuses of CUDA and its libraries, by name, number or text alone, each under the finding that explains it.

Left out, because the build causes them as often as the program does: invalid value, not supported, initialization
error, and the libraries' EXECUTION_FAILED, BAD_PARAM, NOT_SUPPORTED and MAPPING_ERROR.
"""

# The runtime's cudaErrorNoDevice and the driver's CUDA_ERROR_NO_DEVICE are both "no device". They share their numbers
# since CUDA 10.1; below 100 the older runtimes gave the same numbers other meanings.
_CUDA = {
    "gpu-out-of-memory": ("memory allocation|out of memory", ""),
    "driver-too-old": ("insufficient driver|call requires newer driver|unsupported ptx version", "222"),
    "driver-library-differs": ("system driver mismatch|compat not supported on device", "803|804"),
    "no-gpu": ("", "100"),
    "gpu-index-wrong": ("invalid device", "101"),
    "driver-cannot-start": ("unknown|operating system|startup failure", "304|999"),
    "gpu-unavailable": (
        "devices? unavailable|device already in use|device not licensed|ecc uncorrectable|nvlink uncorrectable"
        "|system not ready|mps connection failed|mps rpc failure|mps server not ready|mps max clients reached",
        "102|214|216|220|802|805|806|807|808",
    ),
    "arch-not-built": (
        "no kernel image for device|no binary for gpu|invalid device function|invalid kernel image|invalid image"
        "|invalid ptx|jit compiler not found|jit compilation disabled",
        "200|209|218|221|223",
    ),
    "kernel-assertion": ("", "710"),
    "kernel-bad-address": (
        "illegal address|misaligned address|illegal instruction|invalid address space|invalid pc|launch failure"
        "|launch failed|hardware stack error",
        "700|714|715|716|717|718|719",
    ),
    "kernel-launch-refused": ("invalid configuration|launch out of resources|cooperative launch too large", "701|720"),
    "kernel-timed-out": ("launch timeout", "702"),
    "nccl-peer-access": ("peer access unsupported|peer access not enabled|too many peers", "217|705|711"),
    "cuda-call-misplaced": (
        "invalid context|device uninitialized|context is destroyed|invalid resource handle|invalid handle"
        "|deinitialized|invalid device pointer|stream capture [a-z]+|captured event",
        "201|400|709|900|901|902|903|904|905|906|907|908",
    ),
}
_OTHER_WORDS = {
    "gpu-out-of-memory": (
        r"CU(?:BLAS|DNN|SPARSE|SOLVER|TENSOR|RAND)_STATUS_(?:ALLOC(?:ATION)?_FAILED|INSUFFICIENT_WORKSPACE)",
        r"CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED",
        r"(?:CUBLAS|CUSPARSE|CUSOLVER)[\s_](?:error|status)[^\n]{0,30}?resource allocation failed",
    ),
    "gpu-library-cannot-start": (
        r"CU(?:BLAS|SPARSE|SOLVER)_STATUS_NOT_INITIALIZED",
        r"CUDNN_STATUS_INTERNAL_ERROR\b",
        r"cuBLAS[^\n]{0,40}?library (?:was )?not initialized",
    ),
    "cudnn-not-loaded": (r"(?P<name>CUDNN)_STATUS_(?:NOT_SUPPORTED_)?SUBLIBRARY_(?:LOADING_FAILED|UNAVAILABLE)",),
    "driver-too-old": (r"_STATUS_(?:INSUFFICIENT_DRIVER|NOT_SUPPORTED_INCOMPATIBLE_CUDA_DRIVER)",),
    "driver-not-loaded": (r"NVML_?ERROR_(?:LIB_?RM_?VERSION_?MISMATCH|DRIVER_?NOT_?LOADED)",),
    "kernel-bad-address": (r"(?:error|failed)[^\n]{0,40}?(?:misaligned address|illegal memory access)",),
    "kernel-launch-refused": (r"too many blocks in cooperative launch",),
    "cuda-call-misplaced": (
        r"invalid (?:resource handle|device context|device pointer)",
        r"context is destroyed",
        r"operation (?:not permitted when stream is capturing|failed due to a previous error during capture)",
    ),
    "nccl-failed": (r"\bnccl(?:InvalidUsage|InvalidArgument)\b", r"NCCL_(?:ERROR|STATUS)_INVALID_"),
}
_NUMBER_FOLLOWS = (
    r"\b(?:CUDA|cudart|CU)[\s_]?(?:runtime |driver )?(?:API )?(?:error(?:_t)?|failure|status|result)"
    r"(?:[\s_]?(?:code|number|no\.?))?[\s:=(#]{0,4}"
)


def _patterns(finding: str) -> tuple[str, ...]:
    names, numbers = _CUDA.get(finding, ("", ""))
    by_name = names and rf"(?:cudaError(?:{names.replace(' ', '')})|CUDA_ERROR_(?:{names.replace(' ', '_')}))\b"
    by_number = numbers and rf"{_NUMBER_FOLLOWS}(?:{numbers})\b(?![.:]\d)"
    return (*filter(None, (by_name, by_number)), *_OTHER_WORDS.get(finding, ()))


STATUSES = {finding: _patterns(finding) for finding in _CUDA | _OTHER_WORDS}
NAMED_IN_CODE = r"warning|\bcase |declared|undefined|enumerat|\bif\s?\(|\breturn |\binfo\b|cuInit"
"""Compilers quote these names, and frameworks mention those that they get past."""
