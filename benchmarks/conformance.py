"""What `surrobench check` asks of a surrogate.

A requirement that is not met would fail a trial or corrupt its result. Advice may be ignored.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

import cvmethods
import surrogates
from benchmarks.designs import latin_hypercube
from benchmarks.engine.problems import Array
from surrogates.protocol import fit_clone
from surrokit.guard import FAILURES, reason, silenced
from surrokit.recipes.entry import Entry
from surrokit.recipes.recipe import Recipe


@dataclass(frozen=True)
class CheckResult:
    """The outcome of one check."""

    outcome: Literal["ok", "note", "FAIL"]
    subject: str
    detail: str = ""


class _Unmet(Exception):
    pass


def check_surrogate(spec: str) -> list[CheckResult]:
    """Return a finding for each check, or the first alone if the model cannot fit at all."""
    surrogate = Recipe("surrogate", Entry(spec, spec))
    findings = []
    for subject, check, outcome in _CHECKS:
        try:
            with silenced():
                check(surrogate.seeded(0))
            findings.append(CheckResult("ok", subject))
        except FAILURES as error:
            detail = str(error) if isinstance(error, _Unmet) else reason(error)
            findings.append(CheckResult(outcome, subject, detail))
        if findings[0].outcome == "FAIL":
            break
    return findings


def _sample(inputs: int = 2, seed: int = 0) -> tuple[Array, Array]:
    X = latin_hypercube([(0, 1)] * inputs, 20, seed)
    return X, 2 + np.sin(3 * X[:, 0]) + X[:, -1] ** 2


def _predictions(model: Any, X: Array, y: Array) -> Array:
    return cvmethods.predict_checked(fit_clone(model, X, y), _sample(X.shape[1], seed=1)[0])


def _require_close(first: Array, second: Array, otherwise: str) -> None:
    if not np.allclose(first, second, rtol=1e-4):
        raise _Unmet(otherwise)


def _repeatable(model: Any) -> None:
    first, second = (_predictions(model, *_sample()) for _ in range(2))
    _require_close(first, second, "two fits differ: draw from a `random_state` parameter")


def _forgets(model: Any) -> None:
    expected = _predictions(model, *_sample())
    used = fit_clone(model, _sample()[0], 9 - _sample()[1])
    used.fit(*_sample())
    again = cvmethods.predict_checked(used, _sample(seed=1)[0])
    _require_close(again, expected, "an earlier fit shows in a later one")


def _leaves_data(model: Any) -> None:
    X, y = _sample()
    model.fit(X, y)
    model.predict(X)
    _require_close(np.c_[X, y], np.column_stack(_sample()), "fit or predict changed X or y")


def _pointwise(model: Any) -> None:
    fitted, points = fit_clone(model, *_sample()), _sample(seed=1)[0]
    alone = [cvmethods.predict_checked(fitted, point[None].copy())[0] for point in points]
    together = cvmethods.predict_checked(fitted, points)
    _require_close(np.array(alone), together, "a prediction depends on the other points asked for")


def _cross_validates(model: Any) -> None:
    for method in (cvmethods.LeaveOneOut(), cvmethods.MoveOneAway()):
        method.evaluate(model, *(array[:10] for array in _sample()))


def _deviations(model: Any) -> None:
    fitted, points = fit_clone(model, *_sample()), _sample(seed=1)[0]
    if surrogates.has_std(fitted):
        std = np.ravel(fitted.predict(points, return_std=True)[1])
        if len(std) != len(points) or not (std >= 0).all():
            raise _Unmet("return_std must give one non-negative number for each point")


def _learns(model: Any) -> None:
    truth = _sample(seed=1)[1]
    r2 = 1 - np.mean((_predictions(model, *_sample()) - truth) ** 2) / truth.var()
    if r2 < 0.5:
        raise _Unmet(f"test R² is {r2:.2f} from 20 points in 2-D")


def _repeated_rows(model: Any) -> None:
    X, y = _sample()
    _predictions(model, np.vstack([X, X[:1]]), np.append(y, y[0] + 0.1))


def _unit_free(model: Any) -> None:
    (X, y), points, units = _sample(), _sample(seed=1)[0], np.array([1024.0, 1.0])
    rescaled = cvmethods.predict_checked(fit_clone(model, X * units, y), points * units)
    _require_close(rescaled, _predictions(model, X, y), "it does, and trials pass raw units")


_CHECKS: list[tuple[str, Callable[[Any], object], Literal["note", "FAIL"]]] = [
    ("fits, and predicts a finite number per point", lambda m: _predictions(m, *_sample()), "FAIL"),
    ("gives the same result twice", _repeatable, "FAIL"),
    ("starts each fit afresh", _forgets, "FAIL"),
    ("leaves its arguments unchanged", _leaves_data, "FAIL"),
    ("predicts each point on its own", _pointwise, "FAIL"),
    ("can be scored by loo and moa", _cross_validates, "FAIL"),
    ("gives sound deviations, if any", _deviations, "FAIL"),
    ("works with one input", lambda model: _predictions(model, *_sample(inputs=1)), "note"),
    ("copes with a repeated row", _repeated_rows, "note"),
    ("learns a smooth function", _learns, "note"),
    ("does not depend on an input's units", _unit_free, "note"),
]
