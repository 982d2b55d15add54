"""What a budget can be measured in. A new axis is one row of AXES."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dashboard import formatting
from dashboard.arrays import Floats, absent, or_else, segment_rows
from dashboard.reports.arrow import floats
from dashboard.reports.dataset import Dataset


@dataclass(frozen=True)
class Spend:
    key: str
    label: str
    title: str
    unit: str
    """What a typed budget is in."""
    values: Callable[[Dataset, bool], tuple[Floats, Floats]]
    """For every candidate, and for every run's final usage. The flag is `reported=ignore`."""
    show: Callable[[float, bool], str]
    """A value, and whether it is an estimate."""
    tick: Callable[[float], str]
    missing: str

    @property
    def in_sentence(self) -> str:
        return self.title if self.title.startswith("API") else self.title.lower()


def _cost(dataset: Dataset, prefer_table: bool) -> tuple[Floats, Floats]:
    candidates, finals = dataset.costs(prefer_table)
    return candidates.usd, finals.usd


def _tokens(dataset: Dataset, _: bool) -> tuple[Floats, Floats]:
    return dataset.column("working"), floats(dataset.run_table, "working")


def _elapsed(dataset: Dataset, _: bool) -> tuple[Floats, Floats]:
    seconds, runs = dataset.column("elapsed_seconds"), dataset.run_table
    if "started_at" in runs.schema.names and np.isnan(seconds).any():
        since = dataset.column("submitted_at") - np.repeat(
            floats(runs, "started_at"), runs["count"].to_numpy()
        )
        seconds = or_else(seconds, np.where(since >= 0, since.round(6), np.nan))
    return seconds, absent(len(runs))


def _active(dataset: Dataset, _: bool) -> tuple[Floats, Floats]:
    return dataset.column("active_seconds"), absent(len(dataset.run_table))


def _position(dataset: Dataset, _: bool) -> tuple[Floats, Floats]:
    counts = dataset.run_table["count"].to_numpy()
    return segment_rows(np.ones_like(counts), counts).astype(float), absent(len(counts))


def _counted(noun: str) -> Callable[[float, bool], str]:
    return lambda value, _: f"{formatting.count(value)} {noun}{'' if value == 1 else 's'}"


def _timed(seconds: float, _: bool) -> str:
    return formatting.duration(seconds)


# fmt: off
AXES = {spend.key: spend for spend in (
    Spend("cost", "Cost", "API-equivalent cost", "USD", _cost, formatting.money, formatting.money_tick, "no cost"),
    Spend("tokens", "Working tokens", "Working tokens", "tokens", _tokens, _counted("token"), formatting.short_count,
          "no working tokens"),
    Spend("elapsed", "Elapsed", "Elapsed time", "seconds", _elapsed, _timed, formatting.duration, "no elapsed time"),
    Spend("active", "Active", "Active time", "seconds", _active, _timed, formatting.duration, "no active time"),
    Spend("candidates", "Candidates", "Candidates submitted", "candidates", _position, _counted("candidate"),
          formatting.short_count, "no candidate"),
)}
# fmt: on
COST = AXES["cost"]
