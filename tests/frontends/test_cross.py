import json
import shutil
from pathlib import Path

import pytest

from probes.cpus import this_cpu
from probes.elf import read_elf
from tests.frontends.steps import PASCAL, finding, succeed
from tests.support.elf import write_shared_object
from tests.support.installs import make_nccl, make_toolkit, write
from tests.support.workstation import ids, states

CROSS_GCC = shutil.which("aarch64-linux-gnu-gcc")


@pytest.fixture
def cross(machine):
    if not shutil.which("aarch64-linux-gnu-g++") or this_cpu() == "aarch64":
        pytest.skip("needs an aarch64 cross compiler")
    machine.check_out("like-caffe")
    machine.target = machine.home.parent / "rootfs"
    machine.target.mkdir()
    return machine


def toolchain(machine, *more, processor="aarch64"):
    lines = [
        "set(CMAKE_SYSTEM_NAME Linux)",
        f"set(CMAKE_SYSTEM_PROCESSOR {processor})" * bool(processor),
        f"set(CMAKE_C_COMPILER {CROSS_GCC})",
        "set(board ${CMAKE_CURRENT_LIST_DIR}/../rootfs)",
        "set(CMAKE_FIND_ROOT_PATH ${board})",
        *more,
    ]
    return "-DCMAKE_TOOLCHAIN_FILE=" + str(write(machine.home / "aarch64.cmake", "\n".join(lines)))


def add_target(toolkit):
    """What NVIDIA's cross packages add to a toolkit of this machine."""
    donor = make_toolkit(toolkit.with_name("donor"), cpu="aarch64")
    shutil.move(donor / "targets/sbsa-linux", toolkit / "targets/aarch64-linux")
    shutil.rmtree(donor)
    return toolkit


def built_for(machine):
    return read_elf(str(machine.build / "src/caffe/libcaffe.so")).cpu


@pytest.mark.parametrize("processor", ["aarch64", "arm", ""])
def test_no_command_rather_than_a_library_for_this_machine(cross, cuda, processor):
    make_nccl(cross.home / "sdk/nccl")
    cross.configure(toolchain(cross, processor=processor), f"-DCUDA_TOOLKIT_ROOT_DIR={add_target(cuda)}", PASCAL)
    report = cross.diagnose("--want", "nccl")
    assert report["fix"] is None
    said = json.dumps(report["findings"])
    assert f"built for {this_cpu()}, and this build is for aarch64" in said
    assert "pip install" not in said


def test_the_sysroots_library_is_chosen_over_a_newer_one_for_this_machine(cross, cuda):
    make_nccl(cross.home / "sdk/nccl")
    make_nccl(cross.target / "opt/nccl", "2.18.3", cpu="aarch64")
    cross.env["CUDA_TOOLKIT_ROOT"] = str(add_target(cuda))
    cross.configure(toolchain(cross), f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", PASCAL)
    report = cross.diagnose()
    assert (states(report)["cuda"], ids(report)) == ("on", [])
    _, after = cross.cure("--want", "nccl")
    assert (after["features"]["nccl"]["version"], built_for(cross)) == ("2.18.3", "aarch64")


def test_a_toolkit_with_the_targets_libraries_is_chosen(cross, cuda):
    make_toolkit(cross.home / "sdk/cuda-12.8", "12.8")
    add_target(cuda)
    on_board = make_toolkit(cross.target / "usr/local/cuda-12.6", "12.6", cpu="aarch64")
    write_shared_object(on_board / "bin/nvcc", cpu="aarch64")
    cross.configure(toolchain(cross, "set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)"), PASCAL)
    _, after = cross.cure("--want", "cuda")
    assert (states(after)["cuda"], after["features"]["cuda"]["version"], built_for(cross)) == ("on", "12.4", "aarch64")


def test_a_toolkit_for_this_machine_has_no_command_until_the_targets_libraries_are_added(cross, cuda):
    cross.configure(f"-DCMAKE_C_COMPILER={CROSS_GCC}", f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", PASCAL)
    assert cross.run(["cmake", "--build", cross.build]).returncode
    report = cross.diagnose()
    assert (ids(report), report["fix"]) == (["wrong-cpu"], None)
    add_target(cuda)
    assert ids(cross.cure()[0]) == ["wrong-cpu"]
    assert built_for(cross) == "aarch64"


def test_no_command_while_the_cross_compiler_lacks_its_cxx_part(cross, cuda):
    alone = cross.home / "toolchain/bin" / Path(CROSS_GCC).resolve().name
    alone.parent.mkdir(parents=True)
    shutil.copy(CROSS_GCC, alone)
    (cross.home / "toolchain/lib").symlink_to("/usr/lib")
    (cross.home / "toolchain/aarch64-linux-gnu").symlink_to("/usr/aarch64-linux-gnu")
    cross.env["CUDA_TOOLKIT_ROOT"] = str(add_target(cuda))
    cross.configure(toolchain(cross, f"set(CMAKE_C_COMPILER {alone})"), f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", PASCAL)
    report = cross.diagnose()
    assert report["fix"] is None
    assert "g++" in finding(report, "host-compiler")["help"]


def test_no_command_for_what_the_toolchain_file_sets(cross, cuda):
    make_nccl(cross.target / "usr", cpu="aarch64")
    file = toolchain(cross, 'set(USE_NCCL OFF CACHE BOOL "" FORCE)')
    cross.configure(file, f"-DCUDA_TOOLKIT_ROOT_DIR={add_target(cuda)}", PASCAL)
    report = cross.diagnose("--want", "nccl")
    assert report["fix"] is None
    assert finding(report, "toolchain-overrules")["because"][0]["line"] == 6
    cross.configure("-DUSE_NCCL=ON")
    assert cross.cached("USE_NCCL") == "OFF"


def test_replay_binds_no_library_for_this_machine(cross):
    search = "find_library(EXTRA_LIBRARY extra REQUIRED)\ntarget_link_libraries(caffe PRIVATE ${EXTRA_LIBRARY})\n"
    listfile = cross.source / "src/caffe/CMakeLists.txt"
    write(listfile, listfile.read_text() + search)
    write_shared_object(cross.home / "extra/lib/libextra.so", soname="libextra.so")
    cross.configure(toolchain(cross), "-DCPU_ONLY=ON", ok=False)
    assert cross.doctor("fix", cross.build).stdout == ""
    write_shared_object(cross.home / "extra-arm/lib/libextra.so", soname="libextra.so", cpu="aarch64")
    succeed(cross, cross.doctor("fix", cross.build).stdout.strip() + f" && cmake --build {cross.build}")
    assert built_for(cross) == "aarch64"


def test_a_jetson_is_not_sent_to_packages_for_servers(machine, cuda):
    machine.check_out("like-caffe")
    write(machine.sysroot / "etc/nv_tegra_release", "# R36 (release), REVISION: 3.0\n")
    write(machine.sysroot / "proc/device-tree/compatible", "nvidia,p3737-0000\0nvidia,tegra234\0")
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", "-DCUDA_ARCH_NAME=Manual", "-DCUDA_ARCH_BIN=87")
    report = machine.diagnose("--want", "nccl")
    assert report["fix"] is None
    assert finding(report, "library-not-found")["help"].startswith("JetPack has no NCCL")
