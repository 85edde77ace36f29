"""Options that several commands share."""

from enum import Enum
from typing import Annotated

import typer

from doctor.cli.plain import request as request
from doctor.model.features import ALWAYS_REPORTED, LABELS


class ShellName(str, Enum):
    sh = "sh"
    fish = "fish"
    powershell = "powershell"
    cmd = "cmd"


def _complete_want(incomplete: str) -> list[str]:
    """The features, and the options of the build in this directory."""
    from doctor.cmake.cache import FILE_NAME, parse_cache
    from doctor.reading import read_optional

    head, comma, last = incomplete.rpartition(",")
    flags = (one.name for one in parse_cache(read_optional(FILE_NAME)) or () if one.type == "BOOL")
    return [head + comma + name for name in (*LABELS, *flags) if name.startswith(last)]


BuildPath = Annotated[
    str,
    typer.Argument(
        metavar="[PATH]",
        help="A build directory, a cache file, a source directory, or - for standard input. Default: here.",
        show_default=False,
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Also say what was passed over, and why.")]
Markdown = Annotated[
    bool, typer.Option("--markdown", help="Print a report for a bug tracker, without name or secrets.")
]
Want = Annotated[
    list[str] | None,
    typer.Option(
        "--want",
        metavar="NAME",
        help=f"What must be on: {', '.join(ALWAYS_REPORTED)}, distributed, mlu, a library that `probe --all` lists, "
        "a flag, or FLAG=VALUE. Repeat it, or put commas between names.",
        autocompletion=_complete_want,
    ),
]
Gpu = Annotated[
    list[str] | None,
    typer.Option(
        "--gpu", metavar="GPU", help="A card to build for: 8.9, sm_89 or a100. Default: this machine's. Repeatable."
    ),
]
Driver = Annotated[
    str | None,
    typer.Option("--driver", metavar="VERSION", help="The driver where it will run. Default: this machine's."),
]
Search = Annotated[
    list[str] | None, typer.Option("--search", metavar="DIR", help="One more place to look for installs. Repeatable.")
]
Shell = Annotated[
    ShellName | None, typer.Option("--shell", help="Quote commands for this shell. Default: the build's system's.")
]
