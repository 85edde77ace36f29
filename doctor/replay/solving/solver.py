"""Tries remedies depth first within a bound, then drops the arguments that were not needed."""

from collections.abc import Sequence
from typing import NamedTuple

from doctor.facts.case import Case
from doctor.replay.chain import given
from doctor.replay.clock import OutOfTime
from doctor.replay.session import Replay
from doctor.replay.solving.attempt import Attempt
from doctor.replay.solving.trial import Trial, symptoms, try_out

MOST_CONFIGURES = 14
_MOST_PRUNING = 8


class Outcome(NamedTuple):
    path: tuple[Trial, ...]
    """From the first attempt to the one that works, or to the one that got furthest."""
    works: bool


class Solver:
    def __init__(self, replay: Replay, case: Case) -> None:
        self.replay = replay
        self.case = case
        self._tried: dict[object, Trial] = {}

    def _try(self, attempt: Attempt, task: str = "") -> Trial:
        changes = (attempt.edits, attempt.exports.items(), (goal.name for goal in attempt.goals))
        key = (*map(frozenset, changes), attempt.cmake, attempt.case.build.restarts)
        if key not in self._tried:
            number = len(self._tried) + 1
            what = given(attempt.edits, attempt.exports) or "the current settings"
            what += f", with {attempt.cmake}" if attempt.cmake else ""
            task = task or f"of at most {MOST_CONFIGURES}: {what}"
            self.replay.clock.begin(f"try {number} {task}")
            self._tried[key] = try_out(self.replay, self.case, attempt)
        return self._tried[key]

    def _pruned(self, trial: Trial) -> Trial:
        for move in [move for move in trial.attempt.moves if move.doubtful][:_MOST_PRUNING]:
            fewer = trial.attempt._replace(moves=tuple(other for other in trial.attempt.moves if other != move))
            try:
                again = self._try(fewer, f"to shorten the command: without {given(move.edits, dict(move.exports))}")
            except OutOfTime:
                break
            if not again.obstacles:
                trial = again._replace(attempt=fewer)
        return trial

    def solve(self, firsts: Sequence[Attempt]) -> Outcome:
        """Each of `firsts` is tried only when the one before it leads nowhere."""
        pending: list[tuple[Attempt, tuple[Trial, ...]]] = [(first, ()) for first in reversed(firsts)]
        furthest: tuple[Trial, ...] = ()
        seen = set()
        while pending and len(self._tried) < MOST_CONFIGURES:
            attempt, before = pending.pop()
            trial = self._try(attempt)
            if not trial.obstacles:
                return Outcome((*before, self._pruned(trial)), True)
            if (state := (symptoms(*trial.obstacles), attempt.case.build.restarts)) in seen:
                continue
            seen.add(state)
            furthest = max(furthest, (*before, trial), key=len)
            pending += [(following, (*before, trial)) for following in reversed(trial.next_attempts)]
        return Outcome(furthest, False)
