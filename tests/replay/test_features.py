"""A feature is a goal about the generated build, whatever the project calls its option."""

import pytest

from tests.replay.bench import says
from tests.support.elf import write_shared_object
from tests.support.installs import SITE_PACKAGES, make_cudnn, make_nccl, make_toolkit, write

WITH_CUDA = """find_package(CUDA REQUIRED)
target_include_directories(w PRIVATE ${CUDA_INCLUDE_DIRS})
target_link_libraries(w ${CUDA_CUDART_LIBRARY})"""


@pytest.fixture
def project(bench):
    bench.check_out("patterns")
    write(bench.source / "w.c", "int w;\n")
    root = f"-DCUDA_TOOLKIT_ROOT_DIR={bench.toolkit()}"

    def configure(text, *arguments, ok=True):
        head = "cmake_minimum_required(VERSION 3.18)\nproject(p C)\nadd_library(w SHARED w.c)\n"
        write(bench.source / "CMakeLists.txt", head + text.replace("WITH_CUDA", WITH_CUDA) + "\n")
        bench.configure("-GNinja", root, *arguments, ok=ok)

    return configure


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('option(FAST "" OFF)\noption(USE_GPU "" OFF)\nif(FAST)\nWITH_CUDA\nendif()', ["-DFAST=ON"]),
        ('if(NOT ENGINE)\nset(ENGINE cpu)\nendif()\nif(ENGINE MATCHES "^nv$")\nWITH_CUDA\nendif()', ["-DENGINE=nv"]),
        (
            'set(KIND cpu CACHE STRING "")\nstring(TOLOWER ${KIND} kind)\nif(kind STREQUAL "nv")\nWITH_CUDA\nendif()',
            ["-DKIND=nv"],
        ),
        ('option(USE_CUDA "" OFF)\noption(FAST "" OFF)\nif(FAST)\nWITH_CUDA\nendif()', ["-DFAST=ON"]),
        (
            "set(USUAL No)\nif(NOT DEFINED FAST)\nset(FAST ${USUAL})\nendif()\nif(FAST)\nWITH_CUDA\nendif()",
            ["-DFAST=ON"],
        ),
    ],
    ids=["any name", "undeclared string", "copied string", "a name that does nothing", "a default by hand"],
)
def test_the_option_is_the_one_with_the_effect(bench, project, text, expected):
    project(text)
    assert bench.fix("--want", "cuda") == expected


def test_a_value_that_only_the_list_of_values_shows(bench, project):
    write(bench.source / "engines/cuda.cmake", WITH_CUDA)
    write(bench.source / "engines/cpu.cmake")
    listed = "set_property(CACHE KIND PROPERTY STRINGS cpu cuda)"
    project(f'set(KIND cpu CACHE STRING "")\n{listed}\ninclude(engines/${{KIND}}.cmake)')
    assert bench.fix("--want", "cuda") == ["-DKIND=cuda"]


@pytest.mark.parametrize("test", ["$ENV{FAST}", "DEFINED ENV{FAST}", '"$ENV{FAST}" STREQUAL "1"'])
def test_a_switch_in_the_environment_stays_exported_through_later_tries(bench, project, test):
    nccl = make_nccl(bench.home / "sdk/nccl", cuda="12.4")
    project(f"if({test})\nWITH_CUDA\nfind_library(NCCL_LIBRARY nccl REQUIRED)\nendif()")
    report = bench.ask("fix", "--want", "cuda", status=0)
    assert [step["command"] for step in report["steps"] if step["kind"] == "environment"] == ["export FAST=1"]
    assert report["fix"]["argv"][-1] == f"-DNCCL_LIBRARY={nccl}/lib/libnccl.so"


def test_a_vendored_project_that_is_not_added_offers_no_option(bench, project):
    write(bench.source / "vendor/CMakeLists.txt", f'option(V_CUDA "" OFF)\nif(V_CUDA)\n{WITH_CUDA}\nendif()\n')
    project("")
    report = bench.ask("fix", "--want", "cuda", status=1)
    assert report["fix"] is None
    assert "V_CUDA" not in str(report)


