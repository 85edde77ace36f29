"""The plain diagnosis of projects that have no profile, and of ROCm builds."""

import json

import pytest

from doctor import diagnose
from probes.scan import scan
from tests.support.installs import write
from tests.support.workstation import ids, states, validate

NVCC = "CMAKE_CUDA_COMPILER:FILEPATH=/usr/local/cuda-12.4/bin/nvcc"
LANGUAGE = (NVCC, "CMAKE_CUDA_FLAGS_DEBUG:STRING=-g")
HIP = "CMAKE_HIP_COMPILER:FILEPATH=/opt/rocm-6.4.1/lib/llvm/bin/clang++"
TORCH = ("Torch_DIR:PATH=/opt/libtorch/share/cmake/Torch", "TORCH_LIBRARY:FILEPATH=/opt/libtorch/lib/libtorch.so")


@pytest.fixture
def lone(tmp_path):
    """The diagnosis of a cache from another machine."""

    def run(*lines, want=(), project="app"):
        usual = f"""# This is the CMakeCache file.
//Flags used by the CXX compiler during DEBUG builds.
CMAKE_CXX_FLAGS_DEBUG:STRING=-g
CMAKE_PROJECT_NAME:STATIC={project}
{project}_SOURCE_DIR:STATIC=/elsewhere/app
CMAKE_CACHEFILE_DIR:INTERNAL=/elsewhere/app/build
CMAKE_HOME_DIRECTORY:INTERNAL=/elsewhere/app
CMAKE_NUMBER_OF_MAKEFILES:INTERNAL=9
CMAKE_ROOT:INTERNAL=/usr/share/cmake
"""
        write(tmp_path / "CMakeCache.txt", usual + "\n".join(lines) + "\n\n")
        return validate(diagnose(tmp_path / "CMakeCache.txt", want=list(want)), "diagnosis")

    return run


def project(machine, text, *arguments):
    write(machine.source / "CMakeLists.txt", f"cmake_minimum_required(VERSION 3.21)\nproject(app NONE)\n{text}")
    machine.configure(*arguments)


def overrides(report):
    return [word for finding in report["findings"] for word in finding["overrides"]]


@pytest.mark.parametrize(
    ("lines", "flag"),
    [
        (["USE_GPU:BOOL=OFF", "USE_CUDA:BOOL=OFF"], "USE_CUDA"),
        (["USE_GPU:BOOL=ON", "APP_ENABLE_CUDA:BOOL=OFF"], "APP_ENABLE_CUDA"),
        (["APP_ENABLE_GPU:BOOL=OFF"], "APP_ENABLE_GPU"),
        (["//Use OpenCL", "USE_GPU:BOOL=OFF"], None),
        (["USE_GPU:BOOL=ON", "OpenCL_LIBRARY:FILEPATH=/usr/lib/libOpenCL.so"], None),
        (["APP_CLANG_CUDA:BOOL=OFF", "APP_GPU:BOOL=OFF"], "APP_GPU"),
        (["APP_CUDA_GRAPHS:BOOL=OFF", "APP_TEST_CUDA:BOOL=OFF", "APP_WEBGPU:BOOL=OFF"], None),
        (["APP_CUBLAS:BOOL=OFF"], "APP_CUBLAS"),
        (["APP_CUBLAS:UNINITIALIZED=ON"], None),
        (["LIB_CUDA:BOOL=OFF", "lib_SOURCE_DIR:STATIC=/elsewhere/lib", "APP_USE_CUDA:BOOL=OFF"], "APP_USE_CUDA"),
        (["VENDORED_USE_CUDA:BOOL=OFF"], None),
        (["//Use CUDA", "XY_CUDA:BOOL=OFF"], "XY_CUDA"),
        (["CONTROL_MODE:STRING=cuda"], None),
    ],
)
def test_guess_of_the_switch(lone, lines, flag):
    assert lone(*lines)["features"]["cuda"]["flag"] == flag


@pytest.mark.parametrize(
    ("lines", "arguments"),
    [
        (["APP_CUDA:BOOL=OFF"], ["-DAPP_CUDA=ON"]),
        (["APP_DISABLE_CUDA:BOOL=ON"], ["-DAPP_DISABLE_CUDA=OFF"]),
        (["ENGINE:STRING=CPU", "ENGINE-STRINGS:INTERNAL=CPU;CUDA"], ["-DENGINE=CUDA"]),
        (["//One of cpu, cuda", "BACKEND:STRING=cpu"], ["-DBACKEND=cuda"]),
        (["WITH_GPU:BOOL=OFF", "GPU_API:STRING=cuda"], ["-DWITH_GPU=ON"]),
    ],
)
def test_a_switch_that_is_off_gets_an_untried_command(lone, lines, arguments):
    fix = lone(*lines, want=["cuda"])["fix"]
    assert fix["argv"][5:] == arguments
    assert fix["verified"] is None
    assert "not tried" in fix["notes"][0]


