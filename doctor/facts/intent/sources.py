"""The places where a user asks for something: --want, a settings file, the environment, the cache."""

import os
import re
from collections.abc import Iterator, Mapping

from doctor.cmake.build import Build
from doctor.cmake.cache import is_boolean, is_true
from doctor.facts.intent.files import cmd_assignments, make_assignments
from doctor.facts.intent.hints import hint_entries, is_path
from doctor.facts.intent.model import Ask
from doctor.facts.intent.typos import own_flag
from doctor.facts.searches import is_enabling, is_left_off
from doctor.model.errors import DoctorError
from doctor.model.features import LABELS, ON_DEMAND
from doctor.model.report import Evidence
from doctor.projects.other import guessed_library
from doctor.projects.profile import Profile
from doctor.reading import read_settings


def driven_by_setup_py(build: Build, profile: Profile) -> bool:
    if not profile.setup_py_reads or not build.configured:
        return False
    first_prefix = next(iter(build.cache.items("CMAKE_PREFIX_PATH")), "")
    return first_prefix.endswith("-packages") or build.cache.is_on("WITH_SETUP_INSTALL")


def from_command_line(text: str, build: Build, profile: Profile) -> Ask:
    name, equals, value = text.removeprefix("-D").partition("=")
    name, value = name.partition(":")[0], value if equals else "ON"
    if not re.fullmatch(r"[\w.+-]+", name):
        raise DoctorError(f"--want takes a feature, a flag or FLAG=VALUE, not {text!r}.")
    entry = build.cache.get(name)
    is_real = profile.switch(name) or name in profile.options or (entry and not (entry.undeclared and profile.known))
    if not is_real:
        name, value = own_flag(profile, name, value) or (name.lower() if name.lower() in LABELS else name, value)
        if name in ON_DEMAND and name not in profile.features:
            name = next((switch.name for switch in guessed_library(build, name).switches), name)
    return Ask("want", name, value)


def flag_names(profile: Profile) -> list[str]:
    switches = (switch.name for spec in profile.features.values() for switch in spec.switches)
    return list(dict.fromkeys((*switches, *profile.options)))


def from_files(build: Build, profile: Profile, paths: list[str]) -> Iterator[list[Ask]]:
    for file in profile.settings_files:
        text = read_settings(os.path.join(build.source_dir, file.path)) if build.has_source else ""
        found = list(make_assignments(text).values()) if file.syntax == "make" else cmd_assignments(text)
        paths += [
            word for one in found if one.name in file.path_variables for word in one.value.split() if is_path(word)
        ]
        asks = []
        for name, value, line, statement in found:
            switch = profile.switch(name)
            # A script lists every variable, so only a value that turns on what is off by default says anything.
            says_nothing = switch and file.syntax == "cmd" and not (is_true(value) == switch.enabling != switch.default)
            if switch and is_boolean(value) and not says_nothing:
                because = Evidence(f"{file.path}:{line} sets {statement}, and {file.why_unread}", file.path, line)
                asks.append(Ask("file", name, "ON" if is_true(value) else "OFF", (because,)))
        yield asks


def from_environment(build: Build, profile: Profile, env: Mapping[str, str]) -> list[Ask]:
    why = "CMake goes by its cache, not by that"
    if driven_by_setup_py(build, profile):
        why = "setup.py passes it to CMake only while there is no CMakeCache.txt"
    values = {
        name: "ON" if is_true(env[name]) else "OFF" for name in flag_names(profile) if is_boolean(env.get(name, ""))
    }
    # An architecture list in the environment is read, but only while the cache has none.
    values |= {name: env[name] for name in profile.architectures.entries if env.get(name) and build.cache.value(name)}
    return [
        Ask("environment", name, value, (Evidence(f"the environment has {name}={env[name]}, and {why}"),))
        for name, value in values.items()
    ]


def from_cache(build: Build, profile: Profile, preset: Mapping[str, str]) -> Iterator[Ask]:
    cache = build.cache
    for feature, spec in profile.features.items():
        own = spec.switches[0] if spec.switches else None
        if own and own.default not in (None, own.enabling) and is_enabling(own, cache):
            yield Ask("value", own.name, own.text(), (cache.cite(own.name),), feature)
        elif not spec.absent and build.system in spec.systems and not is_left_off(cache, profile, feature):
            if own and own.name in preset and is_true(preset[own.name]) == own.enabling:
                yield Ask("value", own.name, own.text(), (), feature)
            for entry in hint_entries(cache, profile, feature)[:1]:
                because = cache.cite(entry.name, f"you set {entry.name} to {entry.value}")
                yield Ask("hint", own.name if own else feature, own.text() if own else "ON", (because,), feature)
