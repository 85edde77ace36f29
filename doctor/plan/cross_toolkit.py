"""The toolkit of a cross build: an nvcc for this machine, with headers and libraries for the target."""

import os

from doctor.facts.case import Case
from doctor.facts.searches import ROOT, ROOT_SEARCHED
from doctor.model import ids
from doctor.model.report import Edit
from doctor.plan.fault import Fault
from probes.cross import foreign_nvcc
from probes.elf import read_elf
from probes.model import Toolkit

_TARGET = "CUDA_TOOLKIT_TARGET_DIR"


def cannot_run_here(case: Case, toolkit: Toolkit) -> Fault | None:
    compiles_kernels = case.profile.known or case.profile.toolkit.language
    cpu = foreign_nvcc(toolkit) if compiles_kernels else None
    return Fault(ids.WRONG_CPU, f"has an nvcc that runs only on {cpu}", stops_configure=True) if cpu else None


def found_for_host(case: Case) -> Fault | None:
    """The toolkit has the target's libraries, and the search took this machine's from beside them."""
    for entry in ("CUDA_CUDART_LIBRARY", "CUDA_CUDART"):
        library = read_elf(case.cache.found(entry) or "")
        if library and library.cpu != case.cpu:
            text = f"was found with its libraries for {library.cpu}, and this build is for {case.cpu}"
            return Fault(ids.WRONG_CPU, text, (case.cache.cite(entry),))
    return None


def find_cuda_edits(case: Case, toolkit: Toolkit) -> list[Edit]:
    """FindCUDA learns the target's directory only from the environment, and drops a -D for it when the root changes.

    Setting the two entries with which it notices a change makes it keep what the command names.
    """
    target = os.path.dirname(str(toolkit.include_dir))
    places = {ROOT: toolkit.prefix, ROOT_SEARCHED: toolkit.prefix, _TARGET: target, f"{_TARGET}_INTERNAL": target}
    places |= {"CUDA_NVCC_EXECUTABLE": str(toolkit.nvcc), "CUDA_TOOLKIT_INCLUDE": str(toolkit.include_dir)}
    for name in ("cudart", "cudart_static", "cudadevrt", *case.profile.toolkit.libraries):
        if name in toolkit.libraries:
            places[f"CUDA_{'CUDART' if name == 'cudart' else name}_LIBRARY"] = toolkit.libraries[name]
    return [Edit("CUDA_*_LIBRARY"), Edit("CUDA_VERSION"), *(Edit(name, path) for name, path in places.items())]
