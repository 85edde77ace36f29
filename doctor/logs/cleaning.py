"""Undoes what terminals, CI systems and locales do to a message. Every line keeps its number."""

import re

from doctor.logs.markup import without_markup
from doctor.logs.translations import to_english

# A pasted log has often lost the escape character, or shows it in one of these spellings.
_COLOUR = re.compile(
    r"(?:\x1b|\^\[|\\x1b|\\033|\\u001b|[\u241b\ufffd])\[[\d;?]{0,20}[A-Za-z]|\[[\d;]{1,20}m|\[[mK](?!\w{0,40}\])"
)
_HYPERLINK = re.compile(r"\x1b\][^\a\x1b\n]{0,500}(?:\a|\x1b\\)")
_PREFIXES = (
    r"(?:[^\t\n]{1,80}\t){2}(?=\d{4}-)",  # job and step of GitHub Actions
    r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} \d\d )?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?\]?:?",
    r"\#\d{1,4} \d{1,6}\.\d{1,3}|\d{1,5}\.\d{1,3}(?= )",  # Docker
    r"\[(?:rank|default)\d{1,5}\]:|\[\d{1,4},\d{1,5}\]<std(?:out|err)>:|\d{1,4}:(?= )",  # torchrun, mpirun, srun
    r"\(\w{0,40} ?pid=\d{1,8}[^)\n]{0,40}\)",  # Ray
    r"\d{1,4}>",  # MSBuild
    r"[\w.-]{1,40}[-_]\d{1,3} {1,20}\|",  # Docker Compose
    r"\[(?:cmake|CMake|build)\]|npm (?:ERR!|error)|[>\u2502]",
)
_PREFIX = re.compile(rf"\n(?: {{0,8}}(?:{'|'.join(_PREFIXES)})){{1,4}}")
_STARTS_A_LINE = re.compile(rf"{_PREFIX.pattern}|\n(?:-- |\[ *\d+[%/]|CMake |g?make[:\[]|collect2:|nvcc )")
_PROGRESS = re.compile(
    r"\n(?:\[[ \d%/]{1,15}\] Building \w+ object|-- (?:Installing:|Up-to-date:|Performing Test)) \S+(?=\n)"
)
_TYPOGRAPHY = {
    "\u2018": "'",
    "\u2019": "'",
    "\u201c": '"',
    "\u201d": '"',
    "\uff1a": ": ",
    "\xa0": " ",
    "\u0130": "I",
    "\xab": "'",
    "\xbb": "'",
}
_WRAP_WIDTHS = range(60, 251)
_LINES_THAT_SHOW_A_WIDTH = 3


def as_shown(block: str) -> str:
    """The words that the user saw, without colours and the terminal's line breaks."""
    if "\x1b]" in block:
        block = _HYPERLINK.sub("", block)
    if _may_have_colour(block):
        block = _COLOUR.sub("", block)
    return unwrap(block)


def clean(shown: str) -> str:
    block = _PREFIX.sub("\n", "\n" + shown)[1:]
    if not block.isascii():
        for fancy, plain in _TYPOGRAPHY.items():
            block = block.replace(fancy, plain)
        block = to_english(block)
    return without_markup(block)


def _may_have_colour(block: str) -> bool:
    return any(sign in block for sign in ("\x1b", "[0m", "[00m", "[m[", "[K"))


def without_progress(block: str) -> str:
    """Most of a long log says only which file is next."""
    return _PROGRESS.sub("\n", block)


def unwrap(block: str, *, on_suspicion: bool = False) -> str:
    """Joins lines that a terminal cut at its right edge, and leaves blank lines in their place.

    One long line may just as well end between two words, so it is joined only `on_suspicion`.
    """
    lines = block.split("\n")
    width = max(map(len, lines))
    if width not in _WRAP_WIDTHS:
        return block
    certain = len({line for line in lines if len(line) == width}) >= _LINES_THAT_SHOW_A_WIDTH
    if not certain and not on_suspicion:
        return block
    pieces: list[list[str]] = []
    was_cut = False
    for line in lines:
        if was_cut and not _STARTS_A_LINE.match("\n" + line) and (certain or not line.startswith("  ")):
            pieces[-1].append(line.removeprefix("  "))  # MSBuild indents the rest of a line.
        else:
            pieces.append([line])
        was_cut = len(line) == width
    return "\n".join("".join(parts) + "\n" * (len(parts) - 1) for parts in pieces)
