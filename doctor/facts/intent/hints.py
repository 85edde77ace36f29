"""Settings that only make sense for someone who wants a feature: where its library is, what to build it for."""

import re

from doctor.cmake.cache import Cache, Entry, is_not_found
from doctor.model.features import LIBRARIES
from doctor.projects.profile import Profile

_PREFIX_LISTS = ("CMAKE_PREFIX_PATH", "CMAKE_INCLUDE_PATH", "CMAKE_LIBRARY_PATH", "CMAKE_FIND_ROOT_PATH")
_GPU_ENTRY = re.compile(
    rf"(?:^|_)(?:{'|'.join(LIBRARIES).upper()})|^CUDA(?:TOOLKIT)?_(?:\w*ROOT|NVCC_EXE|HOME|DIR|PATH)|^CMAKE_CUDA_COMPILER$"
)


def is_path(value: str) -> bool:
    return bool(re.match(r"/|~/|[A-Za-z]:[/\\]", value)) and not is_not_found(value)


def hint_entries(cache: Cache, profile: Profile, feature: str) -> list[Entry]:
    """The entries with which the user pointed at the feature's library, whether or not the project reads them."""
    search = profile.features[feature].search
    read = (*search.roots, *search.other_hints) if search else ()
    about = (
        r"CUDA(?:Toolkit)?_(?:\w*ROOT\w*|HOME|DIR|PATH)|CMAKE_CUDA_COMPILER"
        if feature == "cuda"
        else f"(?:.*_|lib)?{feature}.*"
    )
    return [
        entry
        for entry in cache
        if (entry.undeclared or entry.name in read)
        and is_path(entry.value)
        and entry.value != "/usr"
        and re.fullmatch(about, entry.name, re.IGNORECASE)
    ]


def named_paths(cache: Cache) -> list[str]:
    """Every place that the build names and that may hold an install."""
    names = [entry.name for entry in cache if entry.type != "INTERNAL" and _GPU_ENTRY.search(entry.name.upper())]
    names += [*_PREFIX_LISTS, "PYTHON_EXECUTABLE", "Python_EXECUTABLE", "Python3_EXECUTABLE"]
    return list(dict.fromkeys(item for name in names for item in cache.items(name) if is_path(item)))
