"""A command in the making: what must hold, and the moves made so far."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from doctor.facts.case import Case, Restart
from doctor.fix.command import make_fix, merge
from doctor.model import ids
from doctor.model.features import LABELS
from doctor.model.report import Edit, Fix
from doctor.plan.restart import starting_point
from doctor.replay.slicing.verdict import Goal
from doctor.replay.solving.move import Move
from doctor.rules.environment import exports_for


class Attempt(NamedTuple):
    case: Case
    """The build that the command starts from."""
    goals: tuple[Goal, ...]
    """Flags with their values, and features. A feature is met by the generated build, through any option."""
    moves: tuple[Move, ...] = ()
    base: Fix | None = None
    """The diagnosis's command, which is used word for word while nothing has been added."""

    @property
    def edits(self) -> tuple[Edit, ...]:
        """A goal is set only where the cache does not say so already, and only what the cache has is cleared."""
        cache, kept = self.case.cache, self.base.edits if self.base else ()
        flags = (goal for goal in self.goals if goal.name not in LABELS)
        asked = [Edit(*goal) for goal in flags if goal.name not in cache or not goal.is_met_by(cache.value(goal.name))]
        return tuple(
            edit
            for edit in merge((*asked, *(edit for move in self.moves for edit in move.edits)))
            if edit.value is not None or edit in kept or any(fnmatchcase(entry.name, edit.name) for entry in cache)
        )

    @property
    def exports(self) -> dict[str, str | None]:
        return {name: value for move in self.moves for name, value in move.exports}

    @property
    def cmake(self) -> str | None:
        return next((move.cmake for move in reversed(self.moves) if move.cmake), None)

    @property
    def is_base(self) -> bool:
        only_edits = not any(move.exports or move.cmake for move in self.moves[1:])
        return self.base is not None and only_edits and set(self.edits) == set(self.base.edits)

    @property
    def changes_something(self) -> bool:
        return bool(self.edits or self.exports or self.cmake or self.base or self.case.restart)

    @property
    def fix(self) -> Fix:
        if self.base and self.is_base:
            return self.base.as_cmake
        fix = make_fix(self.case.build, self.edits, self.case.env, self.cmake)
        return fix._replace(exports={**self.exports, **exports_for(self.case, fix.edits)})

    def has(self, move: Move) -> bool:
        edits = (edit for edit in move.edits if edit.value is not None or edit in self._replace(moves=(move,)).edits)
        return (
            set(self.edits).issuperset(edits)
            and self.exports.items() >= set(move.exports)
            and move.cmake in (None, self.cmake)
        )

    def followed_by(self, moves: Iterable[Move]) -> "Attempt":
        attempt = self
        for move in moves:
            if not attempt.has(move):
                attempt = attempt._replace(moves=(*(_outlived(old, move) for old in attempt.moves), move))
            if move.restarts:
                restart = Restart(ids.COMPILER_CHANGED, move.note, (), attempt.case)
                attempt = attempt._replace(case=starting_point(attempt.case, restart), base=None)
        return attempt


def _outlived(old: Move, new: Move) -> Move:
    """Of an install that is given up, only what it cleared stays."""
    if old.install and new.install and old.install[0] == new.install[0] and old.install != new.install:
        return Move(tuple(edit for edit in old.edits if edit.value is None))
    return old
