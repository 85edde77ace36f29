"""The first answer has every step: one install line, edits to the sources, and the configure."""

import os
import shutil

import pytest

from probes.packages import install_line, managers
from tests.support.installs import link, write
from tests.support.workstation import ids

LIMIT = "void SetTotalBytesLimit(int total_bytes_limit);"


@pytest.fixture
def needs(machine, cuda):
    """A Caffe that was never configured, and whose listfile asks for these packages."""
    machine.check_out("like-caffe")
    write(machine.sysroot / "usr/bin/apt-get")
    link(machine.bin / "sed", shutil.which("sed"))
    machine.build = machine.source
    return lambda text: write(machine.source / "cmake/Dependencies.cmake", text)


def steps(report, kind):
    return [step for step in report["steps"] if step["kind"] == kind]


def test_all_that_is_missing_is_in_one_line_and_fix_waits_for_it(machine, needs):
    needs("find_package(Glog)\nfind_package(HDF5 REQUIRED)\nif(USE_OPENCV)\n  find_package(OpenCV)\nendif()\n")
    report = machine.diagnose()
    required, optional = steps(report, "install")
    assert report["fix"] is None
    assert required["command"].endswith("apt-get install libgoogle-glog-dev libhdf5-dev")
    assert (optional["optional"], optional["command"].split()[-1]) == (True, "libopencv-dev")
    assert "-DUSE_OPENCV=OFF" in report["steps"][-1]["command"]


def test_a_default_that_was_asked_for_is_not_dropped(machine, needs):
    needs("if(USE_OPENCV)\n  find_package(OpenCV)\nendif()\n")
    write(machine.source / "Makefile.config", "USE_OPENCV := 1\n")
    assert [step["optional"] for step in steps(machine.diagnose(), "install")] == [False]


def test_another_blas_that_is_installed(machine, needs):
    needs("find_package(Atlas)\nfind_package(OpenBLAS)")
    write(machine.sysroot / "usr/lib/libopenblas.so")
    assert "-DBLAS=Open" in machine.diagnose()["fix"]["argv"]


@pytest.mark.parametrize(
    ("listfile", "installed", "code", "patched"),
    [
        (
            "find_package(Protobuf)",
            {"google/protobuf/io/coded_stream.h": LIMIT},
            "in->SetTotalBytesLimit(kLimit, 536870912);",
            "in->SetTotalBytesLimit(kLimit);",
        ),
        (
            "find_package(Boost 1.54 REQUIRED COMPONENTS system thread)",
            {"boost/version.hpp": "#define BOOST_VERSION 108900"},
            "",
            "COMPONENTS thread",
        ),
        (
            "find_package(Glog)\nlist(APPEND Caffe_LINKER_LIBS PUBLIC ${GLOG_LIBRARIES})",
            {"glog/logging.h": "#if defined(GLOG_USE_GLOG_EXPORT)"},
            "",
            "\nlist(APPEND Caffe_DEFINITIONS PUBLIC -DGLOG_USE_GLOG_EXPORT)",
        ),
        (
            "find_package(OpenCV)",
            {"opencv4/opencv2/core.hpp": "", "../lib/cmake/opencv4/x": ""},
            "f(CV_LOAD_IMAGE_COLOR)",
            "f(cv::IMREAD_COLOR)",
        ),
    ],
)
def test_a_known_break_gets_an_edit_that_pastes(machine, needs, listfile, installed, code, patched):
    files = needs(listfile + "\n"), write(machine.source / "src/caffe/util/io.cpp", code)
    for name, text in installed.items():
        write(machine.sysroot / "usr/include" / name, text)
    write(machine.sysroot / "usr/bin/protoc", executable=True)
    write(machine.sysroot / "usr/lib/libboost_thread.so")
    (patch,) = steps(machine.diagnose(), "patch")
    assert machine.run(["sh", "-c", patch["command"]]).returncode == 0
    assert patched in "".join(file.read_text() for file in files)
    assert "source-incompatible" not in ids(machine.diagnose())


@pytest.mark.skipif(os.name != "posix", reason="asks who the user is")
def test_without_root_conda_installs(tmp_path, monkeypatch):
    write(tmp_path / "usr/bin/dnf"), write(tmp_path / "bin/conda")
    env = {"CMAKE_DOCTOR_SYSROOT": str(tmp_path), "PATH": f"{tmp_path}/bin"}
    packages = [{"dnf": "a-devel", "conda": "a"}, {"dnf": "b-devel", "conda": "b"}]
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert install_line(packages, managers(env)) == "dnf install a-devel b-devel"
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    assert install_line(packages, managers(env)) == "conda install -c conda-forge a b"


def test_a_standard_that_the_headers_refuse(machine, needs):
    needs("find_package(Glog)")
    write(machine.sysroot / "usr/include/glog/logging.h", "GLOG_USE_GLOG_EXPORT")
    machine.build = machine.home / "build"
    machine.configure("-DCPU_ONLY=ON", "-DCMAKE_CXX_FLAGS=-O1 -std=c++11")
    assert "-DCMAKE_CXX_FLAGS=-O1" in machine.diagnose()["fix"]["argv"]


def test_what_nothing_here_can_install_leaves_no_configure_step(machine, needs):
    needs("find_package(Glog)")
    (machine.sysroot / "usr/bin/apt-get").unlink()
    assert machine.diagnose()["steps"] == []
    assert "install Glog" in machine.doctor(machine.build).stdout
