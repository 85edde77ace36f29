"""GPU architectures in any project, wherever they were set."""

import shlex

import pytest

from doctor.projects.architectures import CMakeList, Code, TorchList
from tests.support.installs import make_toolkit, write
from tests.support.workstation import ids

EACH = """
foreach(arch ${%s})
  list(APPEND CUDA_NVCC_FLAGS -gencode arch=compute_${arch},code=sm_${arch})
endforeach()"""
OWN_ENTRY = 'set(RING_SMS "70" CACHE STRING "")' + EACH % "RING_SMS"
DOTTED_ENTRY = 'set(CARDS "7.0" CACHE STRING "")\nstring(REPLACE "." "" plain "${CARDS}")' + EACH % "plain"
DEFAULT_LIST = "if(NOT GPU_ARCHS)\n  set(GPU_ARCHS 30 70)\nendif()" + EACH % "GPU_ARCHS"
ONE_OR_FIXED = """if(CUDA_ARCH)
  list(APPEND CUDA_NVCC_FLAGS -arch=sm_${CUDA_ARCH})
else()
  list(APPEND CUDA_NVCC_FLAGS -gencode arch=compute_30,code=sm_30 -gencode arch=compute_52,code=sm_52)
endif()"""
OWN_FLAGS = 'set(RING_GENCODE "" CACHE STRING "")\nlist(APPEND CUDA_NVCC_FLAGS ${RING_GENCODE})'
HARD_CODED = "set(archs 60 80)" + EACH % "archs"


def configure(machine, cuda, body, *arguments):
    top = "cmake_minimum_required(VERSION 3.10)\nproject(ring CXX)\nfind_package(CUDA REQUIRED)\n"
    write(machine.source / "CMakeLists.txt", f"{top}{body}\ncuda_add_library(ring kernel.cu)\n")
    write(machine.source / "kernel.cu")
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", *arguments)


def take_advice(machine, *arguments):
    """The findings, and the command without its directories."""
    report = machine.diagnose(*arguments)
    done = machine.run(["sh", "-c", report["fix"]["command"] + " >&2 && export -p"])
    assert done.returncode == 0, done.stderr
    machine.env = dict(word.partition("=")[::2] for word in shlex.split(done.stdout) if "=" in word)
    assert ids(machine.diagnose(*arguments)) == []
    return ids(report), [word for word in report["fix"]["argv"] if word.startswith(("-D", "-U"))]


