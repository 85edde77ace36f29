"""The features that the doctor reports, and the names under which people ask for them."""

import re

from probes.catalog import CATALOG

LIBRARIES = {name: row for name, row in CATALOG.items() if row.shown != "in probe"}
ALWAYS_REPORTED = ("cuda", *(name for name, row in LIBRARIES.items() if row.shown == "always"))
ON_DEMAND = tuple(name for name in LIBRARIES if name not in ALWAYS_REPORTED)
"""Reported only where the build asks for them or has them, and never turned on unasked."""
LABELS = {"cuda": "CUDA", "distributed": "distributed", "mlu": "MLU", "cncl": "CNCL", "rocm": "ROCm"}
LABELS |= {name: row.label for name, row in LIBRARIES.items()}

VERBS = frozenset(("USE", "WITH", "ENABLE", "ENABLED", "BUILD", "SUPPORT", "WANT", "HAVE", "HAS", "SYSTEM"))
_OTHER_NAMES = {"gpu": "cuda", "hip": "rocm", "distribute": "distributed"}
_NOT_THE_SWITCH = frozenset(
    ("NO", "DISABLE", "WITHOUT", "SKIP", "STATIC", "SHARED", "DLOPEN", "FORCE", "TEST", "TESTS")
)


def feature_named(flag: str, after_prefix: bool = False) -> str | None:
    """The feature that a flag of any project's spelling switches on: WITH_GPU, use_nccl, ENABLE_CUDNN.

    With `after_prefix`, MY_CUDA names one too; MY_CUDA_GRAPHS never does.
    """
    parted = re.sub(r"^(USE|WITH|ENABLE|BUILD|HAVE)(?!_|OUT|D_)", r"\1_", flag.upper().replace("-", "_"))
    *before, last = [word for word in parted.split("_") if word not in VERBS] or [""]
    if not before:
        return last.lower() if last.lower() in LABELS else _OTHER_NAMES.get(last.lower())
    is_plain = after_prefix and last.lower() in ("cuda", *LIBRARIES) and not _NOT_THE_SWITCH.intersection(before)
    return last.lower() if is_plain else None
