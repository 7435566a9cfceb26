"""What refitting would predict, from one factorisation, for models that are linear in y.

Every such model has a matrix Q for which a = Q y holds its weights or its residuals: the leading
block of the inverse bordered system for a kernel model, and I - H for least squares.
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

    `basis` is an orthonormal basis of the unpenalised terms. `precision` is Q, or None for
    I - basis basis'. `influence(rows, z)` returns, for each pair, the prediction at z, the weight
    w of that row's response in it, and the variance v of a new observation at z in units of 1/Q.
    """

    y: Array
    a: Array
    basis: Array
    precision: Array | None
    influence: Callable[[Indices, Array], tuple[Array, Array, Array]]

    def held_out(self, folds: Sequence[Indices]) -> list[Array]:
        """Predict each fold I from the other rows: its residuals solve Q[I, I] e = a[I]."""
        predictions = [np.full(len(fold), np.nan) for fold in folds]
        for positions in positions_by_key([len(fold) for fold in folds]):
            size = len(folds[positions[0]])
            if not 0 < size <= MAX_FOLD_ROWS:
                continue
            for block in blocks(len(positions), size * (size + self.basis.shape[1])):
                rows = np.array([folds[position] for position in positions[block]])
                residuals = np.linalg.solve(self._blocks(rows), self.a[rows][..., None])[..., 0]
                for position, values in zip(
                    positions[block], self.y[rows] - residuals, strict=True
                ):
                    predictions[position] = values
        return predictions

    def moved(self, rows: Indices, points: Array, responses: Array) -> Array:
        """Predict each row after replacing it by the observation (point, response).

        Leave the row out, which misses it by `loo`. Given the other rows, the new observation
        has covariance w / Q with the row and variance v + w^2 / Q, and exceeds its prediction by
        response - s(z) + w loo. Conditioning on it gives the result.
        """
        q = self._blocks(rows[:, None])[:, 0, 0]
        loo = self.a[rows] / q
        predicted, w, v = self.influence(rows, points)
        with np.errstate(divide="ignore", invalid="ignore"):
            errors = (loo * v * q - w * (responses - predicted)) / (v * q + w * w)
        return self.y[rows] - errors

    def _blocks(self, rows: Indices) -> Array:
        """Return Q[I, I] for each fold in a stack, or NaN where the other rows lose rank."""
        basis = self.basis[rows]
        remaining = np.eye(rows.shape[1]) - basis @ basis.mT
        overlap = basis.mT @ basis if basis.shape[2] < basis.shape[1] else basis @ basis.mT
        loses_rank = np.linalg.eigvalsh(overlap)[:, -1] > 1 - MIN_RANK_MARGIN
        if self.precision is not None:
            remaining = self.precision[rows[:, :, None], rows[:, None, :]]
        remaining[loses_rank] = np.nan
        return remaining
