import shutil
import subprocess
import sys

import pytest

from probes.pythons import inspect_python, lacks_module
from tests.frontends.steps import finding, provided, succeed
from tests.support.installs import write
from tests.support.workstation import ids

VERSION = "{}.{}".format(*sys.version_info)
PADDLE_MODULES = ("pip", "numpy", "wheel", "google/protobuf")
# What the three projects do about Python, added to the fixtures that decide their GPU flags.
IMPORT = """
foreach(module {})
  execute_process(COMMAND ${{{}}} -c "import ${{module}}" COMMAND_ERROR_IS_FATAL ANY)
  string(TOUPPER ${{module}} upper)
  set(PY_${{upper}} found CACHE STRING "")
endforeach()
"""
PADDLE = """
option(WITH_PYTHON "Bindings" ON)
find_package(PythonInterp ${PY_VERSION} REQUIRED)
find_package(PythonLibs REQUIRED)
""" + IMPORT.format("pip numpy wheel google.protobuf", "PYTHON_EXECUTABLE")
PYTORCH = "find_package(Python REQUIRED COMPONENTS Interpreter)" + IMPORT.format(
    "yaml typing_extensions", "Python_EXECUTABLE"
)


def make_venv(directory, modules=(), python=sys.executable):
    subprocess.run([python, "-m", "venv", "--without-pip", directory], check=True)
    site = next(directory.glob("lib/python*/site-packages"))
    for module in modules:
        write(site / module / "__init__.py")
    return directory / "bin/python"


def check_out(machine, project, listfile, code):
    python = inspect_python(sys.executable, {})
    if not (python and python.include_dir and python.library):
        pytest.skip("needs a Python with headers and a shared library")
    machine.check_out(project)
    write(machine.source / listfile, code)
    top = machine.source / "CMakeLists.txt"
    write(top, top.read_text().replace("add_subdirectory(", f"include({listfile})\nadd_subdirectory(", 1))
    return f"-DPYTHON_INCLUDE_DIR={python.include_dir}", f"-DPYTHON_LIBRARY={python.library}"


def test_a_missing_module_and_then_the_environment_that_has_it(machine):
    check_out(machine, "like-pytorch", "cmake/Dependencies.cmake", PYTORCH)
    bare = make_venv(machine.home / "bare", ["typing_extensions"])
    machine.configure("-DUSE_CUDA=OFF", f"-DPython_EXECUTABLE={bare}", ok=False)
    report = machine.diagnose()
    assert (ids(report), report["fix"]) == (["python-module-missing"], None)
    assert report["steps"][0]["command"] == f"{bare} -m ensurepip && {bare} -m pip install pyyaml"
    make_venv(machine.home / "whole", ["yaml", "typing_extensions"])
    machine.env["VIRTUAL_ENV"] = str(machine.home / "whole")
    machine.cure()

    shutil.rmtree(machine.home / "whole")
    assert not ids(machine.diagnose())
    machine.configure(ok=False)
    assert ids(machine.diagnose()) == ["python-not-found"]


def test_headers_and_library_of_another_python(machine):
    own = check_out(machine, "like-paddle", "cmake/external/python.cmake", PADDLE)
    python = make_venv(machine.home / "venv", PADDLE_MODULES)
    other = write(machine.home / "other/include/python3.7m/patchlevel.h", '#define PY_VERSION "3.7.16"\n').parent
    write(other / "Python.h")
    machine.configure(f"-DPYTHON_EXECUTABLE={python}", f"-DPYTHON_INCLUDE_DIR={other}", own[1], "-DPY_VERSION=3.8")
    before, after = machine.cure()
    assert ids(before) == ["python-mismatch"]
    assert f"-DPYTHON_INCLUDE_DIR={machine.cached('PYTHON_INCLUDE_DIR')}" == own[0]
    assert VERSION in finding(after, "python-not-as-requested")["title"]

    machine.configure("-DPY_VERSION=3.99", ok=False)
    assert (ids(report := machine.diagnose()), report["fix"]) == (["python-too-old"], None)


def test_missing_modules_are_installed_first(machine):
    check_out(machine, "like-paddle", "cmake/external/python.cmake", PADDLE)
    python = make_venv(machine.home / "venv", ["pip", "google/protobuf"])
    site = next(python.parents[1].glob("lib/*/site-packages"))
    write(site / "pip/__main__.py", f"import os, sys\nfor name in sys.argv[2:]: os.mkdir('{site}/' + name)")
    machine.configure(f"-DPYTHON_EXECUTABLE={python}", ok=False)
    before, _ = machine.cure()
    assert (before["steps"][0]["command"], before["fix"]) == (f"{python} -m pip install numpy wheel", None)


