"""Settings in files that CMake never opens: a Makefile.config, a Windows build script."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from doctor.reading import split_lines


class Assignment(NamedTuple):
    name: str
    value: str
    line: int
    text: str


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    pending, start = "", 0
    for number, raw in enumerate([*split_lines(text), ""], 1):
        line = raw.strip(" \t\r\ufeff\xa0")
        start = start or number
        pending += line.removesuffix("\\") + " "
        if not line.endswith("\\"):
            yield start, pending.partition("#")[0].strip()
            pending, start = "", 0


def make_assignments(text: str) -> dict[str, Assignment]:
    """What the variables hold at the end. Conditional blocks are left out: they cannot be decided here."""
    found: dict[str, Assignment] = {}
    depth = 0
    for number, line in _logical_lines(text):
        depth += bool(re.match(r"ifn?(?:eq|def)\b", line)) - (line == "endif")
        match = re.fullmatch(r"(?:export\s+|override\s+)?(\w+)\s*(:{0,2}|\?|\+)=\s*(.*)", line)
        if depth > 0 or not match or (match[2] == "?" and match[1] in found):
            continue
        value = re.sub(r"\$[({](\w+)[)}]", lambda use: found[use[1]].value if use[1] in found else "", match[3])
        if match[2] == "+" and match[1] in found:
            value = f"{found[match[1]].value} {value}"
        found[match[1]] = Assignment(match[1], value[:10_000].strip("\"'"), number, line)
    return found


def cmd_assignments(text: str) -> list[Assignment]:
    """The defaults that a batch file gives its variables, in any branch, and its unconditional settings."""
    found = []
    depth = 0
    for number, raw in enumerate(split_lines(text), 1):
        line = raw.strip()
        match = re.fullmatch(r'(if not defined \w+ )?set "?(\w+)=([^"]*)"?', line, re.IGNORECASE)
        if match and (match[1] or depth <= 1):
            found.append(Assignment(match[2], match[3].strip(), number, f"{match[2]}={match[3]}"))
        elif not line.lower().startswith(("::", "rem ", "echo ")):
            depth += line.endswith("(") - line.startswith(")")
    return found
