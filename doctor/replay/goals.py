"""From what the user wants to the flags that must hold."""

from doctor.facts.case import Case
from doctor.facts.intent.spelling import meant_flag
from doctor.model.features import LABELS
from doctor.replay.slicing.names import feature_of, nearest, subject
from doctor.replay.slicing.run import Run
from doctor.replay.slicing.verdict import Goal, declared_flags

_PART_OF_CUDA = ("CUBLAS", "GPU")


def switches_of(case: Case, feature: str) -> list[Goal]:
    spec = case.profile.features.get(feature)
    return [Goal(switch.name, switch.text()) for switch in spec.switches] if spec else []


def flag_for(feature: str, run: Run) -> str | None:
    """The project's own switch for a feature, where its cache did not show one."""
    names = (name for name in declared_flags(run) if feature_of(name) == feature or subject(name).lower() == feature)
    fallback = (name for name in declared_flags(run) if feature == "cuda" and subject(name) == "GPU")
    return min(names, key=lambda name: (len(name), name), default=None) or min(fallback, default=None)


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
