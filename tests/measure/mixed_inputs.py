"""`select`'s pick against three rivals, on problems with categories.

    python tests/measure/mixed_inputs.py TABLES [--seeds 3] [--cache FILE]

TABLES is a folder with the public files named below. Each trial trains on 10 rows an input, or on
two thirds of a small table, and tests on the rest. The rivals are smt's mixed Kriging with its
Gower and its continuous-relaxation kernel, a one-hot Matern process and extra trees. `--cache`
keeps their results. Times are processor seconds of one fit.
"""

import argparse
import json
import warnings
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from smt.design_space import CategoricalVariable, DesignSpace, FloatVariable
from smt.surrogate_models import KRG, MixIntKernelType

import surrobench
import testfunctions
from benchmarks import registry
from benchmarks.designs import latin_hypercube
from surrobench.tables import pick_columns, read_table
from surrogates import Encoded, SmtRegressor, Space
from surrokit.guard import silenced

TABLES = {
    "suzuki": ("olympus_suzuki_i.csv", "yield", "1:4"),
    "perovskites": ("olympus_perovskites.csv", "hse_gap", "1:3"),
    "printing": ("smt_additive_manufacturing.csv", "10", "1:9"),
}


def function_trial(name, seed):
    f = testfunctions.get(name)
    space, d = Space.from_bounds(f.bounds, f.kinds), f.dimension
    X, new = (space.from_unit(latin_hypercube([(0, 1)] * d, n, seed + n)) for n in (10 * d, 1000))
    return space, X, f(X), new, f(new)


def table_trial(path, target, inputs, seed):
    runs = pick_columns(read_table(path), target, inputs)
    [y] = runs.targets.values()
    X, y = runs.X[~np.isnan(y)], y[~np.isnan(y)]
    space = Space.learn(runs.inputs, X, runs.levels)
    count = min(max(10 * X.shape[1], 3 * max(map(len, runs.levels.values()))), 2 * len(y) // 3)
    train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [count])
    categories = space.columns("category")
    test = test[np.all([np.isin(X[test, k], X[train, k]) for k in categories], axis=0)]
    return space, X[train], y[train], X[test], y[test]


def rivals(space, is_noisy):
    variables = [
        CategoricalVariable(list(each.levels))
        if each.kind == "category"
        else FloatVariable(each.low, each.high)
        for each in space.inputs
    ]
    for kernel in (MixIntKernelType.GOWER, MixIntKernelType.CONT_RELAX):
        options = {"categorical_kernel": kernel, "eval_noise": is_noisy, "hyper_opt": "Cobyla"}
        yield (
            f"smt {kernel.name}",
            SmtRegressor(KRG(design_space=DesignSpace(variables), **options)),
        )
    for name in ("sklearn-gp", "extra-trees"):
        yield (
            name,
            Encoded(
                registry.surrogate(f"rival:{name}"), space.columns("category"), bounds=space.bounds
            ),
        )


def tested(model, X, y, new, actual):
    start = process_time()
    with silenced():
        model.fit(X, y)
    seconds = process_time() - start
    return float(np.sqrt(np.mean((model.predict(new) - actual) ** 2))), seconds


def pick(space, X, y, new, actual):
    categorical = [space.names[column] for column in space.columns("category")]
    frame = pd.DataFrame(X, columns=space.names)
    selection = surrobench.select(frame, y, categorical=categorical, n_jobs=1)
    rmse = np.sqrt(np.nanmean((selection.predict(new) - actual) ** 2))
    start = process_time()
    selection.model.responses["y"].estimator.fit(selection.model.rows(frame), y)
    return rmse, process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--rivals-only", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    trials = {name: partial(function_trial, name) for name in testfunctions.SUITES["mixed"]}
    trials |= {
        n: partial(table_trial, options.tables / f, *rest) for n, (f, *rest) in TABLES.items()
    }
    cache = (
        json.loads(options.cache.read_text()) if options.cache and options.cache.exists() else {}
    )
    rows = []
    for seed in range(options.seeds):
        for problem, trial in trials.items():
            space, *data = trial(seed)
            for name, model in rivals(space, problem in TABLES):
                if (key := f"{problem} {seed} {name}") not in cache:
                    cache[key] = tested(model, *data)
                    if options.cache:
                        options.cache.write_text(json.dumps(cache))
                rows.append((problem, name, *cache[key]))
            if not options.rivals_only:
                rows.append((problem, "pick", *pick(space, *data)))
    logs = np.log(pd.DataFrame(rows).set_index([0, 1])).groupby(level=[0, 1]).mean()
    rmse, seconds = logs[2].unstack(), logs[3].unstack()
    print(np.exp(rmse).to_string(float_format="%.3g"))
    if not options.rivals_only:
        over_best = rmse["pick"] - rmse.drop(columns="pick").min(axis=1)
        over_smt = seconds["pick"] - seconds.filter(like="smt").min(axis=1)
        ratios = pd.DataFrame(
            {"RMSE over the best rival's": over_best, "time over smt's": over_smt}
        )
        ratios.loc["all"] = ratios.mean()
        print(np.exp(ratios).to_string(float_format="%.2g"))


if __name__ == "__main__":
    main()
