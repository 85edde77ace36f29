"""cmake-doctor probe"""

import os
from typing import Annotated

import typer

from doctor.cli import options
from doctor.cli.output import show


def probe(
    search: options.Search = None,
    everything: Annotated[bool, typer.Option("--all", help="Also TensorRT, MPI and the rest of the stack.")] = False,
    as_json: options.Json = False,
    as_markdown: options.Markdown = False,
) -> None:
    """List this machine's GPU libraries, cards and compilers."""
    from doctor.facts.survey import survey
    from doctor.render.machine import machine_json, machine_lines

    machine, compilers = survey(os.environ, search or ())
    show(
        lambda layout: machine_lines(machine, compilers, layout.home, everything),
        lambda: machine_json(machine, compilers, everything),
        as_json,
        as_markdown,
    )
