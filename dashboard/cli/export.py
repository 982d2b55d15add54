"""`export`"""

import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from dashboard.cli.reading import link_option, read_reports, reads_reports
from dashboard.errors import UserError

_ROUTES = {"json": "report.json", "csv": "candidates.csv"} | {
    own: f"chart.{own}" for own in ("svg", "png", "pdf", "html")
}


@click.command()
@reads_reports()
@link_option
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output."
)
@click.option(
    "--format", "file_format", type=click.Choice(list(_ROUTES)), help="Default: the file's ending, else json."
)
def export(link: str, output: Path | None, file_format: str | None, **flags: Any) -> None:
    """Write the candidates as data, or a view as a picture."""
    from dashboard.exports.downloads import DOWNLOADS

    file_format = file_format or (output.suffix.lower().lstrip(".") if output else "json")
    if file_format not in _ROUTES:
        raise UserError(
            f"The file's ending names no format. End it in one of {', '.join(_ROUTES)}, or give --format."
        )
    if output is None and file_format in ("png", "pdf") and sys.stdout.isatty():
        raise UserError(f"A {file_format.upper()} cannot be shown on a terminal. Name a file with -o.")
    dataset, download = read_reports(**flags), DOWNLOADS[_ROUTES[file_format]]
    parts = download.write(download.select(dataset, link))
    if output is None:
        sys.stdout.buffer.writelines(parts)
    else:
        _refuse_to_replace_report(output, flags["paths"], dataset.runs["file"].unique().tolist())
        _save(parts, output)


def _refuse_to_replace_report(output: Path, paths: Sequence[Path], labels: Sequence[str]) -> None:
    target = output.resolve()
    is_named = any(target == path.resolve() for path in paths)
    is_within = any(target.is_relative_to(path.resolve()) for path in paths)
    if is_named or (is_within and any(target.as_posix().endswith(f"/{label}") for label in labels)):
        raise UserError(f"{output} is one of the reports being read, and reports are never rewritten.")


def _save(parts: Iterable[bytes], output: Path) -> None:
    """A failed export leaves an earlier file as it was."""
    try:
        if output.exists() and not output.is_file():
            output.write_bytes(b"".join(parts))
            return
        target = output.resolve()
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            with (draft := Path(scratch, target.name)).open("wb") as file:
                file.writelines(parts)
            draft.replace(target)
    except OSError as error:
        raise UserError(f"Cannot write {output}: {error.strerror}.") from None
