"""What the cache says about a project's switches and searches, read through its profile."""

from collections.abc import Mapping
from typing import Literal

from doctor.cmake.cache import Cache
from doctor.projects.profile import LibrarySearch, Profile, Switch, ToolkitSearch

Status = Literal["unsearched", "missing", "found"]

ROOT = "CUDA_TOOLKIT_ROOT_DIR"
ROOT_SEARCHED = "CUDA_TOOLKIT_ROOT_DIR_INTERNAL"
COMPILER = "CMAKE_CUDA_COMPILER"
NVCC_FLAG_ENTRIES = ("CMAKE_CUDA_FLAGS", "CUDA_NVCC_FLAGS")
NVCC_ENTRIES = (COMPILER, "CUDA_NVCC_EXECUTABLE", "CUDAToolkit_NVCC_EXECUTABLE")
FIND_CUDA_RESULTS = ("CUDA_NVCC_EXECUTABLE", "CUDA_TOOLKIT_INCLUDE", "CUDA_CUDART_LIBRARY")
FIND_TOOLKIT_RESULTS = ("CUDAToolkit_NVCC_EXECUTABLE", "CUDA_CUDART")


def is_enabling(switch: Switch, cache: Cache, overrides: Mapping[str, str] = {}) -> bool:
    """An option that is not in the cache yet will get its default."""
    if switch.name in overrides or switch.name in cache:
        return switch.admits(overrides.get(switch.name, cache.value(switch.name)))
    return switch.enabling if switch.default is None else switch.default == switch.enabling


def result_entries(search: LibrarySearch) -> tuple[str, ...]:
    return (search.include, search.library) if search.library else (search.include,)


def _status(cache: Cache, entries: tuple[str, ...]) -> Status:
    if any(map(cache.not_found, entries)):
        return "missing"
    return "found" if entries and all(map(cache.found, entries)) else "unsearched"


def library_status(cache: Cache, search: LibrarySearch) -> Status:
    return _status(cache, result_entries(search))


def root_is_new(cache: Cache) -> bool:
    """FindCUDA will drop its results on the next run, because its root has changed."""
    return cache.whole and ROOT in cache and cache.value(ROOT) != cache.value(ROOT_SEARCHED)


def last_toolkit_status(cache: Cache, search: ToolkitSearch) -> Status:
    if search.language and cache.not_found(COMPILER):
        return "missing"
    if search.find_cuda:
        return _status(cache, FIND_CUDA_RESULTS)
    return _status(cache, (COMPILER,) if search.language else FIND_TOOLKIT_RESULTS[1:] * search.find_toolkit)


def toolkit_status(cache: Cache, search: ToolkitSearch) -> Status:
    """What the next run starts from."""
    return "unsearched" if search.find_cuda and root_is_new(cache) else last_toolkit_status(cache, search)


def own_search_failed(cache: Cache, profile: Profile, feature: str) -> bool:
    if feature == "cuda":
        return last_toolkit_status(cache, profile.toolkit) == "missing"
    search = profile.features[feature].search
    return search is not None and library_status(cache, search) == "missing"


def was_forced_off(cache: Cache, profile: Profile, feature: str) -> bool:
    """The project wrote the OFF, not the user. Only a search that ran leaves results, so those tell."""
    spec = profile.features[feature]
    entry = cache.get(spec.switches[0].name) if spec.switches else None
    if entry is None or entry.undeclared or entry.value not in ("OFF", "FALSE") or not spec.switches[0].enabling:
        return False
    if spec.switches[0].overwritten_type:
        return entry.type == spec.switches[0].overwritten_type
    if spec.switches[0].overwritten:
        return True
    when_missing = profile.toolkit.when_missing if feature == "cuda" else spec.search and spec.search.when_missing
    if when_missing in ("forced-off", "default-off") and own_search_failed(cache, profile, feature):
        return True
    return spec.switches[0].overwritten_with_parent and was_forced_off(cache, profile, "cuda")


def closed_switches(cache: Cache, profile: Profile, feature: str, overrides: Mapping[str, str] = {}) -> list[Switch]:
    return [switch for switch in profile.features[feature].switches if not is_enabling(switch, cache, overrides)]


def is_left_off(cache: Cache, profile: Profile, feature: str) -> bool:
    """It or a parent is off by the user's choice or by default, rather than after a failure."""
    return any(
        any(not switch.fatal for switch in closed_switches(cache, profile, name))
        and not was_forced_off(cache, profile, name)
        for name in profile.with_parents({feature})
    )


def uses_bundled(cache: Cache, search: LibrarySearch, overrides: Mapping[str, str] = {}) -> bool:
    return search.bundled is not None and not is_enabling(search.bundled.system_switch, cache, overrides)
