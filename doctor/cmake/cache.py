"""CMakeCache.txt, read as CMake reads it, and as far as possible when it is damaged."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from doctor.model.report import Evidence
from doctor.reading import split_lines
from probes.versions import version_key

FILE_NAME = "CMakeCache.txt"
HEADER = "# This is the CMakeCache file."
INTERNAL_HEADING = "# INTERNAL cache entries"
MERGE_MARKERS = ("<<<<<<<", ">>>>>>>")
BLANKS = " \t\r\ufeff\xa0"
TYPES = ("BOOL", "PATH", "FILEPATH", "STRING", "INTERNAL", "STATIC", "UNINITIALIZED")
Damage = Literal["merge-markers", "truncated", "unfinished", "garbled", "listing"]

_PROPERTIES = ("-ADVANCED", "-MODIFIED", "-STRINGS")
_FALSE = frozenset(("", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"))
_TRUE = frozenset(("1", "ON", "YES", "TRUE", "Y"))
_GIVEN_HELP = ("No help, variable specified on the command line", "Initial search prefix(es)", "Global default for the")
_DECLARED_BY_CMAKE = (
    r"Flags used by|Libraries linked by default|Enable/Disable |If this value is on|If set, runtime paths"
    r"|Choose the type of build|Semicolon separated list of supported|Install path prefix"
    r"|\w+ (?:compiler|architectures)$|Build architectures for|Minimum \w+(?: X)? version to target"
    r"|The product will be built|Convert GNU import \S+ to"
)
"""How the help begins of the CMAKE_ entries that CMake makes unasked."""


def is_not_found(value: str) -> bool:
    return value == "NOTFOUND" or value.endswith("-NOTFOUND")


def is_true(value: str) -> bool:
    """What if(VARIABLE) makes of the value."""
    return value.upper() not in _FALSE and not value.endswith("-NOTFOUND")


def is_boolean(value: str) -> bool:
    return bool(value) and (value.upper() in _TRUE or value.upper() in _FALSE)


def same_value(one: str, other: str) -> bool:
    return is_true(one) == is_true(other) if is_boolean(one) and is_boolean(other) else one == other


class Entry(NamedTuple):
    name: str
    type: str
    value: str
    help: str = ""
    line: int = 0

    @property
    def undeclared(self) -> bool:
        """Given with -D and no type, and no run so far has declared it. It may still be read."""
        return self.type == "UNINITIALIZED"


class Cache:
    def __init__(
        self,
        entries: dict[str, Entry],
        properties: dict[str, str] | None = None,
        damage: Damage | None = None,
        damage_line: int | None = None,
        pristine: bool = True,
    ) -> None:
        """`pristine` says that every line has a form in which CMake writes it."""
        self.pristine = pristine
        self.entries = entries
        self.properties = properties or {}
        self.damage = damage
        self.damage_line = damage_line

    def __contains__(self, name: str) -> bool:
        return name in self.entries

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries.values())

    @property
    def whole(self) -> bool:
        """Only in a whole cache does the absence of an entry mean anything."""
        return self.damage in (None, "merge-markers")

    def get(self, name: str) -> Entry | None:
        return self.entries.get(name)

    def value(self, name: str, default: str = "") -> str:
        entry = self.entries.get(name)
        return entry.value if entry else default

    def declares(self, name: str) -> bool:
        return name in self.entries and not self.entries[name].undeclared

    def from_command_line(self, name: str) -> bool:
        """Given with -D or by a preset, as far as that shows: an entry that is declared later gets other help.

        From 4.4 on, CMake's own variables get a line of its manual as help. A CMAKE_ entry that a project declares
        cannot be told from those, and counts as given.
        """
        entry = self.entries.get(name)
        if entry is None or entry.type in ("INTERNAL", "STATIC"):
            return False
        if entry.undeclared or entry.help.startswith(_GIVEN_HELP):
            return True
        version = version_key(".".join(self.value(f"CMAKE_CACHE_{part}_VERSION") for part in ("MAJOR", "MINOR")))
        is_found = entry.type in ("FILEPATH", "PATH") and self.is_advanced(name)
        documented = version >= (4, 4) and name.startswith("CMAKE_") and bool(entry.help)
        return documented and not is_found and not re.match(_DECLARED_BY_CMAKE, entry.help)

    def is_on(self, name: str) -> bool:
        return is_true(self.value(name))

    def is_advanced(self, name: str) -> bool:
        return is_true(self.properties.get(f"{name}-ADVANCED", ""))

    def not_found(self, name: str) -> bool:
        return is_not_found(self.value(name))

    def found(self, *names: str) -> str | None:
        """The first of these entries that holds a result."""
        return next((value for value in map(self.value, names) if value and not is_not_found(value)), None)

    def items(self, name: str) -> list[str]:
        return [item for item in self.value(name).split(";") if item]

    def cite(self, name: str, text: str | None = None) -> Evidence:
        entry = self.entries.get(name)
        if entry is None:
            return Evidence(text or f"{name} is not in the cache", FILE_NAME)
        shown = "NOTFOUND" if is_not_found(entry.value) else entry.value or "empty"
        return Evidence(text or f"{name} is {shown} in the cache", FILE_NAME, entry.line)

    def cite_failed(self, names: Sequence[str]) -> Evidence:
        listed = f"{', '.join(names[:-1])} and {names[-1]} are" if names[1:] else f"{names[0]} is"
        return self.cite(names[0], f"{listed} NOTFOUND in the cache")


def _split(line: str) -> tuple[str, str | None, str] | None:
    """Name, type and value; the type is None where the line has none."""
    if line[0] == '"' and (quoted := re.match(r'"([^"]*)"(?=:)|"([^":]*)"(?==)', line)):
        name, (head, equals, value) = quoted[0][1:-1], line[quoted.end() :].partition("=")
        colon, kind = head[:1], head[1:]
    else:
        head, equals, value = line.partition("=")
        name, colon, kind = head.partition(":")
    if not equals:
        return None
    if len(value) >= 2 and value[0] == value[-1] == "'":
        value = value[1:-1]
    return name, kind if colon else None, value


def _stops_short(entries: dict[str, Entry], properties: dict[str, str], last_name: str) -> bool:
    """The internal section is sorted, so an entry that sorts after its last line and belongs there suggests a cut.

    A file that was found is marked as advanced there, and options that depend on others are hidden there.
    From `_` on come only the private notes of modules.
    """
    family = last_name.partition("_")[0] + "_"
    later = (entry for entry in entries.values() if entry.name > last_name)
    expected = (entry.type == "FILEPATH" or (entry.type == "BOOL" and entry.name.startswith(family)) for entry in later)
    return bool(properties) and last_name < "_" and any(expected)


def _damage(entries: dict[str, Entry], ends_early: bool, text: str) -> Damage | None:
    if "CMAKE_ROOT" in entries and "CMAKE_HOME_DIRECTORY" in entries and not ends_early:
        return None
    hides_types = not any(entry.type in ("INTERNAL", "STATIC") for entry in entries.values())
    return "listing" if "-- Cache values" in text or (hides_types and "EXTERNAL cache" not in text) else "truncated"


def parse_cache(text: str) -> Cache | None:
    """None when the text is not a cache."""
    entries: dict[str, Entry] = {}
    properties: dict[str, str] = {}
    help_text = last_internal = ""
    typed = last_typed = 0
    first_marker = None
    pristine = text.rfind(HEADER) == 0
    lines = split_lines(text)
    for number, raw in enumerate(lines, 1):
        line = raw.partition("\0")[0].strip(BLANKS)
        if not line or line[0] == "#":
            continue
        if line.startswith("//"):
            help_text += "\n" + line[4:] if line.startswith("//\\n") else line[2:]
            continue
        if line.startswith(MERGE_MARKERS):
            first_marker = first_marker or number
            continue
        name, kind, value = _split(line) or ("", None, "")
        if kind in TYPES:
            typed, last_typed = typed + 1, number
        else:
            pristine = False
            if not (name and (line[0] == '"' or re.fullmatch(r"[\w.+-]+", name)) and (kind is None or kind.isalpha())):
                continue
            kind = "STRING" if kind else "UNINITIALIZED"
        if kind == "INTERNAL":
            last_internal = max(last_internal, name)
        if kind == "INTERNAL" and name.endswith(_PROPERTIES):
            properties[name] = value
        else:
            entries[name] = Entry(name, str(kind), value, help_text, number)
        help_text = ""
    if typed < 3 and not (typed and HEADER in text):
        return None
    damage = "merge-markers" if first_marker else _damage(entries, bool(help_text), text)
    # CMake ends the file with an empty line, the only one in the internal section. Pasting often drops it.
    closed = any(not line.strip(BLANKS) for line in lines[last_typed:-1])
    if not damage and not closed and _stops_short(entries, properties, last_internal):
        damage = "unfinished"
    if damage in ("truncated", "unfinished") and entries and next(reversed(entries.values())).line == len(lines):
        entries.popitem()  # Its value may be cut short.
    return Cache(entries, properties, damage, first_marker, pristine)
