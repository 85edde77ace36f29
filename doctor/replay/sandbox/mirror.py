"""Copies of directory trees under a scratch root, each at its own absolute path there."""

import contextlib
import errno
import os
import re
import shutil
from collections.abc import Callable, Iterable

from doctor.reading import read_optional
from doctor.replay.sandbox.base import checkout_of, is_inside

_BUILT = re.compile(r"\.(?:o|obj|o\.d|gch|pch|pdb|cubin|fatbin|ii)$|^\.ninja_deps$")
_LARGE = 4 * 2**20
_LARGEST_TEXT = 64 * 2**20
_MOST_NEIGHBOURS = 2000


def _link(original: str, copy: str) -> None:
    try:
        os.symlink(original, copy, os.path.isdir(original))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        if os.path.isfile(original):  # Windows allows links only in developer mode.
            shutil.copy2(original, copy)


def _git_directory(pointer: str) -> str:
    """Where the .git file of a submodule or a worktree leads."""
    target = read_optional(pointer).removeprefix("gitdir:").strip()
    return os.path.normpath(os.path.join(os.path.dirname(pointer), target))


def repository_of(checkout: str) -> list[str]:
    """The directories of a checkout's repository that lie outside of it."""
    if not os.path.isfile(pointer := os.path.join(checkout, ".git")):
        return []
    own = _git_directory(pointer)
    shared = os.path.normpath(os.path.join(own, read_optional(own, "commondir").strip()))
    return [path for path in (own, shared) if os.path.isfile(os.path.join(path, "HEAD"))]


def _in_work_tree(path: str) -> bool:
    return os.path.isdir(path) and os.path.lexists(os.path.join(checkout_of(path, ""), ".git"))


class Mirror:
    links_to_repositories = False

    def __init__(self, root: str, copied: Iterable[str], tick: Callable[[], None]) -> None:
        """Paths at or below `copied` are translated."""
        self.root = root.replace(os.sep, "/")
        self._tick = tick
        self._read_only: list[str] = []
        # A directory that is reached through a link has two names, and one copy.
        self._places = {name: self.place(path) for path in copied for name in (os.path.realpath(path), path)}
        names = "|".join(map(re.escape, sorted(self._places, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?:(?<![\w./-])|(?<=-[ILBSC]))(?:{names})(?![^/\\\s;:,\"'>)])")
        self._needles = [os.fsencode(name) for name in self._places]

    def place(self, path: str) -> str:
        drive, rest = os.path.splitdrive(path.replace(os.sep, "/"))
        return f"{self.root}/{drive[0]}{rest}" if drive else self.root + rest

    def inward(self, text: str) -> str:
        return self._pattern.sub(lambda match: self._places[match[0]], text)

    def outward(self, text: str) -> str:
        if self.root not in text:
            return text
        return (
            re.sub(re.escape(self.root) + r"/(\w)/", r"\1:/", text) if os.name == "nt" else text.replace(self.root, "")
        )

    def _link_out(self, original: str, target: str) -> None:
        """Git must not find a real repository through the link, unless its writes would be refused."""
        real = os.path.realpath(original)
        is_repository = ".git" in (os.path.basename(original), *real.split(os.sep))
        if self.inward(real) != real or not (is_repository or (not self.links_to_repositories and _in_work_tree(real))):
            _link(target, self.place(original))

    def link_neighbours(self, directory: str) -> None:
        """So that a path through .. still leads to what it led to."""
        while (parent := os.path.dirname(directory)) != directory:
            directory = parent
            with contextlib.suppress(PermissionError, FileNotFoundError):
                for name in os.listdir(parent)[:_MOST_NEIGHBOURS]:
                    original = os.path.join(parent, name)
                    if not os.path.lexists(self.place(original)) and not is_inside(self.root, original):
                        self._link_out(original, self.inward(original))

    def keep_read_only(self) -> None:
        """A copy is the user's own, but a configure that cannot write to the sources must fail here too."""
        while self._read_only:
            os.chmod(copy := self._read_only.pop(), os.stat(copy).st_mode & ~0o222)

    def copy(self, directory: str, build: str, is_build: bool = False) -> None:
        """Other builds are left out, Git objects and environments are shared, and paths in text are rewritten."""
        self._tick()
        is_build = is_build or directory == build
        os.makedirs(self.place(directory), exist_ok=True)
        try:
            entries = list(os.scandir(directory))
        except (PermissionError, FileNotFoundError):
            return
        if not is_inside(build, directory) and not is_build and not os.access(directory, os.W_OK):
            self._read_only.append(self.place(directory))
        for entry in entries:
            path = entry.path.replace(os.sep, "/")
            if entry.is_symlink() and not is_inside(build, path):
                self._link_out(path, self.inward(os.readlink(path)))
            elif entry.is_dir():
                self._copy_directory(path, build, is_build)
            elif entry.is_file() and not (is_build and _BUILT.search(entry.name)):
                with contextlib.suppress(PermissionError, FileNotFoundError):
                    self.copy_file(path, is_build)

    def _copy_directory(self, path: str, build: str, is_build: bool) -> None:
        if is_inside(self.root, path) and not is_inside(build, path):
            return
        if os.path.basename(path) == "objects" and os.path.isfile(os.path.join(os.path.dirname(path), "HEAD")):
            os.makedirs(self.place(path) + "/info")
            with open(self.place(path) + "/info/alternates", "wb") as alternates:
                alternates.write(os.fsencode(path) + b"\n")
        elif is_build or is_inside(build, path):
            self.copy(path, build, is_build)
        elif os.path.isfile(path + "/pyvenv.cfg") or os.path.isdir(path + "/conda-meta"):
            _link(path, self.place(path))
        elif not os.path.isfile(path + "/CMakeCache.txt") or os.path.isfile(path + "/CMakeLists.txt"):
            self.copy(path, build)

    def copy_file(self, path: str, is_build: bool = False) -> None:
        copy, size = self.place(path), os.path.getsize(path)
        if os.path.basename(path) == ".git" and self.inward(target := _git_directory(path)) == target:
            return  # It would lead Git out of the copy.
        with open(path, "rb") as stream:
            head = stream.read(1024)
            data = head + stream.read() if b"\0" not in head and size < _LARGEST_TEXT else b""
        if is_build and size > _LARGE and head.startswith((b"\x7fELF", b"!<arch>", b"MZ", b"\xcf\xfa\xed\xfe")):
            _link(path, copy)  # A configure may look for a library that the build made, and never edits one.
        elif any(needle in data for needle in self._needles):
            with open(copy, "wb") as stream:
                stream.write(os.fsencode(self.inward(os.fsdecode(data))))
            shutil.copystat(path, copy)
        else:
            shutil.copy2(path, copy)
