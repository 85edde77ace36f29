"""The benchmark: python -m benchmarks.run [peers] [scaling] [home] [why] [verify]

Every figure is a ratio between interleaved runs. With LAB set it uses the lab's Caffe and PyTorch; without, the
small projects in fixtures/.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.counted import counting_cmake
from benchmarks.cured.projects import CUDA, CUDA_FILES, LAB
from benchmarks.measure import Cost, Job, interleaved
from doctor.facts.case import open_case
from doctor.model.request import Request
from doctor.replay.clock import Clock
from doctor.replay.repair import repair
from tests.support.installs import make_nccl, make_toolkit

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
DOCTOR = Path(sys.executable).with_name("cmake-doctor")
PEERS = ("env-doctor==0.3.5", "cuda-doctor==0.2.0")
IMPORTS = "import typer, rich.console, rich.table, packaging.version"


def shell(home: Path | str) -> dict[str, str]:
    return {"PATH": f"/usr/local/bin:/usr/bin:/bin:{DOCTOR.parent}", "HOME": str(home), "LANG": "C.UTF-8"}


def configure(source: Path | str, build: Path, *arguments: str) -> Job:
    job = Job(["cmake", "-S", source, "-B", build, "-DCMAKE_EXPORT_NO_PACKAGE_REGISTRY=ON", *arguments], shell(build))
    subprocess.run(job.argv, env=job.env, capture_output=True, check=True)
    return job


def caffe_without_nccl(scratch: Path, *arguments: str) -> tuple[Path, Path | str, Job]:
    """The build, the home with its installs, and a plain reconfigure."""
    build, common = scratch / "build", ("-DCUDA_ARCH_NAME=Pascal", *arguments)
    if not LAB:
        make_nccl(scratch / "home/sdk/nccl")
        root = f"-DCUDA_TOOLKIT_ROOT_DIR={make_toolkit(scratch / 'home/sdk/cuda')}"
        return build, scratch / "home", configure(FIXTURES / "projects/like-caffe", build, root, *common)
    toolkit = (f"-DCUDA_TOOLKIT_ROOT_DIR={CUDA}", f"-DCMAKE_INCLUDE_PATH={CUDA_FILES}/include")
    lean = ("-DUSE_OPENCV=OFF", "-DBUILD_python=OFF", "-DBUILD_docs=OFF")
    return build, LAB, configure(f"{LAB}/src/caffe", build, *toolkit, *lean, *common)


def diagnosis(path: Path, home: Path | str) -> Job:
    return Job([DOCTOR, path, "--want", "nccl"], shell(home))


def report(label: str, ours: Cost, theirs: Cost) -> None:
    print(
        f"{label:<42} time {ours.seconds / theirs.seconds:5.2f}x ({ours.seconds:.3f} s / {theirs.seconds:.3f} s)"
        f"   memory {ours.megabytes / theirs.megabytes:4.2f}x ({ours.megabytes:.0f} MB)",
        flush=True,
    )


def peers(scratch: Path) -> None:
    build, home, _ = caffe_without_nccl(scratch)
    subprocess.run([sys.executable, "-m", "venv", scratch / "peers"], check=True)
    programs = scratch / "peers/bin"
    subprocess.run([programs / "pip", "install", "-q", *PEERS], capture_output=True, check=True)
    jobs = [
        diagnosis(build, home),
        Job([sys.executable, "-c", IMPORTS], shell(home)),
        Job([programs / "env-doctor", "cuda-info"], shell(scratch)),
        Job([programs / "cuda-doctor", "diagnose"], shell(scratch)),
    ]
    ours, imports, *others = interleaved(jobs, 21)
    report("diagnosis / the faster peer", ours, min(others))
    report("diagnosis / importing its libraries", ours, imports)


def _sized_jobs(scratch: Path, scale: int) -> dict[str, Job]:
    build, home, _ = caffe_without_nccl(scratch, "-GNinja")
    cache = scratch / "cache"
    entries = "".join(f"//Help\nOPTION_{number:06}:BOOL=ON\n\n" for number in range(10_000 * scale))
    head, mark, rest = (build / "CMakeCache.txt").read_text().partition("\n########################\n# INTERNAL")
    cache.write_text(head + entries + mark + rest)
    for number in range(15 * scale):
        make_nccl(scratch / f"crowded/sdk/nccl-{number}", f"2.{number}.1")
    padded = shutil.copytree(build, scratch / "padded")
    (padded / "CMakeCache.txt").write_text((build / "CMakeCache.txt").read_text().replace(str(build), str(padded)))
    filler = "".join(
        f"build other/{n}.o: CXX_COMPILER__other_ {n}.cpp\n  FLAGS = {'-Wall ' * 70}\n\n" for n in range(10_000 * scale)
    )
    (padded / "build.ninja").write_text(filler + (build / "build.ninja").read_text())
    log = scratch / "log"
    log.write_text("[ 3%] Building CXX object src/a.cpp.o\na.cpp:1:1: warning: unused variable\n" * 100_000 * scale)
    return {
        "cache entries (10,000)": diagnosis(cache, home),
        "installs (15)": diagnosis(build, scratch / "crowded"),
        "build.ninja (5 MB)": diagnosis(padded, home),
        "log (7 MB)": Job([DOCTOR, "explain", log], shell(home)),
    }


def scaling(scratch: Path) -> None:
    small, large = _sized_jobs(scratch / "small", 1), _sized_jobs(scratch / "large", 10)
    for label in small:
        report(f"ten times the {label}", *interleaved([large[label], small[label]], 5))


def home(scratch: Path) -> None:
    build, _, _ = caffe_without_nccl(scratch)
    for name in ("full", "bare"):
        make_nccl(scratch / name / "sdk/nccl")
    for number in range(1000):
        directory = scratch / f"full/data/{number % 10}/{number}"
        directory.mkdir(parents=True)
        first = directory / "0"
        first.touch()
        for file in range(1, 1000):
            os.link(first, directory / str(file))  # Links need no inodes.
    jobs = [diagnosis(build, scratch / "full"), diagnosis(build, scratch / "bare")]
    report("home of a million files / a bare one", *interleaved(jobs, 21))


def why(scratch: Path) -> None:
    build, installs, again = caffe_without_nccl(scratch)
    report(
        "why / reconfigure, Caffe", *interleaved([Job([DOCTOR, "why", "USE_NCCL", build], shell(installs)), again], 5)
    )
    if LAB and Path(LAB, "pytorch-lab").is_dir():
        build = scratch / "torch"
        toolkit = (f"-DCUDA_TOOLKIT_ROOT_DIR={CUDA_FILES}", f"-DCMAKE_CUDA_COMPILER={CUDA}/bin/nvcc")
        options = ("-GNinja", f"-C{LAB}/pytorch-lab/common.cmake", "-DTORCH_CUDA_ARCH_LIST=8.0", "-DUSE_NCCL=OFF")
        again = configure(f"{LAB}/pytorch-lab/pytorch", build, *toolkit, *options)
        report(
            "why / reconfigure, PyTorch", *interleaved([Job([DOCTOR, "why", "USE_CUDNN", build], shell(LAB)), again], 3)
        )


def verify(scratch: Path) -> None:
    """How often `fix --verify` starts CMake, for a Caffe that has NCCL on in Makefile.config and a bare `cmake ..`."""
    source = shutil.copytree(f"{LAB}/src/caffe" if LAB else FIXTURES / "projects/like-caffe", scratch / "caffe")
    (source / "Makefile.config").write_text("USE_NCCL := 1\n")
    (build := source / "build").mkdir()
    if not LAB:
        make_nccl(scratch / "home/sdk/nccl")
        make_toolkit(scratch / "home/sdk/cuda")
    subprocess.run(["cmake", ".."], cwd=build, env=shell(scratch), capture_output=True, check=False)
    case = open_case(Request(str(build), env=shell(LAB or scratch / "home")))
    with counting_cmake() as runs:
        fix = repair(case, Clock(1800), must_verify=True).report.fix
    print(f"{'fix --verify after a bare cmake ..':<42} runs CMake {runs()} times, verified: {fix and fix.verified}")


PARTS: dict[str, Callable[[Path], None]] = {
    "peers": peers,
    "scaling": scaling,
    "home": home,
    "why": why,
    "verify": verify,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"{', '.join(unknown)}: the parts are {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as directory:
            PARTS[part](Path(directory))
