"""The places where a user asks for something: --want, a settings file, the cache."""

import os
import re
from collections.abc import Iterator, Mapping

from doctor.cmake.build import Build
from doctor.cmake.cache import is_boolean, is_true
from doctor.facts.intent.environment import exported, set_by_environment
from doctor.facts.intent.files import cmd_assignments, make_assignments
from doctor.facts.intent.hints import hint_entries, is_path
from doctor.facts.intent.model import Ask
from doctor.facts.intent.typos import own_flag
from doctor.facts.searches import is_enabling, is_left_off, was_forced_off
from doctor.model.errors import DoctorError
from doctor.model.features import LABELS, ON_DEMAND
from doctor.model.report import Evidence
from doctor.projects.other import guessed_library
from doctor.projects.profile import Profile
from doctor.reading import read_settings


def from_command_line(text: str, build: Build, profile: Profile) -> Ask:
    name, equals, value = text.removeprefix("-D").partition("=")
    name, value = name.partition(":")[0], value if equals else "ON"
    if not re.fullmatch(r"[\w.+-]+", name):
        raise DoctorError(f"--want takes a feature, a flag or FLAG=VALUE, not {text!r}.")
    entry = build.cache.get(name)
    is_real = profile.switch(name) or name in profile.options or (entry and not (entry.undeclared and profile.known))
    if not is_real:
        name, value = own_flag(profile, name, value) or (name.lower() if name.lower() in LABELS else name, value)
        name = "rocm" if name.lower() == "hip" else name
        if name in (*ON_DEMAND, "rocm") and name not in profile.features:
            name = next((switch.name for switch in guessed_library(build, name).switches), name)
    return Ask("want", name, value)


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


def _hints(build: Build, profile: Profile, feature: str, env: Mapping[str, str]) -> Iterator[Evidence]:
    cache, search = build.cache, profile.features[feature].search
    for entry in hint_entries(cache, profile, feature):
        yield cache.cite(entry.name, f"you set {entry.name} to {entry.value}")
    if search and search.static_switch and cache.is_on(search.static_switch):
        yield cache.cite(search.static_switch)
    if search and set_by_environment(build, profile):
        yield from (exported(name, env[name]) for name in search.exported if is_path(env.get(name, "")))


def from_cache(build: Build, profile: Profile, preset: Mapping[str, str], env: Mapping[str, str]) -> Iterator[Ask]:
    cache = build.cache
    for feature, spec in profile.features.items():
        own = spec.switches[0] if spec.switches else None
        if own and own.default not in (None, own.enabling) and is_enabling(own, cache):
            yield Ask("value", own.name, own.text(), (cache.cite(own.name),), feature)
        elif own and (needing := next(filter(cache.is_on, own.needed_by), None)):
            yield Ask("value", own.name, own.text(), (cache.cite(needing),), feature)
        elif own and own.default is False and own.overwritten_type and was_forced_off(cache, profile, feature):
            yield Ask("value", own.name, own.text(), (), feature)  # Only an ON gets written over.
        elif not spec.absent and build.system in spec.systems and not is_left_off(cache, profile, feature):
            spelt = cache.value(own.name, "ON") if own and own.default and is_enabling(own, cache) else "ON"
            if own and is_boolean(spelt) and spelt not in ("ON", "TRUE"):
                # Only a user spells it another way than the default.
                yield Ask("value", own.name, own.text(), (cache.cite(own.name),), feature)
            if own and own.name in preset and is_true(preset[own.name]) == own.enabling:
                yield Ask("value", own.name, own.text(), (), feature)
            if because := next(_hints(build, profile, feature, env), None):
                yield Ask("hint", own.name if own else feature, own.text() if own else "ON", (because,), feature)
