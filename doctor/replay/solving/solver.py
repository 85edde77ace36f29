"""Tries remedies depth first within a bound, then drops the arguments that were not needed."""

from typing import NamedTuple

from doctor.facts.case import Case
from doctor.model.report import Edit
from doctor.replay.chain import given
from doctor.replay.clock import OutOfTime
from doctor.replay.session import Replay
from doctor.replay.slicing.cause import Cause, for_reading, walk
from doctor.replay.solving.move import REQUIRED
from doctor.replay.solving.trial import Attempt, Trial, try_out

MOST_CONFIGURES = 14
_MOST_PRUNING = 8


class Outcome(NamedTuple):
    path: tuple[Trial, ...]
    """From the first attempt to the one that works, or to the one that got furthest."""
    works: bool


def _symptoms(trial: Trial) -> frozenset[tuple[str, str | None, int | None]]:
    return frozenset(node[:3] for cause in for_reading(Cause(causes=trial.obstacles)) for node in walk(cause))


class Solver:
    def __init__(self, replay: Replay, case: Case) -> None:
        self.replay = replay
        self.case = case
        self._tried: dict[tuple[frozenset[Edit], frozenset[str]], Trial] = {}

    def _try(self, attempt: Attempt) -> Trial:
        edits = attempt.edits(self.case)
        key = frozenset(edits), frozenset(goal.name for goal in attempt.goals)
        if key not in self._tried:
            self.replay.clock.say(f"trying {given(edits) or 'the build as it is'}")
            trial = self._tried[key] = try_out(self.replay, self.case, attempt)
            for check in trial.proof.checks if trial.proof else ():
                said = f" ({check.detail})" if check.detail and check.result != "failed" else ""
                self.replay.clock.say(f"{check.what}: {check.result}{said}")
        return self._tried[key]

    def _pruned(self, trial: Trial, kept: Attempt) -> Trial:
        """The diagnosis's own edits stay: it knows of reasons that a configure does not show."""
        candidates = [move for move in trial.attempt.moves if move not in kept.moves and move.distance != REQUIRED]
        for move in candidates[:_MOST_PRUNING]:
            fewer = trial.attempt._replace(moves=tuple(other for other in trial.attempt.moves if other != move))
            try:
                again = self._try(fewer)
            except OutOfTime:
                break
            if not again.obstacles:
                trial = again._replace(attempt=fewer)
        return trial

    def solve(self, first: Attempt) -> Outcome:
        pending: list[tuple[Attempt, tuple[Trial, ...]]] = [(first, ())]
        furthest: tuple[Trial, ...] = ()
        seen = set()
        while pending and len(self._tried) < MOST_CONFIGURES:
            attempt, before = pending.pop()
            trial = self._try(attempt)
            if not trial.obstacles:
                return Outcome((*before, self._pruned(trial, first)), True)
            if (symptoms := _symptoms(trial)) in seen:
                continue
            seen.add(symptoms)
            furthest = max(furthest, (*before, trial), key=len)
            pending += [(following, (*before, trial)) for following in reversed(trial.next_attempts)]
        return Outcome(furthest, False)
