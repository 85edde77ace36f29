"""A user's machine in a temporary directory: real CMake, a real shell, and stand-in GPU libraries."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from doctor.fix.command import wheel_cmake
from tests.support.installs import link

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED = REPOSITORY.parent / "shared"
SCHEMA = json.loads((REPOSITORY / "doctor/schema.json").read_text())
_RELEASED_SCHEMA = json.loads((REPOSITORY / "tests/core/released_schema.json").read_text())
DOCTOR = [sys.executable, "-m", "doctor"]
_TOOLS = ("sh", "cc", "c++", "gcc", "g++", "as", "ld", "ar", "ranlib", "make", "uname", "printf", "cat")


def validate(result, kind):
    for schema in (SCHEMA, _RELEASED_SCHEMA):
        jsonschema.validate(result, {"$defs": schema["$defs"], "$ref": f"#/$defs/{kind}"})
    return result


def ids(report, severity="error"):
    return [finding["id"] for finding in report["findings"] if finding["severity"] == severity]


def states(report):
    return {name: feature["state"] for name, feature in report["features"].items()}


class Workstation:
    def __init__(self, root: Path):
        self.home = root / "home"
        self.source = self.home / "project"
        self.build = self.home / "build"
        self.bin = root / "tools/bin"
        self.sysroot = root / "system"
        self.prefix = []
        self.home.mkdir(parents=True)
        ninja = shutil.which("ninja", path=os.path.dirname(sys.executable))
        for name, path in {"cmake": wheel_cmake(), "ninja": ninja, **{t: shutil.which(t) for t in _TOOLS}}.items():
            if path:
                link(self.bin / name, Path(path).resolve())
        # CMake must not see this machine's own GPU libraries, and neither must the doctor.
        self.isolation = ["-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF", "-DCMAKE_EXPORT_NO_PACKAGE_REGISTRY=ON"]
        self.env = {
            "PATH": str(self.bin),
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "PYTHONPATH": str(REPOSITORY),
            "CMAKE_DOCTOR_SYSROOT": str(self.sysroot),
        }

    def run(self, argv, **options):
        options.setdefault("cwd", self.home)
        argv = [*self.prefix, *map(str, argv)]
        return subprocess.run(argv, env=self.env, capture_output=True, text=True, **options)

    def check_out(self, project):
        if not all((self.bin / tool).exists() for tool in ("cc", "c++", "make")):
            pytest.skip("needs C and C++ compilers and make")
        shutil.copytree(REPOSITORY / "fixtures/projects" / project, self.source)

    def configure(self, *arguments, ok=True):
        done = self.run(["cmake", "-S", self.source, "-B", self.build, *self.isolation, *arguments])
        assert (done.returncode == 0) == ok, done.stderr

    def doctor(self, *arguments, **options):
        done = self.run([*DOCTOR, *arguments], **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def diagnose(self, *arguments, path=None):
        done = self.doctor(path or self.build, *arguments, "--json")
        report = validate(json.loads(done.stdout), "diagnosis")
        assert done.returncode == bool(ids(report))
        return report

    def cure(self, *arguments, path=None):
        """Paste the printed command into a shell, and build. Returns the diagnoses before and after."""
        before = self.diagnose(*arguments, path=path)
        printed = self.doctor(path or self.build, *arguments).stdout
        command = printed.partition("then rebuild")[2].partition(":\n\n")[2].partition("\n\n")[0]
        assert command, printed
        for step in (["sh", "-c", command], ["cmake", "--build", self.build]):
            done = self.run(step)
            assert done.returncode == 0, command + done.stdout + done.stderr
        for line in (step["command"] for step in before["steps"] if step["kind"] == "environment"):
            dump = shlex.join([sys.executable, "-c", "import json, os; print(json.dumps(dict(os.environ)))"])
            self.env = json.loads(self.run(["sh", "-c", f"{line}; {dump}"]).stdout)
        after = self.diagnose(*arguments)
        assert not ids(after), after["findings"]
        assert after["fix"] is None
        return before, after

    def cached(self, name):
        lines = (self.build / "CMakeCache.txt").read_text().splitlines()
        return next((line.partition("=")[2] for line in lines if line.startswith(f"{name}:")), None)


def manual_examples(heading):
    """The blocks of code under a heading of docs/development.md."""
    section = (REPOSITORY / "docs/development.md").read_text().partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)
