"""What `why` concludes, and cause trees as findings."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from doctor.fix import shell
from doctor.fix.command import arguments
from doctor.model import ids
from doctor.model.finding_type import FindingType
from doctor.model.report import Edit, Evidence, Finding, Report, Severity
from doctor.replay.slicing.cause import Cause, for_reading, walk

OPEN_END = "the trace does not show the root cause, so this explanation is incomplete"


class Chain(NamedTuple):
    finding: Finding
    """With the same causes in a flat list."""
    causes: tuple[Cause, ...] = ()


class Answer(NamedTuple):
    report: Report
    name: str
    cached: str | None
    effective: str | None
    as_wanted: bool
    chains: tuple[Chain, ...]


def given(edits: Sequence[Edit], exports: Mapping[str, str | None] = {}) -> str:
    """Edits as words in a sentence."""
    values = {**exports, **{edit.name: edit.value for edit in edits if edit.in_environment}}
    variables = (f"{name}={shell.quote(value or '')}" for name, value in values.items())
    return " ".join((*variables, shell.join(arguments(edits)))).strip()


def limited(what: str, limit: str, causes: Iterable[Cause] = ()) -> Chain:
    """The causes show how far it got."""
    return chain(ids.SANDBOX_LIMIT, "warning", f"{what} could not be tried in full: {limit}", causes)


def _abridged(cause: Cause, said: set[Cause]) -> Cause:
    if cause in said:
        return cause._replace(text=f"{cause.text}, as above", causes=())
    return cause._replace(causes=tuple(_abridged(child, said) for child in cause.causes))


def chain(
    finding_id: FindingType, severity: Severity, title: str, causes: Iterable[Cause], above: Iterable[Chain] = ()
) -> Chain:
    """What the chains `above` have said already is not said again."""
    said = {node for earlier in above for cause in earlier.causes for node in walk(cause) if node.causes}
    shown = tuple(_abridged(cause, said) for cause in for_reading(Cause(causes=tuple(causes))))
    nodes = [node for cause in shown for node in walk(cause)]
    because = tuple(Evidence(node.text, node.file, node.line) for node in nodes)
    incomplete = severity == "error" and any(node.open for node in nodes)
    return Chain(Finding(finding_id, severity, title, because, notes=((OPEN_END,) if incomplete else ())), shown)
