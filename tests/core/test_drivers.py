"""What the driver makes of a build: PTX, compat/, JetPack, and machines whose files do not tell."""

import pytest

from tests.support.elf import write_shared_object
from tests.support.installs import link, write
from tests.support.workstation import ids


@pytest.fixture
def caffe(machine, cuda):
    machine.check_out("like-caffe")
    architectures = ("-DCUDA_ARCH_NAME=Manual", "-DCUDA_ARCH_BIN=80", "-DCUDA_ARCH_PTX=80")
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", "-DUSE_CUDNN=OFF", *architectures)
    return machine


def test_ptx_covers_a_card_only_if_the_driver_compiles_it(caffe):
    assert ids(caffe.diagnose("--gpu", "h100", "--driver", "550.54")) == []
    assert ids(caffe.cure("--gpu", "h100", "--driver", "535.183.01")[0]) == ["gpu-not-covered"]
    assert caffe.cached("CUDA_ARCH_BIN") == "80 90"
    beyond = caffe.diagnose("--gpu", "12.0", "--driver", "535.183.01")
    assert (ids(beyond), beyond["fix"]) == (["gpu-not-covered"], None)


def test_compat_counts_when_it_is_there_is_loaded_and_suits_the_card(caffe, cuda):
    def errors(card="a100"):
        report = caffe.diagnose("--gpu", card, "--driver", "470.82")
        return ids(report), str(report["findings"])

    (cuda / "compat").mkdir()
    assert errors()[0] == ["driver-too-old"]
    write_shared_object(cuda / "compat/libcuda.so.550.54.15", soname="libcuda.so.1")
    link(cuda / "compat/libcuda.so.1", cuda / "compat/libcuda.so.550.54.15")
    assert "first in LD_LIBRARY_PATH" in errors()[1]
    caffe.env["LD_LIBRARY_PATH"] = str(cuda / "compat")
    assert errors()[0] == errors("h100")[0] == []
    assert "consumer card" in errors("RTX 3090")[1]


def test_jetpack_is_judged_by_its_release_and_not_by_its_drivers_number(caffe):
    write(caffe.sysroot / "proc/device-tree/compatible", "nvidia,tegra234\0")
    write(caffe.sysroot / "proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX Open Kernel Module  540.4.0\n")
    release = write(caffe.sysroot / "etc/nv_tegra_release", "# R36 (release), REVISION: 4.0, GCID: 1\n")
    report = caffe.diagnose()
    assert (ids(report), "driver-older" in ids(report, "note")) == ([], False)
    write(release, "# R36 (release), REVISION: 2.0, GCID: 1\n")
    assert ids(caffe.diagnose()) == ["gpu-not-covered"]
    write(release, "# R35 (release), REVISION: 4.1, GCID: 1\n")
    assert ids(caffe.diagnose()) == ["driver-too-old"]


def test_wsl_says_what_was_not_checked_and_takes_the_card_that_the_configure_saw(caffe):
    assert "gpu-not-checked" not in ids(caffe.diagnose(), "note")
    (caffe.sysroot / "usr/lib/wsl/lib").mkdir(parents=True)
    assert "the GPU and the driver were not checked" in caffe.doctor(caffe.build).stdout
    assert "gpu-not-checked" not in ids(caffe.diagnose("--gpu", "a100"), "note")
    caffe.configure("-DCUDA_gpu_detect_output:INTERNAL=7.5")
    report = caffe.diagnose()
    assert (ids(report), "the driver was not checked" in str(report)) == (["gpu-not-covered"], True)
