"""Features that are off and that nobody asked for: why, and the exact overrides that would turn each on."""

from collections.abc import Iterator, Sequence

from doctor.facts.case import Case
from doctor.facts.intent.hints import hint_entries
from doctor.facts.searches import closed_switches, is_left_off, was_forced_off
from doctor.model import ids
from doctor.model.features import ALWAYS_REPORTED, LABELS
from doctor.model.report import Evidence
from doctor.plan.planning import Plan, make_plan
from doctor.projects.architectures import JETSONS, numbers
from doctor.rules.advice import NO_CUDA_ON_MACOS
from doctor.rules.problem import Problem
from doctor.rules.registry import check
from probes.catalog import CATALOG


def _reason(case: Case, plan: Plan, feature: str, steps: Sequence[Problem]) -> Problem:
    cache, profile, label = case.cache, case.profile, LABELS[feature]
    spec = profile.features[feature]
    own = spec.switches[0].name if spec.switches else label
    closed = closed_switches(cache, profile, feature)
    parent = next((name for name in spec.needs if plan.states[name] == "off"), None)
    if parent and (parent == "cuda" or closed):
        return Problem(ids.FEATURE_OFF, f"{label} is off: it needs {LABELS[parent]}", severity="note")
    if parent:
        because = tuple(cache.cite(switch.name) for switch in closed_switches(cache, profile, parent))
        return Problem(ids.NO_EFFECT, f"{own} is ON, but {label} needs {LABELS[parent]}", because, severity="warning")
    if is_left_off(cache, profile, feature):
        first = next((step for step in steps if step.feature == feature), None)
        title = first.title if first else f"{label} is off"
        hints = [entry for entry in hint_entries(cache, profile, feature) if entry.undeclared]
        if hints and first and first.id == ids.DEFAULT_OFF:
            because = (cache.cite(hints[0].name, f"{hints[0].name} is set, and nothing reads it while {own} is off"),)
            return Problem(ids.NO_EFFECT, title, because, severity="warning")
        return Problem(
            ids.FEATURE_OFF, title, first.because if first and first.id == ids.DEFAULT_OFF else (), severity="note"
        )
    cause = next((step for step in steps if step.because and step.feature == feature), None)
    because = cause.because if cause else ()
    if was_forced_off(cache, profile, feature):
        forced = next((step.title for step in steps if step.id == ids.FORCED_OFF), f"{own} was forced OFF")
        return Problem(ids.FORCED_OFF, forced, because, severity="warning")
    state = f"{own} is {cache.value(own)}, but " if own in cache else ""
    return Problem(ids.NO_EFFECT, f"{state}{cause.title if cause else label + ' is off'}", because, severity="warning")


def _pointless(case: Case, feature: str) -> str | None:
    """Why no advice is owed for this feature on this kind of machine."""
    if feature == "cuda" and case.build.system == "macos":
        return NO_CUDA_ON_MACOS
    detected = numbers(case.cache.found("CUDA_gpu_detect_output", "CUDA_GPU_DETECT_OUTPUT") or "")
    if feature in CATALOG and not CATALOG[feature].jetpack and detected and set(detected) <= set(JETSONS):
        return f"a Jetson has one GPU, and NVIDIA ships no {LABELS[feature]} for it"
    return case.profile.features[feature].absent or None


def _with_overrides(case: Case, plan: Plan, feature: str, problems: Sequence[Problem]) -> Problem:
    with_it = check(case, make_plan(case, plan.states, plan.wanted | {feature}))
    steps = [step for step in with_it if step.severity == "error" and step not in problems]
    settled = {edit for problem in problems if problem.severity == "error" for edit in problem.edits}
    edits = tuple(edit for step in steps for edit in step.edits if edit not in settled)
    help_text = ""
    lead_in: str | None = "to turn it on, "
    if obstacle := next((step for step in steps if step.blocked), None):
        help_text = f"to turn it on, {obstacle.help}" if obstacle.edits else f"{obstacle.title}; {obstacle.help}"
        edits, lead_in = edits if obstacle.edits else (), obstacle.lead_in
    elif installs := [need.command for step in steps for need in step.needs if need.command]:
        help_text, lead_in = f"to turn it on, run `{' && '.join(installs)}`", "; then "
    search = case.profile.features[feature].search
    below = search.versions.below if search and not case.build.local else None
    notes = (
        (f"unless it was patched, {case.profile.name} takes only a {LABELS[feature]} below {below}",) if below else ()
    )
    return _reason(case, plan, feature, steps)._replace(
        feature=feature,
        help=help_text,
        lead_in=lead_in,
        edits=edits,
        notes=notes,
        exports={name: value for step in steps for name, value in step.exports.items()},
    )


def unwanted_features(case: Case, plan: Plan, problems: Sequence[Problem]) -> Iterator[Problem]:
    if not case.profile.known or case.outcome in ("never-run", "failed") or "mlu" in plan.wanted:
        return
    has_errors = any(problem.severity == "error" for problem in problems)
    no_cuda = plan.states["cuda"] == "off"
    for feature, state in plan.states.items():
        spec = case.profile.features[feature]
        spoken_for = feature in plan.wanted or (feature in plan.libraries and no_cuda)
        if state != "off" or spoken_for or feature not in (*ALWAYS_REPORTED, "distributed"):
            continue
        if case.build.system not in spec.systems or (
            "cuda" in spec.needs and no_cuda and (spec.absent or _pointless(case, "cuda"))
        ):
            continue
        if reason := _pointless(case, feature):
            problem = Problem(ids.FEATURE_OFF, f"{LABELS[feature]} is off", (Evidence(reason),), feature, "note")
        else:
            problem = _with_overrides(case, plan, feature, problems)
        # Beside an error, what is simply off is noise: the table has it.
        if problem.severity == "warning" or not has_errors:
            yield problem
