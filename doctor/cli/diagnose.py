"""cmake-doctor [PATH]"""

import typer

from doctor.cli import options, plain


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
    asked = options.request(path, want, gpu, driver, search, shell)
    raise typer.Exit(plain.diagnose(asked, as_json, as_markdown, verbose))
