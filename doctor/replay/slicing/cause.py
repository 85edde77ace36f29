"""A tree of causes, and the changes that its leaves suggest."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import Literal, NamedTuple

_MOST_PLANS = 8
_OTHER_SOURCE = re.compile(r"(?i)SYSTEM|BUNDLE|EXTERNAL|INTERNAL|VENDOR|BUILTIN|EMBED|OWN_|LOCAL")


class Search(NamedTuple):
    kind: Literal["library", "path", "file", "program", "package", "pkg-config", "subdirectory"]
    variable: str
    names: tuple[str, ...]
    places: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    default_places: bool = True
    package: str = ""
    """The find_package() that it is part of."""


class Lead(NamedTuple):
    """Something to try. Nothing says yet that it works."""

    kind: Literal[
        "set", "clear", "export", "bind", "root", "toolkit", "host", "hip", "cmake", "architectures", "prefixes"
    ]
    name: str = ""
    value: str = ""
    search: Search | None = None
    standing: Literal["default", "chosen", "undeclared"] = "default"
    """Of the value that it would replace."""


class Cause(NamedTuple):
    text: str = ""
    """Empty for a node that only groups its causes."""
    file: str | None = None
    line: int | None = None
    causes: "tuple[Cause, ...]" = ()
    any_of: bool = False
    """Removing one of its causes, or following its lead, is enough."""
    lead: Lead | None = None
    fixed: bool = False
    """No argument to CMake can change it."""
    open: bool = False
    """The trail ends here without reaching a root."""
    quiet: bool = False
    """It offers leads, and would only distract in an explanation."""
    unset: str = ""
    """The variable, where the cause is that nothing sets it."""


Leads = tuple[Lead, ...]


def group(causes: Iterable[Cause | None], any_of: bool = False) -> Cause | None:
    present = tuple(dict.fromkeys(filter(None, causes)))
    return Cause(causes=present, any_of=any_of) if len(present) > 1 else next(iter(present), None)


def present(*causes: Cause | None) -> tuple[Cause, ...]:
    return tuple(dict.fromkeys(filter(None, causes)))


def walk(cause: Cause) -> Iterator[Cause]:
    yield cause
    for child in cause.causes:
        yield from walk(child)


def is_fixed(cause: Cause) -> bool:
    if cause.fixed or cause.lead or not cause.causes:
        return cause.fixed
    return (all if cause.any_of else any)(map(is_fixed, cause.causes))


def _only_skips_the_cause(lead: Lead) -> bool:
    """An option far from a cause removes it by leaving out the code around it, unless it chooses another source."""
    gives_up = lead.value == "OFF" and lead.standing == "default"
    is_far = lead.standing == "undeclared" or not (gives_up or _OTHER_SOURCE.search(lead.name))
    return lead.kind in ("set", "export") and is_far


def plans(cause: Cause, quiet: bool = False) -> list[Leads]:
    """The sets of leads that might each remove a cause, the nearest first."""
    if is_fixed(cause):
        return []
    quiet |= cause.quiet
    choices = [found for child in cause.causes if (found := plans(child, quiet))]
    if cause.lead and not (quiet and _only_skips_the_cause(cause.lead)):
        choices.append([(cause.lead,)])
    combined = product(*choices) if choices and not cause.any_of else ((plan,) for ways in choices for plan in ways)
    merged = (tuple(dict.fromkeys(lead for plan in parts for lead in plan)) for parts in combined)
    return list(dict.fromkeys(islice(merged, _MOST_PLANS)))


def for_reading(cause: Cause, seen: set[tuple[str, str | None, int | None]] | None = None) -> list[Cause]:
    """The tree without groups and quiet parts, and with each thing said once."""
    seen = set() if seen is None else seen
    if cause.quiet or (cause.text and cause[:3] in seen):
        return []
    seen.add(cause[:3])
    causes = [shown for child in cause.causes for shown in for_reading(child, seen)]
    return [cause._replace(causes=tuple(causes))] if cause.text else causes
