"""The `compare` command."""

import sys
from typing import TYPE_CHECKING, Any

import click

from dashboard.atomic_write import write_whole
from dashboard.cli.reading import link_option, read_reports, reads_reports
from dashboard.cli.terminal import print_table, printable, tell

if TYPE_CHECKING:
    from dashboard.analysis.selection import Selection


@click.command()
@reads_reports()
@link_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON, as /compare.json does.")
def compare(link: str, as_json: bool, **flags: Any) -> None:
    """Say which group wins at a budget, as in --link 'budget=5&baseline=NAME'.

    With view=leaderboard, overview or spend in the link, compare them across all exercises. Reports with more
    than ten exercises are compared across all of them, unless the link names one or another view.
    """
    from dashboard.exports.comparison import comparison_json
    from dashboard.views import result_of, view_of
    from dashboard.views.footing import footing_with_advice
    from dashboard.views.notes import provenance, which_is_better

    selection = read_reports(**flags).select(link)
    if advice := _advice(selection, link):
        tell(advice)
    if as_json:
        write_whole(sys.stdout.buffer, comparison_json(selection))
        return
    result = result_of(selection)
    better = view_of(selection).better
    scope = selection.exercise or ("Chosen exercises" if selection.link.exercises else "All exercises")
    about = (scope, selection.spend.in_sentence, which_is_better(selection) if better is None else better)
    heading = " · ".join(filter(None, about))
    click.echo(f"{printable(heading)}\n{printable(result.verdict)}\n")
    if result.rows:
        cells = (
            [f"{cell.text} ({cell.note})" if cell.note else cell.text for cell in row.values()]
            for row in result.rows
        )
        print_table(list(result.rows[0]), cells)
        click.echo()
    for sentence in filter(
        None,
        (
            *result.remarks,
            footing_with_advice(selection, result.members),
            *provenance(selection, result.notes),
        ),
    ):
        click.echo(printable(sentence))


def _advice(selection: "Selection", link: str) -> str | None:
    """Say what to put in the link, where the data made a choice or the comparison lacks something."""
    from dashboard.analysis.suite import needs_target, suite_grid
    from dashboard.link import parse_link
    from dashboard.views import view_of

    if selection.exercise is not None:
        if selection.link.exercise or len(selection.dataset.exercises) == 1:
            return None
        return (
            "This is the first exercise. Put exercise=NAME in --link for another, "
            "or view=leaderboard or view=overview for all."
        )
    view = view_of(selection)
    if "missing" in view.controls and suite_grid(selection).widest and not suite_grid(selection).groups:
        return "Put missing=zero in --link to count a missing exercise as no score."
    if "target" in view.controls and needs_target(selection):
        return "Put target=SCORE in --link, or view=overview to rank the groups with no target."
    if parse_link(link)[0].view is None:
        return f"This is the {view.label.lower()} of a suite. Put exercise=NAME in --link for one exercise."
    return None
