"""Everything that `probe` lists."""

import os
from collections.abc import Mapping, Sequence

from doctor.model.errors import DoctorError
from probes.model import Compiler, Machine


def search_directories(search: Sequence[str]) -> list[str]:
    for directory in search:
        if not os.path.isdir(directory):
            raise DoctorError(f"--search {directory} is not a directory.")
    return [os.path.abspath(directory) for directory in search]


def survey(env: Mapping[str, str], search: Sequence[str]) -> tuple[Machine, tuple[Compiler, ...]]:
    from probes.compilers import host_compilers
    from probes.gpus import ask_nvidia_smi
    from probes.scan import scan

    machine = scan(env, search_directories(search))
    if not machine.driver or not machine.gpus or any(gpu.architecture is None for gpu in machine.gpus):
        driver, gpus = ask_nvidia_smi(env)
        machine.driver, machine.gpus = machine.driver or driver, tuple(gpus) or machine.gpus
    return machine, host_compilers(env)
