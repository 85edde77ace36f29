"""The commands as a program or a person meets them: statuses, streams, formats, bad input."""

import json
import os
import pty
import re
import signal
import subprocess

import pytest

import doctor
from tests.support.installs import make_nccl, write
from tests.support.workstation import DOCTOR, REPOSITORY, ids, validate

RECORDED = REPOSITORY / "fixtures/recorded"
BROKEN, HEALTHY = RECORDED / "caffe-misspelt-flag", RECORDED / "caffe-healthy"


def on_a_terminal(machine, *arguments, **env):
    ours, theirs = pty.openpty()
    argv = [*DOCTOR, *map(str, arguments)]
    process = subprocess.Popen(argv, stdout=theirs, env=machine.env | {"TERM": "xterm", "COLUMNS": "80"} | env)
    os.close(theirs)
    output = b""
    try:
        while chunk := os.read(ours, 65536):
            output += chunk
    except OSError:
        pass
    process.wait()
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


@pytest.mark.parametrize(
    ("name", "errors"),
    [
        ("caffe-healthy", []),
        ("caffe-misspelt-flag", ["flag-misspelt"]),
        ("caffe-nccl-not-found", ["library-not-found"]),
        ("pytorch-two-toolkits", ["toolkits-mixed"]),
    ],
)
def test_recorded_builds(machine, name, errors):
    report = machine.diagnose(path=RECORDED / name)
    assert (ids(report), report["local"]) == (errors, False)


def test_the_guide_shows_real_output(machine):
    shown = on_a_terminal(machine, BROKEN, NO_COLOR="1")
    assert shown.strip() in (REPOSITORY / "docs/guide.md").read_text()


def test_fix_prints_the_command_alone(machine):
    done = machine.doctor("fix", BROKEN)
    assert (done.returncode, done.stdout) == (0, "cmake -S /src/caffe -B /src/caffe/build -UWITH_NCCL -DUSE_NCCL=ON\n")
    assert machine.doctor("fix", RECORDED / "caffe-nccl-not-found").returncode == 1
    assert (machine.doctor("fix", HEALTHY).returncode, machine.doctor("fix", HEALTHY).stdout) == (0, "")


def test_every_command_keeps_to_the_schema(machine, cuda):
    make_nccl(machine.home / "sdk/nccl")
    machine.check_out("plain-gpu")
    machine.configure()
    log = write(machine.home / "log", "Multi-GPU execution not available - rebuild with USE_NCCL\n")
    for kind, arguments in (
        ("diagnosis", ["fix", BROKEN]),
        ("diagnosis", ["fix", machine.build, "--want", "SOLVER_LOGGING", "--verify"]),
        ("why", ["why", "SOLVER_USE_NCCL", machine.build]),
        ("probe", ["probe"]),
        ("explain", ["explain", log]),
        ("explain", ["explain", log, "--build", BROKEN]),
        ("diff", ["diff", HEALTHY, BROKEN]),
    ):
        assert validate(json.loads(machine.doctor(*arguments, "--json").stdout), kind)["schema"] == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["missing"],
        ["empty"],
        ["binary"],
        ["prose"],
        ["."],
        ["/dev/zero"],
        ["--nonsense"],
        [BROKEN, "--gpu", "voodoo"],
        [BROKEN, "--driver", "new"],
        [BROKEN, "--want", "a b"],
        [BROKEN, "--search", "missing"],
        [BROKEN, "--json", "--markdown"],
        ["diff", BROKEN],
        ["diff", BROKEN, "prose"],
    ],
)
def test_bad_input_gets_one_sentence(machine, arguments):
    for name, content in {"empty": b"", "binary": bytes(range(256)) * 9, "prose": b"Dear all,\nx=1\n"}.items():
        (machine.home / name).write_bytes(content)
    done = machine.doctor(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_closed_pipe_ends_quietly(machine):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*DOCTOR, BROKEN], stdout=writing, stderr=subprocess.PIPE, env=machine.env)
    os.close(writing)
    assert done.stderr == b""


