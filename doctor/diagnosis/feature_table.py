"""The table at the top of a report."""

from doctor.facts.case import Case
from doctor.facts.guessed_state import named_libraries, on_demand_state, search_results
from doctor.facts.installs import named_library, named_toolkit
from doctor.facts.searches import closed_switches, own_search_failed, uses_bundled
from doctor.model.features import ALWAYS_REPORTED, LABELS, ON_DEMAND
from doctor.model.report import FeatureState, State
from doctor.projects.other import guessed_library


def _why_off(case: Case, feature: str, states: dict[str, State]) -> str:
    cache, spec = case.cache, case.profile.features[feature]
    if case.outcome == "never-run":
        return ""
    if spec.absent or case.build.system not in spec.systems:
        return "not in this version" if spec.absent else "not on this system"
    if closed := [switch for switch in closed_switches(cache, case.profile, feature) if switch.name in cache]:
        return f"{closed[0].name}={cache.value(closed[0].name)}"
    if parents := [LABELS[parent] for parent in spec.needs if states[parent] == "off"]:
        return f"needs {parents[0]}" if case.profile.known or spec.switches else ""
    return "not found" if own_search_failed(cache, case.profile, feature) else ""


def _install(case: Case, feature: str) -> tuple[str | None, str]:
    search = case.profile.features[feature].search
    if search and uses_bundled(case.cache, search):
        return None, "bundled"
    install = named_toolkit(case) if feature == "cuda" else search and named_library(case, feature, search)
    return (install.version, install.prefix) if install else (None, "")


def _found_by_any_search(case: Case, feature: str) -> tuple[str | None, str]:
    paths = [entry.value for entry in search_results(case, feature) if case.cache.found(entry.name)]
    around = [one for one in case.machine.installs_of(feature) for path in paths if path.startswith(f"{one.prefix}/")]
    install = max(around, key=lambda one: len(one.prefix), default=None)
    return (install.version, install.prefix) if install else (None, "")


def _on_demand(case: Case, feature: str, states: dict[str, State]) -> dict[str, FeatureState]:
    """Its row, if the build asks for it or has it. Where the profile does not know it, it is guessed."""
    spec = case.profile.features.get(feature) or guessed_library(case.build, feature)
    state = states.get(feature) or on_demand_state(case, feature, spec, states)
    flag = spec.switches[0].name if spec.switches else None
    if state != "on" and feature not in case.wishes.features and all(ask.name != flag for ask in case.wishes.flags):
        return {}
    if state != "off":
        install = _install(case, feature) if feature in states and spec.search else _found_by_any_search(case, feature)
        return {feature: FeatureState(state, flag, *install)}
    why = _why_off(case, feature, states) if feature in states else ""
    failed = any(case.cache.not_found(entry.name) for entry in search_results(case, feature))
    return {feature: FeatureState(state, flag, None, why or "not found" * failed)}


def feature_table(case: Case, states: dict[str, State]) -> dict[str, FeatureState]:
    table: dict[str, FeatureState] = {}
    in_sight = {*case.wishes.features, *named_libraries(case)}
    for feature in dict.fromkeys((*ALWAYS_REPORTED, *states, *ON_DEMAND)):
        if feature in ON_DEMAND:
            table |= _on_demand(case, feature, states) if feature in in_sight else {}
            continue
        spec, state = case.profile.features[feature], states[feature]
        unasked = feature not in case.profile.with_parents(set(case.wishes.features)) and feature not in ALWAYS_REPORTED
        if unasked and (spec.absent or (feature in ("mlu", "cncl") and state == "off")):
            continue
        flag = spec.switches[0].name if spec.switches else None
        version, detail = (None, _why_off(case, feature, states)) if state == "off" else _install(case, feature)
        table[feature] = FeatureState(state, flag, version, detail)
    return table
