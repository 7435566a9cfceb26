"""The held-out methods. Each is only a way to split the sample's blocks.

A block is a group, or else a row with its twins. See `HeldOutMethod` for the shared options.
"""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import model_selection

from cvmethods.held_out import Fold, HeldOutMethod, Split
from cvmethods.sample import Sample

# These pay no heed to which row is which, so they can deal whole blocks instead.
_BLIND_SPLITTERS = (
    model_selection.KFold,
    model_selection.RepeatedKFold,
    model_selection.ShuffleSplit,
    model_selection.LeaveOneOut,
    model_selection.LeavePOut,
)


def _seed(random_state: int | None) -> int:
    # Through a generator, so that None never draws on numpy's global state.
    return int(np.random.default_rng(random_state).integers(2**32))


def _split_with(splitter: Any, sample: Sample) -> Iterable[Split]:
    return splitter.split(np.arange(len(sample.blocks)))


class LeaveOneOut(HeldOutMethod):
    """LOO-CV: predict each row from all the others."""

    def split(self, sample: Sample) -> Iterable[Split]:
        """Hold out each block in turn."""
        return ((None, block) for block in np.arange(len(sample.blocks))[:, None])


@dataclass(eq=False, repr=False)
class HeldOut(HeldOutMethod):
    """Any scikit-learn `splitter` as a method.

    One that shuffles or counts off rows is given blocks. Any other, such as one by time or by
    group, is given the rows, and the twins and groups of its test rows leave its training rows.
    """

    splitter: Any

    def split(self, sample: Sample) -> Iterable[Split]:
        """Ask the splitter."""
        return _split_with(self.splitter, sample)

    def _row_folds(self, sample: Sample) -> Iterable[Fold]:
        if type(self.splitter) in _BLIND_SPLITTERS:
            return super()._row_folds(sample)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
            splits = list(self.splitter.split(sample.X, sample.y, sample.groups))
        return (Fold(np.asarray(test), np.asarray(train)) for train, test in splits)


@dataclass(eq=False, repr=False)
class _CountedSplits(HeldOutMethod):
    n_splits: int = 5
    random_state: int | None = 0


class KFold(_CountedSplits):
    """`n_splits` shuffled folds, or one for each block if there are fewer blocks."""

    def split(self, sample: Sample) -> Iterable[Split]:
        """Deal the blocks into folds."""
        count = min(self.n_splits, len(sample.blocks))
        folds = model_selection.KFold(count, shuffle=True, random_state=_seed(self.random_state))
        return _split_with(folds, sample)


class GroupFolds(_CountedSplits):
    """At most `n_splits` shuffled folds of whole groups, such as all the runs of one design."""

    def split(self, sample: Sample) -> Iterable[Split]:
        """Deal the groups into folds."""
        if sample.groups is None:
            raise ValueError("group cross-validation needs groups: a label for each row")
        count = min(self.n_splits, len(sample.blocks))
        folds = model_selection.GroupKFold(
            count, shuffle=True, random_state=_seed(self.random_state)
        )
        numbers = np.arange(len(sample.blocks))
        return folds.split(numbers, groups=numbers)


class SpatialBlocks(_CountedSplits):
    """`n_splits` compact regions of the input space, found by k-means in the unit box."""

    def split(self, sample: Sample) -> Iterable[Split]:
        """Hold out each region in turn."""
        from sklearn.cluster import KMeans

        count = min(self.n_splits, len(sample.blocks))
        points = sample.box.scale(np.array([sample.X[rows].mean(axis=0) for rows in sample.blocks]))
        labels = KMeans(count, random_state=_seed(self.random_state)).fit_predict(points)
        return ((None, np.flatnonzero(labels == region)) for region in range(count))


@dataclass(eq=False, repr=False)
class Forward(HeldOutMethod):
    """For rows in time order: predict each of `n_splits` stretches from the rows before it."""

    n_splits: int = 5

    def _row_folds(self, sample: Sample) -> Iterable[Fold]:
        stretches = model_selection.TimeSeriesSplit(min(self.n_splits, len(sample.y) - 1))
        return HeldOut(stretches)._row_folds(sample)


@dataclass(eq=False, repr=False)
class LeavePairOut(HeldOutMethod):
    """Hold out every pair of blocks, or a seeded choice of `max_pairs` if there are more."""

    max_pairs: int = 500
    random_state: int | None = 0

    def split(self, sample: Sample) -> Iterable[Split]:
        """Hold out each pair in turn."""
        blocks = len(sample.blocks)
        total = blocks * (blocks - 1) // 2
        rng = np.random.default_rng(self.random_state)
        # Pair number k is (i, j) with j < i and k = i (i - 1) / 2 + j, so none need be listed.
        numbers = np.sort(rng.choice(total, min(self.max_pairs, total), replace=False))
        later = ((1 + np.sqrt(1 + 8 * numbers)) // 2).astype(np.intp)
        pairs = np.column_stack([numbers - later * (later - 1) // 2, later])
        return ((None, pair) for pair in pairs)


@dataclass(eq=False, repr=False)
class MonteCarlo(HeldOutMethod):
    """`n_splits` random splits, each holding out the share `test_size` of the blocks."""

    n_splits: int = 25
    test_size: float = 0.2
    random_state: int | None = 0

    def split(self, sample: Sample) -> Iterable[Split]:
        """Draw the splits."""
        splits = model_selection.ShuffleSplit(
            self.n_splits, test_size=self.test_size, random_state=_seed(self.random_state)
        )
        return _split_with(splits, sample)


@dataclass(eq=False, repr=False)
class Bootstrap(HeldOutMethod):
    """Out-of-bag bootstrap: train on `n_splits` resamples of the blocks, and predict the rest."""

    n_splits: int = 25
    random_state: int | None = 0

    def split(self, sample: Sample) -> Iterable[Split]:
        """Draw the resamples."""
        blocks = np.arange(len(sample.blocks))
        rng = np.random.default_rng(self.random_state)
        bags = rng.choice(blocks, (self.n_splits, len(blocks)))
        return ((bag, np.setdiff1d(blocks, bag)) for bag in bags)


def default_method(rows: int, random_state: int | None = 0) -> HeldOutMethod:
    """Return LOO-CV for up to 100 rows, 10 folds for up to 1,000, and beyond that 5 folds."""
    if rows <= 100:
        return LeaveOneOut()
    return KFold(10 if rows <= 1000 else 5, random_state)
