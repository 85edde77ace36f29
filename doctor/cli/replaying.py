"""What the commands that run CMake share."""

import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

from doctor.cli.output import say
from doctor.model.errors import DoctorError
from doctor.render.lines import visible
from doctor.replay.clock import Clock

DEFAULT_SECONDS = 1800.0
Timeout = Annotated[float, typer.Option("--timeout", metavar="SECONDS", help="The most that running CMake may take.")]


def _draw(text: str) -> None:
    """A line that wraps could not be replaced."""
    with suppress(OSError):
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        line = f"cmake-doctor: {visible(text)}"[: columns - 1] if text else ""
        print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)


def clock(seconds: float) -> Clock:
    if not seconds > 0:
        raise DoctorError(f"--timeout takes a number of seconds above 0, not {seconds:g}.")
    is_live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    return Clock(seconds, say, _draw if is_live else None)
