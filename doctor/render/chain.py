"""What replay concludes: findings with their causes as a tree, and what --apply changed."""

from collections.abc import Iterator, Sequence

from doctor.fix.shell import command_lines
from doctor.model import ids
from doctor.model.report import Fix, Report, Shell
from doctor.render.json import Json, report_json
from doctor.render.lines import Line, hanging, shorten_home, visible
from doctor.render.text import Layout, finding_lines, fix_lines, heading, report_lines
from doctor.replay.apply import Applied
from doctor.replay.chain import Answer, Chain
from doctor.replay.slicing.cause import Cause

_MOST_CHANGES = 20


def _tree(causes: Sequence[Cause], margin: str, layout: Layout) -> Iterator[Line]:
    """In ASCII, so that it survives any terminal and any bug tracker."""
    for position, cause in enumerate(causes, 1):
        last = position == len(causes)
        below = margin + ("   " if last else "|  ")
        place = f"{cause.file}:{cause.line}" if cause.file and cause.line else cause.file
        text = shorten_home(cause.text + (f" ({place})" if place else ""), layout.home)
        width = layout.width and max(layout.width, len(below) + 40)
        first, *rest = hanging(
            (margin + ("`- " if last else "|- "), "dim"), text, width, "" if cause.causes else "bold"
        )
        yield first
        yield from ([(below, "dim"), (visible(row[0][0].lstrip()), row[0][1])] for row in rest)
        yield from _tree(cause.causes, below, layout)


def chain_lines(chain: Chain, layout: Layout, dialect: Shell = "sh") -> list[Line]:
    if not chain.causes:
        return finding_lines(chain.finding, layout, dialect)
    title = finding_lines(chain.finding._replace(because=(), notes=(), help="", overrides=()), layout, dialect)
    rest = finding_lines(chain.finding._replace(because=()), layout, dialect)[len(title) :]
    return [*title, *_tree(chain.causes, "  ", layout), *rest]


def answer_lines(answer: Answer, layout: Layout) -> list[Line]:
    report = answer.report
    lines = hanging(("", ""), shorten_home(heading(report), layout.home), layout.width, "bold", indent=2)
    for chain in answer.chains:
        lines += [[], *chain_lines(chain, layout, report.shell)]
    return [*lines, [], *fix_lines(report.fix, layout, report.shell)] if report.fix else lines


def _cause_json(cause: Cause) -> Json:
    return {"text": cause.text, "file": cause.file, "line": cause.line, "causes": list(map(_cause_json, cause.causes))}


def answer_json(answer: Answer) -> Json:
    fields = report_json(answer.report)
    for finding, chain in zip(fields["findings"], answer.chains, strict=True):
        finding["chain"] = list(map(_cause_json, chain.causes))
    return fields | {"flag": {"name": answer.name, "cached": answer.cached, "effective": answer.effective}}


def reasons_lines(report: Report, chains: Sequence[Chain], layout: Layout) -> list[Line]:
    """Why `fix` has no command: the errors, and how far replay got."""
    replayed = [chain.finding for chain in chains]
    telling = (one for one in report.findings if one.severity == "error" or one.id == ids.SOURCE_UNWRITABLE)
    own = [Chain(finding) for finding in telling if finding not in replayed]
    return [line for chain in (*own, *chains) for line in (*chain_lines(chain, layout, report.shell), [])]


def applied_lines(applied: Applied, fix: Fix, layout: Layout) -> list[Line]:
    lines: list[Line] = [[("Ran this:", "bold")], []]
    lines += [[("  " + row, "green")] for row in command_lines(fix.argv, fix.env, applied.report.shell)]
    asked = {edit.name for edit in fix.edits}
    changes = sorted(applied.changes, key=lambda change: (change.name not in asked, change.before is None))
    lines += [
        [],
        [("Changed in the cache:" if changes else "The cache is as it was.", "bold")],
        *([[]] if changes else []),
    ]
    for name, *values in changes[:_MOST_CHANGES]:
        before, after = ("(absent)" if value is None else value or "(empty)" for value in values)
        lines.append([(shorten_home(f"  {name}: {before} -> {after}", layout.home), "")])
    if len(changes) > _MOST_CHANGES:
        lines.append([(f"  and {len(changes) - _MOST_CHANGES} more", "dim")])
    if applied.backup:
        lines += [[], [(shorten_home(f"The old cache is kept as {applied.backup}", layout.home), "")]]
    return [*lines, [], *report_lines(applied.report, layout)]


def applied_json(applied: Applied, fix: Fix) -> Json:
    changes = [change._asdict() for change in applied.changes]
    return report_json(applied.report._replace(fix=fix)) | {"applied": {"backup": applied.backup, "changes": changes}}
