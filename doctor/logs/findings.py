"""A cause as a finding: its place in the log, and its remedy in the project's own spelling."""

import os
import re

from doctor.logs.context import Context, Inner
from doctor.logs.profile_remedies import Remedy
from doctor.logs.ranking import Cause
from doctor.logs.remedies import remedy_for
from doctor.logs.signature import Advice, Kind
from doctor.logs.summary import prefix_of
from doctor.model.features import LABELS
from doctor.model.report import Evidence, Finding

_MOST_FOLDED = 3
_LONGEST_CONFIGURE = 500
_FROM_CMAKE = re.compile(r"^-- |CMake (?:Error|Warning)", re.MULTILINE)
_PLACEHOLDERS = {"sm": "<SM>", "capability": "<CAPABILITY>", "compiler": "<COMPILER>"}


def to_finding(cause: Cause, context: Context, log_name: str) -> Finding:
    signature, advice = cause.signature, cause.advice
    remedy = _remedy(advice, context)
    flags = () if context.cmake is False and not advice.project else advice.flags or tuple(remedy.flags.split())
    build_problem = signature.kind is not Kind.RUNTIME
    finding = Finding(
        id=signature.id,
        severity="warning" if signature.kind is Kind.WARNING else "error",
        title=f"probably, {advice.title}" if cause.loose and not signature.summary else advice.title,
        because=(_sighting(cause, log_name), *(_folded(other, log_name) for other in cause.folded[:_MOST_FOLDED])),
        help=advice.help if build_problem else f"Rebuilding will not help. {advice.help}",
        notes=(*advice.notes, *([remedy.note] if remedy.note else []), *_setup_py_note(flags, context)),
        overrides=flags,
        build_problem=build_problem,
    )
    inner = context.inner
    is_inner = inner and 0 < cause.line - inner.line < _LONGEST_CONFIGURE and _FROM_CMAKE.search(cause.hits[0].nearby)
    return _in_inner_build(finding, advice, inner) if inner and is_inner and flags else finding


def announce_flags(finding: Finding, context: Context) -> Finding:
    """For a finding whose flags no command has taken over."""
    lead = "Configure with:" if context.cmake or context.has_build else "If it is built with CMake, configure with:"
    return finding._replace(help=f"{finding.help} {lead}") if finding.overrides else finding


def _in_inner_build(finding: Finding, advice: Advice, inner: Inner) -> Finding:
    note = f"{inner.name} has a build directory and a cache of its own: give the flags to that, not to the outer build"
    feature = advice.remedy or ""
    if not (path := inner.found_outside.get(feature)):
        return finding._replace(notes=(*finding.notes, note))
    prefix, placeholder = prefix_of(path), f"<{feature.upper()}_DIR>"
    is_library = os.path.basename(path).startswith(f"lib{feature}")
    flags = (
        f"{flag.partition('=')[0]}={path}"
        if is_library and f"/lib{feature}" in flag
        else flag.replace(placeholder, prefix)
        for flag in finding.overrides
    )
    help_ = f"The outer project found {LABELS[feature]} in {prefix}, so use that one."
    return finding._replace(notes=(note,), help=help_, overrides=tuple(flags))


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
