"""The held-out methods. Each is only a way to split the sites; see `HeldOutMethod` for options."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn import model_selection

from cvmethods.held_out import Fold, HeldOutMethod, Split
from cvmethods.sample import Sample
from surrogates.arrays import Indices


def _split_with(splitter: Any, sample: Sample, groups: Indices | None = None) -> Iterable[Split]:
    first = sample.first_rows
    return splitter.split(
        sample.X[first], sample.y[first], None if groups is None else groups[first]
    )


class LeaveOneOut(HeldOutMethod):
    """LOO-CV: predict each row from all the others."""

    def split(self, sample: Sample) -> Iterable[Split]:
        """Hold out each site in turn."""
        return ((None, site) for site in np.arange(len(sample.first_rows))[:, None])


class HeldOut(HeldOutMethod):
    """Any scikit-learn `splitter` as a method. It is given one row for each site."""

    def __init__(
        self, splitter: Any, *, retune: bool = True, loss: str = "squared", n_jobs: int = 1
    ) -> None:
        super().__init__(retune=retune, loss=loss, n_jobs=n_jobs)
        self.splitter = splitter

    def split(self, sample: Sample) -> Iterable[Split]:
        """Ask the splitter."""
        return _split_with(self.splitter, sample, sample.groups)


class _CountedSplits(HeldOutMethod):
    def __init__(
        self,
        n_splits: int = 5,
        random_state: int | None = 0,
        *,
        retune: bool = True,
        loss: str = "squared",
        n_jobs: int = 1,
    ) -> None:
        super().__init__(retune=retune, loss=loss, n_jobs=n_jobs)
        self.n_splits = n_splits
        self.random_state = random_state

    def _seed(self) -> int:
        # Through a generator, so that None never draws on numpy's global state.
        return int(np.random.default_rng(self.random_state).integers(2**32))


class KFold(_CountedSplits):
    """`n_splits` shuffled folds, or one for each site if there are fewer sites."""

    def split(self, sample: Sample) -> Iterable[Split]:
        """Deal the sites into folds."""
        count = min(self.n_splits, len(sample.first_rows))
        folds = model_selection.KFold(count, shuffle=True, random_state=self._seed())
        return _split_with(folds, sample)


class GroupFolds(_CountedSplits):
    """At most `n_splits` shuffled folds of whole groups, such as all the runs of one design."""

    def _units(self, sample: Sample) -> Indices:
        if sample.groups is None:
            raise ValueError("group cross-validation needs groups: a label for each row")
        # Groups that share a site must leave together.
        sites, count = sample.site_labels, len(sample.y)
        links = coo_array((np.ones(count), (sites, count + sample.groups)), shape=(2 * count,) * 2)
        return connected_components(links, directed=False)[1][sites]

    def split(self, sample: Sample) -> Iterable[Split]:
        """Deal the groups into folds."""
        groups = self._units(sample)
        count = min(self.n_splits, len(np.unique(groups)))
        if groups.min() == groups.max():
            raise ValueError("group cross-validation needs two groups that share no row of inputs")
        folds = model_selection.GroupKFold(count, shuffle=True, random_state=self._seed())
        return _split_with(folds, sample, groups)


class SpatialBlocks(_CountedSplits):
    """`n_splits` compact blocks of the input space, found by k-means in the unit box."""

    def split(self, sample: Sample) -> Iterable[Split]:
        """Hold out each block in turn."""
        from sklearn.cluster import KMeans

        count = min(self.n_splits, len(sample.first_rows))
        points = sample.box.scale(sample.X[sample.first_rows])
        labels = KMeans(count, random_state=self._seed()).fit_predict(points)
        return ((None, np.flatnonzero(labels == block)) for block in range(count))


class Forward(HeldOutMethod):
    """For rows in time order: predict each of `n_splits` stretches from the rows before it."""

    def __init__(
        self, n_splits: int = 5, *, retune: bool = True, loss: str = "squared", n_jobs: int = 1
    ) -> None:
        super().__init__(retune=retune, loss=loss, n_jobs=n_jobs)
        self.n_splits = n_splits

    def folds(self, sample: Sample) -> list[Fold]:
        """Split rows, not sites, as a later repeat of a run must not reach an earlier fold.

        A row whose inputs were already run is not scored.
        """
        count = min(self.n_splits, len(sample.y) - 1)
        first_seen = sample.first_rows[sample.site_labels]
        folds = [
            Fold(stretch[first_seen[stretch] >= stretch[0]], past)
            for past, stretch in model_selection.TimeSeriesSplit(count).split(sample.X)
        ]
        if not any(len(fold.held_out) for fold in folds):
            raise ValueError("forward cross-validation found no later row with new inputs")
        return [fold for fold in folds if len(fold.held_out)]


class LeavePairOut(HeldOutMethod):
    """Hold out every pair of sites, or a seeded choice of `max_pairs` if there are more."""

    def __init__(
        self,
        max_pairs: int = 500,
        random_state: int | None = 0,
        *,
        retune: bool = True,
        loss: str = "squared",
        n_jobs: int = 1,
    ) -> None:
        super().__init__(retune=retune, loss=loss, n_jobs=n_jobs)
        self.max_pairs = max_pairs
        self.random_state = random_state

    def split(self, sample: Sample) -> Iterable[Split]:
        """Hold out each pair in turn."""
        sites = len(sample.first_rows)
        total = sites * (sites - 1) // 2
        rng = np.random.default_rng(self.random_state)
        # Pair number k is (i, j) with j < i and k = i (i - 1) / 2 + j, so none need be listed.
        numbers = np.sort(rng.choice(total, min(self.max_pairs, total), replace=False))
        later = ((1 + np.sqrt(1 + 8 * numbers)) // 2).astype(np.intp)
        pairs = np.column_stack([numbers - later * (later - 1) // 2, later])
        return ((None, pair) for pair in pairs)


class MonteCarlo(_CountedSplits):
    """`n_splits` random splits, each holding out the share `test_size` of the sites."""

    def __init__(
        self,
        n_splits: int = 25,
        test_size: float = 0.2,
        random_state: int | None = 0,
        *,
        retune: bool = True,
        loss: str = "squared",
        n_jobs: int = 1,
    ) -> None:
        super().__init__(n_splits, random_state, retune=retune, loss=loss, n_jobs=n_jobs)
        self.test_size = test_size

    def split(self, sample: Sample) -> Iterable[Split]:
        """Draw the splits."""
        splits = model_selection.ShuffleSplit(
            self.n_splits, test_size=self.test_size, random_state=self._seed()
        )
        return _split_with(splits, sample)


class Bootstrap(_CountedSplits):
    """Out-of-bag bootstrap: train on `n_splits` resamples of the sites, and predict the rest."""

    def __init__(
        self,
        n_splits: int = 25,
        random_state: int | None = 0,
        *,
        retune: bool = True,
        loss: str = "squared",
        n_jobs: int = 1,
    ) -> None:
        super().__init__(n_splits, random_state, retune=retune, loss=loss, n_jobs=n_jobs)

    def split(self, sample: Sample) -> Iterable[Split]:
        """Draw the resamples."""
        sites = np.arange(len(sample.first_rows))
        rng = np.random.default_rng(self.random_state)
        bags = rng.choice(sites, (self.n_splits, len(sites)))
        return ((bag, np.setdiff1d(sites, bag)) for bag in bags)


def default_method(rows: int, random_state: int | None = 0) -> HeldOutMethod:
    """Return LOO-CV for up to 100 rows, 10 folds for up to 1,000, and beyond that 5 folds."""
    if rows <= 100:
        return LeaveOneOut()
    return KFold(10 if rows <= 1000 else 5, random_state)
