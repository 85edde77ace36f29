"""A diagnosis as the JSON of doctor/schema.json. Fields may be added, never removed or changed."""

from collections.abc import Sequence
from typing import Any

from doctor.fix import shell
from doctor.model.report import Finding, Fix, Report, Shell, Step

SCHEMA = 1
Json = dict[str, Any]


def finding_json(finding: Finding, dialect: Shell = "sh") -> Json:
    fields: Json = {
        "id": finding.id,
        "severity": finding.severity,
        "title": finding.title,
        "because": [evidence._asdict() for evidence in finding.because],
        "notes": list(finding.notes),
        "help": f"{finding.help} {shell.join(finding.overrides, dialect)}".strip(),
        "overrides": list(finding.overrides),
    }
    return fields if finding.build_problem is None else fields | {"build_problem": finding.build_problem}


def fix_json(fix: Fix | None, dialect: Shell = "sh") -> Json | None:
    if fix is None:
        return None
    return {
        "argv": list(shell.runnable(fix)),
        "env": fix.environment({}),
        "placeholders": list(fix.placeholders),
        "verified": fix.verified,
        "command": shell.fix_line(fix, dialect),
        "notes": list(fix.notes),
        "alternatives": [
            {"label": other.label, "argv": list(other.argv), "env": dict(other.env)} for other in fix.alternatives
        ],
        "checks": [check._asdict() for check in fix.checks],
    }


def steps_json(preparations: Sequence[Step], fix: Fix | None, dialect: Shell = "sh") -> list[Json]:
    usable = fix if fix and fix.verified is not False else None
    return [step._asdict() for step in (*preparations, *shell.fix_steps(usable, dialect))]


def report_json(report: Report) -> Json:
    return {
        "schema": SCHEMA,
        "project": report.project._asdict(),
        "local": report.local,
        "build_dir": report.build_dir,
        "features": {name: feature._asdict() for name, feature in report.features.items()},
        "findings": [finding_json(finding, report.shell) for finding in report.findings],
        "fix": fix_json(report.fix, report.shell),
        "steps": steps_json(report.preparations, report.fix or report.after_install, report.shell),
    }
