"""A diagnosis as lines for a terminal."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from doctor.fix import shell
from doctor.model.features import LABELS
from doctor.model.report import Evidence, Finding, Fix, Report, Shell, Step
from doctor.render.lines import Line, hanging, shorten_home, visible

_SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
_STATE_STYLES = {"on": "green", "off": "yellow", "unknown": "dim"}


class Layout(NamedTuple):
    width: int | None = None
    """Prose is wrapped to this; commands never are."""
    home: str = ""
    """Shown as ~ in prose."""


def cite(evidence: Evidence) -> str:
    """The evidence with its place, unless the text already gives that. A cache entry is its own address."""
    if not evidence.file or evidence.file in evidence.text or evidence.file == "CMakeCache.txt":
        return evidence.text
    return f"{evidence.text} ({evidence.file}{f':{evidence.line}' if evidence.line else ''})"


def _labelled(label: str, text: str, layout: Layout) -> list[Line]:
    return hanging((f"  {label:<9}", "dim"), shorten_home(text, layout.home), layout.width)


def finding_lines(finding: Finding, layout: Layout, dialect: Shell = "sh") -> list[Line]:
    label = (f"{finding.severity}[{finding.id}]: ", _SEVERITY_STYLES[finding.severity])
    lines = hanging(label, shorten_home(finding.title, layout.home), layout.width, "bold", indent=2)
    for evidence in finding.because:
        lines += _labelled("because", cite(evidence), layout)
    for note in finding.notes:
        lines += _labelled("note", note, layout)
    if finding.help:
        lines += _labelled("help", finding.help, layout)
    if finding.overrides:
        words = [shell.quote(word, dialect) for word in finding.overrides]
        rows = shell.continued(words, layout.width - 11, "") if layout.width and dialect == "sh" else [" ".join(words)]
        lines += [[(" " * 11 + row, "")] for row in rows]
    return lines


def findings_lines(findings: Iterable[Finding], layout: Layout, dialect: Shell = "sh") -> list[Line]:
    return [line for finding in findings for line in (*finding_lines(finding, layout, dialect), [])]


def _prose(text: str, layout: Layout, style: str = "") -> list[Line]:
    return hanging(("", ""), shorten_home(text, layout.home), layout.width, style)


def optional_lines(preparations: Sequence[Step], layout: Layout) -> list[Line]:
    lines: list[Line] = []
    for step in (step for step in preparations if step.optional):
        lines += [*_prose(f"{step.why[0].upper()}{step.why[1:]}:", layout), [("  " + step.command, "green")], []]
    return lines


def fix_lines(fix: Fix, layout: Layout, dialect: Shell = "sh", preparations: Sequence[Step] = ()) -> list[Line]:
    rows = [step.command for step in preparations if not step.optional]
    rows += [step.command for step in shell.fix_steps(fix, dialect) if step.kind == "environment"]
    rows += [shell.removal(fix, dialect).rstrip(" &;")] if fix.removes else []
    run = f"run {'these' if rows else 'this'}, then rebuild{' in the same shell' * bool(fix.exports)}"
    lead = f"R{run[1:]}{' (verified in a sandbox)' * bool(fix.verified)}:"
    lead = f"Fill in {', '.join(fix.placeholders)}, {run}:" if fix.placeholders else lead
    lines = [*optional_lines(preparations, layout), *_prose(lead, layout, "bold"), []]
    lines += [[("  " + row, "bold green")] for row in (*rows, *shell.command_lines(fix.argv, fix.env, dialect))]
    if fix.exports:
        lines += [
            [],
            *_prose(f"Keep {', '.join(fix.exports)} so wherever you configure or build.", layout),
        ]
    for note in fix.notes:
        lines += [[], *hanging(("", ""), shorten_home(note, layout.home), layout.width)]
    for other in fix.alternatives:
        lines += [[], *hanging(("", ""), shorten_home(other.label, layout.home) + ":", layout.width), []]
        lines += [[("  " + row, "green")] for row in shell.command_lines(other.argv, other.env, dialect)]
    return lines


def heading(report: Report) -> str:
    name = " ".join(filter(None, (report.project.name, report.project.version)))
    details = [f"CMake {report.cmake_version}"] if report.cmake_version else []
    details += [] if report.local else ["not local"]
    return (
        name + (f" in {report.build_dir}" if report.build_dir else "") + (f" ({', '.join(details)})" if details else "")
    )


def _table(report: Report, layout: Layout) -> list[Line]:
    features = report.features
    name_width = max(len(LABELS[name]) for name in features) + 3
    state_width = max(3, *(len(feature.state) for feature in features.values())) + 3
    version_width = max(len(feature.version or "") for feature in features.values()) + 3
    lines: list[Line] = []
    for name, feature in features.items():
        version = (feature.version or "").ljust(version_width if version_width > 3 and feature.state != "off" else 0)
        detail = (version + feature.detail).rstrip()
        state = feature.state.ljust(state_width if detail else 0)
        lines.append(
            [
                ("  " + LABELS[name].ljust(name_width), ""),
                (state, _STATE_STYLES[feature.state]),
                (visible(shorten_home(detail, layout.home)), ""),
            ]
        )
    return lines


def verdict(report: Report) -> str:
    if report.has_errors:
        return "There is no command that is known to fix this."
    if any(finding.severity == "warning" for finding in report.findings):
        return "No errors."
    return "Nothing is wrong." if report.local else "Nothing is wrong, as far as these files show."


def report_lines(report: Report, layout: Layout) -> list[Line]:
    lines = [*hanging(("", ""), shorten_home(heading(report), layout.home), layout.width, "bold", indent=2), []]
    lines += [*_table(report, layout), [], *findings_lines(report.findings, layout, report.shell)]
    if fix := report.fix or report.after_install:
        return lines + fix_lines(fix, layout, report.shell, report.preparations)
    if report.has_errors and (first := [step.command for step in report.preparations if not step.optional]):
        lead = "Run this, then rerun cmake-doctor:" if not first[1:] else "Run these, then rerun cmake-doctor:"
        return [*lines, *_prose(lead, layout, "bold"), [], *([("  " + row, "bold green")] for row in first)]
    if report.has_errors and report.next_call:
        lead = "These files alone give no command. To look for one, run:"
        return [
            *lines,
            *_prose(lead, layout, "bold"),
            [],
            [("  " + shell.join(report.next_call, report.shell), "bold green")],
        ]
    return [*lines, [(verdict(report), "bold" if report.has_errors else "green")]]
