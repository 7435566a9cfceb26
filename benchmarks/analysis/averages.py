"""The paper's second analysis: average the raw scores over a cell's designs, and then rank."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchmarks.analysis.accuracy import TRUTH
from benchmarks.analysis.choices import divide, highest, hits, lowest
from benchmarks.analysis.intervals import BootstrappedMeans
from benchmarks.analysis.trials import ALL, Trials


def _criteria(trials: Trials) -> np.ndarray:
    """Return minus the test R², then each method's scores, with shape (T, 1 + M, S)."""
    stacked = np.concatenate([-trials.r2[:, None], trials.scores.transpose(0, 2, 1)], axis=1)
    return np.where(np.isfinite(trials.r2)[:, None], stacked, np.nan)


def _cell_means(trials: Trials) -> np.ndarray:
    values = _criteria(trials)
    return divide(trials.cell_sums(np.nan_to_num(values)), trials.cell_sums(np.isfinite(values)))


def averaged_scores(trials: Trials) -> pd.DataFrame:
    """Return each cell's mean test R² and scores, also scaled from 0 (best) to 1 (worst)."""
    means = _cell_means(trials)
    low = np.fmin.reduce(means, axis=-1, keepdims=True)
    span = np.fmax.reduce(means, axis=-1, keepdims=True) - low
    tested = np.isfinite(means[:, :1])
    columns = {
        "mean": np.concatenate([-means[:, :1], means[:, 1:]], axis=1),
        "normalised": (means - low) / np.where(span > 0, span, 1.0),
        "best": lowest(means, tested),
        "worst": highest(means, tested),
    }
    index = pd.MultiIndex.from_product(
        [trials.cells.index, [TRUTH, *trials.methods], trials.surrogates],
        names=["cell", "criterion", "surrogate"],
    )
    frame = pd.DataFrame({name: array.ravel() for name, array in columns.items()}, index=index)
    cells = trials.cells[trials.counts > 0]
    names = cells["problem"] + np.where(cells["instance"], " #" + cells["instance"].astype(str), "")
    cells = cells.assign(function=names)[["function", "size", "pooled"]]
    merged = cells.merge(frame.reset_index(), left_index=True, right_on="cell")
    return merged.drop(columns="cell").reset_index(drop=True)


def averaged_rates(trials: Trials) -> pd.DataFrame:
    """Return the share of pooled cells in which the averaged scores find the best and worst."""
    means = _cell_means(trials)
    best, worst = hits(means[:, 1:], -means[:, :1])
    return pd.DataFrame(
        {"size": scope.size, "method": method, "cells": len(scope.cells)}
        | {"best_rate": best[scope.cells, m].mean(), "worst_rate": worst[scope.cells, m].mean()}
        for scope in trials.scopes()
        if scope.function == ALL
        for m, method in enumerate(trials.methods)
    )


def bootstrapped_hits(trials: Trials, methods: Sequence[str]) -> dict[tuple[str, str], np.ndarray]:
    """Bootstrap each cell's credit from averaged scores, by ("best" or "worst", method).

    Each array has shape (cells, 1 + replicates).
    """
    wanted = [0, *(1 + trials.methods.index(name) for name in methods)]
    averages = BootstrappedMeans(_criteria(trials)[:, wanted], trials.counts)
    means = np.stack([averages.over(np.array([cell])) for cell in trials.cells.index])
    ends = zip(("best", "worst"), hits(means[:, :, 1:], -means[:, :, :1]), strict=True)
    return {(end, name): credit[..., m] for end, credit in ends for m, name in enumerate(methods)}
