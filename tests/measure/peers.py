"""Time surrobench beside smt, egobox, scikit-learn and scipy, in one run, on one thread.

Usage: python tests/measure/peers.py [--without smt] [--most-rows 220]
Needs the `speed` extra. Prints Markdown. Times are processor time, the least of a few runs.
A peer's refit loop is timed on a few folds and scaled up; where one fit takes over two seconds,
that fit stands for a fold.
"""

import argparse
import os
import time
import tracemalloc
import warnings
from contextlib import redirect_stdout
from functools import partial

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import egobox
import numpy as np
import pandas as pd
from scipy.interpolate import RBFInterpolator
from scipy.optimize import rosen
from scipy.stats import gmean, qmc
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from smt.surrogate_models import KRG

import surrogates
import testfunctions
from cvmethods import LeaveOneOut, MoveOneAway, Sample


def on_unit_box(name):
    function = testfunctions.get(name)
    return lambda points: function(qmc.scale(points, *np.transpose(function.bounds)))


FUNCTIONS = {
    "rosenbrock": lambda points: rosen(4 * points.T - 2),
    "wave": lambda points: np.sin(6 * points @ 0.7 ** np.arange(points.shape[1])) + points[:, -1],
    "cone": lambda points: np.linalg.norm(points - 0.3, axis=1),
}
CASES = {
    (20, 2): ["branin", "six-hump-camel", "wave", "cone"],
    (50, 10): ["wing-weight", "dixon-price-10", "wave"],
    (100, 10): ["wing-weight", "rosenbrock", "wave"],
    (220, 22): ["rosenbrock", "wave"],
    (1000, 5): ["wave", "cone"],
}


def fit_ours(X, y):
    return surrogates.Kriging().fit(X, y).predict


def fit_smt(X, y):
    with redirect_stdout(None):  # smt prints every eigenvalue of a matrix that it cannot factorise
        return surrogates.SmtRegressor(KRG()).fit(X, y).predict


def fit_egobox(X, y):
    return egobox.Gpx.builder(seed=0).fit(X, y).predict


def fit_sklearn(X, y):
    kernel = kernels.ConstantKernel() * kernels.RBF(np.ones(X.shape[1]))
    return GaussianProcessRegressor(kernel, normalize_y=True).fit(X, y).predict


PEERS = {"smt": fit_smt, "egobox": fit_egobox, "sklearn": fit_sklearn}


def timed(work):
    """Return the least time of up to seven runs that start within a second, and the result."""
    times = []
    while len(times) < 7 and sum(times) < 1:
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def draw(name, rows, inputs):
    function = FUNCTIONS.get(name) or on_unit_box(name)
    X = qmc.LatinHypercube(inputs, seed=rows).random(rows)
    test = np.random.default_rng(inputs).random((2000, inputs))
    return X, function(X), test, function(test)


def refit_loops(fit, predict, X, y, fit_time):
    """Return the times of a literal LOO loop and a literal MOA loop."""
    if fit_time > 2:
        return len(y) * fit_time, (len(y) + 1) * fit_time
    folds = range(3 if fit_time > 0.2 else 10)
    targets = MoveOneAway().targets(Sample(X, y))[0]
    responses = np.ravel(predict(targets))

    def leave(i):
        return fit(np.delete(X, i, axis=0), np.delete(y, i))(X[[i]])

    def move(i):
        moved_X, moved_y = X.copy(), y.copy()
        moved_X[i], moved_y[i] = targets[i], responses[i]
        return fit(moved_X, moved_y)(X[[i]])

    loo, moa = (timed(lambda fold=fold: [fold(i) for i in folds])[0] for fold in (leave, move))
    return loo * len(y) / len(folds), fit_time + moa * len(y) / len(folds)


def predict_time(predict, inputs):
    """Time 100,000 points in one call; for a peer too slow for that, 5,000 scaled up."""
    points = np.random.default_rng(0).random((100_000, inputs))
    few = 20 * timed(partial(predict, points[:5000]))[0]
    return few if few > 3 else timed(partial(predict, points))[0]


