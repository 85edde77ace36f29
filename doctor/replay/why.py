"""The chain behind one flag: from the build as it is, then with the options that stand in the way changed."""

from doctor.cmake.cache import is_boolean, is_true
from doctor.diagnosis.examine import examine
from doctor.facts.case import Case, open_case
from doctor.fix import shell
from doctor.fix.command import arguments, make_fix
from doctor.fix.frontends.form import with_frontend_evidence
from doctor.model import ids
from doctor.model.errors import DoctorError
from doctor.model.features import LABELS
from doctor.model.report import Edit, Report, Severity
from doctor.model.request import Request
from doctor.replay.chain import Answer, Chain, chain, limited
from doctor.replay.clock import Clock
from doctor.replay.goals import flag_for, suggestions, switches_of
from doctor.replay.session import Replay, open_replay, why_no_replay
from doctor.replay.slicing.cause import Cause, plans, present
from doctor.replay.slicing.errors import NO_NETWORK, explain_errors, needs_network
from doctor.replay.slicing.features import why_missing
from doctor.replay.slicing.names import subject
from doctor.replay.slicing.run import Run
from doctor.replay.slicing.slicer import Slicer
from doctor.replay.slicing.verdict import Goal, Verdict, judge


def _goals(case: Case, text: str) -> list[Goal]:
    """A feature stands for all the switches that a profile knows for it."""
    name, equals, value = text.removeprefix("-D").partition("=")
    name, wishes = name.partition(":")[0], case.wishes
    asks = (*(ask for asks in wishes.features.values() for ask in asks), *wishes.settings, *wishes.flags)
    ask = next((ask for ask in asks if ask.source == "want"), None)
    entry = case.cache.get(name)
    if name.lower() in LABELS and entry is None:
        return switches_of(case, name.lower()) or [Goal(name.lower())]
    if ask and ask.name not in LABELS and (entry is None or entry.undeclared) and case.profile.known:
        return [Goal(ask.name, ask.value)]
    return [Goal(name, value if equals else "ON")]


def _with_its_value(text: str, want: "list[str]") -> str:
    """`why X --want X=OFF` asks about X=OFF."""
    return next((wish for wish in want if wish.partition("=")[0] == text), text)


def _failure(run: Run, errors: list[Cause], title: str, above: list[Chain], what: str) -> list[Chain]:
    if run.limit:
        return [limited(what, run.limit, errors)]
    if not errors:
        return []
    found = chain(ids.CONFIGURE_ERROR, "error", title, errors, above)
    notes = found.finding.notes + ((NO_NETWORK,) if needs_network(run) else ())
    return [found._replace(finding=found.finding._replace(notes=notes))]


def _flag_chain(goal: Goal, verdict: Verdict, cached: str | None, run: Run) -> Chain:
    name = goal.name
    if run.limit and run.status and (not verdict.exists or verdict.effective is None):
        return chain(ids.FLAG_UNDECIDED, "warning", f"{name} is undecided: the sandbox stops the configure first", ())
    if not verdict.exists:
        unknown = chain(ids.FLAG_UNKNOWN, "error", f"the project has no flag {name}", ())
        near = suggestions(name, run)
        help_text = f"the nearest real ones are {', '.join(near)}" if near else "`cmake -LH` lists its options"
        return unknown._replace(finding=unknown.finding._replace(help=help_text))
    if verdict.renamed_to:
        return chain(ids.FLAG_RENAMED, "error", f"{name} is now called {verdict.renamed_to}", verdict.causes)
    if verdict.met and run.status and not run.limit:
        return chain(
            ids.FLAG_UNDECIDED, "error", f"{name} is {verdict.effective}, but no build is generated with it", ()
        )
    if verdict.met:
        return chain(ids.FLAG_HOLDS, "note", f"{name} is {verdict.effective}", verdict.causes)
    if verdict.effective is None:
        how = "the configure stops before it takes effect" if run.status else "the trace does not show its value"
        return chain(
            ids.FLAG_UNDECIDED, "error" if run.status else "warning", f"{name} is undecided: {how}", verdict.causes
        )
    if cached is not None and goal.is_met_by(cached):
        title = f"{name} is {cached} in the cache, but {verdict.effective or 'empty'} in effect"
        return chain(ids.FLAG_OVERRIDDEN, "error", title, verdict.causes)
    return chain(ids.FLAG_DIFFERS, "error", f"{name} is {verdict.effective or 'empty'}", verdict.causes)


