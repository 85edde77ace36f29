"""The command for `fix`: the diagnosis's own where it has one, and otherwise one derived by replay."""

import copy
from typing import NamedTuple

from doctor.cmake.cache import is_true
from doctor.cmake.outcome import is_up_to_date
from doctor.diagnosis.examine import NEVER_REACHED, examine
from doctor.facts.case import Case
from doctor.facts.intent.model import clear_typos
from doctor.fix.command import make_fix
from doctor.fix.frontends.form import in_frontend_form
from doctor.model import ids
from doctor.model.errors import DoctorError
from doctor.model.report import Finding, Fix, Report
from doctor.replay.chain import Chain, chain, given, limited
from doctor.replay.clock import Clock
from doctor.replay.goals import switches_of
from doctor.replay.proving.proof import Proof, prove
from doctor.replay.session import Replay, open_replay, program_of, why_no_replay
from doctor.replay.slicing.names import feature_of
from doctor.replay.slicing.verdict import Goal
from doctor.replay.solving.move import Move
from doctor.replay.solving.solver import Outcome, Solver
from doctor.replay.solving.trial import Attempt, Trial


class Repair(NamedTuple):
    report: Report
    chains: tuple[Chain, ...] = ()
    """What replay found. The report has them as findings too."""
    wrong: bool = False
    """Something is wrong, whether or not there is a command."""


def _goals(case: Case, report: Report) -> list[Goal]:
    """What is wanted and cannot be judged without CMake."""

    def is_on(feature: str | None) -> bool:
        return feature in report.features and report.features[str(feature)].state == "on" and not report.has_errors

    flags = [ask for ask in case.wishes.flags if ask.typo or not (is_true(ask.value) and is_on(ask.feature))]
    goals = [Goal(ask.name, ask.value) for ask in flags]
    for feature in () if case.profile.known else case.wishes.features:
        if not is_on(feature) and not any(feature in (ask.feature, feature_of(ask.name)) for ask in flags):
            goals += switches_of(case, feature)[:1] or [Goal(feature)]
    return list(dict.fromkeys(goals))


def _first_attempt(case: Case, report: Report, goals: list[Goal]) -> Attempt:
    """The diagnosis withholds its command while any wish is beyond it, so it is asked again without those."""
    known = report.fix
    if known is None:
        rest = copy.copy(case)
        rest.wishes = case.wishes._replace(flags=(), features=case.wishes.features if case.profile.known else {})
        known = examine(rest).fix
    typos = clear_typos(case.wishes.flags)
    edits = (*typos, *(known.edits if known else ()))
    usual = make_fix(case.build, (), case.env).argv[0]
    cmake = program_of(known.as_cmake, case.env) if known and known.as_cmake.argv[0] != usual else None
    return Attempt(tuple(goals), ((Move(edits),) if edits else ()), cmake)


def _verified(fix: Fix, proof: Proof, clock: Clock) -> Fix:
    """True only when nothing was left out."""
    for check in proof.checks:
        clock.say(f"{check.what}: {check.result}" + (f" ({check.detail})" if check.detail else ""))
    notes = [f"It configures, but it was not possible to {one.what}: {one.detail}." for one in proof.skipped]
    return fix._replace(verified=None if notes else True, notes=(*(n for n in fix.notes if n != NEVER_REACHED), *notes))


def _untried(fix: Fix, limit: str) -> Fix:
    return fix._replace(verified=None, tried=False, notes=(*fix.notes, f"The command could not be tried: {limit}."))


def verify(replay: Replay, case: Case, fix: Fix) -> tuple[Fix, tuple[Finding, ...]]:
    """Run the very command, and examine the result. The findings say why it did not pass."""
    run = replay.trace(fix.as_cmake, exactly=True)
    if run.status and run.limit:
        return _untried(fix, run.limit), ()
    if run.status:
        said = " ".join(run.output[run.output.find("CMake Error") :].split()[:40])
        return fix._replace(verified=False), (Finding(ids.CONFIGURE_ERROR, "error", f"the configure fails: {said}"),)
    proof = prove(replay.sandbox, run, case, case.wishes.features)
    return (fix._replace(verified=False), proof.errors) if proof.errors else (_verified(fix, proof, replay.clock), ())


