"""Any other project: a profile guessed from the names in its cache."""

import re

from doctor.cmake.build import Build
from doctor.cmake.cache import is_boolean
from doctor.model.features import LIBRARIES, feature_named
from doctor.projects.architectures import ArchitectureSetting, CMakeList, TorchList
from doctor.projects.profile import FeatureSpec, LibrarySearch, Profile, Switch, ToolkitSearch

_NOT_A_SWITCH = re.compile(r"^CMAKE_|(?:^|_)(?:HAVE|HAS|SYSTEM)_", re.I)


def _switches(build: Build, feature: str) -> tuple[Switch, ...]:
    """USE_CUDA before MYLIB_USE_CUDA, and a declared option before one that was only passed."""
    candidates = [
        (entry.undeclared, len(entry.name), entry.name)
        for entry in build.cache
        if entry.type in ("BOOL", "UNINITIALIZED")
        and (feature == "cuda" or feature in entry.name.lower())
        and is_boolean(entry.value)
        and not _NOT_A_SWITCH.search(entry.name)
        and feature_named(entry.name, after_prefix=True) == feature
    ]
    if not candidates:
        return ()
    name = min(candidates)[2]
    declared_off = re.search(
        rf'(?m)^option\(\s*{re.escape(name)}\s+"[^"]*"\s*(?:OFF\s*)?\)', build.source_text("CMakeLists.txt")
    )
    return (Switch(name, False if declared_off else None),)


def _search(build: Build, feature: str) -> LibrarySearch | None:
    def first(*suffixes: str) -> str | None:
        names = (feature.upper(), LIBRARIES[feature].label)
        entries = (build.cache.get(f"{name}_{suffix}") for name in names for suffix in suffixes)
        return next((entry.name for entry in entries if entry and entry.value and not entry.undeclared), None)

    include = first("INCLUDE_PATH", "INCLUDE_DIRS", "INCLUDE_DIR", "INCLUDE")
    library = first("LIBRARY_PATH", "LIBRARIES", "LIBRARY")
    if not include and not library:
        return None
    return LibrarySearch(include or f"{feature.upper()}_INCLUDE_DIR", library, "silent")


def guessed_library(build: Build, name: str) -> FeatureSpec:
    if not LIBRARIES[name].needs_cuda:
        # The entries of these are lists of several directories and files.
        return FeatureSpec(_switches(build, name))
    return FeatureSpec(_switches(build, name), ("cuda",), search=_search(build, name))


def profile(build: Build, name: str) -> Profile:
    cache = build.cache
    features = {"cuda": FeatureSpec(_switches(build, "cuda"))}
    features |= {name: guessed_library(build, name) for name in LIBRARIES}
    unresolved = (re.fullmatch(r"CUDA_(\w+)_LIBRARY", entry) for entry in build.unresolved_links)
    uses_torch = "Torch_DIR" in cache
    architectures: ArchitectureSetting = TorchList() if uses_torch else CMakeList()
    return Profile(
        "other",
        name or "The project",
        cache.found("CMAKE_PROJECT_VERSION"),
        features,
        ToolkitSearch(
            "silent",
            tuple(match[1] for match in unresolved if match),
            find_cuda="CUDA_TOOLKIT_ROOT_DIR_INTERNAL" in cache or "CUDA_TOOLKIT_INCLUDE" in cache,
            language="CMAKE_CUDA_COMPILER" in cache,
            find_toolkit=not uses_torch and any(entry.name.startswith("CUDAToolkit_") for entry in cache),
            derived=("CUDA_NVRTC_*",) if uses_torch else (),
        ),
        architectures,
        known=False,
    )
