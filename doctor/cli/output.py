"""Everything that reaches the terminal goes through here. rich is imported only where colour can be seen."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, TextIO

from doctor.model.errors import DoctorError
from doctor.render.lines import Line, plain, visible
from doctor.render.text import Layout

_WIDEST = 120


def layout(stream: TextIO) -> Layout:
    """A pipe gets unwrapped lines, which grep can use."""
    home = os.environ.get("HOME", "")
    if not stream.isatty():
        return Layout(None, home)
    import shutil

    return Layout(max(40, min(shutil.get_terminal_size().columns, _WIDEST)), home)


def _inert(line: Line) -> Line:
    # A newline survives only as a quoted part of a command.
    return [("\n".join(map(visible, text.split("\n"))), style) for text, style in line]


def print_lines(lines: Sequence[Line], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    lines = [_inert(line) for line in lines]
    if not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        stream.write("".join(plain(line) + "\n" for line in lines))
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(file=stream, soft_wrap=True, highlight=False)
    for line in lines:
        console.print(Text.assemble(*line))


def discard(stream: TextIO) -> None:
    """Python flushes the stream again when it exits, and would complain of what is left in it."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(sentence: str) -> None:
    """Progress and errors, on standard error."""
    try:
        print(f"cmake-doctor: {visible(sentence)}", file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def check_formats(as_json: bool, as_markdown: bool) -> None:
    if as_json and as_markdown:
        raise DoctorError("--json and --markdown cannot be used together.")


def show(
    to_lines: Callable[[Layout], Sequence[Line]],
    to_json: Callable[[], dict[str, Any]],
    as_json: bool,
    as_markdown: bool = False,
    verbose: bool = False,
) -> None:
    """Print a result in the format that the user chose."""
    check_formats(as_json, as_markdown)
    if as_json:
        import json

        print(json.dumps(to_json(), indent=2))
    elif as_markdown:
        from doctor.render.markdown import markdown

        sys.stdout.write(markdown([_inert(line) for line in to_lines(Layout(_WIDEST, verbose=True))], os.environ))
    else:
        print_lines(to_lines(layout(sys.stdout)._replace(verbose=verbose)))
