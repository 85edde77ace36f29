"""A cache that went through a terminal, a mail or a log: its lines as CMake wrote them, and nothing else."""

import re
import unicodedata
from collections import Counter

from doctor.cmake.cache import BLANKS, HEADER, INTERNAL_HEADING, MERGE_MARKERS, TYPES, Cache, parse_cache
from doctor.model.errors import DoctorError
from doctor.reading import split_lines

_TYPED = re.compile(f":({'|'.join(TYPES)})=")
_ENTRY = re.compile(rf'("[^"]*"|(?![-+<>])(?:[^:= ]| (?!-D))+):({"|".join(TYPES)})=')
_UNTYPED = re.compile(r"\w[\w.+-]*(?::[A-Za-z]+)?=")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_SKIPPED = "#"
"""Stands for a line that was taken out, so that the others keep their numbers."""
_LONGEST_PREFIX = 200
_LINES_SAMPLED = 500
_NARROWEST_TERMINAL = 30


def _prefix_pattern(lines: list[str]) -> re.Pattern[str]:
    """What most entries have before their name, with any numbers in it: `cat -n`, a quote mark, a timestamp."""
    shapes: Counter[str] = Counter()
    for line in lines:
        if typed := _TYPED.search(line, 0, _LONGEST_PREFIX):
            prefix = re.sub(r"[A-Za-z_][\w.+-]*$", "", line[: typed.start()])
            shapes[re.sub(r" *\d+", "0", prefix)] += 1
            if shapes.total() == _LINES_SAMPLED:
                break
    shape = max(shapes, key=shapes.__getitem__, default="")
    marks = shape.rstrip()
    pattern = re.escape(marks).replace("0", r" *\d+")
    return re.compile(rf"{pattern}(?:{re.escape(shape[len(marks) :])}|\s*$)")


def _without(prefix: re.Pattern[str], line: str) -> str:
    return line[found.end() :] if (found := prefix.match(line)) else line


def _is_cache_line(line: str) -> bool:
    line = line.strip(BLANKS)
    return not line or line.startswith(("#", "//", "=======", *MERGE_MARKERS)) or bool(_ENTRY.match(line))


def _columns(line: str) -> int:
    wide = 0 if line.isascii() else sum(unicodedata.east_asian_width(letter) in "WF" for letter in line)
    return len(line.expandtabs()) + wide


def _wrap_width(lines: list[str], bare: list[str]) -> int | None:
    """The column at which a terminal broke the lines: none is longer, and most fragments follow one that long."""
    typed = [at for at, line in enumerate(lines) if _TYPED.search(line)]
    body = range(typed[0], typed[-1] + 1) if typed else range(0)
    broken = [_columns(lines[at - 1]) for at in body[1:] if not _is_cache_line(bare[at])]
    if not broken:
        return None
    width = max(_columns(lines[at]) for at in body)
    return width if width >= _NARROWEST_TERMINAL and 2 * broken.count(width) > len(broken) else None


def _unwrapped(lines: list[str], prefix: re.Pattern[str]) -> list[str]:
    """The lines without their prefix, and joined where a terminal broke them."""
    bare = [_without(prefix, line) for line in lines]
    if not (width := _wrap_width(lines, bare)):
        return bare
    # A terminal that wraps numbered lines leaves the fragments unnumbered; a mail quotes the fragments too.
    marks = [len(found[0].rstrip()) if (found := prefix.match(line)) else -1 for line in lines]
    quoted = all(marks[at] >= 0 for at in range(1, len(lines)) if _columns(lines[at - 1]) == width and lines[at])
    joined, parts, first = [], [bare[0]], 0
    for at in range(1, len(lines)):
        room = width - _columns(lines[at - 1])
        # A long name is itself broken, so it takes the next line to tell that an entry starts here.
        ahead = bare[at] + "".join(bare[at + 1 : at + 2] if _columns(lines[at]) == width else ())
        # Line numbers never get shorter, so a fragment that is only digits is none.
        starts = marks[at] >= max(marks[first], 0) and (_is_cache_line(bare[at]) or _starts_entry(ahead))
        part = bare[at] if quoted else lines[at]
        if part.strip() and room in (0, 1, 2) and not (starts and _is_cache_line("".join(parts[:4]))):
            parts.append(" " * room + part)  # Copying drops spaces in the last columns.
            joined.append(_SKIPPED)
        else:
            joined.append("".join(parts))
            parts, first = [bare[at]], at
    return [*joined, "".join(parts)]


def _starts_entry(text: str) -> bool:
    return bool((entry := _ENTRY.match(text)) and re.fullmatch(r"[\w.+-]+", entry[1]))


def _own_lines(lines: list[str]) -> tuple[list[str], int | None]:
    """The cache without the words around it, and the number of the first line inside it that is not its own."""
    start = next((at for at, line in enumerate(lines) if line.startswith(HEADER)), None)
    if start is None:
        start = next((at for at, line in enumerate(lines) if line.startswith("//") or _ENTRY.match(line)), 0)
    kept = [line if line.startswith(MERGE_MARKERS) else f"{_SKIPPED} {line}" for line in lines[:start]]
    names: set[str] = set()
    strays: list[int] = []
    internal, last_entry = False, -1
    for at, line in enumerate(lines[start:], start):
        internal = internal or line.startswith(INTERNAL_HEADING)
        if entry := _ENTRY.match(line):
            # After words, the cache goes on only with entries that it has yet to give.
            own = not strays or (entry[1] not in names and (entry[2] == "INTERNAL" or not internal))
            names.add(entry[1])
            last_entry = at if own else last_entry
        else:
            # An entry typed in by hand may lack its type. One that stands among words is an environment variable.
            edited = not strays and not internal and last_entry != at - 1 and _UNTYPED.match(line)
            own = _is_cache_line(line) or bool(edited)
        kept.append(line if own else _SKIPPED)
        strays += [] if own else [at]
    end = next((at for at in range(last_entry + 1, len(lines)) if not _is_own_ending(lines[at])), None)
    inside = [at for at in strays if at < last_entry]
    for at in inside:
        if _ENTRY.match(kept[at - 1]):
            kept[at - 1] = _SKIPPED  # The stray line may be the rest of its value.
    return kept if end is None else [*kept[:end], ""], inside[0] + 1 if inside else None


def _is_own_ending(line: str) -> bool:
    return _is_cache_line(line) and not _ENTRY.match(line)


def parse_pasted(text: str, name: str) -> Cache | None:
    """None when the text holds no cache."""
    lines = [line.rstrip("\r") for line in split_lines(_COLOUR.sub("", text))]
    lines = [line.strip(BLANKS) for line in _unwrapped(lines, _prefix_pattern(lines))]
    merged = any(line.startswith(MERGE_MARKERS) for line in lines)
    if not merged and lines.count(INTERNAL_HEADING) > 1:
        raise DoctorError(f"{name} holds more than one cache: give one, or compare two files with `cmake-doctor diff`.")
    lines, stray = _own_lines(lines)
    cache = parse_cache("\n".join(lines))
    if cache and stray and cache.damage in (None, "unfinished"):
        cache.damage, cache.damage_line = "garbled", stray
    return cache
