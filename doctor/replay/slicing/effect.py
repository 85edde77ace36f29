"""Whether a flag that is on does anything. A project may test it only beside another, or drop it after a search."""

import os
import re
from typing import NamedTuple

from doctor.cmake.outputs import FINDS
from doctor.cmake.trace import TOP
from doctor.replay.slicing import failed_search
from doctor.replay.slicing.cause import Cause, for_reading, group, walk
from doctor.replay.slicing.names import is_about, subject
from doctor.replay.slicing.narrator import Explainer, call_text
from doctor.replay.slicing.reach import Blocker
from doctor.replay.slicing.scopes import Moment
from doctor.replay.slicing.searches import PKG_CONFIG, read_search
from doctor.replay.slicing.uses import Use, indirect_uses, is_read_as_value, region, uses_of

_BUILDS = re.compile(
    r"(?:target_\w+|add_(?:definitions|compile_\w+|library|executable|subdirectory|custom_\w+|test)|include_directories"
    r"|link_libraries|enable_language|install|(?:fetchcontent|externalproject)_\w+)$"
)


class Effect(NamedTuple):
    obstacle: Cause | None = None
    """Why it does nothing."""
    acts: Cause | None = None
    left_out: Cause | None = None
    """A package that it would use and does without."""
    builds: bool = False
    """The code under it changed what is built."""


def _in_package(slicer: Explainer, event: int, start: int) -> bool:
    run = slicer.run
    call = run.called_from(run.callers[event], "find_package", *PKG_CONFIG) if run.callers[event] != TOP else None
    return call is not None and call >= start


def _work(slicer: Explainer, regions: list[range]) -> list[int]:
    """The commands in them that change what is built."""
    run, source = slicer.run, slicer.run.sources.source_dir + "/"
    found = []
    for events in regions:
        for event in events:
            command = run.sites[event].command
            bundles = command in ("set", "list") and re.search(r"INCLUDE|SRC|SOURCES", " ".join(run.args(event)[:2]))
            if _BUILDS.match(command) or (bundles and any(arg.startswith(source) for arg in run.args(event))):
                found += [event] if not _in_package(slicer, event, events.start) or command.startswith("fetch") else []
    return found


def _end_of_scope(slicer: Explainer, event: int) -> Moment:
    scope = slicer.variables.scope(slicer.run.callers[event])
    return Moment(slicer.run.end_of(scope), scope)


def failure_of(slicer: Explainer, search: int) -> Cause | None:
    """None for a search that succeeded, in the end."""
    run, name = slicer.run, slicer.run.first(search)
    if run.sites[search].command in FINDS:
        later = [write for write in slicer.variables.writes(name) if write > search]
        failed = run.after.not_found(name) and not later
        return failed_search.search(slicer, search) if failed else failed_search.gone(slicer, name)
    end = _end_of_scope(slicer, search)
    results = [slicer.variables.lookup(f"{spelling}_FOUND", end) for spelling in dict.fromkeys((name, name.upper()))]
    if any(binding.truth is not False for binding in results):
        return None
    return slicer.variable(max(results, key=lambda binding: binding.event or 0).name, end, True)


def _searches(slicer: Explainer, regions: list[range]) -> list[int]:
    run = slicer.run
    commands = (*FINDS, *PKG_CONFIG, "find_package")
    found = (
        e
        for events in regions
        for e in events
        if run.sites[e].command in commands and run.args(e) and not _in_package(slicer, e, events.start)
    )
    return [event for event in dict.fromkeys(found) if run.first(event) not in ("PkgConfig", "Threads", "Git")]


def _stands_in(slicer: Explainer, work: int, topic: str) -> bool:
    """After a failed search, it brings a copy of the library or goes on as if there were one."""
    command = slicer.run.sites[work].command
    brings = re.match(r"add_subdirectory|fetchcontent|externalproject|set$|list$", command)
    return bool(brings) or any(is_about(os.path.basename(value), topic) for value in slicer.run.values(work))


def _failed_dependency(slicer: Explainer, topic: str, regions: list[range]) -> tuple[Cause | None, list[Cause]]:
    """The failed search that leaves the flag with nothing to do, and those that only leave something out."""
    run, work, searches = slicer.run, _work(slicer, regions), _searches(slicer, regions)
    failures = {event: cause for event in searches if (cause := failure_of(slicer, event))}
    related = [e for e in searches if any(is_about(word, topic) for word in (run.first(e), *read_search(run, e).names))]
    deciding = related or searches * (not work)
    if any(run.sites[event].command in FINDS for event in deciding):  # Then pkg-config only gave them hints.
        deciding = [event for event in deciding if run.sites[event].command not in PKG_CONFIG or event not in failures]
    failed = [event for event in deciding if event in failures]
    rescued = any(event not in failures and run.sites[event].command not in FINDS for event in related)
    if failed and not rescued and not any(_stands_in(slicer, event, topic) for event in work if event > failed[-1]):
        alternatives = bool(related) and all(run.sites[event].command not in FINDS for event in failed)
        return group((failures[event] for event in failed[:3]), any_of=alternatives), []
    optional = [event for event in failures if run.sites[event].command == "find_package" and not rescued]
    return None, [failures[event] for event in optional[:2]]


