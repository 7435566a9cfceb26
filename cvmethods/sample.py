"""The training data that every candidate of a comparison shares."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from surrogates import UnitBox, site_labels
from surrogates.arrays import Array, Indices
from surrogates.validation import training_data


def rows_by_label(labels: Indices) -> list[Indices]:
    """Return the rows that carry each of the labels 0, 1, ..."""
    order, ends = np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels)).tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]


@dataclass(frozen=True)
class Sample:
    """Inputs `X` (n, d), responses `y` (n,), and if given `bounds` (d, 2) and `groups` (n,)."""

    X: Array
    y: Array
    bounds: Array | None = None
    groups: Indices | None = None

    @classmethod
    def checked(
        cls, X: ArrayLike, y: ArrayLike, bounds: ArrayLike | None, groups: ArrayLike | None
    ) -> Self:
        """Validate what a user passed, and number the groups from 0."""
        inputs, responses = training_data(BaseEstimator(), X, y)
        if groups is not None and np.shape(groups) != responses.shape:
            raise ValueError(f"groups must hold one label for each of the {len(inputs)} rows")
        return cls(
            inputs,
            responses,
            None if bounds is None else UnitBox.around(inputs, bounds).bounds,
            None if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1],
        )

    @cached_property
    def box(self) -> UnitBox:
        """The box of the bounds, or else of the rows."""
        return UnitBox.around(self.X, self.bounds)

    @cached_property
    def site_labels(self) -> Indices:
        """Each row's site. Rows that coincide share one."""
        labels = site_labels(self.X, self.bounds)
        if not labels.any():
            raise ValueError("cross-validation needs two distinct rows of inputs, not one sample")
        return labels

    @cached_property
    def sites(self) -> list[Indices]:
        """The rows of each site."""
        return rows_by_label(self.site_labels)

    @cached_property
    def first_rows(self) -> Indices:
        """The first row of each site."""
        return np.unique(self.site_labels, return_index=True)[1]
