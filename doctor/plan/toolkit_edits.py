"""The edits that move a build to one toolkit, all of it, and keep the rest of the cache."""

import os
from fnmatch import fnmatchcase

from doctor.cmake.compilers import detected_compiler
from doctor.facts.case import Case
from doctor.facts.installs import same_place, short_version, toolkit_at, toolkit_entries, version_of_entry
from doctor.facts.searches import COMPILER, ROOT, ROOT_SEARCHED
from doctor.fix.command import on_path
from doctor.model.report import Edit
from doctor.plan.leaving import leave_other_toolkits
from doctor.projects.architectures import numbers
from probes.model import Toolkit
from probes.nvcc import offer_of

REDETECT_COMPILERS = Edit("CMAKE_PLATFORM_INFO_INITIALIZED")
"""Without this, CMake answers a changed compiler by deleting the cache, the other -D of the command included."""

_RESULTS = ("CUDA_*_LIBRARY", "CUDA_CUDART", "CUDAToolkit_*_*", "CUDAToolkit_BIN_DIR", "_cmake_CUDAToolkit_*")


def add_to_list(case: Case, entry: str, item: str, first: bool = False) -> list[Edit]:
    items = case.cache.items(entry)
    if item in items:
        return []
    return [Edit(entry, ";".join([item, *items] if first else [*items, item]))]


def header_root(toolkit: Toolkit) -> str:
    """The directory above include/: for conda, not the prefix."""
    include = toolkit.include_dir
    plain = include is None or same_place(os.path.join(toolkit.prefix, "include"), include)
    return toolkit.prefix if plain else os.path.dirname(str(include))


def is_broken_link(nvcc: str) -> bool:
    """nvcc finds its headers and tools through the nvcc.profile beside the name that it is called by."""
    paths = (nvcc, os.path.realpath(nvcc))
    beside_link, beside_file = (os.path.exists(f"{os.path.dirname(path)}/nvcc.profile") for path in paths)
    return not beside_link and (beside_file or "/targets/" in nvcc)


def _keeps_wrong_results(case: Case, toolkit: Toolkit) -> bool:
    """A search that failed is retried; one that found the wrong file is not."""
    if short_version(case.cache.found("CUDA_VERSION")) not in (None, toolkit.version):
        return True
    for name, path in toolkit_entries(case).items():
        gone = case.build.local and not os.path.exists(path)
        uncompilable = name == "CUDA_NVCC_EXECUTABLE" and is_broken_link(path) and not case.profile.toolkit.language
        if name != COMPILER and (
            gone or uncompilable or version_of_entry(case, name, path) not in (None, toolkit.version)
        ):
            return True
    return False


def _find_cuda_edits(case: Case, toolkit: Toolkit) -> list[Edit]:
    if case.cross_compiling and toolkit.include_dir and toolkit.nvcc and case.build.local:
        from doctor.plan.cross_toolkit import find_cuda_edits

        return find_cuda_edits(case, toolkit)
    cache, search = case.cache, case.profile.toolkit
    # Under conda's targets/, FindCUDA takes a link to nvcc that cannot compile. That matters where it compiles.
    root = header_root(toolkit) if search.language else toolkit.prefix
    edits = [] if cache.value(ROOT) == root else [Edit(ROOT, root)]
    if toolkit.include_dir and root != header_root(toolkit):
        edits += add_to_list(case, "CMAKE_INCLUDE_PATH", toolkit.include_dir, first=True)
    for name in ("cudart", *search.libraries):
        path = toolkit.libraries.get(name)
        usual = (os.path.join(root, lib, os.path.basename(path or "")) for lib in ("lib64", "lib", "lib/x64"))
        if path and not path.startswith("/usr/lib") and not any(map(os.path.exists, usual)):
            edits += add_to_list(case, "CMAKE_LIBRARY_PATH", os.path.dirname(path), first=True)
    if cache.value(ROOT_SEARCHED) == root and _keeps_wrong_results(case, toolkit):
        edits.append(Edit(ROOT_SEARCHED))  # FindCUDA searches again only when this differs from the root.
    # FindCUDA takes these variables before anything that a flag can say.
    for variable, value, matters in (
        ("CUDA_NVCC_EXECUTABLE", toolkit.nvcc, True),
        ("CUDA_PATH", header_root(toolkit), root != header_root(toolkit)),
    ):
        other = toolkit_at(case, case.env.get(variable))
        if matters and other and not same_place(other.prefix, toolkit.prefix):
            edits.append(Edit(variable, value, in_environment=True))
    return edits


