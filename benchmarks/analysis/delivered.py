"""The test error of every model beside that of the candidate which a method picks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchmarks.analysis.choices import divide, log_ratio, lowest, mean_over
from benchmarks.analysis.intervals import BootstrappedMeans, percentile
from benchmarks.analysis.trials import ALL, Trials

# One function that a model happens to fit exactly must not carry its mean.
RATIO_FLOOR = 0.25


def rmse_ratios(trials: Trials, lineup: Sequence[str], method: str) -> pd.DataFrame:
    """Return each model's RMSE over the pick's, its median R², coverage and fit time, by scope.

    A trial in which a model failed is left out for that model alone, as `trials` shows.
    """
    candidates = trials.among(lineup)
    scores = candidates.scores[..., trials.methods.index(method)]
    picked = lowest(scores, np.isfinite(candidates.r2))
    logs = np.column_stack(
        [
            mean_over(
                picked, np.maximum(log_ratio(rmse[:, None], candidates.rmse), np.log(RATIO_FLOOR))
            )
            for rmse in trials.rmse.T
        ]
    )
    logs[np.isnan(trials.r2)] = np.nan
    means = BootstrappedMeans(logs, trials.counts)
    values = np.stack([logs, trials.coverage, trials.fit_seconds], axis=-1)
    known = np.isfinite(values) & np.isfinite(logs)[..., None]
    sums, counts = trials.cell_sums(np.where(known, values, 0)), trials.cell_sums(known)
    rows = []
    for scope in trials.scopes():
        ratios, count = np.exp(means.over(scope.cells)), counts[scope.cells].sum(axis=0)
        _, coverage, seconds = divide(sums[scope.cells].sum(axis=0), count).T
        r2 = pd.DataFrame(trials.r2[np.isin(trials.cell, scope.cells)]).median()
        rows += [
            {"function": scope.function, "size": scope.size, "model": model}
            | {"trials": int(count[s, 0])}
            | percentile(ratios[:, s]).columns("rmse_ratio")
            | {"median_r2": r2[s], "coverage": coverage[s], "fit_seconds": seconds[s]}
            for s, model in enumerate(trials.surrogates)
        ]
    return pd.DataFrame(rows)


def overall_ratios(ratios: pd.DataFrame) -> pd.DataFrame:
    """Return the fully pooled rows of `rmse_ratios`, each with the model's worst function.

    The lowest ratio comes first, but failing where the others did badly must not put a model ahead
    of them: those with fewer trials follow.
    """
    whole = ratios[ratios["size"] == ALL]
    by_function = whole[whole["function"] != ALL].dropna(subset="rmse_ratio")
    worst = by_function.loc[by_function.groupby("model")["rmse_ratio"].idxmax()]
    worst = worst[["model", "function", "rmse_ratio"]]
    worst.columns = ["model", "worst_function", "worst_ratio"]
    pooled = whole[whole["function"] == ALL].drop(columns=["function", "size"])
    overall = pooled.merge(worst, on="model", how="left")
    return overall.sort_values(["trials", "rmse_ratio"], ascending=[False, True], ignore_index=True)