@pytest.mark.parametrize(
    ("body", "given", "gpu", "finding", "edit"),
    [
        (OWN_ENTRY, "-DRING_SMS=35;90a", None, "architecture-unsupported", "-DRING_SMS=90a"),
        (OWN_ENTRY, "-DRING_SMS=8.6", None, "architecture-invalid", "-DRING_SMS=86"),
        (OWN_ENTRY, "-DRING_SMS=sm_86", None, "architecture-invalid", "-DRING_SMS=86"),
        (OWN_ENTRY, "-DRING_SMS=75,86", None, "architecture-invalid", "-DRING_SMS=75;86"),
        (OWN_ENTRY, "-DRING_SMS=75 86", None, "architecture-invalid", "-DRING_SMS=75;86"),
        (OWN_ENTRY, "-DRING_SMS=80", "orin", "gpu-not-covered", "-DRING_SMS=80;87"),
        (DOTTED_ENTRY, "-DCARDS=3.5;7.5", "a100", "architecture-unsupported", "-DCARDS=7.5;8.0"),
        (DEFAULT_LIST, "-GNinja", None, "architecture-unsupported", "-DGPU_ARCHS=70"),
        (ONE_OR_FIXED, "-DCMAKE_BUILD_TYPE=Release", "8.6", "architecture-unsupported", "-DCUDA_ARCH=86"),
        ("", "-DCUDA_NVCC_FLAGS=-O2;-arch=sm_8.6", None, "architecture-invalid", "-DCUDA_NVCC_FLAGS=-O2;-arch=sm_86"),
        (
            OWN_FLAGS,
            "-DRING_GENCODE=-gencode;arch=compute_35,code=sm_35",
            "t4",
            "architecture-unsupported",
            "-DRING_GENCODE=-gencode=arch=compute_75,code=sm_75",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_command_sets_the_entry_that_decides(machine, cuda, body, given, gpu, finding, edit):
    configure(machine, cuda, body, given)
    assert take_advice(machine, *(["--gpu", gpu] if gpu else [])) == ([finding], [edit])


def test_what_does_not_reach_nvcc_is_no_fault(machine, cuda):
    unused = ("-DOLD_CUDA_ARCHS=35", "-DOLD_FLAGS=-arch=sm_35", "-DCUDA_NVCC_FLAGS_DEBUG=-arch=sm_35")
    configure(machine, cuda, DOTTED_ENTRY, "-DCARDS=8.6", *unused)
    assert ids(machine.diagnose("--gpu", "8.9")) == []


@pytest.mark.parametrize(("value", "left"), [("-arch=sm_35", None), ("-O2 -gencode arch=compute_35,code=sm_35", "-O2")])
def test_flags_in_the_environment(machine, cuda, value, left):
    configure(machine, cuda, OWN_ENTRY)
    machine.env["NVCC_APPEND_FLAGS"] = value
    assert take_advice(machine) == (["architecture-unsupported"], [])
    assert machine.env.get("NVCC_APPEND_FLAGS") == left


def test_hard_coded_list_needs_an_edit_or_a_toolkit_that_has_it(machine):
    configure(machine, make_toolkit(machine.home / "sdk/cuda-13.0", "13.0"), HARD_CODED)
    report = machine.diagnose()
    assert (ids(report), report["fix"]) == (["architecture-unsupported"], None)
    assert "CMakeLists.txt:4 to sm_80, or install CUDA 12.9" in report["findings"][0]["help"]
    older = make_toolkit(machine.home / "sdk/cuda-12.4")
    assert take_advice(machine)[1] == [f"-DCUDA_TOOLKIT_ROOT_DIR={older}"]


@pytest.mark.parametrize("project", ["like-caffe", "like-paddle"])
def test_arch_bin_that_outlived_a_configure_gets_manual(machine, cuda, project):
    machine.check_out(project)
    stop = write(machine.home / "stop.cmake", 'if(STOP)\nmessage(FATAL_ERROR "")\nendif()\n')
    given = (f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", "-DCUDA_ARCH_BIN=8.6")
    machine.configure(*given, f"-DCMAKE_PROJECT_INCLUDE={stop}", "-DSTOP=ON", "-DWITH_GPU=ON", ok=False)
    text = machine.doctor(machine.build, "--json").stdout
    assert "CUDA_ARCH_BIN counts only with CUDA_ARCH_NAME=Manual" in text


def test_arch_bin_that_is_wanted_gets_manual(machine, cuda):
    machine.check_out("like-caffe")
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", "-DCUDA_ARCH_NAME=Pascal", "-DCUDA_ARCH_BIN=8.6")
    assert machine.cached("CUDA_ARCH_BIN") is None
    machine.cure("--want", "CUDA_ARCH_BIN=8.6")
    assert (machine.cached("CUDA_ARCH_NAME"), machine.cached("CUDA_ARCH_BIN")) == ("Manual", "8.6")


@pytest.mark.parametrize(
    ("code", "runs", "does_not"),
    [
        (Code(80), (80, 86, 89), (75, 87, 90)),
        (Code(87), (87,), (89,)),
        (Code(80, ptx=True), (80, 87, 120), (75,)),
        (Code(90, "a", ptx=True), (90,), (100,)),
        (Code(100, "a"), (100,), (103,)),
        (Code(100, "f", ptx=True), (100, 103, 107), (110, 120)),
        (Code(101), (101, 110), (103,)),
    ],
)
def test_which_cards_code_runs_on(code, runs, does_not):
    assert [gpu for gpu in (*runs, *does_not) if code.runs_on(gpu)] == list(runs)


@pytest.mark.parametrize(
    ("setting", "given", "written", "is_valid"),
    [
        (CMakeList(), "75-virtual;90a;100f-real", "75-virtual;90a;100f-real", True),
        (CMakeList(), "7.5,sm_90a", "75;90a", False),
        (CMakeList(), "Ampere", "80;86", False),
        (TorchList(), "Ampere 9.0a+PTX", "8.0;8.6;9.0a+PTX", True),
        (TorchList(), "Ada+PTX;Ampere+Tegra;Blackwell", "8.7;8.9+PTX;10.0;12.0", True),
        (TorchList(), "7.5,8.6+PTX", "7.5;8.6+PTX", False),
    ],
)
def test_settings_are_written_as_they_were_meant(setting, given, written, is_valid):
    read = setting.read(lambda _: given, "12.9")
    assert (setting.write(read)[0].value, not read.invalid) == (written, is_valid)
