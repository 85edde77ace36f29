"""The sandbox that works everywhere: scratch copies of the source and build directories, and a scratch home."""

import os
import stat
import sys
from collections.abc import Iterator, Mapping, Sequence

from doctor.replay.clock import Clock
from doctor.replay.sandbox import home as scratch_home
from doctor.replay.sandbox.base import CROSS_DEVICE, Sandbox, checkout_of, is_inside, outermost, remove_tree
from doctor.replay.sandbox.mirror import Mirror, repository_of
from doctor.replay.sandbox.process import Barrier, Job

_BARRIERS: tuple[Barrier, ...] = ("landlock", "read-only") if sys.platform == "linux" else ()
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")

Mark = tuple[int, int, int] | None
"""Enough to tell that a file was written; None for a directory."""


def _state(directory: str, without: str) -> Iterator[tuple[str, Mark]]:
    with os.scandir(directory) as listing:
        entries = [entry for entry in listing if entry.path != without]
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield entry.path, None
            yield from _state(entry.path, without)
        else:
            status = entry.stat(follow_symlinks=False)
            yield entry.path, (status.st_size, status.st_mtime_ns, status.st_mode)


class CopyingSandbox(Sandbox):
    description = "scratch copies"
    limits = CROSS_DEVICE  # The first Landlock, of Linux 5.13 to 5.18.

    def __init__(self, source: str, build: str, home: str, scratch: str, clock: Clock) -> None:
        super().__init__(source, build, home, scratch, clock)
        self._checkout = checkout_of(source, home)
        self._roots = outermost((self._checkout, build, *repository_of(self._checkout)))
        self._home = os.path.join(scratch, "home")
        self._mirror = Mirror(os.path.join(scratch, "root"), self._roots, lambda: clock.tick(lambda: "copying"))
        self._sources: dict[str, Mark] = {}
        self._read_at_home: set[str] = set()

    def start(self, env: Mapping[str, str]) -> bool:
        os.makedirs(self._mirror.place(self.build))
        for barrier in (*_BARRIERS, ""):
            self.barrier = barrier
            if not barrier or self._can_run(":", env):
                break
        self._mirror.links_to_repositories = bool(self.barrier)
        return True

    def _source_state(self) -> dict[str, Mark]:
        return dict(_state(self._mirror.place(self._checkout), self._mirror.place(self.build)))

    def _restore_sources(self) -> bool:
        """Undo what a configure wrote there. False when only a new copy will do."""
        if not self._sources or is_inside(self._checkout, self.build):
            return False
        now = self._source_state()
        changed = [path for path, mark in self._sources.items() if now.get(path, ()) != mark]
        if not all(stat.S_ISREG((self._sources[path] or (0,))[-1]) for path in changed):
            return False
        for path in sorted({*now} - {*self._sources}, reverse=True) + [path for path in changed if path in now]:
            (os.rmdir if now[path] is None else os.remove)(path)
        for path in changed:
            self._mirror.copy_file(self._mirror.outward(path))
        return True

    def reset(self) -> None:
        mirror = self._mirror
        remove_tree(mirror.place(self.build))
        try:
            restored = self._restore_sources()
        except (PermissionError, FileNotFoundError):
            restored = False
        if restored:
            mirror.copy(self.build, self.build)
        else:
            remove_tree(mirror.root)
            for root in self._roots:
                mirror.copy(root, self.build)
            for root in self._roots:
                mirror.link_neighbours(root)
            mirror.keep_read_only()
            self._sources = self._source_state()
            listfiles = (path for path in self._sources if path.endswith((".cmake", "CMakeLists.txt")))
            self._read_at_home = scratch_home.named_in(listfiles)
        os.makedirs(mirror.place(self.build), exist_ok=True)
        remove_tree(self._home)
        scratch_home.furnish(self.home, self._home, self._read_at_home)

    def inward(self, text: str) -> str:
        return self._mirror.inward(text)

    def outward(self, text: str) -> str:
        return self._mirror.outward(text).replace(self._home, self.home or "~")

    def stored_at(self, path: str) -> str:
        return self.inward(path)

    def _enter(self, argv: Sequence[str], env: dict[str, str]) -> Job:
        directory = self._mirror.place(self.build)
        translated = {name: self.inward(value) for name, value in env.items() if name not in _GIT_PLACES}
        translated |= {"PWD": directory, "GIT_CEILING_DIRECTORIES": self.scratch}
        inside = scratch_home.environment(translated, self.home, self._home)
        return Job([argv[0], *map(self.inward, argv[1:])], inside, directory)
