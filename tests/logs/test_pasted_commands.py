"""A real build fails, and the command that `explain` prints for its log is pasted into a shell."""

import tarfile

import pytest

from tests.support.installs import make_nccl, make_toolkit, write
from tests.support.pip import offline_pip


@pytest.fixture
def pip_user(machine):
    """A package that needs C++17 and asks for less, and an environment with no index."""
    machine.check_out("pip-kernels")
    write(machine.source / "check.cpp", "#if __cplusplus < 201703L\n#error kernels require C++17\n#endif\n")
    with (machine.source / "CMakeLists.txt").open("a") as listfile:
        listfile.write(
            'set(CMAKE_CXX_STANDARD 11 CACHE STRING "")\nenable_language(CXX)\nadd_library(check check.cpp)\n'
        )
    write(machine.bin / "pip", f'#!/bin/sh\nexec {offline_pip(machine)} "$@"\n', executable=True)
    return machine


def failure_of(machine, command):
    done = machine.run(["sh", "-c", f"{command} 2>&1"])
    assert done.returncode, done.stdout
    return done.stdout


def paste(machine, printed, then="true"):
    command = printed.partition("then rebuild:\n\n")[2].partition("\n\n")[0]
    assert command, printed
    done = machine.run(["sh", "-ec", f"{command}\n{then}"])
    assert done.returncode == 0, printed + done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("target", ["pip-kernels", "./project"])
def test_the_pip_command_installs_the_package(pip_user, target):
    write(pip_user.source / "PKG-INFO", "Metadata-Version: 2.1\nName: pip-kernels\nVersion: 1.2.0\n")
    if target == "pip-kernels":
        with tarfile.open(pip_user.home / "pip_kernels-1.2.0.tar.gz", "w:gz") as archive:
            archive.add(pip_user.source, "pip_kernels-1.2.0")
        pip_user.env["PIP_FIND_LINKS"] = str(pip_user.home)
    log = failure_of(pip_user, f"pip install --no-build-isolation {target}")
    printed = pip_user.doctor("explain", input=log).stdout
    assert ("<SOURCE_DIR>" in printed) == (target == "./project")
    program = pip_user.site / "kernels/kernels-info"
    assert "label=plain" in paste(pip_user, printed.replace("<SOURCE_DIR>", target), then=program)


def test_the_command_for_a_build_gets_it_nccl(machine):
    machine.check_out("like-caffe")
    cuda = make_toolkit(machine.home / "sdk/cuda-12.4")
    nccl = make_nccl(machine.home / "sdk/nccl-2.26")
    options = " ".join([*machine.isolation, f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", "-DCUDA_ARCH_NAME=Pascal"])
    log = failure_of(machine, f"cmake -S {machine.source} -B {machine.build} {options} -DUSE_NCCL=ON")
    printed = machine.doctor("explain", "--build", machine.build, input=log).stdout
    assert "error[nccl-not-found]" in printed
    assert "Built target caffe" in paste(machine, printed, then=f"cmake --build {machine.build}")
    assert machine.cached("NCCL_LIBRARIES").startswith(str(nccl))
    assert machine.diagnose()["features"]["nccl"]["state"] == "on"
