"""Any other project: a profile guessed from the names in its cache."""

import re

from doctor.cmake.build import Build
from doctor.model.features import LIBRARIES
from doctor.projects.architectures import ArchitectureSetting, CMakeList, TorchList
from doctor.projects.guessed_switches import guessed_switches, subprojects
from doctor.projects.profile import FeatureSpec, LibrarySearch, Profile, ToolkitSearch


def _version(build: Build) -> str | None:
    """Where the top project() states none, CMake takes that of the first subproject that does."""
    is_own = re.search(r"(?ims)^\s*project\s*\([^)]*\sVERSION\s", build.source_text("CMakeLists.txt"))
    return build.cache.found("CMAKE_PROJECT_VERSION") if is_own or not subprojects(build) else None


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
    if name not in LIBRARIES or not LIBRARIES[name].needs_cuda:
        # The entries of these are lists of several directories and files.
        return FeatureSpec(guessed_switches(build, name))
    return FeatureSpec(guessed_switches(build, name), ("cuda",), search=_search(build, name))


def profile(build: Build, name: str) -> Profile:
    cache = build.cache
    features = {"cuda": FeatureSpec(guessed_switches(build, "cuda"))}
    features |= {name: guessed_library(build, name) for name in (*LIBRARIES, "rocm")}
    unresolved = (re.fullmatch(r"CUDA_(\w+)_LIBRARY", entry) for entry in build.unresolved_links)
    uses_torch = "Torch_DIR" in cache
    architectures: ArchitectureSetting = TorchList() if uses_torch else CMakeList()
    return Profile(
        "other",
        name or "The project",
        _version(build),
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
