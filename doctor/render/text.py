"""A diagnosis as lines for a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from doctor.fix import shell
from doctor.model.features import LABELS
from doctor.model.report import (
    Choice,
    Detail,
    Evidence,
    FeatureState,
    Finding,
    Fix,
    LeavesOut,
    Listed,
    Report,
    Shell,
    Step,
    Uses,
)
from doctor.model.words import listed
from doctor.render.lines import Line, hanging, shorten_home, visible

_SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
_COMMAND_WIDTH = 100
_STATE_STYLES = {"on": "green", "off": "yellow", "unknown": "dim"}


class Layout(NamedTuple):
    width: int | None = None
    """Prose is wrapped to this; commands never are."""
    home: str = ""
    """Shown as ~ in prose."""
    verbose: bool = False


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
    for note in (note for note in finding.notes if layout.verbose or not isinstance(note, Detail)):
        lines += _labelled("note", note, layout)
    if finding.help:
        lines += _labelled("help", finding.help, layout)
    if finding.overrides:
        words = [shell.quote(word, dialect) for word in finding.overrides]
        rows = (
            shell.continued(words, layout.width - 11, "")
            if layout.width and dialect in shell.POSIX
            else [" ".join(words)]
        )
        lines += [[(" " * 11 + row, "")] for row in rows]
    return lines


def findings_lines(findings: Iterable[Finding], layout: Layout, dialect: Shell = "sh") -> list[Line]:
    return [line for finding in findings for line in (*finding_lines(finding, layout, dialect), [])]


def _prose(text: str, layout: Layout, style: str = "") -> list[Line]:
    return hanging(("", ""), shorten_home(text, layout.home), layout.width, style)


def _commands(lead: str, rows: Iterable[str], layout: Layout) -> list[Line]:
    return [*_prose(lead, layout, "bold"), [], *([("  " + row, "bold green")] for row in rows)]


def _choices(findings: Iterable[Finding]) -> list[str]:
    notes = dict.fromkeys(note for finding in findings for note in finding.notes if isinstance(note, Choice))
    things = {kind: [note.thing for note in notes if isinstance(note, kind)] for kind in (Uses, LeavesOut)}
    merged = [kind(listed(names)) for kind, names in things.items() if names]
    return [*merged, *(note for note in notes if not isinstance(note, Listed))]


def fix_lines(
    fix: Fix, layout: Layout, dialect: Shell = "sh", preparations: Sequence[Step] = (), findings: Iterable[Finding] = ()
) -> list[Line]:
    """What there is to know comes first, so that the commands end the answer."""
    keep = (
        [f"The change to {listed(fix.exports)} must stay in every shell that configures or builds this."]
        if fix.exports
        else []
    )
    lines = [line for text in _choices(findings) for line in _prose(text, layout)]
    for step in (step for step in preparations if step.optional):
        lead = f"{step.why[0].upper()}{step.why[1:]}: "
        fits = layout.width is None or len(lead + step.command) <= layout.width
        lines += (
            [[(lead, ""), (step.command, "green")]]
            if fits
            else [*_prose(lead.strip(), layout), [("  " + step.command, "green")]]
        )
    lines += [line for text in (*keep, *fix.notes) for line in _prose(text, layout)]
    rows = [step.command for step in preparations if not step.optional]
    rows += [step.command for step in shell.fix_steps(fix, dialect) if step.kind == "environment"]
    rows += [shell.removal(fix, dialect).rstrip(" &;")] if fix.removes else []
    run = f"run {'these' if rows else 'this'}, then rebuild{' in the same shell' * bool(fix.exports)}"
    lead = f"R{run[1:]}{' (verified in a sandbox)' * bool(fix.verified)}:"
    lead = f"Fill in {', '.join(fix.placeholders)}, {run}:" if fix.placeholders else lead
    rows += shell.command_lines(fix.argv, fix.env, dialect, min(layout.width or _COMMAND_WIDTH, _COMMAND_WIDTH) - 2)
    lines += [*([[]] if lines else []), *_commands(lead, rows, layout)]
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


def table_lines(features: Mapping[str, FeatureState], layout: Layout) -> list[Line]:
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


def _without_choices(finding: Finding) -> Finding:
    return finding._replace(notes=tuple(note for note in finding.notes if not isinstance(note, Choice)))


def report_lines(report: Report, layout: Layout) -> list[Line]:
    lines = [*hanging(("", ""), shorten_home(heading(report), layout.home), layout.width, "bold", indent=2), []]
    return [*lines, *table_lines(report.features, layout), [], *answer_lines(report, layout)]


def answer_lines(report: Report, layout: Layout) -> list[Line]:
    """The findings, and what to do next."""
    lines: list[Line] = []
    if fix := report.fix or report.after_install:
        errors = [finding for finding in report.findings if finding.severity == "error"]
        shown = (_without_choices(finding) if finding in errors else finding for finding in report.findings)
        lines += [line for finding in shown for line in finding_lines(finding, layout, report.shell)]
        return [*lines, [], *fix_lines(fix, layout, report.shell, report.preparations, errors)]
    lines += findings_lines(report.findings, layout, report.shell)
    if report.has_errors and (first := [step.command for step in report.preparations if not step.optional]):
        return lines + _commands(f"Run {'these' if first[1:] else 'this'}, then rerun cmake-doctor:", first, layout)
    if report.has_errors and report.next_call:
        call = shell.join(report.next_call, report.shell)
        return lines + _commands("These files alone give no command. To look for one, run:", [call], layout)
    return [*lines, [(verdict(report), "bold" if report.has_errors else "green")]]
