"""A Python environment in which pip builds a project without an index."""

import subprocess
import sys
import sysconfig

import pytest

from tests.support.installs import write


def borrowing_venv(machine):
    """An empty environment that sees the tests' own packages. Its site-packages becomes `machine.site`."""
    venv = machine.home / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    machine.site = next(venv.glob("lib/python*/site-packages"))
    write(machine.site / "borrowed.pth", sysconfig.get_path("purelib"))
    return venv


def offline_pip(machine):
    """The command that runs pip there, with scikit-build-core and the machine's CMake."""
    pytest.importorskip("scikit_build_core")
    pytest.importorskip("pip")
    machine.env |= {"PIP_NO_INDEX": "1", "PIP_CONFIG_FILE": "/dev/null", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    machine.env |= {"CMAKE_EXECUTABLE": str(machine.bin / "cmake"), "CMAKE_GENERATOR": "Unix Makefiles"}
    machine.env |= {"CC": "cc", "CXX": "c++"}  # Otherwise the backend names the compiler that built this Python.
    return f"{borrowing_venv(machine)}/bin/python -m pip"
