"""Gathers what was asked for from every place, and sorts it by what can be promised."""

import os
from collections.abc import Mapping, Sequence

from doctor.cmake.build import Build
from doctor.cmake.cache import is_true, same_value
from doctor.facts.intent.environment import beats_cache, from_environment, is_passed
from doctor.facts.intent.model import Ask, Wishes
from doctor.facts.intent.sources import from_cache, from_command_line, from_files
from doctor.facts.intent.typos import unread_flags
from doctor.facts.searches import is_enabling, was_forced_off
from doctor.model.features import LABELS
from doctor.projects.profile import Profile


def _feature_asked(ask: Ask, profile: Profile) -> str | None:
    """The feature that the request turns on."""
    if ask.name in LABELS:
        return ask.name if is_true(ask.value) else None
    feature = profile.feature_of(ask.name)
    return feature if feature and profile.features[feature].switches[0].admits(ask.value) else None


def _is_overruled(ask: Ask, beside: Sequence[Ask], build: Build, profile: Profile) -> bool:
    """A setting outside CMake yields to a parent turned off beside it, and one in a file yields to a -D."""
    feature = _feature_asked(ask, profile)
    if feature is None:
        return not (ask.name in profile.options and is_true(ask.value))
    for name in profile.with_parents({feature}):
        for switch in profile.features[name].switches[:1]:
            if any(other.name == switch.name and other.value != switch.text() for other in beside):
                return True
            turned_off = switch.default == switch.enabling and not is_enabling(switch, build.cache)
            if ask.source == "file" and turned_off and not was_forced_off(build.cache, profile, name):
                return True
    return False


def _holds(ask: Ask, build: Build, profile: Profile) -> bool:
    switch = profile.switch(ask.name)
    default = "" if switch is None or switch.default is None else "ON" if switch.default else "OFF"
    return same_value(build.cache.value(ask.name, default), ask.value)


def _demands(ask: Ask, profile: Profile) -> set[tuple[str, bool]]:
    features = profile.with_parents({_feature_asked(ask, profile) or ""}) & profile.features.keys()
    return {(switch.name, switch.enabling) for name in features for switch in profile.features[name].switches}


def _is_heeded(ask: Ask, wants: Sequence[Ask], build: Build, profile: Profile, env: Mapping[str, str]) -> bool:
    """An exported setting other than for a feature stands where the build takes its options from there."""
    if ask.source != "environment" or _feature_asked(ask, profile):
        return False
    if any(ask.name in (want.name, *dict(_demands(want, profile))) for want in wants):
        return False
    if ask.name in profile.architectures.entries:
        is_refused = profile.architectures.read(lambda name: env.get(name, ""), None).invalid
        return is_passed(build, profile, ask.name) or bool(is_refused and beats_cache(profile, ask.name))
    return is_passed(build, profile, ask.name) and ask.name in build.cache


def _contradicted(hint: Ask, asks: Sequence[Ask], profile: Profile) -> bool:
    """A path left over from a GPU build does not stand against a request for another device."""
    opposed = {(name, not value) for name, value in _demands(hint, profile)}
    return any(ask.source != "hint" and opposed & _demands(ask, profile) for ask in asks)


def _can_promise(ask: Ask, profile: Profile) -> bool:
    understood = ask.name in (*profile.flag_names, *profile.architectures.entries)
    return profile.known and (understood or (ask.source in ("typo", "environment") and not is_true(ask.value)))


def collect_wishes(
    build: Build, profile: Profile, want: Sequence[str], env: Mapping[str, str], preset: Mapping[str, str] = {}
) -> Wishes:
    """`preset` has the variables of the configure preset that made the build."""
    asks = [from_command_line(text, build, profile) for text in want]
    wants, named = list(asks), {ask.name for ask in asks}
    paths: list[str] = []
    overruled: list[Ask] = []
    unused: list[Ask] = []
    if profile.known and build.local:
        for group in (*from_files(build, profile, paths), from_environment(build, profile, env)):
            for ask in group:
                if _is_heeded(ask, wants, build, profile, env) or not _is_overruled(ask, group, build, profile):
                    asks.append(ask)
                elif not _holds(ask, build, profile):
                    (overruled if build.configured else asks).append(ask)
    for ask in unread_flags(build, profile):
        if ask.name and ask.name not in named and _holds(ask, build, profile):
            unused.append(ask)
        elif ask.name and (ask.name not in LABELS or is_true(ask.value)):
            asks.append(ask)
        else:
            unused.append(ask._replace(name=""))
    asks += [ask for ask in from_cache(build, profile, preset, env) if profile.known or ask.source == "value"]
    asks = [ask for ask in asks if ask.source != "hint" or not _contradicted(ask, asks, profile)]

    features: dict[str, tuple[Ask, ...]] = {}
    settings: list[Ask] = []
    flags: list[Ask] = []
    refused = {
        profile.feature_of(ask.name)
        for ask in asks
        if ask.source in ("want", "environment") and not _feature_asked(ask, profile)
    }
    for ask in asks:
        if feature := _feature_asked(ask, profile):
            if ask.source != "want" and (feature not in profile.features or refused & profile.with_parents({feature})):
                continue
            features[feature] = (*features.get(feature, ()), ask._replace(feature=feature))
            flags += [ask._replace(feature=feature)] if not profile.known and ask.name not in LABELS else []
        elif _can_promise(ask, profile):
            settings.append(ask)
        else:
            flags.append(ask)
    named_paths = tuple(map(os.path.expanduser, paths))
    return Wishes(features, tuple(settings), tuple(flags), tuple(overruled), tuple(unused), named_paths)
