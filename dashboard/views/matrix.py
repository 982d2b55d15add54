"""Exercise by group: one page of the matrix under the suite views, in words and marks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dashboard import formatting
from dashboard.analysis.matrix import State, Tally, exercise_means, group_means, leads, matrix
from dashboard.analysis.selection import Selection
from dashboard.analysis.suite import suite
from dashboard.arrays import Bools, Floats, Ints
from dashboard.formatting import approximately, at_least, plural, quoted
from dashboard.render.short_names import shortened_to_fit
from dashboard.views.suite_result import mean_title
from dashboard.views.view import Cell, Paging, Row

ROWS_ON_A_PAGE = 20
_MOST_COLUMNS = 60
_LONGEST_HEADING = 44
_SYMBOLS = {
    State.SOLVED: "✓",
    State.PARTLY_SOLVED: "½",
    State.FAILED: "×",
    State.ERRORED: "!",
    State.CUT_OFF: "…",
    State.MISSING: formatting.MISSING,
    State.NEEDS_TARGET: "?",
}


@dataclass(frozen=True)
class Mark:
    state: State
    text: str
    meaning: str
    candidate: str | None = None
    """The value of `candidate` that opens the cell's best attempt."""


@dataclass(frozen=True)
class Column:
    heading: str
    meaning: str
    sort: str
    """The value of `sort` that a click on the heading sets."""
    order: str | None
    """`ascending` or `descending`, in the column that the rows are sorted by."""
    colour: int | None = None
    is_set_aside: bool = False


@dataclass(frozen=True)
class MatrixRow:
    exercise: str
    change: Mapping[str, str]
    """The link parameters that open the exercise by itself."""
    mean: str | None
    """None for an exercise that is not compared."""
    marks: list[Mark]


@dataclass(frozen=True)
class MatrixPage:
    columns: list[Column]
    """The exercise, its mean, and then the groups."""
    rows: list[MatrixRow]
    paging: Paging
    pair: tuple[int, int] | None
    """The two groups whose disagreements are shown. Their columns come first."""
    summary: str
    key: list[Mark]
    has_many_exercises: bool


def matrix_page(selection: Selection) -> MatrixPage:
    """The rows that the link's `find`, `contrast`, `versus`, `sort` and `page` ask for."""
    link, whole, compared = selection.link, matrix(selection), suite(selection)
    names = selection.exercise_codes[1]
    ranked = [*(entry.group for entry in compared.entries), *compared.grid.set_aside]
    pair, sentences = _pair(selection, ranked)
    groups = list(dict.fromkeys([*(pair or ()), *ranked]))[:_MOST_COLUMNS]

    is_kept = _matching(names.tolist(), link.find or "")
    if link.find:
        sentences.append(f"{quoted(link.find)} is in {int(is_kept.sum()):,} of {plural(len(names), 'name')}.")
    if pair:
        lead = leads(selection, *pair)
        sentences.append(_disagreement(selection, pair, lead, is_kept))
        is_kept &= abs(lead) == 1
    if len(groups) < len(ranked):
        sentences.append(f"These are the best {len(groups)} of {len(ranked):,} groups.")

    means = exercise_means(selection)
    columns, key = _columns(selection, groups, means)
    order = np.flatnonzero(is_kept)[np.argsort(key[is_kept], kind="stable")]
    paging = Paging.of(len(order), link.page, ROWS_ON_A_PAGE)
    legend = [Mark(state, symbol, _name(state)) for state, symbol in _SYMBOLS.items()]
    return MatrixPage(
        columns,
        _rows(selection, order[paging.rows], groups, means),
        paging,
        pair,
        " ".join(sentences),
        legend if np.isnan(whole.sums.outcomes).any() else legend[: State.NEEDS_TARGET],
        len(names) > ROWS_ON_A_PAGE,
    )


def _matching(names: list[str], text: str) -> Bools:
    """Whether each name has every word of the text, in any case. A `*` parts words as a space does."""
    words = re.split(r"[\s*]+", text.lower())
    return np.array([all(word in name.lower() for word in words) for name in names])


def _pair(selection: Selection, ranked: list[int]) -> tuple[tuple[int, int] | None, list[str]]:
    """The two groups to set side by side, or a sentence on why there are none."""
    link, groups = selection.link, selection.groups
    if link.contrast is None:
        return None, []
    group = groups.find(link.contrast)
    best_other = next((other for other in ranked if other != group), None)
    other = best_other if link.versus is None else groups.find(link.versus)
    if group is None or (other is None and link.versus):
        return None, [f"There is no group {quoted(link.contrast if group is None else link.versus)}."]
    other = best_other if other == group else other
    return (None, ["There is only one group."]) if other is None else ((group, other), [])


def _disagreement(selection: Selection, pair: tuple[int, int], lead: Floats, is_kept: Bools) -> str:
    whole, (name, other) = matrix(selection), (selection.groups.names[group] for group in pair)
    cells = whole.cells(*np.ix_(np.flatnonzero(is_kept & whole.is_compared), np.array(pair)))
    is_unsure = bool(cells.bounds.any() or cells.estimates.any())
    wins, losses, ties = (int((lead[is_kept] == side).sum()) for side in (1, -1, 0))
    return (
        f"{name} does better on {approximately(plural(wins, 'exercise'), is_unsure)}, "
        f"and {other} on {approximately(f'{losses:,}', is_unsure)}. "
        f"They tie on {approximately(f'{ties:,}', is_unsure)}."
    )


