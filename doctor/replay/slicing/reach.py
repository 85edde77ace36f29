"""The commands that would have set a variable, and the conditions that kept a command from running."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from doctor.cmake.cache import is_true
from doctor.cmake.condition import Condition, tests_in
from doctor.cmake.listfile import Command
from doctor.cmake.outline import CLAUSES, DEFINITIONS
from doctor.cmake.outputs import written_by
from doctor.replay.slicing.conditions import Conditions
from doctor.replay.slicing.names import is_platform
from doctor.replay.slicing.scopes import Moment
from doctor.replay.slicing.sources import Place

_DEEPEST = 4
_MOST_PLACES = 12


class Blocker(NamedTuple):
    condition: int
    needed: bool
    """The outcome that would let the command run."""
    skipped: Place
    untested: Command | None = None
    """A later elseif() that would have to be true as well."""


def is_package_search(command: str) -> bool:
    return "find" in command and "package" in command and "standard_args" not in command


def is_option(command: str) -> bool:
    return "option" in command and not command.endswith("options")


def _may_give(command: Command, name: str, truth: bool | None) -> bool:
    """By its text alone."""
    words = command.words
    if name.upper().endswith("_FOUND") and (is_package_search(command.name) or command.name.startswith("pkg_")):
        return command.first.upper() == name.upper().removesuffix("_FOUND") and truth is not False
    if is_option(command.name) or command.name.startswith("check_"):
        return name in (words[:1] if is_option(command.name) else words[-1:])
    if name not in written_by(command.name, words) or command.name in ("foreach", "return"):
        return False
    if command.name == "list" and re.match("REMOVE|FILTER|SORT|REVERSE|POP", command.first):
        return truth is False
    if command.name == "unset" or (command.name == "set" and words[1:] in ([], ["PARENT_SCOPE"])):
        return truth is False
    if command.name == "set" and words[1] == f"${{{name}}}":
        return False
    return command.name != "set" or truth is None or "${" in words[1] or is_true(words[1]) == truth


class Reach:
    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self.variables = conditions.variables
        self.run = conditions.run

    def is_for_another_platform(self, place: Place, moment: Moment) -> bool:
        """A condition around it fails here whatever the options are."""
        outline = self.run.sources.outline(place.file)
        for owner in (place.command, *outline.enclosing(place.command)):
            for clause in outline.clauses(owner) if owner.name in CLAUSES else ():
                if clause.line > owner.line or not any(is_platform(word.strip("${}")) for word in clause.words):
                    continue
                condition = self.conditions.of_skipped(clause, moment)
                if condition and self._is_settled(condition, moment, needed=clause is owner):
                    return True
        return False

    def _is_settled(self, condition: Condition, moment: Moment, needed: bool) -> bool:
        free = [
            (test, helps) for test, helps in tests_in(condition) if not is_platform(test.words[0].written.strip("${}"))
        ]
        at_best = {test: helps == needed for test, helps in free}
        return self.conditions.outcome(condition, moment, at_best) == (not needed)

    def _cut_short(self, entered: int, place: Place) -> list[Blocker]:
        """The code began and did not get as far: only a return() explains that."""
        run = self.run
        last = run.end_of(run.callers[entered]) - 1
        if run.sites[last].command != "return" or run.sites[last].file != place.file:
            return []
        guards = run.guards(last) if run.sites[last].line < place.command.line else []
        return [Blocker(condition, not outcome, place) for block in guards[:1] for condition, outcome in block]

    def blockers(self, place: Place, before: int, caller: int | None = None, depth: int = 0) -> list[Blocker]:
        """Any one of them, removed, brings the command nearer to running."""
        run, outline = self.run, self.run.sources.outline(place.file)
        for owner in outline.enclosing(place.command):
            if owner.name in DEFINITIONS:
                entered = run.last_at(place.file, outline.body(owner)[0], before, caller)
                if entered is not None:
                    return self._cut_short(entered, place)
                return self._through(self._calls_of(owner.first), before, place, depth)
            clauses = outline.clauses(owner) if owner.name in CLAUSES else []
            start = run.last_at(place.file, clauses[0], before, caller) if clauses else None
            for event, clause in enumerate(clauses, start) if start is not None else ():
                if clause is owner:
                    entered_it = owner.name == "else" or run.held(event)
                    return self._cut_short(event, place) if entered_it else [Blocker(event, True, place)]
                if run.held(event) is not False:
                    return [Blocker(event, False, place, owner if owner.name == "elseif" else None)]
        entered = run.last_at(place.file, outline.commands[0], before)
        if entered is not None:
            return self._cut_short(entered, place)
        return self._through(self._readers_of(place.file), before, place, depth)

    def _through(self, routes: Iterable[Place], before: int, place: Place, depth: int) -> list[Blocker]:
        found: list[Blocker] = []
        for _, route in zip(range(_MOST_PLACES if depth < _DEEPEST else 0), routes, strict=False):
            found += [blocker._replace(skipped=place) for blocker in self.blockers(route, before, None, depth + 1)]
            if found:
                break
        return found

    def anywhere(self, word: str, ignore_case: bool = False) -> Iterator[Place]:
        yield from self.run.sources.places_naming(word, self.run.project_files, ignore_case)
        yield from self.run.sources.places_naming(word, self.run.unread_files, ignore_case)

    def _calls_of(self, name: str) -> Iterator[Place]:
        return (place for place in self.anywhere(name, ignore_case=True) if place.command.name == name.lower())

    def _readers_of(self, file: str) -> Iterator[Place]:
        directory, name = os.path.split(file)
        stem = os.path.basename(directory) if name == "CMakeLists.txt" else name.removesuffix(".cmake")
        package = stem.removeprefix("Find") if re.match(r"Find\w", stem) else None
        for place in self.anywhere(package) if package else ():
            if is_package_search(place.command.name) and place.command.first == package:
                yield place
        for place in self.anywhere(stem):
            command, here = place.command, os.path.dirname(place.file)
            if name == "CMakeLists.txt" and "subdirectory" in command.name:
                relative = re.sub(r"^\$\{\w+\}/", "", command.first).rstrip("/")
                if os.path.normpath(os.path.join(here, relative)) == directory or (
                    relative != command.first.rstrip("/") and directory.endswith("/" + relative)
                ):
                    yield place
            elif "include" in command.name and os.path.basename(command.first) in (stem, name):
                yield place

    def _writes_through_helper(self, name: str, call: int) -> Iterator[Place]:
        """What a project's own option macro would have done with a name that it was given."""
        run, definition = self.run, self.run.definition(call)
        if definition is None or run.is_cmakes_own(run.sites[definition].file):
            return
        given = [key for key, words in self.variables.parameters(call).items() if [w for w, _ in words] == [name]]
        for command in run.outline(definition).body(run.command(definition)):
            if command.name in ("option", "set") and command.first in [f"${{{key}}}" for key in given]:
                yield Place(run.sites[definition].file, command)

    def missed_writes(self, name: str, truth: bool | None, after: int, moment: Moment) -> list[Blocker]:
        """What kept `name` from being set as wanted between two events."""
        run, stem = self.run, re.sub(r"(?i)_FOUND$", "", name)
        written = self.variables.writes(name)
        for files in ("files", "unread_files"):
            places = [*run.sources.places_naming(name, getattr(run, files))]
            places += run.sources.places_naming(stem, getattr(run, files), ignore_case=True) if stem != name else ()
            found: list[Blocker] = []
            for place in dict.fromkeys(places):
                ran = [event for event in run.events_at(place) if after <= event < moment.event]
                if ran and not any(ran[-1] < write < run.end_of(ran[-1]) for write in written):
                    for inner in self._writes_through_helper(name, ran[-1]):
                        if _may_give(inner.command, inner.command.first, truth):
                            found += [b._replace(skipped=place) for b in self.blockers(inner, moment.event, ran[-1])]
                elif not ran and _may_give(place.command, name, truth) and len(found) < _MOST_PLACES:
                    found += () if self.is_for_another_platform(place, moment) else self.blockers(place, moment.event)
            if distinct := {blocker.condition: blocker for blocker in reversed(found) if blocker.condition > after}:
                return sorted(distinct.values(), key=lambda blocker: -blocker.condition)
            if written:
                break
        return []

    def set_for_another_platform(self, name: str, moment: Moment) -> Place | None:
        places = self.run.sources.places_naming(name, self.run.project_files)
        writes = (place for place in places if _may_give(place.command, name, None))
        return next((place for place in writes if self.is_for_another_platform(place, moment)), None)

    def missed_language(self, language: str, moment: Moment) -> list[Blocker]:
        places = [place for place in self.anywhere(language) if place.command.name == "enable_language"]
        idle = [] if any(map(self.run.events_at, places)) else places[:_MOST_PLACES]
        return [blocker for place in idle for blocker in self.blockers(place, moment.event)]
