"""cmake-doctor diff A B"""

from typing import Annotated

import typer

from doctor.cli import options
from doctor.cli.output import show


def diff(
    a: Annotated[str, typer.Argument(metavar="A", help="The build that works: a directory, a cache file, or -.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The build that does not.")],
    want: options.Want = None,
    gpu: options.Gpu = None,
    driver: options.Driver = None,
    search: options.Search = None,
    shell: options.Shell = None,
    verbose: options.Verbose = False,
    as_json: options.Json = False,
    as_markdown: options.Markdown = False,
) -> None:
    """Compare two builds, and give B the features of A."""
    from doctor.compare.comparison import compare
    from doctor.render.diff import comparison_json, comparison_lines

    comparison = compare(a, options.request(b, want, gpu, driver, search, shell))
    show(
        lambda layout: comparison_lines(comparison, layout),
        lambda: comparison_json(comparison),
        as_json,
        as_markdown,
        verbose,
    )
    raise typer.Exit(int(comparison.b.has_errors))
