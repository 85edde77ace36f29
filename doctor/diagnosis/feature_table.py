"""The table at the top of a report."""

import re

from doctor.facts.case import Case
from doctor.facts.guessed_state import named_libraries, on_demand_state, rocm_state, rocm_switches, search_results
from doctor.facts.installs import named_library, named_toolkit, same_place, version_of_entry
from doctor.facts.searches import closed_switches, is_enabling, own_search_failed, uses_bundled
from doctor.facts.two_toolkits import root_of, two_toolkits
from doctor.model.features import ALWAYS_REPORTED, LABELS, ON_DEMAND
from doctor.model.report import FeatureState, State
from doctor.projects.other import guessed_library
from doctor.projects.rocm import FOR_ROCM, HIP_RESULTS, found_hip


def _why_off(case: Case, feature: str, states: dict[str, State]) -> str:
    cache, spec = case.cache, case.profile.features[feature]
    if case.outcome == "never-run":
        return ""
    if spec.absent == FOR_ROCM:
        return ""
    if spec.absent or case.build.system not in spec.systems:
        return "not in this version" if spec.absent else "not on this system"
    if closed := [switch for switch in closed_switches(cache, case.profile, feature) if switch.name in cache]:
        return f"{closed[0].name}={cache.value(closed[0].name)}"
    if parents := [LABELS[parent] for parent in spec.needs if states[parent] == "off"]:
        return f"needs {parents[0]}" if case.profile.known or spec.switches else ""
    return "not found" if own_search_failed(cache, case.profile, feature) else ""


def _toolkit(case: Case) -> tuple[str | None, str]:
    """The version and the place are of one toolkit: that of the nvcc, where there are two."""
    if entries := two_toolkits(case):
        nvcc = case.cache.value(entries[0])
        return version_of_entry(case, entries[0], nvcc), root_of(nvcc)
    toolkit = named_toolkit(case)
    if toolkit is None:
        return None, ""
    details = case.cache.value("FIND_PACKAGE_MESSAGE_DETAILS_CUDAToolkit")
    reported = re.search(rf"\[{re.escape(toolkit.prefix)}/bin\]\[v(\d+\.\d+)", details)
    return toolkit.version or (reported[1] if reported else None), toolkit.prefix


def _rocm(case: Case, states: dict[str, State]) -> dict[str, FeatureState]:
    """Its row, if the build has it, asks for it, or is switched to it."""
    cache, state = case.cache, states.get("rocm") or rocm_state(case)
    if state == "off" and case.profile.known and not (case.wishes.flags or "rocm" in case.wishes.features):
        return {}
    switches = rocm_switches(case)
    flag = switches[0].name if switches else None
    closed = [one.name for one in switches if not is_enabling(one, cache)]
    is_asked = "rocm" in case.wishes.features or any(ask.name == flag for ask in case.wishes.flags)
    if state == "off":
        why = (
            f"{closed[0]}={cache.value(closed[0])}" if closed else "not found" * any(map(cache.not_found, HIP_RESULTS))
        )
        is_switched_on = switches and not closed and not case.profile.known
        return {"rocm": FeatureState(state, flag, None, why)} if is_asked or is_switched_on else {}
    root = re.sub(r"(?:/hip)?/(?:lib\w*|llvm|bin)/.*", "", found_hip(cache) or "")
    installed = (one.version for one in case.machine.hip_compilers if same_place(one.root, root))
    in_path = re.search(r"(?i)rocm[-/](\d+\.\d+(?:\.\d+)?)", root)
    return {"rocm": FeatureState(state, flag, in_path[1] if in_path else next(installed, None), root)}


def _install(case: Case, feature: str) -> tuple[str | None, str]:
    search = case.profile.features[feature].search
    if search and uses_bundled(case.cache, search):
        return None, "bundled"
    if feature == "cuda":
        return _toolkit(case)
    install = search and named_library(case, feature, search)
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
        if feature == "rocm":
            continue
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
    return table | _rocm(case, states)
