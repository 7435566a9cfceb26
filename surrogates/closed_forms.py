"""What refitting would predict, from one factorisation, for models that are linear in y.

Every such model has a matrix Q for which a = Q y holds its weights or its residuals: the leading
block of the inverse bordered system for a kernel model, and I - H for least squares.
The held-out residuals of a set I of rows are e = inv(Q[I, I]) a[I]: Allen (1974) for least squares,
and Dubrule (1983) for Kriging.

Where an identity does not hold the answer is NaN, and the caller refits.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from surrogates.arrays import Array, Indices, blocks, positions_by_key

# The rows that remain must keep this share of every direction of the unpenalised terms.
MIN_RANK_MARGIN = 1e-6
# A larger fold costs more memory and time than the refit that it saves.
MAX_FOLD_ROWS = 1000


@dataclass(frozen=True)
class Smoother:
    """A model that is linear in y, factorised on all of its rows.

    `basis` is an orthonormal basis of the unpenalised terms. `root` is R in Q = R R', or None for
    Q = I - basis basis'. `influence(rows, z)` returns, for each pair, the prediction at z, the
    weight w of that row's response in it, and the variance v of a new observation at z. It is
    None if rounding would spoil v.
    """

    y: Array
    a: Array
    basis: Array
    root: Array | None
    influence: Callable[[Indices, Array], tuple[Array, Array, Array]] | None

    def held_out(self, folds: Sequence[Indices]) -> list[Array]:
        """Predict each fold I from the other rows: its residuals solve Q[I, I] e = a[I]."""
        predictions: dict[int, Array] = {}
        width = (self.basis if self.root is None else self.root).shape[1]
        for positions in positions_by_key([len(fold) for fold in folds]):
            size = len(folds[positions[0]])
            for block in blocks(len(positions), size * (size + width)):
                rows = np.array([folds[position] for position in positions[block]])
                residuals = np.full(rows.shape, np.nan)
                if size <= MAX_FOLD_ROWS:
                    residuals = np.linalg.solve(self._blocks(rows), self.a[rows, None])[..., 0]
                predictions.update(zip(positions[block], self.y[rows] - residuals, strict=True))
        return [predictions[position] for position in range(len(folds))]

    def moved(self, rows: Indices, points: Array, responses: Array | None) -> Array:
        """Predict each row after replacing it by the observation (point, response).

        Leave the row out, which misses it by `loo`. Given the other rows, the new observation
        has covariance w / Q with the row and variance v + w^2 / Q, and exceeds its prediction by
        response - s(z) + w loo. Conditioning on it gives the result. Without `responses`, each is
        the model's own prediction s(z).
        """
        if self.influence is None:
            return np.full(len(rows), np.nan)
        q = self._blocks(rows[:, None])[:, 0, 0]
        loo = self.a[rows] / q
        predicted, w, v = self.influence(rows, points)
        surprise = 0.0 if responses is None else responses - predicted
        with np.errstate(divide="ignore", invalid="ignore"):
            errors = (loo * v * q - w * surprise) / (v * q + w * w)
        return self.y[rows] - errors

    def _blocks(self, rows: Indices) -> Array:
        """Return Q[I, I] for each fold in a stack, or NaN where the other rows lose rank."""
        basis = self.basis[rows]
        if self.root is None:
            block = np.eye(rows.shape[1]) - basis @ basis.mT
        else:
            root = self.root[rows]
            block = root @ root.mT
        # A fold's total leverage bounds the share that it holds of any one direction.
        doubtful = np.flatnonzero((basis**2).sum(axis=(1, 2)) > 1 - MIN_RANK_MARGIN)
        if len(doubtful):
            share = np.linalg.svd(basis[doubtful], compute_uv=False)[:, 0] ** 2
            block[doubtful[share > 1 - MIN_RANK_MARGIN]] = np.nan
        return block
