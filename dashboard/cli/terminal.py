"""Writing to a terminal, where users' text must not act as markup or as an escape sequence."""

import re
import shutil
import sys
from collections.abc import Iterable, Sequence

import click

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def tell(message: object) -> None:
    click.echo(printable(str(message)), err=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Names on the left and figures on the right. A figure is never cut to fit the window."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=10_000)
    needed = console.measure(table)
    window = shutil.get_terminal_size().columns if sys.stdout.isatty() else needed.maximum
    console.width = max(min(needed.maximum, window), 13 * len(headings) + 12)
    console.print(table)
