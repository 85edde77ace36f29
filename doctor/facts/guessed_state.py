"""What a project without a profile really builds. A flag that is ON proves little: a plain variable may hide it."""

import re
from collections.abc import Mapping

from doctor.cmake.cache import Cache, Entry
from doctor.cmake.generated import Generated, linked_library
from doctor.facts.case import Case
from doctor.facts.memo import once_per_case
from doctor.facts.searches import COMPILER, Status, closed_switches, is_enabling, last_toolkit_status, library_status
from doctor.model.features import LIBRARIES, ON_DEMAND
from doctor.model.report import State
from doctor.projects.other import guessed_library
from doctor.projects.profile import FeatureSpec, Switch
from doctor.projects.rocm import FOR_ROCM, HIP_COMPILER, HIP_RESULTS, found_hip

_LINKED = {
    "cuda": r"CUDA::|(?:-l|/lib)cuda(?:\.so|\b(?![.-]))",
    "rocm": r"\b(?:hip|roc)::|hipcc_cmake_linker_helper",
}
_STEMS = {
    "cuda": ("cudart", "cublas", "cufft", "curand", "cusparse", "cusolver", "nvrtc"),
    "rocm": ("amdhip64", "hip_hcc", "hipblas", "rocblas"),
}


def _is_linked(case: Case, feature: str) -> bool:
    switches = case.profile.features.get(feature, FeatureSpec()).switches
    if not case.generated and any(case.cache.declares(s.name) and not is_enabling(s, case.cache) for s in switches):
        return False  # The entry may be that of a target that is gone.
    text = _links(case)
    if feature in _LINKED and re.search(_LINKED[feature], text):
        return True
    return any(linked_library(text, name) for name in _STEMS.get(feature) or LIBRARIES[feature].stems)


def _compiles_hip(generated: Generated) -> bool:
    return any("HIP" in one.flags for one in generated.targets) or generated.defines("__HIP_PLATFORM_(?:AMD|HCC)__")


@once_per_case
def _links(case: Case) -> str:
    """LIB_DEPENDS has what static libraries link, and outlives its target."""
    generated = case.generated
    live = {f"{one.name}_LIB_DEPENDS" for one in generated.targets} if generated and not case.profile.known else None
    links = [one.value for one in case.cache if one.name.endswith("_LIB_DEPENDS") and (not live or one.name in live)]
    return ";".join([*links, case.generated.linking if case.generated else ""])


def _is_built_in(case: Case, feature: str) -> bool:
    if case.outcome not in ("generated", "unknown"):
        return False
    generated = case.generated
    if feature == "cuda" and generated and generated.compiles_cuda:
        return True
    if feature == "rocm" and case.cache.value("CMAKE_HIP_PLATFORM") == "nvidia":
        return False
    if feature == "rocm" and generated and _compiles_hip(generated):
        return True
    return _is_linked(case, feature) or (feature == "cuda" and case.runs_find_cudas_nvcc)


def _compiles_cuda(cache: Cache) -> bool:
    """The language is enabled, which check_language() alone does not do; or FindCUDA has been given a .cu file."""
    has_flags = cache.declares("CMAKE_CUDA_FLAGS_DEBUG") or "CMAKE_CXX_FLAGS_DEBUG" not in cache
    is_enabled = has_flags and cache.declares(COMPILER) and bool(cache.found(COMPILER))
    return is_enabled or "_generated_" in cache.value("CUDA_ADDITIONAL_CLEAN_FILES")


def has_cpu_libtorch(case: Case) -> bool:
    """One with CUDA or ROCm searches for that whenever it is found."""
    cache = case.cache
    if case.torch:
        return not case.torch.has_cuda and not found_hip(cache)
    was_read = cache.whole and cache.found("Torch_DIR") and cache.found("TORCH_LIBRARY", "c10_LIBRARY")
    return bool(was_read) and not any(map(cache.declares, ("C10_CUDA_LIBRARY", "CUDA_NVCC_EXECUTABLE", *HIP_RESULTS)))


def rocm_switches(case: Case) -> tuple[Switch, ...]:
    return (case.profile.features.get("rocm") or guessed_library(case.build, "rocm")).switches


def rocm_state(case: Case) -> State:
    """For a project with a profile too."""
    cache, found = case.cache, found_hip(case.cache)
    if case.profile.known and case.profile.features["cuda"].absent != FOR_ROCM and not found:
        return "off"
    if _is_built_in(case, "rocm"):
        return "on"
    switches = rocm_switches(case)
    if case.outcome == "never-run" or not all(is_enabling(one, cache) for one in switches):
        return "off"
    if case.generated and not case.profile.known:
        return "on" if found and found.endswith("/hipcc") and found == cache.value("CMAKE_CXX_COMPILER") else "off"
    if cache.not_found(HIP_COMPILER) or (not found and any(map(cache.not_found, HIP_RESULTS))):
        return "off"
    if found:
        return "on" if case.outcome in ("generated", "unknown") else "unknown"
    return "unknown" if switches and (case.profile.known or case.outcome == "failed" or not cache.whole) else "off"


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
    mentioned = mentioned or (feature != "cuda" and bool(search_results(case, feature)))
    if cache.whole and not mentioned and case.outcome != "failed":
        return "unknown" if defined else "off"
    # A library that is opened at run time needs only its header.
    if status == "missing" and not (spec.search and cache.found(spec.search.include)):
        return "off"
    has_option = any(cache.declares(switch.name) for switch in spec.switches)
    if has_option and closed_switches(cache, case.profile, feature):
        # Without generated files, results of a search may be of a run under a deprecated flag.
        return "off" if generated or status != "found" else "unknown"
    if feature == "cuda" and not generated and case.outcome == "unknown" and _compiles_cuda(cache):
        return "unknown" if closed_switches(cache, case.profile, feature) else "on"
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
    """What any search for the library left: cudss_DIR, MPI_mpi_LIBRARY, or its file under any name."""
    files = tuple(f"/lib{stem}.so" for stem in LIBRARIES[feature].stems) if feature in LIBRARIES else ()
    return [
        entry
        for entry in case.cache
        if entry.type in ("PATH", "FILEPATH")
        and entry.value
        and (
            entry.value.endswith(files)
            or (feature in (name := entry.name.lower()) and feature in name.split("_") and "root" not in name)
        )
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
    if feature == "rocm":
        return rocm_state(case)
    if feature in ON_DEMAND:
        return on_demand_state(case, feature, case.profile.features[feature], states)
    if _is_built_in(case, feature):
        return "on"
    if case.outcome == "never-run" or states.get("cuda") == "off":
        return "off"
    return _beside_libtorch(case, feature) if case.cache.found("Torch_DIR") else _by_flags_and_searches(case, feature)