def _witness(slicer: Explainer, flag: str, topic: str) -> Cause | bool | None:
    """What HAVE_<topic> says: True, why it is false, or None where the project has no such variable."""
    run = slicer.run
    pattern = re.compile(rf"(?i)\bset\s*\(\s*((?:[a-z0-9]+_)?HA(?:VE|S)_(?:LIB)?{re.escape(topic)})[\s)]")
    texts = (text for file in run.project_files if "HA" in (text := run.sources.text(file)))
    names = {name for text in texts for name in pattern.findall(text)} - {flag}
    causes, convincing = [], []
    for name in sorted(names):
        writes = slicer.variables.writes(name)
        ends = {Moment(len(run.sites), TOP), *(_end_of_scope(slicer, write) for write in writes[-3:])}
        if any(slicer.variables.lookup(name, end).truth is not False for end in ends):
            return True
        causes.append(slicer.variable(name, _end_of_scope(slicer, writes[-1]) if writes else max(ends), True))
        if causes[-1] and (_rests_on_a_search(causes[-1]) or _follows_from(slicer, name, flag, topic)):
            convincing.append(causes[-1])
    return next(iter(convincing), None)


def _follows_from(slicer: Explainer, witness: str, flag: str, topic: str) -> bool:
    """It is set under a test of the flag or of its package, so it is not just a namesake."""
    sources = slicer.run.sources
    for file, command in sources.places_naming(witness, slicer.run.project_files):
        if command.name == "set" and command.first == witness:
            words = (word for owner in sources.outline(file).enclosing(command)[:1] for word in owner.words)
            if any(word == flag or word.upper() == f"{topic}_FOUND" for word in words):
                return True
    return False


def _rests_on_a_search(cause: Cause, topic: str = "") -> bool:
    nodes = (node for shown in for_reading(cause) for node in walk(shown))
    texts = (node.text for node in nodes if re.search("is not found|is false: the test|has no ", node.text))
    return any(not topic or is_about(text.split()[0], topic) for text in texts)


def _unused(slicer: Explainer, uses: list[Use]) -> Cause | None:
    run, end = slicer.run, len(slicer.run.sites)
    blockers: list[Blocker] = []
    for use in sorted(uses, key=lambda use: not use.searches):
        first = use.foremost
        if events := use.events(run):
            blockers.append(Blocker(events[-1], use.positive, use.place._replace(command=first)))
        else:
            blockers += slicer.reach.blockers(use.place, end)
    return slicer.missed(list({blocker.condition: blocker for blocker in reversed(blockers)}.values())[::-1], most=1)


def effect_of(slicer: Explainer, flag: str) -> Effect:
    run = slicer.run
    topic = subject(flag, run.after.value("CMAKE_PROJECT_NAME"))
    uses = [*uses_of(slicer, flag, run.files), *indirect_uses(slicer, flag)]
    uses = uses or uses_of(slicer, flag, run.unread_files)
    taken = [
        (use, e, events) for use in uses for e in use.events(run) if (events := region(slicer, use, e)) is not None
    ]
    taken = [one for one in taken if slicer.variables.lookup(flag, slicer.variables.moment(one[1])).truth is not False]
    regions = [events for _, _, events in taken]
    end = Moment(len(run.sites), TOP)
    idle = [use for use in uses if not any(use is other for other, _, _ in taken)]
    possible = [use for use in idle if not slicer.reach.is_for_another_platform(use.place, end)]
    cause = None if taken else _unused(slicer, possible or idle)
    if cause and (any(use.searches for use in uses) or _rests_on_a_search(cause) or not is_read_as_value(slicer, flag)):
        return Effect(Cause(f"nothing that {flag} switches on runs", causes=(cause,)))
    witness = _witness(slicer, flag, topic)
    failure, partial = _failed_dependency(slicer, topic, regions)
    if taken and not failure and not _work(slicer, regions):
        # The search ran elsewhere, and its result is tested beside the flag.
        beside = (_unused(slicer, [use]) for use in possible if use.events(run))
        failure = next((cause for cause in beside if cause and _rests_on_a_search(cause, topic)), None)
    if witness is not True and (obstacle := failure or witness):
        return Effect(obstacle)
    best = max(taken, key=lambda one: (len(_work(slicer, [one[2]])), one[0].searches), default=None)
    if best is None:
        return Effect()
    work = _work(slicer, [best[2]])
    done = f", which runs {call_text(run.command(work[0]))}" if work else ""
    acts = slicer.at(
        best[1], slicer.condition_text(best[1], slicer.conditions.of_event(best[1]), best[0].positive) + done
    )
    aside = Cause("a search under it fails, and the project goes on without", causes=tuple(partial))
    return Effect(None, acts, aside if partial and witness is not True else None, bool(work))
