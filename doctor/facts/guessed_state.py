"""What a project without a profile really builds. A flag that is ON proves little: a plain variable may hide it."""

import re
from collections.abc import Mapping

from doctor.cmake.cache import Entry
from doctor.cmake.generated import linked_library
from doctor.facts.case import Case
from doctor.facts.memo import once_per_case
from doctor.facts.searches import Status, closed_switches, is_enabling, last_toolkit_status, library_status
from doctor.model.features import LIBRARIES, ON_DEMAND
from doctor.model.report import State
from doctor.projects.profile import FeatureSpec


@once_per_case
def _links(case: Case) -> str:
    links = [entry.value for entry in case.cache if entry.name.endswith("_LIB_DEPENDS")]
    return ";".join([*links, case.generated.linking if case.generated else ""])


def _is_built_in(case: Case, feature: str) -> bool:
    if case.outcome not in ("generated", "unknown"):
        return False
    if feature == "cuda" and case.generated and case.generated.compiles_cuda:
        return True
    text = _links(case)
    stems = ("cudart", "cublas") if feature == "cuda" else LIBRARIES[feature].stems
    return any(linked_library(text, name) for name in stems)


def _search_status(case: Case, feature: str) -> Status:
    if feature == "cuda":
        return last_toolkit_status(case.cache, case.profile.toolkit)
    search = case.profile.features[feature].search
    return library_status(case.cache, search) if search else "unsearched"


def _beside_libtorch(case: Case, feature: str) -> State:
    """A prebuilt libtorch brings its own libraries; only its searches show."""
    if _search_status(case, feature) == "found":
        return "on"
    return "off" if feature == "cuda" and case.cache.whole and case.outcome != "failed" else "unknown"


def _by_flags_and_searches(case: Case, feature: str) -> State:
    cache, spec, generated = case.cache, case.profile.features[feature], case.generated
    status = _search_status(case, feature)
    defined = bool(generated and re.search(rf"(?i)-D\w*{feature}(?!\w|=0)", generated.compiling))
    mentioned = any(feature in entry.name.lower() for entry in cache if not entry.undeclared)
    if cache.whole and not mentioned and case.outcome != "failed":
        return "unknown" if defined else "off"
    # A library that is opened at run time needs only its header.
    if status == "missing" and not (spec.search and cache.found(spec.search.include)):
        return "off"
    has_option = any(cache.declares(switch.name) for switch in spec.switches)
    if has_option and closed_switches(cache, case.profile, feature):
        # Without generated files, results of a search may be of a run under a deprecated flag.
        return "off" if generated or status != "found" else "unknown"
    if generated and not defined:
        return "off" if status == "unsearched" else "unknown"
    return "on" if status == "found" and (defined or (has_option and case.outcome == "unknown")) else "unknown"


@once_per_case
def named_libraries(case: Case) -> set[str]:
    """Those that an entry's name or a link line may be about. Nothing else need be looked into."""
    words = "_".join(("", *case.cache.entries)).lower()
    links = _links(case)
    return {name for name, row in LIBRARIES.items() if f"_{name}" in words or any(stem in links for stem in row.stems)}


def search_results(case: Case, feature: str) -> list[Entry]:
    """What any search for the library left: cudss_DIR, MPI_mpi_LIBRARY, TensorRT_INCLUDE_DIR."""
    return [
        entry
        for entry in case.cache
        if entry.type in ("PATH", "FILEPATH")
        and feature in (name := entry.name.lower())
        and feature in name.split("_")
        and "root" not in name
        and entry.value
    ]


def on_demand_state(case: Case, feature: str, spec: FeatureSpec, states: Mapping[str, State]) -> State:
    """Projects find these in many ways, so one that is switched on is off only where a search shows it."""
    if _is_built_in(case, feature):
        return "on"
    cache, generated = case.cache, case.generated
    switch = spec.switches[0] if spec.switches else None
    parent_off = any(states[name] == "off" for name in spec.needs)
    if case.outcome == "never-run" or parent_off or (switch and not is_enabling(switch, cache)):
        return "off"
    results = [cache.found(entry.name) for entry in search_results(case, feature)]
    if not switch and not results:
        return "off" if cache.whole and case.outcome != "failed" else "unknown"
    if (
        switch
        and generated
        and re.search(rf"(?i)-D(?:\w*_)?(?:USE|HAVE|HAS|WITH)_{feature}(?![a-z]|=0)", generated.compiling)
    ):
        return "on"
    if (results and not any(results)) or (spec.search and library_status(cache, spec.search) == "missing"):
        return "off"
    return "on" if switch and cache.declares(switch.name) and results and case.outcome == "unknown" else "unknown"


def guessed_state(case: Case, feature: str, states: Mapping[str, State]) -> State:
    if feature in ON_DEMAND:
        return on_demand_state(case, feature, case.profile.features[feature], states)
    if _is_built_in(case, feature):
        return "on"
    if case.outcome == "never-run" or states.get("cuda") == "off":
        return "off"
    return _beside_libtorch(case, feature) if "Torch_DIR" in case.cache else _by_flags_and_searches(case, feature)
