"""The records of what was asked for."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from doctor.model.report import Edit, Evidence

Source = Literal["want", "value", "hint", "file", "environment", "typo"]


class Ask(NamedTuple):
    source: Source
    name: str
    """This project's flag, or a feature where it has no flag."""
    value: str = "ON"
    because: tuple[Evidence, ...] = ()
    feature: str | None = None
    typo: str | None = None
    """The cache entry under which it was asked for in vain."""

    @property
    def edits(self) -> tuple[Edit, ...]:
        return (*clear_typos([self]), Edit(self.name, self.value))


def clear_typos(asks: Iterable[Ask]) -> list[Edit]:
    return [Edit(ask.typo) for ask in asks if ask.typo]


class Wishes(NamedTuple):
    features: Mapping[str, tuple[Ask, ...]] = {}
    settings: tuple[Ask, ...] = ()
    """Changes that the rules can promise: a profile's own options, and anything that turns an option off."""
    flags: tuple[Ask, ...] = ()
    """Flags that no profile knows."""
    overruled: tuple[Ask, ...] = ()
    """Made where CMake does not read them, and too weak to set against what the cache says."""
    unused: tuple[Ask, ...] = ()
    """Passed with -D and read by nothing, with no harm done."""
    paths: tuple[str, ...] = ()
    """Places where the user said that installs are."""
