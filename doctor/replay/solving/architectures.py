"""Finds the entry through which a project without a profile chooses GPU architectures, when nvcc refuses its list."""

import re
from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.model.report import Edit
from doctor.plan.architectures import replacement
from doctor.projects.architectures import Architectures

_ENTRY = re.compile(r"(?i)(?:CUDA|GPU|NVCC|SM)\w*(?:ARCH|COMPUTE|CAPABILIT|GENCODE)")
_NUMBER = re.compile(r"(?<![\d.])(\d{1,2})(\.?)(\d)(?![\d.])")


def architecture_edits(case: Case, supported: tuple[int, ...]) -> Iterator[Edit]:
    """In the spelling that each entry has now: 75 or 7.5, between spaces or semicolons."""
    for entry in case.cache:
        settable = entry.type in ("STRING", "UNINITIALIZED") and _ENTRY.search(entry.name)
        found = _NUMBER.findall(entry.value) if settable and supported else []
        listed = tuple(int(major + minor) for major, _, minor in found)
        if not set(listed) <= set(supported):
            chosen = replacement(case, Architectures(listed), case.gpus, supported).real
            separator = next((mark for mark in " ," if mark in entry.value), ";")
            yield Edit(entry.name, separator.join(f"{number // 10}{found[0][1]}{number % 10}" for number in chosen))
