"""What a rule finds: a finding, with its fix and its place among the others."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from doctor.model.finding_type import FindingType
from doctor.model.report import Edit, Evidence, Severity, Step

if TYPE_CHECKING:
    from probes.packages import Package

THEN = "; then rerun cmake-doctor, or "
"""The lead-in of a problem that waits for an install."""


class Need(NamedTuple):
    """Something to install."""

    label: str
    package: "Package"
    optional: bool = False
    """Without it, the fix drops a default."""
    command: str | None = None
    """In place of `package`, for what no package manager of the system installs."""


class Problem(NamedTuple):
    id: FindingType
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
    """No arguments fix it today. Any `edits` are for after what `help` says to do."""
    folded: bool = False
    """It follows from another problem, or shows only once that is fixed. Its title must make sense alone."""
    stops_configure: bool = False
    """It can be why a configure failed."""
    needs: tuple[Need, ...] = ()
    """Unless they are optional, `fix` is null until they are installed; `edits` must be all that is left then."""
    steps: tuple[Step, ...] = ()
    """Edits to the sources."""
    exports: Mapping[str, str | None] = {}
    """Variables to export for good, or with None to unset."""
    call: tuple[str, ...] = ()
    """Another call of the doctor that has the command, where this one is blocked."""
    fresh: bool = False
    """Only a configure from an empty cache fixes it."""
    lead_in: str | None = None
    """The words between `help` and "configure with", said only where the arguments follow."""
    flag: str | None = None
    """The flag that was asked for, where it is about one."""
    is_guess: bool = False
    """Its edits set an option that is known only by its name."""
    asks_cmake: bool = False
    """Its help is to run `why` or `fix`."""
