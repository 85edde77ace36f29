"""Sees each write that a sandboxed command tries outside its own space, through seccomp's notifications.

The kernel refuses such a write without telling anyone, and a project may hide the error. Landlock also lets modes,
owners and times be changed; those calls are refused here.
"""

import ctypes
import errno
import os
import struct
import sys
from collections.abc import Iterator, Sequence

from doctor.replay.sandbox.kernel import call, give_up_privileges

assert sys.platform == "linux"

# What a call does, and its arguments: a directory descriptor, a path, flags of open(), flags of an *at() call.
CALLS = {
    "open": (2, None, "write", "po"),
    "openat": (257, 56, "write", "dpo"),
    "creat": (85, None, "write", "p"),
    "mkdir": (83, None, "make", "p"),
    "mkdirat": (258, 34, "make", "dp"),
    "mknodat": (259, 33, "make", "dp"),
    "link": (86, None, "make", "-p"),
    "linkat": (265, 37, "make", "--dp"),
    "symlink": (88, None, "make", "-p"),
    "symlinkat": (266, 36, "make", "-dp"),
    "rmdir": (84, None, "remove", "p"),
    "unlink": (87, None, "remove", "p"),
    "unlinkat": (263, 35, "remove", "dp"),
    "rename": (82, None, "move", "pp"),
    "renameat": (264, 38, "move", "dpdp"),
    "renameat2": (316, 276, "move", "dpdp"),
    "truncate": (76, 45, "alter", "p"),
    "chmod": (90, None, "alter", "p"),
    "fchmod": (91, 52, "alter", "d"),
    "fchmodat": (268, 53, "alter", "dp"),
    "fchmodat2": (452, 452, "alter", "dp-a"),
    "chown": (92, None, "alter", "p"),
    "fchown": (93, 55, "alter", "d"),
    "lchown": (94, None, "alter link", "p"),
    "fchownat": (260, 54, "alter", "dp--a"),
    "utime": (132, None, "alter", "p"),
    "utimes": (235, None, "alter", "p"),
    "futimesat": (261, None, "alter", "dp"),
    "utimensat": (280, 88, "alter", "dp-a"),
    "setxattr": (188, 5, "alter", "p"),
    "lsetxattr": (189, 6, "alter link", "p"),
    "fsetxattr": (190, 7, "alter", "d"),
    "removexattr": (197, 14, "alter", "p"),
    "lremovexattr": (198, 15, "alter link", "p"),
    "fremovexattr": (199, 16, "alter", "d"),
}
_MACHINES = {"x86_64": (0, 0xC000003E, 317), "aarch64": (1, 0xC00000B7, 277)}
"""The column of CALLS, the architecture's number, and that of seccomp()."""
_COLUMN, _ARCHITECTURE, _SECCOMP = _MACHINES.get(os.uname().machine, (0, 0, 0))
_WATCHED = {row[_COLUMN]: row[2:] for row in CALLS.values() if row[_COLUMN]}

_LOAD, _IF_EQUAL, _IF_ANY, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _NOTIFY = (_RETURN, 0, 0, 0x7FFF0000), (_RETURN, 0, 0, 0x7FC00000)
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_HERE, _NO_FOLLOW = -100, 0x100
_NOT_FILES = ("/dev/", "/proc/", "/sys/")


def start_watching() -> int:
    """For this process and all that it starts. Whoever has the descriptor that this returns must answer."""
    if not _SECCOMP or tuple(map(int, os.uname().release.split(".")[:2])) < (5, 5):
        raise OSError(errno.ENOSYS, "not on this machine")
    program = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, _ARCHITECTURE), _ALLOW, (_LOAD, 0, 0, 0)]
    for number, (_, layout) in _WATCHED.items():
        body = [_NOTIFY]
        if "o" in layout:
            writing = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
            body = [(_LOAD, 0, 0, 16 + 8 * layout.index("o")), (_IF_ANY, 0, 1, writing), _NOTIFY, _ALLOW]
        program += [(_IF_EQUAL, 0, len(body), int(number or 0)), *body]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in (*program, _ALLOW)))
    give_up_privileges()
    return call("syscall", _SECCOMP, 1, 8, struct.pack("HP", len(program) + 1, ctypes.addressof(code)))


def _text_at(process: int, address: int) -> str:
    with open(f"/proc/{process}/mem", "rb", buffering=0) as memory:
        return os.fsdecode(os.pread(memory.fileno(), 4096, address).partition(b"\0")[0])


def _targets(process: int, action: str, layout: str, arguments: Sequence[int]) -> Iterator[str]:
    follows = action in ("write", "alter") and not ("a" in layout and arguments[layout.index("a")] & _NO_FOLLOW)
    start = f"/proc/{process}/cwd"
    for kind, value in zip(layout, arguments, strict=False):
        if kind == "d":
            descriptor = ctypes.c_int(value).value
            start = f"/proc/{process}/cwd" if descriptor == _HERE else f"/proc/{process}/fd/{descriptor}"
        if kind == "p" or layout == "d":
            name = _text_at(process, value) if kind == "p" and value else ""
            if name.startswith(("/dev/std", "/dev/fd/")):
                continue
            path = os.path.join(start, name.replace("/proc/self/", f"/proc/{process}/")).rstrip("/")
            head, tail = os.path.split(path)
            yield os.path.realpath(path) if follows or not name else os.path.join(os.path.realpath(head), tail)


def _would_change(action: str, path: str) -> bool:
    if path.startswith(_NOT_FILES) and not path.startswith("/dev/shm/"):
        return False
    if os.path.lexists(path):
        return action != "make"
    return action in ("write", "make", "move") and os.path.isdir(os.path.dirname(path))


def answer(listener: int, writable: Sequence[str]) -> list[str]:
    """Let one waiting call go on or refuse it, and give the paths outside that it would have changed."""
    request = ctypes.create_string_buffer(80)
    outside: list[str] = []
    try:
        call("ioctl", listener, _RECEIVE, request)
    except OSError:
        return outside  # The caller has ended.
    identity, process, _, number, _, _, *arguments = struct.unpack("QIIiIQ6Q", request.raw)
    action, layout = _WATCHED[number]
    inside = tuple(directory + "/" for directory in writable)
    try:
        targets = _targets(process, action, layout, arguments)
        outside = [path for path in targets if not f"{path}/".startswith(inside) and _would_change(action, path)]
    except (OSError, OverflowError):
        outside = []
    verdict = (-errno.EROFS, 0) if outside and action.startswith("alter") else (0, _CONTINUE)
    try:
        call("ioctl", listener, _SEND, struct.pack("QqiI", identity, 0, *verdict))
    except OSError:
        return []
    return outside
