"""An explanation as JSON, and as lines for a terminal that say first whether it is the build at all."""

from doctor.fix import shell
from doctor.logs.explanation import Explanation
from doctor.model.features import LABELS
from doctor.model.report import Report
from doctor.model.words import listed
from doctor.render.json import SCHEMA, Json, finding_json, fix_json, report_json, steps_json
from doctor.render.lines import Line, hanging, visible
from doctor.render.text import Layout, answer_lines, findings_lines, fix_lines, table_lines


def explanation_lines(explanation: Explanation, layout: Layout) -> list[Line]:
    def prose(text: str, style: str = "") -> list[Line]:
        return hanging(("", ""), text, layout.width, style)

    quoted: list[Line] = [
        [(f"  line {number}: ", "dim"), (visible(text.expandtabs()), "")] for number, text in explanation.error_lines
    ]
    parts = [prose(_verdict(explanation), "bold"), quoted]
    if hint := explanation.undecided:
        rows = (*(("cause", note) for note in hint.notes), ("help", hint.help))
        parts.append([line for label, text in rows for line in hanging((f"  {label:<9}", "dim"), text, layout.width)])
    if _shows_features(explanation):
        parts.append(table_lines(explanation.features, layout))
    parts += [prose(note) for note in explanation.notes]
    if explanation.match == "none" and explanation.error_lines and explanation.findings:
        parts.append(prose("The build has these faults, which may or may not be the cause:"))
    if report := _with_steps(explanation):
        parts.append(answer_lines(report._replace(findings=explanation.findings), layout))
    else:
        parts.append(findings_lines(explanation.findings, layout, explanation.shell)[:-1])
        parts.append(fix_lines(explanation.fix, layout, explanation.shell) if explanation.fix else [])
    if explanation.turn_on:
        flags: Line = [("  " + shell.join(explanation.turn_on, explanation.shell), "green")]
        parts += [prose("To turn on what is off, configure with:"), [flags]]
    return [line for part in parts if part for line in (*part, [])][:-1]


def _shows_features(explanation: Explanation) -> bool:
    return any(feature.state != "unknown" for feature in explanation.features.values())


def _with_steps(explanation: Explanation) -> Report | None:
    """The build's diagnosis, where its steps are also the answer to the log."""
    report = explanation.diagnosis
    return report if report and report.has_errors and explanation.fix == report.fix else None


def _verdict(explanation: Explanation) -> str:
    if explanation.match == "none" and explanation.error_lines and not explanation.undecided:
        return "Not recognised. The likeliest error lines:"
    if explanation.undecided:
        return f"This may or may not be the build: {explanation.undecided.title}."
    if explanation.findings:
        probably = "probably " * (explanation.match == "loose")
        if not explanation.build_problem:
            return f"This is {probably}not a build problem."
        if explanation.findings[0].severity == "warning":
            return "The build may not be what you asked for."
        return f"This is {probably}a build problem."
    if off := [LABELS[name] for name, feature in explanation.features.items() if feature.state == "off"]:
        return f"The log shows no error, but the build is without {listed(off)}."
    if _shows_features(explanation):
        return "The log shows no error, and no GPU feature that is off."
    if explanation.passed:
        return (
            "No error: the configure or build in this log passed. The log does not show which GPU features are on; "
            "run cmake-doctor in the build directory to see."
        )
    return "Not recognised: no line looks like an error. Errors go to stderr, so capture them with 2>&1."


def explanation_json(explanation: Explanation) -> Json:
    hint, report = explanation.undecided, _with_steps(explanation)
    return {
        "schema": SCHEMA,
        "build_problem": explanation.build_problem,
        "passed": explanation.passed,
        "log_project": explanation.project,
        "build_dir": explanation.diagnosis.build_dir if explanation.diagnosis else None,
        "match": explanation.match,
        "features": {name: feature._asdict() for name, feature in explanation.features.items()},
        "turn_on": list(explanation.turn_on),
        "findings": [finding_json(finding, explanation.shell) for finding in explanation.findings],
        "error_lines": [line._asdict() for line in explanation.error_lines],
        "undecided": {"title": hint.title, "causes": list(hint.notes), "help": hint.help} if hint else None,
        "notes": list(explanation.notes),
        "fix": fix_json(explanation.fix, explanation.shell),
        "steps": report_json(report)["steps"] if report else steps_json((), explanation.fix, explanation.shell),
    }