def test_a_gpu_option_that_means_opencl_is_turned_off(bench, project):
    options = 'option(USE_GPU "" OFF)\noption(USE_CUDA "" OFF)\nif(USE_CUDA)\nWITH_CUDA\nendif()\n'
    project(options + "if(USE_GPU)\nfind_package(OpenCL REQUIRED)\nendif()", "-DUSE_GPU=ON", ok=False)
    assert bench.fix("--want", "cuda") == ["-DUSE_CUDA=ON", "-DUSE_GPU=OFF"]


def test_a_library_without_an_option_is_its_search(bench, project):
    cudnn = make_cudnn(bench.home / "sdk/cudnn")
    project("WITH_CUDA\nfind_library(DNN cudnn)\nif(DNN)\ntarget_link_libraries(w ${DNN})\nendif()")
    says(bench.why("cudnn"), "cuDNN is not in the generated build", "DNN is not found")
    assert bench.fix("--want", "cudnn") == [f"-DDNN={cudnn}/lib/libcudnn.so"]


def test_an_option_that_the_project_turns_off_again_leads_to_its_search(bench, project):
    cudnn = make_cudnn(bench.home / "sdk/cudnn")
    text = """option(FAST "" OFF)
    if(FAST)
      find_package(CUDA)
      find_library(DNN cudnn)
      if(DNN)
        target_link_libraries(w ${DNN} ${CUDA_CUDART_LIBRARY})
      else()
        set(FAST OFF CACHE BOOL "" FORCE)
      endif()
    endif()"""
    project(text)
    assert bench.fix("--want", "cuda") == ["-DFAST=ON", f"-DDNN={cudnn}/lib/libcudnn.so"]


def test_the_toolkit_changes_where_no_library_fits_it(bench, project):
    other = make_toolkit(bench.home / "sdk/cuda-11.8", "11.8")
    nccl = make_nccl(bench.home / "sdk/old", "2.14.3", "11.2", needs=("libcudart.so.11.0",))
    project("WITH_CUDA\nfind_library(RINGS nccl)\nif(RINGS)\ntarget_link_libraries(w ${RINGS})\nendif()")
    assert {f"-DCUDA_TOOLKIT_ROOT_DIR={other}", f"-DRINGS={nccl}/lib/libnccl.so"} <= {*bench.fix("--want", "nccl")}


def test_a_library_for_another_cuda_is_not_found_again(bench, project):
    old = make_nccl(bench.home / "sdk/old", "2.14.3", "11.2", needs=("libcudart.so.11.0",))
    new = make_nccl(bench.home / "sdk/new", cuda="12.4")
    text = """WITH_CUDA
    unset(NCCL_LIBRARY CACHE)
    find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${NCCL_ROOT}/include)
    find_library(NCCL_LIBRARY nccl HINTS ${NCCL_ROOT}/lib)
    target_include_directories(w PRIVATE ${NCCL_INCLUDE_DIR})
    target_link_libraries(w ${NCCL_LIBRARY})"""
    project(text, f"-DNCCL_ROOT={old}")
    bench.fix("--want", "nccl")
    assert bench.cached("NCCL_LIBRARY") == f"{new}/lib/libnccl.so"


def test_no_part_is_taken_from_another_toolkit(bench, project):
    other = make_toolkit(bench.home / "sdk/cuda-13.0", "13.0", without=("nvcc",))
    write(other / "lib64/cmake/thrust/thrust-config.cmake")
    project("WITH_CUDA\nfind_package(Thrust REQUIRED CONFIG)", ok=False)
    report = bench.ask("fix", status=1)
    assert "is a part of CUDA 13.0" in " ".join(report["findings"][-1]["notes"])


SEARCH = """option(USE_ZIP "" %s)
if(USE_ZIP)
  find_path(ZIP_INCLUDE_DIR zip.h REQUIRED)
  find_library(ZIP_LIBRARY zip REQUIRED)
endif()"""


