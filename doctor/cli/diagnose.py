"""cmake-doctor [PATH]"""

import typer

from doctor.cli import options
from doctor.cli.output import show


def diagnose(
    path: options.BuildPath = ".",
    want: options.Want = None,
    gpu: options.Gpu = None,
    driver: options.Driver = None,
    search: options.Search = None,
    shell: options.Shell = None,
    verbose: options.Verbose = False,
    as_json: options.Json = False,
    as_markdown: options.Markdown = False,
) -> None:
    """Say what is wrong, and what fixes it (the default).

    It only reads files, and runs nothing that the cache names.
    """
    from doctor.diagnosis import examine
    from doctor.render.json import report_json
    from doctor.render.text import report_lines

    report = examine.diagnose(options.request(path, want, gpu, driver, search, shell))
    show(lambda layout: report_lines(report, layout), lambda: report_json(report), as_json, as_markdown, verbose)
    raise typer.Exit(int(report.has_errors))
