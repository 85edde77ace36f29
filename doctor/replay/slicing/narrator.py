"""The words for what happened in a run, and the place to which each statement points."""

import re
from abc import ABC, abstractmethod
from collections.abc import Set
from typing import Any

from doctor.cmake.cache import same_value
from doctor.cmake.condition import Condition, tests_in
from doctor.cmake.listfile import Command, references
from doctor.replay.slicing.cause import Cause, walk
from doctor.replay.slicing.conditions import Conditions, value_shown, variable_in
from doctor.replay.slicing.names import is_result, is_scratch
from doctor.replay.slicing.reach import Blocker, Reach
from doctor.replay.slicing.run import Guard, Run
from doctor.replay.slicing.scopes import Binding, Moment
from doctor.replay.slicing.variables import Variables

_LONGEST_CONDITION = 140
_MOST_VALUES = 6


def call_text(command: Command) -> str:
    """Enough of a command to recognise it."""
    shown = command.arguments[: 2 if command.name in ("set", "list") else 1]
    more = " ..." if len(command.arguments) > len(shown) else ""
    return f"{command.name}({' '.join(' '.join(map(str, shown)).split())[:70]}{more})"


def _joined(words: list[str]) -> str:
    text = " ".join(" ".join(words).split()).replace("( ", "(").replace(" )", ")")
    return text if len(text) <= _LONGEST_CONDITION else text[:_LONGEST_CONDITION].rpartition(" ")[0] + " ..."


