import pytest

from doctor.cmake.generated import Include, read_target, targets
from doctor.cmake.locate import locate
from tests.support.installs import write

PROJECT = """cmake_minimum_required(VERSION 3.18)
project(p C CXX)
find_package(CUDA REQUIRED)
add_library(first STATIC a.c)
list(APPEND CUDA_NVCC_FLAGS -arch=sm_70)
cuda_add_library(second SHARED a.c k.cu)
target_include_directories(second SYSTEM PRIVATE /late)
target_include_directories(second PRIVATE "/with space" /early)
target_compile_definitions(second PRIVATE [[NAME="a b"]])
target_link_libraries(second first m)
"""


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_each_generator_gives_the_same_target(machine, cuda, generator):
    machine.check_out("patterns-gpu")
    for name, text in {"CMakeLists.txt": PROJECT, "a.c": "", "k.cu": ""}.items():
        write(machine.source / name, text)
    machine.configure("-G", generator, f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}")
    build = locate(str(machine.build))[0]
    first, listed = targets(build)
    assert (first.name, first.link_items, first.nvcc_script) == ("first", [], None)
    for second in (listed, *read_target(build, "CMakeFiles/second.dir").targets):
        assert '-DNAME="a b"' in second.words("C")
        assert second.includes("C")[-3:] == [("/with space", False), ("/early", False), Include("/late", True)]
        assert {"libfirst.a", "-lm"} <= set(second.link_items)
        assert "libsecond.so" not in second.link_items
        assert second.nvcc_script.setting("CUDA_NVCC_EXECUTABLE") == f"{cuda}/bin/nvcc"
        assert "-arch=sm_70" in second.nvcc_script.words
        assert ("/with space", False) in second.nvcc_script.includes
