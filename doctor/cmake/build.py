"""A build directory: its cache, its system, and the files around it."""

import os
import re
import sys
from functools import cached_property
from typing import Literal

from doctor.cmake.cache import Cache
from doctor.reading import read_optional
from probes.files import names

System = Literal["linux", "macos", "windows"]

_SYSTEMS: dict[str, System] = {"win32": "windows", "darwin": "macos"}


def is_build_tree(directory: str | None) -> bool:
    """CMake itself worked here, or in the directory that this is a whole copy of."""
    return directory is not None and os.path.isfile(os.path.join(directory, "CMakeFiles", "cmake.check_cache"))


class Build:
    def __init__(
        self, cache: Cache, directory: str | None, local: bool, source_dir: str | None = None, restarts: bool = False
    ) -> None:
        """`directory` holds the generated files, if any are at hand. `source_dir` marks a tree never configured.

        With `restarts`, the cache holds the settings that a first configure is given, in place of any that is there.
        """
        self.restarts = restarts
        self.cache = cache
        self.directory = directory
        self.local = local
        self.configured = source_dir is None
        name = cache.value("CMAKE_PROJECT_NAME")
        self.source_dir = source_dir or cache.found("CMAKE_HOME_DIRECTORY", f"{name}_SOURCE_DIR") or ""
        self.build_dir = cache.found("CMAKE_CACHEFILE_DIR", f"{name}_BINARY_DIR") or (local and directory) or ""
        self.generator = cache.value("CMAKE_GENERATOR")
        self.project_dir = self.source_dir
        """The sources of the project that the profile is about, which another may have added."""
        self._sources: dict[str, str] = {}

    @cached_property
    def cmake_version(self) -> str | None:
        parts = (self.cache.value(f"CMAKE_CACHE_{part}_VERSION") for part in ("MAJOR", "MINOR", "PATCH"))
        return ".".join(filter(None, parts)) or None

    @cached_property
    def system(self) -> System:
        """The system that the build is driven from."""
        if not self.configured:
            return _SYSTEMS.get(sys.platform, "linux")
        paths = (self.build_dir, *map(self.cache.value, ("CMAKE_COMMAND", "CMAKE_INSTALL_PREFIX", "CMAKE_LINKER")))
        if any(re.match(r"[A-Za-z]:[/\\]", path) for path in paths):
            return "windows"
        return "macos" if "CMAKE_OSX_SYSROOT" in self.cache or self.build_dir.startswith("/Users/") else "linux"

    @cached_property
    def has_source(self) -> bool:
        """A directory of the same name as another machine's source tree is not that tree."""
        return self.local and os.path.isfile(os.path.join(self.source_dir, "CMakeLists.txt"))

    def source_text(self, relative: str) -> str:
        if relative not in self._sources:
            self._sources[relative] = read_optional(self.project_dir, relative) if self.has_source else ""
        return self._sources[relative]

    @cached_property
    def main_listfiles(self) -> dict[str, str]:
        """Where projects declare options and dependencies. A configure that failed leaves no list of what it read."""
        below = (
            f"{folder}/{name}"
            for folder in ("cmake", "cmake/External")
            for name in names(f"{self.project_dir}/{folder}")
        )
        files = ("CMakeLists.txt", *(name for name in below if name.endswith(".cmake"))) if self.has_source else ()
        return {name: self.source_text(name) for name in files}

    def of_project(self, name: str) -> "Build":
        """The same build, with the sources of a project that it adds."""
        inner = Build(self.cache, self.directory, self.local)
        inner.project_dir = self.cache.value(f"{name}_SOURCE_DIR")
        return inner

    def generated_text(self, relative: str) -> str:
        return read_optional(self.directory, relative) if self.directory and self.configured else ""

    @cached_property
    def unresolved_links(self) -> tuple[str, ...]:
        """Failed searches that a target links: configure gets through with them, and generation fails."""
        depends = (entry.value for entry in self.cache if entry.name.endswith("_LIB_DEPENDS"))
        items = (item for value in depends if "-NOTFOUND" in value for item in value.split(";"))
        return tuple(dict.fromkeys(item.removesuffix("-NOTFOUND") for item in items if item.endswith("-NOTFOUND")))
