import contextlib
import os
import re
import subprocess

import pytest

from tests.replay.bench import says
from tests.support.installs import make_nccl, make_toolkit, write
from tests.support.workstation import DOCTOR, ids


@pytest.fixture
def patterns(bench):
    bench.check_out("patterns")
    return bench


@pytest.mark.parametrize(
    ("first", "want", "macro", "expected"),
    [
        ([], "USE_SILENT", "SILENT", ["-DUSE_PARENT=ON"]),
        ([], "USE_LOUD", "LOUD", ["-DUSE_LOUD=ON", "-DUSE_PARENT=ON"]),
        (["-DUSE_DEPENDENT=OFF"], "USE_DEPENDENT", "DEPENDENT", ["-DUSE_DEPENDENT=ON", "-DUSE_PARENT=ON"]),
        (["-DUSE_GATED=ON"], "USE_GATED", "GATED", ["-DUSE_PARENT=ON"]),
        ([], "BUILD_TOOL", "TOOL", ["-DBACKEND=fast"]),
        ([], "WITH_PARENT", "PARENT", ["-DUSE_PARENT=ON"]),
    ],
)
def test_turns_on_what_is_in_the_way(patterns, first, want, macro, expected):
    patterns.configure(*first)
    assert patterns.fix("--want", want) == expected
    assert patterns.defines(macro)


@pytest.mark.parametrize(
    ("want", "library", "entries"),
    [
        ("USE_FROZEN", "alpha", {"USE_FROZEN", "USE_ALPHA", "Alpha_LIBRARY", "Alpha_INCLUDE_DIR"}),
        ("USE_BETA", "beta", {"USE_BETA", "Beta_DIR"}),
        ("gamma", "gamma", {"GAMMA_LIBRARY"}),
    ],
)
def test_binds_a_failed_search_to_an_install(patterns, want, library, entries):
    patterns.configure()
    patterns.install(library)
    assert {argument[2:].partition("=")[0] for argument in patterns.fix("--want", want)} == entries
    assert patterns.defines(want.removeprefix("USE_").upper())


def test_a_failed_configure_needs_no_want(patterns):
    patterns.configure("-DUSE_DELTA=ON", f"-DDELTA_ROOT={patterns.install('delta')}", ok=False)
    assert patterns.fix() == ["-DDELTA_SHARED=ON"]
    assert patterns.defines("DELTA")


def test_a_retired_flag_is_replaced(patterns):
    patterns.configure("-DOLD_PARENT=ON", ok=False)
    assert patterns.fix() == ["-UOLD_PARENT", "-DUSE_PARENT=ON"]


def test_a_module_of_the_tree_is_entered(patterns):
    patterns.configure("-GNinja")
    assert patterns.fix("--want", "USE_PLUGIN")[1] == f"-DEXTRA_MODULES_PATH={patterns.source}/plugins/gpu"
    assert patterns.defines("PLUGIN")


@pytest.mark.parametrize(("want", "reason"), [("USE_ALPHA", "the library alpha"), ("USE_WINDOWS_ONLY", "WIN32")])
def test_no_command_says_how_far_it_got(patterns, want, reason):
    patterns.configure()
    done = patterns.doctor("fix", patterns.build, "--want", want)
    assert (done.returncode, done.stdout) == (1, "")
    assert "the furthest try" in done.stderr
    assert reason in done.stderr


def test_what_the_user_chose_is_not_given_up(patterns):
    patterns.configure("-DUSE_DELTA=ON", ok=False)
    assert patterns.ask("fix", status=1)["fix"] is None


def test_a_default_that_stops_the_configure_is_given_up_aloud(bench):
    bench.project('option(USE_EXTRA "" ON)\nif(USE_EXTRA)\nfind_package(Extra REQUIRED)\nendif()', ok=False)
    done = bench.doctor("fix", bench.build)
    assert done.stdout.endswith(f"cmake -S {bench.source} -B {bench.build} -DUSE_EXTRA=OFF\n")
    assert "turns USE_EXTRA off" in done.stderr


@pytest.mark.parametrize(("option", "env"), [("USE_EXTRA", {"USE_EXTRA": "1"}), ("BUILD_PYTHON", {})])
def test_what_the_user_came_for_is_not_given_up(bench, option, env):
    bench.env |= env
    driven = [] if env else ["-DSKBUILD=2", "-DSKBUILD_CORE_VERSION=0.10"]
    bench.project(f'option({option} "" ON)\nif({option})\nfind_package(Extra REQUIRED)\nendif()', *driven, ok=False)
    report = bench.ask("fix", status=1)
    assert report["fix"] is None
    assert f"{option} stays on" in " ".join(report["findings"][-1]["notes"])


def test_skipping_the_code_that_fails_is_no_fix(bench):
    bench.project(
        """option(MINIMAL "" OFF)
        option(USE_ZIP "" ON)
        if(NOT MINIMAL)
          find_library(ZIP_LIBRARY no_such_zip)
          if(NOT ZIP_LIBRARY)
            set(USE_ZIP OFF)
          endif()
        endif()"""
    )
    assert bench.ask("fix", "--want", "USE_ZIP", status=1)["fix"] is None


