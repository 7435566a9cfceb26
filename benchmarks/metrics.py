"""What is measured of a fitted model on a test set.

A model states its uncertainty once, as a 90% interval (low, high) about each prediction m. That is
read as a two-piece normal law: half of its weight lies on each side of m, with the deviations
(m - low) / 1.645 and (high - m) / 1.645. For a normal law this is exact, and a skewed interval
stays skewed. A model with no uncertainty is taken at its word: low = m = high.

The two scores are from Gneiting and Raftery (2007), doi:10.1198/016214506000001437.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from math import isfinite, nan, pi, sqrt
from time import perf_counter, process_time
from typing import Any

import numpy as np
from scipy.special import ndtr

from surrogates.arrays import Array
from surrogates.protocol import has_std, normal_quantile, predict_checked, predict_uncertainty
from surrokit.guard import FAILURES

LEVEL = 0.9
_Z = normal_quantile(LEVEL)
_HALF_CRPS_AT_CENTRE = (sqrt(2) - 1) / (2 * sqrt(pi))

Metric = Callable[..., float]


def r2(y: Array, predicted: Array, **_: Array) -> float:
    """One minus the mean squared error over the responses' variance."""
    return 1 - float(np.mean((predicted - y) ** 2)) / float(y.var())


def rmse(y: Array, predicted: Array, **_: Array) -> float:
    """The root mean squared error."""
    return float(np.mean((predicted - y) ** 2)) ** 0.5


def nrmse(y: Array, predicted: Array, **_: Array) -> float:
    """The RMSE over the responses' standard deviation."""
    return rmse(y, predicted) / float(y.std())


def mae(y: Array, predicted: Array, **_: Array) -> float:
    """The mean absolute error."""
    return float(np.abs(predicted - y).mean())


def max_error(y: Array, predicted: Array, **_: Array) -> float:
    """The largest absolute error."""
    return float(np.abs(predicted - y).max())


def crps(y: Array, predicted: Array, low: Array, high: Array, **_: Array) -> float:
    """The continuous ranked probability score: the integral of (F(t) - [t >= y])² over t.

    With e = |y - m|, s the deviation on the side of y, s' the other one and z = e / s, it is

        e (2 Phi(z) - 1) + s (2 phi(z) - 1 / sqrt(pi)) + (s' - s) (sqrt(2) - 1) / (2 sqrt(pi)).
    """
    error, near, far = _sides(y, predicted, low, high)
    z = np.divide(error, near, out=np.full(len(y), 40.0), where=40 * near > error)
    density = np.exp(-(z**2) / 2) / sqrt(2 * pi)
    normal = error * (2 * ndtr(z) - 1) + near * (2 * density - 1 / sqrt(pi))
    return float(np.mean(normal + (far - near) * _HALF_CRPS_AT_CENTRE))


def interval_score(y: Array, predicted: Array, low: Array, high: Array, **_: Array) -> float:
    """The 90% interval's width, plus 20 times the distance by which it misses."""
    missed = np.maximum(low - y, 0) + np.maximum(y - high, 0)
    return float(np.mean(high - low + 2 / (1 - LEVEL) * missed))


def coverage(y: Array, predicted: Array, low: Array, high: Array, **_: Array) -> float:
    """The share of responses inside the 90% intervals."""
    return float(np.mean((low <= y) & (y <= high)))


def _coverage_at(z: float, y: Array, predicted: Array, low: Array, high: Array) -> float:
    error, near, _ = _sides(y, predicted, low, high)
    return float(np.mean(error <= z * near))


def _sides(y: Array, predicted: Array, low: Array, high: Array) -> tuple[Array, Array, Array]:
    below, above = np.maximum(predicted - low, 0) / _Z, np.maximum(high - predicted, 0) / _Z
    over = y > predicted
    return np.abs(y - predicted), np.where(over, above, below), np.where(over, below, above)


COVERAGES = {"coverage": LEVEL} | {f"coverage_{p}": p / 100 for p in (10, 30, 50, 70, 80, 95, 99)}
METRICS: dict[str, Metric] = {
    "test_r2": r2,
    "nrmse": nrmse,
    "crps": crps,
    "coverage": coverage,
    "test_rmse": rmse,
    "mae": mae,
    "max_error": max_error,
    "interval_score": interval_score,
}
METRICS |= {
    name: partial(_coverage_at, normal_quantile(level))
    for name, level in COVERAGES.items()
    if name not in METRICS
}
TIMES = ("seconds", "predict_seconds", "cpu_seconds")
MEASURES = (*METRICS, "test_std", "least_run", "least_test", *TIMES)  # what every fit records


def fit_and_measure(
    model: Any, X: Array, y: Array, X_test: Array, y_test: Array, plug_ins: Mapping[str, Metric]
) -> dict[str, float]:
    """Fit `model`, and return its `MEASURES` and the value of each of `plug_ins`, or raise."""
    start, start_of_cpu = perf_counter(), process_time()
    model.fit(X.copy(), y.copy())
    fitted = perf_counter()
    predicted = predict_checked(model, X_test.copy())
    times = fitted - start, perf_counter() - fitted, process_time() - start_of_cpu
    if np.ptp(y_test) == 0:
        raise ValueError("the test responses are constant, so R² is undefined")
    if not isfinite(r2(y_test, predicted)):
        raise ValueError("the test error overflows")
    std, low, high = np.zeros(len(y_test)), predicted, predicted
    if is_uncertain := has_std(model):
        _, std, low, high = predict_uncertainty(model, X_test.copy(), LEVEL)
    found = {
        name: metric(y_test, predicted, low=low, high=high)
        for name, metric in METRICS.items()
        if is_uncertain or name not in COVERAGES
    }
    for name, metric in plug_ins.items():
        try:
            found[name] = apply(metric, y_test, predicted, std=std, low=low, high=high)
        except FAILURES:  # As with a logarithm of a negative prediction: no fault of the fit.
            found[name] = nan
    return (
        found
        | dict(zip(TIMES, times, strict=True))
        | {"test_std": float(y_test.std()), "least_test": float(y_test.min())}
    )


def apply(metric: Metric, y: Array, predicted: Array, **uncertainty: Array) -> float:
    """Call a plug-in on copies, with those parts of the `uncertainty` that it names."""
    named = inspect.signature(metric).parameters
    wanted = {name: values.copy() for name, values in uncertainty.items() if name in named}
    return float(metric(y.copy(), predicted.copy(), **wanted))
