"""The sandbox of Linux with namespaces: the same paths, with writes caught by overlays and all else read-only."""

import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

from doctor.reading import read_optional
from doctor.replay.clock import Clock
from doctor.replay.sandbox.base import (
    CROSS_DEVICE,
    Sandbox,
    checkout_of,
    is_inside,
    nearest_existing,
    outermost,
    remove_tree,
)
from doctor.replay.sandbox.process import Job

_NO_NETWORK = r"(?i)resolve (?:host|proxy)|network is unreachable|name resolution|(?:n.t|not|failed to) connect to"


def _is_ours(path: str) -> bool:
    """A user namespace knows one user and one group, and an overlay cannot take over the files of another."""
    status = os.stat(path)
    return sys.platform != "linux" or not os.geteuid() or (status.st_uid, status.st_gid) == (os.geteuid(), os.getegid())


def _mount_points() -> list[str]:
    fields = (line.split(" ")[4] for line in read_optional("/proc/self/mountinfo").splitlines())
    return [re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), field) for field in fields]


class OverlaySandbox(Sandbox):
    description = "an overlay without network"
    barrier = "read-only"
    has_network = False
    limits = CROSS_DEVICE | {
        _NO_NETWORK: "it needs a download, and the sandbox has no network",
        "hardlink different from source": "Git cannot clone a local repository through an overlay",
        "Value too large for defined data type": "it changes a file of another user or group",
    }

    def __init__(self, source: str, build: str, home: str, scratch: str, clock: Clock) -> None:
        super().__init__(source, build, home, scratch, clock)
        self._layers = os.path.join(scratch, "layers")
        self._roots: list[str] = []

    def _add_roots(self, directories: Iterable[str]) -> bool:
        """An overlay would hide what is mounted below it, and cannot hold its own scratch space."""
        in_the_way, before = (*_mount_points(), self.scratch), self._roots
        real = (os.path.realpath(path) for path in directories if os.path.isdir(path))
        free = (path for path in real if not any(other != path and is_inside(other, path) for other in in_the_way))
        self._roots = outermost((*before, *free))
        return self._roots != before

    def start(self, env: Mapping[str, str]) -> bool:
        if sys.platform != "linux":
            return False
        holder = nearest_existing(self.build)
        self._add_roots((checkout_of(self.source, self.home), self.source, holder, self.home))
        needed = [os.path.realpath(path) for path in (self.source, holder)]
        files = (*needed, os.path.join(self.source, "CMakeLists.txt"), f"{self.build}/CMakeCache.txt")
        if not all(any(is_inside(path, root) for root in self._roots) for path in needed):
            return False
        if not all(_is_ours(path) for path in files if os.access(path, os.W_OK)):
            return False
        self.reset()
        return self._can_run(": > .cmake-doctor", env)

    def cover(self, paths: Sequence[str]) -> bool:
        return self._add_roots(nearest_existing(os.path.dirname(path)) for path in paths)

    def reset(self) -> None:
        remove_tree(self._layers)
        for number, root in enumerate(self._roots):
            layer = os.path.join(self._layers, str(number))
            os.makedirs(os.path.join(layer, "work"))
            os.mkdir(os.path.join(layer, "upper"), 0o755 if os.access(root, os.W_OK) else 0o555)
            os.symlink(root, os.path.join(layer, "lower"))

    def stored_at(self, path: str) -> str:
        real = os.path.realpath(path)
        for number, root in enumerate(self._roots):
            if is_inside(real, root):
                changed = os.path.join(self._layers, str(number), "upper", os.path.relpath(real, root))
                return changed if os.path.lexists(changed) else path
        return path

    def _enter(self, argv: Sequence[str], env: dict[str, str]) -> Job:
        layers = [os.path.join(self._layers, str(number)) for number in range(len(self._roots))]
        return Job(list(argv), env | {"PWD": self.build}, self.build, writable=self._roots, layers=layers)
