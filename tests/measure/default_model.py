"""The figures of docs/default-model.md: a model's test error over that of the best rival.

    python tests/measure/default_model.py FOLDER PART MODEL [LABEL]

PART is `development`, `first` or `second`. MODEL is an import path like `surrogates:GPAverage`, or
`rivals`, which must come first. Problems and scores are kept in FOLDER, so that another version of
the package can be scored on the same ones. FOLDER/tables and FOLDER/second-tables hold real tables
as CSV files, with the response last and categories as text.
"""

import json
import pickle
import sys
import time
import warnings
import zlib
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
from scipy.stats import norm, qmc

RIVALS = ["botorch", "openturns", "egobox", "sklearn-gp", "extra-trees"]
KEY = ["group", "problem", "repeat"]
# Functions of UQTestFuns that are in no suite of ours: some of a fixed size, and all of any size.
SECOND = [
    "Alemazkoor2D",
    "CantileverBeam2D",
    "Cheng2D",
    "LimNonPoly",
    "LimPoly",
    "Moon3D",
    "Portfolio3D",
    "Webster2D",
]
SECOND_5D = [
    *(f"Bratley{letter}" for letter in "ABCD"),
    *(
        f"Genz{kind}"
        for kind in ["CornerPeak", "Discontinuous", "Gaussian", "Oscillatory", "ProductPeak"]
    ),
    *("MorrisM", "SaltelliLinear", "SobolGStar", "SobolLevitan"),
]
FLOOR = 1e-3  # errors under this share of the responses' deviation count as equal
TEST_ROWS = 1000
MOST_ROWS = 640  # of a real table
LEVEL = 0.9


def exact(truth, rows, rng):
    return truth


def noisy(truth, rows, rng):
    return truth + 0.05 * truth.std() * rng.normal(size=len(truth))


def growing_noise(truth, rows, rng):
    return truth + 0.1 * (truth - truth.min()) * rng.normal(size=len(truth))


