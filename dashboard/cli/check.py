"""`check`"""

import sys
from typing import Any

import click

from dashboard.cli.reading import load, open_folder, reads_reports, require_runs
from dashboard.cli.terminal import printable, tell
from dashboard.formatting import listing, plural


@click.command()
@reads_reports()
def check(**flags: Any) -> None:
    """List the problems in the reports. Exits 1 on any."""
    dataset = load(open_folder(**flags))
    require_runs(dataset)
    for problem in dataset.problems:
        click.echo(printable(str(problem)))
    for hint in dataset.hints:
        tell(hint)
    if dataset.unrelated:
        tell(f"Skipped as no reports: {listing([own.file for own in dataset.unrelated], 5)}.")
    counts = {
        "run": len(dataset.runs),
        "candidate": int(dataset.runs["count"].sum()),
        "exercise": len(dataset.exercises),
        "problem": len(dataset.problems),
    }
    tell(", ".join(plural(number, noun) for noun, number in counts.items()) + ".")
    sys.exit(1 if dataset.problems else 0)
