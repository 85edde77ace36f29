"""The fix for someone who builds with setup.py or pip, and passes options in the environment.

setup.py takes new values only into an empty cache. So this form names every install, and not just those that change.
"""

import os
import re
from collections.abc import Mapping

from doctor.cmake.cache import same_value
from doctor.facts.case import Case
from doctor.facts.installs import same_place
from doctor.facts.intent.environment import as_variable, driven_by_setup_py
from doctor.facts.searches import COMPILER, ROOT, library_status, result_entries, toolkit_status, was_forced_off
from doctor.fix.command import on_path
from doctor.model.report import Alternative, Fix
from doctor.projects.profile import LibrarySearch

_PYTHONS = ("Python_EXECUTABLE", "PYTHON_EXECUTABLE")


def _settings(case: Case, fix: Fix) -> dict[str, str]:
    """The edits, over what the cache has of the GPU settings."""
    cache, profile = case.cache, case.profile
    names = [*profile.architectures.entries]
    names += [ROOT, COMPILER] if toolkit_status(cache, profile.toolkit) == "found" else []
    names += [name for name in profile.options if cache.is_on(name) and not name.startswith("USE_C10D")]
    names += [one.name for one in profile.toolkit.optional.values() if cache.is_on(one.name) != one.default]
    for feature, spec in profile.features.items():
        if not was_forced_off(cache, profile, feature):
            names += [one.name for one in spec.switches[:1] if cache.is_on(one.name) != one.default]
        if spec.search and library_status(cache, spec.search) == "found":
            names += result_entries(spec.search)
    kept = {name: value for name in names if (value := cache.found(name))}
    return kept | {edit.name: edit.value for edit in fix.edits if edit.value is not None and not edit.in_environment}


def _library(search: LibrarySearch, settings: dict[str, str], shell: Mapping[str, str]) -> dict[str, str] | None:
    """Takes its entries out of `settings`. None where no root leads the search to these files."""
    include, file = settings.pop(search.include, ""), settings.pop(search.library or "", "")
    if not include:
        return None if file else {}
    prefix, directory = os.path.dirname(include), os.path.dirname(file)
    if not search.roots or os.path.basename(include) != "include":
        return None
    if file and not re.fullmatch(r"lib(?:64|/x64|/\w+-linux-gnu)?", os.path.relpath(directory, prefix)):
        return None
    places = {"prefix": prefix, "include": include, "lib": directory}
    env = {search.roots[0]: prefix} | {name: places[part] for name, part in search.exported.items() if name in shell}
    if soname := re.search(r"\.so\.([\d.]+)$", file):
        return env | {search.soname_variable: soname[1]} if search.soname_variable else None
    return env


def _toolkit(case: Case, settings: dict[str, str], shell: Mapping[str, str]) -> dict[str, str]:
    """Takes its entries out of `settings`, and names it where a search in this shell would end elsewhere."""
    root, nvcc = settings.pop(ROOT, None), settings.pop(COMPILER, None)
    roots = (name for name, part in case.profile.toolkit.exported.items() if part != "nvcc")
    env = {}
    if root and not same_place(root, next(filter(None, map(shell.get, roots)), None)):
        env["CUDA_PATH"] = root
    if nvcc and nvcc != (shell.get(COMPILER) or shell.get("CUDACXX") or on_path("nvcc", shell)):
        env[COMPILER] = nvcc
    return env


def _environment_form(case: Case, fix: Fix) -> dict[str, str] | None:
    """What has to differ from the user's shell. None when some setting has no spelling there."""
    settings, shell = _settings(case, fix), fix.environment(case.env)
    env = {**fix.environment({}), **_toolkit(case, settings, shell)}
    for search in (spec.search for spec in case.profile.features.values() if spec.search):
        if (variables := _library(search, settings, shell)) is None:
            return None
        env |= variables
    for name, value in settings.items():
        if re.fullmatch(str(case.profile.setup_py_reads), name):
            env[name] = as_variable(name, value)
        elif name not in _PYTHONS and any(edit.name == name for edit in fix.edits):
            return None
    return {name: value for name, value in env.items() if not same_value(case.env.get(name, ""), value)}


def _setup_py(case: Case, fix: Fix, *arguments: str) -> tuple[str, ...]:
    """setup.py builds for the Python that runs it."""
    edited = (edit.value for edit in fix.edits if edit.name in _PYTHONS)
    python = next(edited, None) or case.cache.found(*_PYTHONS) or "python"
    unset = [f"--unset={name}" for name, value in fix.exports.items() if value is None]
    program = "python" if python == on_path("python", case.env) else python
    return (*([fix.argv[0], "-E", "env", *unset] if unset else []), program, "setup.py", *arguments)


def with_setup_py_form(case: Case, fix: Fix) -> Fix:
    first_run = not case.build.configured
    if case.restart or not (first_run or driven_by_setup_py(case.build, case.profile)):
        return fix
    # setup.py takes the CMake on PATH.
    env = _environment_form(case, fix) if fix.argv[0] in ("cmake", case.cache.value("CMAKE_COMMAND")) else None
    if first_run:
        label = "For the Python package, build through setup.py instead"
        other = Alternative(label, _setup_py(case, fix, "develop"), env or {})
        return fix._replace(alternatives=((other,) if env is not None else ()))
    note = "setup.py and pip pass no new environment variables to a configured build, and keep what this command sets."
    if env is None:
        return fix._replace(notes=(*fix.notes, note + " No environment variable can say the same."))
    label = "Or start the cache afresh from the source directory, with all your earlier variables still set"
    other = Alternative(label, _setup_py(case, fix, *case.profile.setup_py_rerun), env)
    return fix._replace(notes=(*fix.notes, note), alternatives=(other,))
