"""From what the user typed to a build: a directory, a cache under any name, a source tree, or standard input."""

import os
import re
import sys

from doctor.cmake.build import Build, is_build_tree
from doctor.cmake.cache import FILE_NAME, Cache, parse_cache
from doctor.model.errors import DoctorError
from doctor.reading import (
    CACHE_LIMIT,
    decode,
    decode_saved,
    encoding_of,
    read_input,
    read_limited,
    read_optional_bytes,
)

_MOST_ENTRIES_LISTED = 500


def _same_file(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False


def _read_cache(path: str) -> str:
    return decode(read_optional_bytes(path, CACHE_LIMIT))


def _parse_copy(data: bytes, name: str, as_local: Cache | None) -> Cache:
    """A cache that is not in its build directory: it may have been saved anywhere, and pasted into anything."""
    if not data.strip():
        raise DoctorError(f"{name} is empty.")
    if as_local and as_local.pristine and (data.isascii() or os.path.isdir(as_local.value("CMAKE_CACHEFILE_DIR"))):
        return as_local
    from doctor.cmake.pasted import parse_pasted

    encoding = encoding_of(data)
    text = decode_saved(data, encoding)
    if text[:65536].count("\0") > 8:
        raise DoctorError(f"{name} is a binary file, not a CMake cache.")
    cache = parse_pasted(text, name)
    if cache is None:
        raise DoctorError(f"{name} is not a CMake cache; for a log, use `cmake-doctor explain`.")
    encoding.announce(name)
    return cache


def _values(cache: Cache | None) -> dict[str, tuple[str, str]]:
    return {entry.name: (entry.type, entry.value) for entry in cache or ()}


def _lies_in_its_build(cache: Cache, path: str | None) -> bool:
    home = cache.value("CMAKE_CACHEFILE_DIR")
    return bool(path and os.path.isabs(home) and _same_file(path, os.path.join(home, FILE_NAME)))


def _from_cache(data: bytes, name: str, path: str | None) -> Build:
    # In its build directory the file means what CMake will make of it, whatever was added by hand.
    cache = parse_cache(decode(data))
    if not (cache and _lies_in_its_build(cache, path)):
        cache = _parse_copy(data, name, cache)
    home = cache.value("CMAKE_CACHEFILE_DIR")
    original = os.path.join(home, FILE_NAME)
    directory = os.path.dirname(os.path.abspath(path)) if path else None
    if _lies_in_its_build(cache, path):
        return Build(cache, home, local=True)
    # A copy of the cache stands for its build. A copy of the whole directory does not: a fix would land in the other.
    is_twin = (
        path
        and os.path.basename(path) == FILE_NAME
        and not _same_file(str(directory), home)
        and is_build_tree(directory)
    )
    if os.path.isabs(home) and not is_twin and _values(parse_cache(_read_cache(original))) == _values(cache):
        return Build(cache, home, local=True)
    return Build(cache, directory, local=False)


def _subdirectories(directory: str) -> list[str]:
    try:
        with os.scandir(directory) as listing:
            entries = zip(range(_MOST_ENTRIES_LISTED), listing, strict=False)
            return sorted(entry.path for _, entry in entries if os.path.isdir(entry.path))
    except OSError:
        return []


def _records_source(build_dir: str, source: str) -> bool:
    text = _read_cache(os.path.join(build_dir, FILE_NAME))
    recorded = text.partition("\nCMAKE_HOME_DIRECTORY:INTERNAL=")[2].partition("\n")[0]
    return _same_file(recorded.strip(), source)


def build_directories(source: str) -> list[str]:
    """The builds of a source tree, inside it or beside it, the latest first."""
    inside = _subdirectories(source)
    holders = [path for path in inside if any(word in os.path.basename(path).lower() for word in ("build", "out"))]
    deeper = [path for holder in holders for path in _subdirectories(holder)]
    deeper += [path for holder in deeper[:20] for path in _subdirectories(holder)]
    beside = _subdirectories(os.path.dirname(source))
    found = [path for path in (*inside, *deeper, *beside) if _records_source(path, source)]
    return sorted(found, key=lambda path: -os.path.getmtime(os.path.join(path, FILE_NAME)))


def _declares_project(directory: str, name: str) -> bool:
    text = decode(read_optional_bytes(os.path.join(directory, "CMakeLists.txt")))
    return bool(re.search(rf'(?im)^\s*project\s*\(\s*"?(?:{re.escape(name)}(?![\w-])|\$)', text) if name else text)


def moved_source(build: Build) -> str | None:
    """Where the sources are now, of a build that CMake refuses because it or they were moved."""
    here, name = str(build.directory), build.cache.value("CMAKE_PROJECT_NAME")
    if not os.path.isabs(build.source_dir) or not os.path.isabs(build.build_dir):
        return None
    alongside = os.path.normpath(os.path.join(here, os.path.relpath(build.source_dir, build.build_dir)))
    for directory in (alongside, build.source_dir, os.path.dirname(here)):
        if _declares_project(directory, name):
            return directory
    near = {*_subdirectories(os.path.dirname(alongside)), *_subdirectories(os.path.dirname(build.source_dir))}
    found = [directory for directory in near if name and _declares_project(directory, name)]
    return found[0] if len(found) == 1 else None


def _source_without_cache(directory: str) -> str | None:
    """CMake deletes the cache when the compiler changes, and writes no new one if that run has an error."""
    first_line = _read_cache(os.path.join(directory, "cmake_install.cmake")).partition("\n")[0]
    recorded = first_line.partition("Install script for directory: ")[2].strip()
    sources = (path for path in (recorded, os.path.dirname(directory)) if path and _declares_project(path, ""))
    return next(sources, None) if recorded or os.path.isdir(os.path.join(directory, "CMakeFiles")) else None


def _from_directory(directory: str) -> tuple[Build, list[str]]:
    if not os.access(directory, os.X_OK):
        raise DoctorError(f"{directory} cannot be read: Permission denied.")
    directory = os.path.abspath(directory)
    if os.path.lexists(os.path.join(directory, FILE_NAME)):
        builds = [directory]
    elif os.path.isfile(os.path.join(directory, "CMakeLists.txt")):
        builds = build_directories(directory)
        usual = os.path.join(directory, "build")
        if not builds and os.path.isfile(os.path.join(usual, FILE_NAME)):
            builds = [usual]  # The tree was moved or cloned with its build.
        elif not builds:
            # Caffe's Makefile leaves `build` behind as a link to its own output.
            free = usual if not os.path.islink(usual) else usual + "-cmake"
            return Build(Cache({}), free, local=True, source_dir=directory), []
    elif not os.listdir(directory) and os.path.isfile(os.path.join(os.path.dirname(directory), "CMakeLists.txt")):
        return Build(Cache({}), directory, local=True, source_dir=os.path.dirname(directory)), []
    elif source := _source_without_cache(directory):
        return Build(Cache({}), directory, local=True, source_dir=source), []
    else:
        raise DoctorError(f"{directory} holds neither a {FILE_NAME} nor a CMakeLists.txt.")
    path = os.path.join(builds[0], FILE_NAME)
    return _from_cache(read_input(path), path, path), builds[1:]


def locate(path: str) -> tuple[Build, list[str]]:
    """The build that `path` means, and the other builds of the same source tree."""
    if path == "-":
        if sys.stdin is None:
            raise DoctorError("Standard input is closed.")
        return _from_cache(read_limited(sys.stdin.buffer, "Standard input"), "Standard input", None), []
    if os.path.isdir(path):
        return _from_directory(path)
    if os.path.basename(path) == "CMakeLists.txt" and os.path.isfile(path):
        return _from_directory(os.path.dirname(path) or ".")
    return _from_cache(read_input(path), path, path), []
