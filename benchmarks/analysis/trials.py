"""A run's rows as arrays with one entry a trial, and the ways in which trials are pooled."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from benchmarks.engine.run import PROBLEM, TRIAL, Run, is_declined
from benchmarks.engine.study import Study
from benchmarks.metrics import MEASURES

ALL = "all"
SETTING = ["design", "noise", "size"]


@dataclass(frozen=True)
class Scope:
    """The cells behind one row of a table. `function` and `size` are labels, or "all"."""

    function: str
    size: str
    cells: np.ndarray


@dataclass(frozen=True)
class Trials:
    """T trials of S surrogates and M methods, sorted by cell. NaN marks a failure.

    A cell is one instance of a function, with one design, noise level and size. `cells` has a row
    for each, with those columns, dimension, pooled, and problem: the function's label, followed by
    the design and noise level if the study has several. `cell` gives each trial's row in it.
    """

    cells: pd.DataFrame
    surrogates: tuple[str, ...]
    methods: tuple[str, ...]
    cell: np.ndarray  # (T,), as is the next
    repeat: np.ndarray
    measures: dict[str, np.ndarray]  # each (T, S), as is the next
    declined: np.ndarray
    scores: np.ndarray  # (T, S, M), as are the next two
    score_seconds: np.ndarray
    extra_runs: np.ndarray

    @property
    def r2(self) -> np.ndarray:
        """The test R², shape (T, S)."""
        return self.measures["test_r2"]

    @property
    def rmse(self) -> np.ndarray:
        """The test RMSE, shape (T, S)."""
        return self.measures["test_rmse"]

    def __len__(self) -> int:
        return len(self.cell)

    def take(self, keep: np.ndarray) -> Trials:
        """Return the trials where `keep` is true."""
        return replace(self._sliced((keep,)), cell=self.cell[keep], repeat=self.repeat[keep])

    def among(self, lineup: Sequence[str]) -> Trials:
        """Return the same trials with the named surrogates alone."""
        columns = [self.surrogates.index(label) for label in lineup]
        return replace(self._sliced((slice(None), columns)), surrogates=tuple(lineup))

    def _sliced(self, index: tuple) -> Trials:
        names = ("declined", "scores", "score_seconds", "extra_runs")
        arrays = {name: getattr(self, name)[index] for name in names}
        return replace(self, measures={k: v[index] for k, v in self.measures.items()}, **arrays)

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

    def units(self, cells: np.ndarray) -> np.ndarray | None:
        """Label `cells` by what a pooled interval redraws: functions, or else one's instances."""
        for column in ("function", "instance"):
            codes, distinct = pd.factorize(self.cells[column].to_numpy()[cells])
            if len(distinct) > 1:
                return codes
        return None

    def scopes(self) -> Iterator[Scope]:
        """Yield each problem by size and in all, then the pooled problems likewise."""
        cells = self.cells[self.counts > 0]
        for function, group in [*cells.groupby("problem", sort=False), (ALL, cells[cells.pooled])]:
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

    by_cell = keys.groupby([*PROBLEM, "size"], observed=True)
    cells = by_cell.first().reset_index().astype({"function": str, "design": str, "pooled": bool})
    cells["problem"] = [
        ", ".join([cell.function, *setting_words(run.study, cell.design, cell.noise)])
        for cell in cells.itertuples()
    ]
    measured = ["samples", *MEASURES, *(entry.label for entry in run.study.metrics)]
    return Trials(
        cells=cells,
        surrogates=surrogates,
        methods=methods,
        cell=by_cell.ngroup().to_numpy(),
        repeat=keys.index.get_level_values("repeat").to_numpy(),
        measures={name: spread(fits[name], at_fit) for name in measured},
        declined=spread(is_declined(fits), at_fit) == 1,
        scores=spread(scores["score"], at_score),
        score_seconds=spread(scores["seconds"], at_score),
        extra_runs=spread(scores["extra_runs"], at_score),
    )


def setting_words(study: Study, design: str, noise: float) -> list[str]:
    """Name a design and a noise level, each only if the study has several."""
    words = [design] * (len(study.designs) > 1)
    return words + [f"noise {noise:g}" if noise else "no noise"] * (len(study.noise) > 1)
