"""The same for a project that decides as Paddle does. Each cure also compiles a file that includes the headers."""

import pytest

from tests.support.elf import write_shared_object
from tests.support.installs import make_cudnn, make_nccl, make_neuware, make_toolkit, write
from tests.support.workstation import ids, states


@pytest.fixture(autouse=True)
def checkout(machine):
    machine.check_out("like-paddle")


@pytest.fixture
def nccl(machine):
    return make_nccl(machine.home / "sdk/nccl")


@pytest.fixture
def gpu(machine, cuda):
    cudnn = make_cudnn(machine.home / "sdk/cudnn")
    return [f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", "-DCUDA_ARCH_NAME=Ampere", f"-DCUDNN_ROOT={cudnn}"]


def test_header_not_found(machine, gpu, nccl):
    machine.configure(*gpu, ok=False)
    before, after = machine.cure()
    assert (ids(before), states(after)["nccl"]) == (["library-not-found"], "on")


def test_header_found_and_never_given_to_the_compiler(machine, gpu, nccl):
    machine.configure(*gpu, f"-DNCCL_ROOT={nccl}")
    assert "nccl.h" in machine.run(["cmake", "--build", machine.build]).stderr
    assert ids(machine.cure()[0]) == ["header-not-on-path"]


def test_cpath_also_gives_it_to_the_compiler(machine, gpu, nccl):
    machine.env["CPATH"] = f"{nccl}/include"
    machine.configure(*gpu, f"-DNCCL_ROOT={nccl}")
    assert ids(machine.diagnose()) == []


def test_so_do_the_users_own_flags(machine, gpu, nccl):
    machine.configure(*gpu, f"-DNCCL_ROOT={nccl}", f"-DCMAKE_CXX_FLAGS=-I{nccl}/include")
    assert ids(machine.diagnose()) == []


def test_forced_off_is_told_from_the_users_own(machine, gpu, nccl):
    machine.configure(*gpu, "-DWITH_NCCL=OFF", f"-DNCCL_ROOT={nccl}")
    assert ids(machine.diagnose()) == []
    machine.configure("-DWITH_NCCL=ON", "-DWITH_GPU=OFF")
    machine.configure("-DWITH_GPU=ON")
    assert ids(machine.cure()[0]) == ["forced-off"]


def test_gpu_default_is_frozen_by_a_conda_root(machine, nccl):
    conda = make_toolkit(machine.home / "envs/cuda", layout="conda")
    make_cudnn(machine.home / "venv", "9.1.0", wheel=True)
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={conda}")
    _, after = machine.cure("--gpu", "8.9")
    assert [states(after)[name] for name in ("cuda", "cudnn", "nccl")] == ["on"] * 3
    assert machine.cached("CUDA_ARCH_BIN") == "89"


def test_flags_borrowed_from_pytorch(machine, gpu, nccl):
    machine.configure("-DWITH_GPU=OFF", "-DUSE_CUDA=ON", "-DUSE_CUDNN=ON", "-DUSE_NCCL=ON")
    before, after = machine.cure()
    assert (ids(before)[:2], states(after)["nccl"]) == (["flag-misspelt"] * 2, "on")
    assert machine.cached("USE_CUDNN") is None


def test_options_that_copied_distribute_are_cleared(machine):
    machine.configure("-DWITH_GPU=OFF")
    machine.cure("--want", "distributed")
    assert machine.cached("WITH_RPC") == "ON"


def test_cmake_4_has_no_command_when_no_other_is_installed(machine):
    top = machine.source / "CMakeLists.txt"
    top.write_text(top.read_text().replace("CMP0026 NEW", "CMP0026 OLD"))
    if int(machine.run(["cmake", "--version"]).stdout.split()[2][0]) < 4:
        pytest.skip("needs CMake 4")
    machine.configure("-DWITH_GPU=OFF", ok=False)
    report = machine.diagnose()
    assert ids(report) == ["cmake-too-new"]
    assert report["fix"] is None or report["fix"]["argv"][0] != "cmake"


def test_mlu_needs_neuware_in_its_one_place_and_no_gpu(machine, gpu):
    machine.configure(*gpu, "-DWITH_NCCL=OFF", "-DWITH_CNCL=ON")
    elsewhere = make_neuware(machine.home / "sdk/neuware")
    report = machine.diagnose()
    assert report["fix"] is None
    assert (
        f"ln -s {elsewhere} /usr/local/neuware" in next(f for f in report["findings"] if "neuware" in f["id"])["help"]
    )
    make_neuware(machine.sysroot / "usr/local/neuware")
    assert "wishes-conflict" in ids(machine.diagnose("--want", "cuda"))
    _, after = machine.cure()
    assert [states(after)[name] for name in ("cuda", "mlu", "cncl")] == ["off", "on", "on"]


@pytest.mark.parametrize("moved_by_user", [True, False])
def test_cupti_of_the_last_toolkit_is_cleared(machine, gpu, cuda, moved_by_user):
    first = make_toolkit(machine.home / "first", "13.0", without=["cublas"])
    for toolkit in (first, cuda):
        write(toolkit / "include/cupti.h")
    machine.configure(*gpu, "-DWITH_NCCL=OFF", f"-DCUDA_TOOLKIT_ROOT_DIR={first}")
    if moved_by_user:
        machine.configure(*gpu)
    assert ids(machine.cure()[0]) == ["toolkits-mixed" if moved_by_user else "toolkit-incomplete"]
    assert machine.cached("CUPTI_INCLUDE_DIR") == f"{cuda}/include"


def test_another_device_gives_way_only_where_cuda_is_meant(machine, gpu):
    machine.configure("-DWITH_GPU=ON", "-DWITH_ROCM=ON", "-DWITH_NCCL=OFF", ok=False)
    report = machine.diagnose()
    assert (ids(report), report["fix"]) == (["options-conflict"], None)
    machine.configure(*gpu, ok=False)
    assert ids(machine.cure()[0]) == ["options-conflict"]
    assert machine.cached("WITH_ROCM") == "OFF"


def test_tensorrt_dropped_after_a_warning(machine, gpu):
    machine.configure(*gpu, "-DWITH_NCCL=OFF", "-DWITH_TENSORRT=ON")
    report = machine.diagnose()
    assert (ids(report), report["fix"]) == (["library-not-found"], None)
    write(machine.home / "sdk/trt/include/NvInfer.h")
    write(
        machine.home / "sdk/trt/include/NvInferVersion.h", "#define NV_TENSORRT_MAJOR 8\n#define NV_TENSORRT_MINOR 6\n"
    )
    write_shared_object(machine.home / "sdk/trt/lib/libnvinfer.so")
    assert states(machine.cure()[1])["tensorrt"] == "on"


def test_the_packages_architectures_follow_the_builds(machine, gpu):
    machine.configure(*gpu, "-DWITH_NCCL=OFF", "-DCUDA_ARCH_NAME=Manual", "-DCUDA_ARCH_BIN=70")
    assert ids(machine.diagnose()) == []
    machine.configure("-DCUDA_ARCH_BIN=75")
    assert ids(machine.cure()[0]) == ["architectures-stale"]
    assert ids(machine.cure("--gpu", "8.9")[0]) == ["gpu-not-covered"]
    assert machine.cached("COMPILED_CUDA_ARCHS") == "75;89"


def test_an_option_that_needs_a_feature_turns_it_on(machine):
    machine.configure("-DWITH_GPU=OFF", "-DWITH_BRPC_RDMA=ON", ok=False)
    before, after = machine.cure()
    assert (ids(before), states(after)["distributed"]) == (["options-conflict"], "on")


@pytest.mark.parametrize("distribute", ["ON", "OFF"])
def test_mpi_that_is_left_out_without_an_error(machine, distribute):
    machine.configure("-DWITH_GPU=OFF", "-DWITH_MPI=ON", f"-DWITH_DISTRIBUTE={distribute}")
    report = machine.diagnose()
    assert ids(report) and report["fix"] is None
    prefix = machine.home / "sdk/openmpi"
    write(prefix / "include/mpi.h")
    write_shared_object(prefix / "lib/libmpi.so")
    for wrapper in ("mpicc", "mpicxx"):
        write(prefix / "bin" / wrapper, "#!/bin/sh", executable=True)
    assert states(machine.cure()[1])["mpi"] == "on"


def test_mpi_can_be_given_up_after_it_was_forced_off(machine):
    machine.configure("-DWITH_GPU=OFF", "-DWITH_MPI=ON", "-DWITH_DISTRIBUTE=ON")
    machine.configure("-DWITH_MPI=OFF")
    assert ids(machine.diagnose()) == []


def test_a_program_that_the_end_of_the_configure_needs_is_named_at_once(machine, gpu):
    write(machine.source / "python/CMakeLists.txt", "find_program(PATCHELF_EXECUTABLE patchelf REQUIRED)")
    write(machine.sysroot / "usr/bin/apt-get")
    machine.configure(*gpu, "-DWITH_GPU=ON", "-DWITH_ROCM=ON", "-DWITH_NCCL=OFF", ok=False)
    report = machine.diagnose()
    assert report["fix"] is None
    assert report["steps"][0]["command"].endswith("apt-get install patchelf")
    write(machine.bin / "patchelf", "#!/bin/sh", executable=True)
    assert ids(machine.cure()[0]) == ["options-conflict"]


def test_a_failed_download_is_named_and_has_no_command(machine):
    archive = machine.source / "third_party/lapack/Linux/lapack.tar.gz"
    address = f'set(LAPACK_URL "file://{machine.home}/gone/{archive.name}" CACHE STRING "")'
    write(
        machine.source / "cmake/third_party.cmake",
        f"{address}\nfile(DOWNLOAD ${{LAPACK_URL}} {archive} EXPECTED_MD5 0)",
    )
    machine.configure("-DWITH_GPU=OFF", ok=False)
    report = machine.diagnose()
    assert (ids(report), report["steps"]) == (["download-failed"], [])
