"""The edits that take paths out of a build, wherever the cache has them."""

import os
import re
from collections.abc import Callable, Iterator

from doctor.cmake.cache import Entry
from doctor.facts.case import Case
from doctor.model.features import LABELS
from doctor.model.report import Edit
from probes.model import Toolkit

_PATH_IN_FLAGS = r"(?<![^\s;])(?:-I ?|-isystem[ =]?|-L ?|-Wl,-rpath(?:-link)?[,=])?(/[^\s;]+)[\s;]*"
_OF_A_TOOLKIT = r"/targets/|/lib(?:cu(?!rl|ps)|nv|npp)[^/]*$|/nvcc$|/cmake/(?:thrust|cub|cccl|libcudacxx)"
_HAS_ITS_OWN_RULE = r"\w+_COMPILER|CUDA_(?:TOOLKIT_\w+|NVCC_EXECUTABLE)|CUDAToolkit_ROOT|FIND_PACKAGE_MESSAGE\w+"


def without_in_flags(entry: Entry, is_unwanted: Callable[[str], bool]) -> Iterator[Edit]:
    if "_FLAGS" in entry.name or entry.name.endswith("_STANDARD_LIBRARIES"):
        kept = re.sub(_PATH_IN_FLAGS, lambda word: "" if is_unwanted(word[1]) else word[0], entry.value)
        yield from [Edit(entry.name, kept.strip(" ;"))] * (kept != entry.value)


def belongs_to(path: str, toolkit: Toolkit) -> bool:
    """A system or conda prefix holds much that is not its toolkit."""
    is_shared = toolkit.packaging in ("system", "conda")
    if not path.startswith("/") or (is_shared and not re.search(_OF_A_TOOLKIT, path)):
        return False
    return any(f"{one}/".startswith(f"{toolkit.prefix}/") for one in (path, os.path.realpath(path)))


def _counterpart(path: str, old: Toolkit, new: Toolkit) -> str | None:
    below = re.sub(r"^/targets/[^/]+", "", os.path.realpath(os.path.dirname(path)).removeprefix(old.prefix))
    roots = (os.path.dirname(new.include_dir or ""), new.prefix)
    spellings = (below, below.replace("/lib64", "/lib"), below.replace("/lib", "/lib64"))
    places = (f"{root}{folder}/{os.path.basename(path)}" for root in roots for folder in spellings)
    return next(filter(os.path.exists, places), None)


def leave_other_toolkits(case: Case, toolkit: Toolkit) -> Iterator[Edit]:
    """A result becomes the same file of this toolkit, or is cleared; a list or a flag loses the path."""
    others = [one for one in case.machine.toolkits if one.version != toolkit.version]

    def owner(path: str) -> Toolkit | None:
        return None if belongs_to(path, toolkit) else next((one for one in others if belongs_to(path, one)), None)

    libraries = [name for name in LABELS if name != "cuda"]
    for entry in case.cache if others and toolkit.version else ():
        if "/" not in entry.value or entry.type == "STATIC" or re.fullmatch(_HAS_ITS_OWN_RULE, entry.name):
            continue
        if any(name in entry.name.lower() for name in libraries):
            continue
        items = entry.value.split(";")
        if "_FLAGS" in entry.name:
            yield from without_in_flags(entry, lambda path: owner(path) is not None)
        elif re.fullmatch(r"CMAKE_\w+_(?:PATH|DIRECTORIES)", entry.name):
            yield from [Edit(entry.name, ";".join(one for one in items if not owner(one)))] * any(map(owner, items))
        elif old := owner(items[0]):
            same = _counterpart(entry.value, old, toolkit) if entry.type != "INTERNAL" and not items[1:] else None
            yield Edit(entry.name, same)
