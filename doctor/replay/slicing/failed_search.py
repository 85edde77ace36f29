"""A find_*() that failed, with the options and stale hints that steered it."""

import os
import re

from doctor.cmake.cache import is_not_found
from doctor.cmake.outputs import FINDS
from doctor.replay.slicing.cause import Cause, Lead, Search, group, plans, present
from doctor.replay.slicing.conditions import value_shown
from doctor.replay.slicing.names import is_scratch
from doctor.replay.slicing.narrator import Explainer
from doctor.replay.slicing.scopes import Binding
from doctor.replay.slicing.searches import (
    lead_for,
    places_shown,
    read_search,
    sought,
)


def search(slicer: Explainer, event: int, into: str | None = None) -> Cause:
    """A search that failed. `into` is the entry that keeps its result, where that is another."""
    run, found = slicer.run, _with_earlier_tries(slicer, event)
    text = f"{found.variable} is not found: {run.sites[event].command} did not see {sought(found)}"
    text += "" if found.kind == "pkg-config" else f" in {places_shown(found)}"
    lead = lead_for(found._replace(variable=into or found.variable))
    if found.kind == "package":
        text = f"{found.package} is not found: there is no {sought(found)} in {places_shown(found)}"
        if others := _versions_refused(slicer, event):
            text = f"{found.package} is not found: {others[0]} does not accept the version that is asked for"
    steering = _steering(slicer, event, found.names) if lead.kind == "bind" else ()
    discard = discarded(slicer, event, found.variable) if into is None else None
    causes = present(*steering, Cause(causes=present(discard), lead=lead))
    return slicer.at(slicer.anchor(event, found.variable), text, causes=causes, any_of=True)


def _versions_refused(slicer: Explainer, event: int) -> list[str]:
    run = slicer.run
    files = (run.sites[e].file for e in range(event + 1, run.end_of(event)))
    return [file for file in dict.fromkeys(files) if re.search(r"(?i)config-?version\.cmake$", file)]


def gone(slicer: Explainer, name: str) -> Cause | None:
    """An entry that names what is no longer there. CMake never checks a result that it has cached."""
    run, value = slicer.run, slicer.run.before.value(name)
    is_built_later = value.startswith(run.after.value("CMAKE_CACHEFILE_DIR"))
    if not os.path.isabs(value) or ";" in value or is_built_later or value != run.after.value(name):
        return None
    if os.path.lexists(run.sources.stored_at(value)) or "INSTALL" in name:
        return None
    event = last_search(slicer, name, len(run.sites))
    rebind = Cause(lead=lead_for(read_search(run, event))) if event is not None else None
    text = f"{name} is {value} in the cache, which does not exist"
    return Cause(text, causes=present(rebind), any_of=True, lead=Lead("clear", name))


def other_installs(slicer: Explainer, version_variable: str, before: int) -> Cause | None:
    """The leads to another copy of the library whose version a variable holds."""
    run, stem = slicer.run, re.split(r"(?i)_(?:(?:MAJOR|MINOR)_)?VERSION", version_variable)[0].upper()
    events = (event for event in run.events_of(*FINDS[:2]) if event < before)
    found = {name: e for e in events if (name := run.first(e)).upper().startswith(f"{stem}_") and run.after.found(name)}
    if stem == version_variable.upper() or stem == "CMAKE":
        return None
    return group(Cause(lead=lead_for(read_search(run, event))) for event in found.values())


def _with_earlier_tries(slicer: Explainer, event: int) -> Search:
    """Modules often search their own places first, and everywhere in a second command."""
    run, last = slicer.run, read_search(slicer.run, event)
    writes = [write for write in slicer.variables.writes(last.variable) if write <= event]
    tries = [
        read_search(run, e) for e in writes if run.sites[e].command in FINDS and run.callers[e] == run.callers[event]
    ]
    return last._replace(
        places=tuple(dict.fromkeys(place for one in (*tries, last) for place in one.places)),
        default_places=any(one.default_places for one in (*tries, last)),
    )


def _steering(slicer: Explainer, event: int, names: tuple[str, ...]) -> list[Cause | None]:
    """The options that chose the name, and the hints that have gone stale."""
    causes, moment = [], slicer.variables.moment(event)
    for text, raw in zip(slicer.run.args(event)[1:], slicer.run.command(event).arguments[1:], strict=True):
        for name, at in slicer.variables.expand(raw.text, moment)[1]:
            binding = slicer.variables.lookup(name, at)
            if text.split(";")[0] in names and binding.origin == "plain" and binding.event is not None:
                nearest = slicer.run.guards(binding.event)[:1]
                if nearest and nearest != slicer.run.guards(event)[:1] and not is_scratch(name):
                    chosen = slicer.guards(binding.event, name, most=1)
                    said = f"the name comes from {name}={value_shown(binding.value or '')}"
                    causes.append(
                        slicer.at(binding.event, said, causes=(chosen,)) if chosen and plans(chosen) else None
                    )
            elif binding.origin == "cache" and binding.declaration is not None and binding.event is None:
                causes.append(_stale_hint(slicer, binding, binding.declaration))
    return causes


def _stale_hint(slicer: Explainer, binding: Binding, declaration: int) -> Cause | None:
    source = re.search(r"\$ENV\{(\w+)\}", "".join(slicer.run.command(declaration).words[1:2]))
    now = "".join(slicer.run.args(declaration)[1:2])
    if not source or not now or now == binding.value or slicer.run.sites[declaration].command != "set":
        return None
    text = f"{binding.name} is {value_shown(binding.value or '')} in the cache, although the environment has "
    text += f"{source[1]}={now}: it is copied from there only on the run that creates the entry"
    return slicer.at(declaration, text, lead=Lead("set", binding.name, now))


def discarded(slicer: Explainer, event: int, variable: str) -> Cause | None:
    """The project throws away the value that it was given."""
    run = slicer.run
    removals = [e for e in slicer.variables.writes(variable) if e < event and run.sites[e].command == "unset"]
    if not removals or "CACHE" not in run.args(removals[0]) or not run.before.found(variable):
        return None
    text = f"the given {variable}={run.before.value(variable)} is removed from the cache before the search"
    reasons = slicer.guards(removals[0], variable, most=1)
    return slicer.at(removals[0], text, causes=present(reasons))


def last_search(slicer: Explainer, variable: str, before: int) -> int | None:
    writes = slicer.variables.writes(variable)
    return next((e for e in reversed(writes) if e < before and slicer.run.sites[e].command in FINDS), None)


def copied_failure(slicer: Explainer, binding: Binding, declaration: int, fresh: str) -> Cause | None:
    """set(CACHE) keeps another search's NOTFOUND for good, where find_*() would try again."""
    text = f"{binding.name} keeps a NOTFOUND that set(CACHE) copied, and no later search replaces it"
    if fresh and not is_not_found(fresh):
        return slicer.at(declaration, f"{text}, though {fresh} is found now", lead=Lead("clear", binding.name))
    origin = last_search(slicer, (binding.value or "").removesuffix("-NOTFOUND"), declaration)
    return None if origin is None else slicer.at(declaration, text, causes=(search(slicer, origin, binding.name),))
