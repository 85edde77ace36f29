"""Known faults in a sentence that nobody has catalogued: one line names a subject and makes a complaint about it."""

from doctor.logs.libraries import LIBRARIES
from doctor.logs.signatures.forms import CUDA_LIBRARIES

_CANNOT = r"(?:could\s?n[o']t|can\s?n?[o']t|failed to|fail to|unable to|did\s?n[o']t|error)"
_ABSENT = (
    rf"(?:not (?:be |been )?(?:found|loaded|located|installed)|(?:is|are) missing|does\s?n[o']t exist|No such file"
    rf"|{_CANNOT} (?:find|locate|load|loading|open|dlopen)|no (?:\w+ )?found|not configured correctly|Please install)"
)
_DIFFERS = (
    r"(?:mismatch|(?:does|do)\s?n[o']t match|incompatible|not compatible|inconsistent|(?:built|compiled) "
    r"(?:for|with|against) (?:a different|another))"
)
_REFUSED = (
    r"(?:not (?:yet )?(?:supported|compatible)|unsupported|does\s?n[o']t support|without support|incompatible"
    r"|no longer support|too (?:old|new|low))"
)
_SHORT = (
    rf"(?:out of(?! \d)|not enough|insufficient|exhausted|exceed(?:s|ed)|{_CANNOT} (?:alloc|malloc|reserve)|"
    r"allocation fail|too (?:large|big) (?:to fit|for)|does\s?n[o']t fit|requires more)"
)
_BROKE = r"(?:failed|failure|timed out|timeout|refused|reset|unreachable|HTTP Error|URLError|SSLError)"
_STOPS = r"(?:error|exception|fatal|failed|panic)"
_ARCHITECTURE = (
    r"(?:\bsm_?\d{2,3}[af]?\b|compute[\s_]capabilit|\bcompute_\d\d|(?:GPU|CUDA|device) architecture|\bgfx\d{3})"
)
_TYPE = (
    r"(?<![a-z])(?:b?float|u?int|fp|bf|complex)(?:8|16|32|64)(?!_t)|\b(?:Half|BFloat16|(?:Double|Long|"
    r"Float)Tensor)\b|(?<=type\s)(?:float|half|double|long)\b"
)
_FEATURE = (
    r"(?P<name>cuDNN|NCCL|MPI|TensorRT|TRT|OpenCL|Vulkan|ROCm|HIP|OpenVINO|NVML|NVPTX|cuBLAS|MKLDNN|oneDNN|MLU|XPU|NPU)"
)
_LEFT_OUT = (
    r"(?:must be (?:compiled|built) with|(?:not|n't|never) (?:been |currently |yet )?(?:compiled|built|integrated)\b|"
    r"(?:compiled|built|configured) without|(?:not (?:enabled|included|available|supported|linked)|disabled) (?:when|"
    r"at|in|during|for|by)[^\n]{0,30}?(?:buil[dt]|compil|binary|package)|build (?:of \S+ )?does\s?n[o']t (?:include|"
    r"support|have)|(?:please|need to|must) (?:re-?)?(?:compile|build)\b)"
)
_KNOWN = "|".join(library.names for library in LIBRARIES if library.package and len(library.names) > 3)
_PACKAGE = (
    r"(?P<name>PyTorch|torch(?:vision|audio)?|TensorFlow|TensorRT|jaxlib|Paddle(?:Paddle)?|MXNet|onnxruntime|triton"
    r"|OpenCV|protobuf|NCCL|cuDNN|CUDA|MPI|FFmpeg|MKL|CuPy|ROCm|NVSHMEM|BLAS|LAPACK|OptiX|MAGMA|cuBLAS|"
    r"cuTENSOR|Boost|Eigen)"
)


def _both(subject: str, complaint: str, gap: int = 100) -> tuple[str, ...]:
    between = rf"[^\n]{{0,{gap}}}?"
    return (f"{subject}{between}{complaint}", f"{complaint}{between}{subject}")


