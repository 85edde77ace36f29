"""One attempt at a command: what still stands in its way, and what might remove that."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from doctor.cmake.cache import is_true
from doctor.cmake.generated import linked_library
from doctor.facts.case import Case
from doctor.facts.searches import NVCC_ENTRIES
from doctor.model import ids
from doctor.model.features import LABELS, LIBRARIES
from doctor.model.finding_type import DECLARED
from doctor.model.report import Edit, Finding
from doctor.replay.goals import flag_meant, suggestions, switches_of
from doctor.replay.proving.proof import Proof, prove
from doctor.replay.session import Replay
from doctor.replay.slicing import failed_search
from doctor.replay.slicing.cause import Cause, Lead, for_reading, present, walk
from doctor.replay.slicing.errors import NO_NETWORK, explain_errors, needs_network
from doctor.replay.slicing.features import why_missing
from doctor.replay.slicing.names import feature_of
from doctor.replay.slicing.run import Run
from doctor.replay.slicing.slicer import Slicer
from doctor.replay.slicing.verdict import Goal, is_known, judge, renaming_of
from doctor.replay.solving.attempt import Attempt
from doctor.replay.solving.move import SWITCH_ON, TOOLKIT, Move, Symptoms
from doctor.replay.solving.remedies import Mover

_MOST_REMEDIES = 4
Remedies = list[tuple[Move, ...]]


class Trial(NamedTuple):
    attempt: Attempt
    obstacles: tuple[Cause, ...] = ()
    """None of them means that it works."""
    next_attempts: tuple[Attempt, ...] = ()
    remarks: tuple[str, ...] = ()
    proof: Proof | None = None
    limit: str = ""
    """How the sandbox kept this from being a true trial, if it did."""


def symptoms(*causes: Cause) -> Symptoms:
    return frozenset(node[:3] for cause in for_reading(Cause(causes=causes)) for node in walk(cause))


def _as_cause(finding: Finding) -> Cause:
    kind = finding.lead or DECLARED[finding.id].lead
    lead = Lead(kind) if kind else None
    return Cause(finding.title, causes=tuple(Cause(*evidence) for evidence in finding.because), lead=lead)


def features_of(case: Case, goals: Iterable[Goal]) -> frozenset[str]:
    """Those that must be on when the goals hold."""
    named = (goal.name if goal.name in LABELS else feature_of(goal.name) for goal in goals if is_true(goal.value))
    return frozenset((*case.wishes.features, *(name for name in named if name in case.profile.features and name)))


def _with_goal(attempt: Attempt, old: str, new: Goal) -> Attempt:
    goals = (*(goal for goal in attempt.goals if goal.name not in (old, new.name)), new)
    moves = (move._replace(edits=tuple(edit for edit in move.edits if edit.name != old)) for move in attempt.moves)
    return attempt._replace(goals=goals, moves=(*moves, Move((Edit(old),))))


def _renamed(attempt: Attempt, slicer: Slicer, errors: list[Cause]) -> tuple[Attempt, tuple[Cause, ...]]:
    """Replaces each goal, and each flag that stops the configure, that this project calls by another name."""
    leads = (node.lead for error in errors for node in walk(error))
    suspects = [Goal(lead.name) for lead in leads if lead and lead.kind == "set" and not is_true(lead.value)]
    causes = []
    for goal in dict.fromkeys((*attempt.goals, *suspects)):
        if goal.name not in LABELS and (renaming := renaming_of(slicer, goal.name)):
            attempt = _with_goal(attempt, goal.name, goal._replace(name=renaming[0]))
            causes.append(renaming[1])
    return attempt, tuple(causes)


def _unknown(attempt: Attempt, goal: Goal, slicer: Slicer) -> Trial:
    cause, meant = Cause(f"the project has no flag {goal.name}"), flag_meant(goal.name, slicer.run)
    if meant:
        return Trial(attempt, (cause,), (_with_goal(attempt, goal.name, goal._replace(name=meant)),))
    near = suggestions(goal.name, slicer.run)
    return Trial(attempt, (cause,), remarks=((f"the nearest real ones are {', '.join(near)}",) if near else ()))


def _undoes(attempt: Attempt, moves: Iterable[Move]) -> bool:
    """Options are never flipped back, so the search cannot go in circles."""
    settled = {edit.name: edit.value for edit in attempt.edits if edit.value in ("ON", "OFF")} | dict(attempt.goals)
    return any(edit.value != settled.get(edit.name, edit.value) for move in moves for edit in move.edits)


def _continuations(attempt: Attempt, choices: Iterable[Remedies]) -> tuple[Attempt, ...]:
    """The best remedy for every obstacle at once, then the second best, and so on."""

    def helps(moves: tuple[Move, ...]) -> bool:
        return not _undoes(attempt, moves) and not all(map(attempt.has, moves))

    usable = [found for remedies in choices if (found := list(filter(helps, remedies)))]
    ranks = range(min(_MOST_REMEDIES, max(map(len, usable), default=0)))
    return tuple(
        attempt.followed_by(move for remedies in usable for move in remedies[min(rank, len(remedies) - 1)])
        for rank in ranks
    )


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
            yield from (f"{goal.name} is on, but only in part: {one.text}." for one in for_reading(aside)[0].causes)


def _overturned(slicer: Slicer, attempt: Attempt) -> list[Goal]:
    """Options that the command turns on, and that the project turns off again, as after a failed search."""
    edits = (edit for move in attempt.moves if move.is_option or move.is_guess for edit in move.edits)
    turned_on = (Goal(edit.name) for edit in edits if edit.value == "ON")
    return [goal for goal in turned_on if judge(slicer, goal).effective == "OFF"]


def _is_linked(run: Run, feature: str) -> bool:
    """A static library has no link line, so only the trace shows what it links."""
    calls = (run.args(event) for event in run.events_of("target_link_libraries"))
    text = ";".join(word for args in calls if args and "::" not in args[0] and "INTERFACE" not in args for word in args)
    return feature in LIBRARIES and any(linked_library(text, stem) for stem in LIBRARIES[feature].stems)


def _missing_features(slicer: Slicer, case: Case, attempt: Attempt, proof: Proof) -> dict[str, Cause]:
    """Where the generated files show neither on nor off, it is enough that the code under its own flag runs."""
    missing, wanted = {}, case.profile.with_parents(features_of(case, attempt.goals))
    for name in (name for name in LABELS if name in wanted):
        state, own = proof.states.get(name, "unknown"), switches_of(case, name)
        if not case.profile.known:
            caches = (slicer.run.before, slicer.run.after)
            own = [goal for goal in own if any(goal.is_met_by(cache.value(goal.name)) for cache in caches)]
        is_unclear = state == "unknown" and Goal(name) in attempt.goals and not _is_linked(slicer.run, name)
        if state == "off" or (is_unclear and not any(judge(slicer, goal).met for goal in own)):
            causes = present(
                *_unmet(slicer, own), why_missing(slicer, name), *_unmet(slicer, _overturned(slicer, attempt))
            )
            nothing = Cause(f"no option or search for {LABELS[name]} was found in the project")
            missing[name] = Cause(
                f"{LABELS[name]} is not in the generated build", causes=causes or (nothing,), any_of=True
            )
    return missing


def _discarded(slicer: Slicer, attempt: Attempt) -> list[Cause]:
    """Files that the command names, and that the project throws away to search again."""
    run = slicer.run
    found: list[Cause] = []
    for edit in (edit for edit in attempt.edits if edit.value and run.after.value(edit.name) != edit.value):
        if (search := failed_search.last_search(slicer, edit.name, len(run.sites))) is not None:
            found += present(failed_search.discarded(slicer, search, edit.name))
    return found


def _advice(proof: Proof) -> Remedies:
    return [(Move(proof.edits, SWITCH_ON, proof.choices, proof.exports),)] if proof.edits or proof.exports else []


def _leaves_toolkit(remedies: Remedies) -> Remedies:
    return [moves for moves in remedies if not any(move.install and move.install[0] == TOOLKIT for move in moves)]


def _doubting(attempt: Attempt, obstacles: Iterable[Cause], needs_option: bool) -> Attempt:
    """A move whose obstacle is still there has probably done nothing. So has a guess, if another option is needed."""
    still = set(map(symptoms, obstacles))
    doubted = (move.doubtful or move.against in still or (move.is_guess and needs_option) for move in attempt.moves)
    return attempt._replace(
        moves=tuple(move._replace(doubtful=it) for move, it in zip(attempt.moves, doubted, strict=True))
    )


def _following(
    attempt: Attempt,
    mover: Mover,
    errors: list[Cause],
    unmet: list[Cause],
    features: dict[str, Cause],
    proof: Proof | None,
) -> tuple[Attempt, ...]:
    """The diagnosis of the result goes first. An unmet goal is usually what an error is about, so errors go alone."""

    def remedies(cause: Cause, found: Remedies) -> Remedies:
        return [tuple(move._replace(against=symptoms(cause)) for move in moves) for moves in found]

    for_errors = [remedies(cause, mover.remedies(cause, True)) for cause in errors]
    for_goals = [remedies(cause, mover.remedies(cause, False)) for cause in unmet]
    for_features = [remedies(cause, mover.for_feature(name, cause)) for name, cause in features.items()]
    needs_option = any(move.is_option for found in for_features for moves in found[:1] for move in moves)
    attempt = _doubting(attempt, (*errors, *unmet, *features.values()), needs_option)
    sliced = for_errors if _continuations(attempt, for_errors) else for_goals + for_features
    following = _continuations(attempt, sliced)
    if proof and (advised := _continuations(attempt, [_advice(proof)])):
        beside = [_leaves_toolkit(one) for one in sliced] if errors or features else []
        following = (*_continuations(attempt, [*beside, _advice(proof)])[:1], *advised * bool(beside), *following)
    if proof and proof.errors and not errors:
        following += _continuations(attempt, [mover.other_installs(proof)])
    return following


def try_out(replay: Replay, case: Case, attempt: Attempt) -> Trial:
    run = replay.trace(attempt.fix, start=attempt.case.build) if attempt.changes_something else replay.as_it_is()
    slicer, features = Slicer(run), features_of(case, attempt.goals)
    errors = explain_errors(slicer)
    if run.limit and errors:
        # What follows from the sandbox's limit is nothing to repair.
        return Trial(attempt, tuple(errors), limit=run.limit)
    corrected, renamings = _renamed(attempt, slicer, errors)
    if renamings:
        return Trial(attempt, renamings, (corrected,))
    flags = [goal for goal in attempt.goals if goal.name not in LABELS]
    if unknown := [goal for goal in flags if not is_known(slicer, goal.name)]:
        return _unknown(attempt, unknown[0], slicer)
    unmet, proof, missing = _unmet(slicer, flags), None, {}
    reached_cuda = run.after.found(*NVCC_ENTRIES)
    if reached_cuda if errors else not unmet:
        proof = prove(replay, run, case, features, (goal.name for goal in flags))
    if proof and not errors:
        missing = _missing_features(slicer, case, attempt, proof)
        unmet = [_as_cause(one) for one in proof.errors if not (missing and one.id == ids.FEATURE_OFF)]
        unmet += _discarded(slicer, attempt) if unmet else []
    mover = Mover(attempt.case, run, features)
    following = _following(attempt, mover, errors, unmet, missing, proof)
    remarks = (
        *dict.fromkeys((*mover.remarks, *_left_out(slicer, flags if proof and not errors else ()))),
        *([NO_NETWORK] if needs_network(run) else []),
    )
    return Trial(
        attempt, (*errors, *unmet, *missing.values()), following, remarks, None if errors else proof, run.limit
    )
