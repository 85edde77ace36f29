import shutil

import pytest

from probes.torches import inspect_torch
from tests.frontends.steps import finding, provided, succeed
from tests.support.installs import SITE_PACKAGES, make_toolkit, write
from tests.support.workstation import ids

ABI = "-D_GLIBCXX_USE_CXX11_ABI"


@pytest.fixture
def app(machine):
    machine.check_out("torch-app")
    return machine


def make_torch(app, prefix, cxx11_abi=True, cuda=None):
    stand_in = app.source / "stand-in"
    write(prefix / "include/c10/core/Device.h", (stand_in / "Device.h").read_text())
    write(prefix / "share/cmake/Torch/TorchConfig.cmake", (stand_in / "TorchConfig.cmake").read_text())
    write(prefix / "version.py", f"raise SystemExit('imported')\n__version__ = '2.5.1'\ncuda: str = {cuda!r}\n")
    code = write(prefix / "lib/c10.cpp", "#include <c10/core/Device.h>\nc10::Device::Device(const std::string&) {}\n")
    flags = ("-shared", "-fPIC", f"{ABI}={int(cxx11_abi)}", f"-I{prefix}/include")
    succeed(app, ["c++", *flags, code, "-o", prefix / "lib/libc10.so"])
    if cuda:
        shutil.copy(prefix / "lib/libc10.so", prefix / "lib/libc10_cuda.so")
        write(prefix / "share/cmake/Caffe2/public/cuda.cmake", "find_package(CUDA REQUIRED)\n")
    return prefix


def breaks_at_link(app):
    return "undefined reference" in app.run(["cmake", "--build", app.build]).stderr


@pytest.mark.parametrize(("cxx11_abi", "flags"), [(True, f"-O1 {ABI}=0"), (False, "-O1")])
def test_the_other_abi(app, cxx11_abi, flags):
    app.configure(f"-DCMAKE_PREFIX_PATH={make_torch(app, app.home / 'torch', cxx11_abi)}", f"-DCMAKE_CXX_FLAGS={flags}")
    assert breaks_at_link(app)
    assert ids(app.cure()[0]) == ["torch-abi-mismatch"]
    assert app.cached("CMAKE_CXX_FLAGS") == f"-O1 {ABI}={int(cxx11_abi)}"


def test_an_abi_that_the_project_sets_has_no_command(app):
    listfile = app.source / "CMakeLists.txt"
    write(listfile, listfile.read_text() + f"target_compile_options(app PRIVATE {ABI}=0)\n")
    app.configure(f"-DCMAKE_PREFIX_PATH={make_torch(app, app.home / 'torch')}")
    report = app.diagnose()
    assert report["fix"] is None
    assert finding(report, "torch-abi-mismatch")["because"][1]["line"] == len(listfile.read_text().splitlines())


def test_the_active_environments_torch_and_a_toolkit_of_its_major_in_one_command(app, cuda):
    make_toolkit(app.home / "sdk/cuda-13.0", "13.0")
    make_torch(app, app.home / "venv" / SITE_PACKAGES / "torch", cuda="12.1")
    app.configure(ok=False)
    assert (ids(report := app.diagnose()), report["fix"]) == (["torch-not-found"], None)
    app.env["VIRTUAL_ENV"] = str(app.home / "venv")
    before, after = app.cure()
    assert (ids(before), after["features"]["cuda"]["version"]) == (["torch-not-found"], "12.4")


def test_another_cuda_major_is_an_error_only_where_the_right_one_is_installed(app):
    newer = make_toolkit(app.home / "sdk/cuda-13.0", "13.0")
    app.configure(
        f"-DCMAKE_PREFIX_PATH={make_torch(app, app.home / 'torch', cuda='12.4')}", f"-DCUDA_TOOLKIT_ROOT_DIR={newer}"
    )
    report = app.diagnose()
    assert not ids(report)
    assert "cuda-toolkit=12.4" in finding(report, "torch-cuda-mismatch")["help"]
    for version in ("12.4", "12.8"):
        make_toolkit(app.home / f"sdk/cuda-{version}", version)
    before, after = app.cure()
    assert (ids(before), after["features"]["cuda"]["version"]) == (["torch-cuda-mismatch"], "12.4")


def test_a_new_torch_dir_keeps_the_old_libraries(app):
    old, new = make_torch(app, app.home / "old", cxx11_abi=False), make_torch(app, app.home / "new")
    app.configure(f"-DTorch_DIR={old}/share/cmake/Torch")
    app.configure(f"-DTorch_DIR={new}/share/cmake/Torch")
    assert breaks_at_link(app)
    assert ids(app.cure()[0]) == ["torch-mixed"]


def test_a_torch_for_the_cpu_is_healthy_until_cuda_is_wanted(app, cuda):
    app.configure(f"-DCMAKE_PREFIX_PATH={make_torch(app, app.home / 'torch')}")
    assert app.diagnose()["findings"] == []
    report = app.diagnose("--want", "cuda")
    assert "torch-without-cuda" in ids(report)
    assert report["fix"] is None


@pytest.mark.slow
def test_a_real_wheel_with_the_other_abi(app):
    app.env["VIRTUAL_ENV"] = str(provided("TORCH_CPU_VENV"))
    torch = inspect_torch(str(next(provided("TORCH_CPU_VENV").glob("lib/*/site-packages/torch"))))
    assert (torch.has_cuda, torch.cxx11_abi) == (False, True)
    app.isolation = []
    app.configure(ok=False)
    app.cure()
    app.configure(f"-DCMAKE_CXX_FLAGS={ABI}=0")
    assert breaks_at_link(app)
    app.cure()
    assert succeed(app, [app.build / "app"]) == "cpu:0\n"


@pytest.mark.slow
def test_a_real_wheel_for_cuda_12_with_a_real_toolkit(app):
    """The wheel is torch 2.6.0 for CUDA 12.4, which is known to have the old ABI."""
    venv, lab = provided("TORCH_CUDA_VENV"), provided("LAB")
    torch = inspect_torch(str(next(venv.glob("lib/*/site-packages/torch"))))
    assert (torch.version, torch.cuda, torch.cxx11_abi) == ("2.6.0+cu124", "12.4", False)
    app.env |= {"VIRTUAL_ENV": str(venv), "PATH": "/usr/bin:/bin"}
    app.isolation = []
    app.configure(ok=False)
    succeed(app, app.doctor("fix", app.build, "--search", lab / "envs").stdout)
    report = app.diagnose()
    assert (report["features"]["cuda"]["version"], ids(report)) == ("12.4", [])


def test_the_oldest_cuda_that_the_installed_torch_takes(app, cuda):
    make_toolkit(app.home / "sdk/cuda-12.8", "12.8")
    torch = make_torch(app, app.home / "torch", cuda="12.6")
    floor = 'if(CUDA_VERSION VERSION_LESS 12.6)\nmessage(FATAL_ERROR "PyTorch requires CUDA 12.6 or above.")\nendif()\n'
    write(torch / "share/cmake/Caffe2/public/cuda.cmake", "find_package(CUDA REQUIRED)\n" + floor)
    app.configure(f"-DCMAKE_PREFIX_PATH={torch}", f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", ok=False)
    assert ids(app.cure()[0]) == ["toolkit-too-old"]
    assert app.cached("CUDA_VERSION") == "12.8"
