"""What a reader must know of the data behind a figure. Captions, the terminal and the data files all say it."""

from collections.abc import Sequence
from dataclasses import dataclass

from dashboard import formatting
from dashboard.analysis.left_off import LeftOff, left_off
from dashboard.analysis.models_used import models_used
from dashboard.analysis.selection import Selection, remembered
from dashboard.axes import COST, TOKENS
from dashboard.link import Stage
from dashboard.reports.problems import count_of
from dashboard.views.hidden import hidden_groups, hidden_runs

INVENTED = "Invented demo data: these are not real runs."
_MOST_REASONS = 5


@dataclass(frozen=True)
class Notes:
    """What a view leaves off, and the other sentences that qualify its figures."""

    left_off: Sequence[LeftOff] = ()
    caveats: Sequence[str] = ()


def curve_notes(selection: Selection, *also_left_off: LeftOff) -> Notes:
    """The notes of a view that is built on the runs' curves, and so lacks what has no value on the axis."""
    curves, caveats = selection.curves, []
    if curves.estimated[~curves.left_off].any():
        caveats.append(f"A tilde (~) or a hollow marker: from {what_is_estimated(selection)}.")
    return Notes([*left_off(selection), *also_left_off], caveats)


def provenance(selection: Selection, view_notes: Notes) -> list[str]:
    """The sentences that end every caption."""
    dataset, sentences = selection.dataset, list(view_notes.caveats)
    if notes := view_notes.left_off:
        more = (
            f"; and {formatting.plural(len(notes) - _MOST_REASONS, 'more reason')}"
            if len(notes) > _MOST_REASONS
            else ""
        )
        sentences.append(f"Left off: {'; '.join(map(str, notes[:_MOST_REASONS]))}{more}.")
    runs = (f"the run {name}" for name in hidden_runs(selection).values())
    if hidden := list(dict.fromkeys([*hidden_groups(selection).values(), *runs])):
        sentences.append(f"Hidden, and in no figure: {formatting.listing(hidden, limit=6)}.")
    if len(selection.before_hiding) < len(selection.unfiltered):
        everyone = formatting.plural(len(selection.unfiltered), "run")
        sentences.append(f"Filtered to {len(selection.before_hiding):,} of {everyone}.")
    if selection.link.estimates and not selection.curves.hidden.any():
        sentences.append("Runs with estimates are hidden; there are none here.")
    if problems := problems_behind(selection):
        sentences.append(f"{formatting.plural(problems, 'problem')} in the reports behind this view.")
    sentences += [*_export_caveat(selection), *filter(None, [missing_cost_note(selection)])]
    basis = "; reported costs are used only where it gives none" if selection.link.reported else ""
    sentences += [*_direction_caveat(selection), f"Price table {dataset.prices.version}{basis}."]
    return [*sentences, INVENTED] if dataset.invented else sentences


@remembered(Stage.CURVES)
def problems_behind(selection: Selection) -> int:
    """Count the problems of the selected runs' files, and of the files that gave no run and so might have."""
    dataset = selection.dataset
    if not dataset.problems:
        return 0
    elsewhere = dataset.files_of(dataset.runs.index.to_numpy()) - dataset.files_of(
        selection.runs.index.to_numpy()
    )
    return count_of(problem for problem in dataset.problems if problem.file not in elsewhere)


@remembered(Stage.CURVES)
def _export_caveat(selection: Selection) -> list[str]:
    """An export beside other reports may be a colleague's, or stale."""
    exported = selection.runs["file"][selection.runs["is_export"]]
    if exported.empty or selection.dataset.runs["is_export"].all():
        return []
    files = formatting.listing([formatting.shortened(file) for file in exported.unique().tolist()])
    return [f"{formatting.plural(len(exported), 'run')} only from an earlier export: {files}."]


@remembered(Stage.CHART)
def missing_cost_note(selection: Selection) -> str | None:
    """Say why there is no cost axis, where the runs have tokens that a price would turn into one."""
    if COST.key in selection.offered_axes or TOKENS.key not in selection.offered_axes:
        return None
    dataset = selection.dataset
    unpriced = sorted(
        name for name in models_used(dataset, selection.unfiltered) if not dataset.prices.resolve(name)
    )
    if not unpriced:
        return "No run has a cost, because none names its model. Give one with --set model=NAME."
    names = formatting.listing([formatting.quoted(name) for name in unpriced])
    return f"No run has a cost, because there is no list price for {names}. Give one with --prices FILE."


def what_is_estimated(selection: Selection) -> str:
    """What a `~` stands for in this view."""
    causes = [selection.spend.estimate] if selection.spend.estimate else []
    if len(selection.curves.unplaced_steps.run):
        causes.append(f"a run that improved with {selection.spend.missing} known")
    return ", or ".join(causes)


def which_is_better(selection: Selection) -> str:
    better = f"{'lower' if selection.sign < 0 else 'higher'} is better"
    return f"{better} (assumed)" if selection.unstated_directions else better


@remembered(Stage.CURVES)
def _direction_caveat(selection: Selection) -> list[str]:
    if not (unstated := selection.unstated_directions):
        return []
    way = "lower" if selection.link.direction == "min" else "higher"
    where = "" if selection.exercise else f" for {formatting.plural(unstated, 'exercise')}"
    stated = selection.unfiltered[selection.unfiltered["direction"] != ""]["exercise"].unique().tolist()
    is_disputed = any(exercise not in selection.dataset.directions for exercise in stated)
    cause = "The reports do not agree on" if is_disputed else "No report states"
    return [f"{cause} the direction{where}: {way} is assumed to be better."]
