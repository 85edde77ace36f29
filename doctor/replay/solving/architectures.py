"""Finds the entry through which a project without a profile chooses GPU architectures, when nvcc refuses its list."""

import re
from collections.abc import Iterator, Sequence

from doctor.cmake.cache import Cache
from doctor.model.report import Edit

_ENTRY = re.compile(r"(?i)(?:CUDA|GPU|NVCC|SM)\w*(?:ARCH|COMPUTE|CAPABILIT|GENCODE)")
_NUMBER = re.compile(r"(?<![\d.])(\d{1,2})(\.?)(\d)(?![\d.])")


def _rewritten(value: str, supported: Sequence[int], gpus: Sequence[int]) -> str | None:
    """In the spelling that the entry has now: 75 or 7.5, between spaces or semicolons."""
    found = _NUMBER.findall(value)
    listed = [int(major + minor) for major, _, minor in found]
    if not listed or set(listed) <= set(supported):
        return None
    kept = (
        [n for n in gpus if n in supported]
        or [n for n in listed if n in supported]
        or [next(n for n in supported if n >= 50)]
    )
    separator = next((mark for mark in " ," if mark in value), ";")
    return separator.join(f"{number // 10}{found[0][1]}{number % 10}" for number in dict.fromkeys(kept))


def architecture_edits(cache: Cache, supported: Sequence[int], gpus: Sequence[int]) -> Iterator[Edit]:
    for entry in cache:
        settable = entry.type in ("STRING", "UNINITIALIZED") and _ENTRY.search(entry.name)
        if settable and supported and (value := _rewritten(entry.value, supported, gpus)):
            yield Edit(entry.name, value)
