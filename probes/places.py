"""Where installs may be: what the build and the environment name, and the usual places."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from probes.catalog import CATALOG
from probes.files import absolute, exists, path_list, read_text, sysroot
from probes.layouts import enclosing_site, prefix_of
from probes.walk import Walk

SECONDS = 2.0

_ROOT_VARIABLE_STARTS = ("CUDA", "CMAKE_CUDA_", *map(str.upper, CATALOG))
_ROOT_VARIABLE_ENDS = ("HOME", "PATH", "ROOT", "DIR", "INCLUDE", "LIB", "LIBRARY", "LIBRARIES", "CXX", "COMPILER")
_ROOT_VARIABLES = (
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "EBROOTCUDA",
    "EBROOTCUDACORE",
    *(f"EBROOT{name.upper()}" for name in CATALOG),
)
# conda for Windows installs to Library/.
_INNER_PREFIXES = {"CONDA": "Library", **{name.upper(): row.unpacks_to for name, row in CATALOG.items()}}
_SEARCH_PATHS = (
    *("PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"),
    *("CMAKE_PREFIX_PATH", "CMAKE_INCLUDE_PATH", "CMAKE_LIBRARY_PATH", "PYTHONPATH"),
)
_SYSTEM_DIRECTORIES = ("/usr/", "/opt/", "/bin/", "/sbin/", "/lib/", "/lib64/")
_SYSTEM_TREES = ("/usr/local", "/opt")
_WINDOWS_TREES = ("NVIDIA GPU Computing Toolkit/CUDA", *(f"NVIDIA/{name.upper()}" for name in CATALOG), "CMake")
# Hidden directories of the home directory that the walk would not reach.
_HOME_TREES = (
    *(".local", ".pyenv/versions", ".cache/pypoetry/virtualenvs"),
    *(".local/share/virtualenvs", ".local/share/mamba/envs", ".local/share/pipx/venvs"),
)
_TREE_VARIABLES = ("NVHPC_ROOT", "WORKON_HOME", "MAMBA_ROOT_PREFIX", "CONDA_ENVS_PATH", "CONDA_ENVS_DIRS")


class Place(NamedTuple):
    prefix: str
    found_via: str
    named: bool = False


class Places:
    """`found` is in order of precedence: an install is credited to the first place that leads to it."""

    def __init__(self, env: Mapping[str, str], search: Sequence[str], hints: Sequence[str]) -> None:
        self.found: list[Place] = []
        self.searched: list[str] = []
        self.cut_short = False
        self._deadline = time.monotonic() + SECONDS
        self._name(list(filter(os.path.isabs, hints)), "the build", "the paths that the build names")
        for directory in map(absolute, search):
            self._name([directory], "--search", directory)
            self._walk([directory], "--search", directory, named=True)
        for variable, paths in _named_by_environment(env):
            self._name(paths, f"${variable}", f"${variable}")
        self._add_usual_places(env)

    def _add_usual_places(self, env: Mapping[str, str]) -> None:
        root = sysroot(env)
        self.found.append(Place(f"{root}/usr", "the system directories"))
        self.searched.append(f"{root}/usr")
        for tree in _SYSTEM_TREES:
            self._walk([root + tree], f"a search of {tree}", root + tree)
        if programs := env.get("PROGRAMFILES") or env.get("ProgramFiles"):
            trees = [f"{absolute(programs)}/{tree}" for tree in _WINDOWS_TREES]
            self._walk(trees, "a search of Program Files", "Program Files")
        for variable in _TREE_VARIABLES:
            self._walk(path_list(env, variable), f"${variable}", f"${variable}")
        for home in (path_list(env, "HOME") or path_list(env, "USERPROFILE"))[:1]:
            listed = read_text(f"{home}/.conda/environments.txt").splitlines()
            self.found += [
                Place(absolute(line), "conda's list of environments") for line in listed if os.path.isabs(line)
            ]
            # Services and some containers have / for a home.
            trees = ([home] if home != "/" else []) + [f"{home}/{tree}" for tree in _HOME_TREES]
            self._walk(trees, "a search of the home directory", "the home directory")

    def _name(self, paths: list[str], found_via: str, description: str) -> None:
        for path in filter(exists, paths):
            prefixes = (prefix_of(path), enclosing_site(absolute(path)))
            self.found += [Place(prefix, found_via, named=True) for prefix in prefixes if prefix]
        self.searched += [description] if paths else []

    def _walk(self, roots: list[str], found_via: str, description: str, named: bool = False) -> None:
        if roots:
            walk = Walk(roots, self._deadline)
            self.found += [Place(prefix, found_via, named) for prefix in walk.prefixes]
            self.searched.append(description)
            self.cut_short |= walk.cut_short


def _named_by_environment(env: Mapping[str, str]) -> Iterator[tuple[str, list[str]]]:
    for variable in sorted(env):
        is_root = variable.startswith(_ROOT_VARIABLE_STARTS) and variable.endswith(_ROOT_VARIABLE_ENDS)
        if (is_root and "_CACHE_" not in variable) or variable in _ROOT_VARIABLES:
            paths = path_list(env, variable)
            inner = next((below for start, below in _INNER_PREFIXES.items() if variable.startswith(start)), None)
            yield variable, paths + [f"{path}/{inner}" for path in paths if inner and not path.endswith("/usr/local")]
    root = sysroot(env)
    for variable in _SEARCH_PATHS:
        paths = path_list(env, variable)
        outside = [f"{path}/".startswith(_SYSTEM_DIRECTORIES) and not path.startswith(f"{root}/") for path in paths]
        yield variable, [root + path if moved else path for path, moved in zip(paths, outside, strict=True)]
