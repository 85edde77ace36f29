"""What is really built, as opposed to what the cache asks for."""

from doctor.cmake.generated import linked_library
from doctor.facts.case import Case
from doctor.facts.guessed_state import guessed_state
from doctor.facts.searches import closed_switches, last_toolkit_status, library_status, own_search_failed, uses_bundled
from doctor.model.report import State
from doctor.projects.profile import FeatureSpec


def _from_generated(case: Case, spec: FeatureSpec) -> bool | None:
    if spec.macro and case.generated:
        return case.generated.defines(spec.macro.lstrip("!")) != spec.macro.startswith("!")
    target = (case.profile.target or "").rpartition("/")[2].removesuffix(".dir")
    if (
        spec.linked
        and case.outcome in ("generated", "unknown")
        and (depends := case.cache.value(f"{target}_LIB_DEPENDS"))
    ):
        return linked_library(depends, spec.linked) is not None
    return None


def _profiled_state(case: Case, feature: str, states: dict[str, State]) -> State:
    cache, profile = case.cache, case.profile
    spec = profile.features[feature]
    parents = [states[parent] for parent in spec.needs]
    if spec.absent or "off" in parents or case.outcome == "never-run":
        return "off"
    built = _from_generated(case, spec)
    if built is not None:
        return "on" if built else "off"
    listed = [cache.get(switch.name) for switch in spec.switches]
    if not cache.whole and not all(listed):
        return "off" if any(switch.name in cache for switch in closed_switches(cache, profile, feature)) else "unknown"
    hidden = any(entry and entry.type == "INTERNAL" for entry in listed)
    bundled = spec.search is not None and uses_bundled(cache, spec.search)
    if closed_switches(cache, profile, feature) or hidden or case.build.system not in spec.systems:
        return "off"
    if (own_search_failed(cache, profile, feature) and not bundled) or (
        feature == "cuda" and case.build.unresolved_links
    ):
        return "off"
    if feature == "cuda":
        searched = last_toolkit_status(cache, profile.toolkit) == "found"
    else:
        searched = spec.search is None or bundled or library_status(cache, spec.search) == "found"
    if case.outcome == "edited" and not searched:
        return "off"
    if case.outcome in ("failed", "edited") or "unknown" in parents:
        return "unknown"
    return "on" if searched else "unknown"


def effective_states(case: Case) -> dict[str, State]:
    decide = _profiled_state if case.profile.known else guessed_state
    states: dict[str, State] = {}
    for feature in case.profile.features:
        states[feature] = decide(case, feature, states)
    return states