def _language_edits(case: Case, toolkit: Toolkit) -> list[Edit]:
    cached = case.cache.found(COMPILER)
    would_take = cached or (None if COMPILER in case.cache else case.env.get("CUDACXX") or on_path("nvcc", case.env))
    current = None if os.path.isdir(cached or "") else toolkit_at(case, cached)
    if would_take == toolkit.nvcc or (
        current and same_place(current.prefix, toolkit.prefix) and not is_broken_link(str(cached))
    ):
        return []
    edits = ([REDETECT_COMPILERS] if cached else []) + [Edit(COMPILER, toolkit.nvcc)]
    # CMake caches nvcc's default architecture, and tests the new compiler with it.
    supported = offer_of(toolkit).numbers
    default = case.cache.get("CMAKE_CUDA_ARCHITECTURES")
    if default and not default.undeclared and supported and not set(numbers(default.value)) <= set(supported):
        edits.append(Edit(default.name))
    return edits


def uncached_nvcc(case: Case) -> str | None:
    """The one that CMake detected, where the project sets it with no cache entry."""
    detected = detected_compiler(case.build, "CUDA") if COMPILER not in case.cache else None
    return detected.path if detected else None


def redetection(case: Case, toolkit: Toolkit) -> list[Edit]:
    """CMakeFiles/ keeps the nvcc that was detected first, whatever the project sets later."""
    kept = toolkit_at(case, uncached_nvcc(case))
    return [REDETECT_COMPILERS] if kept and not same_place(kept.prefix, toolkit.prefix) else []


def _stale_results(case: Case, toolkit: Toolkit, patterns: tuple[str, ...]) -> list[Edit]:
    def is_foreign(value: str) -> bool:
        other = toolkit_at(case, value) if os.path.isabs(value) else None
        if other:
            return not same_place(other.prefix, toolkit.prefix)
        return os.path.isabs(value) and not (case.build.local and os.path.exists(value))

    results = (entry for entry in case.cache if any(fnmatchcase(entry.name, pattern) for pattern in patterns))
    names = [entry.name for entry in results if is_foreign(entry.value.split(";")[0])]
    # A failed search is retried, but not a copy of its result under another name.
    names += [e.name for e in case.cache if e.value.endswith("-NOTFOUND") and e.value != f"{e.name}-NOTFOUND"]
    return [Edit(pattern) for pattern in patterns if any(fnmatchcase(name, pattern) for name in names)]


def toolkit_edits(case: Case, toolkit: Toolkit) -> list[Edit]:
    search = case.profile.toolkit
    edits = _find_cuda_edits(case, toolkit) if search.find_cuda else []
    edits += _language_edits(case, toolkit) if search.language else redetection(case, toolkit)
    if search.find_toolkit and not same_place(case.cache.found("CUDAToolkit_ROOT"), toolkit.prefix):
        edits.append(Edit("CUDAToolkit_ROOT", toolkit.prefix))
    # FindCUDA clears the results that it knows; FindCUDAToolkit and the project clear nothing.
    uses_find_toolkit = search.find_toolkit or case.cache.declares("CUDAToolkit_rt_LIBRARY")
    edits += _stale_results(case, toolkit, _RESULTS * uses_find_toolkit + search.derived)
    if toolkit.packaging == "wheel":
        from doctor.plan.wheel_toolkit import wheel_edits

        named = wheel_edits(case, toolkit)
        edits = [edit for edit in edits if all(edit.name != one.name for one in named)] + named
    own = (*(edit.name for edit in edits), *(["CUDA_*_LIBRARY"] if search.find_cuda else []))
    others = leave_other_toolkits(case, toolkit) if case.build.local else ()
    return edits + [edit for edit in others if not any(fnmatchcase(edit.name, pattern) for pattern in own)]