def _step(case: Case, trial: Trial, is_last: bool) -> Chain:
    edits = trial.attempt.edits(case)
    where = f"with {given(edits)}" if edits else "as the build is"
    if not is_last:
        return chain(ids.REPLAY_STEP, "note", f"{where}, something stood in the way", trial.obstacles)
    found = chain(ids.REPLAY_STUCK, "error", f"no command was found; the furthest try was {where}", trial.obstacles)
    return found._replace(finding=found.finding._replace(notes=(*found.finding.notes, *trial.remarks)))


def _derived(replay: Replay, case: Case, outcome: Outcome) -> Fix:
    last = outcome.path[-1]
    edits = last.attempt.edits(case)
    notes = dict.fromkeys(move.note for move in last.attempt.moves if move.note and set(move.edits) <= set(edits))
    fix = in_frontend_form(case, last.attempt.fix(case)._replace(notes=(*notes, *last.remarks)))
    if last.proof is None or not replay.traces_exactly(fix.as_cmake):
        return verify(replay, case, fix)[0]
    return _verified(fix, last.proof, replay.clock)


def _by_replay(replay: Replay, case: Case, report: Report, goals: list[Goal]) -> Repair:
    outcome = Solver(replay, case).solve(_first_attempt(case, report, goals))
    last = outcome.path[-1]
    limit = "" if outcome.works else last.limit
    if not outcome.works and not limit and last.attempt.edits(case) and is_up_to_date(case.build):
        # The failure counts only if this sandbox agrees with the real build.
        sandbox, control = replay.sandbox, replay.as_it_is()
        if replay.sandbox is not sandbox and not control.status:
            return _by_replay(replay, case, report, goals)
        limit = control.limit if control.status else ""
    if limit:
        edits = last.attempt.edits(case)
        stopped = limited(given(edits) or "the configure", limit, last.obstacles)
        fix = in_frontend_form(case, last.attempt.fix(case)) if last.limit and edits else report.fix
        report = report._replace(findings=(*report.findings, stopped.finding), fix=fix and _untried(fix, limit))
        return Repair(report, (stopped,), wrong=True)
    failures = outcome.path[:-1] if outcome.works else outcome.path
    chains = tuple(_step(case, trial, not outcome.works and trial is failures[-1]) for trial in failures)
    wrong = bool(chains or report.has_errors or outcome.path[-1].attempt.edits(case))
    fix = _derived(replay, case, outcome) if outcome.works and wrong else None
    # Their advice was to ask CMake, and that has been done.
    own = (f._replace(help="") if f.asks_cmake else f for f in report.findings if f.id != ids.EFFECT_UNKNOWN)
    return Repair(report._replace(findings=(*own, *(one.finding for one in chains)), fix=fix), chains, wrong)


def repair(case: Case, clock: Clock, must_verify: bool = False) -> Repair:
    report = examine(case)
    goals, obstacle = _goals(case, report), why_no_replay(case.build)
    needs_replay = bool(goals) or (report.has_errors and report.fix is None)
    if any(finding.id == ids.BUILD_UNWRITABLE for finding in report.findings) and (needs_replay or report.has_errors):
        return Repair(report, wrong=True)  # A sandbox can write where the user cannot.
    if obstacle and must_verify:
        raise DoctorError(obstacle)
    if obstacle and needs_replay:
        clock.say(obstacle)
    if obstacle or not (needs_replay or (must_verify and report.fix)):
        return Repair(report, wrong=report.has_errors or needs_replay)
    with open_replay(case.build, case.env, clock) as replay:
        if needs_replay or report.fix is None:
            return _by_replay(replay, case, report, goals)
        fix, failures = verify(replay, case, report.fix)
        if not failures:
            return Repair(report._replace(fix=fix), wrong=True)
        clock.say(f"the diagnosis's command did not pass: {failures[0].title}")
        return _by_replay(replay, case, report, goals)
