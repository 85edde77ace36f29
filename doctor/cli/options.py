"""Options that several commands share."""

from enum import Enum
from typing import Annotated

import typer

from doctor.model.features import ALWAYS_REPORTED
from doctor.model.request import Request


class ShellName(str, Enum):
    sh = "sh"
    powershell = "powershell"
    cmd = "cmd"


BuildPath = Annotated[
    str,
    typer.Argument(
        metavar="[PATH]",
        help="A build directory, a cache file, a source directory, or - for standard input. Default: here.",
        show_default=False,
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Markdown = Annotated[
    bool, typer.Option("--markdown", help="Print a report for a bug tracker, without name or secrets.")
]
Want = Annotated[
    list[str] | None,
    typer.Option(
        "--want",
        metavar="NAME",
        help=f"What must be on: {', '.join(ALWAYS_REPORTED)}, distributed, mlu, a library that `probe --all` lists, "
        "a flag, or FLAG=VALUE. Repeatable.",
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


def request(
    path: str,
    want: list[str] | None,
    gpu: list[str] | None,
    driver: str | None,
    search: list[str] | None,
    shell: ShellName | None = None,
) -> Request:
    return Request(path, want or (), gpu or (), driver, search or (), shell.value if shell else None)
