"""Two toolkits in a cache from another machine, where only their paths tell them apart."""

import re

from doctor.facts.case import Case
from doctor.facts.installs import toolkit_entries, version_of_entry
from doctor.facts.searches import NVCC_ENTRIES

_RUNTIME = ("CUDA_CUDART_LIBRARY", "CUDA_CUDART")


def root_of(path: str) -> str:
    return re.sub(r"(?:/targets/[^/]+)?/(?:bin|lib|lib64)(?:/[\w-]+-gnu|/nvidia-cuda-toolkit/bin)?/[^/]+$", "", path)


def _may_be_one(root: str, other: str) -> bool:
    """/usr/local/cuda is a link to /usr/local/cuda-12.6, and the HPC SDK spreads one toolkit over several roots."""
    short, long = sorted((root, other), key=len)
    if short in ("", "/usr"):
        return long in ("", "/usr", "/usr/lib/cuda")
    return (
        long.startswith(short) or short == "/usr/local" or bool(re.search("hpc_sdk|nvhpc|alternatives", root + other))
    )


def two_toolkits(case: Case) -> tuple[str, str] | None:
    """The entry of the nvcc that compiles, and one that lies elsewhere."""
    if case.build.local or case.build.system != "linux":
        return None
    found = toolkit_entries(case)
    names = [name for name in (*NVCC_ENTRIES, *_RUNTIME) if found.get(name, "").startswith("/")]
    if not names or not found[names[0]].endswith("/nvcc"):
        return None
    first, version = names[0], version_of_entry(case, names[0], found[names[0]])
    for name in names[1:]:
        is_same_release = version and version == version_of_entry(case, name, found[name])
        if not is_same_release and not _may_be_one(root_of(found[first]), root_of(found[name])):
            return first, name
    return None
