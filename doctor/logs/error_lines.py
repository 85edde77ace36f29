"""The lines of a log that most look like its error, for when no signature knows it."""

import re
from collections.abc import Iterator

from doctor.logs.cleaning import clean
from doctor.logs.explanation import ErrorLine
from doctor.logs.scanner import QUOTED_LINES, Hit, Scan

_MOST_LINES = 5
# What a tool says about the fault comes before what its callers say about the tool.
_TIERS = (
    (
        r"error\s?: ",
        r"error (?:[A-Z]{1,3}\d{4}|#\d+)",
        r"Exception: ",
        r"CMake Error",
        r"fatal\s+: ",
        r"Check failed:",
        r"undefined reference to",
        r"multiple definition of",
        r"ld: cannot ",
        r"No rule to make target",
        r"Segmentation fault",
        r"terminate called",
        r"command not found",
    ),
    (r"make[\w.\[\]]*: \*\*\* (?!Waiting)", r"^FAILED: ", r"Aborted \(core", r"^\s*Killed$"),
)
ERROR_LINE_PATTERNS = tuple(pattern for tier in _TIERS for pattern in tier)
_HARMLESS = re.compile(r"^(?:--|except\b|raise\b)|\bwarning\b\s?:|\(ignored\)|(?:Retrying|dlerror)\b", re.IGNORECASE)
_AFTER_A_MESSAGE = re.compile(r"\s*(?:Call Stack|CMake (?:Warning|Error)|-- [A-Z])")
_ECHO = re.compile(
    r"collect2|exited-with-error|failed with exit|non-zero exit|Error compiling objects|linker command|"
    r"LNK1120|_generated_\S+\.cmake|\*\*\* \[|^FAILED: |Build failed"
)


def likeliest_errors(scan: Scan) -> list[Hit]:
    faults, stops = ([hit for hit in scan.matches(tier) if _counts(hit, scan)] for tier in _TIERS)
    chosen = [hit for hit in faults if not is_summary(hit)] or faults or stops
    distinct: dict[str, Hit] = {}
    for hit in chosen:
        distinct.setdefault(hit.text, hit)
    return list({hit.line: hit for hit in distinct.values()}.values())[:_MOST_LINES]


def quote(errors: list[Hit], scan: Scan) -> tuple[ErrorLine, ...]:
    """Each error with its message, in the user's own words."""
    lines = {line.line: line for hit in errors for line in _whole_message(hit, scan)}
    return tuple(sorted(lines.values()))


def _whole_message(hit: Hit, scan: Scan) -> Iterator[ErrorLine]:
    """After a heading comes its message: one line, and any more that are indented."""
    yield ErrorLine(hit.line, scan.shown.get(hit.line, hit.text).strip())
    if not hit.text.endswith(":"):
        return
    for number in range(hit.line + 1, hit.line + QUOTED_LINES):
        if text := clean(shown := scan.shown.get(number, "")).rstrip():
            if _AFTER_A_MESSAGE.match(text) or (number > hit.line + 1 and not text.startswith("  ")):
                return
            yield ErrorLine(number, shown.rstrip())


def is_summary(hit: Hit) -> bool:
    return bool(_ECHO.search(hit.text))


def _counts(hit: Hit, scan: Scan) -> bool:
    return hit.line > scan.survived_until and not hit.in_warning and not _HARMLESS.search(hit.text)
