"""From everything that matched to the few causes worth telling, the root first."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from doctor.logs.context import Context
from doctor.logs.error_lines import is_summary
from doctor.logs.scanner import Hit, Scan
from doctor.logs.signature import Advice, Kind, Seen, Signature
from doctor.logs.signatures import FAMILIES, Families

_MOST_CAUSES = 3
_CLOSING_LINES = 2
_A_FAILURE = re.compile(r"error|exception|fatal|(?<!- )failed|abort|traceback|killed|\*\*\* ", re.IGNORECASE)
# These hold messages without meaning them: source lines, tests that passed, help texts, shell traces and git logs.
_ONLY_QUOTED = re.compile(
    r"^\d+ \| (?!\s*#\s*error)|\.\.\. (?:ok|skipped)\b|\b(?:SKIPPED|PASSED|XFAIL)\b|^\[ +(?:OK|RUN) +\]|"
    r"^--[a-z][\w-]+(?: [A-Z_]+)?  |^# HELP |^\+{1,3} \w+=|^[0-9a-f]{7,12} [A-Z][a-z]+ |^raise \w+\(f\S.*\{"
)


class Cause(NamedTuple):
    signature: Signature
    family: str
    hits: list[Hit]
    advice: Advice
    folded: tuple["Cause", ...] = ()
    """Other matches that this one accounts for."""
    loose: bool = False
    """No signature knows the message, and this is a guess from its words."""

    @property
    def line(self) -> int:
        return self.hits[0].line


def rank(scan: Scan, context: Context, error_lines: list[Hit]) -> list[Cause]:
    exact = list(_candidates(FAMILIES, scan, context))
    if causes := _rank(exact, error_lines):
        return causes
    from doctor.logs.signatures.fallback.last_resorts import LAST_RESORTS

    for families in LAST_RESORTS:
        found = _candidates(families, _extended(scan, families), context)
        loose = [cause._replace(loose=True) for cause in found if not _sums_up(cause, error_lines)]
        if causes := _rank(loose + exact, error_lines):
            return causes
    return []


def undecided(scan: Scan, context: Context) -> Cause | None:
    from doctor.logs.signatures.fallback.undecided import SIGNATURES

    families: Families = {"undecided": SIGNATURES}
    return next(_candidates(families, _extended(scan, families), context), None)


def _extended(scan: Scan, families: Families) -> Scan:
    return scan.extended(pattern for family in families.values() for one in family for pattern in one.patterns)


def _sums_up(cause: Cause, error_lines: list[Hit]) -> bool:
    own = {hit.line for hit in cause.hits}
    return cause.signature.summary and any(hit.line not in own and not is_summary(hit) for hit in error_lines)


def _rank(found: list[Cause], error_lines: list[Hit]) -> list[Cause]:
    candidates = sorted(found, key=lambda cause: (cause.signature.vague, cause.line))
    errors = [cause for cause in candidates if cause.signature.kind is not Kind.WARNING]
    warnings = [cause for cause in candidates if cause.signature.kind is Kind.WARNING]
    if errors:
        related = [warning for warning in warnings if warning.family in {error.family for error in errors}]
        return _fold(errors + related)
    # A warning is no answer to an error. Its own line may look like one.
    own = {hit.line for warning in warnings for hit in warning.hits}
    return _fold(warnings) if all(hit.line in own for hit in error_lines) else []


def _candidates(families: Families, scan: Scan, context: Context) -> Iterator[Cause]:
    for family, signatures in families.items():
        for signature in signatures:
            hits = [hit for hit in scan.matches(signature.patterns) if _counts(hit, signature, scan)]
            only_warned = signature.kind is Kind.BUILD and all(hit.in_warning for hit in hits)
            if not hits or not (advice := signature.advice_for(Seen(hits, context))):
                continue
            if signature.kind is not Kind.BUILD or (hits[-1].line > scan.survived_until and not only_warned):
                yield Cause(signature, family, hits, advice)
            elif advice.wants and (only_warned or not scan.milestones["stopped"]):
                # The configure went on, so this was a failed test compile, or cost it a feature.
                yield Cause(signature._replace(kind=Kind.WARNING), family, hits, advice)


def _counts(hit: Hit, signature: Signature, scan: Scan) -> bool:
    if hit.line <= scan.passed_at and signature.kind is not Kind.RUNTIME:
        return False
    if _ONLY_QUOTED.search(hit.text):
        return False
    if signature.last_words and not _are_last_words(hit, scan):
        return False
    return not (signature.unless and re.search(signature.unless, hit.text, re.IGNORECASE))


def _are_last_words(hit: Hit, scan: Scan) -> bool:
    at_the_end = hit.last_line >= scan.last_line - _CLOSING_LINES
    return hit.line > scan.survived_until and (at_the_end or bool(_A_FAILURE.search(hit.nearby)))


def _fold(candidates: list[Cause]) -> list[Cause]:
    causes: list[Cause] = []
    for candidate in candidates:
        index = next((index for index, cause in enumerate(causes) if _accounts_for(cause, candidate)), None)
        if index is None:
            causes.append(candidate)
        elif not _same_message(causes[index], candidate):
            causes[index] = causes[index]._replace(folded=(*causes[index].folded, candidate))
    return causes[:_MOST_CAUSES]


def _same_message(cause: Cause, other: Cause) -> bool:
    return other.line <= cause.hits[0].last_line and cause.line <= other.hits[0].last_line


def _accounts_for(cause: Cause, other: Cause) -> bool:
    if cause.family == "resources" and cause.line < other.line:
        return True  # Without memory, disk or file handles, anything may fail.
    if _same_message(cause, other) or other.signature.vague or other.family == cause.family:
        return True
    # Once a program has hit a fault, whatever else it reports is in doubt.
    return other.signature.kind is Kind.RUNTIME
