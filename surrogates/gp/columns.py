"""Which of a Gaussian process's columns are numbers, and which are the 0/1 levels of a category."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from surrogates.arrays import Array, Indices, Mask
from surrogates.box import UnitBox


@dataclass(frozen=True)
class Columns:
    """`factors` holds -1 for a numeric column, and for a level the number of its category."""

    factors: tuple[int, ...]

    @classmethod
    def within(cls, factors: Sequence[int] | None, box: UnitBox) -> Self:
        """Return those that vary in `box`. Without `factors`, all are numeric."""
        labels = np.full(len(box.lower), -1) if factors is None else np.asarray(factors, dtype=int)
        if labels.shape != box.lower.shape:
            raise ValueError(f"factors must hold a number for each of the {len(box.lower)} columns")
        return cls(tuple(labels[box.varying].tolist()))

    @cached_property
    def is_level(self) -> Mask:
        """Which columns are levels."""
        return np.array(self.factors, dtype=int) >= 0

    @cached_property
    def owners(self) -> Indices:
        """The input that each column belongs to: numeric ones in order, and then categories."""
        count = len(self.factors)
        keys = np.where(self.is_level, count + np.array(self.factors, dtype=int), np.arange(count))
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def ties(self) -> Array:
        """The 0/1 matrix of `owners`, shape (columns, inputs)."""
        return np.eye(self.owners.max(initial=-1) + 1)[self.owners]

    @cached_property
    def is_category(self) -> Mask:
        """Which inputs are categories."""
        return self.is_level @ self.ties > 0

    @cached_property
    def axes(self) -> Indices:
        """The learnt axis that each column moves along: 0 for numbers, then one a category."""
        return np.where(self.is_level, self.owners - np.sum(~self.is_level) + 1, 0)

    def tied(self, by_column: Array) -> Array:
        """Add up, along the last axis, the values of each input's columns."""
        return by_column @ self.ties if self.is_level.any() else by_column
