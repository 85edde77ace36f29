"""Slices backwards: from a variable to the command that set it, to the conditions around that, to their variables."""

import re
from collections.abc import Set

from doctor.cmake.cache import is_not_found
from doctor.cmake.condition import Test, tests_in
from doctor.replay.slicing import facts, failed_search, packages
from doctor.replay.slicing.cause import Cause, Lead, group, is_fixed, present
from doctor.replay.slicing.conditions import Need, Needs, constant, value_shown, variable_in
from doctor.replay.slicing.names import is_platform, is_scratch
from doctor.replay.slicing.narrator import Explainer, call_text
from doctor.replay.slicing.origins import origin
from doctor.replay.slicing.reach import Blocker
from doctor.replay.slicing.run import Guard, Run
from doctor.replay.slicing.scopes import Binding, Moment

_DEEPEST = 14
_MOST_STEPS = 400
_FROM_ENVIRONMENT = re.compile(r"\$ENV\{(\w+)\}")


def _choice_in(text: str, operator: str) -> str | None:
    """A value that equals the text, or that a pattern such as ^(cuda|gpu)$ matches."""
    found = re.fullmatch(r"\^?\(?([\w.+-]+)(?:\|[\w|.+-]+)?\)?\$?" if operator == "MATCHES" else r"([\w.+-]+)", text)
    return found[1] if found else None


