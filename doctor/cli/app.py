"""Picks the command and parses its options, with typer."""

import os
from importlib import import_module

import typer

from doctor.cli.output import say
from doctor.cli.plain import COMMANDS, COMPLETION_VARIABLE
from doctor.version import __version__

_TOP_LEVEL_OPTIONS = ("--help", "-h", "--version", "--install-completion", "--show-completion")

_EXAMPLES = """\b
Examples:
  cmake-doctor                          diagnose the build in this directory
  cmake-doctor build --want nccl        why is NCCL off, and what turns it on?
  cmake-doctor fix build --verify       the command alone, proven in a sandbox
  cmake-doctor why USE_OPENCV build     any flag of any project
  make 2>&1 | cmake-doctor explain      start from the error
  cmake-doctor diff works/ fails/       what differs between two builds

Exit status: 0 nothing is wrong, 1 there is an error in the build, 2 the doctor could not do its job.
"""


def _print_version(asked: bool) -> None:
    if asked:
        print(f"cmake-doctor {__version__}")
        raise typer.Exit


def _root(
    version: bool = typer.Option(False, "--version", callback=_print_version, is_eager=True, help="Print the version."),
) -> None:
    """Explain why a CMake build will not use CUDA, cuDNN or NCCL, and print the command that fixes it.

    Without a command, `diagnose` is meant: cmake-doctor [PATH] [--want NAME] [--json].
    """


def make_app(commands: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        add_completion=commands == COMMANDS,
        epilog=_EXAMPLES,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in commands:
        app.command(name)(getattr(import_module(f"doctor.cli.{name}"), name))
    return app


def _app_for_completion() -> typer.Typer:
    """Where no command is being typed, the options to offer are those of the default one."""
    typed = (os.environ.get("COMP_WORDS") or os.environ.get("_TYPER_COMPLETE_ARGS", "")).split()[1:]
    if not typed or any(name.startswith(typed[0]) for name in COMMANDS):
        return make_app()
    app = typer.Typer()
    app.command()(import_module("doctor.cli.diagnose").diagnose)
    return app


def run(arguments: list[str]) -> int:
    if COMPLETION_VARIABLE in os.environ:
        app = _app_for_completion()
    elif arguments and arguments[0].split("=")[0] in _TOP_LEVEL_OPTIONS:
        app = make_app()
    else:
        if not arguments or arguments[0] not in COMMANDS:
            arguments = ["diagnose", *arguments]
        if arguments[0] == "why":  # People paste the flag as they gave it to CMake.
            pairs = zip(["", *arguments], arguments, strict=False)
            arguments = [
                word if before == "--want" else word.removeprefix("-D") for before, word in pairs if word != "-D"
            ]
        # Declaring a command costs imports, so a run declares only its own.
        app = make_app((arguments[0],))
    try:
        status = app(arguments, prog_name="cmake-doctor", complete_var=COMPLETION_VARIABLE, standalone_mode=False)
    except typer.Abort:
        return 130
    except Exception as error:
        # Typer does not export its usage errors, and where they live differs between its versions.
        if not hasattr(error, "format_message"):
            raise
        say(" ".join(error.format_message().split()))
        return 2
    return status if isinstance(status, int) else 0
