"""Joins what a log shows with the diagnosis of its build, so that the answer ends in the exact command."""

import re
from collections.abc import Sequence

from doctor.cmake.locate import locate
from doctor.diagnosis.examine import examine
from doctor.facts.case import Case, open_case
from doctor.fix.command import make_fix
from doctor.logs.context import Context
from doctor.logs.explanation import Explanation
from doctor.logs.profiles import may_be_from
from doctor.logs.ranking import Cause
from doctor.logs.signature import Kind
from doctor.model.errors import DoctorError
from doctor.model.features import LABELS
from doctor.model.report import Edit, Evidence, Report
from doctor.model.request import Request
from doctor.projects.registry import profile_for

_COMMAND_LINE_ENTRY = re.compile(r"FLAGS|OPTIONS|ARCH|LIBRARIES$")
_OPTION = re.compile(r"(?:option|argument|cannot find|Unknown arch name)\W{1,3}?((?:-{1,2}|/)?\w[\w=+.,-]*)")
_LOOKS_LIKE_NO_DRIVER = ("driver-too-old", "no-gpu", "driver-missing")


def with_profile_of(request: Request, root: Cause | None, context: Context) -> Context:
    """A build shows which project, fork and version it is far better than its log does."""
    context = context._replace(has_build=True)
    if context.pip and context.pip.scikit_build:
        return context  # Its flags go to pip, whatever directory this is.
    try:
        profile = profile_for(locate(request.path)[0])
    except DoctorError:
        return context  # `join` says why the build was left out.
    fits = profile.known and may_be_from((root and root.advice.project) or context.project, profile.id)
    return context._replace(profile=profile) if fits else context


def join(explanation: Explanation, causes: Sequence[Cause], request: Request, context: Context) -> Explanation:
    root = causes[0] if causes else None
    wants = root.advice.wants if root else ()
    card = root.advice.values.get("sm", "") if root and root.signature.kind is Kind.BINARY else ""
    gpu = request.gpu or ((card,) if card.isdigit() else ())
    try:
        case = open_case(request._replace(want=(*request.want, *wants), gpu=gpu))
        if root and root.signature.id in _LOOKS_LIKE_NO_DRIVER:
            explanation = _with_missing_driver(explanation, case)
        if explanation.build_problem is False:
            return explanation
        project = (root and root.advice.project) or explanation.project
        if not context.inner and not may_be_from(project, case.project.id):
            name = case.project.name
            return _noted(explanation, f"The build was left out: it is {name}, and the log is another project's.")
        culprits = _entries_at_fault(explanation, root, case)
        if root and not (wants or root.advice.flags or culprits or request.want):
            return explanation
        report = examine(case)
    except DoctorError as error:
        # A piped log cannot be read again, so its answer is kept.
        return _noted(explanation, f"The build was left out: {error}")
    if root:
        first = explanation.findings[0]
        explanation = explanation.with_root(first._replace(because=(*first.because, *culprits)))
    else:
        explanation = explanation._replace(notes=(*explanation.notes, *(f"{one.text}." for one in culprits)))
    return _with_diagnosis(explanation, root, report, case)


def _with_diagnosis(explanation: Explanation, root: Cause | None, report: Report, case: Case) -> Explanation:
    errors = tuple(finding._replace(build_problem=True) for finding in report.findings if finding.severity == "error")
    shown = {name: row for name, row in explanation.features.items() if row.state != "unknown"}
    # The diagnosis says why a feature is off, where the summary only says that it is.
    is_repeated = errors and root and root.signature.id == "feature-off"
    own = explanation.findings[1:] if is_repeated else explanation.findings
    joined = explanation._replace(
        findings=(*errors, *own) if is_repeated else (*own, *errors),
        features={**report.features, **shown},
        diagnosis=report,
        shell=report.shell,
        turn_on=() if errors else explanation.turn_on,
    )
    if not root or is_repeated:
        return joined._replace(fix=report.fix)
    advice, edits = root.advice, _edits(root.advice.flags)
    command = report.fix or report.after_install
    if command and (advice.wants or set(advice.flags) <= set(command.argv)):
        # Advice on what to install and where it might be is noise beside a command that names them.
        first = joined.findings[0]
        return joined.with_root(first._replace(notes=(), help="") if advice.remedy else first).settled_by(report.fix)
    # Only the planner knows how to change a compiler without losing the cache.
    if edits and not errors and not any(edit.name.endswith("_COMPILER") for edit in edits):
        return joined.settled_by(make_fix(case.build, edits, case.request.env))
    return joined if errors else _noted(joined, _nothing_found(report, advice.wants))


def _with_missing_driver(explanation: Explanation, case: Case) -> Explanation:
    """CUDA's runtime calls a driver that is not there "insufficient"."""
    if not case.build.local or case.request.driver or case.machine.driver:
        return explanation
    first = explanation.findings[0]
    if first.id == "driver-too-old" and "no driver" not in first.title:
        return explanation  # The log shows a driver, so it is from another machine.
    root = first._replace(
        id="driver-missing" if first.id == "driver-too-old" else first.id,
        title="this machine has no NVIDIA driver",
        notes=("if the program ran on another machine, pass that one's driver version with --driver",),
        help="Rebuilding will not help. Install the driver, or start the container with --gpus all.",
        build_problem=False,
    )
    return explanation.with_root(root)


def _entries_at_fault(explanation: Explanation, root: Cause | None, case: Case) -> list[Evidence]:
    """The cache entries that put an option on a command line, when the error is about that option."""
    texts = [root.hits[0].text] if root else [line.text for line in explanation.error_lines]
    options = {option.lstrip("-") for text in texts for option in _OPTION.findall(text)}
    return [
        Evidence(f"In the build, {entry.name} has {word}", "CMakeCache.txt")
        for entry in case.cache
        if entry.type != "INTERNAL" and _COMMAND_LINE_ENTRY.search(entry.name)
        for word in dict.fromkeys(re.split(r"[\s;]+", entry.value))
        if word.startswith(("-", "/")) and options & {word.lstrip("-"), word.lstrip("-").partition("=")[0]}
    ]


def _edits(flags: tuple[str, ...]) -> list[Edit]:
    if any("<" in flag for flag in flags):
        return []
    parts = (flag[2:].partition("=") for flag in flags)
    return [Edit(name, value if equals else None) for name, equals, value in parts]


def _nothing_found(report: Report, wants: tuple[str, ...]) -> str:
    on = [LABELS[name] for name in wants if name in report.features and report.features[name].state == "on"]
    if not on:
        return "The build's files give no command for this. `cmake-doctor fix` looks for one by configuring again."
    return f"The build has {' and '.join(on)} on and its files show no fault. If it changed since this log, rebuild."


def _noted(explanation: Explanation, note: str) -> Explanation:
    if not explanation.findings:
        return explanation._replace(notes=(*explanation.notes, note))
    root = explanation.findings[0]
    return explanation.with_root(root._replace(notes=(*root.notes, note)))
