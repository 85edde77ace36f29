"""Running a command so that it ends on time and leaves no process behind."""

import contextlib
import marshal
import os
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Literal, NamedTuple

from doctor.model.errors import DoctorError

Barrier = Literal["landlock", "read-only", ""]

_POLL_SECONDS = 0.01
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextlib.contextmanager
def _handled_by(handler: Callable[[int, object], None]) -> Iterator[None]:
    on_main = threading.current_thread() is threading.main_thread()
    heeded = [number for number in _ENDING_SIGNALS if on_main and signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


def _interrupt(number: int, frame: object) -> None:
    raise KeyboardInterrupt


def interruptible() -> contextlib.AbstractContextManager[None]:
    """A kill or a closed terminal unwinds like Ctrl-C, so that cleaning up happens."""
    return _handled_by(_interrupt)


def uninterrupted() -> contextlib.AbstractContextManager[None]:
    """A second Ctrl-C must not stop the cleaning up after the first."""
    return _handled_by(lambda number, frame: None)


class CannotRun(DoctorError):
    pass


class Job(NamedTuple):
    """All after `cwd` has an effect on Linux only."""

    argv: Sequence[str]
    env: Mapping[str, str]
    cwd: str
    barrier: Barrier = ""
    """What keeps it from writing outside of `writable`."""
    writable: Sequence[str] = ()
    layers: Sequence[str] = ()
    """Overlays to mount."""
    if_orphaned: Sequence[str] = ()
    """A command that cleans up if the doctor is killed meanwhile."""
    held: Sequence[int] = ()
    """Descriptors of locks that must last until then."""


class Ended(NamedTuple):
    status: int
    refused: Sequence[str] | None = None
    """Paths outside that it tried to change; None where that cannot be watched."""


def own_function(module: str, function: str, *arguments: str) -> list[str]:
    """The command that calls a function of the doctor, whatever the user's environment says about Python."""
    places = [str(Path(__file__).parents[3]), *filter(os.path.isabs, sys.path)]
    code = f"import sys; sys.path[:0] = {places!a}; from {module} import {function}; {function}(*sys.argv[1:])"
    return [sys.executable, "-I", "-S", "-B", "-c", code, *arguments]


def _wait(has_ended: Callable[[], bool], meanwhile: Callable[[], bool]) -> None:
    while not has_ended():
        if not meanwhile():
            time.sleep(_POLL_SECONDS)


def _run_directly(job: Job, output: IO[bytes], meanwhile: Callable[[], bool]) -> Ended:
    process = subprocess.Popen(
        job.argv, -1, None, subprocess.DEVNULL, output, output, cwd=job.cwd, env=job.env, start_new_session=True
    )
    try:
        _wait(lambda: process.poll() is not None, meanwhile)
        return Ended(process.returncode)
    finally:
        with uninterrupted():
            if sys.platform == "win32":
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
            else:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _run_kept(job: Job, output: IO[bytes], meanwhile: Callable[[], bool]) -> Ended:
    argv, pipe = own_function("doctor.replay.sandbox.keeper", "main"), subprocess.PIPE
    keeper = subprocess.Popen(argv, 0, None, pipe, pipe, output, cwd="/", start_new_session=True, pass_fds=job.held)
    assert keeper.stdin and keeper.stdout
    answer = keeper.stdout
    try:
        with contextlib.suppress(BrokenPipeError):
            keeper.stdin.write(marshal.dumps(job._replace(env=dict(job.env))._asdict()))
        _wait(lambda: bool(select.select([answer], [], [], 0)[0]), meanwhile)
    finally:
        with uninterrupted():
            said = keeper.communicate(b".")[0]
    status, refused, failure = marshal.loads(said) if said else (None, (), "the process that watches it has died")
    if status is None:
        raise CannotRun(f"{job.argv[0]} cannot be run: {failure}.")
    return Ended(status, refused)


def run_bounded(job: Job, output: IO[bytes], meanwhile: Callable[[], bool]) -> Ended:
    """`meanwhile` is called until the command ends. It may raise, and tells whether it had work to do."""
    try:
        return (_run_kept if sys.platform == "linux" else _run_directly)(job, output, meanwhile)
    except (FileNotFoundError, PermissionError, BlockingIOError) as error:
        raise CannotRun(f"{job.argv[0]} cannot be run: {error.strerror}.") from None


def last_line(path: str) -> str:
    """What a running command printed last."""
    with open(path, "rb") as stream:
        stream.seek(max(0, os.path.getsize(path) - 400))
        lines = stream.read().decode(errors="replace").splitlines()[stream.tell() > 400 :]
    lines = [text for line in lines if (text := line.strip("- "))]
    return lines[-1][:100] if lines else ""