def kriging_case(name, rows, inputs, peers):
    X, y, test, truth = draw(name, rows, inputs)
    for tool, fit in {"ours": fit_ours, **peers}.items():
        seconds, predict = timed(partial(fit, X, y))
        row = {"case": f"{rows}x{inputs} {name}", "tool": tool, "fit": seconds}
        row["rmse"] = np.sqrt(np.mean((np.ravel(predict(test)) - truth) ** 2)) / truth.std()
        row["predict"] = predict_time(predict, inputs)
        if rows <= 220 and tool == "ours":
            for job, method in {"loo": LeaveOneOut(), "moa": MoveOneAway()}.items():
                row[job] = timed(partial(method.evaluate, surrogates.Kriging(), X, y))[0]
        elif rows <= 220:
            row["loo"], row["moa"] = refit_loops(fit, predict, X, y, seconds)
        yield row


def rbf_case(kernel, inputs):
    X, y, test, truth = draw("wave", 200, inputs)
    model = surrogates.RBF(kernel, bounds=np.tile([0.0, 1.0], (inputs, 1)))
    options = {"kernel": "multiquadric", "epsilon": 1} if kernel == "multiquadric" else {}
    fits = {"ours": lambda *data: model.fit(*data).predict}
    fits["scipy"] = partial(RBFInterpolator, **options)
    for tool, fit in fits.items():
        seconds, predict = timed(partial(fit, X, y))
        row = {"case": f"200x{inputs} {kernel}", "tool": tool, "fit": seconds}
        row["rmse"] = np.sqrt(np.mean((predict(test) - truth) ** 2)) / truth.std()
        row["predict"] = predict_time(predict, inputs)
        if tool == "ours":
            for job, method in {"loo": LeaveOneOut(), "moa": MoveOneAway()}.items():
                row[job] = timed(partial(method.evaluate, model, X, y))[0]
        else:
            row["loo"], row["moa"] = refit_loops(fit, predict, X, y, seconds)
        yield row


def report(title, rows):
    table = pd.DataFrame(rows).set_index(["case", "tool"])
    ours, peers = table.xs("ours", level="tool"), table.drop("ours", level="tool")
    jobs = ["fit", "loo", "moa", "predict"]
    ratios = (peers[jobs].groupby("case").min() / ours[jobs]).loc[ours.index]
    print(f"\n## {title}\n\n| Case | Fit in ms (test RMSE / sd) | " + " | ".join(jobs) + " |")
    print("|---" * 6 + "|")
    for case, ratio in ratios.iterrows():
        fits = (
            f"{tool} {1e3 * r.fit:.1f} ({r.rmse:.2g})" for tool, r in table.loc[case].iterrows()
        )
        print(f"| {case} | {', '.join(fits)} | " + " | ".join(f"{x:.1f}" for x in ratio) + " |")
    print()
    for job in jobs:
        values = ratios[job].dropna()
        print(f"- {job}: {gmean(values):.1f}x the fastest peer, at least {values.min():.1f}x")
    for tool, peer in peers.groupby("tool"):
        print(f"- RMSE over that of {tool}: {gmean(ours.rmse / peer.rmse.droplevel('tool')):.2f}")
    return table


def gp_average_speed(kriging):
    """Return smt's time for a Kriging fit over that of GPAverage, in each 100x10 case."""
    for name in CASES[100, 10]:
        seconds, _ = timed(partial(surrogates.GPAverage().fit, *draw(name, 100, 10)[:2]))
        yield kriging.fit[f"100x10 {name}", "smt"] / seconds


def prediction_memory():
    X, y, *_ = draw("wave", 500, 5)
    model, points = surrogates.Kriging().fit(X, y), np.random.default_rng(0).random((10**6, 5))
    tracemalloc.start()
    result = model.predict(points)
    return (tracemalloc.get_traced_memory()[1] - result.nbytes) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without", nargs="*", default=[], choices=list(PEERS))
    parser.add_argument("--most-rows", type=int, default=1000)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    peers = {name: fit for name, fit in PEERS.items() if name not in arguments.without}
    cases = [(name, *shape) for shape, names in CASES.items() for name in names]
    cases = [case for case in cases if case[1] <= arguments.most_rows]
    kriging = report("Kriging", [row for case in cases for row in kriging_case(*case, peers)])
    if "smt" in peers and arguments.most_rows >= 100:
        print(f"- GPAverage at 100x10: {gmean(list(gp_average_speed(kriging))):.0f}x smt's Kriging")
    shapes = [
        (kernel, inputs) for kernel in ("multiquadric", "thin_plate") for inputs in (2, 5, 10)
    ]
    report("RBF", [row for shape in shapes for row in rbf_case(*shape)])
    print(f"\nA million predictions from 500 rows: {prediction_memory():.0f} MB extra")


if __name__ == "__main__":
    main()
