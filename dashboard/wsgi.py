"""For gunicorn and the like: `gunicorn 'dashboard.wsgi:create_app()'`, configured from the environment."""

import os
import shlex
from typing import TYPE_CHECKING, Any

import click
from flask import Flask

from dashboard.cli import memory
from dashboard.cli.reading import count_problems, open_reports, reads_reports
from dashboard.cli.terminal import tell
from dashboard.errors import UserError

if TYPE_CHECKING:
    from dashboard.reports.folder import Folder

# gunicorn stops at this status. At most others it would start a new worker, for ever.
_CANNOT_LOAD = 4


def create_app() -> Flask:
    memory.share_one_heap()
    from dashboard.web import app
    from dashboard.web.settings import Settings, check_public_url

    try:
        public_url = os.environ.get("SCOREBENCH_PUBLIC_URL") or None
        check_public_url(public_url, "SCOREBENCH_PUBLIC_URL")
        folder = _open_folder(os.environ.get("SCOREBENCH_REPORTS", ""))
        redis_url = os.environ.get("SCOREBENCH_REDIS_URL") or None
        server = app.create_app(Settings(folder, public_url=public_url, redis_url=redis_url))
        count_problems(folder.current())
    except UserError as error:
        tell(str(error))
        raise SystemExit(_CANNOT_LOAD) from None
    app.warm_up(server)
    app.compress_ahead(server)
    memory.keep_releasing_memory_in_background()
    # With --preload, the workers are forked from this process, and a fork keeps no thread.
    os.register_at_fork(after_in_child=memory.keep_releasing_memory_in_background)
    return server


def _open_folder(arguments: str) -> "Folder":
    """Open the reports that some paths and reading flags name, written as they would follow `serve`."""
    if not arguments.strip():
        raise UserError("Set SCOREBENCH_REPORTS to the reports' file or folder, such as /srv/runs.")

    @click.command(add_help_option=False)
    @reads_reports()
    def parse(**flags: Any) -> "Folder":
        return open_reports(**flags).folder

    try:
        return parse.invoke(parse.make_context("SCOREBENCH_REPORTS", shlex.split(arguments)))
    except click.ClickException as error:
        raise UserError(f"SCOREBENCH_REPORTS: {error.format_message()}") from None
    except ValueError as error:
        raise UserError(f"SCOREBENCH_REPORTS: {error}") from None