def _options_in_the_way(goal: Goal, verdict: Verdict, case: Case) -> list[Edit]:
    """What to change for a second look. An OFF in the cache may be all that is left of an earlier failure."""
    if verdict.met or verdict.renamed_to or verdict.effective is None or goal.is_met_by(case.cache.value(goal.name)):
        return []
    if not is_boolean(goal.value):
        return [Edit(*goal)]
    plan = next(iter(plans(Cause(causes=verdict.causes))), ())
    if not plan or any(lead.kind != "set" for lead in plan):
        return []
    return [*(Edit(lead.name, lead.value) for lead in plan if lead.name != goal.name), Edit(goal.name, goal.value)]


def _second_look(replay: Replay, goal: Goal, edits: list[Edit], above: list[Chain]) -> list[Chain]:
    given = shell.join(arguments(edits))
    replay.clock.begin(f"configuring again with {given}")
    run = replay.trace(make_fix(replay.build, edits, replay.env))
    slicer = Slicer(run)
    verdict, errors = judge(slicer, goal), explain_errors(slicer)
    if verdict.renamed_to:
        return [_flag_chain(goal, verdict, None, run)]
    if errors:
        return _failure(run, errors, f"with {given}, the configure fails", above, given)
    aside = _failure(run, [], "", above, given)
    if verdict.met:
        return [
            chain(ids.FLAG_WOULD_HOLD, "note", f"with {given}, it is {verdict.effective}", verdict.causes[1:]),
            *aside,
        ]
    state = (
        f"it is still {verdict.effective or 'empty'}" if verdict.effective is not None else "its value does not show"
    )
    severity: Severity = "warning" if run.limit else "error"
    return [chain(ids.FLAG_WOULD_NOT_HOLD, severity, f"with {given}, {state}", verdict.causes, above), *aside]


def _answer(
    report: Report, goal: Goal, cached: str | None, verdict: Verdict, chains: list[Chain], known: bool
) -> Answer:
    as_wanted = verdict.met and not any(one.finding.severity == "error" for one in chains)
    fix = report.fix if known and not as_wanted else None
    last = chains[-1].finding
    if not as_wanted and not fix and not last.help:
        want = verdict.renamed_to or (goal.name if goal.value == "ON" else f"{goal.name}={goal.value}")
        last = last._replace(help=f"`cmake-doctor fix --want {shell.quote(want)}` looks for a command that works")
    elif as_wanted:
        errors = (finding.title for finding in report.findings if finding.severity == "error")
        last = last._replace(
            notes=(*last.notes, *(f"`cmake-doctor` finds an error even so: {title}" for title in errors))
        )
    chains = [*chains[:-1], chains[-1]._replace(finding=last)]
    report = report._replace(findings=tuple(one.finding for one in chains), fix=fix)
    return Answer(report, goal.name, cached, verdict.effective, as_wanted, tuple(chains))


def _from_profile(case: Case, report: Report, goal: Goal, clock: Clock, reason: str) -> Answer:
    """All that can be said where CMake cannot be asked."""
    feature = case.profile.feature_of(goal.name) or goal.name
    if not case.profile.known or feature not in report.features:
        raise DoctorError(reason)
    clock.say(f"{reason[:-1]}; this comes from what is known about {case.profile.name}.")
    state, enabling = report.features[feature].state, (*switches_of(case, feature), goal)[0].value
    effective = None if state == "unknown" else "ON" if (state == "on") == is_true(enabling) else "OFF"
    entry, chains = case.cache.get(goal.name), tuple(map(Chain, report.findings))
    return Answer(report, goal.name, entry.value if entry else None, effective, effective == goal.value, chains)


