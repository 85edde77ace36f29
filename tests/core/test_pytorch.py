"""The same for a project that decides as PyTorch does."""

import shlex

import pytest

from tests.support.installs import make_cudnn, make_nccl, write
from tests.support.workstation import ids, states

ALL_ON = {"cuda": "on", "cudnn": "on", "nccl": "on", "distributed": "on"}


@pytest.fixture(autouse=True)
def checkout(machine):
    machine.check_out("like-pytorch")


@pytest.fixture
def healthy(machine, cuda):
    cudnn, nccl = make_cudnn(machine.home / "sdk/cudnn"), make_nccl(machine.home / "sdk/nccl")
    return [
        f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}",
        "-DTORCH_CUDA_ARCH_LIST=8.0",
        f"-DCUDNN_ROOT={cudnn}",
        f"-DNCCL_ROOT={nccl}",
        "-DUSE_SYSTEM_NCCL=ON",
    ]


def test_healthy_build_gets_the_table_and_one_line(machine, healthy):
    machine.configure("-GNinja", *healthy)
    report = machine.diagnose()
    assert (states(report), report["findings"]) == (ALL_ON, [])
    assert machine.doctor(machine.build).stdout.endswith("  distributed   on\n\nNothing is wrong.\n")


def test_deliberate_cpu_build_is_healthy(machine, healthy):
    machine.configure(*healthy, "-DUSE_CUDA=0", "-DUSE_DISTRIBUTED=0")
    report = machine.diagnose()
    assert ids(report) + ids(report, "warning") == []


def test_forced_off_sticks_for_every_link_of_the_chain(machine, healthy):
    machine.configure("-DUSE_SYSTEM_NCCL=ON")
    assert ids(machine.diagnose(), "warning") == ["forced-off"]
    machine.configure(*healthy[:2])
    before, after = machine.cure()
    assert ids(before) == ["forced-off"]
    assert states(after) == ALL_ON


def test_cudnn_too_old_stays_cached(machine, healthy):
    old = make_cudnn(machine.home / "sdk/cudnn-7", "7.6.5", "10.2")
    machine.configure(*healthy, f"-DCUDNN_ROOT={old}", ok=False)
    assert ids(machine.cure()[0]) == ["library-too-old"]


def test_missing_submodule_falls_back_to_an_installed_nccl(machine, healthy):
    machine.configure(*healthy[:-1], ok=False)
    before, _ = machine.cure()
    assert ids(before) == ["bundled-missing"]


def test_bundled_nccl_is_healthy_and_reads_no_root(machine, healthy):
    write(machine.source / "third_party/nccl/nccl/Makefile")
    machine.configure(*healthy[:-1])
    report = machine.diagnose()
    assert (ids(report), ids(report, "warning"), report["features"]["nccl"]["detail"]) == ([], ["no-effect"], "bundled")
    assert machine.cure("--want", "USE_SYSTEM_NCCL")[1]["features"]["nccl"]["version"] == "2.26.5"


@pytest.mark.parametrize("gate", ["USE_CUDA", "USE_CUDA;USE_DISTRIBUTED"])
def test_distributed_gates_the_backend_in_every_version(machine, healthy, gate):
    top = machine.source / "CMakeLists.txt"
    top.write_text(top.read_text().replace('"Use NCCL" ON "USE_CUDA OR USE_ROCM"', f'"Use NCCL" ON "{gate}"'))
    machine.configure(*healthy, "-DUSE_DISTRIBUTED=OFF")
    assert ids(machine.diagnose()) == []
    before, after = machine.cure("--want", "nccl")
    assert (states(before)["nccl"], ids(before), states(after)) == ("off", ["parent-off"], ALL_ON)


@pytest.mark.parametrize(
    ("given", "cured"), [("8.0;12.0", "8.0;9.0+PTX"), ("3.5 8.6+PTX", "8.6+PTX"), ("90", "9.0"), ("ampere", "8.0;8.6")]
)
def test_architecture_list(machine, healthy, given, cured):
    machine.configure(*healthy, f"-DTORCH_CUDA_ARCH_LIST={given}")
    machine.cure()
    assert machine.cached("TORCH_CUDA_ARCH_LIST") == cured


def test_autodetection_with_no_gpu_is_a_warning(machine, healthy):
    machine.configure(*healthy, "-UTORCH_CUDA_ARCH_LIST")
    assert ids(machine.diagnose(), "warning") == ["architectures-guessed"]
    machine.cure("--gpu", "t4")
    assert machine.cached("TORCH_CUDA_ARCH_LIST") == "7.5"


