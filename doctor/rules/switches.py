"""Options that keep a wanted feature out, and why they are as they are."""

import re
from collections.abc import Iterator

from doctor.cmake.cache import same_value
from doctor.facts.case import Case
from doctor.facts.intent.environment import exported, is_passed
from doctor.facts.intent.model import clear_typos
from doctor.facts.searches import closed_switches, own_search_failed, was_forced_off
from doctor.model import ids
from doctor.model.features import LABELS
from doctor.model.report import Edit, Evidence
from doctor.plan.planning import Plan, is_available
from doctor.projects.profile import Switch
from doctor.rules.problem import Problem
from doctor.rules.rivals import conflict

_SYSTEMS = {"linux": "Linux", "macos": "macOS", "windows": "Windows"}


def _declared(case: Case, switch: Switch) -> Evidence:
    default = "ON" if switch.default else "OFF"
    top = case.build.source_text("CMakeLists.txt")
    if call := re.search(rf"option\(\s*{re.escape(switch.name)}\b", top):
        line = top.count("\n", 0, call.start()) + 1
        return Evidence(
            f"CMakeLists.txt:{line} declares {switch.name} with the default {default}", "CMakeLists.txt", line
        )
    return case.cache.cite(switch.name, f"{case.profile.name} declares {switch.name} with the default {default}")


def _forced_off(case: Case, feature: str, switch: Switch) -> Problem:
    cache, project, parent = case.cache, case.profile.name, case.profile.features["cuda"].switches[0].name
    only_by_its_search = switch.overwritten_type and not switch.overwritten_with_parent
    if not only_by_its_search and not own_search_failed(cache, case.profile, feature):
        why = f"an earlier run with {parent} off forced it OFF in the cache, and nothing turns it back on"
    elif case.profile.toolkit.when_missing == "default-off" and feature == "cuda":
        why = f"{project} did not find CUDA on the first run, and the default OFF stays in the cache"
    else:
        why = f"{project} forced it OFF in the cache when {LABELS[feature]} was not found, and no later run searches"
    return Problem(ids.FORCED_OFF, f"{switch.name} is OFF: {why}", (), feature, folded=True)


def _explain(case: Case, feature: str, switch: Switch) -> Problem:
    if refused := conflict(case, feature, switch):
        return refused
    cache, label = case.cache, LABELS[feature]
    now = switch.text(enabled=False)
    asks = [ask for ask in case.wishes.features.get(feature, ()) if ask.name == switch.name]
    evidence = tuple(one for ask in asks if ask.source != "hint" for one in ask.because)
    is_own = switch == case.profile.features[feature].switches[0]
    forced = is_own and was_forced_off(cache, case.profile, feature)
    at_default = switch.default is not None and switch.default != switch.enabling
    standing = _declared(case, switch) if at_default else cache.cite(switch.name)
    notes = (_forced_off(case, feature, switch).title,) if forced else ()
    if typos := [ask.typo for ask in asks if ask.typo]:
        title = f"{case.profile.name}'s flag is {switch.name}, not {' or '.join(typos)}, and it is {now}"
        return Problem(ids.FLAG_MISSPELT, title, (*evidence, standing), feature, notes=notes)
    if forced and is_passed(case.build, case.profile, switch.name) and switch.name in case.env:
        # The value may well have been passed: the project wrote over it.
        return _forced_off(case, feature, switch)._replace(because=(exported(switch.name, case.env[switch.name]),))
    if outside := next((ask for ask in asks if ask.source in ("file", "environment")), None):
        where = outside.because[0].file or "the environment"
        title = f"{switch.name} is {now} although {where} turns it {switch.text().lower()}"
        return Problem(ids.SETTING_IGNORED, title, (*evidence, standing), feature, notes=notes)
    if forced:
        return _forced_off(case, feature, switch)
    children = [
        name for name in case.wishes.features if name != feature and feature in case.profile.with_parents({name})
    ]
    if children and feature not in case.wishes.features:
        wished = tuple(one for ask in case.wishes.features[children[0]] for one in ask.because)
        title = f"{LABELS[children[0]]} needs {label}, and {switch.name} is {now}"
        cost = case.profile.features[children[0]].without_parent
        because = (*wished[:1], standing, *([Evidence(cost)] if cost and feature != "cuda" else ()))
        return Problem(ids.PARENT_OFF, title, because, feature)
    if at_default:
        return Problem(ids.DEFAULT_OFF, f"{label} is off: {switch.name} was left at its default", (standing,), feature)
    if switch.overwritten_with_parent and not switch.overwritten_type and cache.value(switch.name) == "OFF":
        standing = cache.cite(
            switch.name, f"{standing.text}: it was set so, or overwritten by an earlier run without CUDA"
        )
    return Problem(ids.SWITCHED_OFF, f"{label} is off because {switch.name} is {now}", (standing,), feature)


