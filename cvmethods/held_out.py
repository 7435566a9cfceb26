"""The one evaluation path of every method that predicts rows it has held out."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from cvmethods.method import Method, Scorer
from cvmethods.refitting import as_tuned, refit_each
from cvmethods.sample import Sample
from cvmethods.scores import LOSSES, HeldOutScore
from surrogates.arrays import Array, Indices
from surrogates.protocol import Refit, Regressor, held_out_shortcut

# Training sites (None for all that are not held out) and held-out sites.
Split = tuple[Indices | None, Indices]


class Fold(NamedTuple):
    """The rows to predict, and those to train on (None for all the others)."""

    held_out: Indices
    training: Indices | None = None


class HeldOutMethod(Method):
    """Base of the held-out methods. A subclass only says how to split the sites.

    With `retune`, each fold tunes from scratch. Without it, hyperparameters are frozen at the fit
    to all rows, which is quicker but flatters a tuned model. `loss` is "squared", "absolute" or
    "relative". `n_jobs` processes share the refits, and change no result.
    """

    def __init__(self, *, retune: bool = True, loss: str = "squared", n_jobs: int = 1) -> None:
        self.retune = retune
        self.loss = loss
        self.n_jobs = n_jobs

    def split(self, sample: Sample) -> Iterable[Split]:
        """Yield the training and the held-out sites of each fold."""
        raise NotImplementedError

    def folds(self, sample: Sample) -> list[Fold]:
        """Return the folds as rows. Rows that coincide always stay on one side."""

        count = len(sample.first_rows)

        def rows(sites: Indices) -> Indices:
            if count == len(sample.y):
                return np.asarray(sites)
            return np.concatenate([sample.sites[site] for site in sites])

        folds = []
        for training, held_out in self.split(sample):
            if len(held_out) == count or (training is not None and not len(training)):
                raise ValueError("a fold leaves no rows to train on")
            if training is not None:
                if np.isin(held_out, training).any():
                    raise ValueError("the splitter trains on rows that it also holds out")
                if np.array_equal(np.sort(np.append(training, held_out)), np.arange(count)):
                    training = None
            if len(held_out):
                folds.append(Fold(rows(held_out), None if training is None else rows(training)))
        if not folds:
            raise ValueError("the splitter held out no rows")
        return folds

    def scorer(self, sample: Sample) -> Scorer:
        """Split once, and return the function that scores a model on those folds."""
        if self.loss not in LOSSES:
            raise ValueError(f"loss must be one of {', '.join(LOSSES)}, not {self.loss!r}")
        folds, units = self.folds(sample), self._units(sample)
        rows = np.concatenate([fold.held_out for fold in folds])

        def score(model: Regressor) -> HeldOutScore:
            predictions = self._predict(as_tuned(model, sample, self.retune), sample, folds)
            return HeldOutScore.pool(sample.y, rows, predictions, self.loss, units)

        return score

    def _units(self, sample: Sample) -> Indices:
        return sample.site_labels

    def _predict(self, model: Regressor, sample: Sample, folds: list[Fold]) -> Array:
        X, y = sample.X, sample.y

        def pose(k: int) -> Refit:
            training: Any = folds[k].training
            if training is None:
                training = np.ones(len(y), dtype=bool)
                training[folds[k].held_out] = False
            return Refit(X[training], y[training], X[folds[k].held_out])

        fold_of = np.repeat(np.arange(len(folds)), [len(fold.held_out) for fold in folds])
        plain = np.array([fold.training is None for fold in folds])
        predictions = np.full(len(fold_of), np.nan)
        plain_folds = [fold.held_out for fold in folds if fold.training is None]
        predictions[plain[fold_of]] = held_out_shortcut(model, X, y, plain_folds)
        if left := np.unique(fold_of[~np.isfinite(predictions)]).tolist():
            refitted = refit_each(model, sample, left, pose, self.n_jobs)
            predictions[np.isin(fold_of, left)] = np.concatenate(refitted)
        return predictions