def outliers(truth, rows, rng):
    y, count = noisy(truth, rows, rng), max(1, rows // 25)
    sizes = rng.uniform(2, 5, count) * rng.choice([-1, 1], count)
    y[rng.choice(rows, count, replace=False)] += truth.std() * sizes
    return y


def function_trial(f, rng, rows, observe=exact):
    low, high = f.bounds.T
    kinds = np.array(f.kinds)
    whole = kinds != "continuous"
    unit = np.vstack(
        [qmc.LatinHypercube(len(low), rng=rng).random(rows), rng.random((TEST_ROWS, len(low)))]
    )
    X = low + unit * (high - low + whole)
    X[:, whole] = np.floor(X[:, whole])
    truth = f(X)
    frame = pd.DataFrame(X).astype(dict.fromkeys(np.flatnonzero(kinds == "category"), str))
    return trial(frame, observe(truth, rows, rng), truth, rows)


def table_trial(table, rng, rows):
    table = table.iloc[rng.permutation(len(table))[: rows + TEST_ROWS]]
    y = table.iloc[:, -1].to_numpy(float)
    return trial(table.iloc[:, :-1], y, y, rows)


def trial(frame, y, truth, rows):
    parts = [pd.get_dummies(frame[[name]], dtype=float) for name in frame]
    factors = [k if part.shape[1] > 1 else -1 for k, part in enumerate(parts) for _ in part]
    return {"X": np.hstack(parts).astype(float), "y": y, "truth": truth, "rows": rows} | {
        "factors": factors if max(factors) >= 0 else None
    }


def members(folder, part):
    """Return a part's functions, mixed functions and tables."""
    from testfunctions import get, uq
    from testfunctions.catalogue import SUITES

    if part == "second":
        functions = [*map(uq.get, SECOND), *(uq.get(name, input_dimension=5) for name in SECOND_5D)]
        return functions, [], sorted(folder.glob("second-tables/*.csv"))
    own = slice(["development", "first"].index(part), None, 2)
    borrowed = [name for name in SUITES["arena"] if ":" in name]
    names = [*SUITES[["tuning", "untuned"][own.start]], *borrowed[own]]
    return map(get, names), map(get, SUITES["mixed"][own]), sorted(folder.glob("tables/*.csv"))[own]


def problems(folder, part):
    """Yield (group, problem, repeats, maker)."""
    from testfunctions.instances import instance

    functions, mixed, tables = members(folder, part)
    for k, f in enumerate(functions):
        name = f.name
        few = 10 * f.dimension
        yield "functions", name, 2, partial(function_trial, f, rows=few)
        yield "noisy", name, 2, partial(function_trial, f, rows=few, observe=noisy)
        yield "growing noise", name, 1, partial(function_trial, f, rows=few, observe=growing_noise)
        yield "outliers", name, 1, partial(function_trial, f, rows=few, observe=outliers)
        if k % 3 == 0:
            yield "400 rows", name, 1, partial(function_trial, f, rows=400)
        if k % 2 == 0:
            yield "instances", name, 1, partial(function_trial, instance(f, 1), rows=few)
    for f in mixed:
        yield "mixed", f.name, 4, partial(function_trial, f, rows=15 * f.dimension)
    for path in tables:
        table = pd.read_csv(path)
        most = 3 * min(len(table), MOST_ROWS) // 4
        few = min(10 * (table.shape[1] - 1), most)
        yield "small tables", path.stem, 4, partial(table_trial, table, rows=few)
        yield (
            "large tables",
            path.stem,
            1 if most > 200 else 3,
            partial(table_trial, table, rows=most),
        )


def trials(folder, part):
    path = folder / f"{part}.pickle"
    if not path.exists():
        made = {
            (group, name, repeat): make(
                np.random.default_rng([zlib.crc32(f"{group} {name}".encode()), repeat])
            )
            for group, name, repeats, make in problems(folder, part)
            for repeat in range(repeats)
        }
        path.write_bytes(pickle.dumps(made))
    return pickle.loads(path.read_bytes())


def score(model, X, y, truth, rows, factors):
    if factors and "factors" in model.get_params():
        model.set_params(factors=factors)
    start = time.process_time()
    error = model.fit(X[:rows], y[:rows]).predict(X[rows:]) - truth[rows:]
    result = {"seconds": time.process_time() - start}
    result["error"] = max(np.sqrt(np.mean(error**2)) / truth.std(), FLOOR)
    if hasattr(model, "predict_interval") and getattr(model, "gives_std", True):
        low, high = model.predict_interval(X[rows:], LEVEL)
    elif type(model).__name__ == "GPAverage":  # version 0.1.0 has deviations alone
        low, high = norm.interval(LEVEL, *model.predict(X[rows:], return_std=True))
    else:
        return result
    miss = np.maximum(np.maximum(low - y[rows:], y[rows:] - high), 0)
    interval = np.mean(high - low + 2 / (1 - LEVEL) * miss) / truth.std()
    return result | {"interval": max(interval, 4 * FLOOR), "coverage": np.mean(miss == 0)}


def run(folder, part, makers, label):
    """Score first repeats first, so that a run that is cut short still covers every problem."""
    with (folder / f"{part}-{label}.jsonl").open("w") as file:
        for key, each in sorted(trials(folder, part).items(), key=lambda item: item[0][2]):
            lines = []
            for name, make in makers.items():
                # egobox interpolates, which on hundreds of noisy rows is slow and of no use.
                if (name, key[0]) == ("egobox", "large tables"):
                    continue
                try:
                    scores = score(make(), **each)
                except BaseException as error:  # egobox's panics are no `Exception`
                    if name not in RIVALS or isinstance(error, KeyboardInterrupt):
                        raise
                    continue
                lines.append(json.dumps(dict(zip(KEY, key, strict=True), model=name, **scores)))
            print(*lines, sep="\n", file=file, flush=True)


def ratios(folder, part, label):
    """For each problem: error and interval score over the best rival's, and time over BoTorch's."""
    ours, rivals = (
        pd.read_json(folder / f"{part}-{name}.jsonl", lines=True) for name in (label, "rivals")
    )
    ours = ours.reindex(columns=rivals.columns).merge(rivals[KEY].drop_duplicates())

    def by_problem(rows):
        logs = np.log(rows.set_index(["model", *KEY[:2]])[["error", "interval", "seconds"]])
        return np.exp(logs.groupby(level=[0, 1, 2]).mean())

    theirs = by_problem(rivals)
    best = theirs.groupby(level=[1, 2]).min().assign(seconds=theirs.seconds["botorch"])
    coverage = ours.groupby(KEY[:2]).coverage.mean()
    return (by_problem(ours).loc[label] / best).assign(coverage=coverage)


def summary(table):
    groups = table.groupby(level=0)
    means = np.exp(np.log(table.drop(columns="coverage")).groupby(level=0).mean())
    worst = {"worst": groups.error.max(), "which": groups.error.idxmax().str[1]}
    return means.assign(coverage=groups.coverage.mean(), problems=groups.size(), **worst)


def main(folder, part, model, label="model"):
    warnings.simplefilter("ignore")
    folder = Path(folder)
    if model == "rivals":
        from surrokit.recipes.catalog import RIVALS as CATALOG

        makers = {name: resolve_name(CATALOG[f"rival:{name}"].path) for name in RIVALS}
        run(folder, part, makers, "rivals")
    else:
        run(folder, part, {label: resolve_name(model)}, label)
        print(summary(ratios(folder, part, label)).round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
