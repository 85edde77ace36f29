"""Looks for the files that a project's search did not find, in the places where people keep installs."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence

from doctor.facts.case import Case
from doctor.facts.installs import named_toolkit
from doctor.plan.toolkit_edits import header_root
from doctor.replay.slicing.cause import Search
from doctor.replay.slicing.names import is_about
from probes.elf import read_elf
from probes.files import names
from probes.layouts import packaging_of, site_packages

_ROOT_VARIABLES = ("_ROOT", "_DIR", "_HOME", "_PREFIX", "VIRTUAL_ENV")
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


def _hinted(case: Case, searches: Sequence[Search]) -> list[str]:
    """By the project's search, the environment or the cache."""
    hints = [path for search in searches for path in search.places]
    hints += [value for name, value in case.env.items() if name.endswith(_ROOT_VARIABLES)]
    hints += [path for name in _ENVIRONMENT_LISTS for path in case.env.get(name, "").split(os.pathsep)]
    hints += [item for one in case.cache if one.undeclared or "ROOT" in one.name for item in one.value.split(";")]
    named = (path for hint in hints if os.path.isabs(hint) for path in (hint, os.path.dirname(hint.rstrip("/"))))
    return [os.path.normpath(path) for path in named]


def _wheels(prefix: str, searches: Sequence[Search]) -> Iterator[str]:
    """Only those that are named like what is sought: an environment has hundreds."""
    topics = [word.partition(".")[0] for search in searches for word in (search.package, *search.names) if word]
    for parent in (parent for site in site_packages(prefix) for parent in (site, f"{site}/nvidia")):
        wheels = (name for name in names(parent) if "." not in name and any(is_about(name, one) for one in topics))
        yield from (f"{parent}/{name}" for name in wheels)


def prefixes(case: Case, searches: Sequence[Search]) -> list[str]:
    """What the user or the build names comes first. Other builds and the project's own tree are no installs."""
    named = [*case.search, *(root + inner for root in _target_roots(case) for inner in ("/usr/local", "/usr", ""))]
    named += [header_root(toolkit)] if (toolkit := named_toolkit(case)) else []
    known = case.machine.prefixes
    places = (*named, *_hinted(case, searches), *known, *(one for prefix in known for one in _wheels(prefix, searches)))
    own = (case.build.source_dir + "/", case.build.build_dir + "/")
    outside = (path for path in dict.fromkeys(places) if not (path + "/").startswith(own))
    return [path for path in outside if not os.path.exists(f"{path}/CMakeCache.txt")]


def is_far_away(case: Case, prefix: str) -> bool:
    """It is in an environment that the user has not activated or named, and that holds much else."""
    is_named = f"{prefix}/".startswith(tuple(f"{path}/" for path in case.search)) or prefix in _hinted(case, ())
    return packaging_of(prefix) in ("conda", "wheel") and not is_named


def _file_names(search: Search, name: str) -> tuple[str, ...]:
    if search.kind == "library" and not name.endswith((".so", ".a", ".lib", ".dylib")):
        return f"lib{name}.so", f"lib{name}.dylib", f"lib{name}.a", f"{name}.lib"
    if search.kind == "package":
        return f"{name}Config.cmake", f"{name.lower()}-config.cmake"
    return (f"{name}.pc",) if search.kind == "pkg-config" else (name,)


def _versioned(directory: str, search: Search) -> Iterator[str]:
    """A wheel has libx.so.1 and no libx.so. In the system's directories, that is a library without its headers."""
    for name in search.names if search.kind == "library" and not directory.startswith(("/usr/lib", "/lib")) else ():
        yield from sorted(names(directory, _file_names(search, name)[0] + "."), key=len)


def result_in(prefix: str, search: Search) -> str | None:
    """What the search would give if it looked below `prefix`."""
    bases = (
        path for pattern in _PATTERNS[search.kind] for path in sorted(glob.glob(f"{glob.escape(prefix)}/{pattern}"))
    )
    for base in bases:
        for directory in (os.path.normpath(f"{base}/{suffix}") for suffix in (*search.suffixes, "")):
            plain = (file for name in search.names for file in _file_names(search, name))
            for file in (*plain, *_versioned(directory, search)):
                if os.path.isfile(path := os.path.join(directory, file)):
                    return path if search.kind in ("library", "file", "program") else directory
    return None
