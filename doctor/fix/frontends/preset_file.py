"""A fix as a CMakeUserPresets.json."""

import json
import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from itertools import count
from typing import Any, NamedTuple

from doctor.cmake.driven import USER_PRESETS, driven_by_pip
from doctor.cmake.presets.files import definitions, read_files
from doctor.cmake.presets.macros import escape
from doctor.cmake.presets.match import agrees
from doctor.cmake.presets.resolve import Preset
from doctor.facts.case import Case
from doctor.fix import shell
from doctor.fix.frontends.given import settings_from_scratch
from doctor.model.errors import DoctorError
from doctor.model.report import Fix
from probes.versions import version_key

_Json = dict[str, Any]
_NEWEST_FORMAT: dict[tuple[int, ...], int] = {(3, 19): 1, (3, 20): 2}


class UserPresets(NamedTuple):
    text: str
    instructions: str


def _free(name: str, is_taken: Callable[[str], bool]) -> str:
    return next(one for one in (name if n == 1 else f"{name}-{n}" for n in count(1)) if not is_taken(one))


def _directory(case: Case, fix: Fix) -> str:
    """A preset cannot remove an entry, so where the fix does, it needs a cache of its own."""
    cleared = [edit.name for edit in fix.edits if edit.value is None]
    if any(fnmatchcase(entry.name, pattern) for pattern in cleared for entry in case.cache):
        return _free(f"{case.build.build_dir}-fixed", os.path.lexists)
    return case.build.build_dir


def _portable(case: Case, path: str) -> str:
    source = case.build.source_dir
    return "${sourceDir}" + escape(path[len(source) :]) if path.startswith(source + "/") else escape(path)


def _variables(case: Case, fix: Fix, parent: Preset | None) -> dict[str, str | None]:
    inherited = parent.variables if parent else {}
    wanted = settings_from_scratch(case, fix.edits)
    edited = {edit.name for edit in fix.edits if edit.value is not None}
    variables: dict[str, str | None] = {}
    for name, setting in inherited.items():
        if any(edit.value is None and fnmatchcase(name, edit.name) for edit in fix.edits):
            variables[name] = None
        elif setting.changes_when_inherited:
            variables[name] = escape(setting.value)
    if parent:
        # The fix was planned from the cache, so a value that a later -D changed must stay changed.
        changed = [
            name
            for name, setting in inherited.items()
            if case.cache.found(name) and name not in variables and not agrees(case.cache, name, setting.value)
        ]
        wanted = {name: case.cache.value(name) for name in changed} | {
            name: value for name, value in wanted.items() if name in edited or name not in inherited
        }
    return variables | {name: escape(value) for name, value in wanted.items()}


def _configure_preset(case: Case, fix: Fix, name: str) -> _Json:
    parent = case.preset
    preset: _Json = {"name": name, "inherits": parent.name} if parent else {"name": name}
    if case.build.generator and not (parent and parent.generator):
        preset["generator"] = case.build.generator
        for key in ("architecture", "toolset"):
            if value := case.cache.value("CMAKE_GENERATOR_" + ("PLATFORM" if key == "architecture" else "TOOLSET")):
                preset[key] = value
    preset["binaryDir"] = _portable(case, _directory(case, fix))
    preset["cacheVariables"] = _variables(case, fix, parent)
    settings = parent.environment if parent else {}
    environment = {key: setting.value for key, setting in settings.items() if setting.changes_when_inherited}
    environment |= {edit.name: edit.value or "" for edit in fix.edits if edit.in_environment}
    if environment:
        preset["environment"] = {key: escape(value) for key, value in environment.items()}
    return preset


def _check_possible(case: Case, fix: Fix) -> None:
    if driven_by_pip(case.build):
        raise DoctorError("pip configures this build itself and reads no preset; ask without --preset.")
    if case.presets and case.presets.broken:
        raise DoctorError(f"{case.presets.broken}, so CMake would refuse any preset that is added.")
    version = case.machine.cmakes.get(fix.argv[0]) or case.build.cmake_version
    if version and version_key(version) < (3, 19):
        raise DoctorError(f"Presets need CMake 3.19 or later, and this build uses {version}.")


def user_presets(case: Case, fix: Fix) -> UserPresets:
    """The user's file as it is, with a configure and a build preset added."""
    _check_possible(case, fix)
    path = os.path.join(case.build.source_dir, USER_PRESETS)
    files = read_files(case.build.source_dir, case.request.env) if case.build.has_source else []
    content: _Json = next((dict(file.content) for file in files if file.path == path), {})
    taken = {*definitions(files), *(str(p.get("name")) for f in files for p in f.content.get("buildPresets") or ())}
    parent = case.preset
    name = _free(re.sub(r"-fixed(-\d+)?$", "", parent.name) + "-fixed" if parent else "fixed", taken.__contains__)
    preset = _configure_preset(case, fix, name)
    # An heir is read by the rules of its own file, so that must be as new as its parent's.
    oldest = _NEWEST_FORMAT.get(version_key(case.build.cmake_version)[:2], 3)
    version = max([oldest, *(file.content["version"] for file in files)])
    content = {"version": version} | content | {"version": version}
    content["configurePresets"] = [*(content.get("configurePresets") or ()), preset]
    if version > 1:
        content["buildPresets"] = [*(content.get("buildPresets") or ()), {"name": name, "configurePreset": name}]
    command = shell.join((fix.argv[0], "--preset", name))
    kept = ", which it replaces with its presets kept," if any(file.path == path for file in files) else ""
    instructions = f"Save this as {path}{kept} and from now on configure with `{command}` in that directory."
    if (directory := _directory(case, fix)) != case.build.build_dir:
        instructions += f" It builds in {directory}, because a preset cannot clear stale entries."
    return UserPresets(json.dumps(content, indent=2, ensure_ascii=False), instructions)
