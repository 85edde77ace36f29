"""The environment modules that provide CUDA, its libraries, gcc or CMake."""

import os
from collections.abc import Iterator, Mapping

from probes.catalog import CATALOG
from probes.files import entries, path_list, read_text
from probes.model import Module
from probes.modulefile import prefix_set_by
from probes.versions import leading_version

_COMPONENTS = {
    **dict.fromkeys(("cuda", "cudacore", "cudatoolkit", "cuda-toolkit"), "cuda"),
    **dict.fromkeys(("gcc", "gcccore", "gnu"), "gcc"),
    **{name: name for name in ("cmake", *(name for name, row in CATALOG.items() if row.needs_cuda))},
}
# Sites that group their modules use names such as compiler/gcc/12.2.
_MAX_GROUP_DEPTH = 2
_MAX_DIRECTORIES = 400
_MAX_MODULES = 400
_MAX_ENTRIES = 5_000


def loaded_modules(env: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(filter(None, env.get("LOADEDMODULES", "").split(":")))


def available_modules(env: Mapping[str, str]) -> tuple[Module, ...]:
    """In the order of MODULEPATH, where the first file of a name hides the others."""
    loaded = loaded_modules(env)
    found: dict[str, Module] = {}
    for name, component, version, file in _module_files(path_list(env, "MODULEPATH")):
        if len(found) == _MAX_MODULES:
            break
        text = read_text(file) if name not in found else ""
        if text.startswith("#%Module") or (text and file.endswith(".lua")):
            prefix = prefix_set_by(text, name, component, env)
            found[name] = Module(name, component, version, prefix, name in loaded, file)
    return tuple(found.values())


def _component_and_version(name: str) -> tuple[str | None, str | None]:
    """From "cuda/12.4", "lib/cuDNN/8.9-CUDA-12.1", "cuda12.4/toolkit/12.4.1" or "gcc-12.2.0-abcdef"."""
    parts = name.lower().split("/")
    for index, part in enumerate(parts):
        number_at = next((at for at, character in enumerate(part) if character.isdigit()), len(part))
        component = _COMPONENTS.get(part[:number_at].rstrip("-_"))
        rest = [later for later in parts[index + 1 :] if later != "toolkit"]
        # cuda/12.4 may be a directory of what was built with it, and cuda12.4/blas is not the toolkit.
        if component and all(later.lstrip("v")[:1].isdigit() for later in rest):
            return component, leading_version(rest[0] if rest else part)
    return None, None


def _module_files(roots: list[str]) -> Iterator[tuple[str, str, str | None, str]]:
    queue = [(root, "", 0) for root in roots]
    for visited, (directory, group, plain_depth) in enumerate(queue):
        if visited == _MAX_DIRECTORIES:
            return
        likely, others = [], []
        for entry in sorted(entries(directory, _MAX_ENTRIES), key=lambda entry: entry.name):
            name = group + entry.name.removesuffix(".lua")
            if entry.name.startswith(".") or entry.name == "default" or entry.name.endswith("~"):
                continue
            suggestive = any(word in name.lower() for word in _COMPONENTS)
            if suggestive and os.path.isfile(entry.path):
                component, version = _component_and_version(name)
                if component:
                    yield name, component, version, entry.path
            elif suggestive and name.count("/") <= _MAX_GROUP_DEPTH + 1:
                likely.append((entry.path, f"{name}/", plain_depth))
            elif plain_depth < _MAX_GROUP_DEPTH and not entry.name[0].isdigit():
                others.append((entry.path, f"{name}/", plain_depth + 1))
        queue[visited + 1 : visited + 1] = likely
        queue += others
