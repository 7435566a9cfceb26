"""Move-one-away cross-validation, as reconstructed from Lv, Song and Sun (2020)."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real

import numpy as np
from scipy.spatial import KDTree

from cvmethods.method import Method, Scorer
from cvmethods.refitting import as_tuned, refit_each
from cvmethods.sample import Sample
from cvmethods.scores import Score
from surrogates.arrays import Array
from surrogates.kernel.functions import negative_squared_distances
from surrogates.protocol import Refit, Regressor, fit_clone, move_shortcut, predict_checked


def _nearest_distances(points: Array) -> Array:
    if len(points) > 500:
        return KDTree(points).query(points, k=2)[0][:, 1]
    # For a small design, one matrix product is several times quicker than a tree.
    others = negative_squared_distances(points)
    np.fill_diagonal(others, -np.inf)
    return np.linalg.norm(points - points[others.argmax(axis=1)], axis=1)


@dataclass(frozen=True)
class MoveScore(Score):
    """The mean squared error after moving. It ranks models, but is no prediction error."""

    mse: float


@dataclass(eq=False, repr=False)
class MoveOneAway(Method):
    """MOA-CV: move each row a little instead of leaving it out, refit, and predict where it was.

    A row moves by a normal draw in the unit box, reflected at its faces. Each coordinate's
    deviation is `spread` times the distance to the nearest other site, over sqrt(d). Each row
    moves `draws` times. With `response="model"` the moved row takes the prediction of the fit to
    all rows; with "kept" it keeps its own response. `retune` and `n_jobs` are as in `LeaveOneOut`.
    """

    spread: float = 0.5
    draws: int = 1
    random_state: int | None = 0
    _: KW_ONLY
    response: str = "model"
    retune: bool = True
    n_jobs: int = 1

    def targets(self, sample: Sample) -> Array:
        """Return where each site moves, in the inputs' units, shape (draws, sites, d)."""
        if not (isinstance(self.spread, Real) and 0 < self.spread < np.inf):
            raise ValueError(f"spread must be a positive number, not {self.spread!r}")
        if not (isinstance(self.draws, Integral) and self.draws > 0):
            raise ValueError(f"draws must be a positive whole number, not {self.draws!r}")
        points = sample.box.scale(sample.X[sample.first_rows])
        nearest = _nearest_distances(points)[:, None]
        steps = np.random.default_rng(self.random_state).normal(size=(self.draws, *points.shape))
        moved = points + steps * self.spread * nearest / np.sqrt(points.shape[1])
        # A row beyond the bounds widens the box, or reflection would throw it far away.
        low, high = np.minimum(points.min(axis=0), 0.0), np.maximum(points.max(axis=0), 1.0)
        reflected = high - np.abs((moved - low) % (2 * (high - low)) - (high - low))
        return np.array([sample.box.unscale(draw) for draw in reflected])

    def scorer(self, sample: Sample) -> Scorer:
        """Draw the moves once, and return the function that scores a model on them."""
        if self.response not in ("model", "kept"):
            raise ValueError(f'response must be "model" or "kept", not {self.response!r}')
        X, y, labels = sample.X, sample.y, sample.site_labels
        targets = self.targets(sample).reshape(-1, X.shape[1])
        sites = sample.sites * self.draws
        kept = None
        if self.response == "kept":
            kept = np.tile(np.bincount(labels, y) / np.bincount(labels), self.draws)

        def refit(model: Regressor, moves: list[int]) -> list[Array]:
            predicted = predict_checked(fit_clone(model, X, y), targets) if kept is None else None

            def make_refit(move: int) -> Refit:
                rows, moved_X, moved_y = sites[move], X.copy(), y.copy()
                moved_X[rows] = targets[move]
                if predicted is not None:
                    moved_y[rows] = predicted[move]
                return Refit(moved_X, moved_y, X[rows[:1]])

            return refit_each(model, sample, moves, make_refit, self.n_jobs)

        def score(model: Regressor) -> MoveScore:
            model = as_tuned(model, sample, self.retune)
            predictions = move_shortcut(model, X, y, sites, targets, kept)
            if left := np.flatnonzero(~np.isfinite(predictions)).tolist():
                predictions[left] = np.concatenate(refit(model, left))
            mse = float(np.mean((y - predictions.reshape(self.draws, -1)[:, labels]) ** 2))
            return MoveScore(mse, mse)

        return score
