"""A cause as a finding: its place in the log, and its remedy in the project's own spelling."""

from doctor.logs.context import Context
from doctor.logs.profile_remedies import Remedy
from doctor.logs.ranking import Cause
from doctor.logs.remedies import remedy_for
from doctor.logs.signature import Advice, Kind
from doctor.model.report import Evidence, Finding

_MOST_FOLDED = 3
_PLACEHOLDERS = {"sm": "<SM>", "capability": "<CAPABILITY>", "compiler": "<COMPILER>"}


def to_finding(cause: Cause, context: Context, log_name: str) -> Finding:
    signature, advice = cause.signature, cause.advice
    remedy = _remedy(advice, context)
    flags = advice.flags or tuple(remedy.flags.split())
    build_problem = signature.kind is not Kind.RUNTIME
    return Finding(
        id=signature.id,
        severity="warning" if signature.kind is Kind.WARNING else "error",
        title=advice.title,
        because=(_sighting(cause, log_name), *(_folded(other, log_name) for other in cause.folded[:_MOST_FOLDED])),
        help=advice.help if build_problem else f"Rebuilding will not help. {advice.help}",
        notes=(*advice.notes, *([remedy.note] if remedy.note else []), *_setup_py_note(flags, context)),
        overrides=flags,
        build_problem=build_problem,
    )


def announce_flags(finding: Finding) -> Finding:
    """For a finding whose flags no command has taken over."""
    return finding._replace(help=f"{finding.help} Configure with:") if finding.overrides else finding


def _remedy(advice: Advice, context: Context) -> Remedy:
    if not advice.remedy:
        return Remedy()
    remedy = remedy_for(advice.remedy, context._replace(project=advice.project or context.project))
    if context.pip and context.pip.scikit_build:
        remedy = remedy._replace(note="")  # They are about a build directory, and pip keeps none.
    return Remedy(*(text.format_map({**_PLACEHOLDERS, **advice.values}) for text in remedy))


def _sighting(cause: Cause, log_name: str) -> Evidence:
    again = len({hit.line for hit in cause.hits}) > 1
    return Evidence("the log shows it here" + (", and again further on" if again else ""), log_name, cause.line)


def _folded(other: Cause, log_name: str) -> Evidence:
    if other.signature.kind is Kind.WARNING:
        return Evidence("a warning here is about the same", log_name, other.line)
    return Evidence(f"probably a result: {other.advice.title}", log_name, other.line)


def _setup_py_note(flags: tuple[str, ...], context: Context) -> list[str]:
    if flags and context.project == "pytorch" and context.setup_py:
        return ["setup.py ignores new settings while build/CMakeCache.txt exists: give the flags to `cmake build`"]
    return []
