"""Whether a build is cured, from ninja's own commands. It uses none of the doctor's code."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.cured.projects import Project

_INSTALLS_FOR = {
    "CUDA 11": ("/nccl-2.14/",),
    "CUDA 12": ("/cuda124/", "/nccl-2.26/", "/cudnn-8.9/", "/venv-cu12/", "/envs/ml/lib/libnccl"),
    "CUDA 13": ("/usr/local/cuda", "/venv-cu13/", "/venv-pip13/"),
}
_KERNEL = "#include <cuda_runtime.h>\n#include <nccl.h>\n__global__ void twice(float *x) { *x *= 2; }\n"


class NotCured(Exception):
    pass


def run(argv: Sequence[str], env: Mapping[str, str], directory: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(argv, env=env, cwd=directory, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def must_pass(what: str, argv: Sequence[str], env: Mapping[str, str], directory: Path) -> str:
    done = run(argv, env, directory)
    if done.returncode:
        said = done.stderr + done.stdout
        raise NotCured(f"{what} fails: {' '.join(said[max(said.lower().find('error'), 0) :].split()[:30])}")
    return done.stdout


def examine(project: Project, build: Path, env: Mapping[str, str]) -> None:
    commands = must_pass("ninja", ["ninja", "-t", "commands", project.library], env, build)
    if absent := [sign for sign in project.signs if sign not in commands]:
        raise NotCured(f"the build has no {', '.join(absent)}")
    outputs = [
        line.rpartition(": ")[0] for line in run(["ninja", "-t", "targets", "all"], env, build).stdout.split("\n")
    ]
    for ending in project.objects:
        output = next(one for one in outputs if one.endswith(ending))
        command = must_pass("ninja", ["ninja", "-t", "commands", "-s", output], env, build)
        if not project.compiles:
            (build / "kernel.cu").write_text(_KERNEL)
            command = re.sub(r" -c \S+", " -c kernel.cu", command)
        (build / output).parent.mkdir(parents=True, exist_ok=True)
        commands += must_pass(f"compiling {ending}", ["sh", "-c", command], env, build)
        # The files that the compiler read show a header from an install that no flag names.
        commands += "".join(file.read_text() for file in (build / output).parent.glob(f"{Path(output).name}.d*"))
    if len(used := [cuda for cuda, marks in _INSTALLS_FOR.items() if any(mark in commands for mark in marks)]) > 1:
        raise NotCured(f"the build mixes installs for {' and '.join(used)}")
