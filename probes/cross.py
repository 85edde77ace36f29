"""Installs as a cross build sees them."""

import os
from collections.abc import Mapping, Sequence

from probes.cpus import CUDA_TARGETS, this_cpu
from probes.elf import ElfFile
from probes.files import exists
from probes.model import Machine, Toolkit
from probes.nvcc import real_nvcc
from probes.scan import scan
from probes.toolkit_contents import USUAL_LIBRARIES, libraries_in


def for_cpu(toolkit: Toolkit, cpu: str | None) -> Toolkit:
    """A toolkit for cross-compiling has the target's headers and libraries beside its own, under targets/."""
    if toolkit.cpu == cpu:
        return toolkit
    # CMake tries aarch64-linux before sbsa-linux.
    for target in sorted(name for name, its_cpu in CUDA_TARGETS.items() if its_cpu == cpu):
        directory = f"{toolkit.prefix}/targets/{target}"
        if exists(f"{directory}/include/cuda_runtime.h"):
            directories = (f"{directory}/lib", f"{directory}/lib/stubs")
            libraries = libraries_in(directories[1:]) | libraries_in(directories[:1])
            return toolkit._replace(
                include_dir=f"{directory}/include",
                library_dirs=tuple(filter(os.path.isdir, directories)),
                libraries=libraries,
                missing=tuple(name for name in USUAL_LIBRARIES if name not in libraries),
                cpu=cpu,
            )
    return toolkit


def foreign_nvcc(toolkit: Toolkit) -> str | None:
    """The CPU of an nvcc that cannot run here, as in a sysroot copied from the target."""
    with ElfFile(real_nvcc(toolkit.nvcc) if toolkit.nvcc else "") as program:
        return program.cpu if program.cpu != this_cpu() else None


def scan_for_target(
    env: Mapping[str, str], search: Sequence[str], hints: Sequence[str], roots: Sequence[str], cpu: str | None
) -> Machine:
    """This machine's installs, and those in the target's `roots`."""
    trees = [tree for root in roots for tree in (f"{root}/usr/local", f"{root}/opt") if exists(tree)]
    prefixes = [prefix for root in roots for prefix in (f"{root}/usr", root)]
    machine = scan(env, [*search, *trees], [*hints, *prefixes])
    machine.toolkits = tuple(for_cpu(toolkit, cpu) for toolkit in machine.toolkits)
    return machine
