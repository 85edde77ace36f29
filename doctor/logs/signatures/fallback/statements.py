"""Known faults in a sentence that nobody has catalogued: one line names a subject and makes a complaint about it."""

from doctor.logs.signatures.forms import CUDA_LIBRARIES

_CANNOT = r"(?:could\s?n[o']t|can\s?n?[o']t|failed to|fail to|unable to|did\s?n[o']t|error)"
_ABSENT = (
    rf"(?:not (?:be |been )?(?:found|loaded|located|installed)|(?:is|are) missing|does\s?n[o']t exist|No such file"
    rf"|{_CANNOT} (?:find|locate|load|loading|open|dlopen)|no (?:\w+ )?found|not configured correctly|Please install)"
)
_REFUSED = (
    r"(?:not (?:yet )?(?:supported|compatible)|unsupported|does\s?n[o']t support|without support|incompatible"
    r"|no longer support|too (?:old|new|low))"
)
_STOPS = r"(?:error|exception|fatal|failed|panic)"
_ARCHITECTURE = (
    r"(?:\bsm_?\d{2,3}[af]?\b|compute[\s_]capabilit|\bcompute_\d\d|(?:GPU|CUDA|device) architecture|\bgfx\d{3})"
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
}
NOT_A_STATEMENT = (
    r"^[\w./\\+:-]+[:(]\d+(?:[:,]\d+)?\)?\s?: (?:error|note)\b|^(?:raise|assert|print|File|#|//|\$)\W|\(ignored\)"
    r"|(?-i:(?:^|\s)[IW](?:\d{4}|\s)|\[[IW][\]:])|\bdebug\b|\bretry|\bnote:|\btip:|\bmay\b|\bmight\b|\bto "
    r"avoid|accepting|MSB\d{4}|PDB file|ENOENT|expected error|You should|memory\?"
)
"""A compiler's complaint about code, the code itself, a log's chatter, or advice."""
