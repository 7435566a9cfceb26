"""How good `suggest`'s runs are, toward an optimum and toward accuracy.

    python tests/measure/next_runs.py optimum [--suite untuned] [--seeds 3] [--cache FILE]
    python tests/measure/next_runs.py accuracy

For the optimum, each optimiser gets the same 5d starting runs and makes 4d more, one at a time, on
the suite's functions of up to five inputs and on two constrained problems. The rivals need the
extra `rivals`, and `--cache` keeps their results. A regret under 0.0001 of the function's deviation
counts as that. For accuracy, five rounds of d runs follow 5d, against one hypercube of 10d.
"""

import argparse
import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import NonlinearConstraint, differential_evolution

import surrobench
import testfunctions
from benchmarks.designs import latin_hypercube
from surrogates import GPAverage

SOLVED = 1e-4


def gramacy(X):
    """Gramacy and others (2016): the objective, then two values that must not be positive."""
    a, b = X.T
    wavy = 1.5 - a - 2 * b - 0.5 * np.sin(2 * np.pi * (a**2 - 2 * b))
    return np.column_stack([a + b, wavy, a**2 + b**2 - 1.5])


def gardner(X):
    """Gardner and others (2014), on [0, 6]^2."""
    a, b = 6 * X.T
    return np.column_stack([np.cos(2 * a) * np.cos(b) + np.sin(a), np.cos(a + b) - 0.5])


def on_unit_box(name):
    f = testfunctions.get(name)
    return lambda U: f(f.bounds[:, 0] + U * np.ptp(f.bounds, axis=1))[:, None]


def ours(X, Y, seed, **options):
    names = [f"y{k}" for k in range(Y.shape[1])]
    options = options or {"minimize": "y0", "subject_to": [f"{name}<=0" for name in names[1:]]}
    unit = [(0, 1)] * X.shape[1]
    responses = dict(zip(names, Y.T, strict=True))
    return surrobench.suggest(X, responses, bounds=unit, seed=seed, n_jobs=1, **options).to_numpy()


def egor(X, Y, seed):
    import egobox

    return egobox.Egor([[0.0, 1.0]] * X.shape[1], n_cstr=Y.shape[1] - 1).suggest(X, Y, seed=seed)


def botorch(X, Y, seed):
    import torch
    from botorch import acquisition, fit_gpytorch_mll, models, optim
    from gpytorch.mlls import ExactMarginalLogLikelihood

    torch.manual_seed(seed)
    model = models.SingleTaskGP(torch.tensor(X), torch.tensor(-Y))
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    best = -best_feasible(Y)
    if Y.shape[1] == 1:
        merit = acquisition.LogExpectedImprovement(model, best)
    else:
        limits = dict.fromkeys(range(1, Y.shape[1]), (0.0, None))
        merit = acquisition.analytic.LogConstrainedExpectedImprovement(model, best, 0, limits)
    box = torch.tensor([[0.0], [1.0]], dtype=torch.double).repeat(1, X.shape[1])
    return optim.optimize_acqf(merit, box, q=1, num_restarts=10, raw_samples=512)[0].numpy()


def best_feasible(Y):
    return np.where((Y[:, 1:] <= 0).all(axis=1), Y[:, 0], Y[:, 0].max()).min()


def optimised(step, f, d, seed):
    X = latin_hypercube([(0, 1)] * d, 5 * d, seed)
    for round_ in range(4 * d):
        X = np.vstack([X, step(X, f(X), 1000 * seed + round_)])
    return float(best_feasible(f(X)))


def least(f, d):
    def values(U):
        return f(np.atleast_2d(U.T)).T

    limits = NonlinearConstraint(lambda U: values(U)[1:], -np.inf, 0)
    options = {"vectorized": True, "updating": "deferred", "popsize": 60, "tol": 1e-9, "rng": 0}
    options["constraints"] = [limits] if len(values(np.zeros(d))) > 1 else ()
    return differential_evolution(lambda U: values(U)[0], [(0, 1)] * d, polish=False, **options).fun


def optimum(names, options):
    problems = {n: (on_unit_box(n), d) for n, d in names.items() if d <= 5}
    problems |= {"gramacy": (gramacy, 2), "gardner": (gardner, 2)}
    cache = (
        json.loads(options.cache.read_text()) if options.cache and options.cache.exists() else {}
    )
    rows = []
    for name, (f, d) in problems.items():
        lowest, spread = least(f, d), f(latin_hypercube([(0, 1)] * d, 2000, 0))[:, 0].std()
        for seed in range(options.seeds):
            for step in (globals()[who] for who in options.who):
                if step is ours or (key := f"{name} {seed} {step.__name__}") not in cache:
                    found = optimised(step, f, d, seed)
                    cache |= {} if step is ours else {key: found}
                regret = max(((found if step is ours else cache[key]) - lowest) / spread, SOLVED)
                rows.append((name, step.__name__, np.log(regret)))
            if options.cache:
                options.cache.write_text(json.dumps(cache))
    logs = pd.DataFrame(rows, columns=["problem", "by", "regret"])
    table = logs.pivot_table("regret", "problem", "by", sort=False)
    table.loc["unconstrained"], table.loc["constrained"] = table[:-2].mean(), table[-2:].mean()
    print(np.exp(table).to_string(float_format="%.2g"))


def accuracy(names, options):
    ratios = {}
    for name, d in names.items():
        if d > 8:
            continue
        f, unit = on_unit_box(name), [(0, 1)] * d
        new = latin_hypercube(unit, 2000, 999)
        for seed in range(options.seeds):
            grown = latin_hypercube(unit, 5 * d, seed)
            for round_ in range(5):
                grown = np.vstack([grown, ours(grown, f(grown), 10 * seed + round_, runs=d)])
            errors = [
                np.sqrt(
                    np.mean((GPAverage(unit).fit(X, f(X)[:, 0]).predict(new) - f(new)[:, 0]) ** 2)
                )
                for X in (grown, latin_hypercube(unit, 10 * d, seed))
            ]
            errors = np.maximum(errors, 0.001 * f(new).std())
            ratios.setdefault(name, []).append(np.log(errors[0] / errors[1]))
    logs = pd.DataFrame(ratios).mean()
    print(np.exp(logs).round(2).to_string(), f"\ngeometric mean {np.exp(logs.mean()):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("goal", choices=["optimum", "accuracy"])
    parser.add_argument("--suite", default="untuned")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--who", nargs="+", default=["ours", "egor", "botorch"])
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    suite = {n: testfunctions.get(n).dimension for n in testfunctions.SUITES[arguments.suite]}
    globals()[arguments.goal](suite, arguments)
