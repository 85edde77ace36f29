"""The real Caffe and a real nvcc, from the lab that LAB names."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support.installs import write
from tests.support.workstation import ids, states

LAB = Path(os.environ.get("LAB", "/nowhere"))
CUDA = LAB / "envs/cuda124"
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not (LAB / "src/caffe").is_dir(), reason="needs the lab")]


@pytest.fixture
def lab(machine):
    machine.env["PATH"] = "/usr/local/bin:/usr/bin:/bin"
    del machine.env["CMAKE_DOCTOR_SYSROOT"]
    machine.isolation = ["-DCMAKE_EXPORT_NO_PACKAGE_REGISTRY=ON"]
    return ["--search", LAB]


def take_advice(machine, *arguments):
    report = machine.diagnose(*arguments)
    done = machine.run(["sh", "-c", report["fix"]["command"]])
    assert done.returncode == 0, done.stderr
    assert ids(machine.diagnose(*arguments)) == []
    return report


def test_founding_story_compiles(machine, lab):
    shutil.copytree(LAB / "src/caffe", machine.source)
    write(machine.source / "Makefile.config", "USE_NCCL := 1\n")
    machine.configure(
        "-DUSE_OPENCV=OFF",
        "-DBUILD_python=OFF",
        "-DBUILD_docs=OFF",
        "-DCPU_ONLY=OFF",
        f"-DCUDA_TOOLKIT_ROOT_DIR={CUDA}",
    )
    assert "setting-ignored" in ids(take_advice(machine, *lab))
    for directory, target in ((".", "caffeproto"), ("src/caffe", "parallel.cpp.o")):
        done = machine.run(["make", "-C", machine.build / directory, target])
        assert done.returncode == 0, done.stderr
    symbols = machine.run(["nm", machine.build / "src/caffe/CMakeFiles/caffe.dir/parallel.cpp.o"]).stdout
    assert "ncclAllReduce" in symbols


def test_paddle_patterns_with_the_cuda_language_and_an_older_cmake(machine, lab):
    machine.check_out("like-paddle")
    top, common = machine.source / "CMakeLists.txt", machine.source / "paddle/common"
    text = top.read_text().replace("CMP0026 NEW", "CMP0026 OLD")
    top.write_text(re.sub(r"(?=  include\(cmake/gpu)", "  enable_language(CUDA)\n", text))
    write(common / "kernel.cu", "#include <nccl.h>\n#include <cudnn.h>\n__global__ void nothing() {}\n")
    write(common / "CMakeLists.txt", "add_library(common STATIC headers.cc kernel.cu)\n")
    newest = sorted(LAB.glob("tools/cmake-4*/bin"))[-1]
    machine.env["PATH"] = f"{newest}:{machine.env['PATH']}"
    machine.configure("-DWITH_GPU=OFF", ok=False)
    report = take_advice(machine, *lab, "--want", "nccl", "--gpu", "a100")
    assert ids(report)[0] == "cmake-too-new"
    done = machine.run(["make", "-C", machine.build])
    assert done.returncode == 0, done.stderr
    assert states(machine.diagnose(*lab))["nccl"] == "on"


def test_native_architectures_without_a_gpu(machine, lab):
    if machine.run(["sh", "-c", "nvidia-smi"]).returncode == 0:
        pytest.skip("needs a machine without a GPU")
    write(machine.source / "kernel.cu", "__global__ void nothing() {}\n")
    lines = ["cmake_minimum_required(VERSION 3.24)", "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)"]
    lines += ["set(CMAKE_CUDA_ARCHITECTURES native)", "endif()", "project(k CUDA)", "add_library(k kernel.cu)"]
    write(machine.source / "CMakeLists.txt", "\n".join(lines))
    machine.configure(f"-DCMAKE_CUDA_COMPILER={CUDA}/bin/nvcc", ok=False)
    command = machine.doctor("fix", machine.build, "--gpu", "8.6").stdout
    assert command.endswith(" -DCMAKE_CUDA_ARCHITECTURES=86-real\n")
    assert machine.run(["sh", "-c", f"{command}cmake --build {machine.build}"]).returncode == 0


@pytest.mark.parametrize(
    ("variable", "given", "later", "cured"),
    [
        ("", "8.6", False, "86"),
        ("", "sm_75,sm_86", True, "75;86"),
        ("", "35;90a", True, "90a"),
        ("CUDAARCHS", "35;7.5", False, "75"),
    ],
)
def test_architectures_of_the_cuda_language_compile(machine, lab, variable, given, later, cured):
    write(machine.source / "kernel.cu", "__global__ void nothing() {}\n")
    lines = ["cmake_minimum_required(VERSION 3.24)", "project(k CUDA)", "add_library(k kernel.cu)"]
    write(machine.source / "CMakeLists.txt", "\n".join(lines))
    compiler = f"-DCMAKE_CUDA_COMPILER={CUDA}/bin/nvcc"
    if later:
        machine.configure(compiler)
    machine.env |= {variable: given} if variable else {}
    machine.configure(compiler, *([] if variable else [f"-DCMAKE_CUDA_ARCHITECTURES={given}"]), ok=later)
    command = machine.diagnose()["fix"]["command"]
    assert machine.run(["sh", "-c", f"{command} && cmake --build {machine.build}"]).returncode == 0
    assert (machine.cached("CMAKE_CUDA_ARCHITECTURES"), variable in command) == (cured, True)


def test_a_subdirectory_that_needs_a_newer_cmake(machine, lab):
    top = "cmake_minimum_required(VERSION 3.16)\nproject(p C)\nif(FAST)\nadd_subdirectory(a)\nendif()\n"
    write(machine.source / "CMakeLists.txt", top)
    write(machine.source / "a/CMakeLists.txt", "cmake_minimum_required(VERSION 3.28)\nadd_library(a a.c)\n")
    write(machine.source / "a/a.c", "int a;\n")
    machine.env["PATH"] = f"{next(LAB.glob('tools/cmake-3.22*/bin'))}:{machine.env['PATH']}"
    machine.configure()
    command = machine.doctor("fix", machine.build, "--want", "FAST", *lab).stdout
    assert machine.run(["sh", "-c", f"{command.strip()} && make -C build a"]).returncode == 0


def test_cmake_4_on_a_cache_that_an_older_cmake_wrote(machine, lab):
    write(machine.source / "CMakeLists.txt", "cmake_minimum_required(VERSION 3.0)\nproject(old C)\n")
    path = machine.env["PATH"]
    for version, ok in (("3.22", True), ("4", False)):
        machine.env["PATH"] = f"{next(LAB.glob(f'tools/cmake-{version}*/bin'))}:{path}"
        machine.configure(ok=ok)
    assert ids(take_advice(machine, *lab)) == ["cmake-too-new"]


def test_a_failed_check_of_nvcc_that_outlives_the_users_own_correction(machine, lab):
    """CMake 3.25 and 3.31 keep it; 3.22 and 4.5 do not."""
    text = "cmake_minimum_required(VERSION 3.18)\nproject(p CXX CUDA)\nadd_executable(a a.cpp k.cu)\n"
    for name, content in {
        "CMakeLists.txt": text,
        "a.cpp": "int main() {}\n",
        "k.cu": "__global__ void k() {}\n",
    }.items():
        write(machine.source / name, content)
    machine.env["PATH"] = f"{next(LAB.glob('tools/cmake-3.31*/bin'))}:{machine.env['PATH']}"
    machine.configure("-DCMAKE_CUDA_ARCHITECTURES=75", f"-DCMAKE_CUDA_COMPILER={CUDA}/bin", ok=False)
    machine.configure(f"-DCMAKE_CUDA_COMPILER={CUDA}/bin/nvcc")
    assert machine.run(["make", "-C", machine.build]).returncode != 0
    assert ids(machine.cure(*lab)[0]) == ["toolkit-stale"]