def test_arguments_that_were_not_needed_are_dropped(bench):
    bench.project(
        """option(A "" OFF)
        option(B "" OFF)
        option(WANTED "" ON)
        if(B)
          set(A ON)
          set(C ON)
        endif()
        if(NOT (A AND C))
          set(WANTED OFF)
        endif()"""
    )
    assert bench.fix("--want", "WANTED") == ["-DB=ON"]


def test_a_healthy_build_runs_no_cmake(bench):
    bench.project('option(A "" ON)')
    done = bench.doctor("fix", bench.build)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "cmake-doctor: Nothing needs fixing.\n")


def test_a_flag_that_holds_needs_no_command(bench):
    bench.project('option(A "" ON)')
    assert bench.ask("fix", "--want", "A", status=0)["fix"] is None


def test_a_profiles_command_runs_no_cmake_unless_verified(bench):
    bench.check_out("like-caffe")
    bench.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={bench.toolkit()}", "-DUSE_CUDNN=OFF", "-DCUDA_ARCH_NAME=Pascal")
    make_nccl(bench.home / "sdk/nccl")
    plain = bench.doctor("fix", bench.build, "--want", "nccl")
    assert (plain.returncode, plain.stderr, plain.stdout.count("\n")) == (0, "", 1)
    assert bench.fix("--want", "nccl", "--verify") == plain.stdout.split()[5:]


@pytest.fixture
def ring(bench):
    bench.check_out("patterns-gpu")
    bench.isolation.append(f"-DCUDA_TOOLKIT_ROOT_DIR={bench.toolkit()}")
    return bench


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_nccl_comes_from_one_install_for_this_cuda(sandboxed, ring, generator):
    fitting = make_nccl(ring.home / "sdk/nccl-2.20", "2.20.5", "12.4")
    make_nccl(ring.home / "sdk/nccl-2.28", "2.28.3", "13.0")
    ring.configure("-G", generator)
    bound = {f"-DNCCL_INCLUDE_DIR={fitting}/include", f"-DNCCL_LIBRARY={fitting}/lib/libnccl.so"}
    assert set(ring.fix("--want", "nccl")) == {"-DRING_NCCL=ON", "-DRING_CUDA=ON", *bound}
    assert ring.run(["cmake", "--build", ring.build, "--target", "ring"]).returncode == 0


def test_an_nccl_for_another_cuda_is_never_bound(ring):
    make_nccl(ring.home / "sdk/nccl", "2.28.3", "13.0")
    ring.configure("-DRING_CUDA=ON")
    report = ring.ask("fix", "--want", "RING_NCCL", status=1)
    assert "is built for CUDA 13.0" in " ".join(report["findings"][-1]["notes"])


def test_a_header_that_never_reaches_the_compiler_fails_the_proof(ring):
    make_nccl(ring.home / "sdk/nccl")
    ring.configure("-DRING_CUDA=ON", "-DFORGET_HEADER=ON")
    report = ring.ask("fix", "--want", "RING_NCCL", "--verify", status=1)
    assert ids(report)[-1] == "replay-stuck"
    says(report, "fails to compile ring.c", "nccl.h")


def lose_the_symbol(nccl):
    header = nccl / "include/nccl.h"
    write(header, header.read_text() + "int absent(int *);\n#define ncclGetVersion absent\n")


def test_a_library_without_the_symbol_fails_the_proof(ring):
    nccl = make_nccl(ring.home / "sdk/nccl")
    lose_the_symbol(nccl)
    ring.configure("-DRING_CUDA=ON", "-DCMAKE_SHARED_LINKER_FLAGS=-Wl,--no-undefined")
    says(ring.ask("fix", "--want", "RING_NCCL", status=1), "fails to link", "absent")


def test_the_next_install_is_tried_when_the_diagnosiss_own_does_not_link(bench):
    bench.check_out("like-caffe")
    bench.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={bench.toolkit()}", "-DUSE_CUDNN=OFF", "-DCUDA_ARCH_NAME=Pascal")
    lose_the_symbol(make_nccl(bench.home / "sdk/nccl-new", "2.26.5", "12.4"))
    older = make_nccl(bench.home / "sdk/nccl-old", "2.20.5", "12.4")
    assert "nccl-new" in bench.diagnose("--want", "nccl")["fix"]["command"]
    assert f"-DNCCL_INCLUDE_DIR={older}/include" in bench.fix("--want", "nccl", "--verify")


def test_architectures_that_nvcc_refuses_are_dropped(ring):
    ring.configure("-DRING_GPU_ARCHS=35;70")
    assert ring.fix("--want", "RING_CUDA") == ["-DRING_CUDA=ON", "-DRING_GPU_ARCHS=70"]


