"""Corrected Monte Carlo cross-validation: Xu, Liang and Du (2004), doi:10.1002/cem.858.

A fit to part of the rows is worse than the fit to all, so held-out errors overstate. The
correction is that of Burman (1989). With L(f) the mean loss of a fit over all n rows,

    corrected = held-out loss + L(fit to all rows) - mean over the splits of L(fit of that split).
"""

from dataclasses import replace

import numpy as np

from cvmethods.method import Scorer
from cvmethods.refitting import as_tuned, refit_each
from cvmethods.sample import Sample
from cvmethods.scores import LOSSES, HeldOutScore
from cvmethods.splitters import MonteCarlo
from surrogates.arrays import Array, Indices
from surrogates.protocol import Refit, Regressor


class CorrectedMonteCarlo(MonteCarlo):
    """`MonteCarlo`, less the error that comes of training on fewer rows."""

    def scorer(self, sample: Sample) -> Scorer:
        """Split once, and return the function that scores a model on those folds."""
        X, y, folds = sample.X, sample.y, self.folds(sample)
        trainings = [np.arange(len(y)), *(fold.training_rows(len(y)) for fold in folds)]

        def make_refit(rows: Indices) -> Refit:
            return Refit(X[rows], y[rows], X)

        def score(model: Regressor) -> HeldOutScore:
            model = as_tuned(model, sample, self.retune)
            fits = np.array(refit_each(model, sample, trainings, make_refit, self.n_jobs))
            held_out = [fit[fold.held_out] for fit, fold in zip(fits[1:], folds, strict=True)]
            plain = self.pool(sample, folds, np.concatenate(held_out))

            def row_corrections(loss: str) -> Array:
                losses = LOSSES[loss](y - fits, y)
                return losses[0] - losses[1:].mean(axis=0)

            def corrected(value: float, loss: str) -> float:
                correction = np.average(row_corrections(loss), weights=sample.weights)
                return max(value + float(correction), 0.0)

            mse = corrected(plain.mse, "squared")
            return replace(
                plain,
                score=corrected(plain.score, self.loss),
                mse=mse,
                rmse=mse**0.5,
                q2=1 - (1 - plain.q2) * mse / plain.mse if plain.mse else plain.q2,
                losses=plain.losses + row_corrections(self.loss),
            )

        return score
