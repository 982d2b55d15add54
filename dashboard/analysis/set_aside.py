"""The rule that sets aside the groups which ran too little of a suite."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard.arrays import Bools, Ints


@dataclass(frozen=True)
class Attempted:
    """Each pair of an exercise and a group that ran it. A table of all pairs could be far larger than the data."""

    exercise: Ints
    group: Ints
    exercises: int
    groups: int

    @classmethod
    def of(cls, exercise: Ints, group: Ints, exercises: int, groups: int) -> "Attempted":
        """Take the exercise and the group of each attempt, and how many there are of both."""
        exercise, group = np.divmod(pd.unique(exercise * groups + group), max(groups, 1))
        return cls(exercise, group, exercises, groups)

    def coverage(self, among: Bools | None = None) -> Ints:
        """How many exercises each group ran, of all or of those that are marked."""
        group = self.group if among is None else self.group[among[self.exercise]]
        return np.bincount(group, minlength=self.groups)

    def turnout(self, among: Bools) -> Ints:
        """How many of the marked groups ran each exercise."""
        return np.bincount(self.exercise[among[self.group]], minlength=self.exercises)


def ran_enough(attempted: Attempted) -> Bools:
    """Whether each group is kept."""
    coverage = attempted.coverage()
    is_wide = (coverage > 0) & (coverage * 2 >= coverage.max(initial=0))
    is_common = attempted.turnout(is_wide) * 2 > is_wide.sum()
    return np.asarray(is_wide & (attempted.coverage(is_common) * 10 >= is_common.sum() * 9))
