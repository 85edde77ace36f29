"""The command for `fix`: the diagnosis's own where it has one, and otherwise one derived by replay."""

from typing import NamedTuple

from doctor.cmake.cache import is_true
from doctor.cmake.outcome import is_up_to_date
from doctor.diagnosis.examine import NEVER_REACHED, examined
from doctor.facts.case import Case
from doctor.facts.intent.model import clear_typos
from doctor.fix.command import make_fix
from doctor.fix.frontends.form import in_frontend_form
from doctor.model import ids
from doctor.model.errors import DoctorError
from doctor.model.features import LABELS
from doctor.model.report import Check, Edit, Finding, Fix, Report
from doctor.plan.failed_check import left_by_failed_check
from doctor.replay.chain import Chain, chain, given, limited
from doctor.replay.clock import Clock
from doctor.replay.goals import switches_of
from doctor.replay.proving.proof import Proof, prove
from doctor.replay.session import Replay, open_replay, program_of, why_no_replay
from doctor.replay.slicing.verdict import Goal
from doctor.replay.solving.attempt import Attempt
from doctor.replay.solving.move import SWITCH_ON, Move
from doctor.replay.solving.solver import Solver
from doctor.replay.solving.trial import Trial, features_of


class Repair(NamedTuple):
    report: Report
    chains: tuple[Chain, ...] = ()
    """What replay found. The report has them as findings too."""
    wrong: bool = False
    """Something is wrong, whether or not there is a command."""
    checks: tuple[Check, ...] = ()
    """Those of a build that needs no command."""


def _goals(case: Case, report: Report) -> list[Goal]:
    """What is wanted and cannot be judged without CMake."""

    def is_on(feature: str | None) -> bool:
        return feature in report.features and report.features[str(feature)].state == "on" and not report.has_errors

    # Without a profile, the flag that stands for a feature is only a guess, unless the user named it.
    typed = {text.removeprefix("-D").partition("=")[0].partition(":")[0] for text in case.request.want}
    flags = [ask for ask in case.wishes.flags if ask.typo or not (is_true(ask.value) and is_on(ask.feature))]
    flags = [ask for ask in flags if not ask.feature or ask.name in typed or ask.typo or case.profile.known]
    goals = [Goal(ask.name, ask.value) for ask in flags]
    named = {ask.feature for ask in flags}
    goals += [Goal(name) for name in case.wishes.features if not (case.profile.known or is_on(name) or name in named)]
    return list(dict.fromkeys(goals))


def _likeliest_options(case: Case, report: Report, goals: list[Goal]) -> list[Move]:
    """For each feature that is not on yet. They save a configure, and are dropped if they do nothing."""
    wanted = case.profile.with_parents(features_of(case, (goal for goal in goals if goal.name in LABELS)))
    is_asked = any(goal.name in LABELS for goal in goals)
    off = [name for name in case.profile.features if is_asked and name in wanted]
    off = [name for name in off if name not in report.features or report.features[name].state != "on"]
    closed = (goal for name in off for goal in switches_of(case, name))
    edits = (Edit(*goal) for goal in closed if not goal.is_met_by(case.cache.value(goal.name)))
    return [Move((edit,), SWITCH_ON, is_guess=True) for edit in edits]


def _first_attempts(case: Case, report: Report, goals: list[Goal]) -> list[Attempt]:
    """They start from as much of a command as the diagnosis has."""
    known = report.fix or report.after_install or report.in_part
    edits = (*left_by_failed_check(case), *clear_typos(case.wishes.flags), *(known.edits if known else ()))
    usual = make_fix(case.build, (), case.env).argv[0]
    cmake = program_of(known.as_cmake, case.env) if known and known.as_cmake.argv[0] != usual else None
    diagnosed = Move(edits, exports=tuple(known.exports.items()) if known else (), cmake=cmake)
    plain = Attempt(case, tuple(goals), (diagnosed,), known)
    guesses = _likeliest_options(case, report, goals)
    return [plain.followed_by(guesses), plain] if guesses else [plain]


def _verified(fix: Fix, proof: Proof) -> Fix:
    """True only when something was compiled, and nothing was left out."""
    skipped = [check for check in proof.checks if check.result == "skipped"]
    notes = [f"It configures, but it was not possible to {one.what}: {one.detail}." for one in skipped]
    notes += [] if proof.checks else ["It configures, and the project has nothing to compile."]
    kept = (note for note in fix.notes if note != NEVER_REACHED)
    return fix._replace(verified=None if notes else True, notes=(*kept, *notes), checks=proof.checks)


def _untried(fix: Fix, limit: str) -> Fix:
    return fix._replace(verified=None, tried=False, notes=(*fix.notes, f"The command could not be tried: {limit}."))


def verify(replay: Replay, case: Case, fix: Fix) -> tuple[Fix, tuple[Finding, ...]]:
    """Run the very command, and examine the result. The findings say why it did not pass."""
    replay.clock.begin("trying the command with the build's own CMake")
    run = replay.trace(fix.as_cmake, exactly=True)
    if run.status and run.limit:
        return _untried(fix, run.limit), ()
    if run.status:
        said = " ".join(run.output[run.output.find("CMake Error") :].split()[:40])
        return fix._replace(verified=False), (Finding(ids.CONFIGURE_ERROR, "error", f"the configure fails: {said}"),)
    proof = prove(replay, run, case, case.wishes.features, (ask.name for ask in case.wishes.flags))
    failed = fix._replace(verified=False, checks=proof.checks)
    return (failed, proof.errors) if proof.errors else (_verified(fix, proof), ())


