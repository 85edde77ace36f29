"""Closed streams, odd files, legacy locales and tight limits end in a result or a sentence."""

import os
import shlex
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doctor.facts.intent import spelling
from doctor.reading import CACHE_LIMIT
from tests.support.workstation import DOCTOR, REPOSITORY

BROKEN = REPOSITORY / "fixtures/recorded/caffe-misspelt-flag"
CACHE = (BROKEN / "CMakeCache.txt").read_text()


def in_shell(machine, script):
    machine.env["PATH"] += os.pathsep + os.defpath
    return machine.run(["sh", "-c", script.format(doctor=shlex.join(map(str, DOCTOR)), build=BROKEN)])


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("{doctor} {build} >&-", "closed"),
        ("{doctor} {build} >/dev/full", "No space"),
        ("{doctor} {build} --json >/dev/full", "No space"),
        ("{doctor} --help >/dev/full", "No space"),
        ("mkdir gone; cd gone; rmdir ../gone; {doctor}", "was deleted"),
        ("mkdir b; mkfifo b/CMakeCache.txt; {doctor} b", "pipe"),
        (f"yes | head -c {CACHE_LIMIT + 1} | {{doctor}} -", "larger than 4 MB"),
    ],
)
def test_one_sentence(machine, script, words):
    done = in_shell(machine, script)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert words in done.stderr


@pytest.mark.parametrize(
    "script",
    [
        "mkdir gone; cd gone; rmdir ../gone; {doctor} {build}",
        "mkfifo pipe; cat {build}/CMakeCache.txt >pipe & {doctor} pipe",
        "{doctor} {build} 2>&-",
    ],
)
def test_still_a_diagnosis(machine, script):
    assert "flag-misspelt" in in_shell(machine, script).stdout


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_an_error_that_cannot_be_told_keeps_its_status(machine, redirection):
    done = in_shell(machine, "{doctor} missing " + redirection)
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.parametrize("error", ["MemoryError", 'RuntimeError("can\'t start new thread")'])
def test_exhausted_resources(machine, error):
    program = f"import doctor.diagnosis.examine as d, doctor.__main__ as m\ndef fail(_): raise {error}\n"
    program += "d.diagnose = fail\nm.main()"
    done = machine.run([sys.executable, "-c", f"import sys; sys.path[:0] = [{str(REPOSITORY)!r}]\n{program}"])
    assert (done.returncode, done.stderr.count("\n"), "ulimit" in done.stderr) == (2, 1, True)


@pytest.mark.parametrize("local", [True, False])
def test_a_chinese_path_in_a_legacy_locale(machine, local):
    source = machine.home / "项目"
    (source / "build").mkdir(parents=True)
    (source / "CMakeLists.txt").write_text("project(Caffe)\n")
    recorded = str(source) if local else "/别处"
    (source / "build/CMakeCache.txt").write_bytes(CACHE.replace("/src/caffe", recorded).encode())
    machine.env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = machine.doctor(source / "build")
    assert (done.returncode, done.stderr, "flag-misspelt" in done.stdout) == (1, "", True)


def test_a_local_path_that_is_no_text_needs_no_guess(machine):
    build = machine.home / os.fsdecode(b"caf\xe9")
    build.mkdir()
    (build / "CMakeCache.txt").write_bytes(os.fsencode(CACHE.replace("/src/caffe/build", str(build))))
    assert (machine.diagnose(path=build)["build_dir"], machine.doctor(build).stderr) == (str(build), "")


@pytest.mark.parametrize(
    ("encoding", "named"), [("gbk", "GBK"), ("utf-16-le", "UTF-16"), ("utf-16", None), ("utf-8", None)]
)
def test_a_guessed_encoding_is_named(machine, encoding, named):
    (machine.home / "cache").write_bytes(CACHE.replace("/src/", "/我的项目/").encode(encoding))
    (machine.home / "log").write_bytes("a.cc:1:1: fatal error: nccl.h: 没有那个文件或目录\n".encode(encoding))
    for arguments in (["cache"], ["explain", "log"]):
        done = machine.doctor(*arguments)
        said = f"cmake-doctor: {arguments[-1]} is not plain UTF-8; it was read as {named}, which is a guess.\n"
        assert (done.returncode, done.stderr) == (1, said if named else "")


names = st.lists(st.from_regex(r"(USE_|WITH_|use)?[ABab_1]{3,6}", fullmatch=True), max_size=20, unique=True)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(names, names)
def test_the_typo_index_finds_what_comparing_every_pair_finds(typed, real):
    assert spelling.meant_flags(typed, real) == {name: spelling.meant_flag(name, real) for name in typed}


def test_the_typo_search_does_not_compare_every_pair(monkeypatch):
    compared = []
    monkeypatch.setattr(spelling, "meant_flag", lambda typed, real: compared.extend(real))
    spelling.meant_flags([f"USE_THNIG_{n}" for n in range(500)], [f"USE_THING_{n}" for n in range(500)])
    assert len(compared) == 500
