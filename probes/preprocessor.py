"""Which lines of a C file are certainly compiled. A condition that depends on an unknown macro is neither way."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_MAX_EXPANSIONS = 6
_MAX_CONDITION = 2_000


class Macro(NamedTuple):
    body: str
    parameters: tuple[str, ...] | None = None


Macros = dict[str, Macro | None]
"""None for one that is known not to be defined."""


def _value(node: ast.expr) -> int | None:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.UnaryOp(ast.Invert(), operand):
            return None if (value := _value(operand)) is None else not value
        case ast.BoolOp(kind, operands):
            decisive, truths = isinstance(kind, ast.Or), [_truth(_value(one)) for one in operands]
            return decisive if decisive in truths else None if None in truths else not decisive
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]) if type(sign) in _OPERATORS:
            one, other = _value(left), _value(right)
            return None if one is None or other is None else _OPERATORS[type(sign)](one, other)
    return None


def _truth(value: int | None) -> bool | None:
    return None if value is None else bool(value)


def _holds(condition: str, macros: Macros) -> bool | None:
    def defined(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        return str(int(macros[name] is not None)) if name in macros else "unknown"

    def expanded(match: re.Match[str]) -> str:
        macro = macros.get(match[1], Macro(match[0])) or Macro("0")
        given = dict(zip(macro.parameters or (), (match[2] or "").split(","), strict=False))
        return re.sub(r"\w+", lambda word: given.get(word[0], word[0]), macro.body)

    for _ in range(_MAX_EXPANSIONS):
        condition = re.sub(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))", defined, condition)
        before, condition = condition, re.sub(r"\b([A-Za-z_]\w*)(?:\(([^()]*)\))?", expanded, condition)
        if len(condition) > _MAX_CONDITION:
            return None
        if condition == before:
            break
    # Python's ~ binds as C's ! does.
    condition = re.sub(r"!(?!=)", "~", condition).replace("&&", " and ").replace("||", " or ")
    try:
        return _truth(_value(ast.parse(condition.strip(), mode="eval").body))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _all(*truths: bool | None) -> bool | None:
    return False if False in truths else None if None in truths else True


def _define(rest: str, live: bool | None, macros: Macros) -> None:
    if not (match := re.match(r"(\w+)(?:\(([^)]*)\))?(.*)", rest)):
        return
    if live:
        macros[match[1]] = Macro(match[3], None if match[2] is None else tuple(re.findall(r"\w+", match[2])))
    elif live is None:
        macros.pop(match[1], None)
    else:
        macros.setdefault(match[1], None)


def compiled(text: str, macros: Macros) -> Iterator[str]:
    """The stretches that are certainly compiled, without comments and strings. `macros` gains what they define."""
    text = re.sub(r'(?s)/\*.*?\*/|//[^\n]*|"(?:[^"\\\n]|\\.)*"|\\\r?\n', " ", text)
    # An include guard is open.
    text = re.sub(r"\A\s*#\s*ifndef\s+(\w+)(?=\s*#\s*define\s+\1\b)", "#if 1", text)
    first, *pieces = re.split(r"\n[ \t]*#[ \t]*(\w+)[ \t]*(.*)", f"\n{text}")
    yield first
    # For each open #if: whether this branch is taken, and whether all before it were not.
    branches: list[tuple[bool | None, bool | None]] = []
    for directive, rest, following in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        if directive in ("if", "ifdef", "ifndef"):
            branches.append((False, True))
        if directive == "endif":
            branches = branches[:-1]
        elif branches and directive in ("if", "ifdef", "ifndef", "elif", "else"):
            condition = {"ifdef": f"defined {rest}", "ifndef": f"!defined {rest}", "else": "1"}.get(directive, rest)
            holds, reached = _holds(condition, macros), branches[-1][1]
            branches[-1] = _all(reached, holds), _all(reached, None if holds is None else not holds)
        live = _all(*(taken for taken, _ in branches))
        if directive == "define":
            _define(rest, live, macros)
        elif directive == "undef" and live is not False:
            macros.pop(rest.strip(), None)
        if live:
            yield f"{rest if directive == 'define' else ''}{following}"
