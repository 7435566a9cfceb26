"""Measure how near `explain`'s total indices come to the true ones, and how often intervals cover.

    python tests/measure/indices.py [--tuning] [--designs N] [--noise SHARE] [MODEL ...]
    python tests/measure/indices.py --speed

Each model is fitted to 80 runs of a Latin hypercube, and scored on five folds. The true indices
come from scipy, on 2^18 base points of the function over the ranges of those runs. The constants in
`surrobench.explain` were chosen on the `--tuning` functions, and the manual reports the others.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import cache
from time import process_time

import numpy as np
import pandas as pd
from scipy import stats

import surrobench
import testfunctions
from benchmarks.designs import latin_hypercube
from cvmethods import KFold
from surrogates.space import Space

RUNS = 80
TUNING = ["branin", "currin", "welded-beam", "park", "friedman", "otl-circuit", "hartmann-6"]
REPORTED = [
    *["franke", "six-hump-camel", "goldstein-price", "ishigami", "reducer-shaft", "oscillator"],
    *["piston", "borehole", "robot-arm", "dette-pepelyshev", "uqtestfuns:Flood"],
    *["uqtestfuns:Moon3D", "uqtestfuns:Portfolio3D"],
    *["section-beam", "mixed-goldstein", "pressure-vessel"],
]


@cache
def true_totals(function, space, rows=2**18):
    def on_unit_box(U):
        return function(space.from_unit(U.T))

    uniform = [stats.uniform()] * function.dimension
    return stats.sobol_indices(func=on_unit_box, n=rows, dists=uniform, rng=1).total_order


def fitted(name, space, X, y):
    columns, method = space.as_columns(X), KFold(n_splits=5)
    return surrobench.select(columns, {"y": y}, models=name, method=method, n_jobs=1).model


def trials(function, design, models, noise):
    box = Space.from_bounds(function.bounds, function.kinds)
    X = box.from_unit(latin_hypercube([(0, 1)] * function.dimension, RUNS, design))
    y = function(X)
    y += noise * y.std() * np.random.default_rng(design).normal(size=RUNS)
    space = Space.from_bounds(np.column_stack([X.min(axis=0), X.max(axis=0)]), function.kinds)
    truths = list(zip(true_totals(function, space), true_totals(function, box), strict=True))
    for name in models:
        model, start = fitted(name, space, X, y), process_time()
        found = model.explain(seed=design)["y"].total
        for each, (true, on_box) in zip(space.names, truths, strict=True):
            yield {
                **{"model": name, "function": function.name, "design": design, "true": true},
                **vars(found[each]),
                "on_box": on_box,
                "seconds": process_time() - start,
            }


def summary(rows):
    worst = (rows.value - rows.true).abs().groupby([rows.function, rows.design]).max()
    on_box = (rows.value - rows.on_box).abs().groupby([rows.function, rows.design]).max()
    covered = (rows.low <= rows.true) & (rows.true <= rows.high)
    matters = rows.true >= 0.01
    return pd.Series(
        {
            "all within 0.05": (worst <= 0.05).mean(),
            "of the whole box's": (on_box <= 0.05).mean(),
            "median worst": worst.median(),
            "worst": worst.max(),
            "covered": covered.mean(),
            "covered, from 0.01": covered[matters].mean(),
            "width": (rows.high - rows.low)[matters].median(),
            "seconds": rows.seconds.max(),
        }
    )


def time_the_command():
    """Print the processor time of `explain` at 100 runs of 10 inputs, with start-up."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("wing-weight", "rosenbrock-10"):
            function = testfunctions.get(name)
            X, model = latin_hypercube(function.bounds, 100, 0), f"{folder}/model"
            fitted("gp-average", Space.from_bounds(function.bounds), X, function(X)).save(model)
            for options in ([], ["--out", folder]):
                command = [sys.executable, "-m", "surrobench", "explain", model, *options]
                before = sum(os.times()[2:4])
                subprocess.run(command, capture_output=True, check=True)
                print(name, *options[:1], f"{sum(os.times()[2:4]) - before:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("models", nargs="*", default=["gp-average"])
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--designs", type=int, default=5)
    parser.add_argument("--noise", type=float, default=0.0)
    parser.add_argument("--speed", action="store_true")
    asked = parser.parse_args()
    if asked.speed:
        sys.exit(time_the_command())
    table = pd.DataFrame(
        row
        for name in (TUNING if asked.tuning else REPORTED)
        for design in range(asked.designs)
        for row in trials(testfunctions.get(name), design, asked.models, asked.noise)
    )
    for keys in (["model", "function"], ["model"]):
        groups = {key: summary(rows) for key, rows in table.groupby(keys, sort=False)}
        print(pd.DataFrame(groups).T.sort_index().round(4).to_string(), end="\n\n")
