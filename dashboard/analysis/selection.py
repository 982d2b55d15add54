"""A link applied to a dataset: which runs, on which axis, in which direction."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto
from fnmatch import fnmatchcase
from functools import cached_property, partial, wraps
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from dashboard.analysis.colours import chosen_colours, standings, written_colours
from dashboard.analysis.curves import Curves, trace_runs
from dashboard.analysis.groups import Groups, group_runs
from dashboard.analysis.hiding import Hidden, find_hidden
from dashboard.analysis.set_aside import Attempted, ran_enough
from dashboard.arrays import Floats, Ints
from dashboard.axes import AXES, Spend
from dashboard.errors import UserError
from dashboard.formatting import listing, quoted
from dashboard.link import FILTERS, Link, Stage
from dashboard.reports.dataset import Dataset, natural_order
from dashboard.schema.best import merit_sign

T = TypeVar("T")
NOT_GIVEN = "(none)"
"""The value of a filter that keeps the runs which lack its field."""
MOST_MISSING_CELLS = 1_000_000


class Scope(Enum):
    """Which exercises a selection covers."""

    ONE_EXERCISE = auto()
    ALL_EXERCISES = auto()
    ALL_UNLESS_NAMED = auto()


def remembered(stage: Stage) -> Callable[[Callable[["Selection"], T]], Callable[["Selection"], T]]:
    """Keep a function's latest result until a parameter that invalidates this stage changes."""

    def decorate(compute: Callable[["Selection"], T]) -> Callable[["Selection"], T]:
        @wraps(compute)
        def recall(selection: "Selection") -> T:
            results: dict[Any, tuple[str, T]] = selection.dataset.remember(selection.key(Stage.CURVES), dict)
            key, kept = selection.key(stage), results.get(compute)
            if kept is None or kept[0] != key:
                kept = results[compute] = key, compute(selection)
            return kept[1]

        return recall

    return decorate