def test_headers_and_library_that_cmake_does_not_find_are_named(machine):
    own = check_out(machine, "like-paddle", "cmake/external/python.cmake", PADDLE)
    machine.configure(f"-DPYTHON_EXECUTABLE={make_venv(machine.home / 'venv', PADDLE_MODULES)}", ok=False)
    assert ids(machine.cure()[0]) == ["python-incomplete"]
    assert f"-DPYTHON_LIBRARY={machine.cached('PYTHON_LIBRARY')}" == own[1]


def test_a_version_that_the_project_refuses_is_cleared(machine):
    refusal = 'if(PY_VERSION AND "${PY_VERSION}" VERSION_LESS 3.8)\n  message(FATAL_ERROR "Too old")\nendif()\n'
    own = check_out(machine, "like-paddle", "cmake/external/python.cmake", refusal + PADDLE)
    write(machine.source / "cmake/python_module.cmake", "# version_minor GREATER_EQUAL 8")
    python = make_venv(machine.home / "venv", PADDLE_MODULES)
    machine.configure(f"-DPYTHON_EXECUTABLE={python}", *own, "-DPY_VERSION=3", ok=False)
    assert ids(machine.cure()[0]) == ["value-unknown"]


def test_a_cache_alone_shows_which_module_was_missing(machine):
    own = check_out(machine, "like-paddle", "cmake/external/python.cmake", PADDLE)
    machine.configure(f"-DPYTHON_EXECUTABLE={make_venv(machine.home / 'venv', ['pip', 'numpy'])}", *own, ok=False)
    saved = shutil.move(machine.build / "CMakeCache.txt", machine.home / "saved.txt")
    assert finding(machine.diagnose(path=saved), "python-module-missing")["title"].endswith("import wheel")


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("yaml.py", ""),
        ("extra.pth", "../../../extra"),
        ("hook.pth", "import sys; sys.path.append(sys.prefix + '/extra')"),
    ],
)
def test_a_module_that_imports_is_never_called_missing(tmp_path, file, text):
    executable = make_venv(tmp_path)
    python = inspect_python(str(executable), {})
    assert (python.version, lacks_module(python, "yaml")) == (VERSION, True)
    write(tmp_path / "extra/yaml/__init__.py")
    write(next(tmp_path.glob("lib/python*/site-packages")) / file, text)
    subprocess.run([executable, "-I", "-c", "import yaml"], check=True)
    assert not lacks_module(python, "yaml")


def test_a_launcher_script_tells_nothing(tmp_path):
    shim = write(tmp_path / "shims/python3", f'#!/bin/sh\nexec {sys.executable} "$@"\n', executable=True)
    assert inspect_python(str(shim), {}) is None


@pytest.mark.slow
def test_real_caffe_without_numpy(machine):
    """Needs Debian's python3-dev and libboost-python-dev."""
    machine.source = provided("LAB") / "src/caffe"
    machine.env = {name: value for name, value in machine.env.items() if name != "CMAKE_DOCTOR_SYSROOT"}
    machine.env["PATH"] = "/usr/bin:/bin"
    machine.isolation = ["-DCPU_ONLY=ON", "-DUSE_OPENCV=OFF", "-DBUILD_docs=OFF"]
    bare = make_venv(machine.home / "bare", python="/usr/bin/python3")
    machine.configure("-Dpython_version=3", f"-DPYTHON_EXECUTABLE={bare}", ok=False)
    assert (ids(report := machine.diagnose()), report["fix"]) == (["python-bindings-off"], None)

    make_venv(machine.home / "whole", python="/usr/bin/python3")
    numpy = "__version__ = '1.26.4'\ndef get_include(): return __path__[0]\n"
    write(next((machine.home / "whole").glob("lib/*/site-packages")) / "numpy/__init__.py", numpy)
    machine.env["VIRTUAL_ENV"] = str(machine.home / "whole")
    succeed(machine, machine.doctor("fix", machine.build).stdout)
    assert "pycaffe" in succeed(machine, ["cmake", "--build", machine.build, "--target", "help"])
    assert not ids(machine.diagnose("--want", "BUILD_python"))
