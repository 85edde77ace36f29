"""cmake-doctor explain [LOG]"""

import os
from typing import Annotated

import typer

from doctor.cli import options
from doctor.cli.output import check_formats, show
from doctor.model.errors import DoctorError

Log = Annotated[
    str,
    typer.Argument(metavar="[LOG]", help="A log file, or - for standard input (the default).", show_default=False),
]
Build = Annotated[
    str | None,
    typer.Option("--build", metavar="PATH", help="The build that the log is from. Default: here, if this is one."),
]


def explain(
    log: Log = "-",
    build: Build = None,
    want: options.Want = None,
    gpu: options.Gpu = None,
    driver: options.Driver = None,
    search: options.Search = None,
    shell: options.Shell = None,
    as_json: options.Json = False,
    as_markdown: options.Markdown = False,
) -> None:
    """Name the root cause in a log.

    It takes configure, compile, link and run output, and says first whether the build is at fault at all.
    """
    from doctor.logs import explain as triage
    from doctor.render.explanation import explanation_json, explanation_lines

    check_formats(as_json, as_markdown)
    if build == "-":
        raise DoctorError("--build takes a directory or a cache file, not standard input.")
    if build is not None and not os.path.exists(build):
        raise DoctorError(f"{build} does not exist.")
    if build is None and os.path.isfile("CMakeCache.txt"):
        build = "."
    request = None if build is None else options.request(build, want, gpu, driver, search)
    result = triage.explain(log, request, shell.value if shell else None)
    show(lambda layout: explanation_lines(result, layout), lambda: explanation_json(result), as_json, as_markdown)
    raise typer.Exit(int(result.has_errors))