def _columns(selection: Selection, groups: list[int], means: Floats) -> tuple[list[Column], Floats]:
    """The headings, and each exercise's key in the order that the link asks for."""
    names, compared = selection.groups.names, suite(selection)
    title = mean_title(compared)
    # A group may be called anything, even `Exercise`, so its name has a word before it.
    keys = {"Exercise": np.arange(len(means), dtype=float), title: means}
    sort = selection.link.sort or ""
    for group in groups:
        if (name := f"Group {names[group]}") == sort.removeprefix("-"):
            keys[name] = group_means(selection, group)
    sort = sort if sort.removeprefix("-") in keys else "Exercise"

    def column(key: str, heading: str, meaning: str, group: int | None = None) -> Column:
        opening, reverse = (key, f"-{key}") if key == "Exercise" else (f"-{key}", key)
        return Column(
            heading,
            meaning,
            reverse if sort == opening else opening,
            {key: "ascending", f"-{key}": "descending"}.get(sort),
            None if group is None else selection.groups.colours[group],
            group in compared.grid.set_aside,
        )

    columns = [
        column("Exercise", "Exercise", "The task that was set; choose one to see its runs by themselves."),
        column(title, title, "The mean outcome on this exercise over the compared groups."),
    ]
    headings = shortened_to_fit(names, lambda name: len(name) <= _LONGEST_HEADING)
    for group in groups:
        aside = ", though it is set aside from the comparison" if group in compared.grid.set_aside else ""
        meaning = f"How {names[group]} fared on each exercise{aside}."
        columns.append(column(f"Group {names[group]}", headings[group], meaning, group))
    key = keys[sort.removeprefix("-")]
    return columns, -key if sort.startswith("-") else key


def _rows(selection: Selection, exercises: Ints, groups: list[int], means: Floats) -> list[MatrixRow]:
    whole, names, width = matrix(selection), selection.exercise_codes[1], len(selection.groups)
    openings = whole.openings(exercises)
    references = selection.dataset.references(np.array([*openings.values()], dtype=int))
    opens = dict(zip(openings, references, strict=True))
    rows, compared = [], np.array(suite(selection).grid.groups)
    for exercise in exercises.tolist():
        counted = whole.cells(exercise, compared)
        mean = approximately(formatting.rate(means[exercise]), bool(counted.estimates.any()))
        rows.append(
            MatrixRow(
                names[exercise],
                {"view": "", "exercise": names[exercise], "x": selection.spend.key, "budget": ""},
                at_least(mean, bool(counted.bounds.any())) if whole.is_compared[exercise] else None,
                _marks(
                    whole.cells(exercise, np.array(groups)),
                    [opens.get(exercise * width + group) for group in groups],
                ),
            )
        )
    return rows


def _name(state: State) -> str:
    return state.name.replace("_", " ").capitalize()


def _marks(tally: Tally, candidates: list[str | None]) -> list[Mark]:
    marks, means = [], tally.means
    for index, state in enumerate(map(State, tally.states.tolist())):
        attempts, is_bound = int(tally.attempts[index]), bool(tally.bounds[index])
        text, details = _SYMBOLS[state], []
        if tally.partial[index] and state is State.PARTLY_SOLVED:
            text = formatting.percent(means[index])
            details.append(f"{text} over {plural(attempts, 'attempt')}")
        elif attempts > 1 and state <= State.FAILED:
            text = f"{tally.outcomes[index]:.0f}/{attempts}" if state is State.PARTLY_SOLVED else text
            details.append(f"{tally.outcomes[index]:,.0f} of {attempts:,} attempts solved")
        if tally.errors[index]:
            details.append(f"{plural(int(tally.errors[index]), 'attempt')} with no score")
        if tally.cut_off[index]:
            details.append(f"{plural(int(tally.cut_off[index]), 'unfinished run')} with no score yet")
        if is_bound:
            text = "0" if state is State.FAILED else text
            details.append("a lower bound (≥), as a better score has no known spend")
        if tally.estimates[index]:
            details.append("from an estimated spend (~)")
        text = at_least(approximately(text, bool(tally.estimates[index])), is_bound)
        marks.append(Mark(state, text, ", ".join([_name(state), *details]), candidates[index]))
    return marks


def fellow_attempts(selection: Selection, run_row: int) -> Ints:
    """The runs in the same cell as a run of the dataset, as positions in the selection."""
    whole = matrix(selection)
    cells = whole.cell_of_run[selection.runs.index == run_row]
    return whole.runs_in(cells[0]) if len(cells) and cells[0] >= 0 else np.empty(0, dtype=int)


def attempt_rows(selection: Selection, runs: Ints, run_row: int) -> list[Row]:
    """A row for each of these runs, which all have a candidate. That of the open run is in bold."""
    whole, rows = matrix(selection), []
    marks = _marks(whole.runs.at(runs), [*selection.dataset.references(whole.candidate_of_run[runs])])
    heading = "Outcome" if selection.link.budget is None else "Within the budget"
    names = selection.runs["run_id"].iloc[runs].tolist()
    for run, name, mark in zip(runs.tolist(), names, marks, strict=True):
        is_open = bool(selection.runs.index[run] == run_row)
        rows.append(
            {
                "Run": Cell(name, {"candidate": mark.candidate or ""}, strong=is_open),
                heading: Cell(f"{mark.text} {_name(mark.state).lower()}", strong=is_open),
            }
        )
    return rows