def _with_preset_lines(case: Case, found: Chain) -> Chain:
    finding = with_frontend_evidence(case, [found.finding])[0]
    cited = (Cause(one.text, one.file, one.line) for one in finding.because if one not in found.finding.because)
    return Chain(finding, (*found.causes, *cited) if found.causes else ())


def _with_unread_flags(case: Case, found: Chain) -> Chain:
    """The user may believe that one of them did it."""
    wishes = case.wishes
    asks = (
        *wishes.unused,
        *wishes.flags,
        *wishes.settings,
        *(ask for asks in wishes.features.values() for ask in asks),
    )
    notes = dict.fromkeys(one.text for ask in asks if ask.typo for one in ask.because)
    return found._replace(finding=found.finding._replace(notes=(*found.finding.notes, *notes)))


def _is_named_for(feature: str, run: Run) -> bool:
    return subject(flag_for(feature, run) or "GPU") != "GPU"


def _without_flag(case: Case, report: Report, slicer: Slicer, goal: Goal) -> Answer:
    """A feature that no option is named for."""
    run, label = slicer.run, LABELS[goal.name]
    is_on = not run.status and goal.name in report.features and report.features[goal.name].state == "on"
    if is_on:
        chains = [chain(ids.FLAG_HOLDS, "note", f"{label} is in the generated build", ())]
    else:
        causes = present(why_missing(slicer, goal.name))
        title = f"{label} is not in the generated build" + ", and the project does not look for it" * (
            not causes and not run.status
        )
        chains = [_with_unread_flags(case, chain(ids.FEATURE_OFF, "error", title, causes))]
    chains += _failure(run, explain_errors(slicer), "the configure fails", chains, "the configure")
    verdict = Verdict(None if run.status else "ON" if is_on else "OFF", is_on)
    return _answer(report, goal, None, verdict, chains, case.profile.known)


def explain_flag(text: str, request: Request, clock: Clock) -> Answer:
    text = _with_its_value(text, list(request.want))
    try:
        alone = open_case(request._replace(want=(text,)))
    except DoctorError as error:
        raise DoctorError(str(error).replace("--want takes", "`why` takes")) from None
    case = Case(alone.build, request._replace(want=(text, *request.want))) if request.want else alone
    goals, report = _goals(alone, text), examine(case)
    if reason := why_no_replay(case.build):
        return _from_profile(case, report, goals[0], clock, reason)
    with open_replay(case.build, case.env, clock) as replay:
        clock.begin("configuring with the current settings")
        run = replay.as_it_is()
        slicer = Slicer(run)
        if goals[0].name in LABELS and not _is_named_for(goals[0].name, run):
            return _without_flag(case, report, slicer, goals[0])
        goals = [
            goal._replace(name=flag_for(goal.name, run) or goal.name) if goal.name in LABELS else goal for goal in goals
        ]
        verdicts = [(goal, judge(slicer, goal)) for goal in goals]
        goal, verdict = next((pair for pair in verdicts if not pair[1].met and pair[1].exists), verdicts[0])
        entry = case.cache.get(goal.name)
        cached = entry.value if entry else None
        chains = [_flag_chain(goal, verdict, cached, run)]
        chains += (
            _failure(run, explain_errors(slicer), "the configure fails", chains, "the configure")
            if verdict.exists or run.limit
            else []
        )
        if not run.status and (edits := _options_in_the_way(goal, verdict, case)):
            chains += _second_look(replay, goal, edits, chains)
            if report.fix and set(report.fix.edits) <= set(edits) and chains[-1].finding.severity == "error":
                report = report._replace(fix=None)  # That very command has just failed.
        if verdict.met and run.status and not run.limit:
            verdict = verdict._replace(effective=None)
    chains[0] = _with_preset_lines(case, chains[0] if verdict.met else _with_unread_flags(case, chains[0]))
    profile_knows_it = case.profile.known and not any(ask.source == "want" for ask in alone.wishes.flags)
    return _answer(report, goal, cached, verdict, chains, profile_knows_it)
