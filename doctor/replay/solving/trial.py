"""One attempt at a command: what still stands in its way, and what might remove that."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from doctor.cmake.cache import is_true
from doctor.facts.case import Case
from doctor.fix.command import make_fix, merge
from doctor.model.features import LABELS
from doctor.model.finding_type import DECLARED
from doctor.model.report import Edit, Finding, Fix
from doctor.replay.goals import flag_for, flag_meant, suggestions, switches_of
from doctor.replay.proving.proof import Proof, prove
from doctor.replay.session import Replay
from doctor.replay.slicing.cause import Cause, Lead, for_reading, walk
from doctor.replay.slicing.errors import NO_NETWORK, explain_errors, needs_network
from doctor.replay.slicing.names import feature_of
from doctor.replay.slicing.slicer import Slicer
from doctor.replay.slicing.verdict import Goal, is_known, judge, renaming_of
from doctor.replay.solving.move import REQUIRED, SWITCH_ON, Move
from doctor.replay.solving.remedies import Mover
from doctor.rules.environment import exports_for

_MOST_REMEDIES = 4


class Attempt(NamedTuple):
    goals: tuple[Goal, ...]
    """A feature's name stands for a flag that is not known yet."""
    moves: tuple[Move, ...] = ()
    cmake: str | None = None
    base: Fix | None = None
    """The diagnosis's command. What it does besides editing the cache stays."""

    def edits(self, case: Case) -> tuple[Edit, ...]:
        """A goal is set only where the cache does not say so already."""
        moved = merge(edit for move in self.moves for edit in move.edits)
        flags = (goal for goal in self.goals if goal.name not in LABELS)
        asked = [
            Edit(*goal)
            for goal in flags
            if goal.name not in case.cache or not goal.is_met_by(case.cache.value(goal.name))
        ]
        return merge((*asked, *moved))

    def fix(self, case: Case) -> Fix:
        if self.base and self.is_base(case):
            return self.base.as_cmake
        fix = make_fix(case.build, self.edits(case), case.env, self.cmake)
        return fix._replace(exports={**(self.base.exports if self.base else {}), **exports_for(case, fix.edits)})

    def is_base(self, case: Case) -> bool:
        return self.base is not None and set(self.edits(case)) == set(self.base.edits)

    def changes_something(self, case: Case) -> bool:
        return bool(self.edits(case) or self.cmake or self.base)


class Trial(NamedTuple):
    attempt: Attempt
    obstacles: tuple[Cause, ...] = ()
    """None of them means that it works."""
    next_attempts: tuple[Attempt, ...] = ()
    remarks: tuple[str, ...] = ()
    proof: Proof | None = None
    limit: str = ""
    """How the sandbox kept this from being a true trial, if it did."""


def _as_cause(finding: Finding) -> Cause:
    kind = finding.lead or DECLARED[finding.id].lead
    lead = Lead(kind) if kind else None
    return Cause(finding.title, causes=tuple(Cause(*evidence) for evidence in finding.because), lead=lead)


def features_of(case: Case, goals: Iterable[Goal]) -> frozenset[str]:
    """Those that must be on when the goals hold."""
    named = (goal.name if goal.name in LABELS else feature_of(goal.name) for goal in goals if is_true(goal.value))
    return frozenset((*case.wishes.features, *(name for name in named if name in case.profile.features and name)))


def _with_goal(case: Case, attempt: Attempt, old: str, new: Goal) -> Attempt:
    cleared = (Move((Edit(old),), REQUIRED),) if old in case.cache else ()
    goals = (*(goal for goal in attempt.goals if goal.name not in (old, new.name)), new)
    return attempt._replace(goals=goals, moves=(*cleared, *attempt.moves))


def _renamed(case: Case, attempt: Attempt, slicer: Slicer, errors: list[Cause]) -> Trial | None:
    """A goal, or a flag that stops the configure, that this project calls by another name."""
    leads = (node.lead for error in errors for node in walk(error))
    suspects = [Goal(lead.name) for lead in leads if lead and lead.kind == "set" and not is_true(lead.value)]
    for goal in (*attempt.goals, *suspects):
        if goal.name in LABELS:
            if flag := flag_for(goal.name, slicer.run):
                cause = Cause(f"the project's option for {LABELS[goal.name]} is {flag}")
                return Trial(attempt, (cause,), (_with_goal(case, attempt, goal.name, Goal(flag)),))
        elif renaming := renaming_of(slicer, goal.name):
            return Trial(
                attempt, (renaming[1],), (_with_goal(case, attempt, goal.name, goal._replace(name=renaming[0])),)
            )
    return None


