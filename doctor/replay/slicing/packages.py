"""Variables that a package, a search or one of CMake's checks decides."""

import re

from doctor.cmake.outputs import FINDS
from doctor.replay.slicing.cause import Cause, Lead, Search, group, present
from doctor.replay.slicing.failed_search import last_search, search
from doctor.replay.slicing.names import is_toolkit
from doctor.replay.slicing.narrator import Explainer, call_text
from doctor.replay.slicing.scopes import Binding, Moment
from doctor.replay.slicing.searches import (
    PKG_CONFIG,
    STANDARD_ARGS,
    few,
    lead_for,
    read_search,
    required_variables,
)

_MOST_SEARCHES = 4
_MOST_FOLLOWED = 16


def package(slicer: Explainer, call: int) -> Cause | None:
    """A find_package(), or its check of standard arguments, that failed. None where the module has its own way."""
    run, name = slicer.run, slicer.run.first(call)
    inside = range(call, run.end_of(call))
    own = (e for e in reversed(inside) if run.sites[e].command == STANDARD_ARGS)
    check = next((e for e in own if e == call or run.called_from(e, "find_package") == call), None)
    start = run.called_from(call, "find_package") or call
    if check is None:
        return search(slicer, call) if slicer.variables.found_config(call) is False else None
    moment, toolkit = slicer.variables.moment(check), Lead("toolkit") if is_toolkit(name) else None
    required = [slicer.variables.lookup(variable, moment) for variable in required_variables(run, check)]
    lacking = [binding.name for binding in required if binding.truth is False]
    words = (" ".join(run.args(e)) for e in range(check, run.end_of(check)) if "message" in run.sites[e].command)
    verdict = next((match[0] for text in words if (match := re.search(r"(?s)Could NOT find.*", text))), "")
    lacking = lacking or [binding.name for binding in required if re.search(rf"missing:.*\b{binding.name}\b", verdict)]
    if not lacking and "CONFIG_MODE" in run.args(check):
        configs = [e for e in range(start + 1, check) if run.sites[e].command == "find_package"]
        return search(slicer, configs[-1]) if configs else None
    if lacking:
        causes = present(*(slicer.variable(variable, moment, True) for variable in lacking[:_MOST_FOLLOWED]))
        causes = (*causes[:_MOST_SEARCHES], *(cause._replace(quiet=True) for cause in causes[_MOST_SEARCHES:]))
        text = f"{name} is not found: it lacks {few(lacking, ', ')}"
        lead = toolkit or Lead("root", run.first(start), search=Search("library", "", (name, name.lower())))
        return slicer.at(slicer.anchor(start, name), text, causes=present(group(causes)), any_of=True, lead=lead)
    # Everything was found, and turned down: another install may do.
    searches = {run.first(e): e for e in range(start, check) if run.sites[e].command in FINDS[:2]}
    leads = [Cause(lead=lead_for(read_search(run, e))) for variable, e in searches.items() if run.after.found(variable)]
    text = " ".join(verdict.split()) or f"{name} is rejected for its version or a component"
    components = [] if "version" in verdict else failed_searches(slicer, start)
    return slicer.at(slicer.anchor(start, name), text, causes=present(*components, *leads[: 0 if components else None]))


def failed_searches(slicer: Explainer, call: int) -> list[Cause]:
    run = slicer.run
    searches = {run.first(e): e for e in range(call, run.end_of(call)) if run.sites[e].command in FINDS}
    failed = [e for variable, e in searches.items() if run.after.not_found(variable) and "DEBUG" not in variable]
    return [search(slicer, event) for event in failed[:_MOST_SEARCHES]]


def no_compiler(slicer: Explainer, variable: str) -> Cause | None:
    """check_language() leaves NOTFOUND in the cache, and does not look again."""
    run, language = slicer.run, re.fullmatch(r"CMAKE_(CUDA|HIP)_COMPILER", variable)
    if not language or not run.after.not_found(variable):
        return None
    text = f"{variable} is NOTFOUND: CMake found no {language[1]} compiler that works, and does not look again"
    lead = Lead("hip" if language[1] == "HIP" else "toolkit")
    check = next((event for event in run.events_of("check_language") if run.first(event) == language[1]), None)
    return Cause(text, lead=lead) if check is None else slicer.at(check, text, lead=lead)


def result(slicer: Explainer, binding: Binding, moment: Moment, wanted: bool | None) -> Cause | None:
    """The cause of a variable that a search, a package or one of CMake's checks decides. None for any other."""
    run, name, event = slicer.run, binding.name, binding.event
    if wanted and binding.truth is False and (unfound := no_compiler(slicer, name)):
        return unfound
    if event is not None and binding.origin != "argument" and run.sites[event].command in FINDS:
        if wanted or binding.truth is False:
            return search(slicer, event)
        return slicer.at(
            slicer.anchor(event, name), f"{name} is found here" + (f": {binding.value}" if binding.value else "")
        )
    calls = (
        [e for e in run.events_of("find_package", *PKG_CONFIG) if e < moment.event]
        if name.upper().endswith("_FOUND")
        else []
    )
    call = next((e for e in reversed(calls) if f"{run.first(e)}_FOUND".upper() == name.upper()), None)
    standard = run.called_from(event, STANDARD_ARGS) if event is not None else None
    if call is not None and (event is None or event < run.end_of(call)) and moment.event >= run.end_of(call):
        if not wanted:
            asked = slicer.guards(call, most=1) if wanted is False and binding.truth else None
            return slicer.at(call, f"{run.first(call)} is found", causes=present(asked)) if binding.truth else None
        if run.sites[call].command in PKG_CONFIG:
            return search(slicer, call)
        if cause := package(slicer, standard or call):
            return cause
        if run.is_cmakes_own(run.sites[call + 1].file) and (failed := failed_searches(slicer, call)):
            return slicer.at(call, f"{run.first(call)} is not found", causes=tuple(failed))
    selection = run.called_from(event, "select_library_configurations") if event is not None else None
    if selection is not None and wanted and (release := last_search(slicer, f"{name}_RELEASE", selection)) is not None:
        return search(slicer, release)
    if standard is not None and wanted:
        return package(slicer, standard)
    return _check(slicer, binding, moment) if wanted else None


def _check(slicer: Explainer, binding: Binding, moment: Moment) -> Cause | None:
    run, name = slicer.run, binding.name
    if binding.origin != "cache" or binding.truth:
        return None
    calls = (e for e in run.trace.mentioning(name) if e < moment.event and run.args(e)[-1:] == [name])
    check = next((e for e in calls if "check_" in run.sites[e].command and run.definition(e) is not None), None)
    if check is None:
        return None
    said = f"{name} is false: the test {call_text(run.command(check))} failed"
    said += " on an earlier run, and its result is cached" if binding.event is None else ""
    return slicer.at(check, said, lead=Lead("clear", name))
