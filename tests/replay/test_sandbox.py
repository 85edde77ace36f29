import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from doctor.cmake.locate import locate
from doctor.fix.command import make_fix
from doctor.replay.clock import Clock
from doctor.replay.session import open_replay
from tests.replay.bench import says, wait_until
from tests.support.installs import write
from tests.support.workstation import DOCTOR

SCRIBBLE = """option(WRITE "" OFF)
if(WRITE)
  foreach(directory ${CMAKE_SOURCE_DIR} ${CMAKE_BINARY_DIR} $ENV{HOME})
    file(WRITE ${directory}/new/file text)
    file(APPEND ${directory}/kept more)
    file(REMOVE ${directory}/doomed)
  endforeach()
  file(WRITE $ENV{TMPDIR}/litter text)
  export(PACKAGE small)
  %s
endif()"""
LINGER = 'execute_process(COMMAND ${PYTHON} -c "import os, time; os.fork() or os.setsid(); time.sleep(600)" ${MARK})'
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def scribbler(bench, more=""):
    bench.project(SCRIBBLE % more, f"-DPYTHON={sys.executable}", f"-DMARK=mark-{bench.home.parent.name}-{os.getpid()}")
    for directory in (bench.source, bench.build, bench.home):
        write(directory / "kept", "as it was")
        write(directory / "doomed", "as it was")


def lingering(bench):
    mark, found = f"\0mark-{bench.home.parent.name}-{os.getpid()}\0".encode(), []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            found += [process] * (mark in (process / "cmdline").read_bytes())
        except OSError:
            continue
    return found


def test_what_a_configure_writes_stays_inside(sandboxed):
    scribbler(sandboxed)
    says(sandboxed.why("WRITE"), "with -DWRITE=ON, it is ON")


@on_linux
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, "timeout"])
def test_nothing_remains_however_it_ends(sandboxed, ending):
    scribbler(sandboxed, LINGER)
    before = sandboxed.snapshot()
    doctor = sandboxed.start("why", "WRITE", sandboxed.build, "--timeout", 3 if ending == "timeout" else 600)
    if ending != "timeout":
        wait_until(lambda: len(lingering(sandboxed)) == 2)
        doctor.send_signal(ending)
    output, errors = doctor.communicate()
    assert (doctor.returncode, output) == (2 if ending == "timeout" else 130, ""), errors
    assert "Traceback" not in errors
    wait_until(lambda: not lingering(sandboxed))
    assert sandboxed.snapshot() == before
    assert not list(sandboxed.temporary.iterdir())


@on_linux
def test_nothing_outlives_a_doctor_that_is_killed(sandboxed):
    scribbler(sandboxed, LINGER)
    doctor = sandboxed.start("why", "WRITE", sandboxed.build)
    wait_until(lambda: len(lingering(sandboxed)) == 2)
    doctor.kill()
    doctor.communicate()
    wait_until(lambda: not lingering(sandboxed) and not list(sandboxed.temporary.iterdir()))


def test_a_full_disk_gets_one_sentence(sandboxed, has_overlay):
    if not has_overlay:
        pytest.skip("needs user namespaces for a small file system")
    scribbler(sandboxed, 'string(REPEAT x 3000000 big)\nfile(WRITE ${CMAKE_BINARY_DIR}/big "${big}")')
    before = sandboxed.snapshot()
    script = f'{shutil.which("mount")} -t tmpfs -o size=2m none "$TMPDIR" && "$@"; echo $? "$TMPDIR"/*'
    done = sandboxed.run(
        [shutil.which("unshare"), "-rm", "sh", "-c", script, "sh", *DOCTOR, "why", "WRITE", sandboxed.build]
    )
    assert done.stdout == f"2 {sandboxed.temporary}/*\n", done.stderr
    assert "is full" in done.stderr.splitlines()[-1]
    assert sandboxed.snapshot() == before


def test_a_configure_still_reads_what_it_read_outside(sandboxed):
    write(sandboxed.home / ".small/settings.cmake", "set(FROM_HOME ON)")
    write(sandboxed.home / "beside/settings.cmake", "set(FROM_BESIDE ON)")
    write(sandboxed.build / "made-earlier.cmake", "set(FROM_BUILD ON)")
    sandboxed.project(
        """include($ENV{HOME}/.small/settings.cmake)
        include(${CMAKE_SOURCE_DIR}/../beside/settings.cmake)
        include(${CMAKE_BINARY_DIR}/made-earlier.cmake)
        if(FROM_HOME AND FROM_BESIDE AND FROM_BUILD AND GIVEN STREQUAL "${CMAKE_SOURCE_DIR}/x")
          set(ALL ON)
        endif()""",
        f"-DGIVEN={sandboxed.source}/x",
    )
    sandboxed.why("ALL", status=0)


@pytest.mark.parametrize("build", ["a, b: ü/build", "a, b: ü", "link"])
def test_awkward_places(sandboxed, build):
    sandboxed.source, sandboxed.build = sandboxed.home / "a, b: ü", sandboxed.home / build
    (sandboxed.home / "real").mkdir()
    (sandboxed.home / "link").symlink_to("real")
    scribbler(sandboxed, "find_library(X_LIBRARY no_such_x HINTS ${CMAKE_SOURCE_DIR}/vendor)")
    says(sandboxed.why("WRITE"), f"no_such_x in {sandboxed.source}/vendor or")


def test_git_works_inside_and_the_repository_is_untouched(sandboxed):
    git = shutil.which("git") or pytest.skip("needs git")
    write(sandboxed.source / "file")
    for step in (["init"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "first"]):
        subprocess.run([git, *step], cwd=sandboxed.source, env=sandboxed.env, check=True, capture_output=True)
    tag = f"execute_process(COMMAND {git} -C ${{CMAKE_SOURCE_DIR}} tag made HEAD COMMAND_ERROR_IS_FATAL ANY)"
    scribbler(sandboxed, tag)
    says(sandboxed.why("WRITE"), "it is ON")


def test_fetched_sources_are_used_where_they_are(sandboxed):
    write(sandboxed.home / "remote/CMakeLists.txt", 'option(FETCHED "" ON)')
    fetch = f"include(FetchContent)\nFetchContent_Declare(part URL {sandboxed.home}/remote)\n"
    sandboxed.project(fetch + "FetchContent_MakeAvailable(part)")
    shutil.rmtree(sandboxed.home / "remote")
    sandboxed.why("FETCHED", status=0)


def test_a_tree_that_was_never_configured(sandboxed):
    write(sandboxed.source / "CMakeLists.txt", 'cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\noption(A "" ON)')
    sandboxed.build = sandboxed.source
    assert sandboxed.why("A", status=0)["flag"] == {"name": "A", "cached": None, "effective": "ON"}


def test_each_configure_starts_afresh_with_its_own_environment(sandboxed, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(sandboxed.temporary))
    scribbler(sandboxed, 'file(READ ${CMAKE_SOURCE_DIR}/kept kept)\nset(SEEN "$ENV{WORD} ${kept}" CACHE STRING "")')
    build = locate(str(sandboxed.build))[0]
    command = make_fix(build, (), sandboxed.env)
    with open_replay(build, sandboxed.env, Clock(600)) as replay:
        for word in ("one", "two"):
            run = replay.trace(command._replace(argv=(*command.argv, "-DWRITE=ON")), sandboxed.env | {"WORD": word})
            assert run.after.value("SEEN") == f"{word} as it wasmore"


def test_an_unknown_choice_of_sandbox(bench):
    bench.project("")
    bench.env["CMAKE_DOCTOR_SANDBOX"] = "none"
    done = bench.doctor("why", "A", bench.build)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
