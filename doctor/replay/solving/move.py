"""A step towards a command."""

from typing import NamedTuple

from doctor.model.report import Edit

REQUIRED, EXACT, SWITCH_ON, MAKESHIFT, SWITCH_OFF, GIVE_UP = range(6)
"""How far a move is from what the user had in mind."""


class Move(NamedTuple):
    edits: tuple[Edit, ...]
    """They stand or fall together."""
    distance: int = EXACT
    note: str = ""
