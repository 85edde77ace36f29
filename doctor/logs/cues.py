"""The plain text that every match of a pattern must contain. Looking for that is far cheaper than the pattern."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

Choice = tuple[str, ...]
"""Phrases, at least one of which is in every match."""

TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]])+\]|\(\?P[<=]\w+>?|\(\?(?:<?[=!]|:)|\{[\d,]+\}|[\w '/:,=-]+(?![?*+{])|.", re.S)
_ATOM = re.compile(r"\\.|\[(?:\\.|[^\]])+\]")
_INNERMOST_GROUP = re.compile(r"\([^()]*\)")
_PHRASE = re.compile(r"\{[\d,]+\}|([\w '/:,=-]{4,})(?![?*+{])")
_SHORTEST_PHRASE = 3
_MOST_SPELLINGS = 24


class _Part(NamedTuple):
    spellings: Choice = ()
    """Everything that the part can match; empty when that is too much to list."""
    choices: tuple[Choice, ...] = ()

    def required(self) -> tuple[Choice, ...]:
        phrases = tuple(text.strip() for text in self.spellings)
        return (phrases,) if phrases and _strength(phrases) >= _SHORTEST_PHRASE else self.choices


@cache
def cues(pattern: str) -> tuple[Choice, ...]:
    """In lower case, with the most telling first."""
    return tuple(sorted(_group(iter(TOKEN.findall(pattern))).required(), key=_strength, reverse=True))


@cache
def outer_phrases(pattern: str) -> tuple[str, ...]:
    """Some of the same, found far faster: the plain text outside all brackets. It rules most patterns out."""
    outer, removed = _ATOM.sub(".", pattern), 1
    while removed and "(" in outer:
        outer, removed = _INNERMOST_GROUP.subn(".", outer)
    return () if "|" in outer else tuple(text.lower().strip() for text in _PHRASE.findall(outer) if text)


def _strength(choice: Choice) -> int:
    return min(map(len, choice))


def _group(tokens: Iterator[str]) -> _Part:
    """Reads up to the bracket that closes it."""
    branches: list[list[_Part]] = [[]]
    for token in tokens:
        parts = branches[-1]
        if token == ")":
            break
        if token == "|":
            branches.append([])
        elif token[0] == "(":
            inner = _group(tokens)
            parts.append(_Part() if "=" in token or "!" in token else inner)
        elif token[0] in "?*+{":
            parts[-1] = _Part((*parts[-1].spellings, "") if token == "?" and parts[-1].spellings else ())
        else:
            parts.append(_Part(_spellings(token)))
    return _either([_sequence(parts) for parts in branches])


def _spellings(token: str) -> Choice:
    if token[0] == "\\":
        return () if token[1].isalnum() else (token[1],)
    if token == r"[/\\]":
        return ("/", "\\")
    return () if token[0] in "[.^$" else (token.lower(),)


def _sequence(parts: list[_Part]) -> _Part:
    runs = [_Part(("",))]
    for part in parts:
        before = runs[-1].spellings
        if 0 < len(before) * len(part.spellings) <= _MOST_SPELLINGS:
            runs[-1] = _Part(tuple(left + right for left in before for right in part.spellings))
        else:
            runs.append(part)
    return runs[0] if len(runs) == 1 else _Part((), tuple(choice for run in runs for choice in run.required()))


def _either(branches: list[_Part]) -> _Part:
    if len(branches) == 1:
        return branches[0]
    if all(branch.spellings for branch in branches):
        return _Part(tuple(text for branch in branches for text in branch.spellings))
    required = [branch.required() for branch in branches]
    if not all(required):
        return _Part()
    return _Part((), (tuple(text for choices in required for text in max(choices, key=_strength)),))
