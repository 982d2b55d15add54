"""The `scorebench-dashboard` command. Each subcommand imports what it needs late, so that the others start fast."""

import logging
from typing import Any

import click

from dashboard import __version__
from dashboard.cli.check import check
from dashboard.cli.compare import compare
from dashboard.cli.export import export
from dashboard.cli.prices import prices
from dashboard.cli.serve import serve
from dashboard.cli.terminal import printable
from dashboard.errors import UserError
from dashboard.full_disk import exit_with_error, is_disk_full


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().main(*arguments, **options)
        except UserError as error:
            exit_with_error(printable(error.message), 2)
        except OSError as error:
            if not is_disk_full(error):
                raise
            exit_with_error(f"Cannot write the output, so it is incomplete: {error.strerror}.", 2)


@click.group(
    cls=_Commands,
    commands=[serve, export, compare, check, prices],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="scorebench-dashboard")
def main() -> None:
    """What quality did each strategy reach for a given API budget?

    PATH is a report file or a folder of them. Start with `scorebench-dashboard serve`, which shows a demo.
    """
    logging.basicConfig(format="%(message)s")
