"""The features that the doctor reports, and the names under which people ask for them."""

import re

LABELS = {"cuda": "CUDA", "cudnn": "cuDNN", "nccl": "NCCL", "distributed": "distributed", "mlu": "MLU", "cncl": "CNCL"}
ALWAYS_REPORTED = ("cuda", "cudnn", "nccl")

_STEMS = {name: name for name in LABELS} | {"gpu": "cuda", "distribute": "distributed", "system_nccl": "nccl"}


def feature_named(flag: str) -> str | None:
    """The feature that a flag of any project's spelling switches on: WITH_GPU, use_nccl, ENABLE_CUDNN."""
    stem = re.sub(r"^(?:use|with|enable|build|have)_?", "", flag.lower().replace("-", "_"))
    return _STEMS.get(stem)