@pytest.mark.parametrize("beside", [[], ["GPU_API:STRING=other"], ["CMAKE_CUDA_COMPILER:FILEPATH=NOTFOUND"]])
def test_a_weak_guess_is_no_command(lone, beside):
    report = lone("USE_GPU:BOOL=OFF", *beside, want=["cuda"])
    assert (report["fix"], overrides(report)) == (None, ["-DUSE_GPU=ON"])


def test_a_library_gets_its_parent_too(lone):
    fix = lone("USE_CUDA:BOOL=OFF", "USE_NCCL:BOOL=OFF", want=["nccl"])["fix"]
    assert fix["argv"][5:] == ["-DUSE_CUDA=ON", "-DUSE_NCCL=ON"]


def test_a_local_guess_is_left_to_fix(machine):
    project(machine, 'option(APP_CUDA "" OFF)\nif(APP_CUDA)\n  message(FATAL_ERROR "never")\nendif()\n')
    report = machine.diagnose("--want", "cuda")
    assert (report["fix"], overrides(report)) == (None, ["-DAPP_CUDA=ON"])
    done = machine.doctor("fix", machine.build, "--want", "cuda", "--json")
    assert (done.returncode, json.loads(done.stdout)["fix"]) == (1, None)
    assert "never" in done.stdout


def test_a_string_option_that_is_only_compared(machine):
    project(machine, 'if(NOT BACKEND)\n  set(BACKEND cpu)\nendif()\nif(BACKEND STREQUAL "cuda")\nendif()\n')
    assert overrides(machine.diagnose("--want", "cuda")) == ["-DBACKEND=cuda"]


def test_an_option_set_for_a_project_that_is_not_added(machine):
    project(machine, 'set(LIB_USE_CUDA OFF CACHE BOOL "Use CUDA" FORCE)\n')
    assert machine.diagnose()["features"]["cuda"]["flag"] is None


@pytest.mark.parametrize(
    ("lines", "state"),
    [
        (LANGUAGE, "on"),
        ([NVCC], "unknown"),  # check_language() alone
        ([*LANGUAGE, "USE_CUDA:BOOL=OFF", "gone_LIB_DEPENDS:STATIC=general;CUDA::cudart;"], "unknown"),
        (["lib_LIB_DEPENDS:STATIC=general;CUDA::cuda_driver;"], "on"),
        (["CUDA_ADDITIONAL_CLEAN_FILES:INTERNAL=/b/app_generated_k.cu.o.depend"], "on"),
        (["CMAKE_CUDA_COMPILER:FILEPATH=NOTFOUND"], "off"),
    ],
)
def test_state_of_cuda(lone, lines, state):
    report = lone(*lines)
    assert (states(report)["cuda"], ids(report)) == (state, [])


def test_a_library_found_under_another_name_is_not_called_off(lone):
    assert states(lone(*LANGUAGE, "DNN:FILEPATH=/usr/lib/libcudnn.so"))["cudnn"] == "unknown"


def test_a_detail_of_a_switch_that_is_off_is_no_warning(lone):
    assert ids(lone("APP_CUDA:BOOL=OFF", "APP_CUDA_NCCL:BOOL=ON"), "warning") == []
    assert ids(lone("USE_CUDA:BOOL=OFF", "USE_NCCL:BOOL=ON"), "warning") == ["no-effect"]


def test_a_flag_that_a_parent_sets_as_a_plain_variable_is_no_error(lone):
    assert ids(lone(*LANGUAGE, "APP_CUDA:BOOL=ON", want=["LIB_CUDA"])) == []
    assert ids(lone("APP_CUDA:BOOL=OFF", want=["LIB_CUDA"])) == ["flag-unknown"]


def test_libtorch_for_the_cpu(lone):
    assert ids(lone(*TORCH, want=["cuda", "cudnn"])) == ["torch-without-cuda"]
    assert ids(lone(*TORCH), "note") == ["torch-without-cuda"]
    assert ids(lone(*TORCH, "hip_DIR:PATH=/opt/rocm/lib/cmake/hip"), "note") == ["not-judged"]


