"""For gunicorn and the like: `gunicorn 'dashboard.wsgi:create_app()'`, configured from the environment."""

import os
import shlex

import click
from flask import Flask

from dashboard.cli.reading import open_folder, reads_reports
from dashboard.errors import UserError
from dashboard.web import app
from dashboard.web.settings import Settings


def create_app() -> Flask:
    """SCOREBENCH_REPORTS holds the paths and reading flags, as they would follow `serve`."""
    try:
        parser = click.command("SCOREBENCH_REPORTS")(reads_reports()(lambda: None))
        flags = parser.make_context(parser.name, shlex.split(os.environ.get("SCOREBENCH_REPORTS", ""))).params
        settings = Settings(
            open_folder(**flags),
            public_url=os.environ.get("SCOREBENCH_PUBLIC_URL") or None,
            redis_url=os.environ.get("SCOREBENCH_REDIS_URL") or None,
        )
        server = app.create_app(settings)
    except click.ClickException as error:
        raise SystemExit(f"SCOREBENCH_REPORTS: {error.format_message()}") from None
    except (UserError, ValueError) as error:
        raise SystemExit(str(error)) from None
    app.warm_up(server)
    return server
