"""How right `select` is on simulated tables, laid out as people collect them.

    python tests/measure/layouts.py [--seed S] [--repeats N]

Each layout, in two to four inputs, gets a smooth, a quadratic and a pure-noise truth. The real
error is that of the saved model on 1,000 new runs, noise included, drawn uniformly from the
ranges of the table. For sweeps, the stated error is the one given for new groups.
"""

import argparse
import itertools

import numpy as np
import pandas as pd
import pydoe
from joblib import Parallel, delayed
from scipy.optimize import minimize
from scipy.stats import qmc

import surrobench


def hypercube(d, rng, rows=None):
    return qmc.LatinHypercube(d, rng=rng).random(rows or 8 * d)


def with_centres(coded, rng):
    """Scale a design around 0 into the unit box, with one centre point or several."""
    outer = coded[coded.any(axis=1)]
    centres = np.zeros((rng.choice([1, 3, 5]), coded.shape[1]))
    return (np.vstack([outer, centres]) / np.abs(outer).max() + 1) / 2


def composite(d, rng, f):
    return with_centres(pydoe.ccdesign(d, alpha="r", face=rng.choice(["ccc", "ccf"])), rng)


def box_behnken(d, rng, f):
    return with_centres(pydoe.bbdesign(max(d, 3)), rng)


def factorial_with_centres(d, rng, f):
    return with_centres(pydoe.ff2n(d + 1), rng)


def triplicates(d, rng, f):
    return np.repeat(hypercube(d, rng, 6 * d), 3, axis=0)


def pasted_twice(d, rng, f):
    return hypercube(d, rng)  # `trial` pastes it again, with its responses


def optimiser_log(d, rng, f):
    """A hypercube, and then the points that Nelder-Mead tries from the best of them."""
    X = list(hypercube(d, rng, 7 * d))
    start = X[f(np.array(X)).argmin()]

    def logged(x):
        X.append(x.copy())
        return f(x[None])[0]

    minimize(logged, start, method="Nelder-Mead", bounds=[(0, 1)] * d, options={"maxfev": 35})
    return np.array(X)


def sweeps(d, rng, f):
    groups = np.repeat(hypercube(d - 1, rng, 4 * d), 5, axis=0)
    return np.column_stack([groups, np.tile(np.linspace(0, 1, 5), 4 * d)])


def one_at_a_time(d, rng, f):
    steps = np.delete(np.linspace(-0.5, 0.5, 7), 3)
    return 0.5 + np.vstack([np.zeros(d), *(np.outer(steps, axis) for axis in np.eye(d))])


# With each layout, the truths that it can show. Three levels cannot show waves, two levels and a
# centre cannot tell the squares apart, and one input at a time cannot show interactions.
LAYOUTS = {
    composite: {"quadratic", "noise"},
    box_behnken: {"quadratic", "noise"},
    factorial_with_centres: {"noise"},
    one_at_a_time: {"noise"},
    triplicates: {"smooth", "quadratic", "noise"},
    pasted_twice: {"smooth", "quadratic", "noise"},
    optimiser_log: {"smooth", "quadratic", "noise"},
    sweeps: {"smooth", "quadratic", "noise"},
}


def random_truth(kind, rng):
    """Return a function of up to five inputs."""
    linear, square = rng.normal(size=5), rng.normal(size=(5, 5))
    waves, phases = rng.normal(0, 2, (5, 4)), rng.uniform(0, 6, 4)

    def f(X):
        x, d = X - 0.5, X.shape[1]
        if kind == "quadratic":
            return x @ linear[:d] + 2 * np.vecdot(x @ square[:d, :d], x)
        return np.sin(x @ waves[:d] + phases).sum(axis=1)

    return f


def trial(layout, truth, d, seed):
    rng = np.random.default_rng(seed)
    f = random_truth(truth, rng)
    X = layout(d, rng, f)
    new = rng.uniform(X.min(axis=0), X.max(axis=0), (1000, X.shape[1]))
    signal, noise = (0, 1) if truth == "noise" else (1, rng.choice([0.02, 0.1]) * f(new).std())
    y, actual = (signal * f(rows) + rng.normal(0, noise, len(rows)) for rows in (X, new))
    if layout is pasted_twice:
        X, y = np.vstack([X, X.round(6)]), np.append(y, y.round(6))
    selection = surrobench.select(X, y, n_jobs=1)
    answer = selection.to_dict()["targets"]["y"]
    stated = answer["sweeps"]["rmse"] if layout is sweeps else selection["y"].winner.rmse
    real = np.sqrt(np.mean((selection.predict(new) - actual) ** 2))
    return {
        "layout": layout.__name__,
        "truth": truth,
        "inputs": d,
        "pick": answer["best"],
        "backed": answer["beats_mean"],
        "true_r2": 1 - real**2 / actual.var(),
        "ratio": stated / real,
        "can_show": truth in LAYOUTS[layout],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=4)
    parser.add_argument("--csv", help="where to write a row for each table")
    options = parser.parse_args()
    truths = ["smooth", "quadratic", "noise"]
    cases = itertools.product(range(options.repeats), LAYOUTS, truths, [2, 3, 4])
    jobs = (delayed(trial)(*case[1:], [options.seed, k]) for k, case in enumerate(cases))
    tables = pd.DataFrame(Parallel(-1)(jobs))
    if options.csv:
        tables.to_csv(options.csv, index=False)
    figures = {
        "noise is backed": tables.backed[tables.truth == "noise"],
        "a pick with a true R² over 0.9 is denied": ~tables.backed[tables.true_r2 > 0.9],
        "the stated error is 0.5 to 2.5 times the real one": (
            tables.ratio[tables.can_show].between(0.5, 2.5)
        ),
    }
    print(f"{len(tables)} tables")
    for name, cases in figures.items():
        print(f"{name}: {cases.sum()} of {len(cases)} ({cases.mean():.1%})")


if __name__ == "__main__":
    main()
