"""What `explain` concludes from a log."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from doctor.logs.signature import Advice
from doctor.model.report import FeatureState, Finding, Fix, Report, Shell


class ErrorLine(NamedTuple):
    line: int
    text: str


class Explanation(NamedTuple):
    findings: tuple[Finding, ...]
    """The root cause first. Empty for a log that passed or is not recognised."""
    fix: Fix | None = None
    error_lines: tuple[ErrorLine, ...] = ()
    """The likeliest errors, unless an exact match explains them."""
    passed: bool = False
    """The log ends with a configure or a build that passed."""
    project: str = "other"
    diagnosis: Report | None = None
    """That of the log's build. Its errors are among the findings, and its steps end the answer."""
    shell: Shell = "sh"
    undecided: Advice | None = None
    """Without findings: a message with causes in and outside the build, and how to tell them apart."""
    match: Literal["exact", "loose", "none"] = "exact"
    """How well the log fits the root cause. With "none", any findings are the build's."""
    features: Mapping[str, FeatureState] = {}
    turn_on: tuple[str, ...] = ()
    """The flags for features that are off and that nobody asked for."""
    notes: tuple[str, ...] = ()
    """Sentences about what the answer leaves open."""

    @property
    def has_errors(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)

    @property
    def build_problem(self) -> bool | None:
        return self.findings[0].build_problem if self.findings else None

    def with_root(self, root: Finding) -> "Explanation":
        return self._replace(findings=(root, *self.findings[1:]))

    def settled_by(self, fix: Fix | None) -> "Explanation":
        """With a whole command in place of the root cause's loose flags."""
        return self.with_root(self.findings[0]._replace(overrides=()))._replace(fix=fix)
