"""One traced configure, and finding one's way in it."""

import os
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cached_property

from doctor.cmake.cache import Cache
from doctor.cmake.listfile import Argument, Command, split_list
from doctor.cmake.outline import CLAUSES, DEFINITIONS, Outline
from doctor.cmake.trace import TOP, Site, Trace
from doctor.replay.slicing.sources import Place, Sources, outline_of_text

Guard = tuple[int, bool]
"""A condition, and its outcome."""


class Run:
    def __init__(
        self,
        trace: Trace,
        sources: Sources,
        before: Cache,
        after: Cache,
        status: int,
        output: str,
        env: Mapping[str, str],
    ) -> None:
        """`before` is the cache that CMake started from, with the command line's changes."""
        self.trace = trace
        self.sites = trace.sites
        self.callers = trace.callers
        self.args = trace.args
        self.sources = sources
        self.before = before
        self.after = after
        self.status = status
        self.output = output
        self.env = env
        self.limit = ""
        """How the sandbox kept this from being a true trial, if it did."""
        self._modules = (after.value("CMAKE_ROOT") or before.value("CMAKE_ROOT")) + "/Modules/"

    @cached_property
    def files(self) -> list[str]:
        return list(dict.fromkeys(site.file for site in self.trace.at_site if not site.file.endswith(":EVAL")))

    @cached_property
    def project_files(self) -> list[str]:
        return [file for file in self.files if not self.is_cmakes_own(file)]

    @cached_property
    def unread_files(self) -> list[str]:
        read = set(map(os.path.normpath, self.files))
        return [file for file in self.sources.tree if os.path.normpath(file) not in read]

    def is_cmakes_own(self, file: str) -> bool:
        return file.startswith(self._modules) or ("/CMakeFiles/" in file and "/CMake" in file.rpartition("Files/")[2])

    def shown(self, file: str) -> str:
        return self.sources.shown(file).removeprefix(self._modules.removesuffix("Modules/"))

    def outline(self, event: int) -> Outline:
        file = self.sites[event].file
        if file.endswith(":EVAL"):
            evaluation = next(
                (call for call in self.chain(event) if self.sites[call].command == "cmake_language"), None
            )
            return outline_of_text(" ".join(self.args(evaluation)[2:]) if evaluation is not None else "")
        return self.sources.outline(file)

    def command(self, event: int) -> Command:
        """As it is written; from the trace where the file is gone or says something else."""
        site, args = self.sites[event], self.args(event)
        command = self.outline(event).at.get(site.line)
        if command and command.name == site.command and len(command.arguments) == len(args):
            return command
        return Command(site.command, tuple(map(Argument, args)), site.line)

    def words(self, event: int) -> list[tuple[str, Argument]]:
        """What the command received, each with the argument that it came from."""
        pairs = zip(self.args(event), self.command(event).arguments, strict=True)
        return [(item, raw) for text, raw in pairs for item in (split_list(text) if raw.quoting == "bare" else [text])]

    def values(self, event: int) -> list[str]:
        return [value for value, _ in self.words(event)]

    def first(self, event: int) -> str:
        """Its first argument, which is cheaper to get than all of them."""
        return "".join(self.args(event)[:1]).partition(";")[0]

    def chain(self, event: int) -> Iterator[int]:
        """The event, its caller, and so on."""
        while event != TOP:
            yield event
            event = self.callers[event]

    def called_from(self, event: int, *commands: str) -> int | None:
        return next((call for call in self.chain(event) if self.sites[call].command in commands), None)

    def in_project(self, event: int) -> int:
        """The command of the project that led to an event in CMake's own modules."""
        return next((call for call in self.chain(event) if not self.is_cmakes_own(self.sites[call].file)), event)

    def end_of(self, event: int) -> int:
        """The first event after everything that this one called."""
        callers, end = self.callers, event + 1
        while event != TOP and end < len(callers) and callers[end] >= event:
            end += 1
        return len(callers) if event == TOP else end

    def events_of(self, *commands: str) -> list[int]:
        return sorted(event for site, at in self.trace.at_site.items() if site.command in commands for event in at)

    def events_at(self, place: Place) -> list[int]:
        return list(self.trace.at_site.get(Site(place.command.name, place.file, place.command.line), ()))

    def last_at(self, file: str, command: Command, before: int, caller: int | None = None) -> int | None:
        events = self.trace.at_site.get(Site(command.name, file, command.line), ())
        for position in range(bisect_left(events, before) - 1, -1, -1):
            if caller is None or self.callers[events[position]] == caller:
                return events[position]
            if events[position] < caller:
                break
        return None

    @cached_property
    def _definitions(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for event in self.events_of(*DEFINITIONS):
            found.setdefault("".join(self.args(event)[:1]).lower(), []).append(event)
        return found

    def definition(self, call: int) -> int | None:
        """The function() or macro() that an event calls."""
        earlier = [event for event in self._definitions.get(self.sites[call].command, ()) if event < call]
        return earlier[-1] if earlier else None

    def held(self, event: int) -> bool | None:
        """Whether an if() or elseif() was true, by what ran next."""
        outline, clause = self.outline(event), self.command(event)
        if clause.line not in outline.at:
            return None
        follows = event + 1 < len(self.sites) and self.callers[event + 1] == self.callers[event]
        line = self.sites[event + 1].line if follows else 0
        if body := outline.body(clause):
            return line == body[0].line
        later = [other.line for other in outline.clauses(clause) if other.line > clause.line]
        return line != later[0] if later else None

    def guards(self, event: int) -> list[list[Guard]]:
        """For each if-block around an event in its own file, the innermost first, what led into its branch."""
        outline, file = self.outline(event), self.sites[event].file
        blocks: list[list[Guard]] = []
        for owner in outline.enclosing(self.command(event)):
            if owner.name in DEFINITIONS:
                break
            tested = [c for c in outline.clauses(owner) if c.line <= owner.line and c.name in CLAUSES[:2]]
            found = ((self.last_at(file, c, event, self.callers[event]), c is owner) for c in reversed(tested))
            if guards := [(condition, outcome) for condition, outcome in found if condition is not None]:
                blocks.append(guards)
        return blocks