class Selection:
    """The runs that a link asks for. What it names but the data lacks is dropped, and told in `missing`."""

    def __init__(
        self,
        dataset: Dataset,
        link: Link,
        scope: Scope,
        faults: Sequence[str] = (),
        *,
        draws_totals: bool = False,
    ) -> None:
        self.dataset = dataset.ignoring_reported_costs if link.reported else dataset
        self._reports, self._scope, self.draws_totals = dataset, scope, draws_totals
        self.link, self.faults = link, list(faults)
        self.missing: list[str] = []
        self.exercise = self._choose_exercise(scope)
        """None stands for all of them."""
        runs = self.dataset.runs
        self.unfiltered = runs if self.exercise is None else runs[runs["exercise"] == self.exercise]
        self.runs = self.before_hiding = self._filtered()
        self.hidden = Hidden()
        if link.hide or link.hide_run:
            self._hide()
        self.automatic: dict[str, Any] = {}
        """The parameters that the view chose, since the link left them open."""
        self.spend: Spend = AXES[self.link.x or self.offered_axes[0]]
        self._keys: dict[Stage, str] = {}
        self._keyed_link = self.link
        self._limit_missing_cells()
        self.baseline = self._find_baseline()

    def key(self, stage: Stage) -> str:
        """What a stage's results are kept under. It is written once, since a link may have thousands of values."""
        if self._keyed_link is not self.link:
            self._keys, self._keyed_link = {}, self.link
        if stage not in self._keys:
            self._keys[stage] = replace(self.link, exercise=self.exercise, x=self.spend.key).query(stage)
        return self._keys[stage]

    def checked(self) -> "Selection":
        """Raise an error for a bad link. Away from a page there is nowhere to put a notice."""
        if self.faults or self.missing:
            raise UserError(" ".join(self.faults + self.missing))
        return self

    def with_changes(self, **changes: Any) -> "Selection":
        """The same runs on the same axis, but for some changed parameters."""
        link = replace(replace(self.link, x=self.spend.key), **changes)
        return Selection(self._reports, link, self._scope, draws_totals=self.draws_totals)

    def _choose_exercise(self, scope: Scope) -> str | None:
        named, exercises = self.link.exercise, self.dataset.exercises
        if scope is Scope.ALL_EXERCISES:
            return None
        if named is not None and named not in exercises:
            self.missing.append(
                f"There is no exercise {quoted(named)}; the reports have {listing(exercises) or 'none'}."
            )
            self.link, named = replace(self.link, exercise=None), None
        return next(iter(exercises), None) if named is None and scope is Scope.ONE_EXERCISE else named

    def _narrowed(self) -> pd.DataFrame:
        """Keep the runs of the exercises that `exercises=` matches. Only `*` is special in its patterns."""
        runs, matched, exercises = self.unfiltered, {}, set(self.dataset.exercises)
        for pattern in self.link.exercises if self.exercise is None else ():
            if names := _matching(exercises, pattern):
                matched[pattern] = names
            else:
                self.missing.append(f"No exercise matches {quoted(pattern)}.")
        self.link = replace(self.link, exercises=tuple(matched))
        return runs[runs["exercise"].isin(set().union(*matched.values()))] if matched else runs

    def _filtered(self) -> pd.DataFrame:
        runs = self._narrowed()
        for parameter, field in FILTERS.items():
            if wanted := getattr(self.link, parameter):
                # A run is named by its id, which other groups may share, or by its key.
                keyed = self.dataset.find_runs(wanted) if parameter == "run" else {}
                keyed = {key: run for key, run in keyed.items() if run in self.unfiltered.index}
                present = {*self.choices(parameter), *keyed}
                # A link may spell a model as one report does, while it is shown as another does.
                wanted = [
                    name if name in present else self.dataset.model_names.get(name, name) for name in wanted
                ]
                if gone := [quoted(value) for value in wanted if value not in present]:
                    self.missing.append(f"No run here matches the filter {parameter} {listing(gone)}.")
                kept = tuple(dict.fromkeys(value for value in wanted if value in present))
                self.link = replace(self.link, **{parameter: kept})  # type: ignore[arg-type]
                if kept:
                    is_named = runs[field].isin([*kept, *([""] if NOT_GIVEN in kept else [])])
                    runs = runs[is_named | runs.index.isin(keyed.values())]
        return runs

    def _hide(self) -> None:
        link, groups = self.link, group_runs(self.dataset, self.runs, self.link.group)
        self.hidden = find_hidden(self.dataset, self.runs, groups, link)
        self.runs = self.runs[self.hidden.is_shown(groups)]
        self.missing += self.hidden.unknown.values()
        self.link = replace(
            link,
            hide=tuple(name for name in link.hide if ("hide", name) not in self.hidden.unknown),
            hide_run=tuple(key for key in link.hide_run if ("hide_run", key) not in self.hidden.unknown),
        )

    def _limit_missing_cells(self) -> None:
        """`missing=zero` works out a figure for every group on every exercise, however few of them have runs."""
        if self.link.missing != "zero":
            return
        groups, exercises = len(self.groups), len(self.exercise_codes[1])
        if groups * exercises - len(self.runs) > MOST_MISSING_CELLS:
            self.faults.append(
                f"In the link, missing=zero would fill in {groups:,} groups on {exercises:,} exercises, which is "
                f"past the limit of {MOST_MISSING_CELLS:,} cases with no run. Narrow it with exercises= or "
                "strategy=, or pool the groups with group=."
            )
            self.link = replace(self.link, missing=None)

    def choices(self, parameter: str) -> list[str]:
        """The values that a filter can take."""
        values = self.unfiltered[FILTERS[parameter]].unique().tolist()
        return [value or NOT_GIVEN for value in sorted(values, key=natural_order)]

    def _find_baseline(self) -> int | None:
        if self.link.baseline is None:
            return None
        found = self.groups.find(self.link.baseline)
        if found is None and self.groups_before_hiding.find(self.link.baseline) is None:
            names = listing(self.groups.names, limit=6) or "none"
            self.missing.append(
                f"There is no group {quoted(self.link.baseline)} for the baseline; the groups are {names}."
            )
            self.link = replace(self.link, baseline=None)
        return found

    @cached_property
    def offered_axes(self) -> list[str]:
        """The axes on which the view can place some run of the exercise. The first is the default."""
        dataset, by, totals = self.dataset, self.link.group, self.draws_totals
        if self.exercise is None:
            return dataset.remember(
                ("axes across exercises", by, totals), lambda: _axes_across_exercises(dataset, by, totals)
            )
        return _axes_of(dataset, self.unfiltered.index.to_numpy(), totals)

    @cached_property
    @remembered(Stage.GROUPS)
    def groups_before_hiding(self) -> Groups:
        """Hiding changes no other group's name or colour."""
        groups = group_runs(self.dataset, self.before_hiding, self.link.group)
        ranking = partial(standings, self.dataset, self.before_hiding, groups, self.link.direction)
        return replace(groups, colours=chosen_colours(groups, self.link.colours, ranking))

    @cached_property
    def groups(self) -> Groups:
        groups = self.groups_before_hiding
        return groups if self.runs is self.before_hiding else groups.among(self.hidden.is_shown(groups))

    def lasting_name(self, group: int) -> str:
        """A name for a group that a link can keep, whatever is restored or recorded later."""
        everyone = self.groups_before_hiding
        return everyone.lasting_name(everyone.position_of(self.groups.names[group]))

    @cached_property
    @remembered(Stage.CURVES)
    def curves(self) -> Curves:
        return trace_runs(self.dataset, self.runs, self.signs, self.spend, bool(self.link.estimates))

    @cached_property
    def members(self) -> list[Ints]:
        """For each group, its runs that are in the statistics, as positions in `runs`."""
        included = np.flatnonzero(~self.curves.left_off)
        group = self.groups.of_run[included]
        ends = np.cumsum(np.bincount(group, minlength=len(self.groups)))
        return [*np.split(included[np.argsort(group, kind="stable")], ends)[:-1]]

    def direction_of(self, exercise: str | None) -> str:
        return self.dataset.directions.get(exercise or "", self.link.direction or "max")

    @cached_property
    @remembered(Stage.CURVES)
    def exercise_codes(self) -> tuple[Ints, pd.Index]:
        """Each run's exercise as a position among the names of the exercises, and those names."""
        return pd.factorize(self.runs["exercise"])

    @cached_property
    @remembered(Stage.CURVES)
    def signs(self) -> Floats:
        """For each run, -1 where lower is better and otherwise 1."""
        codes, exercises = self.exercise_codes
        return np.array([self._sign_of(name) for name in exercises.tolist()])[codes]

    @property
    def sign(self) -> float:
        return self._sign_of(self.exercise)

    def _sign_of(self, exercise: str | None) -> float:
        return merit_sign(self.direction_of(exercise))

    @cached_property
    def unstated_directions(self) -> int:
        """For how many of the exercises no report says which way is better."""
        return sum(name not in self.dataset.directions for name in self.exercise_codes[1].tolist())

    @cached_property
    @remembered(Stage.CURVES)
    def score_name(self) -> str:
        names = self.unfiltered["score_name"]
        stated = names[names != ""]
        return stated.mode().iloc[0] if len(stated) else "score"

    def pinned(self, budget: float | None) -> Link:
        """The link with the choices that the data made written out, so that a copy of it stays this chart."""
        baseline = None if self.baseline is None else self.lasting_name(self.baseline)
        groups, link = self.groups_before_hiding, self.link
        lasting = {name: groups.lasting_name(group) for name, group in self.hidden.groups.items()}
        return replace(
            link,
            exercise=self.exercise,
            x=self.spend.key,
            budget=budget,
            baseline=baseline,
            hide=tuple(lasting.get(name, name) for name in link.hide),
            colours=written_colours(groups, link.colours),
            stamp=None,
        )