def _in_an_error(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """For words that harmless lines use too. CMake and Python may put the text on the line after the heading."""
    return tuple(rf"{_STOPS}(?:[^\n]{{0,200}}?|[^\n]{{0,200}}:\s+[^\n]{{0,200}}?){pattern}" for pattern in patterns)


def _file(names: str) -> str:
    return rf"(?P<name>(?<![\w-])(?:lib)?(?:{names})[\w+-]*\.(?:so(?:\.\d+){{0,3}}|dll|dylib))"


# Of two that match one line, the one listed first wins.
STATEMENTS = {
    "cudnn-not-loaded": _both(_file("cudnn"), _ABSENT),
    "nccl-not-loaded": _both(_file("nccl"), _ABSENT),
    "cuda-library-not-loaded": _both(_file(CUDA_LIBRARIES), _ABSENT),
    "library-not-loaded": _in_an_error(_both(_file(r"(?<=lib)(?!cuda\.|nvidia-ml)\w|\w+(?=\.dll)"), _ABSENT)),
    "cl-not-on-path": _both(r"(?:\bcl\.exe|vcvars\w*\.bat)(?!'? failed with)", _ABSENT, 40),
    "visual-studio-missing": _in_an_error(
        _both(r"(?<![/\\])(?:Visual Studio|MSVC|MSBuild)\b(?![/\\\s]*\d)", _ABSENT, 30)
    ),
    "arch-not-built": _both(_ARCHITECTURE, _REFUSED),
    "host-compiler-unsupported": _in_an_error(
        _both(r"\b(?P<name>gcc|g\+\+|clang|host compiler)[\s-](?:version|\d)", _REFUSED, 50)
    ),
    "driver-too-old": (
        *_in_an_error(
            _both(r"(?:NVIDIA|CUDA|GPU|graphics|display) driver", r"(?:too old|outdated|insufficient|older than)")
        ),
        *_in_an_error((r"requires? (?:an? )?(?:newer )?(?:NVIDIA |CUDA )driver",)),
    ),
    "built-without-option": (
        r"(?:(?:re-?)?(?:build|compile|configure|install)|(?:requires?|must be|not)[^\n]{0,30}? (?:built|"
        r"compiled))\b[^\n]{0,50}? with (?:(?:the )?(?:flag|option) "
        r")?'?(?:-D)?(?P<name>[a-z]\w*_\w+)(?::BOOL)?\s?=\s?(?:ON|1|True|yes)\b",
        r"\bset '?(?:-D)?(?P<name>[a-z]\w*_\w+)=(?:ON|1|True)\b[^\n]{0,30}?(?:to compile|when (?:building|compiling))",
    ),
    "built-without-cuda": (
        *_both(r"(?<![\w/.-])(?:CUDA|GPUs?)\b(?![/.]\w)", _LEFT_OUT),
        r"requires cuda extensions",
        r"module '[\w.]+' has no attribute '(?:cuda|gpu|\w+_(?:cuda|gpu)|index_cpu_to_\w+|Gpu[A-Z]\w+)'",
        *_in_an_error((r"re-?(?:build|compile|install)[^\n]{0,60}?\b\w*_(?:CUDA|GPU)\w*\s?=\s?(?:ON|1|True|yes)",)),
        r"device '(?:GPU|CUDA)[:\d]*' is not supported on this",
    ),
    "cuda-not-found": _in_an_error((r"Not found CUDA", r"(?:export|set) '?CUDA_(?:HOME|PATH|ROOT)\b")),
    "submodule-missing": _in_an_error(
        (
            *_both(r"(?:submodule|--recursive|git clone)", rf"(?:{_ABSENT}|empty|not initiali)"),
            *_both(r"(?:third[_-]?party|3rdparty)[/\\]", r"(?:(?:is|are) (?:missing|empty)|does\s?n[o']t exist)"),
        )
    ),
    "download-failed": (
        r"(?:setup\.py|build_ext|cmake).{0,1200}?(?:urlopen error|HTTP Error \d{3}|CERTIFICATE_VERIFY_FAILED)",
    ),
    "package-missing": _in_an_error(
        _both(
            rf"(?<![\w/\\.-]){_PACKAGE}(?: librar\w+| headers?)?(?![\w/\\.-])(?! (?:dev|driver|GPU|kernel|model|"
            r"engine|op|check))",
            _ABSENT,
            6,
        )
    ),
    "package-versions-differ": (
        *_both(rf"\b{_PACKAGE}(?: runtime| library| toolkit)? versions?\b", _DIFFERS, 40),
        *_both(rf"\bversions? of {_PACKAGE}\b", _DIFFERS, 60),
        *_in_an_error((rf"(?:requires|needs) {_PACKAGE}\s?(?:version )?(?:[>=<]=?\s?|v)?\d+\.\d",)),
        rf"requires (?:nvidia-)?{_PACKAGE}[\w-]*[=<>~][^\n]*but you have",
    ),
    "host-out-of-memory": (
        *_both(r"(?:(?<!GPU\s)\bRAM\b|(?:system|host|CPU|physical|pinned) (?:memory|buffer))", _SHORT, 30),
        r"(?:killed|terminated)[^\n]{0,80}?(?:memory pressure|\bOOM\b|out.of.memory|memory limit|low on memory)",
    ),
    "gpu-out-of-memory": (
        *_both(r"(?:\bVRAM\b|(?:GPU|device|CUDA|video|graphics) (?:memory|RAM))", _SHORT, 40),
        *_both(r"\b(?:cudaMalloc\w*|cuMemAlloc\w*|cuMemCreate|hipMalloc)\b", r"(?:failed|out of memory)", 80),
    ),
    "allocation-failed": (r"(?:exception|failed|error)[^\n]{0,60}?std::bad_alloc", r"bad allocation\b"),
    "tensor-types-differ": (
        rf"(?:expect|mismatch|should (?:\w+ ){{0,3}}(?:be|have)|must (?:be|have)|incompatible|unexpected)[^\n]*?"
        rf"(?P<a>{_TYPE})[^\n]{{1,120}}?(?!(?P=a))(?P<b>{_TYPE})",
        rf"(?P<a>{_TYPE})[^\n]{{1,120}}?(?:expect|does\s?n[o']t (?:match|equal)|should be|must be|"
        rf"\bbut\b)[^\n]{{0,80}}?(?!(?P=a))(?P<b>{_TYPE})",
        *_in_an_error(
            _both(
                r"(?:dtypes?|data.?types?|scalar.?types?|tensor types?)\b", rf"(?:{_DIFFERS}|(?:be|have) the same)", 60
            )
        ),
        *_in_an_error(
            (
                r"(?:tensors?|input|arguments?|operands?|dets)\b[^\n]{0,60}?(?:must|should|do not) (?:have|be)(?: "
                r"of)? (?:the )?same (?:element |scalar |data )?type",
                r"with uniform dtype",
                r"Expected [^\n]*ScalarType::\w+[^\n]* to be true",
            )
        ),
    ),
    "tensor-devices-differ": _in_an_error(_both(r"\btensors?\b", r"(?:same|different|wrong) (?:device|GPU)", 60)),
    "dataloader-pickle": (r"(?:PicklingError|AttributeError): Can't pickle",),
    "cuda-after-fork": (*_both(r"initialization error", r"(?:\s+Process Process-|\bfork)", 20),),
    "nccl-network": (
        r"(?:btl_tcp|gloo|nccl|nvshmem|\bucx\b|c10d)[^\n]*(?:Connection (?:refused|timed out)|No route to host"
        r"|Network is unreachable|Name or service not known)",
    ),
    "nccl-warned": (r"NCCL WARN [^\n]*(?:fail|unable|error|cannot|could not)",),
    "kernel-bad-address": (
        *_both(
            r"(?:CUDA|GPU|kernel|HIP)\b",
            r"(?:illegal|invalid|out.of.bounds) (?:memory access|address|global (?:read|write))",
        ),
        r"NVRM: Xid [^\n]*: (?:13|31|43),",
    ),
    "built-without-part": (
        *_both(rf"(?<![\w/.-]){_FEATURE}\b(?![/.]\w)", _LEFT_OUT),
        *_in_an_error(
            (
                r"(?P<name>\w+) (?:backend|module|provider|plugin|package|support) (?:is|was) not (?:built|compiled|"
                r"enabled)\b",
            )
        ),
        r"build (?:of \S+ )?does\s?n[o']t (?:include|support) (?P<name>\w+)",
        r"no registered Platform called '(?P<name>CUDA|OpenCL)'",
        r"Error: [^\n]*(?:\n[^\n]*)?is only available (?:for|with) (?P<name>cuDNN|NCCL|MPI)",
        r"requires (?:the )?(?P<name>MPI|cuDNN).enabled",
        r"not supported without (?P<name>cuDNN|NCCL|MPI)",
        r"support for (?P<name>\w+) is not (?:compiled|built|enabled)",
        r"Check failed[^\n]*target\.build\.(?P<name>\w+) is not enabled",
        r"Unknown (?:en|de)coder '(?P<name>\w+_(?:nvenc|cuvid))",
        r"Pass (?P<name>tensorrt)_subgraph_pass has not been registered",
        r"without (?P<name>GPU|KOKKOS) package installed",
    ),
    "requirement-not-found": (
        r"^\W{0,4}(?P<name>[a-z][\w+.-]*\w)(?: \w+){0,3} (?:not found|is not installed)[^\n]*\s+(?:-- "
        r"Configuring incomplete|make[^\n]*\*\*\* )",
        r"Could not find (?P<name>\w+) using the following names",
        r"No package '(?P<name>[\w+.-]+)' found",
        rf"(?<![\w/\\.-])(?:lib)?(?P<name>{_KNOWN})(?: (?:librar|header|dev|runtime|file|dynamic)\w*){{0,3}} "
        r"(?:is |was |are |were )?not (?:found|installed)\b",
        rf"{_CANNOT} (?:find|locate) (?:the )?(?:lib)?(?P<name>{_KNOWN})(?![\w/\\-])",
    ),
}
NOT_A_STATEMENT = (
    r"^[\w./\\+:-]+[:(]\d+(?:[:,]\d+)?\)?\s?: (?:error|note)\b|^(?:raise|assert|print|File|#|//|\$)\W|\(ignored\)"
    r"|(?-i:(?:^|\s)[IW](?:\d{4}|\s)|\[[IW][\]:])|\bdebug\b|\bretry|\bnote:|\btip:|\bmay\b|\bmight\b|\bto "
    r"avoid|accepting|MSB\d{4}|PDB file|ENOENT|expected error|You should|memory\?"
)
"""A compiler's complaint about code, the code itself, a log's chatter, or advice."""
