"""What both sandboxes do alike. Callers speak in the user's paths; a sandbox translates where it must."""

import contextlib
import os
import re
import shutil
import stat
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from doctor.model.errors import DoctorError
from doctor.reading import decode
from doctor.replay.clock import Clock
from doctor.replay.sandbox.process import Barrier, CannotRun, Job, last_line, own_function, run_bounded

_LEAST_FREE_BYTES = 2**18
_MOST_OUTPUT = 2**22
_REMOVERS = 8
CROSS_DEVICE = {"cross-device link": "the sandbox cannot move a file or directory as the project does"}


class Finished(NamedTuple):
    status: int
    output: str
    refused: tuple[str, ...] = ()
    """Paths outside that it tried to change, and could have changed without the sandbox."""
    watched: bool = False


def is_inside(path: str, directory: str) -> bool:
    return path == directory or path.startswith((directory.rstrip("/\\") + "/", directory.rstrip("/\\") + os.sep))


def outermost(directories: Iterable[str]) -> list[str]:
    distinct = sorted(set(directories))
    return [path for path in distinct if not any(other != path and is_inside(path, other) for other in distinct)]


def checkout_of(source: str, home: str) -> str:
    """The repository around a source directory, since a configure may write anywhere in it."""
    directory = source
    while directory not in (home, os.path.dirname(directory)):
        if os.path.lexists(os.path.join(directory, ".git")):
            return directory
        directory = os.path.dirname(directory)
    return source


def nearest_existing(path: str) -> str:
    return path if os.path.lexists(path) or path == os.path.dirname(path) else nearest_existing(os.path.dirname(path))


def _remove_files(directory: str, names: list[str]) -> None:
    for name in names:
        with contextlib.suppress(OSError):
            os.remove(os.path.join(directory, name))


def remove_tree(path: str) -> None:
    """Also what a configure or an overlay left without permissions."""
    if os.path.isdir(path) and not os.path.islink(path):
        # Each removal mostly waits for the disk. Where no thread can be started, rmtree does it all.
        with contextlib.suppress(RuntimeError), ThreadPoolExecutor(_REMOVERS) as pool:
            for top, _, files in os.walk(path):
                pool.submit(_remove_files, top, files)
    shutil.rmtree(path, ignore_errors=True)
    if not os.path.lexists(path):
        return
    for top, directories, files in os.walk(path):
        for name in directories + files * (os.name == "nt"):
            if not os.path.islink(child := os.path.join(top, name)):
                with contextlib.suppress(OSError):
                    os.chmod(child, stat.S_IRWXU)
    shutil.rmtree(path, ignore_errors=True)


class Sandbox(ABC):
    """Changes add up from one command to the next, until `reset`."""

    description: str
    barrier: Barrier = ""
    has_network = True
    limits: Mapping[str, str] = {}
    """What each limit of this sandbox is, by a pattern for the errors that it causes."""

    def __init__(self, source: str, build: str, home: str, scratch: str, clock: Clock) -> None:
        self.source = source
        self.build = build
        self.home = home
        self.scratch = scratch
        """The same directory inside and outside, for the doctor's own files."""
        self.clock = clock
        os.makedirs(os.path.join(scratch, "tmp"), exist_ok=True)

    @abstractmethod
    def start(self, env: Mapping[str, str]) -> bool:
        """False where this machine or these directories do not allow it."""

    @abstractmethod
    def reset(self) -> None:
        """Back to the user's build as it is."""

    @abstractmethod
    def stored_at(self, path: str) -> str:
        """Where this process can read a file as the sandbox has it."""

    @abstractmethod
    def _enter(self, argv: Sequence[str], env: dict[str, str]) -> Job:
        """The job that runs `argv` inside, in the build directory."""

    def inward(self, text: str) -> str:
        return text

    def outward(self, text: str) -> str:
        return text

    def cover(self, paths: Sequence[str]) -> bool:
        """Catch writes to these paths too, from the next `reset` on. False where that changes nothing."""
        return False

    def _can_run(self, script: str, env: Mapping[str, str]) -> bool:
        try:
            return self.run(["/bin/sh", "-c", script], env).status == 0
        except CannotRun:
            return False

    def limit_behind(self, done: Finished) -> str:
        """The limit of the sandbox that a command shows signs of having met, if any."""
        if done.refused:
            return f"it tried to write to {', '.join(done.refused[:3])}, outside of the sandbox"
        limits = dict(self.limits)
        if not allows_programs(self.scratch):
            limits["Permission denied"] = "the temporary directory is mounted noexec; set TMPDIR to another"
        if self.barrier and not done.watched:
            limits["Read-only file system|Permission denied"] = "it seems to write outside of the sandbox"
        return next((limit for sign, limit in limits.items() if re.search(sign, " ".join(done.output.split()))), "")

    def run(
        self, argv: Sequence[str], env: Mapping[str, str], meanwhile: Callable[[], bool] = bool, own: bool = False
    ) -> Finished:
        """With `own` it is a part of the doctor, which prints what it is doing."""
        temporary = os.path.join(self.scratch, "tmp")
        settings = {name: value for name, value in env.items() if name != "CLICOLOR_FORCE"}
        settings |= dict.fromkeys(("TMPDIR", "TMP", "TEMP"), temporary)
        settings |= {"PYTHONDONTWRITEBYTECODE": "1", "PIP_NO_INDEX": "1", "CCACHE_DISABLE": "1"}
        log = os.path.join(self.scratch, "output")

        def waiting() -> bool:
            self.clock.tick(lambda: self.outward(last_line(log)) if own else "")
            return meanwhile()

        job = self._enter(argv, settings)
        job = job._replace(barrier=self.barrier, writable=[self.scratch, *job.writable])
        with open(log, "w+b") as output:
            clean_up = own_function(__name__, "remove_tree", os.path.dirname(self.scratch))
            status, refused = run_bounded(job._replace(if_orphaned=clean_up), output, waiting)
            output.seek(max(0, os.path.getsize(log) - _MOST_OUTPUT))
            text = self.outward(decode(output.read()))
        if shutil.disk_usage(self.scratch).free < _LEAST_FREE_BYTES or (status and "No space left on device" in text):
            raise no_room(os.path.dirname(self.scratch))
        return Finished(status, text, tuple(filter(_could_change, refused or ())), refused is not None)


def _could_change(path: str) -> bool:
    return os.access(path, os.W_OK) or os.access(nearest_existing(os.path.dirname(path)), os.W_OK)


def allows_programs(directory: str) -> bool:
    return sys.platform != "linux" or not os.statvfs(directory).f_flag & os.ST_NOEXEC


def no_room(scratch: str) -> DoctorError:
    return DoctorError(f"{os.path.dirname(scratch)} is full; set TMPDIR to a place with room for the sandbox.")
