"""A run's rows as arrays with one entry a trial, and the ways in which trials are pooled."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from benchmarks.engine.run import TRIAL, Run

ALL = "all"


@dataclass(frozen=True)
class Scope:
    """The cells behind one row of a table. `function` and `size` are labels, or "all"."""

    function: str
    size: str
    cells: np.ndarray


@dataclass(frozen=True)
class Trials:
    """T trials of S surrogates and M methods, sorted by cell. NaN marks a failure.

    A cell is one function at one size. `cells` has a row for each, with the columns function,
    size, dimension and pooled, and `cell` gives each trial's row in it.
    """

    cells: pd.DataFrame
    surrogates: tuple[str, ...]
    methods: tuple[str, ...]
    cell: np.ndarray  # (T,)
    r2: np.ndarray  # (T, S), as are the next three
    rmse: np.ndarray
    coverage: np.ndarray
    fit_seconds: np.ndarray
    scores: np.ndarray  # (T, S, M), as is the next
    score_seconds: np.ndarray

    def __len__(self) -> int:
        return len(self.cell)

    def take(self, keep: np.ndarray) -> Trials:
        """Return the trials where `keep` is true."""
        return replace(self._sliced((keep,)), cell=self.cell[keep])

    def among(self, lineup: Sequence[str]) -> Trials:
        """Return the same trials with the named surrogates alone."""
        columns = [self.surrogates.index(label) for label in lineup]
        return replace(self._sliced((slice(None), columns)), surrogates=tuple(lineup))

    def _sliced(self, index: tuple) -> Trials:
        names = ("r2", "rmse", "coverage", "fit_seconds", "scores", "score_seconds")
        return replace(self, **{name: getattr(self, name)[index] for name in names})

    @property
    def offers_choice(self) -> np.ndarray:
        """Whether each trial has two tested candidates. With one, every method would be right."""
        return np.isfinite(self.r2).sum(axis=1) >= 2

    @property
    def counts(self) -> np.ndarray:
        """The number of trials in each cell."""
        return np.bincount(self.cell, minlength=len(self.cells))

    def cell_sums(self, values: np.ndarray) -> np.ndarray:
        """Add up `values`, shape (T, ...), within each cell."""
        sums = np.zeros((len(self.cells), *values.shape[1:]))
        np.add.at(sums, self.cell, values)
        return sums

    def scopes(self) -> Iterator[Scope]:
        """Yield each function by size and in all, then the pooled functions likewise."""
        cells = self.cells[self.counts > 0]
        for function, group in [*cells.groupby("function", sort=False), (ALL, cells[cells.pooled])]:
            for size, part in group.groupby("size"):
                yield Scope(function, f"{size:g}", part.index.to_numpy())
            if group.pooled.any():
                yield Scope(function, ALL, group.index.to_numpy())


def gather(run: Run) -> Trials:
    """Return the run's trials, whatever the order of its rows."""
    fits, scores = run.fits, run.scores
    surrogates = tuple(fits["surrogate"].cat.categories)
    methods = tuple(scores["method"].cat.categories)
    by_trial = fits.groupby(TRIAL, observed=True)
    keys = by_trial[["dimension", "pooled"]].first()
    at_fit = (by_trial.ngroup().to_numpy(), fits["surrogate"].cat.codes.to_numpy())
    trial_of_score = keys.index.get_indexer(pd.MultiIndex.from_frame(scores[TRIAL]))
    at_score = (
        trial_of_score,
        scores["surrogate"].cat.set_categories(surrogates).cat.codes.to_numpy(),
        scores["method"].cat.codes.to_numpy(),
    )

    def spread(values: pd.Series, at: tuple[np.ndarray, ...]) -> np.ndarray:
        array = np.full((len(keys), len(surrogates), len(methods))[: len(at)], np.nan)
        array[at] = values
        return np.where(np.isfinite(array), array, np.nan)

    by_cell = keys.groupby(["function", "size"], observed=True)
    return Trials(
        cells=by_cell.first().reset_index().astype({"function": str, "pooled": bool}),
        surrogates=surrogates,
        methods=methods,
        cell=by_cell.ngroup().to_numpy(),
        r2=spread(fits["test_r2"], at_fit),
        rmse=spread(fits["test_rmse"], at_fit),
        coverage=spread(fits["coverage"], at_fit),
        fit_seconds=spread(fits["seconds"], at_fit),
        scores=spread(scores["score"], at_score),
        score_seconds=spread(scores["seconds"], at_score),
    )
