"""What a failed check of the CUDA compiler leaves in the cache."""

from fnmatch import fnmatchcase

from doctor.facts.architectures import compiler_check_failed
from doctor.facts.case import Case
from doctor.model.report import Edit

ABI_TESTED = "CMAKE_CUDA_ABI_COMPILED"
"""In the cache only where that test stopped a configure. CMake then never repeats it."""


def abi_test_failed(case: Case) -> bool:
    return case.cache.value(ABI_TESTED) == "FALSE"


def left_by_failed_check(case: Case) -> list[Edit]:
    """What CMake cached about a CUDA compiler that it could not run. It would hold that against the next one too:
    no architecture, no directory of the runtime on the link line, no -O3."""
    cache = case.cache
    if not (abi_test_failed(case) or compiler_check_failed(case)):
        return []
    edits = [Edit(name) for name in (ABI_TESTED, "CMAKE_CUDA_COMPILER_WORKS") if name in cache]
    for pattern in ("CMAKE_CUDA_ARCHITECTURES", "CMAKE_CUDA_FLAGS_*"):
        values = [entry.value for entry in cache if fnmatchcase(entry.name, pattern) and entry.type != "INTERNAL"]
        edits += [Edit(pattern)] if values and not any(values) else []
    return edits
