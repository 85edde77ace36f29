"""From what the user wants to the flags that must hold."""

import re
from collections.abc import Iterator

from doctor.cmake.build import Build
from doctor.facts.case import Case
from doctor.facts.intent.spelling import meant_flag
from doctor.model.features import LABELS
from doctor.projects.guessed_switches import guessed_switches, names_feature
from doctor.replay.slicing.names import feature_of, nearest, subject
from doctor.replay.slicing.run import Run
from doctor.replay.slicing.verdict import Goal, declared_flags

_PART_OF_CUDA = ("CUBLAS", "GPU")


def switches_of(case: Case, feature: str) -> list[Goal]:
    """Without a profile, a guess counts only if it names the feature: USE_GPU may mean OpenCL."""
    spec = case.profile.features.get(feature)
    switches = spec.switches if spec else ()
    is_sure = case.profile.known or any(names_feature(switch, feature) for switch in switches)
    return [Goal(switch.name, switch.text()) for switch in switches if is_sure]


def _flags_for(feature: str, run: Run) -> list[str]:
    flags = sorted(declared_flags(run), key=lambda name: (len(name), name))
    named = [name for name in flags if feature in (feature_of(name), subject(name).lower())]
    return named + [name for name in flags if feature in ("cuda", "rocm") and subject(name) == "GPU"]


def _values_for(feature: str, run: Run) -> Iterator[Goal]:
    """String options that offer the feature in their list of values, or beside their present value in their help."""
    words = ("rocm", "hip") if feature == "rocm" else (feature,)
    for entry in (entry for entry in run.after if entry.type == "STRING" and not entry.name.startswith("CMAKE_")):
        told = re.findall(r"[\w-]+", entry.help)
        offered = run.after.properties.get(f"{entry.name}-STRINGS", "").split(";") + told * (entry.value in told)
        yield from [Goal(entry.name, value) for value in offered if value.lower() in words][:1]


def candidates(feature: str, run: Run) -> list[Goal]:
    """Settings not yet made whose names or values suggest the feature, the likeliest first."""
    guessed = guessed_switches(Build(run.after, None, local=True), feature)
    goals = (
        *(Goal(switch.name, switch.text()) for switch in guessed if names_feature(switch, feature)),
        *_values_for(feature, run),
        *map(Goal, _flags_for(feature, run)),
    )
    return [goal for goal in dict.fromkeys(goals) if not goal.is_met_by(run.after.value(goal.name))]


def flag_for(feature: str, run: Run) -> str | None:
    """The project's own switch for a feature, going by its name."""
    return next(iter(_flags_for(feature, run)), None)


def flag_meant(typed: str, run: Run) -> str | None:
    """The one real flag for a name that the project does not have, if there is no doubt about it."""
    project, flags = run.after.value("CMAKE_PROJECT_NAME"), declared_flags(run)
    feature = (
        typed if typed in LABELS else feature_of(typed) or ("cuda" if typed.upper().endswith(_PART_OF_CUDA) else "")
    )
    same = [name for name in flags if subject(name, project) == subject(typed, project) and "SYSTEM" not in name]
    return meant_flag(typed, flags) or (flag_for(feature, run) if feature else same[0] if len(same) == 1 else None)


def suggestions(typed: str, run: Run) -> list[str]:
    near = nearest(typed, declared_flags(run), run.after.value("CMAKE_PROJECT_NAME"))
    return list(dict.fromkeys(filter(None, (flag_meant(typed, run), *near))))[:3]
