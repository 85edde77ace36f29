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
    verbose: options.Verbose = False,
) -> None:
    """Name the root cause in a log.

    It reads configure, compile, link and run output, and says first whether the build is at fault.
    From a configure summary, it shows which GPU features are on.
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
    request = options.request(build or ".", want, gpu, driver, search, shell)
    result = triage.explain(log, None if build is None else request, request.shell, request.want)
    show(
        lambda layout: explanation_lines(result, layout),
        lambda: explanation_json(result),
        as_json,
        as_markdown,
        verbose,
    )
    raise typer.Exit(int(result.has_errors))
