"""Where a variable's value came from: nowhere, the cache, a default, or a command."""

import re

from doctor.cmake.cache import is_boolean, is_not_found, is_true, same_value
from doctor.cmake.outputs import FINDS
from doctor.replay.slicing import facts, failed_search
from doctor.replay.slicing.cause import Cause, Lead, group, present
from doctor.replay.slicing.conditions import value_shown
from doctor.replay.slicing.names import is_result, is_scratch, is_toolkit
from doctor.replay.slicing.narrator import Explainer, call_text
from doctor.replay.slicing.reach import is_option
from doctor.replay.slicing.scopes import Binding, Moment

_DEPENDENT_OPTION = "cmake_dependent_option"


def _switch(truth: bool) -> str:
    return "ON" if truth else "OFF"


def origin(slicer: Explainer, binding: Binding, moment: Moment, wanted: bool | None) -> Cause | None:
    event, command = binding.event, "" if binding.event is None else slicer.run.sites[binding.event].command
    if binding.origin == "argument" and event is not None:
        passed = slicer.variables.parameters(event)[binding.name]
        return group(slicer.inputs(raw.text, event, wanted, value) for value, raw in passed)
    if event is None and binding.origin != "cache":
        return _undefined(slicer, binding, moment, wanted)
    declared_only = command == "option" or (command == "set" and binding.origin == "cache" and not slicer.forces(event))
    if event is None or declared_only:
        return _cached(slicer, binding, moment, wanted)
    return _assigned(slicer, binding, event, moment, wanted)


def _undefined(slicer: Explainer, binding: Binding, moment: Moment, wanted: bool | None) -> Cause | None:
    name = binding.name
    if language := re.fullmatch(r"CMAKE_(\w+?)_COMPILER", name):
        if missed := slicer.missed(slicer.reach.missed_language(language[1], moment)):
            return Cause(f"the language {language[1]} is not enabled", causes=(missed,))
        return Cause(f"{name} is not set", lead=Lead("toolkit") if is_toolkit(name) else None, unset=name)
    if binding.origin == "unknown":
        return Cause(f"{name} is set by CMake itself", open=not name.startswith(("CMAKE_", "PROJECT_")))
    if missed := slicer.missed(slicer.reach.missed_writes(name, wanted, -1, moment)):
        return Cause(
            "" if is_scratch(name) else f"{name} is not set", causes=(missed,), unset=name * (not is_scratch(name))
        )
    if elsewhere := slicer.reach.set_for_another_platform(name, moment):
        text = f"{name} is not set: {call_text(elsewhere.command)} is for another platform"
        return Cause(text, slicer.run.shown(elsewhere.file), elsewhere.command.line, fixed=True)
    if is_scratch(name) or is_result(name) or slicer.variables.writes(name):
        is_open = is_scratch(name) or is_result(name) or slicer.variables.writes(name)[0] < moment.event
        return Cause(f"{name} is not set at this point", open=is_open, unset=name)
    return Cause(
        f"{name} is not set, and nothing before this sets it",
        unset=name,
        lead=Lead("set", name, "ON", standing="undeclared") if wanted else None,
    )


def _cached(slicer: Explainer, binding: Binding, moment: Moment, wanted: bool | None) -> Cause | None:
    """The value is the cache's own, or the default that a declaration has just put there."""
    name, value, declaration = binding.name, binding.value or "", binding.declaration
    entry = slicer.run.after.get(name)
    settable = wanted is not None and not is_result(name) and is_boolean(value or "OFF")
    settable &= not entry or entry.type not in ("PATH", "FILEPATH")
    lead = Lead("set", name, _switch(bool(wanted)), standing="chosen") if settable else None
    said = f"{name} is {value_shown(value)} in the cache"
    if declaration is None:
        after = max((write for write in slicer.variables.writes(name) if write < moment.event), default=-1)
        missed = slicer.missed(slicer.reach.missed_writes(name, wanted, after, moment)) if wanted else None
        if is_toolkit(name) and is_not_found(value):
            return Cause(said, lead=Lead("toolkit"))
        if (entry and entry.type == "INTERNAL") or is_not_found(value):
            return Cause(f"{said}, left by an earlier run and not checked again", lead=Lead("clear", name))
        # An option macro may declare only what is not in the cache yet.
        calls = (
            one
            for one in slicer.run.sources.places_naming(name, slicer.run.project_files)
            if is_option(one.command.name)
        )
        if place := next((one for one in calls if one.command.first == name and slicer.run.events_at(one)), None):
            return Cause(said, slicer.run.shown(place.file), place.command.line, lead=lead)
        return Cause(said, causes=present(lead and Cause(lead=lead), missed), any_of=True)
    if slicer.run.sites[declaration].command in FINDS:
        return slicer.at(declaration, f"{said}, so this search does not run again")
    words = slicer.run.words(declaration)
    as_option = slicer.run.sites[declaration].command == "option"
    given = words[2:3] if as_option else words[1 : [word for word, _ in words].index("CACHE")]
    default = ";".join(word for word, _ in given) or ("OFF" if as_option else "")
    if is_not_found(value) and (copied := failed_search.copied_failure(slicer, binding, declaration, default)):
        return copied
    differs = not same_value(value, default) and not (as_option and is_true(value) == is_true(default))
    computed = _computed_default(slicer, declaration, None if differs else wanted)
    if not differs:
        text = f"{name} is {value_shown(value)}, its default" + (" as computed here" if computed else "")
        leads = present(lead and Cause(lead=lead._replace(standing="default")), computed)
        return slicer.at(slicer.anchor(declaration, name), text, causes=leads, any_of=True)
    causes = present(_earlier_force(slicer, name, value, moment) if wanted is not None else None)
    frozen = not causes and (computed is not None or any("$ENV{" in raw.text for _, raw in given))
    text = f"{said}, while its default here is {value_shown(default)}"
    text += ": either you set it, or the first run computed another default and that stays" if frozen else ""
    if exported := re.search(r"\$ENV\{(\w+)\}", " ".join(raw.text for _, raw in given)):
        causes += (Cause(f"that default comes from the environment variable {exported[1]}"),)
    lead = lead or (Lead("set", name, default) if wanted and default and frozen else None)
    return slicer.at(slicer.anchor(declaration, name), text, causes=causes, lead=lead)


