"""The text of docs/findings.md, from the declared ids, the log signatures and their examples."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

from doctor.logs.context import CONTEXT_PATTERNS, read_context
from doctor.logs.feature_lines import SUMMARY_PATTERNS
from doctor.logs.scanner import scan
from doctor.logs.signature import FIELD, Advice, Kind, Seen, Signature
from doctor.logs.signatures import FAMILIES
from doctor.logs.signatures.fallback import summaries
from doctor.logs.signatures.fallback.last_resorts import KINDS
from doctor.model import finding_type, ids

OF_LOGS = {**FAMILIES, "known only by their kind": KINDS, "the error itself is missing": summaries.SIGNATURES}
_EXAMPLES = Path(__file__).parents[1] / "tests/logs/examples"
_OPENING = """\
# Findings

<!-- Generated from doctor/model/ids.py and doctor/logs/signatures by `python -m tools.generate`. -->

Every id, with its fix. Search this page for the word in brackets, as `default-off` in `error[default-off]`.

## In a build directory

These come from a diagnosis, `why` and `fix`. A finding that follows from another is folded under that one as a note.
"""
_LOGS_OPENING = """
## In a log

These come from [`explain`](explain.md). Words in italics are taken from the log. Where the fix depends on the message,
the table has the one for an example. `explain` adds the project's own flags.

| kind | `build_problem` | the fault |
|---|---|---|
"""


@cache
def _examples() -> list[tuple[str, str]]:
    text = "".join(path.read_text(encoding="utf-8") for path in sorted(_EXAMPLES.glob("*/*.txt")))
    return re.findall(r"^== (\S+)[^\n]*\n(.*?)(?=^== |\Z)", text, re.MULTILINE | re.DOTALL)


def _advice_for_examples(signature: Signature) -> Iterator[Advice]:
    for log in (log for name, log in _examples() if name == signature.id):
        scanned = scan([log], (*signature.patterns, *CONTEXT_PATTERNS, *SUMMARY_PATTERNS))
        hits = scanned.matches(signature.patterns)
        if hits and signature.advise and (advice := signature.advise(Seen(hits, read_context(scanned)))):
            yield advice


def _fix(signature: Signature) -> str:
    advice = signature.advice if signature.advice.help else next(_advice_for_examples(signature))
    lead = "" if advice.title == signature.advice.title else f"Example: {advice.title}. "
    return lead + advice.help + "".join(f" `{flag}`" for flag in advice.flags)


def _cell(text: str) -> str:
    """Odd parts are code, which Markdown leaves alone."""
    parts = text.replace("|", r"\|").split("`")
    parts[::2] = (FIELD.sub(r"*\1*", re.sub(r"([_*<\\])(?!\|)", r"\\\1", part)) for part in parts[::2])
    return "`".join(parts)


def _of_builds() -> str:
    assert ids.DEFAULT_OFF in finding_type.DECLARED
    text = _OPENING
    for topic, declared in groupby(finding_type.DECLARED.values(), lambda one: one.topic):
        text += f"\n### {topic}\n\n| id | meaning | fix |\n|---|---|---|\n"
        text += "".join(f"| `{one}` | {one.meaning} | {one.fix} |\n" for one in declared)
    return text


def _of_logs() -> str:
    text = _LOGS_OPENING
    for kind in Kind:
        text += f"| {kind.name.lower()} | `{'false' if kind is Kind.RUNTIME else 'true'}` | {kind.value} |\n"
    for family, signatures in OF_LOGS.items():
        heading = family if family.startswith(("cuDNN", "nvcc")) else family[0].upper() + family[1:]
        text += f"\n### {heading}\n\n| id | kind | meaning | fix |\n|---|---|---|---|\n"
        for one in signatures:
            text += f"| `{one.id}` | {one.kind.name.lower()} | {_cell(one.advice.title)} | {_cell(_fix(one))} |\n"
    return text


def page() -> str:
    return _of_builds() + _of_logs()
