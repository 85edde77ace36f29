"""Breaks real builds at random, pastes the doctor's first answer, and compiles: python -m benchmarks.cured"""

import json
import shlex
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.cured.judge import NotCured, examine, must_pass, run
from benchmarks.cured.mistakes import Command, history
from benchmarks.cured.projects import LAB, PROJECTS, Project

_REPOSITORY = Path(__file__).resolve().parents[2]


def _ask_doctor(project: Project, build: Path, env: dict[str, str], counts: Path) -> tuple[str | None, list[str]]:
    """The command and the errors. Where there is a profile, the plain diagnosis has to do, which tries nothing."""
    doctor = [sys.executable, "-m", "benchmarks.counted", str(counts), *([] if project.has_profile else ["fix"])]
    argv = [*doctor, str(build), "--want", project.wanted, "--json"]
    done = run(argv, env | {"PYTHONPATH": str(_REPOSITORY)}, build)
    if not done.stdout:
        raise NotCured(f"the doctor stopped: {done.stderr[-200:]}")
    answer = json.loads(done.stdout)
    steps = " && ".join(step["command"] for step in answer["steps"] if step["kind"] == "environment")
    errors = [finding["id"] for finding in answer["findings"] if finding["severity"] == "error"]
    return answer["fix"] and " && ".join(filter(None, (steps, answer["fix"]["command"]))), errors


def _outcome(commands: list[Command], counts: Path) -> tuple[str, str]:
    project, env = commands[-1].project, commands[-1].env
    with tempfile.TemporaryDirectory(prefix="cured-") as directory:
        build = Path(directory)
        passed = [run(command.argv(directory), command.env, build).returncode == 0 for command in commands][-1]
        try:
            fix, errors = _ask_doctor(project, build, env, counts)
            if not fix and errors:
                return "no command", ", ".join(errors)
            if not fix and not passed:
                raise NotCured("the configure failed, and the doctor saw nothing")
            if fix:  # What the steps export stays in the user's shell.
                shell = must_pass("the command", ["sh", "-c", f"{{ {fix}; }} >&2 && env -0"], env, build)
                env = dict(pair.split("=", 1) for pair in shell.split("\0") if pair)
            examine(project, build, env)
        except NotCured as reason:
            return "wrong", str(reason)
    return "cured" if fix else "healthy", ""


def main(
    projects: Annotated[list[str] | None, typer.Argument(help=f"Some of {', '.join(PROJECTS)}.")] = None,
    first: Annotated[int, typer.Option(help="The first seed.")] = 0,
    builds: Annotated[int, typer.Option(help="How many of each project. 0 checks the lab with no mistakes.")] = 16,
) -> None:
    if not LAB or not set(projects or ()) <= PROJECTS.keys():
        raise typer.BadParameter(f"Set LAB as docs/development.md says, and choose from {', '.join(PROJECTS)}.")
    for name in projects or PROJECTS:
        histories = {seed: history(PROJECTS[name], f"{name} {seed}") for seed in range(first, first + builds)}
        outcomes: Counter[str] = Counter()
        with tempfile.NamedTemporaryFile("r") as counts:
            for seed, commands in (histories or {0: [Command.that_works(PROJECTS[name])]}).items():
                outcome, reason = _outcome(commands, Path(counts.name))
                outcomes[outcome] += 1
                if reason:
                    print(f"{name} {seed}: {outcome}: {reason}", flush=True)
                    for one in commands:
                        print("  env -i", shlex.join([*map("=".join, one.env.items()), *one.argv("build")]), flush=True)
            runs = [int(line) for line in counts]
        print(f"{name}: {dict(outcomes)}, CMake runs in the median: {statistics.median(runs):g} of {runs}", flush=True)


typer.run(main)