def _unknown(case: Case, attempt: Attempt, goal: Goal, slicer: Slicer) -> Trial:
    cause, meant = Cause(f"the project has no flag {goal.name}"), flag_meant(goal.name, slicer.run)
    if meant:
        return Trial(attempt, (cause,), (_with_goal(case, attempt, goal.name, goal._replace(name=meant)),))
    near = suggestions(goal.name, slicer.run)
    return Trial(attempt, (cause,), remarks=((f"the nearest real ones are {', '.join(near)}",) if near else ()))


def _undoes(attempt: Attempt, case: Case, moves: Iterable[Move]) -> bool:
    """Options are never flipped back, so the search cannot go in circles."""
    settled = {edit.name: edit.value for edit in attempt.edits(case) if edit.value in ("ON", "OFF")} | dict(
        attempt.goals
    )
    return any(edit.value != settled.get(edit.name, edit.value) for move in moves for edit in move.edits)


def _continuations(case: Case, attempt: Attempt, choices: list[list[tuple[Move, ...]]]) -> tuple[Attempt, ...]:
    """The best remedy for every obstacle at once, then the second best, and so on."""
    present = set(attempt.edits(case))

    def helps(moves: tuple[Move, ...]) -> bool:
        return not _undoes(attempt, case, moves) and any(not present.issuperset(move.edits) for move in moves)

    usable = [found for remedies in choices if (found := list(filter(helps, remedies)))]
    ranks = range(min(_MOST_REMEDIES, max(map(len, usable), default=0)))
    combined = ([move for remedies in usable for move in remedies[min(rank, len(remedies) - 1)]] for rank in ranks)
    return tuple(attempt._replace(moves=tuple(dict.fromkeys((*attempt.moves, *moves)))) for moves in combined)


def _unmet(slicer: Slicer, goals: Iterable[Goal]) -> list[Cause]:
    causes = []
    for goal in goals:
        verdict = judge(slicer, goal)
        if verdict.exists and not verdict.met and (verdict.effective is not None or not slicer.run.status):
            state = (
                "has no value that the trace shows"
                if verdict.effective is None
                else f"is {verdict.effective or 'empty'}"
            )
            causes.append(Cause(f"{goal.name} {state}", causes=verdict.causes))
    return causes


def _left_out(slicer: Slicer, goals: Iterable[Goal]) -> Iterator[str]:
    for goal in goals:
        if aside := judge(slicer, goal).left_out:
            yield from (f"{goal.name} goes without one thing: {one.text}." for one in for_reading(aside)[0].causes)


def try_out(replay: Replay, case: Case, attempt: Attempt) -> Trial:
    run = replay.trace(attempt.fix(case)) if attempt.changes_something(case) else replay.as_it_is()
    slicer, features = Slicer(run), features_of(case, attempt.goals)
    errors = explain_errors(slicer)
    if run.limit and errors:
        # What follows from the sandbox's limit is nothing to repair.
        return Trial(attempt, tuple(errors), limit=run.limit)
    if renamed := _renamed(case, attempt, slicer, errors):
        return renamed
    if missing := [goal for goal in attempt.goals if goal.name not in LABELS and not is_known(slicer, goal.name)]:
        return _unknown(case, attempt, missing[0], slicer)
    unmet, proof = _unmet(slicer, attempt.goals), None
    advised: list[list[tuple[Move, ...]]] = []
    if not errors and not unmet:
        proof = prove(replay, run, case, features, (goal.name for goal in attempt.goals))
        unproven = [goal.name for goal in attempt.goals if goal.name in LABELS and proof.states.get(goal.name) != "on"]
        off = [name for name in case.profile.features if name in features and proof.states.get(name) == "off"]
        unmet = [
            *map(_as_cause, proof.errors),
            *_unmet(slicer, (goal for name in off for goal in switches_of(case, name))),
        ]
        unmet = unmet or [Cause(f"the project has no option for {LABELS[name]}") for name in unproven]
        advised = [[(Move(proof.edits, SWITCH_ON),)]] if proof.edits else []
    mover = Mover(case, run, features)
    # An unmet goal is usually what the error is about, so errors go first and alone.
    following = _continuations(case, attempt, advised or [mover.remedies(cause, True) for cause in errors])
    following = following or _continuations(case, attempt, [mover.remedies(cause, False) for cause in unmet])
    if proof and proof.errors:
        following += _continuations(case, attempt, [mover.other_installs(proof)])
    remarks = (
        *dict.fromkeys((*mover.remarks, *_left_out(slicer, attempt.goals if proof else ()))),
        *([NO_NETWORK] if needs_network(run) else []),
    )
    return Trial(attempt, (*errors, *unmet), following, remarks, proof, run.limit)
