"""One pass over a log that keeps the first few matches of each pattern, and where the log last passed or failed."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from doctor.logs.cleaning import clean, without_progress
from doctor.logs.patterns import REACH, Haystack

_TAIL = 200_000
_MATCHES_KEPT = 40
_LINE_REACH = 200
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


class Scan(NamedTuple):
    hits: Mapping[str, list[Hit]]
    """By pattern."""
    milestones: Mapping[str, int]
    """The last line of each kind in `_MILESTONES`; 0 for none."""
    tail: tuple[_Stretch, ...]
    """The end of the log."""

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


def scan(blocks: Iterable[str], patterns: Iterable[str]) -> Scan:
    hits: dict[str, list[Hit]] = {pattern: [] for pattern in patterns}
    milestones = dict.fromkeys(_MILESTONES, 0)
    # The first block's progress lines are kept: their paths show the project.
    texts = (without_progress(text) if index else text for index, text in enumerate(map(clean, blocks)))
    # Two, because the last may be only a few lines.
    tail: deque[_Stretch] = deque(maxlen=2)
    for stretch in _overlapping(texts):
        _collect(hits, stretch)
        tail.append(stretch)
        text, start, end, first_line = stretch
        for kind, signs in _MILESTONES.items():
            starts = (match.start() for sign in signs for match in re.finditer(sign, text))
            if (last := max((at for at in starts if start <= at < end), default=-1)) >= 0:
                milestones[kind] = first_line + text.count("\n", 0, last)
    return Scan(hits, milestones, tuple(tail))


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
    return Hit(pattern, line, values, (before + after).strip(), nearby, line + text.count("\n", start, end - 1))
