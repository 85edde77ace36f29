"""Exported variables: which of them the project takes, and how."""

import os
import re
from collections.abc import Mapping

from doctor.cmake.build import Build
from doctor.cmake.cache import is_boolean, is_true
from doctor.facts.intent.model import Ask
from doctor.model.report import Evidence
from doctor.projects.profile import Profile


def driven_by_setup_py(build: Build, profile: Profile) -> bool:
    if not profile.setup_py_reads or not (build.configured or build.restarts):
        return False
    first_prefix = next(iter(build.cache.items("CMAKE_PREFIX_PATH")), "")
    return first_prefix.endswith("-packages") or build.cache.is_on("WITH_SETUP_INSTALL")


def set_by_environment(build: Build, profile: Profile) -> bool:
    """Exporting is how this build gets its options, so what is exported is meant for it."""
    return bool(profile.imports_exported) or driven_by_setup_py(build, profile)


def is_passed(build: Build, profile: Profile, name: str) -> bool:
    """The variable becomes the entry of the same name when this build is configured from scratch."""
    pattern = profile.imports_exported or profile.setup_py_reads
    return set_by_environment(build, profile) and bool(re.fullmatch(str(pattern), name))


def beats_cache(profile: Profile, name: str) -> bool:
    return bool(profile.exported_beats_cache and re.fullmatch(profile.exported_beats_cache, name))


def as_variable(name: str, value: str) -> str:
    """An entry's value as people export it. CMake also reads its search paths from there, in the system's form."""
    if re.fullmatch(r"CMAKE_\w+_PATH", name):
        return value.replace(";", os.pathsep)
    return {"ON": "1", "OFF": "0"}.get(value, value)


def exported(name: str, value: str, why: str = "") -> Evidence:
    return Evidence(f"the environment has {name}={value}" + (f", and {why}" if why else ""))


def _why_not_taken(build: Build, profile: Profile, name: str) -> str:
    if beats_cache(profile, name):
        return f"{profile.name} reads that on every configure"
    if driven_by_setup_py(build, profile):
        return "setup.py passes no new values to a build that is already configured"
    return "CMake goes by its cache, not by that"


def _other_options(build: Build, profile: Profile, env: Mapping[str, str]) -> list[str]:
    """Those that the cache has outlived. A plain OFF may be the project's own, and is left to the rule for that."""
    entries = (build.cache.get(name) for name in env if is_passed(build, profile, name))
    return [
        entry.name
        for entry in entries
        if entry and entry.type == "BOOL" and entry.value != "OFF" and is_true(entry.value) != is_true(env[entry.name])
    ]


def from_environment(build: Build, profile: Profile, env: Mapping[str, str]) -> list[Ask]:
    names = (*profile.flag_names, *_other_options(build, profile, env))
    values = {name: "ON" if is_true(env[name]) else "OFF" for name in names if is_boolean(env.get(name, ""))}
    for name in (name for name in profile.architectures.entries if env.get(name)):
        cached = build.cache.value(name)
        # Plain CMake reads the exported list while the cache has none.
        if (cached or is_passed(build, profile, name)) and cached.replace(";", " ") != env[name].replace(";", " "):
            values[name] = env[name]
    return [
        Ask("environment", name, value, (exported(name, env[name], _why_not_taken(build, profile, name)),))
        for name, value in values.items()
    ]
