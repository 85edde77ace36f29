"""Looks for the files that a project's search did not find, in the places where people keep installs."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from doctor.facts.case import Case
from doctor.replay.slicing.cause import Search
from probes.elf import read_elf

_MOST_IN_ONE_PLACE = 200
_LIBRARY_DIRECTORIES = ("lib", "lib64", "lib/*-linux-gnu", "lib/x64", "lib/intel64", "")
_ENVIRONMENT_LISTS = ("CMAKE_PREFIX_PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "PKG_CONFIG_PATH")
_PATTERNS = {
    "path": ("include", "include/*-linux-gnu", ""),
    "file": ("include", "share", ""),
    "program": ("bin", ""),
    "library": _LIBRARY_DIRECTORIES,
    "package": ("lib*/cmake/*", "lib/*-linux-gnu/cmake/*", "share/cmake/*", "share/*/cmake", "share/*", "cmake", ""),
    "pkg-config": ("lib*/pkgconfig", "lib/*-linux-gnu/pkgconfig", "share/pkgconfig"),
}


def _below(directory: str, depth: int) -> Iterator[str]:
    for level in range(1, depth + 1):
        yield from islice(sorted(glob.iglob(glob.escape(directory) + "/*" * level + "/")), _MOST_IN_ONE_PLACE)


def _target_roots(case: Case) -> tuple[str, ...]:
    return case.platform.roots if case.platform else ()


def fits_target(case: Case, prefix: str, found: Mapping[Search, str | None]) -> bool:
    """In a cross build, a shared library must show the target's CPU; anything else must lie among the target's."""
    if not case.cross_compiling or all(search.kind == "program" for search in found):
        return True
    cpus = {elf.cpu for search, path in found.items() if search.kind == "library" and (elf := read_elf(path or ""))}
    if cpus:
        return cpus == {case.cpu}
    return f"{prefix}/".startswith(tuple(f"{root}/" for root in _target_roots(case)))


def prefixes(case: Case, searches: Sequence[Search]) -> list[str]:
    """What the user or the build names comes first. Other builds and the project's own tree are no installs."""
    env, home = case.env, case.env.get("HOME", "")
    named = [path for directory in case.search for path in (directory, *_below(directory, 3))]
    named += [root + inner for root in _target_roots(case) for inner in ("/usr/local", "/usr", "")]
    hints = [path for search in searches for path in search.places]
    hints += [
        value for name, value in env.items() if name.endswith(("_ROOT", "_DIR", "_HOME", "_PREFIX", "VIRTUAL_ENV"))
    ]
    hints += [path for name in _ENVIRONMENT_LISTS for path in env.get(name, "").split(os.pathsep)]
    hints += [
        item for entry in case.cache if entry.undeclared or "ROOT" in entry.name for item in entry.value.split(";")
    ]
    named += [path for hint in hints if os.path.isabs(hint) for path in (hint, os.path.dirname(hint.rstrip("/")))]
    usual = ["/usr/local", "/usr", *_below("/opt", 2), *_below("/usr/local", 1)]
    usual += [f"{home}/.local", *_below(home, 2)] if home else []
    own = (case.build.source_dir + "/", case.build.build_dir + "/")
    places = dict.fromkeys(os.path.normpath(path) for path in (*named, *usual))
    # Mixing another environment's libraries into a build is never what was meant.
    foreign = {os.path.normpath(path) for path in usual if os.path.isdir(os.path.join(path, "conda-meta"))}
    foreign -= set(map(os.path.normpath, named))
    return [
        path
        for path in places
        if path not in foreign and not (path + "/").startswith(own) and not os.path.exists(f"{path}/CMakeCache.txt")
    ]


def _file_names(search: Search, name: str) -> tuple[str, ...]:
    if search.kind == "library" and not name.endswith((".so", ".a", ".lib", ".dylib")):
        return f"lib{name}.so", f"lib{name}.dylib", f"lib{name}.a", f"{name}.lib"
    if search.kind == "package":
        return f"{name}Config.cmake", f"{name.lower()}-config.cmake"
    return (f"{name}.pc",) if search.kind == "pkg-config" else (name,)


def result_in(prefix: str, search: Search) -> str | None:
    """What the search would give if it looked below `prefix`."""
    bases = (
        path for pattern in _PATTERNS[search.kind] for path in sorted(glob.glob(f"{glob.escape(prefix)}/{pattern}"))
    )
    for base in bases:
        for directory in (os.path.normpath(f"{base}/{suffix}") for suffix in (*search.suffixes, "")):
            for file in (file for name in search.names for file in _file_names(search, name)):
                if os.path.isfile(path := os.path.join(directory, file)):
                    return path if search.kind in ("library", "file", "program") else directory
    return None
