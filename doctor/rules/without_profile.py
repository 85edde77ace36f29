"""Features of a project without a profile that are not in the build. What is advised here has not been tried."""

from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.facts.guessed_state import has_cpu_libtorch
from doctor.facts.searches import COMPILER, FIND_CUDA_RESULTS, closed_switches, result_entries
from doctor.facts.two_toolkits import two_toolkits
from doctor.model import ids
from doctor.model.features import ALWAYS_REPORTED, LABELS
from doctor.model.report import Edit, Evidence
from doctor.plan.planning import Plan
from doctor.projects.guessed_switches import names_feature
from doctor.projects.profile import Switch
from doctor.projects.rocm import FOR_ROCM, HIP_RESULTS
from doctor.rules.flags import ask_cmake
from doctor.rules.problem import Problem
from doctor.rules.rocm import skipped_hip

_DEVICE_RESULTS = {"cuda": (COMPILER, *FIND_CUDA_RESULTS, "CUDAToolkit_NVCC_EXECUTABLE"), "rocm": HIP_RESULTS}


def _failed_searches(case: Case, feature: str) -> list[str]:
    search = case.profile.features[feature].search
    return list(filter(case.cache.not_found, result_entries(search) if search else _DEVICE_RESULTS.get(feature, ())))


def _closed(case: Case, plan: Plan, feature: str) -> list[tuple[str, Switch]]:
    """Its own switches, and those of the parents that are off."""
    chain = (*(name for name in case.profile.features[feature].needs if plan.states[name] == "off"), feature)
    return [(name, switch) for name in chain for switch in closed_switches(case.cache, case.profile, name)]


def _evidence(case: Case, plan: Plan, feature: str) -> tuple[Evidence, ...]:
    cache, spec = case.cache, case.profile.features[feature]
    because = [
        cache.cite(one.name, f"{one.name} is not set, and {one.choice} is one of its values")
        if one.choice and one.name not in cache
        else cache.cite(one.name)
        for one in spec.switches
    ]
    because += map(cache.cite, _failed_searches(case, feature)[:1])
    if spec.needs and plan.states["cuda"] == "off" and (parent := case.profile.features["cuda"].switches):
        because.append(cache.cite(parent[0].name, f"{cache.cite(parent[0].name).text}, and CUDA is off"))
    return tuple(because)


def _ask_cmake(case: Case, feature: str) -> str:
    own = next(iter(case.profile.features[feature].switches), None)
    return ask_cmake(case, own.name if own and own.text() == "ON" and names_feature(own, feature) else feature)


def _cpu_libtorch(case: Case) -> Problem:
    because = (case.cache.cite("Torch_DIR"), Evidence("a libtorch with CUDA would have searched for the toolkit"))
    help_text = "get a libtorch (or a torch wheel) for CUDA, and configure a new build directory against it"
    title = "CUDA is off: this libtorch is built for the CPU only"
    return Problem(ids.TORCH_WITHOUT_CUDA, title, because, "cuda", help=help_text, blocked=True)


def _off(case: Case, plan: Plan, feature: str) -> Problem:
    """Why it is off, as far as the cache shows, with the switches to set."""
    spec, closed = case.profile.features[feature], _closed(case, plan, feature)
    problem = Problem(ids.FEATURE_OFF, f"{LABELS[feature]} is off", _evidence(case, plan, feature), feature)
    problem = problem._replace(help=_ask_cmake(case, feature), blocked=True, asks_cmake=True)
    if feature == "rocm" and not closed:
        return skipped_hip(case, problem)
    is_cuda = "cuda" in case.profile.with_parents({feature})
    is_impossible = (is_cuda and case.build.system == "macos") or (feature == "nccl" and case.build.system != "linux")
    if not closed or not spec.switches or is_impossible:
        return problem
    edits = tuple(Edit(switch.name, switch.text()) for _, switch in closed)
    problem = problem._replace(edits=edits, lead_in="; or, not tried, ")
    vague = [
        switch.name
        for name, switch in closed
        if not any(names_feature(one, name) for one in case.profile.features[name].switches)
    ]
    if vague:
        return problem._replace(notes=(f"{vague[0]} does not name CUDA, and may stand for another way to use a GPU",))
    is_all = not any(_failed_searches(case, name) for name in (*spec.needs, feature))
    # On this machine `fix` can try it, so no guess is given as the command.
    if is_all and not case.build.local and case.outcome != "failed":
        return problem._replace(help="", lead_in="not tried: ", blocked=False, asks_cmake=False, is_guess=True)
    return problem


