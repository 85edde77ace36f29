"""Requests other than for a feature: to turn something off, or for a flag that no profile knows."""

from collections.abc import Iterator

from doctor.cmake.cache import same_value
from doctor.facts.case import Case
from doctor.facts.intent.model import Ask
from doctor.model import ids
from doctor.model.features import LABELS, feature_named
from doctor.model.report import Edit
from doctor.plan.planning import Plan
from doctor.rules.problem import Problem


def ask_cmake(case: Case, flag: str) -> str:
    if not case.build.local:
        return f"on the build's own machine, `cmake-doctor why {flag}` asks CMake itself"
    return f"`cmake-doctor why {flag}` asks CMake itself, and `cmake-doctor fix --want {flag}` works out the command"


def _unmet(case: Case, ask: Ask) -> Problem:
    now = case.cache.value(ask.name, "not set") or "empty"
    edits = ask.edits
    if ask.typo:
        return Problem(
            ids.FLAG_MISSPELT, f"the flag is {ask.name}, not {ask.typo}, and it is {now}", ask.because, edits=edits
        )
    if ask.source in ("file", "environment"):
        where = ask.because[0].file or "the environment"
        return Problem(
            ids.SETTING_IGNORED, f"{ask.name} is {now} although {where} sets it {ask.value}", ask.because, edits=edits
        )
    return Problem(ids.FLAG_DIFFERS, f"{ask.name} is {now}, not {ask.value}", (case.cache.cite(ask.name),), edits=edits)


def unmet_setting(case: Case, plan: Plan) -> Iterator[Problem]:
    for ask in case.wishes.settings:
        is_idle = ask.source == "environment" and ask.name in case.profile.architectures.entries and not plan.toolkit
        if not is_idle and not same_value(case.cache.value(ask.name), ask.value):
            yield _unmet(case, ask)._replace(
                folded=not case.build.configured or (ask.source == "environment" and bool(plan.wanted))
            )


def retired_setting(case: Case, plan: Plan) -> Iterator[Problem]:
    for name, successor in case.profile.retired.items():
        if name in case.cache and plan.cuda:
            title = f"{case.profile.name}'s setting is {successor}, and {name} stops its configure"
            because, edits = (case.cache.cite(name),), (Edit(name),)
            yield Problem(ids.FLAG_MISSPELT, title, because, "cuda", edits=edits, stops_configure=True)


def overruled_setting(case: Case, plan: Plan) -> Iterator[Problem]:
    for ask in case.wishes.overruled:
        if ask.name not in plan.overrides:
            feature = case.profile.feature_of(ask.name)
            turns_on = feature and ask.value == case.profile.features[feature].switches[0].text()
            problem = _unmet(case, ask)._replace(severity="warning", lead_in="if you meant it, ")
            help_text = f"if you meant it, run `cmake-doctor --want {feature}`"
            yield problem._replace(help=help_text, edits=()) if turns_on else problem


def unused_flag(case: Case, plan: Plan) -> Iterator[Problem]:
    for ask in case.wishes.unused:
        notes = (f"{ask.name} is {ask.value} anyway",) if ask.name else ()
        edits = (Edit(str(ask.typo)),)
        yield Problem(
            ids.FLAG_UNUSED, f"{ask.typo} has no effect", ask.because, None, "warning", notes, "remove it with", edits
        )


def unknown_flag(case: Case, plan: Plan) -> Iterator[Problem]:
    """What turning such a flag on will need cannot be read from a cache, so nothing is promised."""
    for ask in case.wishes.flags:
        entry = case.cache.get(ask.name)
        help_text = ask_cmake(case, ask.name if ask.value == "ON" else f"{ask.name}={ask.value}")
        if ask.feature and not ask.typo:
            continue
        if entry and same_value(entry.value, ask.value):
            title = f"{ask.name} is {entry.value} in the cache, which does not show whether it takes effect"
            yield Problem(ids.EFFECT_UNKNOWN, title, severity="note", help=help_text, flag=ask.name, asks_cmake=True)
            continue
        feature = feature_named(ask.name, after_prefix=True) or ""
        if entry is None and ask.value == "ON" and not case.profile.known and plan.states.get(feature) == "on":
            # A parent project may set it as a plain variable, and option() then leaves no entry.
            title = f"{ask.name} is not in the cache, but {LABELS[feature]} is on"
            yield Problem(ids.EFFECT_UNKNOWN, title, severity="note", help=help_text, flag=ask.name, asks_cmake=True)
            continue
        problem = _unmet(case, ask)._replace(help=help_text, blocked=True, edits=(), feature=ask.feature)
        problem = problem._replace(flag=ask.name, asks_cmake=True)
        if entry is None and case.build.configured:
            from difflib import get_close_matches

            near = get_close_matches(ask.name.upper(), [one.name for one in case.cache if one.type == "BOOL"], 3, 0.7)
            notes = (f"the nearest options are {', '.join(near)}",) if near else ()
            problem = problem._replace(
                id=ids.FLAG_UNKNOWN, title=f"{ask.name} is not in the cache", because=(), notes=notes
            )
        yield problem
