"""The process between the doctor and a command on Linux. It confines the command, and ends all that it started.

Its standard input is a pipe from the doctor, so it also notices when the doctor is killed.
"""

import contextlib
import marshal
import os
import select
import signal
import socket
import sys
from typing import Any, NoReturn

from doctor.replay.sandbox import kernel, watcher

assert sys.platform == "linux"

_DIE_WITH_PARENT, _ADOPT_ORPHANS = 1, 36
_MOST_REFUSED = 12
_POLL_MILLISECONDS = 5


def _become_command(job: dict[str, Any], channel: socket.socket) -> NoReturn:
    """The channel closes by itself when the command starts, and otherwise carries the reason."""
    try:
        kernel.call("prctl", _DIE_WITH_PARENT, signal.SIGKILL)
        os.chdir(job["cwd"])
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        if job["barrier"] == "landlock":
            kernel.landlock(job["writable"])
        with contextlib.suppress(OSError):
            if job["barrier"]:
                socket.send_fds(channel, [b"\0"], [watcher.start_watching()])
        os.execvpe(job["argv"][0], job["argv"], job["env"])
    except BaseException as error:
        channel.sendall(str(getattr(error, "strerror", None) or error).encode(errors="replace"))
    finally:
        os._exit(127)


def _children() -> list[int]:
    found = []
    for process in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{process}/stat", "rb") as stream:
            if int(stream.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(process))
    return found


def _end_descendants() -> None:
    """Each one's children become this process's own when it dies, so daemons end too."""
    while children := _children():
        try:
            for child in children:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
        except (PermissionError, ChildProcessError):
            return


def _keep(job: dict[str, Any]) -> tuple[int | None, list[str] | None]:
    """The command's exit status, or None when the doctor spoke or died first; and the writes that it was refused."""
    kernel.call("prctl", _ADOPT_ORPHANS, 1)
    if job["barrier"] == "read-only":
        kernel.enter_namespaces(without_network=bool(job["layers"]))
        for layer in job["layers"]:
            kernel.mount_overlay(layer)
        kernel.read_only_root(job["writable"])
        os.makedirs(job["cwd"], exist_ok=True)
    ours, theirs = socket.socketpair()
    if (command := os.fork()) == 0:
        _become_command(job, theirs)
    theirs.close()
    said, listeners, _, _ = socket.recv_fds(ours, 1, 1)
    if reason := (said + ours.recv(1000, socket.MSG_WAITALL)).strip(b"\0"):
        raise OSError(0, reason.decode())
    events, refused = select.poll(), dict[str, str]()
    for descriptor in (0, *listeners):
        events.register(descriptor, select.POLLIN)
    while not (ended := os.waitpid(command, os.WNOHANG))[0]:
        for descriptor, event in events.poll(_POLL_MILLISECONDS):
            if descriptor == 0:
                return None, None
            for path in watcher.answer(descriptor, job["writable"]) if event & select.POLLIN else ():
                if len(refused) < _MOST_REFUSED:
                    refused.setdefault(os.path.dirname(path), path)
    return os.waitstatus_to_exitcode(ended[1]), list(refused.values()) if listeners else None


def _keep_and_report(job: dict[str, Any]) -> NoReturn:
    status, refused, failure = None, None, "the process that watches it has failed"
    try:
        status, refused = _keep(job)
    except OSError as error:
        failure = error.strerror or str(error)
    finally:
        _end_descendants()
        with contextlib.suppress(BrokenPipeError):
            os.write(1, marshal.dumps((status, refused, failure)))
        os._exit(0)


def main() -> None:
    """The keeping is done by a child, so that this process stays outside of the namespaces and can clean up."""
    with open(0, "rb", buffering=0, closefd=False) as pipe:
        job = marshal.load(pipe)
    if (child := os.fork()) == 0:
        for descriptor in job["held"]:
            os.close(descriptor)
        _keep_and_report(job)
    os.close(1)
    os.waitpid(child, 0)
    if not os.read(0, 1) and job["if_orphaned"]:
        os.execv(job["if_orphaned"][0], job["if_orphaned"])
