"""An explanation as JSON, and as lines for a terminal that say first whether it is the build at all."""

from doctor.logs.explanation import Explanation
from doctor.render.json import SCHEMA, Json, finding_json, fix_json, steps_json
from doctor.render.lines import Line, hanging, visible
from doctor.render.text import Layout, findings_lines, fix_lines

_LONGEST_QUOTE = 240


def explanation_lines(explanation: Explanation, layout: Layout) -> list[Line]:
    lines = [*hanging(("", ""), _verdict(explanation), layout.width, "bold"), []]
    lines += findings_lines(explanation.findings, layout, explanation.shell)
    if explanation.error_lines and explanation.findings:
        lines += [[("Not recognised, and perhaps a result of that:", "bold")], []]
    for number, text in explanation.error_lines:
        quote = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
        lines.append([(f"  line {number}: ", "dim"), (visible(quote.replace("\t", " ")), "")])
    if hint := explanation.undecided:
        lines += [[]] if explanation.error_lines else []
        for label, text in (*(("cause", note) for note in hint.notes), ("help", hint.help)):
            lines += hanging((f"  {label:<9}", "dim"), text, layout.width)
    if explanation.fix:
        lines += fix_lines(explanation.fix, layout, explanation.shell)
    return lines if lines[-1] else lines[:-1]


def _verdict(explanation: Explanation) -> str:
    if explanation.findings:
        if not explanation.build_problem:
            return "This is not a build problem."
        if explanation.findings[0].severity == "warning":
            return "The build may not be what you asked for."
        return "This is a build problem."
    if explanation.undecided:
        return f"This may or may not be the build: {explanation.undecided.title}."
    if explanation.error_lines:
        return "Not recognised. The likeliest error lines:"
    if explanation.passed:
        return "No error: the configure or build in this log passed."
    return "Not recognised: no line looks like an error. Errors go to stderr, so capture them with 2>&1."


def explanation_json(explanation: Explanation) -> Json:
    hint = explanation.undecided
    return {
        "schema": SCHEMA,
        "build_problem": explanation.build_problem,
        "passed": explanation.passed,
        "log_project": explanation.project,
        "build_dir": explanation.build_dir,
        "findings": [finding_json(finding, explanation.shell) for finding in explanation.findings],
        "error_lines": [line._asdict() for line in explanation.error_lines],
        "undecided": {"title": hint.title, "causes": list(hint.notes), "help": hint.help} if hint else None,
        "fix": fix_json(explanation.fix, explanation.shell),
        "steps": steps_json((), explanation.fix, explanation.shell),
    }
