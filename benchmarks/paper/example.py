"""A one-input example, computed with the same models and methods as the studies."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from sklearn.base import clone
from sklearn.metrics import r2_score

import testfunctions
from cvmethods import LeaveOneOut, MoveOneAway, Sample
from surrogates import PRS, RBF, Kriging

_FUNCTION = cast(testfunctions.Function, testfunctions.get("forrester"))
_BOUNDS = _FUNCTION.bounds
# Chosen because leave-one-out ranks the best model last on them.
X = np.array([[0.1], [0.25], [0.5], [0.65], [0.9]])
Y = _FUNCTION(X)
GRID = np.linspace(0, 1, 401)[:, None]
TRUE_CURVE = _FUNCTION(GRID)
MODELS = {
    "prs": PRS(bounds=_BOUNDS),
    "rbf-mq": RBF("multiquadric", bounds=_BOUNDS),
    "rbf-tps": RBF("thin_plate", bounds=_BOUNDS),
    "kriging": Kriging(bounds=_BOUNDS),
}


@dataclass(frozen=True)
class Fit:
    """A model's curve on the grid, with its true R² and its two scores."""

    name: str
    curve: np.ndarray
    r2: float
    loo: float
    moa: float


@dataclass(frozen=True)
class RefitCurve:
    """A model's curve after one row has left or moved, and its prediction where the row was."""

    curve: np.ndarray
    prediction: float


@dataclass(frozen=True)
class Move:
    """One row, left out and moved. `draws` are further places to which it might have moved."""

    row: int
    full_curve: np.ndarray
    to: tuple[float, float]
    draws: np.ndarray
    left_out: RefitCurve
    moved: RefitCurve


def fits() -> list[Fit]:
    """Fit and score the paper's four models on the five points."""
    found = []
    for name, model in MODELS.items():
        curve = clone(model).fit(X, Y).predict(GRID)
        loo, moa = (m.evaluate(model, X, Y, _BOUNDS).score for m in (LeaveOneOut(), MoveOneAway()))
        found.append(Fit(name, curve, r2_score(TRUE_CURVE, curve), loo, moa))
    return found


def longest_move(name: str) -> Move:
    """Follow the row that MOA-CV's default draw moves furthest, for the named model."""
    model = MODELS[name]
    targets = MoveOneAway(draws=40).targets(Sample.checked(X, Y, _BOUNDS, None))
    row = int(np.argmax(np.abs(targets[0] - X)))
    full = clone(model).fit(X, Y)
    moved_X, moved_y = X.copy(), Y.copy()
    moved_X[row], moved_y[row] = targets[0, row], full.predict(targets[0])[row]

    def refit(inputs: np.ndarray, responses: np.ndarray) -> RefitCurve:
        fitted = clone(model).fit(inputs, responses)
        return RefitCurve(fitted.predict(GRID), fitted.predict(X)[row])

    return Move(
        row,
        full.predict(GRID),
        to=(moved_X[row, 0], moved_y[row]),
        draws=targets[1:, row, 0],
        left_out=refit(np.delete(X, row, axis=0), np.delete(Y, row)),
        moved=refit(moved_X, moved_y),
    )
