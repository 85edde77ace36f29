"""A workstation with what the replay tests add: their own temporary directory, snapshots, and small installs."""

import json
import os
import signal
import subprocess
import time
from functools import partial
from pathlib import Path

import pytest

from tests.support.elf import write_shared_object
from tests.support.installs import make_toolkit, write
from tests.support.workstation import DOCTOR, Workstation

# It refuses old architectures as a real one does, and otherwise writes the file that it is asked for.
_NVCC = """#!/bin/sh
for word; do
  case $word in
    --version) echo 'Cuda compilation tools, release 12.4, V12.4.131'; exit;;
    *compute_3?,*) echo "nvcc fatal   : Unsupported gpu architecture '$word'" >&2; exit 1;;
  esac
  [ "$previous" = -o ] && : > "$word"
  previous=$word
done
exit 0
"""


def texts(report):
    """Everything that a report's findings say, in order."""
    return [
        text for finding in report["findings"] for text in (finding["title"], *(e["text"] for e in finding["because"]))
    ]


def says(report, *phrases):
    """The phrases appear in this order."""
    rest = "\n".join(texts(report))
    for phrase in phrases:
        assert phrase in rest, f"{phrase!r} is missing from, or out of order in:\n" + "\n".join(texts(report))
        rest = rest.partition(phrase)[2]


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


class Bench(Workstation):
    def __init__(self, root):
        super().__init__(root)
        self.temporary = root / "temporary"
        self.temporary.mkdir()
        self.env["TMPDIR"] = str(self.temporary)

    def project(self, text, *arguments, ok=True):
        """One without a language, so that it configures at once."""
        write(self.source / "CMakeLists.txt", f"cmake_minimum_required(VERSION 3.16)\nproject(small NONE)\n{text}\n")
        self.configure("-GNinja", *arguments, ok=ok)

    def install(self, name):
        prefix = self.home / "sdk" / name
        write(prefix / f"include/{name}.h")
        write_shared_object(prefix / f"lib/lib{name}.so", soname=f"lib{name}.so")
        write(prefix / f"lib/cmake/{name}/{name.title()}Config.cmake")
        return prefix

    def toolkit(self):
        prefix = make_toolkit(self.home / "sdk/cuda-12.4")
        write(prefix / "bin/nvcc", _NVCC, executable=True)
        return prefix

    def snapshot(self):
        """Every name, byte and time below the home directory, which holds the source and the build."""
        paths = (Path(top, name) for top, directories, files in os.walk(self.home) for name in (*directories, *files))
        return {path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in paths}

    def ask(self, *arguments, status):
        """The JSON of a command that must change nothing and leave nothing behind."""
        before = self.snapshot()
        done = self.doctor(*arguments, self.build, "--json")
        assert done.returncode == status, done.stdout + done.stderr
        assert self.snapshot() == before
        assert not list(self.temporary.iterdir())
        return json.loads(done.stdout)

    def why(self, flag, status=1):
        return self.ask("why", flag, status=status)

    def fix(self, *arguments):
        """The arguments of the command, after running it for real."""
        fix = self.ask("fix", *arguments, status=0)["fix"]
        done = self.run(fix["argv"])
        assert done.returncode == 0, done.stderr
        assert {check["result"] for check in fix["checks"]} <= {"passed"}
        assert fix["verified"] is (True if fix["checks"] else None)
        return fix["argv"][5:]

    def start(self, *arguments):
        argv = [*DOCTOR, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        return subprocess.Popen(argv, env=self.env, text=True, preexec_fn=heed, **pipes)

    def defines(self, macro):
        files = (*self.build.glob("build.ninja"), *self.build.glob("CMakeFiles/*.dir/flags.make"))
        return any(f"-D{macro}" in file.read_text().split() for file in files)