class Slicer(Explainer):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._open: list[tuple[str, int | None]] = []
        self._done: dict[tuple[Binding, bool | None], Cause | None] = {}

    def variable(self, name: str, moment: Moment, wanted: bool | None, seen: str | None = None) -> Cause | None:
        binding = self.variables.lookup(name, moment)
        if (name, binding.event) in self._open:
            return None
        if is_platform(name):
            return Cause(
                f"{name} is {value_shown(binding.value or 'not set')} on this platform", fixed=True, quiet=True
            )
        if len(self._open) >= _DEEPEST or len(self._done) > _MOST_STEPS:
            return Cause(f"{name} was not followed further", open=True)
        if binding.value is None and seen is not None:
            binding = binding._replace(value=seen)
        if (binding, wanted) not in self._done:
            self._open.append((name, binding.event))
            cause = packages.result(self, binding, moment, wanted) or origin(self, binding, moment, wanted)
            self._open.pop()
            self._done[binding, wanted] = cause
        return self._done[binding, wanted]

    def inputs(self, text: str, event: int, wanted: bool | None, value: str | None = None) -> Cause | None:
        if exported := _FROM_ENVIRONMENT.fullmatch(text):
            return facts.from_environment(self, exported[1], None if wanted is None else str(int(wanted)))
        read = self.variables.expand(text, self.variables.moment(event))[1]
        if len(read) == 1 and re.fullmatch(r"\$\{.*\}", text):
            return self.variable(*read[0], wanted, value)
        lacking = [one for one in read if wanted and self.variables.lookup(*one).truth is False]
        return group(self.variable(*one, wanted) for one in lacking if not one[0].startswith("CMAKE_"))

    def missed(self, blockers: list[Blocker], most: int = 2) -> Cause | None:
        causes = present(*map(self.blocked, blockers))
        possible = [cause for cause in causes if not is_fixed(cause)] or causes[:1]
        quiet = (cause._replace(quiet=True) for cause in possible[most:])
        return group((*possible[:most], *quiet), any_of=True)

    def blocked(self, blocker: Blocker) -> Cause | None:
        place, event = blocker.skipped, blocker.condition
        where = f"{self.run.shown(place.file)}:{place.command.line}"
        nearby = place.file == self.run.sites[event].file
        skipped = f", which skips {call_text(place.command)}" + ("" if nearby else f" at {where}")
        cause = self.condition(event, blocker.needed, skipped)
        moment = self.variables.moment(event)
        untested = self.conditions.of_skipped(blocker.untested, moment) if blocker.untested else None
        if cause and untested and self.conditions.outcome(untested, moment) is False:
            also = self._needs(self.conditions.needs(untested, moment, True), event)
            return cause._replace(causes=present(*cause.causes, also), any_of=False)
        return cause

    def block(self, guards: list[Guard], in_helper: bool = False) -> Cause | None:
        chosen = [(event, outcome) for event, outcome in guards if not in_helper or self.tests_an_argument(event)]
        causes = present(*(self.condition(e, not outcome) for e, outcome in chosen if outcome or not self.complains(e)))
        # Of a long chain of elseif(), the branch that was taken says enough.
        shown = 1 if guards[0][1] else 2
        return group((*causes[:shown], *(cause._replace(quiet=True) for cause in causes[shown:])), any_of=True)

    def guards(self, event: int, name: str = "", skip: Set[Guard] = frozenset(), most: int = 3) -> Cause | None:
        run, anchor = self.run, self.anchor(event, name) if name else event
        found: list[Cause] = []
        for call in run.chain(event):
            if run.is_cmakes_own(run.sites[call].file) and not run.is_cmakes_own(run.sites[anchor].file):
                continue
            for block in run.guards(call):
                if len(found) >= most or not skip.isdisjoint(block):
                    return group(found, any_of=True)
                if cause := self.block(block, in_helper=call > anchor):
                    found.append(cause._replace(quiet=bool(found)))
                if found and name and name in run.command(block[0][0]).words:
                    return group(found, any_of=True)  # What lies outside if(<name>) would skip its use as well.
        return group(found, any_of=True)

    def condition(self, event: int, wanted: bool, consequence: str = "", as_group: bool = False) -> Cause | None:
        tree, moment = self.conditions.of_event(event), self.variables.moment(event)
        text = self.condition_text(event, tree, not wanted) + consequence
        words = self.run.command(event).words
        if (exported := _FROM_ENVIRONMENT.fullmatch("".join(words[-1:]))) and words[:-1] in ([], ["NOT"]):
            # An unset variable leaves no word to test.
            cause = facts.from_environment(self, exported[1], str(int(wanted != bool(words[:-1]))))
            return self.at(event, self.condition_text(event, None, not wanted) + consequence, causes=(cause,))
        if tree is None or self.conditions.outcome(tree, moment) == wanted:
            unclear = Cause("the trace does not show the values that decided this", open=True)
            return self.at(
                self.shown_at(event), self.condition_text(event, None, not wanted) + consequence, causes=(unclear,)
            )
        reasons = self._needs(self.conditions.needs(tree, moment, wanted), event)
        if reasons is None or as_group:
            return reasons
        scratch_only = all(is_scratch(test.words[0].text) and not test.operator for test, _ in tests_in(tree))
        return reasons if scratch_only and reasons.causes else self.at(self.shown_at(event), text, causes=(reasons,))

    def _needs(self, needs: Need | Needs, event: int) -> Cause | None:
        if isinstance(needs, Need):
            return self._test(needs.test, needs.outcome, event)
        found = group((self._needs(part, event) for part in needs.parts), needs.any_of)
        if found and needs.unsure:
            return Cause("the trace does not show which of these decided it", causes=(found,), open=True)
        return found

    def _test(self, test: Test, wanted: bool, event: int) -> Cause | None:
        moment, first = self.variables.moment(event), test.words[0]
        if not test.operator and (name := variable_in(first)):
            return self.variable(name, moment, wanted)
        if not test.operator:
            value = first.text if constant(first) is not None else None
            return self.inputs(first.written, event, wanted, value) or Cause(fixed="$" not in first.written)
        if test.operator == "DEFINED" and "{" not in first.text:
            return self.variable(first.text, moment, True if wanted else None)
        if test.operator == "DEFINED" and (exported := _FROM_ENVIRONMENT.fullmatch(f"${first.text}")):
            return facts.from_environment(self, exported[1], "1" if wanted else "")
        if len(test.words) == 1 or test.operator == "DEFINED":
            return facts.fact(self, test, wanted, event)
        return self._comparison(test, wanted, moment)

    def _comparison(self, test: Test, wanted: bool, moment: Moment) -> Cause:
        causes: list[Cause | None] = []
        # A helper may have been handed the whole expression as one argument.
        is_spelt_out = test.words[0].written != test.words[1].written
        for word, other in (test.words, test.words[::-1])[: 1 if test.operator == "MATCHES" else 2]:
            is_literal = "$" not in other.written.removesuffix("$") or not is_spelt_out
            chooses = wanted and test.operator in ("STREQUAL", "MATCHES", "EQUAL") and is_literal
            choice = _choice_in(other.text, test.operator) if chooses else None
            if exported := _FROM_ENVIRONMENT.fullmatch(word.written):
                causes.append(facts.from_environment(self, exported[1], choice))
                continue
            name = variable_in(word)
            is_variable = name and (self.variables.lookup(name, moment).origin != "undefined" or word is test.words[0])
            read = self.variables.expand(word.written, moment)[1][:2] * is_spelt_out
            for one in (
                [(name, moment)] if name and is_variable and not (read and self.is_unset(name, moment)) else read
            ):
                causes.append(
                    self.variable(*one, True if is_not_found(self.variables.lookup(*one).value or "") else None)
                )
                causes.append(failed_search.other_installs(self, one[0], moment.event))
                if choice and (settable := self.setting_behind(*one)):
                    causes.append(Cause(lead=Lead("set", settable, choice)))
        return group(causes, any_of=True) or Cause()
