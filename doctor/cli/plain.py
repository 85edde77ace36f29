"""A diagnosis from the command line. Its commonest calls do without typer, whose import is a third of their time."""

import os
from enum import Enum

from doctor.cli.output import show
from doctor.model.request import Request

COMMANDS = ("diagnose", "fix", "why", "probe", "explain", "diff")
"""Each is the function of that name in the module of that name, beside this one."""
COMPLETION_VARIABLE = "_CMAKE_DOCTOR_COMPLETE"


def _parted(text: str) -> list[str]:
    names, equals, value = text.partition("=")
    *others, last = [name.strip() for name in names.split(",") if name.strip()] or [""]
    return [*others, last + equals + value]


def request(
    path: str,
    want: list[str] | None,
    gpu: list[str] | None,
    driver: str | None,
    search: list[str] | None,
    shell: Enum | None = None,
) -> Request:
    """A comma in a value stays, and no shell expands the ~ of --search=~/sdk."""
    wishes = [wish for text in want or () for wish in _parted(text)]
    cards, places = [card for text in gpu or () for card in _parted(text)], list(map(os.path.expanduser, search or ()))
    return Request(path, wishes, cards, driver, places, shell.value if shell else None)


def diagnose(asked: Request, as_json: bool, as_markdown: bool = False, verbose: bool = False) -> int:
    from doctor.diagnosis import examine
    from doctor.render.json import report_json
    from doctor.render.text import report_lines

    report = examine.diagnose(asked)
    show(lambda layout: report_lines(report, layout), lambda: report_json(report), as_json, as_markdown, verbose)
    return int(report.has_errors)


def run_if_plain(arguments: list[str]) -> int | None:
    """Takes [PATH] [--want NAME]... [--json], and leaves all else to typer."""
    words = [word for word in arguments if word != "--json"]
    path = words.pop(0) if len(words) % 2 else "."
    options, wants = words[::2], words[1::2]
    is_plain = set(options) <= {"--want"} and not any(word.startswith("-") for word in (path, *wants))
    if not is_plain or path in COMMANDS or COMPLETION_VARIABLE in os.environ:
        return None
    return diagnose(request(path, wants, None, None, None), "--json" in arguments)
