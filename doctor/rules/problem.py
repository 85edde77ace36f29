"""What a rule finds: a finding, with its cure and its place among the others."""

from typing import NamedTuple

from doctor.model.report import Edit, Evidence, Severity

THEN_CONFIGURE = "; then ask again, or configure with"
"""Ends the help of a blocked problem, and leads to its arguments."""


class Problem(NamedTuple):
    id: str
    title: str
    because: tuple[Evidence, ...] = ()
    feature: str | None = None
    severity: Severity = "error"
    notes: tuple[str, ...] = ()
    help: str = ""
    edits: tuple[Edit, ...] = ()
    cmake: str | None = None
    """Another CMake to run the fix with."""
    blocked: bool = False
    """No arguments cure it today. Any `edits` are for after what `help` says to do."""
    folded: bool = False
    """It follows from another problem, or shows only once that is cured. Its title must make sense alone."""
    stops_configure: bool = False
    """It can be why a configure failed."""
