"""The text of docs/log-findings.md, from the signatures."""

from doctor.logs.signature import FIELD, Kind
from doctor.logs.signatures import FAMILIES
from doctor.logs.signatures.fallback import summaries
from doctor.logs.signatures.fallback.last_resorts import KINDS

DECLARED = {**FAMILIES, "kinds": KINDS, "summaries": summaries.SIGNATURES}
_OPENING = """\
# Findings of `explain`

<!-- Generated from doctor/logs/signatures by `python -m tools.generate`. -->

Each `id` that [`explain`](explain.md) can give, by family. Words in italics come from the log.

| kind | `build_problem` | the fault |
|---|---|---|
"""


def page() -> str:
    text = _OPENING
    for kind in Kind:
        text += f"| {kind.name.lower()} | `{'false' if kind is Kind.RUNTIME else 'true'}` | {kind.value} |\n"
    for family, signatures in DECLARED.items():
        heading = family if family.startswith(("cuDNN", "nvcc")) else family[0].upper() + family[1:]
        text += f"\n## {heading}\n\n| id | kind | meaning |\n|---|---|---|\n"
        for signature in signatures:
            meaning = FIELD.sub(r"*\1*", signature.advice.title.replace("_", r"\_"))
            text += f"| `{signature.id}` | {signature.kind.name.lower()} | {meaning} |\n"
    return text