def test_no_line_joins_two_toolkits(lone):
    libraries = ("CUDAToolkit_NVCC_EXECUTABLE:FILEPATH=/usr/local/cuda/bin/nvcc",)
    libraries += ("CUDA_CUDART:FILEPATH=/usr/local/cuda-12.4/lib64/libcudart.so",)
    report = lone("CMAKE_CUDA_COMPILER:FILEPATH=/usr/bin/nvcc", LANGUAGE[1], *libraries)
    assert (report["features"]["cuda"]["version"], report["features"]["cuda"]["detail"]) == (None, "/usr")
    assert ids(report, "warning") == ["toolkits-mixed"]
    assert lone(*LANGUAGE, *libraries)["findings"] == []


def test_the_version_of_a_subproject_is_not_shown(machine):
    write(machine.source / "lib/CMakeLists.txt", "project(lib VERSION 2.0.4 LANGUAGES NONE)\n")
    project(machine, "add_subdirectory(lib)\n")
    assert machine.diagnose()["project"]["version"] is None


def test_a_rocm_build(lone):
    report = lone(HIP, "USE_HIP:BOOL=ON", "USE_CUDA:BOOL=OFF", "USE_GPU:BOOL=ON", "USE_NCCL:BOOL=ON")
    rocm = {"state": "on", "flag": "USE_HIP", "version": "6.4.1", "detail": "/opt/rocm-6.4.1"}
    assert report["features"]["rocm"] == rocm
    assert [finding["id"] for finding in report["findings"]] == ["not-judged"]
    assert ids(lone(HIP, "USE_CUDA:BOOL=OFF", want=["cudnn"])) == ["feature-unavailable"]


def test_no_rocm_row_unless_the_build_has_or_wants_it(lone):
    assert "rocm" not in lone("USE_HIP:BOOL=OFF")["features"]
    assert "rocm" not in lone(HIP, "CMAKE_HIP_PLATFORM:STRING=nvidia")["features"]
    assert lone("USE_HIP:BOOL=OFF", want=["hip"])["features"]["rocm"]["detail"] == "USE_HIP=OFF"


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("Torch", ["USE_CUDA:BOOL=OFF", "USE_ROCM:BOOL=ON", "CUDA_TOOLKIT_INCLUDE:PATH=CUDA_TOOLKIT_INCLUDE-NOTFOUND"]),
        ("paddle", ["WITH_GPU:BOOL=OFF", "WITH_ROCM:BOOL=ON", "WITH_NCCL:STRING=OFF"]),
    ],
)
@pytest.mark.parametrize("want", [[], ["cudnn"], ["nccl"], ["rocm"]])
def test_a_rocm_build_with_a_profile_is_not_told_to_turn_cuda_on(lone, name, lines, want):
    lines = (*lines, "hip_DIR:PATH=/opt/rocm/lib/cmake/hip")
    report = lone(*lines, project=name, want=want)
    assert states(report)["rocm"] == "on"
    assert want in (["cudnn"], ["nccl"]) or not ids(report) + ids(report, "warning")
    assert not any(flag in json.dumps(report) for flag in ("USE_CUDA=ON", "WITH_GPU=ON", "ROCM=OFF"))


def test_a_hip_language_that_was_skipped(machine):
    root = machine.home / "envs/amd"
    write(root / "lib/cmake/hip-lang/hip-lang-config-version.cmake", 'set(PACKAGE_VERSION "6.3.42")')
    write(root / "lib/amdgcn/bitcode/ocml.bc")
    write(root / "bin/clang++")
    (root / "bin/clang++").chmod(0o755)
    assert scan(machine.env).hip_compilers == ((f"{root}/bin/clang++", str(root), "6.3", f"{root}/lib/amdgcn/bitcode"),)
    text = 'option(USE_HIP "" OFF)\nif(USE_HIP)\n  include(CheckLanguage)\n  check_language(HIP)\nendif()\n'
    project(machine, text, "-DUSE_HIP=ON", "-DCMAKE_HIP_COMPILER:FILEPATH=NOTFOUND")
    report = machine.diagnose()
    assert (ids(report), states(report)["rocm"], report["fix"]) == (["feature-off"], "off", None)
    assert f"-DCMAKE_HIP_COMPILER={root}/bin/clang++" in overrides(report)