def test_a_malformed_exported_list_beats_any_argument(machine, healthy):
    machine.env["TORCH_CUDA_ARCH_LIST"] = "7.5,8.6"
    machine.configure(*healthy, ok=False)
    before, _ = machine.cure()
    assert [step["kind"] for step in before["steps"]] == ["environment", "configure"]
    assert machine.env["TORCH_CUDA_ARCH_LIST"] == machine.cached("TORCH_CUDA_ARCH_LIST") == "7.5;8.6"


def test_plain_cmake_keeps_its_library_whatever_is_exported_later(machine, healthy):
    machine.configure(*healthy)
    machine.env |= {"NCCL_ROOT": str(make_nccl(machine.home / "sdk/other", "2.21.5")), "USE_KINETO": "0"}
    report = machine.diagnose()
    assert (ids(report), ids(report, "warning")) == ([], ["setting-ignored"])


@pytest.mark.parametrize("runs", [["OFF"], ["OFF", "ON"]])
def test_nccl_comes_back_with_cuda(machine, healthy, runs):
    for value in runs:
        machine.configure(*healthy, f"-DUSE_CUDA={value}")
    assert states(machine.cure("--want", "cuda")[1]) == ALL_ON


def test_nccl_that_the_user_turned_off_stays_off(machine, healthy):
    machine.configure(*healthy, "-DUSE_CUDA=OFF", "-DUSE_NCCL=OFF")
    assert states(machine.cure("--want", "cuda")[1])["nccl"] == "off"


def test_a_static_library_that_no_install_has(machine, healthy):
    machine.configure(*healthy, "-DUSE_STATIC_NCCL=ON", ok=False)
    report = machine.diagnose()
    assert (ids(report), report["fix"]) == (["library-incomplete"], None)
    machine.configure(*report["findings"][0]["overrides"])
    assert states(machine.diagnose()) == ALL_ON


@pytest.mark.parametrize("argument", ["-DUSE_TENSORRT=ON", "-DMPI_HOME=/opt/mpi"])
def test_an_option_that_was_turned_on_and_dropped(machine, healthy, argument):
    machine.configure(*healthy, argument)
    report = machine.diagnose()
    assert (ids(report), report["fix"]) == (["option-dropped"], None)
    machine.configure(*shlex.split(report["findings"][0]["help"].partition("configure with")[2]))
    assert ids(machine.diagnose()) == []


def test_cufile_that_was_asked_for_waits_for_its_install(machine, healthy):
    machine.configure(*healthy, "-DUSE_CUFILE=ON", ok=False)
    report = machine.diagnose()
    assert (ids(report), report["fix"]) == (["toolkit-incomplete"], None)
    machine.cure("--want", "USE_CUFILE=OFF")


def test_cufile_that_is_only_a_default_is_given_up(machine, healthy):
    top = machine.source / "CMakeLists.txt"
    top.write_text(top.read_text().replace('"Use cuFile" OFF', '"Use cuFile" ON'))
    machine.configure(*healthy, ok=False)
    assert states(machine.cure()[1]) == ALL_ON
    assert machine.cached("USE_CUFILE") == "OFF"


def test_no_gcc_is_new_enough(machine, healthy):
    top = machine.source / "CMakeLists.txt"
    check = 'enable_language(CXX)\nmessage(FATAL_ERROR "GCC-99.1 or newer is required")\ninclude(CMakeDep'
    top.write_text(top.read_text().replace("include(CMakeDep", check))
    machine.configure(*healthy, ok=False)
    report = machine.diagnose()
    assert ("compiler-too-old" in ids(report), report["fix"]) == (True, None)


def test_the_old_name_for_architectures_is_cleared(machine, healthy):
    write(
        machine.source / "cmake/public/utils.cmake", "set(TORCH_CUDA_ARCH_LIST TORCH_CUDA_ARCH_LIST ${CUDA_ARCH_NAME})"
    )
    machine.configure(*healthy, "-DCUDA_ARCH_NAME=Ampere")
    assert ids(machine.cure()[0]) == ["flag-misspelt"]
    assert machine.cached("CUDA_ARCH_NAME") is None


def test_exported_words_that_only_other_projects_take(machine, healthy):
    machine.env |= {"TORCH_CUDA_ARCH_LIST": "native", "TORCH_NVCC_FLAGS": "-O2 -gencode arch=compute_35,code=sm_35"}
    machine.configure(*healthy, "-UTORCH_CUDA_ARCH_LIST")
    machine.cure("--gpu", "t4")
    assert (machine.env["TORCH_CUDA_ARCH_LIST"], machine.env["TORCH_NVCC_FLAGS"]) == ("7.5", "-O2")