class Narrator:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.variables = Variables(run)
        self.conditions = Conditions(self.variables)
        self.reach = Reach(self.conditions)

    def at(self, event: int, text: str, **fields: Any) -> Cause:
        site = self.run.sites[event]
        return Cause(text, self.run.shown(site.file), site.line, **fields)

    def anchor(self, event: int, name: str) -> int:
        """The call that spells a name out, for a command that a helper ran with it."""
        run = self.run
        spelt = (call for call in run.chain(event) if name in run.command(call).words)
        return next(spelt, run.in_project(event))

    def _is_passed_in(self, event: int) -> bool:
        """The condition of a helper that tests what it was given."""
        words = self.run.command(event).words
        return len(words) == 1 and bool(re.fullmatch(r"\$\{\w+\}", words[0])) and is_scratch(words[0][2:-1])

    def shown_at(self, event: int) -> int:
        caller = self.run.callers[event]
        passed_in = self._is_passed_in(event) or self.run.sites[event].file.endswith(":EVAL")
        return caller if passed_in and caller >= 0 and self.run.definition(caller) is not None else event

    def tests_an_argument(self, event: int) -> bool:
        """Inside a helper, the other conditions are its own mechanics."""
        tree = self.conditions.of_event(event)
        words = [test.words[0] for test, _ in tests_in(tree) if not test.operator] if tree else []
        return any("${" in word.written or is_scratch(word.text) for word in words)

    def complains(self, event: int) -> bool:
        """The branch ends in an error, so nobody wants it taken."""
        body = self.run.outline(event).body(self.run.command(event))
        return len(body) == 1 and body[0].name == "message" and body[0].first.endswith("_ERROR")

    def reads(self, event: int) -> list[tuple[str, Moment]]:
        moment = self.variables.moment(event)
        arguments = self.run.command(event).arguments[1:2]
        return [read for raw in arguments for read in self.variables.expand(raw.text, moment)[1]]

    def forces(self, event: int | None) -> bool:
        args = self.run.args(event) if event is not None else []
        return args[-1:] == ["FORCE"] or "INTERNAL" in args[-3:]

    def is_guarded(self, event: int) -> bool:
        return any(self.run.guards(call) for call in self.run.chain(event))

    def is_declared_option(self, name: str) -> bool:
        """Something that the user is meant to set."""
        run = self.run
        declarations = (
            event
            for event in self.variables.writes(name)
            if "CACHE" in run.args(event) or run.sites[event].command == "option"
        )
        entry = run.before.get(name)
        given = entry is not None and entry.undeclared
        return not is_result(name) and (given or any(not self.forces(event) for event in declarations))

    def is_unset(self, name: str, moment: Moment) -> bool:
        return self.variables.lookup(name, moment).origin == "undefined"

    def is_settable(self, name: str) -> bool:
        """Declared for the user, or read and never written, so that it can only come from the user."""
        only_read = not self.variables.writes(name) and not is_scratch(name) and not is_result(name)
        return (
            self.is_declared_option(name) or name == "CMAKE_BUILD_TYPE" or (only_read and not name.startswith("CMAKE_"))
        )

    def setting_behind(self, name: str, moment: Moment) -> str | None:
        """What the user sets to give a variable a value: itself, or the option of which it is a copy."""
        run, event = self.run, self.variables.lookup(name, moment).event
        if event is not None:
            words = run.command(event).words
            is_copy = run.sites[event].command == "set" or words[0] in ("TOLOWER", "TOUPPER")
            source = re.fullmatch(r"\$\{(\w+)\}", "".join(words[1:2])) if is_copy else None
            if source and (behind := self.setting_behind(source[1], self.variables.moment(event))):
                return behind
            if self.sets_default(name, event):
                return name
        return name if self.is_settable(name) else None

    def sets_default(self, name: str, event: int) -> bool:
        """As in if(NOT DEFINED BACKEND) set(BACKEND cpu)."""
        tests = (self.run.command(test).words for block in self.run.guards(event)[:1] for test, _ in block)
        return any([word for word in test if word not in ("NOT", "DEFINED")] == [name] for test in tests)

    @staticmethod
    def says_something(cause: Cause) -> bool:
        return any(node.text for node in walk(cause))

    def condition_text(self, event: int, tree: Condition | None, outcome: bool) -> str:
        run = self.run
        expanded = [text if raw.quoting == "bare" else f'"{text}"' for text, raw in run.words(event)]
        written = [str(argument) for argument in run.command(event).arguments]
        passed = self.variables.parameters(run.callers[event])
        is_mechanics = any(is_scratch(name) or name in passed for name in references(" ".join(written)))
        words = _joined(expanded if is_mechanics else written)
        text = f"the condition {words}" if self.shown_at(event) != event else f"{run.sites[event].command}({words})"
        values = self.conditions.values_shown(tree, self.variables.moment(event)) if tree else {}
        listed = ", ".join(
            f"{name} {value}" if value in ("unset", "empty") else f"{name}={value}"
            for name, value in list(values.items())[:_MOST_VALUES]
        )
        obvious = tree is not None and len(tests_in(tree)) == 1 and not tests_in(tree)[0][0].operator
        obvious = obvious and tree is not None and bool(variable_in(tests_in(tree)[0][0].words[0]))
        return f"{text} is {str(outcome).lower()}" + (f" with {listed}" if listed and not obvious else "")

    def assignment_text(self, binding: Binding, event: int) -> str:
        name, value = binding.name, value_shown(binding.value or "")
        if binding.origin == "undefined":
            return (
                f"{name} is removed from the cache here" if "CACHE" in self.run.args(event) else f"{name} is unset here"
            )
        if binding.origin == "cache":
            kept = ", which overwrites what you set and stays in later runs" if self.is_declared_option(name) else ""
            return f"{name} is forced to {value} in the cache{kept}"
        cached = self.variables.cached(name, len(self.run.sites))[0]
        if cached.origin == "cache" and cached.value is not None and not same_value(cached.value, binding.value or ""):
            return f"{name} is set to {value} by a plain variable, which hides the cache's {value_shown(cached.value)}"
        return f"{name} is set to {value}"


class Explainer(Narrator, ABC):
    """The steps of a slice, for the code that takes them without being part of their recursion.

    `wanted` is always the truth that a thing does not have; None asks only where its value came from.
    A step gives None when it rests only on what is being explained already.
    """

    @abstractmethod
    def variable(self, name: str, moment: Moment, wanted: bool | None, seen: str | None = None) -> Cause | None:
        """`seen` is its value where the trace shows it."""

    @abstractmethod
    def inputs(self, text: str, event: int, wanted: bool | None, value: str | None = None) -> Cause | None:
        """The variables that an argument was made of."""

    @abstractmethod
    def condition(self, event: int, wanted: bool, consequence: str = "", as_group: bool = False) -> Cause | None:
        """An if() or elseif() that came out otherwise than wanted."""

    @abstractmethod
    def block(self, guards: list[Guard], in_helper: bool = False) -> Cause | None:
        """Why one branch of an if-block was taken."""

    @abstractmethod
    def guards(self, event: int, name: str = "", skip: Set[Guard] = frozenset(), most: int = 3) -> Cause | None:
        """Why a command ran: the nearest condition that tells something, and outer ones for their leads."""

    @abstractmethod
    def missed(self, blockers: list[Blocker], most: int = 2) -> Cause | None:
        """Why none of several commands ran."""