def _earlier_force(slicer: Explainer, name: str, value: str, moment: Moment) -> Cause | None:
    """The cache does not say who wrote a value, so this can only be a suspicion."""
    run = slicer.run
    for place in run.sources.places_naming(name, run.project_files):
        command, words = place.command, place.command.words
        forces = words[-1:] == ["FORCE"] if command.name == "set" else re.search("update|force|override", command.name)
        fits = forces and words[:2] == [name, value] and not run.events_at(place)
        if fits and not slicer.reach.is_for_another_platform(place, moment):
            text = f"either you set that, or an earlier run wrote it with {call_text(command)}"
            return Cause(text, run.shown(place.file), command.line)
    return None


def _computed_default(slicer: Explainer, declaration: int, wanted: bool | None) -> Cause | None:
    """An expression in the declaration, or a choice between several declarations of the same name."""
    run, command = slicer.run, slicer.run.command(declaration)
    default = command.arguments[2:3] if command.name == "option" else command.arguments[1:2]
    causes = [slicer.inputs(raw.text, declaration, wanted) for raw in default]
    outline = run.outline(declaration)
    for block in run.guards(declaration)[:1]:
        bodies = [outline.body(clause) for clause in outline.clauses(run.command(block[0][0]))]
        if sum(any((c.name, c.first) == (command.name, command.first) for c in body) for body in bodies) > 1:
            causes.append(slicer.block(block, in_helper=command.first != run.first(declaration)))
    found = group(causes, any_of=True)
    return found if found and any(slicer.says_something(cause) for cause in present(found)) else None


def _assigned(slicer: Explainer, binding: Binding, event: int, moment: Moment, wanted: bool | None) -> Cause | None:
    run, name, command = slicer.run, binding.name, slicer.run.command(event)
    dependent = run.called_from(event, _DEPENDENT_OPTION)
    if dependent is not None and binding.origin == "plain" and run.first(dependent) == name:
        return _closed_gate(slicer, binding, dependent, wanted)
    values = [(value, raw) for value, raw in run.words(event)[1:] if command.name == "set"]
    values = values[: next((i for i, (v, _) in enumerate(values) if v in ("CACHE", "PARENT_SCOPE")), None)]
    written = [raw for raw in command.arguments[1:2] if command.name == "set" and not values]
    sources = [slicer.inputs(raw.text, event, wanted, value) for value, raw in values]
    inputs = group([*sources, *(slicer.inputs(raw.text, event, wanted, "") for raw in written)])
    if command.name == "set" and (name, slicer.variables.moment(event)) in slicer.reads(event) and len(values) < 2:
        return inputs  # It only hands the value on, to the cache or to a parent scope.
    blockers = slicer.reach.missed_writes(name, wanted, event, moment) if wanted is not None else []
    # A condition around both this command and a skipped one is not what chose between them.
    shared = {guard for blocker in blockers for block in run.guards(blocker.condition) for guard in block}
    guards = slicer.guards(event, name, skip=shared) if not (inputs and wanted is not None) else None
    causes = present(inputs, slicer.missed(blockers), guards)
    if command.name not in ("set", "unset"):
        return facts.computed(slicer, binding, event, causes)
    text = slicer.assignment_text(binding, event)
    was_unset = slicer.variables.lookup(name, slicer.variables.moment(event)).origin == "undefined"
    if wanted and was_unset and is_boolean(binding.value or "") and slicer.sets_default(name, event):
        causes = present(Cause(lead=Lead("set", name, "ON")), *causes)
    reasons = Cause(causes=causes, any_of=True, fixed=not causes)
    restore = wanted is not None and binding.origin == "cache" and slicer.is_declared_option(name)
    lead = Lead("set", name, _switch(bool(wanted))) if restore else None
    if is_scratch(name) and not slicer.is_declared_option(name):
        return reasons if causes else None
    return slicer.at(
        slicer.anchor(event, name),
        text + (", unconditionally" if not causes and not slicer.is_guarded(event) else ""),
        causes=(reasons,),
        lead=lead if causes else None,
    )


def _closed_gate(slicer: Explainer, binding: Binding, call: int, wanted: bool | None) -> Cause:
    run, name = slicer.run, binding.name
    refusals = [e for e in slicer.variables.writes(f"{name}_AVAILABLE") if call < e and run.args(e)[1:] == ["0"]]
    gates = [block[0][0] for e in refusals if e < run.end_of(call) for block in run.guards(e)[:1]]
    parts = "".join(run.args(call)[3:4]).split(";")
    gate = " AND ".join(f"({part})" if " OR " in part and parts[1:] else part for part in parts)
    cached = slicer.variables.cached(name, call)[0]
    hidden = f", although the cache has {value_shown(cached.value or '')}" if cached.truth == wanted is not None else ""
    text = f"{name} is forced to {value_shown(binding.value or '')}{hidden}: it is an option only if {gate}"
    causes = [slicer.condition(event, True, as_group=True) for event in gates]
    is_stuck = wanted is not None and cached.origin == "cache" and cached.truth != wanted
    return slicer.at(
        call, text, causes=present(*causes), lead=Lead("set", name, _switch(bool(wanted))) if is_stuck else None
    )
