"""Turns every way of ending into an exit status."""

import io
import os
import sys
import warnings

from doctor.cli import plain
from doctor.cli.output import discard, say
from doctor.model.errors import DoctorError

_DIRECTORY_GONE = "The current directory was deleted: change to one that exists."


def _run(arguments: list[str]) -> int:
    if (status := plain.run_if_plain(arguments)) is not None:
        return status
    from doctor.cli.app import run

    return run(arguments)


def _prepare_streams() -> None:
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe or a file the ANSI code page, which cannot spell most paths.
            is_ansi = os.name == "nt" and not os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding="utf-8" if is_ansi else None, errors="backslashreplace")
    warnings.simplefilter("default", UnicodeWarning)
    warnings.showwarning = lambda message, *_, **__: say(str(message))


def _failure(error: OSError) -> str:
    try:
        os.getcwd()
    except FileNotFoundError:
        if isinstance(error, FileNotFoundError):
            return _DIRECTORY_GONE
    return f"{error.filename or 'Input or output'} failed: {error.strerror or error}."


def exit_status(arguments: list[str]) -> int:
    _prepare_streams()
    if sys.stdout is None:
        say("Standard output is closed.")
        return 2
    try:
        status = _run(arguments)
        sys.stdout.flush()
        return status
    except DoctorError as error:
        say(str(error))
    except BrokenPipeError:
        discard(sys.stdout)
        return 141
    except OSError as error:
        say(_failure(error))
    except UnicodeEncodeError as error:
        say(f"This locale ({error.encoding}) cannot spell {error.object[:200]}: run again with LC_ALL=C.UTF-8.")
    except RuntimeError as error:
        if "can't start new thread" not in str(error):
            raise
        say("The system refuses another thread: raise the limit on processes (ulimit -u) or memory (ulimit -v).")
    try:
        sys.stdout.flush()
    except OSError:
        discard(sys.stdout)
    return 2