VERSIONED = """option(USE_ALPHA "" ON)
if(USE_ALPHA)
  find_path(ALPHA_INCLUDE_DIR alpha.h)
  file(READ ${ALPHA_INCLUDE_DIR}/alpha.h ALPHA_VERSION)
  if(ALPHA_VERSION VERSION_LESS 2)
    set(USE_ALPHA OFF)
  endif()
endif()"""


def test_a_version_that_the_project_refuses_is_replaced(bench):
    old, new = (write(bench.home / f"sdk/alpha-{n}/include/alpha.h", n).parent for n in "12")
    bench.project(VERSIONED, f"-DALPHA_INCLUDE_DIR={old}")
    assert bench.fix("--want", "USE_ALPHA") == [f"-DALPHA_INCLUDE_DIR={new}"]


def test_a_cached_path_that_is_gone_is_replaced(bench):
    moved = write(bench.home / "sdk/alpha/include/alpha.h", "2").parent
    bench.project(VERSIONED, f"-DALPHA_INCLUDE_DIR={bench.home}/old/include", ok=False)
    assert bench.fix() == [f"-DALPHA_INCLUDE_DIR={moved}"]


def test_a_package_of_the_version_that_is_asked_for(bench):
    for version, accepts in (("1", "FALSE"), ("2", "TRUE")):
        directory = write(bench.home / f"sdk/beta-{version}/lib/cmake/Beta/BetaConfig.cmake").parent
        write(directory / "BetaConfigVersion.cmake", f"set(PACKAGE_VERSION_COMPATIBLE {accepts})")
    bench.project("find_package(Beta 2 REQUIRED)", f"-DCMAKE_PREFIX_PATH={bench.home}/sdk/beta-1", ok=False)
    says(bench.ask("fix", status=0), "BetaConfigVersion.cmake does not accept the version")
    assert bench.fix() == [f"-DBeta_DIR={directory}"]


def test_a_fresh_configure_is_carried_through_later_tries(bench):
    bench.project('option(MINE "" OFF)\noption(A "" OFF)\noption(B "" ON)\nif(NOT A)\nset(B OFF)\nendif()', "-DMINE=ON")
    bench.build = bench.build.rename(bench.home / "moved")
    assert {"--fresh", "-DMINE=ON", "-DA=ON"} <= set(bench.fix("--want", "B"))


def test_the_diagnosiss_exports_are_carried_through_later_tries(bench):
    other = make_toolkit(bench.home / "sdk/cuda-13.0", "13.0")
    bench.check_out("patterns-gpu")
    with (bench.source / "CMakeLists.txt").open("a") as listfile:
        listfile.write('option(A "" OFF)\noption(B "" ON)\nif(NOT A)\nset(B OFF)\nendif()\n')
    bench.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={bench.toolkit()}", "-DRING_CUDA=ON")
    write(other / "include/thrust/version.h")
    bench.env["CPATH"] = f"{other}/include"
    report = bench.ask("fix", "--want", "B", status=0)
    assert [step["command"] for step in report["steps"] if step["kind"] == "environment"] == ["unset CPATH"]
    assert "-DA=ON" in report["fix"]["argv"]


def test_a_command_that_waits_for_an_install_stays_off_standard_output(bench):
    bench.check_out("like-caffe")
    write(bench.sysroot / "usr/bin/apt-get")
    with (bench.source / "CMakeLists.txt").open("a") as listfile:
        listfile.write("include(cmake/Dependencies.cmake)\n")
    write(
        bench.source / "cmake/Dependencies.cmake",
        "find_package(Glog)\nfind_path(GLOG_INCLUDE_DIR glog/logging.h REQUIRED)\n",
    )
    bench.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={bench.toolkit()}", ok=False)
    done = bench.doctor("fix", bench.build)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.search(r"(?s)Run this first.*install libgoogle-glog-dev\n.*Then run this.*\n  \S*cmake -S ", done.stderr)


def test_a_pipe_gets_one_line_for_each_try(patterns):
    patterns.configure()
    lines = patterns.doctor("fix", patterns.build, "--want", "USE_SILENT").stderr.splitlines()
    assert [line.partition(": ")[2] for line in lines if ": try " in line] == [
        "try 1 of at most 14: the current settings",
        "try 2 of at most 14: -DUSE_PARENT=ON",
    ]


def test_a_terminal_gets_one_live_line_that_is_gone_at_the_end(bench):
    bench.project('option(A "" OFF)\nmessage(STATUS chatter)\nexecute_process(COMMAND ${CMAKE_COMMAND} -E sleep 0.5)')
    screen, terminal = os.openpty()
    argv = [*DOCTOR, "fix", bench.build, "--want", "A"]
    with subprocess.Popen(argv, env=bench.env, stdout=terminal, stderr=terminal):
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    left = [line.rpartition("\r")[2] for line in shown.decode().split("\r\n")]
    assert "try 1 of at most 14" in shown.decode()
    assert b"chatter" not in shown
    assert not any("try 1" in line for line in left)
