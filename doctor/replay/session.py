"""Configures of one build in a sandbox, each starting from the build as the user has it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatchcase

from doctor.cmake import codemodel
from doctor.cmake.build import Build
from doctor.cmake.cache import FILE_NAME, Cache, Entry, parse_cache
from doctor.cmake.driven import pip_removed_inputs
from doctor.cmake.outcome import is_up_to_date
from doctor.cmake.trace import Trace
from doctor.fix.command import make_fix, on_path, wheel_cmake
from doctor.model.errors import DoctorError
from doctor.model.report import Edit, Fix
from doctor.reading import read_optional
from doctor.replay import downloads
from doctor.replay.clock import Clock
from doctor.replay.sandbox.base import Finished, Sandbox
from doctor.replay.sandbox.choose import open_sandboxes
from doctor.replay.sandbox.process import own_function
from doctor.replay.slicing.run import Run
from doctor.replay.slicing.sources import Sources
from probes.versions import version_key

_FIRST_WITH_JSON_TRACE = (3, 17)
_MOST_RETRIES = 5
_ON_DISK = re.compile(r"CMake Error at .* \((?:execute_process|file)\):\s+(?!file (?:STRINGS|failed to open for r))")
_DISAGREES = "the current settings fail in the sandbox, although its last real configure passed"


def why_no_replay(build: Build) -> str | None:
    if not build.local:
        return "This cache is not that of a build on this machine, so its configure cannot be run here."
    if not build.has_source:
        return f"The source directory {build.source_dir} has no CMakeLists.txt, so its configure cannot be run."
    if pip_removed_inputs(build):
        return "pip has removed the tools that this was configured with; --no-build-isolation would have kept them."
    return None


def program_of(fix: Fix, env: Mapping[str, str]) -> str:
    """What the user's shell would run."""
    program = on_path("cmake", env) if fix.argv[0] == "cmake" else fix.argv[0]
    if program is None:
        raise DoctorError("There is no cmake to run; install one, or cmake-doctor[cmake].")
    return program


def edited(cache: Cache, edits: Iterable[Edit]) -> Cache:
    """The cache as -U and -D leave it."""
    entries = dict(cache.entries)
    for edit in (edit for edit in edits if not edit.in_environment):
        if edit.value is None:
            entries = {name: entry for name, entry in entries.items() if not fnmatchcase(name, edit.name)}
        else:
            entries[edit.name] = Entry(edit.name, "UNINITIALIZED", edit.value)
    return Cache(entries)


