"""The CUDA language with the nvcc of pip's wheels, which the `nvcc` extra installs."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.replay.bench import says
from tests.support.installs import link, write
from tests.support.workstation import ids

WHEELS = next((path for place in sys.path if (path := Path(place, "nvidia/cu13")).joinpath("bin/nvcc").exists()), None)
pytestmark = pytest.mark.skipif(WHEELS is None, reason="needs cmake-doctor[nvcc]")

PROJECT = """cmake_minimum_required(VERSION 3.24)
project(waves CXX)
option(WAVES_CUDA "" OFF)
if(WAVES_CUDA)
  enable_language(CUDA)
endif()
add_library(waves waves.cpp)
add_executable(tool tool.cpp)
target_link_libraries(tool waves)
if(WAVES_CUDA)
  target_sources(waves PRIVATE kernel.cu)
endif()
"""
KERNEL = "#include <optional_part.h>\n__global__ void kernel(float *x) { *x = 1; }\n"


def toolkit(bench, name, complete=True):
    """Laid out as NVIDIA's installer does. nvcc itself is copied, because it looks beside its own file."""
    prefix = shutil.copytree(WHEELS, bench.home / "sdk" / name, copy_function=os.symlink)
    (prefix / "bin/nvcc").unlink()
    shutil.copy2(WHEELS / "bin/nvcc", prefix / "bin/nvcc")
    link(prefix / "lib64", prefix / "lib")
    link(prefix / "lib/libcudart.so", prefix / "lib/libcudart.so.13")
    if complete:
        write(prefix / "include/optional_part.h")
    return prefix


@pytest.fixture
def waves(bench):
    bench.check_out("patterns")
    files = {"CMakeLists.txt": PROJECT, "waves.cpp": "", "tool.cpp": "int main() {}\n", "kernel.cu": KERNEL}
    for name, text in files.items():
        write(bench.source / name, text)
    for tool in ("rm", "gcc", "g++"):
        link(bench.bin / tool, Path(shutil.which(tool)).resolve())
    yield bench
    shutil.rmtree(bench.home / "sdk")


def configure_with(waves, prefix, *arguments):
    waves.configure("-DWAVES_CUDA=ON", f"-DCMAKE_CUDA_COMPILER={prefix}/bin/nvcc", *arguments)


def builds(waves):
    return waves.run(["cmake", "--build", waves.build]).returncode == 0


def test_cuda_is_turned_on_with_a_toolkit_that_is_not_on_path(waves):
    prefix = toolkit(waves, "cuda-13.0")
    waves.configure("-GNinja")
    assert f"-DCMAKE_CUDA_COMPILER={prefix}/bin/nvcc" in waves.fix("--want", "WAVES_CUDA", "--verify")
    assert builds(waves)


def test_the_next_toolkit_is_tried_when_a_kernel_does_not_compile(waves):
    configure_with(waves, toolkit(waves, "cuda-partial", complete=False))
    says(waves.ask("fix", "--verify", status=1), "fails to compile kernel.cu", "optional_part.h")
    whole = toolkit(waves, "cuda-whole")
    assert f"-DCMAKE_CUDA_COMPILER={whole}/bin/nvcc" in waves.fix("--verify")
    assert builds(waves)


def test_a_toolkit_that_is_gone_is_replaced(waves):
    old = toolkit(waves, "cuda-old")
    configure_with(waves, old, "-GNinja")
    new = old.rename(old.with_name("cuda-new"))
    link(new / "lib64", new / "lib")
    assert f"-DCMAKE_CUDA_COMPILER={new}/bin/nvcc" in waves.fix("--verify")
    assert builds(waves)


def test_an_architecture_that_nvcc_refuses_is_dropped(waves):
    configure_with(waves, toolkit(waves, "cuda-13.0"))
    waves.configure("-DCMAKE_CUDA_ARCHITECTURES=35;80")
    assert not builds(waves)
    waves.fix("--verify")
    assert builds(waves)


def test_relocatable_device_code_does_not_fail_the_link(waves):
    text = "project(waves CUDA)\nset(CMAKE_CUDA_SEPARABLE_COMPILATION ON)\nadd_executable(tool tool.cu)\n"
    write(waves.source / "CMakeLists.txt", "cmake_minimum_required(VERSION 3.24)\n" + text)
    write(waves.source / "tool.cu", KERNEL + "int main() {}\n")
    configure_with(waves, toolkit(waves, "cuda-13.0"))
    done = waves.doctor("fix", waves.build, "--verify")
    assert (done.returncode, "link line of tool: passed" in done.stderr) == (0, True), done.stderr


def test_an_nvcc_that_the_project_sets_itself_is_detected_again(waves):
    own = "find_package(CUDAToolkit)\nset(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})\nenable_language(CUDA)"
    write(waves.source / "CMakeLists.txt", PROJECT.replace("enable_language(CUDA)", own))
    waves.configure("-DWAVES_CUDA=ON", f"-DCUDAToolkit_ROOT={toolkit(waves, 'cuda-partial', complete=False)}")
    whole = toolkit(waves, "cuda-whole")
    assert f"-DCUDAToolkit_ROOT={whole}" in waves.fix("--verify")
    assert builds(waves)


@pytest.mark.parametrize("arguments", [(), ("-DCMAKE_CUDA_ARCHITECTURES=80",)], ids=["no list", "a list"])
def test_nothing_stays_of_a_check_of_a_directory_as_compiler(waves, arguments):
    prefix = toolkit(waves, "cuda-13.0")
    waves.configure("-DWAVES_CUDA=ON", f"-DCMAKE_CUDA_COMPILER={prefix}/bin", *arguments, ok=False)
    assert ids(waves.cure()[0]) == ["nvcc-broken"]
    assert "-O3" in waves.cached("CMAKE_CUDA_FLAGS_RELEASE")


def test_an_empty_list_of_architectures(waves):
    nvcc = toolkit(waves, "cuda-13.0") / "bin/nvcc"
    waves.configure("-DWAVES_CUDA=ON", f"-DCMAKE_CUDA_COMPILER={nvcc}", "-DCMAKE_CUDA_ARCHITECTURES=", ok=False)
    assert ids(waves.cure()[0]) == ["architecture-invalid"]


def test_an_exported_host_compiler_that_is_gone(waves):
    waves.env["CUDAHOSTCXX"] = "/nowhere/g++-8"
    waves.configure("-DWAVES_CUDA=ON", f"-DCMAKE_CUDA_COMPILER={toolkit(waves, 'cuda-13.0')}/bin/nvcc", ok=False)
    assert ids(waves.cure()[0]) == ["path-missing"]


def test_a_target_that_is_made_before_the_language_is_enabled(waves):
    late = PROJECT.replace("  enable_language(CUDA)\n", "").replace("  target_s", "  enable_language(CUDA)\n  target_s")
    write(waves.source / "CMakeLists.txt", late)
    waves.configure(f"-DCMAKE_CUDA_COMPILER={toolkit(waves, 'cuda-13.0')}/bin/nvcc")
    assert waves.fix("--want", "cuda", "--gpu", "sm_80")[0] == "-DWAVES_CUDA=ON"
    assert builds(waves)
