"""A sandbox writes nowhere else, and neither its failure nor its success is taken for the project's."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from doctor.cmake.locate import locate
from doctor.replay.clock import Clock
from doctor.replay.session import open_replay
from tests.replay.bench import Bench, says
from tests.support.installs import link, write
from tests.support.workstation import DOCTOR, ids

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can deny writes")
as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="changes owners")

EVERY_WAY = """import os, shutil, sys
for top in sys.argv[1:]:
    os.chdir(top)
    for way in (
        lambda: open("new", "w"), lambda: open("kept", "a").write("more"), lambda: os.truncate("kept", 0),
        lambda: os.mkdir("folder"), lambda: os.mkfifo("fifo"), lambda: os.symlink("kept", "soft"),
        lambda: os.link("kept", "hard"), lambda: os.chmod("kept", 0o700), lambda: os.utime("kept"),
        lambda: os.fchmod(os.open("kept", os.O_RDONLY), 0o711), lambda: os.chown("kept", os.getuid(), os.getgid()),
        lambda: os.setxattr("kept", "user.mark", b""), lambda: os.rename("kept", "moved"),
        lambda: os.link("kept", os.environ["TMPDIR"] + "/in") or open(os.environ["TMPDIR"] + "/in", "w"),
        lambda: shutil.move("kept", os.environ["TMPDIR"]), lambda: os.remove("kept"), lambda: os.rmdir("empty"),
    ):
        try:
            way()
        except OSError:
            pass
"""


def on(code):
    return f'option(WANTED "" OFF)\nif(WANTED)\nadd_definitions(-DWANTED)\n{code}\nendif()'


def fix_of(bench, *more):
    return json.loads(bench.doctor("fix", bench.build, "--want", "WANTED", "--json", *more).stdout)


def everything(directory):
    paths = (Path(top, name) for top, folders, files in os.walk(directory) for name in (*folders, *files))
    return {path: (path.lstat()[:7], path.lstat().st_ctime_ns) for path in paths}


def hand_over(bench, owner="65534:65534"):
    """From here on the bench's commands run as that user, who may read the doctor wherever it is installed."""
    setpriv = shutil.which("setpriv") or pytest.skip("needs setpriv")
    subprocess.run(["chown", "-R", owner, bench.home.parent], check=True)
    reading = ("--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search", "--securebits=+no_setuid_fixup")
    bench.prefix = [setpriv, "--reuid=65534", "--regid=65534", "--groups=100", *reading]