def closed_switch(case: Case, plan: Plan) -> Iterator[Problem]:
    if not case.profile.known:
        return
    for feature in (name for name in case.profile.features if name in plan.wanted):
        asks = case.wishes.features.get(feature, ())
        closed = closed_switches(case.cache, case.profile, feature)
        for switch in closed:
            edits = [*clear_typos(asks), Edit(switch.name, switch.text())]
            edits += [Edit(name) for name in switch.copied_by if name in case.cache and not case.cache.is_on(name)]
            problem = _explain(case, feature, switch)
            if copies := [edit.name for edit in edits if edit.name in switch.copied_by]:
                note = f"{', '.join(copies)} copied its first value, so they are cleared"
                problem = problem._replace(notes=(*problem.notes, note))
            if not case.build.configured:
                problem = problem._replace(title=f"{LABELS[feature]} needs {switch.name}={switch.text()}")
            yield problem._replace(edits=tuple(edits), folded=problem.folded or not case.build.configured)
        typos = [ask for ask in asks if ask.typo]
        if typos and not closed and plan.states[feature] != "on":
            yield Problem(
                ids.FLAG_MISSPELT, typos[0].because[0].text, (), feature, edits=tuple(clear_typos(asks)), folded=True
            )


def conflicting_wishes(case: Case, plan: Plan) -> Iterator[Problem]:
    if not case.profile.known:
        return
    demands: dict[str, tuple[str, str]] = {
        ask.name: (ask.value.upper(), "--want") for ask in case.wishes.settings if ask.source == "want"
    }
    for feature in sorted(plan.wanted):
        for switch in case.profile.features[feature].switches:
            value, by = demands.setdefault(switch.name, (switch.text(), LABELS[feature]))
            if not same_value(value, switch.text()):
                title = f"{by} needs {switch.name}={value}, and {LABELS[feature]} needs it {switch.text()}"
                yield Problem(ids.WISHES_CONFLICT, title, help="one build cannot have both", blocked=True)
                return


def _unavailable(case: Case, feature: str) -> Problem:
    spec, label, project = case.profile.features.get(feature), LABELS[feature], case.profile.name
    problem = Problem(ids.FEATURE_UNAVAILABLE, f"the doctor knows no {label} feature in {project}", blocked=True)
    if spec is None:
        return problem
    if spec.absent:
        return problem._replace(title=f"this {project} cannot be built with {label}", because=(Evidence(spec.absent),))
    is_on = bool(spec.switches) and case.cache.is_on(spec.switches[0].name)
    return problem._replace(
        title=f"{'there is' if spec.search else project + ' has'} no {label} on {_SYSTEMS[case.build.system]}",
        help="build under Linux or WSL" + (f", or do without it: -D{spec.switches[0].name}=OFF" if is_on else ""),
        stops_configure=is_on,
    )


def unavailable_feature(case: Case, plan: Plan) -> Iterator[Problem]:
    for feature, asks in case.wishes.features.items():
        if not is_available(case, feature) and plan.states.get(feature) != "on":
            problem = _unavailable(case, feature)
            wished = tuple(one for ask in asks for one in ask.because)
            yield problem._replace(because=wished + problem.because, feature=feature)