class Replay:
    """A failure that may be the sandbox's own is tried again: with more of the disk covered, or in the next sandbox."""

    def __init__(self, build: Build, sandboxes: Iterator[Sandbox], env: Mapping[str, str]) -> None:
        self.build = build
        self.sandbox = next(sandboxes)
        self.env = env
        self.clock = self.sandbox.clock
        self.last_env = dict(env)
        """That in which the user would build after the last configure."""
        self.patches: list[str] = []
        """Shell commands that edit the sandbox's sources before each configure."""
        self.asks_file_api = False
        self.is_thorough = False
        """A proof compiles all the real files that it has chosen. One of them can take minutes."""
        self.checked: dict[str, list[list[str]]] = {}
        """The checks made so far, by a digest of the generated build."""
        self._spare = sandboxes
        self._fetched = downloads.fetched(build)
        self._trace: Trace | None = None
        self._versions: dict[str, tuple[int, ...]] = {}
        if build.cmake_version:
            self._versions[os.path.realpath(build.cache.value("CMAKE_COMMAND"))] = version_key(build.cmake_version)

    def _can_trace(self, cmake: str) -> bool:
        real = os.path.realpath(cmake)
        if real not in self._versions:
            self._versions[real] = version_key(self.sandbox.run([cmake, "--version"], self.env).output)
        return self._versions[real] >= _FIRST_WITH_JSON_TRACE

    def _tracing_cmake(self, own: str) -> str:
        for cmake in filter(None, (own, on_path("cmake", self.env), wheel_cmake())):
            if self._can_trace(cmake):
                return cmake
        raise DoctorError(f"{own} is older than CMake 3.17 and cannot be traced; install cmake-doctor[cmake].")

    def traces_exactly(self, fix: Fix) -> bool:
        """False when the command's CMake is too old to trace, and another stands in for it."""
        return self._can_trace(program_of(fix, self.env))

    def change_sandbox(self, reason: str) -> bool:
        spare = next(self._spare, None)
        if spare:
            self.clock.say(f"changing to the other sandbox, because {reason}")
            self.sandbox = spare
        return spare is not None

    def _prepare(self, env: Mapping[str, str]) -> None:
        sandbox = self.sandbox
        if self.asks_file_api:
            sandbox.run(own_function(codemodel.__name__, "ask", sandbox.build), env)
        for patch in self.patches:
            if not sandbox.barrier and sandbox.inward(patch) == patch:
                raise DoctorError(f"This edit cannot be kept inside the sandbox; run it first: {patch}")
            if (done := sandbox.run(["/bin/sh", "-c", patch], env)).status:
                raise DoctorError(f"An edit to the sources failed in the sandbox: {' '.join(done.output.split())}")

    def _once(
        self, fix: Fix, env: Mapping[str, str], traced: bool, at_hand: Mapping[str, str], start: Build
    ) -> tuple[Run, Finished]:
        self.close()
        self.last_env = fix._replace(env={}).environment(env)
        sandbox, env = self.sandbox, fix.environment(env)
        sandbox.reset()
        self._prepare(env)
        own = program_of(fix, env)
        cmake = self._tracing_cmake(own) if traced else own
        env |= {"CMAKE_POLICY_VERSION_MINIMUM": "3.5"} if cmake != own else {}
        path = os.path.join(sandbox.scratch, "trace.json")
        with open(path, "wb"):
            trace = self._trace = Trace(path, sandbox.outward)
        options = ["--trace-expand", "--trace-format=json-v1", f"--trace-redirect={path}"] * traced
        options += [f"-D{name}={place}" for name, place in at_hand.items()]
        if fix.removes:
            sandbox.run([cmake, "-E", "remove", fix.removes], env)
        done = sandbox.run([cmake, *options, *fix.argv[1:]], env, trace.read_more)
        while trace.read_more():
            self.clock.tick(lambda: "reading the trace")
        text = read_optional(sandbox.stored_at(f"{self.build.build_dir}/{FILE_NAME}"))
        after = parse_cache(sandbox.outward(text)) or Cache({})
        sources = Sources(self.build.source_dir, sandbox.stored_at)
        return Run(trace, sources, edited(start.cache, fix.edits), after, done.status, done.output, env), done

    def trace(
        self, fix: Fix, env: Mapping[str, str] | None = None, exactly: bool = False, start: Build | None = None
    ) -> Run:
        """Run a cmake command. The result can be read until the next one. `env` replaces the user's shell.

        With `exactly`, a CMake that cannot be traced runs without a trace, instead of having a stand-in.
        `start` has the settings of a command that empties the cache.
        """
        traced, at_hand = not exactly or self.traces_exactly(fix), dict(self._fetched)
        for _ in range(_MOST_RETRIES):
            run, done = self._once(fix, self.env if env is None else env, traced, at_hand, start or self.build)
            run.limit = self.sandbox.limit_behind(done)
            if done.status and not self.sandbox.has_network and not run.limit:
                wanted = next(downloads.untried(run, has_network=False, at_build_time=False), None)
                run.limit = f"it downloads {wanted}, and the sandbox has no network" if wanted else ""
            if [at_hand.pop(name) for name in set(downloads.outdated(self.build, run)) if name in at_hand]:
                continue
            if done.refused and self.sandbox.cover(done.refused):
                continue
            doubt = run.limit or ("a file operation or a program failed" if _ON_DISK.search(done.output) else "")
            if done.refused or not (done.status and doubt and self.change_sandbox(doubt)):
                break
        return run

    def _should_pass(self, run: Run) -> bool:
        """The real build shows that its configure passes, and nothing that this one read has changed since."""
        gone = (entry.value for entry in self.build.cache if os.path.isabs(entry.value) and entry.value in run.output)
        return is_up_to_date(self.build) and all(map(os.path.exists, gone))

    def as_it_is(self) -> Run:
        """The build without changes. Where that fails only here, the sandbox is to blame."""
        while True:
            run = self.trace(make_fix(self.build, (), self.env))
            if not run.status or run.limit or not self._should_pass(run):
                return run
            if not self.change_sandbox(_DISAGREES):
                run.limit = _DISAGREES
                return run

    def close(self) -> None:
        if self._trace is not None:
            self._trace.close()
            self._trace = None


@contextmanager
def open_replay(build: Build, env: Mapping[str, str], clock: Clock) -> Iterator[Replay]:
    if reason := why_no_replay(build):
        raise DoctorError(reason)
    with open_sandboxes(build.source_dir, build.build_dir, env, clock) as sandboxes:
        replay = Replay(build, sandboxes, env)
        try:
            yield replay
        finally:
            replay.close()
