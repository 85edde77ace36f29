"""A bounded search of a directory tree for install prefixes.

Directories whose name, or whose parent's name, suggests installs come first and have a budget of their own, so that
data and source trees cannot use it up. Among the rest the search is breadth first, taking turns between parents.
"""

import os
import time
from heapq import heappop, heappush

from probes.catalog import CATALOG
from probes.files import entries, exists, identity

MAX_DEPTH = 8
MAX_PLAIN_STEPS = 4
"""How many directories on one path may have a name that suggests nothing."""
# Keyed by whether the directory is a likely one. The unit is one directory entry; opening a directory costs 30.
BUDGETS = {True: 80_000, False: 6_000}
ENTRY_LIMITS = {True: 2_000, False: 300}
MAX_FAN_OUT = 100
"""An unlikely directory with more subdirectories than this is data: only those with suggestive names are entered."""
_MAX_INSTALLS_AMONG_DATA = 8
_OPEN_COST = 30

# Followed everywhere, even in a source tree and as part of a hidden name.
_INSTALL_WORDS = (
    *(word for row in CATALOG.values() for word in row.directory_words or (row.name,)),
    *("cuda", "nvidia", "nvhpc", "cmake-"),
    *("sdk", "env", "conda", "mamba", "miniforge", "pixi"),
)
_INSTALL_NAMES = frozenset(("opt", "deps", "install"))
_CONTAINERS = frozenset(
    (*_INSTALL_NAMES, "apps", "cmake", "comm_libs", "Downloads", "libs", "local", "software", "spack", "tools")
)
# Tried by name, with the containers, in a directory too large to list.
_USUAL_NAMES = (
    *("sdk", "envs", "venvs", "venv", ".venv", "cuda", "src", "include", "lib", "bin", *CATALOG),
    *("anaconda3", "miniconda3", "miniforge3", "mambaforge", "micromamba", ".conda", ".virtualenvs"),
)

_PREFIX_MARKS = frozenset(
    ("bin", "include", "lib", "lib64", "targets", "Lib", *(row.header for row in CATALOG.values()))
)
_PROJECT_MARKS = frozenset((".git", "CMakeLists.txt", "CMakeCache.txt", "setup.py", "pyproject.toml", "package.json"))
_PREFIX_PARTS = frozenset(("bin", "sbin", "include", "lib", "lib64", "libexec", "share", "etc", "man", "targets"))
_NEVER = frozenset(("node_modules", "__pycache__", "conda-meta", "condabin", "CMakeFiles", "dist-info", "nvvm"))


class Walk:
    """`prefixes` are the directories that may hold an install, and `cut_short` says that a bound was reached."""

    def __init__(self, roots: list[str], deadline: float) -> None:
        self.prefixes: list[str] = []
        self.cut_short = False
        self._seen: set[object] = {None}
        # Unlikely, depth, rank among siblings, path, plain steps.
        self._queue = [(False, 0, rank, root, 0) for rank, root in enumerate(roots)]
        budgets = dict(BUDGETS)
        while self._queue:
            unlikely, depth, _, directory, plain_steps = heappop(self._queue)
            if time.monotonic() > deadline or (unlikely and budgets[False] <= 0):
                self.cut_short = True
                break
            if budgets[not unlikely] <= 0:
                self.cut_short = True
            elif (key := identity(f"{directory}/.")) not in self._seen:
                self._seen.add(key)
                budgets[not unlikely] -= _OPEN_COST + self._visit(directory, depth, plain_steps, not unlikely)

    def _visit(self, directory: str, depth: int, plain_steps: int, likely: bool) -> int:
        """Returns the number of entries read."""
        listing = entries(directory, ENTRY_LIMITS[likely])
        present = {entry.name for entry in listing}
        children = _directories(listing)
        if len(listing) == ENTRY_LIMITS[likely]:
            self.cut_short = True
            usual = {name for name in (*_USUAL_NAMES, *_CONTAINERS) if likely and exists(f"{directory}/{name}")}
            present, children = present | usual, children | usual
        if "info" in present and exists(f"{directory}/info/index.json"):
            return len(listing)  # A package unpacked in conda's cache.
        if not present.isdisjoint(_PREFIX_MARKS):
            self.prefixes.append(directory)
        if children and depth < MAX_DEPTH:
            name = directory.rpartition("/")[2]
            children = _worth_entering(name, present, children, depth)
            inherits = bool(_suggestive({name})) or name in _CONTAINERS or name.startswith("Linux_")
            is_data = not likely and len(children) > MAX_FAN_OUT
            self.cut_short |= is_data
            suggestive = _suggestive(children) | (children & _CONTAINERS)
            if is_data and len(suggestive) > _MAX_INSTALLS_AMONG_DATA:
                return len(listing)  # A package index or the like.
            plain = () if is_data or plain_steps == MAX_PLAIN_STEPS else children - suggestive
            for rank, child in enumerate(sorted(suggestive)):
                heappush(self._queue, (False, depth + 1, rank, f"{directory}/{child}", plain_steps))
            for rank, child in enumerate(sorted(child for child in plain if child[0] != ".")):
                heappush(self._queue, (not inherits, depth + 1, rank, f"{directory}/{child}", plain_steps + 1))
        return len(listing)


def _directories(listing: list[os.DirEntry[str]]) -> set[str]:
    """Links count without being followed: one can be dangling, or lead to a slow disk."""
    try:
        return {entry.name for entry in listing if not entry.is_file(follow_symlinks=False)}
    except OSError:
        return set()


def _suggestive(names: set[str]) -> set[str]:
    together = "/".join(names).lower()
    words = [word for word in _INSTALL_WORDS if word in together]
    return {name for word in words for name in names if word in name.lower()} | (names & _INSTALL_NAMES)


def _worth_entering(name: str, present: set[str], children: set[str], depth: int) -> set[str]:
    children = children - _NEVER
    if "conda-meta" in present:
        return children & {"envs", "Library"}
    if "pyvenv.cfg" in present:
        return set()
    if "envs" in present or "conda" in name or "mamba" in name:
        children.discard("pkgs")
    # A home directory under version control is not a project.
    if depth and not present.isdisjoint(_PROJECT_MARKS):
        return _suggestive(children) | (children & {row.unpacks_to for row in CATALOG.values() if row.name in name})
    return children - _PREFIX_PARTS if "include" in present else children
