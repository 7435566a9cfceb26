"""Move-one-away cross-validation, as reconstructed from Lv, Song and Sun (2020).

Their definition is not available, so the parameters span the readings of what they do say.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real

import numpy as np
from scipy.spatial import KDTree

from cvmethods.method import Method, Scorer
from cvmethods.paid import NEEDS_FUNCTION, NewRuns, PaidScore, TrueFunction
from cvmethods.refitting import as_tuned, refit_each
from cvmethods.sample import Sample
from cvmethods.scores import LOSSES
from surrogates import PRS, RBF, Kriging, with_bounds
from surrogates.arrays import Array
from surrogates.kernel.functions import negative_squared_distances
from surrogates.protocol import Refit, Regressor, fit_clone, move_shortcut, predict_checked

_CHOICES = {
    "row": ("moved", "left-out", "stays"),
    "error_at": ("auto", "origin", "target"),
    "response": ("model", "kept", "mean", "true"),
    "step": ("neighbour", "box"),
    "loss": tuple(LOSSES),
}


def _nearest_distances(points: Array) -> Array:
    if len(points) > 500:
        return KDTree(points).query(points, k=2)[0][:, 1]
    # For a small design, one matrix product is several times quicker than a tree.
    others = negative_squared_distances(points)
    np.fill_diagonal(others, -np.inf)
    return np.linalg.norm(points - points[others.argmax(axis=1)], axis=1)


@dataclass(frozen=True)
class MoveScore(PaidScore):
    """The mean loss and the mean squared error. They rank models, but are no prediction errors."""


@dataclass(eq=False, repr=False)
class MoveOneAway(Method):
    """MOA-CV: move each row a little instead of leaving it out, refit, and predict where it was.

    Each row, at its origin, gets `draws` targets: normal draws in the unit box, reflected at its
    faces. Each coordinate's deviation is `spread` times the distance to the nearest other site
    over sqrt(d), or with `step="box"` simply `spread`. The other readings are:

    - `row`: it is "moved" to the target, is "left-out", or "stays" where it is.
    - `error_at`: the "origin" or the "target". "auto" is the origin only for a moved row.
    - `response` at the target: that of the "model" fitted to all rows, the row's own ("kept"), the
      "mean" of `estimators` (by default the paper's four), or the "true" one from `function`.

    `loss`, `retune` and `n_jobs` are as in `LeaveOneOut`.
    """

    spread: float = 0.5
    draws: int = 1
    random_state: int | None = 0
    _: KW_ONLY
    row: str = "moved"
    error_at: str = "auto"
    response: str = "model"
    step: str = "neighbour"
    loss: str = "squared"
    estimators: Sequence[Regressor] | None = None
    function: TrueFunction | None = None
    retune: bool = True
    n_jobs: int = 1

    @property
    def _is_at_origin(self) -> bool:
        return self.error_at == "origin" or (self.error_at == "auto" and self.row == "moved")

    def refusal(self) -> str | None:
        """Say that true responses cannot come from a table."""
        return f'response = "true" {NEEDS_FUNCTION}' if self.response == "true" else None

    def targets(self, sample: Sample) -> Array:
        """Return where each site moves, in the inputs' units, shape (draws, sites, d)."""
        self._check_parameters()
        points = sample.box.scale(sample.X[sample.first_rows])
        steps = np.random.default_rng(self.random_state).normal(size=(self.draws, *points.shape))
        steps *= self.spread
        if self.step == "neighbour":
            steps = steps * _nearest_distances(points)[:, None] / np.sqrt(points.shape[1])
        # A row beyond the bounds widens the box, or reflection would throw it far away.
        low, high = np.minimum(points.min(axis=0), 0.0), np.maximum(points.max(axis=0), 1.0)
        reflected = high - np.abs((points + steps - low) % (2 * (high - low)) - (high - low))
        return np.array([sample.box.unscale(draw) for draw in reflected])

    def scorer(self, sample: Sample) -> Scorer:
        """Draw the moves once, and return the function that scores a model on them."""
        targets = self.targets(sample).reshape(-1, sample.X.shape[1])
        paid = NewRuns.made(self, targets) if self.response == "true" else None
        shared = paid.y if paid else self._free_responses(sample, targets)

        def for_each_row(values: Array) -> Array:
            return values.reshape(self.draws, -1)[:, sample.site_labels]

        def score(model: Regressor) -> MoveScore:
            model, actual = as_tuned(model, sample, self.retune), sample.y
            responses = shared
            if not self._is_at_origin and self.response != "kept":
                responses = _own(model, sample, targets) if shared is None else shared
                actual = for_each_row(responses)
            residuals = actual - for_each_row(self._predict(model, sample, targets, responses))
            loss = np.mean(LOSSES[self.loss](residuals, actual))
            return MoveScore(float(loss), float(np.mean(residuals**2)), paid)

        return score

    def _check_parameters(self) -> None:
        if not (isinstance(self.spread, Real) and 0 < self.spread < np.inf):
            raise ValueError(f"spread must be a positive number, not {self.spread!r}")
        if not (isinstance(self.draws, Integral) and self.draws > 0):
            raise ValueError(f"draws must be a positive whole number, not {self.draws!r}")
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                listed = ", ".join(f'"{choice}"' for choice in choices)
                raise ValueError(f"{name} must be one of {listed}, not {value!r}")
        if self.row != "moved" and self._is_at_origin:
            raise ValueError("with the error at the origin the row must move, or nothing does")
        if (self.row, self.response) == ("stays", "model"):
            raise ValueError("a row that stays needs a response other than the model's own")
        if self.estimators is not None and not len(self.estimators):
            raise ValueError("estimators must list at least one model")

    def _free_responses(self, sample: Sample, targets: Array) -> Array | None:
        """Return the responses at the targets, or None where each model gives its own."""
        if self.response == "kept":
            labels = sample.site_labels
            return np.tile(np.bincount(labels, sample.y) / np.bincount(labels), self.draws)
        if self.response == "model":
            return None
        models = self.estimators or [PRS(), RBF("multiquadric"), RBF("thin_plate"), Kriging()]
        return np.mean([_own(with_bounds(m, sample.bounds), sample, targets) for m in models], 0)

    def _predict(
        self, model: Regressor, sample: Sample, targets: Array, responses: Array | None
    ) -> Array:
        """Return the prediction after each move, by a shortcut or by refitting."""
        if self.row == "stays":
            return _own(model, sample, targets)
        X, y, sites = sample.X, sample.y, sample.sites * self.draws
        predictions = np.full(len(sites), np.nan)
        if self._is_at_origin:
            predictions = move_shortcut(model, X, y, sites, targets, responses)
        if not (left := np.flatnonzero(~np.isfinite(predictions)).tolist()):
            return predictions
        new_y = _own(model, sample, targets) if responses is None else responses

        def make_refit(move: int) -> Refit:
            rows, moved_X, moved_y = sites[move], X.copy(), y.copy()
            query = X[rows[:1]] if self._is_at_origin else targets[[move]]
            if self.row == "left-out":
                return Refit(np.delete(X, rows, axis=0), np.delete(y, rows), query)
            moved_X[rows] = targets[move]
            if self.response != "kept":
                moved_y[rows] = new_y[move]
            return Refit(moved_X, moved_y, query)

        predictions[left] = np.concatenate(refit_each(model, sample, left, make_refit, self.n_jobs))
        return predictions


def _own(model: Regressor, sample: Sample, points: Array) -> Array:
    """Return what the fit to all rows predicts."""
    return predict_checked(fit_clone(model, sample.X, sample.y), points)
