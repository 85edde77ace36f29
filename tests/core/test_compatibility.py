"""Will it compile and run? And what a project without a profile still gets."""

import re
import sys
import types

import pytest

from doctor import diagnose
from doctor.rules import host_compiler
from probes.compilers import identify
from tests.support.installs import make_nccl, make_toolkit, write
from tests.support.workstation import ids, manual_examples, states


@pytest.fixture
def solver(machine, cuda):
    machine.check_out("plain-gpu")
    return ["-DSOLVER_USE_CUDA=ON", f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}"]


@pytest.fixture
def caffe(machine, cuda):
    machine.check_out("like-caffe")
    return [f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", "-DCUDA_ARCH_NAME=Pascal", "-DUSE_CUDNN=OFF"]


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_a_flag_that_is_on_is_not_taken_for_its_feature(machine, solver, generator):
    machine.configure("-G", generator, *solver, "-DSOLVER_USE_NCCL=ON")
    report = machine.diagnose()
    assert states(report) == {"cuda": "on", "cudnn": "off", "nccl": "off"}
    assert (ids(report), report["fix"]) == (["feature-off"], None)
    assert "cmake-doctor why SOLVER_USE_NCCL" in report["findings"][0]["help"]
    top = machine.source / "CMakeLists.txt"
    top.write_text(top.read_text().replace('"Use NCCL" OFF', '"Use NCCL" ON'))
    by_default = machine.diagnose()
    assert (ids(by_default), ids(by_default, "warning")) == ([], ["no-effect"])


def test_library_for_another_cuda_in_any_project(machine, solver):
    old = make_nccl(machine.home / "sdk/nccl-cu11", "2.14.3", cuda="11.2")
    make_nccl(machine.home / "sdk/nccl-cu12")
    machine.configure(*solver, "-DSOLVER_USE_NCCL=ON", f"-DCMAKE_PREFIX_PATH={old}")
    before, after = machine.cure()
    assert (ids(before), after["features"]["nccl"]["version"]) == (["cuda-mismatch"], "2.26.5")


def test_misspelt_unused_and_undeclared_flags_are_told_apart(machine, solver):
    machine.configure(*solver, "-DSOLVER_LOGING=ON", "-DWITH_COFFEE=ON", "-DSOLVER_READ_BUT_NEVER_DECLARED=ON")
    report = machine.diagnose()
    assert (ids(report), ids(report, "warning")) == (["flag-misspelt"], ["flag-unused"])
    assert "SOLVER_LOGGING" in report["findings"][0]["title"]


def test_driver_below_the_floor_moves_to_an_older_toolkit(machine, caffe):
    machine.configure(*caffe)
    assert ids(machine.diagnose("--driver", "535.54"), "note")[0] == "driver-older"
    report = machine.diagnose("--driver", "470.82")
    assert (ids(report), report["fix"]) == (["driver-too-old"], None)
    older = make_toolkit(machine.home / "sdk/cuda-11.8", "11.8")
    _lift_gcc_limit(older, 99)
    assert machine.cure("--driver", "470.82")[1]["features"]["cuda"]["version"] == "11.8"


def test_this_machines_driver_counts_unless_the_target_is_another(machine, caffe):
    write(machine.sysroot / "proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  470.82.01\n")
    machine.configure(*caffe)
    assert ids(machine.diagnose()) == ["driver-too-old"]
    assert ids(machine.diagnose("--gpu", "6.1")) == []


def test_card_that_the_toolkit_dropped(machine, caffe):
    machine.configure(*caffe)
    report = machine.diagnose("--gpu", "3.5")
    assert (ids(report), report["fix"]) == (["gpu-unsupported"], None)


def test_card_that_the_build_leaves_out(machine, caffe):
    machine.configure(*caffe)
    assert ids(machine.cure("--gpu", "h100")[0]) == ["gpu-not-covered"]
    assert machine.cached("CUDA_ARCH_BIN") == "60 61 90"


def _lift_gcc_limit(toolkit, newest):
    header = next(toolkit.glob("targets/*/include/crt/host_config.h"))
    header.write_text(re.sub(r"__GNUC__ > \d+", f"__GNUC__ > {newest}", header.read_text()))


def test_host_compiler_too_new(machine, caffe, cuda):
    host = identify(str(machine.bin / "cc"))
    if host is None or host.family != "gcc":
        pytest.skip("needs gcc")
    _lift_gcc_limit(cuda, 4)
    machine.configure(*caffe)
    assert "host-compiler" in ids(machine.diagnose())
    for name in ("gcc", "g++"):
        write(machine.bin / f"{name}-4", f'#!/bin/sh\nexec {name} "$@"\n', executable=True)
    assert machine.cure()[0]["fix"]["argv"][5:] == [f"-DCUDA_HOST_COMPILER={machine.bin}/g++-4"]


def test_host_compiler_check_that_the_user_lifted(machine, caffe, cuda):
    _lift_gcc_limit(cuda, 4)
    machine.configure(*caffe, "-DCUDA_NVCC_FLAGS=-allow-unsupported-compiler")
    assert ids(machine.diagnose()) == []


def test_loader_would_take_another_copy(machine, caffe):
    linked, other = make_nccl(machine.home / "sdk/new"), make_nccl(machine.home / "sdk/old", "2.18.1")
    machine.configure(*caffe, "-DUSE_NCCL=ON", f"-DCMAKE_PREFIX_PATH={linked}")
    machine.env["LD_LIBRARY_PATH"] = f"{other}/lib"
    warning = machine.diagnose()["findings"][0]
    assert warning["id"] == "loader-picks-other"
    machine.configure(*warning["overrides"])
    assert machine.run(["cmake", "--build", machine.build]).returncode == 0
    assert ids(machine.diagnose(), "warning") == []
    ask = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).library_versions())"
    assert machine.run([sys.executable, "-c", ask, machine.build / "src/caffe/libcaffe.so"]).stdout == "22605\n"


def test_the_manuals_example_profile_cures_its_project(machine, solver, monkeypatch):
    example = types.ModuleType("solver")
    exec(manual_examples("Add a project")[0], vars(example))
    monkeypatch.setattr("doctor.projects.registry.PROFILES", (example,))
    make_nccl(machine.home / "sdk/nccl")
    machine.configure("-DSOLVER_USE_NCCL=ON")
    assert machine.run(diagnose(machine.build, env=machine.env)["fix"]["argv"]).returncode == 0
    assert states(diagnose(machine.build, env=machine.env)) == {"cuda": "on", "cudnn": "off", "nccl": "on"}


def test_the_manuals_example_check_gives_its_command(machine, monkeypatch):
    names = dict(vars(host_compiler))
    exec(manual_examples("Add a check")[0], names)
    monkeypatch.setattr("doctor.rules.registry.RULES", (names["fast_math"],))
    write(machine.source / "CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p NONE)")
    machine.configure("-GNinja", "-DCMAKE_CUDA_FLAGS=-g --fast-math")
    assert diagnose(machine.build, env=machine.env)["fix"]["argv"][-1] == "-DCMAKE_CUDA_FLAGS=-g --use_fast_math"
