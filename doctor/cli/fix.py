"""cmake-doctor fix [PATH]"""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

from doctor.cli import options
from doctor.cli.output import layout, print_lines, say, show
from doctor.cli.replaying import DEFAULT_SECONDS, Timeout, clock
from doctor.model.errors import DoctorError

if TYPE_CHECKING:
    from doctor.facts.case import Case
    from doctor.model.report import Fix, Report, Step
    from doctor.replay.repair import Repair

Verify = Annotated[bool, typer.Option("--verify", help="Prove it in a sandbox: configure, compile and link.")]
Apply = Annotated[bool, typer.Option("--apply", help="Verify it, back up the cache, and run it.")]
AsPreset = Annotated[bool, typer.Option("--preset", help="Print it as a CMakeUserPresets.json instead.")]


def _mention_placeholders(fix: "Fix") -> None:
    if fix.placeholders:
        say(f"Fill in {', '.join(fix.placeholders)} first.")


def _required(report: "Report") -> list["Step"]:
    return [step for step in report.preparations if not step.optional]


def _mention_preparations(report: "Report") -> None:
    for step in _required(report):
        say(f"Run this first ({step.why}):")
        print_lines([[("  " + step.command, "")]], sys.stderr)


def _print_preset(case: "Case", fix: "Fix") -> None:
    from doctor.fix.frontends.preset_file import user_presets

    presets = user_presets(case, fix)
    print(presets.text, flush=True)
    _mention_placeholders(fix)
    say(presets.instructions)


def _print(result: "Repair") -> None:
    """The command alone on standard output, so that it can be given to a shell."""
    from doctor.fix.shell import fix_line
    from doctor.render.chain import reasons_lines

    fix = result.report.fix
    if fix is None and not result.wrong:
        is_partial = any(check.result == "skipped" for check in result.checks)
        say("Nothing needs fixing" + (", as far as it could be checked." if is_partial else "."))
    elif fix is None and (waiting := result.report.after_install) and _required(result.report):
        print_lines(reasons_lines(result.report, (), layout(sys.stderr)), sys.stderr)
        _mention_preparations(result.report)
        say("Then run this, or rerun cmake-doctor:")
        print_lines([[("  " + fix_line(waiting, result.report.shell), "")]], sys.stderr)
    elif fix is None or fix.verified is False:
        print_lines(reasons_lines(result.report, result.chains, layout(sys.stderr)), sys.stderr)
        say("There is no command that is known to fix this.")
    else:
        _mention_preparations(result.report)
        print(fix_line(fix, result.report.shell), flush=True)
        for note in fix.notes:
            say(note)
        _mention_placeholders(fix)
        if fix.verified:
            say("Verified in a sandbox" + (", with the sources edited there." if _required(result.report) else "."))


def _apply(case: "Case", fix: "Fix", seconds: float, as_json: bool, held: Sequence[int]) -> bool:
    from doctor.render.chain import applied_json, applied_lines
    from doctor.replay.apply import NotApplied, apply
    from doctor.replay.clock import OutOfTime

    if fix.cmake_argv or not fix.tried:
        reason = "does not install packages" if fix.cmake_argv else "runs only what it could try first"
        say(f"--apply {reason}: run this yourself.")
        return False
    try:
        applied = apply(case, fix, clock(seconds), held)
    except (NotApplied, OutOfTime) as error:
        say(str(error))
        return False
    show(lambda layout: applied_lines(applied, fix, layout), lambda: applied_json(applied, fix), as_json)
    return True


def fix(
    path: options.BuildPath = ".",
    want: options.Want = None,
    gpu: options.Gpu = None,
    driver: options.Driver = None,
    search: options.Search = None,
    shell: options.Shell = None,
    verify: Verify = False,
    apply: Apply = False,
    preset: AsPreset = False,
    timeout: Timeout = DEFAULT_SECONDS,
    as_json: options.Json = False,
) -> None:
    """Print only the command that fixes the build.

    Where no profile knows the flag or the failure, the command is worked out by configuring in a sandbox.
    """
    from doctor.facts.case import open_case
    from doctor.plan.restart import starting_point
    from doctor.render.json import report_json
    from doctor.replay.apply import locked
    from doctor.replay.repair import repair

    if preset and (apply or as_json):
        raise DoctorError("--preset only prints a file, so it cannot be used with --apply or --json.")
    limit = clock(timeout)
    request = options.request(path, want, gpu, driver, search, shell)
    case = starting_point(open_case(request))
    with locked(case.build) if apply and case.build.local else nullcontext(()) as held:
        case = (
            starting_point(open_case(request)) if held and path != "-" else case
        )  # Another apply may just have ended.
        result = repair(case, limit, must_verify=verify or apply)
        command = result.report.fix
        usable = command is not None and not command.placeholders and command.verified is not False
        if apply and command and usable and _required(result.report):
            say("--apply neither edits sources nor installs packages: run these yourself.")
            usable = False
        if apply and command and usable:
            if _apply(case, command, timeout, as_json, held):
                return
            if command.tried and not command.cmake_argv and not as_json:
                raise typer.Exit(1)
            usable = False
    if preset and command and command.verified is not False:
        _mention_preparations(result.report)
        _print_preset(case, command)
    elif as_json:
        show(lambda _: (), lambda: report_json(result.report), as_json)
    else:
        _print(result)
    raise typer.Exit(int(result.wrong and not usable))
