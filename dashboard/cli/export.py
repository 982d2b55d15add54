"""The `export` command."""

import sys
from typing import Any

import click

from dashboard.cli.reading import link_option, read_reports, reads_reports
from dashboard.errors import UserError

_FORMATS = ("json", "csv", "svg", "png", "pdf", "html")


@click.command()
@reads_reports()
@link_option
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True),
    default="-",
    help="A file, or - for standard output, the default.",
)
@click.option(
    "--format", "file_format", type=click.Choice(_FORMATS), help="Default: the file's ending, else json."
)
def export(link: str, output: str, file_format: str | None, **flags: Any) -> None:
    """Write the candidates as data, or a view as a picture."""
    if output == "-" and file_format in ("png", "pdf") and sys.stdout.isatty():
        raise UserError(f"A {file_format.upper()} cannot be shown on a terminal. Name a file with -o.")
    reports = read_reports(**flags)
    if output == "-":
        reports.save(sys.stdout.buffer, link, format=file_format or "json")
        return
    try:
        reports.save(output, link, format=file_format)
    except OSError as error:
        raise UserError(f"Cannot write {output}: {error.strerror}.") from None
