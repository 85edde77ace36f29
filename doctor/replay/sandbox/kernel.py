"""The two ways in which Linux lets an ordinary user deny writes: Landlock, and a read-only root in a namespace."""

import ctypes
import os
import struct
import sys
from collections.abc import Sequence

assert sys.platform == "linux"

_libc = ctypes.CDLL(None, use_errno=True)

# These system calls have the same number on every architecture.
_MOUNT_SETATTR, _LANDLOCK_CREATE, _LANDLOCK_ADD, _LANDLOCK_RESTRICT = 442, 444, 445, 446
_NO_NEW_PRIVILEGES = 38
_NEW_MOUNTS, _NEW_USER, _NEW_NETWORK = 0x20000, 0x10000000, 0x40000000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_HERE, _AND_BELOW, _READ_ONLY = -100, 0x8000, 1
_WRITE_FILE, _REMOVE_AND_MAKE, _REPARENT, _TRUNCATE = 0x2, 0x1FF0, 0x2000, 0x4000
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/dri")
_GPU_DEVICES = ("nvidia", "dxg", "kfd", "nvhost", "nvmap", "nvgpu", "cambricon")


def call(function: str, *arguments: object) -> int:
    result: int = getattr(_libc, function)(*(ctypes.c_long(one) if isinstance(one, int) else one for one in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def give_up_privileges() -> None:
    call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)


def landlock(writable: Sequence[str]) -> None:
    """A configure may still open the GPU, to ask for its architecture."""
    version = call("syscall", _LANDLOCK_CREATE, None, 0, 1)
    writes = _WRITE_FILE | _REMOVE_AND_MAKE | _REPARENT * (version >= 2) | _TRUNCATE * (version >= 3)
    rules = call("syscall", _LANDLOCK_CREATE, struct.pack("Q", writes), 8, 0)
    gpus = (f"/dev/{name}" for name in os.listdir("/dev") if name.startswith(_GPU_DEVICES))
    devices = filter(os.path.exists, (*_DEVICES, *gpus))
    for path, access in (dict.fromkeys(devices, _WRITE_FILE) | dict.fromkeys(writable, writes)).items():
        place = os.open(path, os.O_PATH)
        call("syscall", _LANDLOCK_ADD, rules, 1, struct.pack("=Qi", access, place), 0)
    give_up_privileges()
    call("syscall", _LANDLOCK_RESTRICT, rules, 0)


def enter_namespaces(without_network: bool) -> None:
    """Root stays root: in a user namespace it could not read other users' files."""
    user, group = os.geteuid(), os.getegid()
    call("unshare", _NEW_MOUNTS | _NEW_NETWORK * without_network | _NEW_USER * bool(user))
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, text in maps.items() if user else ():
        with open(f"/proc/self/{name}", "w") as stream:
            stream.write(text)
    call("mount", None, b"/", None, _RECURSIVE | _PRIVATE, None)


def mount_overlay(layer: str) -> None:
    """The layer's parts have relative names, because mount options cannot quote a comma or a colon."""
    os.chdir(layer)
    call("mount", b"overlay", b"lower", b"overlay", 0, b"userxattr,lowerdir=lower,upperdir=upper,workdir=work")


def read_only_root(writable: Sequence[str]) -> None:
    def change(path: str, flags: int, turn_on: int, turn_off: int) -> None:
        attributes = struct.pack("4Q", turn_on, turn_off, 0, 0)
        call("syscall", _MOUNT_SETATTR, _HERE, os.fsencode(path), flags, attributes, len(attributes))

    for path in map(os.fsencode, writable):
        call("mount", path, path, None, _BIND, None)
    change("/", _AND_BELOW, _READ_ONLY, 0)
    for directory in writable:
        change(directory, 0, 0, _READ_ONLY)