@pytest.mark.parametrize(
    ("mark", "below", "file"),
    [("pyvenv.cfg", f"{SITE_PACKAGES}/zip", "libzip.so.5"), ("conda-meta/history", "", "libzip.so")],
)
def test_any_library_is_found_in_a_wheel_or_a_conda_environment(bench, mark, below, file):
    write(bench.home / "envs/other" / mark)
    prefix = bench.home / "envs/other" / below
    write(prefix / "include/zip.h")
    write_shared_object(prefix / "lib" / file, soname=file)
    bench.project(SEARCH % "OFF")
    assert f"-DZIP_LIBRARY={prefix}/lib/{file}" in bench.fix("--want", "USE_ZIP")


def test_a_default_is_not_worth_another_environments_library(bench):
    write(bench.home / "envs/other/conda-meta/history")
    write(bench.home / "envs/other/include/zip.h")
    bench.project(SEARCH % "ON", ok=False)
    assert bench.fix() == ["-DUSE_ZIP=OFF"]


def test_a_find_module_that_takes_only_a_root(bench):
    prefix = bench.install("zip")
    check = "include(FindPackageHandleStandardArgs)\nfind_package_handle_standard_args(Zip DEFAULT_MSG Zip_WORKS)"
    write(bench.source / "FindZip.cmake", f"if(EXISTS ${{Zip_ROOT}}/lib/libzip.so)\nset(Zip_WORKS 1)\nendif()\n{check}")
    bench.project("set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR})\nfind_package(Zip REQUIRED)", ok=False)
    assert bench.fix() == [f"-DZip_ROOT={prefix}"]


def test_a_root_whose_nvcc_cannot_compile_is_replaced_before_findcuda_has_run(bench, project):
    conda = make_toolkit(bench.home / "envs/gpu", layout="conda")
    write(conda / "bin/nvcc", (bench.home / "sdk/cuda-12.4/bin/nvcc").read_text(), executable=True)
    write(conda / "bin/nvcc.profile")
    write(bench.source / "k.cu")
    text = 'option(FAST "" OFF)\nif(FAST)\nenable_language(CXX)\nWITH_CUDA\ncuda_add_library(k k.cu)\nendif()'
    project(text, f"-DCUDA_TOOLKIT_ROOT_DIR={next(conda.glob('targets/*'))}")
    assert f"-DCUDA_TOOLKIT_ROOT_DIR={conda}" in bench.fix("--want", "cuda")


STATIC_WITH_CUDNN = """WITH_CUDA
add_library(inner STATIC w.c)
find_path(CUDNN_INCLUDE_DIR cudnn.h)
find_library(CUDNN_LIBRARY cudnn)
target_include_directories(inner PRIVATE ${CUDNN_INCLUDE_DIR})
target_link_libraries(inner PRIVATE ${CUDNN_LIBRARY})"""


def test_a_library_that_only_a_static_target_links(bench, project):
    cudnn = make_cudnn(bench.home / "sdk/cudnn")
    project(STATIC_WITH_CUDNN, f"-DCMAKE_PREFIX_PATH={cudnn}")
    assert bench.ask("fix", "--want", "cudnn", status=0)["fix"] is None
    bench.configure("-DCUDNN_LIBRARY=/nowhere/libcudnn.so")
    assert bench.fix("--want", "cudnn") == [f"-DCUDNN_LIBRARY={cudnn}/lib/libcudnn.so"]


def test_of_two_toolkits_the_one_with_the_linked_libraries_stays(bench, project):
    partial = make_toolkit(bench.home / "sdk/cuda-13.0", "13.0", without=("cublas",))
    project("find_package(CUDAToolkit)\ntarget_link_libraries(w CUDA::cublas)", f"-DCUDAToolkit_ROOT={bench.toolkit()}")
    bench.configure("-UCUDAToolkit_ROOT", "-UCUDA_TOOLKIT_ROOT_DIR")
    bench.configure(f"-DCUDAToolkit_ROOT={partial}")
    assert f"-DCUDAToolkit_ROOT={bench.toolkit()}" in bench.diagnose()["fix"]["argv"]
