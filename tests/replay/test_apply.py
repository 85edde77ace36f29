import json
import os
import signal
import sys
from pathlib import Path

import pytest
import typer

from doctor.cli.fix import fix
from doctor.diagnosis.examine import examine
from doctor.model.report import Step
from doctor.replay import repair
from tests.replay.bench import Bench, wait_until

# In a sandbox TMPDIR is the doctor's own, so this goes wrong only in the real run.
ONLY_FOR_REAL = """option(WANTED "" OFF)
if(WANTED)
  add_definitions(-DWANTED)
endif()
if(WANTED AND NOT "$ENV{TMPDIR}" MATCHES cmake-doctor-)
  file(APPEND ${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeSystem.cmake "# changed")
  file(WRITE ${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeCUDACompiler.cmake "")
  %s
endif()"""


def state(bench: Bench):
    files = (bench.build / "CMakeCache.txt", *bench.build.glob("CMakeFiles/[0-9]*/*.cmake"))
    return {file: file.read_bytes() for file in files}


def test_it_runs_the_command_and_shows_what_changed(bench):
    bench.check_out("patterns")
    bench.configure()
    old = (bench.build / "CMakeCache.txt").read_bytes()
    done = bench.doctor("fix", bench.build, "--want", "USE_SILENT", "--apply")
    assert done.returncode == 0, done.stderr
    assert "USE_PARENT: OFF -> ON" in done.stdout
    assert bench.defines("SILENT")
    assert (bench.build / "CMakeCache.txt.before-cmake-doctor").read_bytes() == old
    assert not list(bench.build.glob(".cmake-doctor-*"))


def test_as_json(bench):
    bench.project('option(WANTED "" OFF)')
    report = json.loads(bench.doctor("fix", bench.build, "--want", "WANTED", "--apply", "--json").stdout)
    assert (report["fix"]["verified"], report["fix"]["checks"]) == (None, [])  # It has nothing to compile.
    assert report["applied"]["changes"] == [{"name": "WANTED", "before": "OFF", "after": "ON"}]


def test_a_failure_puts_the_cache_back(bench):
    bench.project(ONLY_FOR_REAL % 'message(FATAL_ERROR "not today")')
    before = state(bench)
    done = bench.doctor("fix", bench.build, "--want", "WANTED", "--apply")
    assert (done.returncode, done.stdout) == (1, "")
    assert "not today" in done.stderr
    assert state(bench) == before


def held_up(bench):
    """An apply that has rewritten a header, and waits."""
    header = 'file(WRITE ${CMAKE_BINARY_DIR}/config.h "${WANTED}")\n'
    bench.project(header + ONLY_FOR_REAL % "execute_process(COMMAND ${CMAKE_COMMAND} -E sleep 600)")
    before = state(bench)
    doctor = bench.start("fix", bench.build, "--want", "WANTED", "--apply")
    wait_until(lambda: list(bench.build.glob("CMakeFiles/*/CMakeCUDACompiler.cmake")))
    return doctor, before


@pytest.mark.skipif(sys.platform != "linux", reason="sends signals, and reads /proc")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_after_an_interruption_the_build_agrees_with_the_old_cache(bench, ending):
    doctor, before = held_up(bench)
    doctor.send_signal(getattr(signal, ending))
    errors = doctor.communicate()[1]
    if ending != "SIGKILL":
        assert (doctor.returncode, "The old cache and compiler settings are back" in errors) == (130, True)
    wait_until(lambda: not list(bench.build.glob(".cmake-doctor-*")))
    assert not [one for one in Path("/proc").glob("[0-9]*/cwd") if os.path.realpath(one) == str(bench.build)]
    assert state(bench) == before
    assert bench.run(["cmake", "--build", bench.build]).returncode == 0
    assert (bench.build / "config.h").read_text() == "OFF"


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_a_second_apply_at_the_same_time_is_refused(bench):
    first, _ = held_up(bench)
    second = bench.doctor("fix", bench.build, "--want", "WANTED", "--apply")
    first.terminate()
    first.communicate()
    assert (second.returncode, second.stderr.count("\n"), "Another" in second.stderr) == (2, 1, True)


def test_a_later_apply_keeps_the_original_cache(bench):
    bench.project('option(ONE "" OFF)\noption(TWO "" OFF)')
    original = (bench.build / "CMakeCache.txt").read_bytes()
    runs = [bench.doctor("fix", bench.build, "--want", flag, "--apply", "--json") for flag in ("ONE", "TWO")]
    first, second = (Path(json.loads(done.stdout)["applied"]["backup"]) for done in runs)
    assert first.read_bytes() == original
    assert "ONE:BOOL=ON" in second.read_text()


def test_nothing_is_run_without_a_command_that_verifies(bench):
    bench.project('option(WANTED "" OFF)\nif(WANTED)\nmessage(FATAL_ERROR never)\nendif()')
    assert bench.ask("fix", "--want", "WANTED", "--apply", status=1)["fix"] is None


def test_a_cache_from_another_machine_is_refused(bench):
    bench.project('option(WANTED "" OFF)')
    cache = bench.build / "CMakeCache.txt"
    cache.write_text(cache.read_text().replace(str(bench.home), "/elsewhere"))
    (bench.source / "CMakeLists.txt").unlink()  # With its sources at hand, it is a build that was moved.
    before = bench.snapshot()
    done = bench.doctor("fix", bench.build, "--want", "WANTED", "--apply")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert bench.snapshot() == before


def test_a_command_that_needs_an_edit_to_the_sources_is_not_run(bench, monkeypatch, capsys):
    bench.project('option(WANTED "" OFF)')
    step = Step("patch", f"printf '' >> '{bench.source}/CMakeLists.txt'", "it is broken")
    monkeypatch.setattr(repair, "examined", lambda case: (case, examine(case)._replace(preparations=(step,))))
    for name, value in bench.env.items():
        monkeypatch.setenv(name, value)
    before = bench.snapshot()
    with pytest.raises(typer.Exit) as ended:
        fix(str(bench.build), ["WANTED"], apply=True)
    said = capsys.readouterr()
    assert (ended.value.exit_code, bench.snapshot()) == (1, before)
    assert "--apply neither edits sources" in said.err
    assert step.command in said.err
    assert said.out.endswith("-DWANTED=ON\n")
