"""What is tried when no signature knows the log. These are looser, so they never compete with an exact message."""

from doctor.logs.signature import Signature
from doctor.logs.signatures import FAMILIES, SIGNATURES, Families
from doctor.logs.signatures.fallback import build_kinds, run_kinds, setting_kinds, summaries
from doctor.logs.signatures.fallback.statements import NOT_A_STATEMENT, STATEMENTS
from doctor.logs.signatures.fallback.statuses import NAMED_IN_CODE, STATUSES
from doctor.logs.signatures.fallback.wordings import IN_PASSING, WORDINGS

KINDS = build_kinds.SIGNATURES + setting_kinds.SIGNATURES + run_kinds.SIGNATURES
_BY_ID = {signature.id: signature for signature in SIGNATURES}


def _loosened(signature: Signature, patterns: tuple[str, ...], harmless: str) -> Signature:
    return signature._replace(patterns=patterns, unless="|".join(filter(None, (signature.unless, harmless))))


def _vague(signatures: tuple[Signature, ...]) -> tuple[Signature, ...]:
    return tuple(signature._replace(vague=True) for signature in signatures)


_OTHER_WORDS = {
    family: tuple(
        _loosened(signature, table[signature.id], harmless)
        for signature in signatures
        for table, harmless in ((STATUSES, NAMED_IN_CODE), (WORDINGS, IN_PASSING))
        if signature.id in table
    )
    for family, signatures in FAMILIES.items()
}
_STATED = tuple(
    _loosened(_BY_ID[name], patterns, f"{IN_PASSING}|{NOT_A_STATEMENT}")._replace(last_words=True)
    for name, patterns in STATEMENTS.items()
)

LAST_RESORTS: tuple[Families, ...] = (
    _OTHER_WORDS,
    {"statements": _vague(_STATED)},
    {"kinds": _vague(KINDS)},
    {"summaries": _vague(summaries.SIGNATURES)},
)
"""Each is tried only when those before it found nothing."""
