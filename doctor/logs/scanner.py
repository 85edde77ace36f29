"""One pass over a log that keeps the first few matches of each pattern, and where the log last passed or failed."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from doctor.logs.cleaning import as_shown, clean, without_progress
from doctor.logs.patterns import REACH, Haystack

_TAIL = 200_000
_MATCHES_KEPT = 40
_LINE_REACH = 200
_LONGEST_QUOTE = 1000
QUOTED_LINES = 12
# CMake indents a message under its heading, and a paste may lose the indent.
_MESSAGE_SO_FAR = re.compile(r"[^\n]*:\n[^\n]*(?:\n+  [^\n]*)*")
_ANOTHER_MESSAGE = re.compile(r"CMake Error|Call Stack|\n\s*-- \w|[Ee]rror\b\s?:")
_Stretch = tuple[str, int, int, int]

# Matched as they are, and all the way through, because the last one counts. Each starts with a literal, for speed.
_MILESTONES = {
    "passed": (
        r"\[100%\] Built target",
        r"\[(\d{1,6})/\1\] (?:Linking|Install)",
        r"Successfully (?:built|installed) (?!.{0,2000}\n.{0,200}(?:build dependencies|Installing backend))",
        r"Install the project\.\.\.",
        r"Build succeeded\.",
        r"Finished processing dependencies for",
    ),
    "configured": (r"Build files have been written to",),
    "stopped": (
        r"make(?:\.exe)?: \*\*\* (?!Waiting)(?!.{0,300}\(ignored\))",
        r"ninja: (?:build stopped|error)",
        r"Configuring incomplete",
        r"Generate step failed",
        r"Build FAILED",
        r"Failed (?:building wheel|to build)",
        r"error: (?:subprocess-exited|command )",
    ),
    "step failed": (r"\]: \*\*\* (?!.{0,300}\(ignored\))", r"FAILED: ", r"CMake Error"),
}


class Hit(NamedTuple):
    pattern: str
    line: int
    values: Mapping[str, str]
    """What the pattern's named groups matched."""
    text: str
    """The line, or the part of a long one around the match."""
    nearby: str
    last_line: int
    in_warning: bool
    """It is part of the text of a CMake warning."""


class Scan(NamedTuple):
    hits: Mapping[str, list[Hit]]
    """By pattern."""
    milestones: Mapping[str, int]
    """The last line of each kind in `_MILESTONES`; 0 for none."""
    tail: tuple[_Stretch, ...]
    """The end of the log."""
    shown: Mapping[int, str]
    """Lines as the user has them, from each match that may be quoted on. Very long ones are left out."""

    def extended(self, patterns: Iterable[str]) -> "Scan":
        """With patterns that are too slow for all of a long log, looked for in its last `_TAIL` characters."""
        hits: dict[str, list[Hit]] = {pattern: [] for pattern in patterns if pattern not in self.hits}
        too_early = sum(end - start for _, start, end, _ in self.tail) - _TAIL
        for text, start, end, first_line in self.tail:
            if too_early < end - start:
                _collect(hits, (text, start + max(too_early, 0), end, first_line))
            too_early -= end - start
        return self._replace(hits={**self.hits, **hits})

    def matches(self, patterns: Iterable[str]) -> list[Hit]:
        return sorted((hit for pattern in patterns for hit in self.hits[pattern]), key=lambda hit: hit.line)

    @property
    def last_line(self) -> int:
        text, _, _, first_line = self.tail[-1]
        return first_line + text.rstrip().count("\n")

    @property
    def passed_at(self) -> int:
        """The line at which the last build in the log passed; 0 when it did not."""
        return self._unless_failed("passed")

    @property
    def survived_until(self) -> int:
        """Nothing before this line stopped the configure or the build."""
        return max(self.passed_at, self._unless_failed("configured"))

    def _unless_failed(self, kind: str) -> int:
        # Parallel jobs go on finishing targets after one has failed, so only a run after a full stop counts.
        line, stopped, step_failed = (self.milestones[name] for name in (kind, "stopped", "step failed"))
        return line if line > stopped >= step_failed else 0


def scan(blocks: Iterable[str], patterns: Iterable[str], quoted: Sequence[str] = ()) -> Scan:
    hits: dict[str, list[Hit]] = {pattern: [] for pattern in patterns}
    milestones = dict.fromkeys(_MILESTONES, 0)
    shown: dict[int, str] = {}
    looked_up: set[int] = set()
    # A stretch reaches into the block before it, and is searched once the block after it has been read.
    recent: deque[tuple[int, str]] = deque(maxlen=3)

    def texts() -> Iterator[str]:
        number = 1
        for index, block in enumerate(map(as_shown, blocks)):
            recent.append((number, block))
            number += block.count("\n")
            # The first block's progress lines are kept: their paths show the project.
            yield without_progress(clean(block)) if index else clean(block)

    # Two, because the last may be only a few lines.
    tail: deque[_Stretch] = deque(maxlen=2)
    for stretch in _overlapping(texts()):
        _collect(hits, stretch)
        if numbers := {hit.line for pattern in quoted for hit in hits[pattern]} - looked_up:
            shown.update(_lines_from(numbers, recent))
            looked_up |= numbers
        tail.append(stretch)
        text, start, end, first_line = stretch
        for kind, signs in _MILESTONES.items():
            starts = (match.start() for sign in signs for match in re.finditer(sign, text))
            if (last := max((at for at in starts if start <= at < end), default=-1)) >= 0:
                milestones[kind] = first_line + text.count("\n", 0, last)
    return Scan(hits, milestones, tuple(tail), shown)


def _lines_from(numbers: set[int], blocks: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    wanted = {number + step for number in numbers for step in range(QUOTED_LINES)}
    lines = (pair for first, block in blocks for pair in enumerate(block.split("\n"), first))
    return ((number, line) for number, line in lines if number in wanted and 0 < len(line) <= _LONGEST_QUOTE)


def _collect(hits: Mapping[str, list[Hit]], stretch: _Stretch) -> None:
    text, start, end, first_line = stretch
    haystack = Haystack(text)
    for pattern, kept in hits.items():
        matches = islice(haystack.find(pattern, start, end), _MATCHES_KEPT - len(kept))
        kept.extend(_hit(pattern, match, text, first_line) for match in matches)


def _overlapping(blocks: Iterable[str]) -> Iterator[_Stretch]:
    """Stretches of text, each with the range that is its own and its first line. The rest is context."""
    text, start, first_line = "", 0, 1
    for block in blocks:
        if len(text) > 4 * REACH:
            yield text, start, len(text) - REACH, first_line
            first_line += text.count("\n", 0, len(text) - 2 * REACH)
            text, start = text[-2 * REACH :], REACH
        text += block
    yield text, start, len(text), first_line


def _hit(pattern: str, match: re.Match[str], text: str, first_line: int) -> Hit:
    start, end = match.span()
    before = text[max(0, start - _LINE_REACH) : start].rpartition("\n")[2]
    after = text[start : start + 2 * _LINE_REACH].partition("\n")[0]
    values = {name: text[slice(*match.span(name))] for name, value in match.groupdict().items() if value}
    line = first_line + text.count("\n", 0, start)
    nearby = text[max(0, start - REACH // 3) : end + REACH // 2]
    _, heading, message = text[max(0, start - REACH) : start].rpartition("CMake Warning")
    in_warning = bool(heading and _MESSAGE_SO_FAR.fullmatch(message) and not _ANOTHER_MESSAGE.search(message + after))
    last_line = line + text.count("\n", start, end - 1)
    return Hit(pattern, line, values, (before + after).strip(), nearby, last_line, in_warning)
