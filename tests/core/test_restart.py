"""Builds that only a configure from an empty cache cures. The user's settings must survive it."""

import json
import shutil

import pytest

from tests.support.installs import link, make_nccl, write
from tests.support.workstation import ids, states


@pytest.fixture
def settings(machine, cuda):
    machine.check_out("like-caffe")
    nccl = make_nccl(machine.home / "sdk/nccl")
    gpu = (f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", "-DCUDA_ARCH_NAME=Pascal", f"-DCMAKE_PREFIX_PATH={nccl}")
    return (*gpu, "-DUSE_NCCL=ON", "-DUSE_EXTRAS=OFF")


def cured(machine, finding, *arguments):
    before, after = machine.cure(*arguments)
    assert ids(before)[0] == finding
    assert (states(after)["nccl"], machine.cached("USE_EXTRAS")) == ("on", "OFF")
    return before


@pytest.mark.parametrize("moved", [("build",), ("source",), ("source", "build")])
def test_a_moved_checkout(machine, settings, moved):
    machine.configure(*settings)
    for name in moved:
        setattr(machine, name, getattr(machine, name).rename(machine.home / f"new {name}"))
    cured(machine, "build-moved")


def test_a_cmake_without_fresh_has_the_cache_removed_first(machine, settings):
    machine.configure(*settings)
    cache = machine.build / "CMakeCache.txt"
    old = cache.read_text().replace("CACHE_MAJOR_VERSION:INTERNAL=4", "CACHE_MAJOR_VERSION:INTERNAL=3")
    cache.write_text(
        old.replace(
            f"MINOR_VERSION:INTERNAL={machine.cached('CMAKE_CACHE_MINOR_VERSION')}", "MINOR_VERSION:INTERNAL=22"
        )
    )
    machine.build = machine.build.rename(machine.home / "moved")
    link(machine.bin / "rm", shutil.which("rm"))
    fix = machine.diagnose()["fix"]
    assert fix["command"].startswith("rm -f ")
    assert machine.run(fix["argv"]).returncode == 0
    assert not ids(machine.diagnose())


def test_apply_starts_afresh_too(machine, settings):
    machine.configure(*settings[2:-2], "-DCPU_ONLY=ON")
    machine.build = machine.build.rename(machine.home / "moved")
    done = machine.doctor("fix", machine.build, "--apply", "--json")
    assert "applied" in json.loads(done.stdout), done.stderr
    assert machine.cached("CMAKE_CACHEFILE_DIR") == str(machine.build)


def test_a_stray_cache_in_the_sources(machine, settings):
    machine.build = machine.source
    machine.configure(*settings)
    (build := machine.source / "build").mkdir()
    machine.build = build
    cured(machine, "stray-cache")
    assert "stray-cache" in ids(machine.diagnose(), "warning")


def test_a_generator_that_is_not_installed(machine, settings):
    (machine.bin / "ninja").unlink()
    machine.configure("-GNinja", *settings, ok=False)
    cured(machine, "generator-unusable")


def system_compilers(machine):
    for name in ("gcc", "g++"):
        link(machine.sysroot / "usr/bin" / name, machine.bin / name)


def test_another_compiler(machine, settings):
    machine.configure(*settings)
    cured(machine, "compiler-changed", "--want", f"CMAKE_C_COMPILER={machine.bin}/gcc")


def test_a_compiler_that_is_gone(machine, settings):
    system_compilers(machine)
    compiler = link(machine.home / "old/cc", machine.bin / "cc")
    machine.configure(f"-DCMAKE_C_COMPILER={compiler}", *settings)
    compiler.unlink()
    cured(machine, "compiler-changed")


@pytest.mark.parametrize("stop", ["DEFINED ENV{STOP}", "DEFINED ENV{STOP} AND USE_EXTRAS"])
def test_a_cache_that_cmake_deleted(machine, settings, stop):
    """An error in the run that changes the compiler leaves no cache; one in CMake's own rerun leaves the defaults."""
    listfile = machine.source / "CMakeLists.txt"
    error = f"if({stop})\nmessage(FATAL_ERROR no)\nendif()\n"
    listfile.write_text(listfile.read_text().replace("include(cmake/Cuda", error + "include(cmake/Cuda"))
    machine.configure(*settings)
    machine.env["STOP"] = "1"
    machine.configure(f"-DCMAKE_C_COMPILER={machine.bin}/gcc", ok=False)
    del machine.env["STOP"]
    before, after = machine.cure()
    assert (ids(before)[0], states(after)["nccl"]) == ("cache-reset", "on")


def test_condas_compiler_does_not_see_the_system(machine, settings):
    system_compilers(machine)
    write(machine.source / "cmake/Dependencies.cmake", "find_package(LMDB REQUIRED)")
    write(machine.sysroot / "usr/include/lmdb.h")
    env = machine.home / "envs/gpu"
    compiler = write(env / "bin/x86_64-conda-linux-gnu-cc", f'#!/bin/sh\nexec {machine.bin}/cc "$@"\n', executable=True)
    machine.env |= {
        "CC": str(compiler),
        "CFLAGS": f"-isystem {env}/include",
        "NVCC_PREPEND_FLAGS": f"-ccbin={compiler}",
    }
    machine.configure(*settings)
    before = machine.diagnose()
    assert ids(before) == ["conda-compiler"]
    assert [step["kind"] for step in before["steps"]] == ["environment", "configure"]
    assert before["steps"][0]["command"] == "unset NVCC_PREPEND_FLAGS"
    assert machine.run(["sh", "-c", before["fix"]["command"]]).returncode == 0
    assert (machine.cached("CMAKE_C_FLAGS"), machine.cached("USE_NCCL")) == ("", "ON")
    assert not ids(machine.diagnose())


@pytest.mark.parametrize("line", ["update_option(USE_EXTRAS OFF)", 'set(USE_EXTRAS OFF CACHE BOOL "" FORCE)'])
def test_an_option_that_the_project_can_also_turn_off_stays_off(machine, settings, line):
    listfile = machine.source / "CMakeLists.txt"
    write(listfile, listfile.read_text() + f"if(FALSE)\n  {line}\nendif()\n")
    machine.configure(*settings)
    machine.build = machine.build.rename(machine.home / "moved")
    cured(machine, "build-moved")
