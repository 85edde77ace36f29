"""The toolkit and libraries that a build names: inspected where they are on this machine, else as the cache tells."""

import os
import re

from doctor.cmake.compilers import detected_compiler
from doctor.facts.case import Case
from doctor.facts.memo import once_per_case
from doctor.facts.searches import COMPILER, FIND_CUDA_RESULTS, FIND_TOOLKIT_RESULTS, ROOT, root_is_new
from doctor.projects.profile import LibrarySearch
from probes.catalog import CATALOG
from probes.files import identity, real
from probes.model import Library, Packaging, Toolkit
from probes.versions import version_key

THE_BUILD = "the build"


def short_version(version: str | None) -> str | None:
    return ".".join(map(str, version_key(version)[:2])) or None


def toolkit_at(case: Case, path: str | None) -> Toolkit | None:
    if not path or not case.build.local:
        return None
    from probes.layouts import prefix_of

    # Most paths are files of one toolkit. A link, or a wrapper for nvcc, may lead to another.
    is_plain = "nvcc" not in os.path.basename(path) and os.path.exists(path)
    return _inspected(case, prefix if is_plain and (prefix := prefix_of(path)) == prefix_of(real(path)) else path)


@once_per_case
def _inspected(case: Case, path: str) -> Toolkit | None:
    from probes.toolkit import inspect_toolkit

    toolkit = inspect_toolkit(path, THE_BUILD)
    if toolkit and case.cross_compiling:
        from probes.cross import for_cpu

        return for_cpu(toolkit, case.cpu)
    return toolkit


def toolkit_entries(case: Case) -> dict[str, str]:
    """The results that the next run will keep, by entry."""
    cache, search = case.cache, case.profile.toolkit
    names = [COMPILER] if search.language else []
    if not (search.find_cuda and root_is_new(cache)):
        names += FIND_CUDA_RESULTS * search.find_cuda + FIND_TOOLKIT_RESULTS * search.find_toolkit
        names += [f"CUDA_{library}_LIBRARY" for library in dict.fromkeys(("cublas", *search.libraries))]
    # Such a directory has all of its toolkit's headers. /usr/include never comes before another.
    names += [name for name in search.derived if name.endswith("_INCLUDE_DIR") and cache.value(name) != "/usr/include"]
    return {name: value for name in names if (value := cache.found(name))}


def version_of_entry(case: Case, name: str, path: str) -> str | None:
    """The version of the toolkit that a cached path lies in."""
    if case.build.local:
        toolkit = toolkit_at(case, path)
        return toolkit.version if toolkit else None
    if name == COMPILER and (compiler := detected_compiler(case.build, "CUDA")) and compiler.id == "NVIDIA":
        return short_version(compiler.version)
    if name == "CUDA_NVCC_EXECUTABLE" and "CUDA_VERSION" in case.cache:
        return short_version(case.cache.value("CUDA_VERSION"))
    if name == "CUDAToolkit_NVCC_EXECUTABLE":
        reported = re.search(r"\[v(\d+\.\d+)", case.cache.value("FIND_PACKAGE_MESSAGE_DETAILS_CUDAToolkit"))
        return reported[1] if reported else None
    in_path = re.search(r"(?i)/cuda[-/]v?(\d+\.\d)\b", path)
    return in_path[1] if in_path else None


def named_toolkit(case: Case) -> Toolkit | None:
    """The toolkit that the build means. What the user typed goes before what CMake found."""
    cache = case.cache
    typed = [name for name in (ROOT, "CUDAToolkit_ROOT") if (entry := cache.get(name)) and entry.undeclared]
    names = (*typed, *([COMPILER] if case.profile.toolkit.language else []), ROOT, "CUDAToolkit_NVCC_EXECUTABLE")
    if case.build.local:
        return next(
            filter(None, (toolkit_at(case, cache.found(name)) for name in (*names, "CUDA_NVCC_EXECUTABLE"))), None
        )
    path = cache.found(ROOT, "CUDAToolkit_ROOT", *names)
    if path is None:
        return None
    from probes.releases import compiler_limits

    versions = (version_of_entry(case, *entry) for entry in toolkit_entries(case).items())
    cached = None if root_is_new(cache) else short_version(cache.found("CUDA_VERSION"))
    version = cached or next(filter(None, versions), None)
    prefix = re.sub(r"/bin/nvcc(?:\.exe)?$", "", path)
    nvcc = re.sub(r"/targets/[^/]+$", "", prefix) + "/bin/nvcc" + (".exe" if case.build.system == "windows" else "")
    return Toolkit(prefix, version, THE_BUILD, nvcc=nvcc, limits=compiler_limits(version))


def _recorded_version(case: Case, component: str, include: str) -> str | None:
    cache, name = case.cache, component.upper()
    parts = [cache.value(f"{name}_VERSION_{part}") for part in ("MAJOR", "MINOR", "PATCH")]
    if all(part.isdigit() for part in parts):
        return ".".join(parts)
    if found := re.search(r"\[v(\d[\d.]*)\(", cache.value(f"FIND_PACKAGE_MESSAGE_DETAILS_{name}")):
        return found[1]
    if found := re.search(rf'"{name}_VERSION", "(\d[\d.]*)"', case.build.generated_text("caffe2/core/macros.h")):
        return found[1]
    # Old archives are named for their CUDA instead: cudnn-8.0-linux-x64-v5.1.
    found = re.search(rf"(?i){component}(?:-linux-\w+)?[-_/]v?(\d\.\d+(?:\.\d+)?)(?![\d.]*-(?:linux|win|osx))", include)
    return found[1] if found and case.outcome == "failed" else None


def in_wheel(feature: str, prefix: str) -> bool:
    return any(f"-packages/{directory}" in prefix for directory in ("nvidia/", *CATALOG[feature].wheel_dirs))


@once_per_case
def named_library(case: Case, feature: str, search: LibrarySearch) -> Library | None:
    """The header and library in the cache, as one install even where they are of two."""
    include = next(iter((case.cache.found(search.include) or "").split(";")), "") or None
    library = (case.cache.found(search.library or "") or "").split(";")[0] or None
    if not include and not library:
        return None
    if case.build.local:
        from probes.library import inspect_library

        include = include and os.path.join(case.build.source_dir, include)
        if search.library is None:
            beside = (one for one in case.machine.installs_of(feature) if one.include_dir)
            library = next((one.library for one in beside if same_place(one.include_dir, include)), None)
        return inspect_library(feature, include, library, THE_BUILD)
    prefix = re.sub(r"/(?:include|lib(?:64)?)(?:/[^/]+){0,2}$", "", include or library or "")
    version = _recorded_version(case, feature, include or "")
    packaging: Packaging = "wheel" if in_wheel(feature, prefix) else "directory"
    return Library(feature, prefix, THE_BUILD, packaging, True, include, version, library)


def same_place(one: str | None, other: str | None) -> bool:
    return bool(one and other and (one == other or (identity(one) == identity(other) and real(one) == real(other))))
