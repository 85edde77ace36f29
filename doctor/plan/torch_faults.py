"""What an installed PyTorch asks of the toolkit that code for it is built with."""

from collections.abc import Callable

from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.report import Evidence
from doctor.plan.fault import Fault
from doctor.projects.torch_consumer import torch_cuda_file
from probes.model import Toolkit
from probes.torches import Torch
from probes.versions import version_key


def named_torch(torch: Torch) -> str:
    return " ".join(filter(None, ("PyTorch", torch.version, f"in {torch.prefix}")))


def other_major(torch: Torch, toolkit: Toolkit) -> Fault | None:
    own, theirs = version_key(torch.cuda)[:1], version_key(toolkit.version)[:1]
    if not own or not theirs or own == theirs:
        return None
    because = Evidence(f"{named_torch(torch)} is built for CUDA {torch.cuda}, and brings that runtime along")
    return Fault(ids.TORCH_CUDA_MISMATCH, f"is not the CUDA {own[0]} of the installed PyTorch", (because,))


def _lacks_nvtx(case: Case, torch: Torch, toolkit: Toolkit) -> Fault | None:
    """The error comes when CMake generates, and leaves files that look healthy."""
    if "nvToolsExt" in toolkit.libraries or version_key(toolkit.version) < (12, 9):
        return None
    gone = case.cache.not_found("CUDA_nvToolsExt_LIBRARY") or "CUDA_nvToolsExt_LIBRARY" not in case.cache
    if not gone or case.cache.found("nvtx3_dir") or "CUDA::nvToolsExt" not in torch_cuda_file(torch):
        return None
    if case.outcome == "generated" and not other_major(torch, toolkit):
        return None  # The project may define the target itself.
    because = Evidence(f"{named_torch(torch)} links CUDA::nvToolsExt, which CUDA 12.9 removed")
    mismatch = other_major(torch, toolkit)
    if mismatch:
        return mismatch._replace(because=(*mismatch.because, because), stops_configure=True)
    return Fault(ids.TOOLKIT_INCOMPLETE, "lacks nvToolsExt", (because,), stops_configure=True)


def torch_fault(
    case: Case, torch: Torch, toolkit: Toolkit, is_otherwise_fit: Callable[[Toolkit], bool]
) -> Fault | None:
    """Another CUDA major is a fault only where a toolkit of the right one is installed; a rule warns of the rest."""
    if fatal := _lacks_nvtx(case, torch, toolkit):
        return fatal
    mismatch = other_major(torch, toolkit)
    matching = (one for one in case.machine.toolkits if one.version and not other_major(torch, one))
    return mismatch if mismatch and any(map(is_otherwise_fit, matching)) else None
