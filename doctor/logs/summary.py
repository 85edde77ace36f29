"""The feature table of a log: what its last configure says of each GPU feature."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from doctor.logs.feature_lines import CONFIGURE_FAILED, FEATURE_LINES, NOT_FOUND, USES_ROCM, FeatureLine
from doctor.logs.scanner import Hit, Scan
from doctor.model.features import ALWAYS_REPORTED, LABELS, feature_named
from doctor.model.report import FeatureState, State


class Row(NamedTuple):
    state: State = "unknown"
    hit: Hit | None = None
    """The line that decides the state."""
    flag: str | None = None
    version: str | None = None
    path: str = ""
    reason: str = ""


def statements(scan: Scan) -> Iterator[tuple[str, FeatureLine, Hit]]:
    """Each with its feature, in the order of the log."""
    said = ((line, hit) for line in FEATURE_LINES for hit in scan.hits[line.pattern])
    for line, hit in sorted(said, key=lambda pair: pair[1].last_line):
        if feature := line.feature or feature_named(hit.values["feature"]):
            yield feature, line, hit


def prefix_of(path: str) -> str:
    return re.sub(r"[/\\](?:lib(?:64)?|include)(?:[/\\].*)?$", "", path)


def read_rows(scan: Scan) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for feature, line, hit in statements(scan):
        rows[feature] = _updated(rows.get(feature, Row()), line, hit)
    # A configure that stopped builds nothing, whatever it had found.
    failed_at = max((hit.line for hit in scan.hits[CONFIGURE_FAILED]), default=0)
    for feature, row in rows.items():
        if row.state == "on" and row.hit and max(row.hit.line, scan.survived_until) < failed_at:
            rows[feature] = row._replace(state="unknown")
    return rows


def _updated(row: Row, line: FeatureLine, hit: Hit) -> Row:
    """A later line of the same state adds to the row. One of another state replaces it."""
    if (row.state == "off") != (line.state == "off"):
        row = Row()
    values = hit.values
    if line.reason or line.state not in ("unknown", row.state):
        row = row._replace(state=line.state, hit=hit, reason=line.reason)
    return row._replace(
        flag=values.get("flag", row.flag),
        version=values.get("version", row.version),
        path=values.get("path", row.path),
    )


def with_parents_applied(rows: Mapping[str, Row], scan: Scan, needs: Mapping[str, tuple[str, ...]]) -> dict[str, Row]:
    """A summary shows the option's value, which does nothing while a feature that it needs is off."""
    table = {name: rows.get(name, Row()) for name in (*ALWAYS_REPORTED, *rows)}
    for feature, parents in needs.items():
        if feature == "nccl" and scan.hits[USES_ROCM]:
            continue  # The same option stands for AMD's RCCL.
        off = next((name for name in parents if table.get(name, Row()).state == "off"), None)
        if off and feature in table:
            table[feature] = Row("off", table[off].hit, table[feature].flag, reason=f"needs {LABELS[off]}")
    return table


def feature_state(row: Row, flag: str | None) -> FeatureState:
    if row.state == "off":
        return FeatureState("off", row.flag or flag, None, row.reason or (f"{row.flag}=OFF" if row.flag else ""))
    return FeatureState(row.state, row.flag or flag, row.version, prefix_of(row.path))


def was_not_found(row: Row) -> bool:
    return row.state == "off" and row.reason == NOT_FOUND
