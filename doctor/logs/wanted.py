"""Sets the features that a log shows to be off against those that the user wants."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from doctor.logs.context import Context
from doctor.logs.profiles import profile_named, stand_in_build
from doctor.logs.ranking import Cause
from doctor.logs.remedies import flag_of, remedy_for
from doctor.logs.scanner import Scan
from doctor.logs.signature import Advice, Kind
from doctor.logs.signatures.gpu.features_off import FEATURE_OFF
from doctor.logs.summary import Row, feature_state, read_rows, was_not_found, with_parents_applied
from doctor.model.features import LABELS, feature_named
from doctor.model.report import FeatureState
from doctor.model.words import listed
from doctor.projects.registry import profile_for


class Features(NamedTuple):
    table: Mapping[str, FeatureState]
    causes: list[Cause]
    """Those of the log, with one more for features that are off."""
    turn_on: tuple[str, ...]
    """The flags for the features that are off, and that no finding is about."""
    not_shown: tuple[str, ...]
    """The labels of the wanted features of which the log says nothing."""


def judge_features(scan: Scan, context: Context, causes: list[Cause], want: Sequence[str], failed: bool) -> Features:
    """`failed`: the log has an error, which comes before any feature."""
    profile = context.profile or profile_named(context.project)
    needs: dict[str, tuple[str, ...]] = {"cudnn": ("cuda",), "nccl": ("cuda",)}
    needs |= {name: spec.needs for name, spec in profile.features.items()} if profile else {}
    rows = with_parents_applied(read_rows(scan), scan, needs)
    asked = _features_in(want, context)
    wanted = {name for feature in asked for name in (feature, *needs.get(feature, ()))}
    table = {name: feature_state(row, flag_of(name, context)) for name, row in rows.items()}
    not_shown = tuple(LABELS.get(name, name) for name in asked if rows.get(name, Row()).state == "unknown")
    if failed:
        return Features(table, causes, (), ())
    off = {name: row for name, row in rows.items() if row.state == "off" and row.hit}
    causes = [_as_error(cause) if wanted & off.keys() & {*cause.advice.wants} else cause for cause in causes]
    explained = {name for cause in causes for name in cause.advice.wants}
    # Without --want, only a lost CUDA is worth a warning: an option that is off may be meant.
    lost = {"cuda"} if "cuda" in off and "=" not in off["cuda"].reason else set()
    if missing := {name: row for name, row in off.items() if name in (wanted or lost) - explained}:
        cause = _cause(missing, context)
        causes = [_as_error(cause) if wanted else cause, *causes]
    causes.sort(key=lambda cause: cause.signature.kind is Kind.WARNING)
    covered = {*explained, *missing}
    rest = {} if asked or "cuda" in covered else {name: row for name, row in off.items() if name not in covered}
    flags = _own_flags(rest, context) or tuple(remedy_for(_remedy(rest), context).flags.split())
    return Features(table, causes, flags, not_shown)


def _features_in(want: Sequence[str], context: Context) -> list[str]:
    """A flag that is no feature keeps its name."""
    if not want:
        return []
    from doctor.cmake.cache import is_true
    from doctor.facts.intent.sources import from_command_line

    build = stand_in_build()
    profile = context.profile or profile_named(context.project) or profile_for(build)
    features = []
    for text in want:
        ask = from_command_line(text, build, profile)
        switch = profile.switch(ask.name)
        feature = profile.feature_of(ask.name) or feature_named(ask.name, after_prefix=True)
        if is_true(ask.value) == (switch.enabling if switch else True):
            features.append(feature or ask.name)
    return features


def _as_error(cause: Cause) -> Cause:
    return cause._replace(signature=cause.signature._replace(kind=Kind.BUILD))


def _has_no_reason(feature: str, row: Row) -> bool:
    """Projects print the same for one of these that was not found as for one that was turned off."""
    return feature in ("cuda", "cudnn") and not row.reason


def _remedy(off: Mapping[str, Row]) -> str:
    switches = (f"{name} on" for name, row in off.items() if not was_not_found(row))
    places = (name for name, row in off.items() if was_not_found(row) or _has_no_reason(name, row))
    return ", ".join((*switches, *places))


def _own_flags(off: Mapping[str, Row], context: Context) -> tuple[str, ...]:
    """Where the log does not show the project, the row itself names the option."""
    return tuple(f"-D{row.flag}=ON" for row in off.values() if row.flag and context.project == "other")


def _advice(off: Mapping[str, Row], context: Context) -> Advice:
    title = f"{listed([LABELS[name] for name in off])} {'are' if len(off) > 1 else 'is'} off"
    help_ = f"Turn {'them' if len(off) > 1 else 'it'} on."
    if unsure := [LABELS[name] for name, row in off.items() if _has_no_reason(name, row)]:
        help_ = f"The log does not say whether {unsure[0]} was turned off or not found: turn it on and give its path."
    elif lacking := [LABELS[name] for name, row in off.items() if was_not_found(row)]:
        help_ = f"The configure did not find {' or '.join(lacking)}. Install it, and tell the build where it is."
    return Advice(
        f"{title} in this build", help_, flags=_own_flags(off, context), remedy=_remedy(off), wants=tuple(off)
    )


def _cause(off: Mapping[str, Row], context: Context) -> Cause:
    hits = [row.hit for row in off.values() if row.hit]
    return Cause(FEATURE_OFF, "features off", hits[:1], _advice(off, context))
