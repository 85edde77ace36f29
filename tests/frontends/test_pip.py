import json
import shutil
import tarfile
from pathlib import Path

import pytest

from doctor.fix.frontends.pip_build import split_arguments
from doctor.fix.frontends.pip_command import pip_fix
from tests.frontends.steps import printed_command, provided, succeed
from tests.support.installs import make_toolkit, write
from tests.support.pip import borrowing_venv, offline_pip
from tests.support.workstation import ids

GIVEN = "-DKERNELS_FAST_MATH=ON '-DKERNELS_LABEL=my build'"


@pytest.fixture
def user(machine):
    machine.check_out("pip-kernels")
    machine.pip = f"{offline_pip(machine)} install --no-build-isolation"
    return machine


def installed(user):
    return succeed(user, [user.site / "kernels/kernels-info"]).strip()


def install_from_archive(user, arguments):
    """As from an index: pip unpacks the sources in a directory of its own, and deletes it."""
    write(user.source / "PKG-INFO", "Metadata-Version: 2.1\nName: pip-kernels\nVersion: 1.2.0\n")
    (user.home / "index").mkdir()
    with tarfile.open(user.home / "index/pip_kernels-1.2.0.tar.gz", "w:gz") as archive:
        archive.add(user.source, "pip_kernels-1.2.0")
    user.env["PIP_FIND_LINKS"] = str(user.home / "index")
    succeed(user, f'CMAKE_ARGS="{arguments}" {user.pip} --config-settings=build-dir={user.build} pip-kernels')


def test_a_checkout_is_rebuilt_with_the_earlier_arguments(user, cuda):
    succeed(
        user,
        f'CMAKE_ARGS="{GIVEN} -DCUDAToolkit_ROOT={cuda}" '
        f"{user.pip} --config-settings=build-dir={user.build} {user.source}",
    )
    assert installed(user) == "cuda=0 fast=1 label=my build"
    assert not ids(user.diagnose())
    assert user.doctor("fix", user.build, "--want", "cuda", "--preset").returncode == 2
    refused = user.doctor("fix", user.build, "--want", "cuda", "--apply")
    assert (refused.returncode, user.cached("KERNELS_CUDA")) == (1, "OFF")
    command = refused.stdout
    shutil.rmtree(user.build)
    succeed(user, command)
    assert installed(user) == "cuda=12040 fast=1 label=my build"
    assert user.diagnose("--want", "cuda")["fix"] is None


def test_a_package_from_an_index_is_rebuilt_although_its_sources_are_gone(user):
    install_from_archive(user, "-DKERNELS_FAST_MATH=ON")
    assert not Path(user.cached("CMAKE_HOME_DIRECTORY")).exists()
    assert [(one["id"], one["severity"]) for one in user.diagnose()["findings"]] == [("feature-off", "note")]
    assert user.diagnose("--want", "cuda")["fix"] is None
    assert "-DKERNELS_LABEL=x" in user.diagnose("--want", "KERNELS_LABEL=x")["fix"]["env"]["CMAKE_ARGS"]

    make_toolkit(user.home / "sdk/cuda-12.4")
    user.env["CMAKE_ARGS"] = GIVEN
    fix = user.diagnose("--want", "cuda")["fix"]
    assert fix["argv"][-3:] == ["--no-binary", "pip-kernels", "pip-kernels==1.2.0"]
    succeed(user, printed_command(user, user.build, "--want", "cuda"))
    assert installed(user) == "cuda=12040 fast=1 label=my build"


def test_a_cache_alone_gives_the_pip_command_with_places_to_fill_in(user, cuda):
    install_from_archive(user, "")
    saved = shutil.move(user.build / "CMakeCache.txt", user.home / "saved.txt")
    shutil.rmtree(user.build)
    report = user.diagnose("--want", "cuda", path=saved)
    assert report["local"] is False
    assert report["fix"]["placeholders"] == ["<CUDA_DIR>", "<NVCC>"]
    command = printed_command(user, saved, "--want", "cuda")
    succeed(user, command.replace("<CUDA_DIR>", str(cuda)).replace("<NVCC>", f"{cuda}/bin/nvcc"))
    assert installed(user).startswith("cuda=12040")


def test_a_configure_that_failed_on_a_partial_toolkit(user, cuda):
    partial = make_toolkit(user.home / "sdk/cuda-13.0", "13.0", without=("cublas",))
    listfile = user.source / "CMakeLists.txt"
    write(listfile, listfile.read_text().replace("CUDA::cudart", "CUDA::cudart CUDA::cublas"))
    with pytest.raises(AssertionError, match="CUDA::cublas"):
        install_from_archive(user, f"-DKERNELS_CUDA=ON -DCUDAToolkit_ROOT={partial}")
    succeed(user, printed_command(user, user.build))
    assert installed(user).startswith("cuda=12040")


def test_a_hand_made_skbuild_flag_is_not_pip(machine):
    machine.check_out("pip-kernels")
    machine.configure("-DSKBUILD=ON")
    assert machine.doctor("fix", machine.build, "--want", "KERNELS_FAST_MATH").stdout.split()[0].endswith("cmake")


def test_the_backend_reads_back_every_argument():
    arguments = ["-DA=x y", "-DB=it's", '-DC="q"', "-DD=C:\\dir", "-DE=a;b", "-DF=$HOME `x`", "-UCUDA_*"]
    assert split_arguments(pip_fix(arguments, ["."], ()).env["CMAKE_ARGS"]) == arguments


@pytest.mark.slow
def test_a_real_source_distribution(machine):
    """Building it takes an hour, so the backend is told to build one small target. What it configured must hold."""
    archive, lab = provided("LLAMA_CPP_PYTHON_SDIST"), provided("LAB")
    machine.env |= {"PATH": "/usr/bin:/bin", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(archive.parent)}
    machine.env |= {"SKBUILD_CMAKE_TARGETS": "build_info", "SKBUILD_INSTALL_COMPONENTS": "none"}
    machine.env["PIP_CONFIG_FILE"] = "/dev/null"
    venv = borrowing_venv(machine)
    pip = f"{venv}/bin/python -m pip install --no-build-isolation --no-deps --config-settings=build-dir={machine.build}"
    succeed(machine, f"{pip} llama-cpp-python")
    wishes = ("--want", "cuda", "--gpu", "8.6", "--search", lab / "envs")
    succeed(machine, printed_command(machine, machine.build, *wishes))
    report = json.loads(machine.doctor(machine.build, *wishes, "--json").stdout)
    assert (report["features"]["cuda"]["state"], ids(report)) == ("on", [])
    assert "-DGGML_USE_CUDA" in (machine.build / "build.ninja").read_text()
