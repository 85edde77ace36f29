"""Features of a project without a profile that are wanted or switched on, and not in the build."""

from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.facts.searches import closed_switches, result_entries
from doctor.model import ids
from doctor.model.features import LABELS
from doctor.plan.planning import Plan
from doctor.rules.flags import ask_cmake
from doctor.rules.problem import Problem


def feature_without_profile(case: Case, plan: Plan) -> Iterator[Problem]:
    if case.profile.known:
        return
    for feature, spec in case.profile.features.items():
        state, label, cache = plan.states[feature], LABELS[feature], case.cache
        flag = spec.switches[0].name if spec.switches else None
        asks = case.wishes.features.get(feature, ())
        failed = [name for name in (result_entries(spec.search) if spec.search else ()) if cache.not_found(name)]
        because = tuple(cache.cite(name) for name in (*([flag] if flag else []), *failed[:1]) if name)
        if spec.needs and plan.states["cuda"] == "off" and (parent := case.profile.features["cuda"].switches):
            because += (cache.cite(parent[0].name, f"{cache.cite(parent[0].name).text}, and CUDA is off"),)
        help_text = ask_cmake(case, flag or feature)
        switched_on = flag and not closed_switches(cache, case.profile, feature)
        if any(ask.typo for ask in asks):
            continue
        if asks and state == "off":
            yield Problem(
                ids.FEATURE_OFF, f"{label} is off", because, feature, help=help_text, blocked=True, asks_cmake=True
            )
        elif asks and state == "unknown":
            yield Problem(
                ids.EFFECT_UNKNOWN,
                f"the build's files do not show whether {label} is on",
                because,
                feature,
                "warning",
                help=help_text,
                asks_cmake=True,
            )
        elif switched_on and state == "off" and case.outcome != "failed":
            yield Problem(
                ids.NO_EFFECT,
                f"{flag} is ON, but {label} is off",
                because,
                feature,
                "warning",
                help=help_text,
                asks_cmake=True,
            )
