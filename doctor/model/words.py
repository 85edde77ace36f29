"""Small parts of sentences."""

from collections.abc import Iterable


def listed(names: Iterable[str], joint: str = "and") -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} {joint} {last}" if others else last