def git(bench, directory, *arguments):
    settings = ("-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "protocol.file.allow=always")
    done = bench.run(["git", *settings, *arguments], cwd=directory)
    assert done.returncode == 0, done.stderr


def repository(bench, directory):
    if not (bench.bin / "git").exists():
        link(bench.bin / "git", Path(shutil.which("git") or pytest.skip("needs git")))
        bench.env["PATH"] += ":/usr/bin:/bin"
    write(directory / "file")
    for step in (["init"], ["add", "."], ["commit", "-m", "first"]):
        git(bench, directory, *step)


def test_every_way_of_writing_outside_changes_nothing(sandboxed):
    outside, beside = sandboxed.home.parent / "outside", sandboxed.home / "beside"
    for directory in (outside, beside):
        write(directory / "kept", "as it was")
        (directory / "empty").mkdir()
    write(sandboxed.source / "ways.py", EVERY_WAY)
    (sandboxed.source / "link").symlink_to(outside)
    places = f"{outside} link/ ../beside ${{NAMED}}".replace("link/", "${CMAKE_SOURCE_DIR}/link")
    places = places.replace("../", "${CMAKE_SOURCE_DIR}/../")
    run = f"execute_process(COMMAND {sys.executable} ${{CMAKE_SOURCE_DIR}}/ways.py {places} COMMAND_ERROR_IS_FATAL ANY)"
    sandboxed.project(on(run), f"-DNAMED={beside}")
    before = everything(outside), everything(beside)
    says(sandboxed.why("WANTED"), "it is ON")
    assert (everything(outside), everything(beside)) == before


def test_a_refused_write_is_named_even_where_the_project_hides_it(sandboxed):
    target = sandboxed.home.parent / "stamp"  # Beside the sandbox's own files, so no overlay can cover it.
    hidden = f"execute_process(COMMAND ${{CMAKE_COMMAND}} -E touch {target} ERROR_QUIET RESULT_VARIABLE failed)"
    sandboxed.project(on(hidden + '\nif(failed)\nmessage(FATAL_ERROR "set-up failed")\nendif()'))
    report = sandboxed.why("WANTED")
    says(report, f"could not be tried in full: it tried to write to {target}", "set-up failed")
    assert "configure-error" not in ids(report)
    fix = fix_of(sandboxed, "--verify")["fix"]
    assert (fix["argv"][-1], fix["verified"]) == ("-DWANTED=ON", None)
    assert str(target) in fix["notes"][-1]
    assert sandboxed.doctor("fix", sandboxed.build, "--want", "WANTED", "--apply").returncode == 1
    assert not target.exists()


def test_the_overlay_covers_a_directory_that_a_flag_names(bench, has_overlay):
    if not has_overlay:
        pytest.skip("needs user namespaces and overlay mounts")
    (outside := bench.home.parent / "outside").mkdir()
    bench.project(on("file(WRITE ${PLACE}/new/file text)"), f"-DPLACE={outside}")
    says(report := bench.why("WANTED"), "it is ON")
    assert not ids(report, "warning")
    assert not list(outside.iterdir())


@pytest.mark.parametrize("kind", ["submodule", "worktree"])
def test_a_repository_elsewhere_is_untouched(sandboxed, kind):
    home, update = sandboxed.home, "git -c protocol.file.allow=always submodule update --init"
    code = f"execute_process(COMMAND {update} WORKING_DIRECTORY ${{CMAKE_SOURCE_DIR}} COMMAND_ERROR_IS_FATAL ANY)"
    write(home / "lib/CMakeLists.txt", f"cmake_minimum_required(VERSION 3.19)\nproject(p NONE)\n{on(code)}\n")
    for name in ("lib", "other"):
        repository(sandboxed, home / name)
    if kind == "submodule":
        git(sandboxed, home / "other", "submodule", "add", home / "lib", "lib")
        sandboxed.source = home / "other/lib"
    else:
        git(sandboxed, home / "lib", "submodule", "add", f"file://{home}/other", "third")
        git(sandboxed, home / "lib", "commit", "-m", "second")
        git(sandboxed, home / "lib", "worktree", "add", sandboxed.source)
    sandboxed.configure("-GNinja")
    says(sandboxed.why("WANTED"), "with -DWANTED=ON, it is ON")


def test_without_a_barrier_the_copy_says_so_and_reaches_no_repository(bench, monkeypatch):
    monkeypatch.setattr("doctor.replay.sandbox.copying._BARRIERS", ())
    monkeypatch.setattr("tempfile.tempdir", str(bench.temporary))
    repository(bench, bench.home / "other")
    ways = ("${CMAKE_BINARY_DIR}/link", "${CMAKE_BINARY_DIR}/../other", ".")
    bench.project("\n".join(f"execute_process(COMMAND git -C {to} tag made)" for to in ways))
    git(bench, bench.home / "other", "tag", "-d", "made")
    (bench.build / "link").symlink_to(bench.home / "other")
    before, said = bench.snapshot(), []
    env = bench.env | {"CMAKE_DOCTOR_SANDBOX": "copy", "GIT_DIR": str(bench.home / "other/.git")}
    with open_replay(locate(str(bench.build))[0], env, Clock(600, said.append)) as replay:
        assert replay.as_it_is().status == 0
    assert bench.snapshot() == before
    assert "is not contained" in said[-1]


def test_a_directory_is_renamed_in_the_other_sandbox(bench):
    write(bench.build / "cpu/a.h")
    bench.project(on("file(RENAME ${CMAKE_BINARY_DIR}/cpu ${CMAKE_BINARY_DIR}/gpu)"))
    assert bench.fix("--want", "WANTED") == ["-DWANTED=ON"]


def test_a_sandbox_that_disagrees_with_the_real_build_blames_itself(sandboxed):
    sandboxed.project(on("") + '\nif("$ENV{TMPDIR}" MATCHES cmake-doctor-)\nmessage(FATAL_ERROR odd)\nendif()')
    for report in (fix_of(sandboxed), sandboxed.why("WANTED")):
        assert "sandbox-limit" in ids(report, "warning")
        assert not {"configure-error", "replay-stuck"} & set(ids(report))


def test_a_temporary_directory_without_programs(sandboxed, has_overlay):
    if not has_overlay:
        pytest.skip("needs user namespaces for a file system")
    code = "file(COPY /bin/true DESTINATION $ENV{TMPDIR} FOLLOW_SYMLINK_CHAIN)\n"
    sandboxed.project(on(code + "execute_process(COMMAND $ENV{TMPDIR}/true COMMAND_ERROR_IS_FATAL ANY)"))
    script = f'{shutil.which("mount")} -t tmpfs -o noexec none "$TMPDIR" && "$@"'
    argv = [shutil.which("unshare"), "-rm", "sh", "-c", script, "sh", *DOCTOR, "why", "WANTED", sandboxed.build]
    assert "with -DWANTED=ON, it is ON" in sandboxed.run(argv).stdout


@as_root
def test_root_reads_and_writes_what_belongs_to_others(sandboxed):
    write(sandboxed.home / "sdk/settings.cmake")
    sandboxed.project(on(f"include({sandboxed.home}/sdk/settings.cmake)"))
    subprocess.run(["chown", "-R", "1234:100", sandboxed.home], check=True)
    (sandboxed.home / "sdk").chmod(0o700)
    assert sandboxed.fix("--want", "WANTED") == ["-DWANTED=ON"]


@as_root
def test_a_build_that_was_made_with_sudo(bench: Bench):
    bench.project(on(""))
    hand_over(bench)
    subprocess.run(["chown", "-R", "0:0", bench.build], check=True)
    assert ids(bench.diagnose(), "warning") == ["build-unwritable"]
    report = fix_of(bench, "--verify")
    assert (report["fix"], ids(report)[0]) == (None, "build-unwritable")
    assert f'sudo chown -R "$(id -u):$(id -g)" {bench.build}' in report["findings"][0]["help"]


@as_root
def test_sources_that_cannot_be_written_are_not_writable_in_the_copy(bench):
    bench.project(on("file(WRITE ${CMAKE_SOURCE_DIR}/generated.h text)"))
    bench.env["CMAKE_DOCTOR_SANDBOX"] = "copy"
    hand_over(bench)
    subprocess.run(["chown", "-R", "0:0", bench.source], check=True)
    report = fix_of(bench)
    assert report["fix"] is None
    assert "source-unwritable" in ids(report, "warning")


def test_a_download_of_the_build_is_not_verified(sandboxed):
    add = "include(ExternalProject)\nExternalProject_Add(%s URL https://example.invalid/%s.tgz)\n"
    sandboxed.project(add % ("old", "old") + on(add % ("new", "new")))
    fix = fix_of(sandboxed, "--verify")["fix"]
    assert fix["verified"] is None
    assert re.findall(r"\w+\.tgz", " ".join(fix["notes"])) == ["new.tgz"]


def test_fetched_sources_do_not_stand_in_for_others(sandboxed):
    write(sandboxed.home / "OFF/a.h")
    fetch = f"include(FetchContent)\nFetchContent_Declare(part URL {sandboxed.home}/${{WANTED}})\n"
    sandboxed.project(on("") + f"\n{fetch}FetchContent_MakeAvailable(part)")
    assert fix_of(sandboxed, "--verify")["fix"] is None


@pytest.mark.parametrize(("column", "header"), [(0, "x86_64-linux-gnu/asm/unistd_64.h"), (1, "asm-generic/unistd.h")])
def test_the_numbers_of_system_calls_are_the_kernels(column, header):
    from doctor.replay.sandbox.watcher import CALLS

    path = Path("/usr/include", header)
    text = path.read_text() if path.exists() else pytest.skip("needs the kernel's headers")
    numbers = {name: int(number) for name, number in re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", text)}
    ours = {name: row[column] for name, row in CALLS.items() if row[column] and name != "fchmodat2"}
    assert ours == {name: numbers[name] for name in ours}
