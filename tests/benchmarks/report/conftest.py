import numpy as np
import pandas as pd
import pytest

from benchmarks.analysis.league import IN_RESPONSE_UNITS
from benchmarks.engine.run import TRIAL, Run
from benchmarks.engine.study import Study
from benchmarks.metrics import COVERAGES, TIMES
from surrokit.recipes.entry import Entry

FOUR = ("prs", "rbf-mq", "rbf-tps", "kriging")


def synthetic_run(
    functions=("flat-2", "steep-10"),
    surrogates=FOUR,
    methods=("loo", "moa"),
    sizes=(5, 8, 10),
    repeats=6,
    delivered=(),
    noise=None,
    seed=0,
    **settings,
):
    """A run in which each method sees the true RMSE through its own log-normal `noise`.

    A function named "...-10" has ten inputs, and one named "...-table" is a fixed table. One
    named "...-pool" has repeats, but stays out of the pooled rates too.
    """
    rng = np.random.default_rng(seed)
    models = (*surrogates, *delivered)
    fits = pd.MultiIndex.from_product(
        [_labels(functions), sizes, range(repeats), _labels(models)],
        names=["function", "size", "repeat", "surrogate"],
    ).to_frame(index=False)
    fits["dimension"] = np.where(fits["function"].str.endswith("-10"), 10, 2)
    fits["samples"] = fits["rows"] = fits["size"] * fits["dimension"]
    fits["pooled"] = ~fits["function"].str.endswith(("-table", "-pool"))
    fits["test_rmse"] = rng.lognormal(-1 - 0.1 * fits["surrogate"].cat.codes, 0.4)
    fits["test_r2"] = 1 - fits["test_rmse"] ** 2
    fits["coverage"] = np.where(fits["surrogate"].isin(["kriging", *delivered]), 0.875, np.nan)
    fits = fits[~fits["function"].str.endswith("-table") | (fits["repeat"] == 0)].assign(
        **dict.fromkeys(TIMES, 0.25),
        **dict.fromkeys(COVERAGES.keys() - {"coverage"}, lambda rows: rows["coverage"]),
        **dict.fromkeys(["nrmse", *IN_RESPONSE_UNITS], lambda rows: rows["test_rmse"]),
        design=lambda rows: np.where(rows["pooled"], "lhs", "table"),
        noise=0.0,
        instance=0,
        test_std=1.0,
        least_run=0.5,
        least_test=0.0,
        failure="",
    )

    noise = dict.fromkeys(methods, 0.5) | (noise or {})
    scores = fits[fits["surrogate"].isin(surrogates)].merge(
        pd.DataFrame({"method": _labels(methods), "blur": [noise[m] for m in methods]}),
        how="cross",
    )
    scores["score"] = scores["test_rmse"] * rng.lognormal(0, scores["blur"].astype(float))
    columns = [*TRIAL, "surrogate", "method", "score", "extra_runs", "seconds", "failure"]
    study = Study(
        **{"name": "made-up", "title": "A made-up study", "lineups": {"all": tuple(surrogates)}}
        | settings,
        repeats=repeats,
        sizes=tuple(sizes),
        functions=tuple(Entry(name, name) for name in functions),
        methods=tuple(Entry(name, name) for name in methods),
        delivered=tuple(Entry(name, name) for name in delivered),
    )
    return Run(
        study, {"numpy": "2.0"}, fits.reset_index(drop=True), scores.assign(extra_runs=0)[columns]
    )


def _labels(names):
    return pd.CategoricalIndex(names, categories=names, ordered=True)


@pytest.fixture(scope="session")
def make_run():
    return synthetic_run
