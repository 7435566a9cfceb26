"""The training data that every candidate of a comparison shares."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from cvmethods.clusters import Clusters
from surrogates import UnitBox, site_labels
from surrogates.arrays import Array, Indices, rows_by_label
from surrogates.sites import in_order_of_appearance
from surrogates.validation import training_data


@dataclass(frozen=True)
class Sample:
    """Inputs `X` (n, d), responses `y` (n,), and if given `bounds` (d, 2) and `groups` (n,).

    Without `clusters`, only rows that coincide leave together, and every row counts alike.
    """

    X: Array
    y: Array
    bounds: Array | None = None
    groups: Indices | None = None
    clusters: Clusters | None = None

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

    @cached_property
    def twins(self) -> Indices:
        """Labels such that no row may be predicted from another of its label."""
        return self.site_labels if self.clusters is None else self.clusters.parts

    @cached_property
    def units(self) -> Indices:
        """Labels such that the errors of one label count as one observation."""
        if self.groups is not None:
            return self.groups
        return self.site_labels if self.clusters is None else self.clusters.points

    @cached_property
    def weights(self) -> Array:
        """Each row's weight in a pooled error."""
        if self.clusters is None:
            return np.ones(len(self.y))
        return 1 / np.bincount(self.clusters.points)[self.clusters.points]

    @cached_property
    def blocks(self) -> list[Indices]:
        """The sets of rows that a splitter deals into folds: groups, or else twins."""
        if self.groups is not None:
            return rows_by_label(in_order_of_appearance(self.groups))
        blocks = rows_by_label(self.twins)
        return [rows for rows in blocks if not (self.clusters and self.clusters.kept[rows[0]])]