def _matching(names: set[str], pattern: str) -> set[str]:
    if "*" not in pattern:
        return names & {pattern}
    literal = re.sub(r"[?[]", r"[\g<0>]", pattern)
    return {name for name in names if fnmatchcase(name, literal)}


def _axes_of(dataset: Dataset, runs: Ints, totals: bool) -> list[str]:
    has_value = dataset.remember(
        "axes",
        lambda: {key: dataset.any_in_run(~np.isnan(spend.values(dataset))) for key, spend in AXES.items()},
    )

    def has_total(spend: Spend) -> bool:
        return bool(spend.final_column and dataset.runs[spend.final_column].notna().to_numpy()[runs].any())

    offered = [
        key for key, spend in AXES.items() if has_value[key][runs].any() or (totals and has_total(spend))
    ]
    return offered or [next(iter(AXES))]


def _axes_across_exercises(dataset: Dataset, by: str | None, totals: bool) -> list[str]:
    """An axis that only set-aside groups have comes last, so that it cannot blank the others by default."""
    runs, groups = dataset.runs, group_runs(dataset, dataset.runs, by)
    exercise, names = pd.factorize(runs["exercise"])
    is_attempt = runs["finished"].to_numpy() | dataset.any_in_run(dataset.column("is_counted"))
    attempted = Attempted.of(exercise[is_attempt], groups.of_run[is_attempt], len(names), len(groups))
    usual = _axes_of(dataset, np.flatnonzero(ran_enough(attempted)[groups.of_run]), totals)
    return sorted(_axes_of(dataset, runs.index.to_numpy(), totals), key=lambda key: key not in usual)