def _step(trial: Trial, is_last: bool) -> Chain:
    tried = given(trial.attempt.edits, trial.attempt.exports)
    if not is_last:
        title = f"{tried} is not enough" if tried else "the current settings do not work"
        return chain(ids.REPLAY_STEP, "note", title, trial.obstacles)
    title = f"no command was found; the furthest try was with {tried or 'the current settings'}"
    found = chain(ids.REPLAY_STUCK, "error", title, trial.obstacles)
    return found._replace(finding=found.finding._replace(notes=(*found.finding.notes, *trial.remarks)))


def _derived(replay: Replay, case: Case, last: Trial) -> Fix:
    attempt = last.attempt
    values = {edit for edit in attempt.edits if edit.value is not None}
    kept = (move for move in attempt.moves if all(edit in values for edit in move.edits if edit.value is not None))
    said = dict.fromkeys(move.note for move in kept if move.note)
    # The diagnosis of an earlier try may have said the same.
    notes = [note for note in said if not any(note.replace("It ", "The fix ", 1) in one for one in said if one != note)]
    if attempt.base and attempt.is_base:
        fix = attempt.base._replace(notes=(*attempt.base.notes, *last.remarks))
    else:
        fix = in_frontend_form(attempt.case, attempt.fix._replace(notes=(*notes, *last.remarks)))
    if last.proof is None or not replay.traces_exactly(fix.as_cmake):
        return verify(replay, case, fix)[0]
    return _verified(fix, last.proof)


def _say_checks(replay: Replay, proof: Proof | None) -> None:
    for check in proof.checks if proof and replay.is_thorough else ():
        detail = f" ({check.detail})" if check.detail and check.result != "failed" else ""
        replay.clock.say(f"{check.what}: {check.result}{detail}")


def _by_replay(replay: Replay, case: Case, report: Report, goals: list[Goal]) -> Repair:
    outcome = Solver(replay, case).solve(_first_attempts(case, report, goals))
    last = outcome.path[-1]
    _say_checks(replay, last.proof)
    limit = "" if outcome.works else last.limit
    if not outcome.works and not limit and not last.proof and last.attempt.edits and is_up_to_date(case.build):
        # The failure counts only if this sandbox agrees with the real build.
        replay.clock.begin("configuring with the current settings, to check the sandbox")
        sandbox, control = replay.sandbox, replay.as_it_is()
        if replay.sandbox is not sandbox and not control.status:
            return _by_replay(replay, case, report, goals)
        limit = control.limit if control.status else ""
    if limit:
        edits = last.attempt.edits
        stopped = limited(given(edits) or "the configure", limit, last.obstacles)
        is_own = last.limit and edits and not last.attempt.is_base
        fix = in_frontend_form(last.attempt.case, last.attempt.fix) if is_own else report.fix
        fix = fix or (last.attempt.base if last.limit and edits and not report.after_install else None)
        report = report._replace(findings=(*report.findings, stopped.finding), fix=fix and _untried(fix, limit))
        return Repair(report, (stopped,), wrong=True)
    failures = outcome.path[:-1] if outcome.works else outcome.path
    chains = tuple(_step(trial, not outcome.works and trial is failures[-1]) for trial in failures)
    wrong = bool(chains or report.has_errors or last.attempt.edits or last.attempt.exports)
    fix = _derived(replay, case, last) if outcome.works and wrong else None
    # Their advice was to ask CMake, and that has been done.
    own = (
        f._replace(help="", overrides=()) if f.asks_cmake else f for f in report.findings if f.id != ids.EFFECT_UNKNOWN
    )
    report = report._replace(findings=(*own, *(one.finding for one in chains)), fix=fix)
    if fix:  # It works without the install that the diagnosis was waiting for.
        steps = tuple(step for step in report.preparations if step.kind != "install" or step.optional)
        report = report._replace(preparations=steps, after_install=None)
    return Repair(report, chains, wrong, last.proof.checks if last.proof and not wrong else ())


def repair(case: Case, clock: Clock, must_verify: bool = False) -> Repair:
    case, report = examined(case)
    goals, obstacle = _goals(case, report), why_no_replay(case.build)
    needs_replay = bool(goals) or (report.has_errors and report.fix is None)
    if any(finding.id == ids.BUILD_UNWRITABLE for finding in report.findings) and (needs_replay or report.has_errors):
        return Repair(report, wrong=True)  # A sandbox can write where the user cannot.
    if any(finding.id == ids.OPTION_DROPPED for finding in report.findings):
        return Repair(report, wrong=True)  # It waits for the user to ask for the option, or to give it up.
    if obstacle and must_verify:
        raise DoctorError(obstacle)
    if obstacle and needs_replay:
        clock.say(obstacle)
    if obstacle or not (needs_replay or must_verify):
        return Repair(report, wrong=report.has_errors or needs_replay)
    with open_replay(case.build, case.env, clock) as replay:
        replay.asks_file_api, replay.is_thorough = True, must_verify
        replay.patches = [step.command for step in report.preparations if step.kind == "patch" and not step.optional]
        if needs_replay or report.fix is None or replay.traces_exactly(report.fix.as_cmake):
            return _by_replay(replay, case, report, goals)
        fix, failures = verify(replay, case, report.fix)
        if not failures:
            return Repair(report._replace(fix=fix), wrong=True)
        clock.say(f"the diagnosis's command did not pass: {failures[0].title}")
        return _by_replay(replay, case, report, goals)
