"""What the commands that run CMake share."""

from typing import Annotated

import typer

from doctor.cli.output import say
from doctor.model.errors import DoctorError
from doctor.replay.clock import Clock

DEFAULT_SECONDS = 1800.0
Timeout = Annotated[float, typer.Option("--timeout", metavar="SECONDS", help="The most that running CMake may take.")]


def clock(seconds: float) -> Clock:
    if not seconds > 0:
        raise DoctorError(f"--timeout takes a number of seconds above 0, not {seconds:g}.")
    return Clock(seconds, say)
