"""The Python that a build has found, and the edits that move it to another."""

import os
import re
from typing import NamedTuple

from doctor.cmake.cache import is_true
from doctor.facts.case import Case
from doctor.fix.command import on_path
from doctor.model.report import Edit, Evidence
from probes.files import path_list
from probes.pythons import Python, find_pythons, header_version, inspect_python, version_in_name

INCLUDE, LIBRARY = "PYTHON_INCLUDE_DIR", "PYTHON_LIBRARY"
_OLD_INTERPRETER, _NEW_INTERPRETER = "PYTHON_EXECUTABLE", "Python_EXECUTABLE"
_FOUND_INTERPRETER = "_Python_EXECUTABLE"


class Part(NamedTuple):
    entry: str
    path: str
    version: str | None

    def cite(self, case: Case) -> Evidence:
        return case.cache.cite(
            self.entry, f"{self.entry} is {self.path}" + (f", of Python {self.version}" if self.version else "")
        )


class CachedPython(NamedTuple):
    interpreter: Part | None
    headers: Part | None
    library: Part | None
    install: Python | None
    """The interpreter's, where it is on this machine and its files tell."""

    @property
    def parts(self) -> list[Part]:
        return [part for part in (self.interpreter, self.headers, self.library) if part]

    @property
    def disagrees(self) -> bool:
        return len({part.version for part in self.parts if part.version}) > 1


def uses_find_python(case: Case) -> bool:
    """FindPython keeps its parts consistent; FindPythonInterp and FindPythonLibs search apart."""
    use = case.profile.python
    if source := case.build.source_text(use.searched_in if use else ""):
        return bool(re.search(r"find_package\(\s*Python\s", source))
    return _FOUND_INTERPRETER in case.cache


def _reported_version(case: Case, path: str) -> str | None:
    for package in ("PythonInterp", "Python"):
        details = case.cache.value(f"FIND_PACKAGE_MESSAGE_DETAILS_{package}")
        if details.startswith(f"[{path}]") and (stated := re.search(r"\[v(\d+\.\d+)", details)):
            return stated[1]
    return version_in_name(path)


def cached_python(case: Case) -> CachedPython:
    cache, is_new = case.cache, uses_find_python(case)
    entries = (_NEW_INTERPRETER, _FOUND_INTERPRETER, _OLD_INTERPRETER) if is_new else (_OLD_INTERPRETER,)
    interpreter = headers = library = install = None
    if entry := next((name for name in entries if cache.found(name)), None):
        path = cache.value(entry)
        install = inspect_python(path, case.env) if case.build.local else None
        interpreter = Part(entry, path, install.version if install else _reported_version(case, path))
    if not is_new and (include := cache.found(INCLUDE)):
        headers = Part(INCLUDE, include, header_version(include) if case.build.local else version_in_name(include))
    if not is_new and (file := cache.found(LIBRARY)):
        library = Part(LIBRARY, file, version_in_name(file))
    return CachedPython(interpreter, headers, library, install)


def first_on_path(case: Case) -> Python | None:
    """None also where that is a launcher, which may lead to any."""
    return inspect_python(on_path("python3", case.env) or "", case.env)


def needs_system_headers(case: Case) -> bool:
    """The bindings will be built for the system's Python, and the build does not have its headers yet."""
    use = case.profile.python
    if not use or not use.needs_library or not is_true(case.cache.value(use.switch, "ON")) or case.cache.found(INCLUDE):
        return False
    python = cached_python(case).install or first_on_path(case)
    return python is not None and is_the_systems(python)


def is_the_systems(python: Python) -> bool:
    return (python.include_dir or "").startswith("/usr/include/")


def replacements(case: Case, current: Python | None) -> list[Python]:
    """A virtual environment was chosen on purpose: only the one that is active now replaces it."""
    active = tuple(f"{path}/" for name in ("VIRTUAL_ENV", "CONDA_PREFIX") for path in path_list(case.env, name))
    prefix = os.path.dirname(os.path.dirname(current.executable)) if current else None
    chosen = prefix and any(os.path.exists(os.path.join(prefix, sign)) for sign in ("pyvenv.cfg", "conda-meta"))
    if not active and case.cache.value("CMAKE_COMMAND").startswith(f"{prefix}/") and chosen:
        # It may be on PATH only for the cmake wheel, in front of the one that is meant.
        return [one for one in find_pythons(case.env) if one.is_virtual]
    return [one for one in find_pythons(case.env) if one.executable.startswith(active) or not (chosen or active)]


def python_edits(case: Case, python: Python, with_bindings: bool) -> list[Edit]:
    """Every part by name: each is cached apart, and outlives a change of the others."""
    if uses_find_python(case):
        edits = [Edit(_NEW_INTERPRETER, python.executable)]
        edits += [Edit(_OLD_INTERPRETER, python.executable)] if _OLD_INTERPRETER in case.cache else []
    else:
        edits = [Edit(_OLD_INTERPRETER, python.executable)]
        edits += [Edit(INCLUDE, python.include_dir), Edit(LIBRARY, python.library)] if with_bindings else []
    edits = [edit for edit in edits if edit.value and edit.value != case.cache.value(edit.name)]
    if any(edit.name.endswith("_EXECUTABLE") for edit in edits):
        found_with_it = r"PY_(?!VERSION$).*|(?:PYTHON_)?NUMPY_INCLUDE_DIR"
        edits += [Edit(entry.name) for entry in case.cache if re.fullmatch(found_with_it, entry.name)]
    return edits
