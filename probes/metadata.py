"""The CUDA major that a package manager recorded for a library."""

import os
import re

from probes.catalog import GpuLibrary
from probes.files import names, read_text
from probes.layouts import enclosing_site


def recorded_cuda_major(row: GpuLibrary, prefix: str) -> str | None:
    """None when the records disagree: the cu12 and cu13 wheels install over each other."""
    if site := enclosing_site(prefix):
        start = (row.pip or f"nvidia-{os.path.basename(prefix)}-cu").partition("{")[0].replace("-", "_")
        wheels = names(site, start) if prefix.removeprefix(f"{site}/") in row.wheel_dirs else []
        majors = {name[len(start) :].partition("-")[0] for name in wheels}
    else:
        packages = names(f"{prefix}/conda-meta", (f"{row.name}-", f"lib{row.name}-", f"{row.conda}-"))
        records = "".join(read_text(f"{prefix}/conda-meta/{name}", 1 << 20) for name in packages)
        majors = set(re.findall(r'"(?:cuda-version|cudatoolkit) [>=]*([0-9]+)', records)) if records else set()
    return majors.pop() if len(majors) == 1 else None
