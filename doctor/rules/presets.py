"""Presets that CMake refuses, and a cache that has drifted from its preset."""

import os
from collections.abc import Iterator

from doctor.cmake.presets.match import agrees
from doctor.facts.case import Case
from doctor.facts.searches import was_forced_off
from doctor.model import ids
from doctor.model.features import ALWAYS_REPORTED
from doctor.model.report import Evidence
from doctor.plan.planning import Plan
from doctor.rules.problem import Problem


def _matters(case: Case, name: str) -> bool:
    """A project that wrote OFF over the preset's ON is another finding."""
    feature = case.profile.feature_of(name)
    if feature:
        return not was_forced_off(case.cache, case.profile, feature)
    return case.cache.get(name) is not None and any(word in name.lower() for word in ALWAYS_REPORTED)


def presets(case: Case, plan: Plan) -> Iterator[Problem]:
    if case.presets and (broken := case.presets.broken):
        because = Evidence(str(broken), os.path.relpath(broken.file, case.build.source_dir), broken.line)
        help_text = "until that is put right, `cmake --preset` fails, and this diagnosis leaves the presets out"
        yield Problem(ids.PRESETS_INVALID, "the presets cannot be read", (because,), severity="warning", help=help_text)
    if not (preset := case.preset):
        return
    drifted = [
        name
        for name, setting in preset.variables.items()
        if case.cache.found(name) and not agrees(case.cache, name, setting.value) and _matters(case, name)
    ]
    if drifted:
        yield Problem(
            ids.PRESET_DIFFERS,
            f"the next `cmake --preset {preset.name}` will change {', '.join(drifted)}",
            tuple(map(case.cache.cite, drifted)),
            severity="warning",
            help="to keep what the cache has, set it in a preset of your own that inherits from this one",
        )
