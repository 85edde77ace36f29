"""Joins what a log shows with the diagnosis of its build, so that the answer ends in the exact command."""

from doctor.cmake.locate import locate
from doctor.diagnosis.examine import diagnose
from doctor.fix.command import make_fix
from doctor.logs.context import Context
from doctor.logs.explanation import Explanation
from doctor.logs.profiles import may_be_from
from doctor.logs.ranking import Cause
from doctor.logs.signature import Kind
from doctor.model.errors import DoctorError
from doctor.model.features import LABELS
from doctor.model.report import Edit, Report
from doctor.model.request import Request
from doctor.projects.registry import profile_for


def with_profile_of(request: Request, root: Cause, context: Context) -> Context:
    """A build shows which project, fork and version it is far better than its log does."""
    if context.pip and context.pip.scikit_build:
        return context  # Its flags go to pip, whatever directory this is.
    try:
        profile = profile_for(locate(request.path)[0])
    except DoctorError:
        return context  # `join` says why the build was left out.
    fits = profile.known and may_be_from(root.advice.project or context.project, profile.id)
    return context._replace(profile=profile) if fits else context


def join(explanation: Explanation, root: Cause, request: Request) -> Explanation:
    advice = root.advice
    edits = _edits(advice.flags)
    if not advice.wants and not edits:
        return explanation
    card = advice.values.get("sm", "") if root.signature.kind is Kind.BINARY else ""
    gpu = request.gpu or ((card,) if card.isdigit() else ())
    try:
        report = diagnose(request._replace(want=(*request.want, *advice.wants), gpu=gpu))
    except DoctorError as error:
        # A piped log cannot be read again, so its answer is kept.
        return _noted(explanation, f"the build was left out: {error}")
    if not may_be_from(advice.project or explanation.project, report.project.id):
        return _noted(
            explanation, f"the build was left out: it is {report.project.name}, and the log is another project's"
        )
    errors = tuple(finding._replace(build_problem=True) for finding in report.findings if finding.severity == "error")
    joined = explanation._replace(
        findings=(*explanation.findings, *errors), build_dir=report.build_dir, shell=report.shell
    )
    if report.fix and (advice.wants or set(advice.flags) <= set(report.fix.argv)):
        return _without_general_advice(joined, root).settled_by(report.fix)
    # Only the planner knows how to change a compiler without losing the cache.
    if edits and not errors and not any(edit.name.endswith("_COMPILER") for edit in edits):
        return joined.settled_by(make_fix(locate(request.path)[0], edits, request.env))
    return joined if errors else _noted(joined, _nothing_found(report, advice.wants))


def _edits(flags: tuple[str, ...]) -> list[Edit]:
    if any("<" in flag for flag in flags):
        return []
    parts = (flag[2:].partition("=") for flag in flags)
    return [Edit(name, value if equals else None) for name, equals, value in parts]


def _nothing_found(report: Report, wants: tuple[str, ...]) -> str:
    on = [LABELS[name] for name in wants if name in report.features and report.features[name].state == "on"]
    if not on:
        return "the build's files do not show the fault; `cmake-doctor fix` can work it out by configuring again"
    return f"the build has {' and '.join(on)} on and its files show no fault: if it changed since this log, rebuild"


def _without_general_advice(explanation: Explanation, root: Cause) -> Explanation:
    """Advice on what to install and where it might be is noise beside a command that names them."""
    first = explanation.findings[0]._replace(notes=(), help="") if root.advice.remedy else explanation.findings[0]
    return explanation._replace(findings=(first, *explanation.findings[1:]))


def _noted(explanation: Explanation, note: str) -> Explanation:
    root = explanation.findings[0]
    return explanation._replace(findings=(root._replace(notes=(*root.notes, note)), *explanation.findings[1:]))