def _unasked(case: Case, plan: Plan, feature: str) -> Iterator[Problem]:
    spec, label = case.profile.features[feature], LABELS[feature]
    parents = [
        one.name for name in spec.needs if plan.states[name] == "off" for one in case.profile.features[name].switches
    ]
    if spec.switches and not closed_switches(case.cache, case.profile, feature):
        own = spec.switches[0]
        # APP_CUDA_NCCL is a detail of APP_CUDA, and ON by default whatever that is.
        if not own.name.startswith(tuple(parents)):
            problem = _off(case, plan, feature)
            title = f"{own.name} is {own.text()}, but {problem.title}"
            yield problem._replace(id=ids.NO_EFFECT, title=title, severity="warning", blocked=False)
    elif feature in ALWAYS_REPORTED and not case.wishes.features and case.build.system != "macos":
        if any(plan.states[name] != "on" for name in spec.needs):
            return
        problem = _off(case, plan, feature)._replace(severity="note", blocked=False, asks_cmake=False)
        if problem.edits:
            yield problem._replace(help="", lead_in="to turn it on (not tried), ")
        elif _failed_searches(case, feature):
            yield problem._replace(title=f"{label} is off: the project looked for it and did not find it", help="")


def _for_feature(case: Case, plan: Plan, feature: str) -> Iterator[Problem]:
    state, label, asks = plan.states[feature], LABELS[feature], case.wishes.features.get(feature, ())
    lacks_cuda = plan.states["cuda"] == "off" and "cuda" in case.profile.with_parents({feature})
    wants_cuda = any(ask.source == "want" for ask in case.wishes.features.get("cuda", ()))
    if state == "on" or any(ask.typo for ask in asks):
        return
    if lacks_cuda and not wants_cuda and (plan.states["rocm"] == "on" or "rocm" in case.wishes.features):
        if any(ask.source == "want" for ask in asks):
            title = f"{label} is for NVIDIA's cards, and {FOR_ROCM}"
            yield Problem(ids.FEATURE_UNAVAILABLE, title, feature=feature, blocked=True)
    elif lacks_cuda and has_cpu_libtorch(case):
        if asks and not (case.torch and feature == "cuda"):  # There the installed PyTorch has its own finding.
            yield _cpu_libtorch(case)
        elif feature == "cuda" and not (case.wishes.features or case.torch):
            yield _cpu_libtorch(case)._replace(severity="note", blocked=False)
    elif asks and state == "off":
        yield _off(case, plan, feature)
    elif asks:
        title = f"the build's files do not show whether {label} is on"
        because, help_text = _evidence(case, plan, feature), _ask_cmake(case, feature)
        yield Problem(ids.EFFECT_UNKNOWN, title, because, feature, "warning", help=help_text, asks_cmake=True)
    elif state == "off" and case.outcome not in ("failed", "never-run"):
        yield from _unasked(case, plan, feature)


def feature_without_profile(case: Case, plan: Plan) -> Iterator[Problem]:
    if not case.profile.known:
        yield from {one.title: one for name in case.profile.features for one in _for_feature(case, plan, name)}.values()


def toolkits_apart(case: Case, plan: Plan) -> Iterator[Problem]:
    """Where both releases are known, the toolkit's own rule speaks."""
    if plan.toolkit and not plan.toolkit.fault and (entries := two_toolkits(case)):
        because = tuple(map(case.cache.cite, entries))
        help_text = f"if their releases differ, configure a new build directory with {entries[0]} set to the right nvcc"
        yield Problem(
            ids.TOOLKITS_MIXED, "the build seems to use two toolkits", because, "cuda", "warning", help=help_text
        )