def test_interrupt_ends_quietly(machine):
    def listen():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen([*DOCTOR, "-"], env=machine.env, preexec_fn=listen, **pipes)
    process.stdin.write(b"#" * 2**21)  # Returns only once the doctor is reading.
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1].strip(), process.returncode) == (b"", 130)


def test_colour_only_on_a_terminal_that_wants_it(machine):
    assert "\x1b[" in on_a_terminal(machine, BROKEN)
    plain = on_a_terminal(machine, RECORDED / "caffe-nccl-not-found", NO_COLOR="1")
    assert plain.isascii() and "\x1b" not in plain
    assert max(map(len, plain.splitlines())) <= 80
    assert "\x1b" not in machine.doctor(BROKEN).stdout


def test_text_from_a_cache_stays_text(machine):
    hostile = "/src/[red]x\x1b]0;title\x07$(reboot)"
    cache = write(machine.home / "cache", (BROKEN / "CMakeCache.txt").read_text().replace("/src/caffe", hostile))
    shown = on_a_terminal(machine, cache)
    assert "[red]x" in shown
    assert re.sub(r"\x1b\[[\d;]*m|\n", "", shown).isprintable()
    command = machine.doctor("fix", cache).stdout.replace("cmake", "printf '%s\\n'", 1)
    assert machine.run(["sh", "-c", command]).stdout.split("\n")[1] == hostile


def test_markdown_masks_homes_and_names(machine):
    text = (BROKEN / "CMakeCache.txt").read_text().replace("/src/caffe/build", "/scratch/kim9/build")
    cache = write(machine.home / "cache", text.replace("/src/caffe", "/home/kim9/```caffe"))
    report = machine.doctor(cache, "--markdown").stdout
    assert "kim9" not in report
    assert "/scratch/<user>/build" in report
    assert "\n````text\n" in report


def test_a_windows_cache_gets_a_windows_command_and_no_nccl(machine):
    text = (RECORDED / "caffe-nccl-not-found/CMakeCache.txt").read_text().replace("=/src/", "=C:/My Code/")
    cache = write(machine.home / "cache", text)
    assert ids(machine.diagnose(path=cache)) == ["feature-unavailable"]
    write(cache, (BROKEN / "CMakeCache.txt").read_text().replace("=/src/", "=C:/My Code/").replace("WITH_NCCL", "X"))
    command = machine.diagnose("--want", "cudnn", path=cache)["fix"]["command"]
    assert command.startswith('cmake -S "C:/My Code/caffe" ')
    assert command.endswith('/lib/x64/cudnn.lib"')


def test_help_version_and_completion(machine):
    assert machine.doctor("--version").stdout == f"cmake-doctor {doctor.__version__}\n"
    assert "make 2>&1 | cmake-doctor explain" in machine.doctor("--help").stdout
    for typed, expected in (("ex", "explain"), ("fix --ver", "--verify"), ("--wa", "--want"), ("build --js", "--json")):
        words = {"COMP_WORDS": f"cmake-doctor {typed}", "COMP_CWORD": str(len(typed.split()))}
        machine.env |= words | {"_CMAKE_DOCTOR_COMPLETE": "complete_bash"}
        assert machine.doctor().stdout.split() == [expected]


def test_python_api_returns_what_the_commands_print(machine):
    make_nccl(machine.home / "sdk/nccl")
    assert doctor.diagnose(BROKEN, want="nccl", env=machine.env) == machine.diagnose("--want", "nccl", path=BROKEN)
    assert [one["version"] for one in doctor.probe(env=machine.env)["installs"]] == ["2.26.5"]
    assert doctor.explain(b"RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB")["build_problem"] is False
    with pytest.raises(doctor.DoctorError, match="does not exist"):
        doctor.diagnose(machine.home / "missing")
