"""The arguments of if() as a tree, grouped in the order in which CMake reduces them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

UNARY = frozenset(("EXISTS", "DEFINED", "TARGET", "COMMAND", "POLICY", "TEST", "IS_DIRECTORY", "IS_SYMLINK"))
UNARY |= {"IS_ABSOLUTE", "IS_READABLE", "IS_WRITABLE", "IS_EXECUTABLE", "DIAGNOSTIC", "RULE"}
_ORDERS = ("LESS", "GREATER", "EQUAL", "LESS_EQUAL", "GREATER_EQUAL")
BINARY = frozenset(kind + order for kind in ("", "STR", "VERSION_") for order in _ORDERS)
BINARY |= {"MATCHES", "IN_LIST", "IS_NEWER_THAN", "PATH_EQUAL", "PATH_IS_PREFIX"}


class Word(NamedTuple):
    text: str
    quoted: bool = False
    written: str = ""
    """The argument in the listfile that it was expanded from."""


class Test(NamedTuple):
    operator: str
    """Empty for the truth of one word."""
    words: tuple[Word, ...]

    def __str__(self) -> str:
        texts = [f'"{word.text}"' if word.quoted else word.text for word in self.words]
        return " ".join(filter(None, (*texts[:-1], self.operator, *texts[-1:])))


class Logic(NamedTuple):
    operator: str
    operands: "tuple[Test | Logic, ...]"


Condition = Test | Logic
_Item = Word | Test | Logic


def _keyword(item: _Item) -> str:
    return item.text if isinstance(item, Word) and not item.quoted else ""


def _operand(item: _Item) -> Condition:
    return Test("", (item,)) if isinstance(item, Word) else item


def _unary(items: Sequence[_Item]) -> tuple[Condition, int] | None:
    if len(items) > 1 and _keyword(items[0]) in UNARY and isinstance(items[1], Word):
        return Test(_keyword(items[0]), (items[1],)), 2
    return None


def _binary(items: Sequence[_Item]) -> tuple[Condition, int] | None:
    if len(items) > 1 and _keyword(items[0]) == "MATCHES":  # Its left side expanded to nothing.
        return Test("", (Word("0"),)), 2
    if len(items) > 2 and _keyword(items[1]) in BINARY and isinstance(items[0], Word) and isinstance(items[2], Word):
        return Test(_keyword(items[1]), (items[0], items[2])), 3
    return None


def _negation(items: Sequence[_Item]) -> tuple[Condition, int] | None:
    return (Logic("NOT", (_operand(items[1]),)), 2) if len(items) > 1 and _keyword(items[0]) == "NOT" else None


def _junction(items: Sequence[_Item]) -> tuple[Condition, int] | None:
    if len(items) > 2 and _keyword(items[1]) in ("AND", "OR"):
        return Logic(_keyword(items[1]), (_operand(items[0]), _operand(items[2]))), 3
    return None


def _reduce(items: list[_Item], rule: Callable[[Sequence[_Item]], tuple[Condition, int] | None]) -> None:
    """CMake moves on after each reduction, so `a OR b AND c OR d` is (a OR b) AND (c OR d)."""
    size = -1
    while size != len(items):
        size, position = len(items), 0
        while position < len(items):
            if reduced := rule(items[position : position + 3]):
                items[position : position + reduced[1]] = [reduced[0]]
            position += 1


def _flat(items: list[_Item]) -> Condition | None:
    for rule in (_unary, _binary, _negation, _junction):
        _reduce(items, rule)
    return None if len(items) > 1 else _operand(items[0] if items else Word("", quoted=True))


def parse_condition(words: Sequence[Word]) -> Condition | None:
    """None when CMake would refuse it."""
    levels: list[list[_Item]] = [[]]
    for word in words:
        if _keyword(word) == "(":
            levels.append([])
        elif _keyword(word) == ")" and len(levels) > 1:
            if (inner := _flat(levels.pop())) is None:
                return None
            levels[-1].append(inner)
        else:
            levels[-1].append(word)
    return _flat(levels[0]) if len(levels) == 1 else None


def tests_in(condition: Condition, positive: bool = True) -> list[tuple[Test, bool]]:
    """Each test, and whether its being true helps the whole to be true."""
    if isinstance(condition, Test):
        return [(condition, positive)]
    positive ^= condition.operator == "NOT"
    return [found for operand in condition.operands for found in tests_in(operand, positive)]
