"""A step towards a command."""

from typing import NamedTuple

from doctor.model.report import Edit

EXACT, SWITCH_ON, MAKESHIFT, SWITCH_OFF, GIVE_UP, FAR_AWAY = range(6)
"""How far a move is from what the user had in mind."""
TOOLKIT = "the toolkit"

Symptoms = frozenset[tuple[str, str | None, int | None]]


class Move(NamedTuple):
    edits: tuple[Edit, ...]
    """They stand or fall together."""
    distance: int = EXACT
    note: str = ""
    exports: tuple[tuple[str, str | None], ...] = ()
    cmake: str | None = None
    restarts: bool = False
    """It needs an empty cache."""
    install: tuple[str, str] | None = None
    """What it chooses, and the prefix. A later choice of another prefix replaces it."""
    is_option: bool = False
    is_guess: bool = False
    """It was made for the name of an option, before any configure."""
    against: Symptoms | None = None
    """The obstacle that it was made for."""
    doubtful: bool = False
    """The command may work without it, which is worth a configure to find out."""

    @property
    def is_empty(self) -> bool:
        return not (self.edits or self.exports or self.cmake)
