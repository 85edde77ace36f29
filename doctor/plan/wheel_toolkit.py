"""A toolkit made of pip wheels has no libcudart.so, only libcudart.so.13, and lib/ where nvcc expects lib64/."""

import os

from doctor.facts.case import Case
from doctor.facts.searches import ROOT, ROOT_SEARCHED
from doctor.model.report import Edit
from probes.model import Toolkit

_FLAGS = "CMAKE_CUDA_FLAGS"


def _find_cuda_results(case: Case, toolkit: Toolkit) -> dict[str, str | None]:
    """FindCUDA drops what it is told on a run that sees a new root, so the root is marked as searched."""
    roots = (ROOT, ROOT_SEARCHED, "CUDA_TOOLKIT_TARGET_DIR_INTERNAL")
    values: dict[str, str | None] = {}
    if case.cache.value(ROOT_SEARCHED) not in ("", toolkit.prefix):
        values = dict.fromkeys(("CUDA_*_LIBRARY", "CUDA_VERSION", "CUDA_TOOLKIT_TARGET_DIR"))
    values |= dict.fromkeys(roots, toolkit.prefix)
    return values | {
        "CUDA_NVCC_EXECUTABLE": toolkit.nvcc,
        "CUDA_TOOLKIT_INCLUDE": toolkit.include_dir,
        "CUDA_CUDART_LIBRARY": toolkit.libraries.get("cudart"),
    }


def wheel_edits(case: Case, toolkit: Toolkit) -> list[Edit]:
    """Each file is named, since no search finds it."""
    cache, search, cudart = case.cache, case.profile.toolkit, toolkit.libraries.get("cudart", "")
    if ".so." not in os.path.basename(cudart):
        return []
    values = _find_cuda_results(case, toolkit) if search.find_cuda else {}
    values |= {f"CUDA_{name}_LIBRARY": path for name, path in toolkit.libraries.items() if ".so." in path}
    if search.find_toolkit or not search.find_cuda:
        values["CUDA_CUDART"] = cudart
    # Without a profile, a configure that stopped early may not have come to the language yet.
    if search.language or not (case.profile.known or search.find_cuda):
        flags, option = cache.value(_FLAGS, case.env.get("CUDAFLAGS", "")), f"-L{os.path.dirname(cudart)}"
        values[_FLAGS] = flags if option in flags else f"{flags} {option}".strip()
    return [Edit(name, value) for name, value in values.items() if value is None or cache.value(name) != value]
