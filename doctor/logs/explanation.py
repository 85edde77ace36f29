"""What `explain` concludes from a log."""

from typing import NamedTuple

from doctor.logs.signature import Advice
from doctor.model.report import Finding, Fix, Shell


class ErrorLine(NamedTuple):
    line: int
    text: str


class Explanation(NamedTuple):
    findings: tuple[Finding, ...]
    """The root cause first. Empty for a log that passed or is not recognised."""
    fix: Fix | None = None
    error_lines: tuple[ErrorLine, ...] = ()
    """The likeliest errors, when no finding of severity `error` explains them."""
    passed: bool = False
    """The log ends with a configure or a build that passed."""
    project: str = "other"
    build_dir: str | None = None
    """The build whose diagnosis was joined with the log."""
    shell: Shell = "sh"
    undecided: Advice | None = None
    """Without findings: a message with causes in and outside the build, and how to tell them apart."""

    @property
    def has_errors(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)

    @property
    def build_problem(self) -> bool | None:
        return self.findings[0].build_problem if self.findings else None

    def settled_by(self, fix: Fix) -> "Explanation":
        """With a whole command in place of the root cause's loose flags."""
        return self._replace(findings=(self.findings[0]._replace(overrides=()), *self.findings[1:]), fix=fix)
