"""The one evaluation path of every method that predicts rows it has held out."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np

from cvmethods.method import Method, Scorer
from cvmethods.refitting import as_tuned, refit_each
from cvmethods.sample import Sample
from cvmethods.scores import LOSSES, HeldOutScore
from surrogates.arrays import Array, Indices
from surrogates.protocol import Refit, Regressor, held_out_shortcut

# The numbers of the training blocks (None for all that are not held out) and the held-out ones.
Split = tuple[Indices | None, Indices]


class Fold(NamedTuple):
    """The rows to predict, and those to train on (None for all the others)."""

    held_out: Indices
    training: Indices | None = None

    def training_rows(self, count: int) -> Indices:
        """Return the rows to train on, of a sample of `count` rows."""
        if self.training is None:
            return np.delete(np.arange(count), self.held_out)
        return self.training


@dataclass(eq=False, repr=False)
class HeldOutMethod(Method):
    """Base of the held-out methods. A subclass only says how to split `sample.blocks`.

    With `retune`, each fold tunes from scratch. Without it, hyperparameters are frozen at the fit
    to all rows, which is quicker but flatters a tuned model. `loss` is "squared", "absolute" or
    "relative". `n_jobs` processes share the refits, and change no result.
    """

    _: KW_ONLY
    retune: bool = True
    loss: str = "squared"
    n_jobs: int = 1

    def split(self, sample: Sample) -> Iterable[Split]:
        """Yield the training and the held-out blocks of each fold."""
        raise NotImplementedError

    def folds(self, sample: Sample) -> list[Fold]:
        """Return the folds as rows. None trains on a twin or on the group of a row it predicts."""
        shared = [sample.twins] + ([] if sample.groups is None else [sample.groups])
        ties = [
            (labels, np.bincount(labels)) for labels in shared if labels.max() + 1 < len(labels)
        ]
        folds = [_purged(fold, ties, len(sample.y)) for fold in self._row_folds(sample)]
        folds = [fold for fold in folds if len(fold.held_out)]
        if not folds:
            raise ValueError("the splitter held out no rows")
        usable = [fold for fold in folds if fold.training is None or len(fold.training)]
        if not usable:
            raise ValueError(
                "no fold leaves rows to train on, other than repeats of the held-out rows and "
                "members of their groups"
            )
        return usable

    def _row_folds(self, sample: Sample) -> Iterable[Fold]:
        blocks = sample.blocks
        if len(blocks) < 2:
            raise ValueError("cross-validation needs two groups, or two distinct rows of inputs")
        never_held_out = np.setdiff1d(np.arange(len(sample.y)), np.concatenate(blocks))

        def rows(numbers: Indices) -> Indices:
            if len(blocks) == len(sample.y):
                return np.asarray(numbers)
            return np.concatenate([never_held_out[:0], *(blocks[k] for k in numbers)])

        for training, held_out in self.split(sample):
            yield Fold(
                rows(held_out),
                None if training is None else np.append(rows(training), never_held_out),
            )

    def scorer(self, sample: Sample) -> Scorer:
        """Split once, and return the function that scores a model on those folds."""
        folds = self.folds(sample)
        return lambda model: self.pool(sample, folds, self.predict_folds(model, sample, folds))

    def pool(self, sample: Sample, folds: list[Fold], predictions: Array) -> HeldOutScore:
        """Return the score of the predictions for each fold's rows in turn."""
        if self.loss not in LOSSES:
            raise ValueError(f"loss must be one of {', '.join(LOSSES)}, not {self.loss!r}")
        rows = np.concatenate([fold.held_out for fold in folds])
        return HeldOutScore.pool(
            sample.y, rows, predictions, self.loss, sample.units, sample.weights
        )

    def predict_folds(self, model: Regressor, sample: Sample, folds: list[Fold]) -> Array:
        """Predict each fold's rows in turn, by a shortcut or by refitting."""
        model = as_tuned(model, sample, self.retune)
        folds = [_simplified(fold, len(sample.y)) for fold in folds]
        X, y = sample.X, sample.y

        def make_refit(k: int) -> Refit:
            training = folds[k].training_rows(len(y))
            return Refit(X[training], y[training], X[folds[k].held_out])

        fold_of = np.repeat(np.arange(len(folds)), [len(fold.held_out) for fold in folds])
        plain = np.array([fold.training is None for fold in folds])
        predictions = np.full(len(fold_of), np.nan)
        plain_folds = [fold.held_out for fold in folds if fold.training is None]
        predictions[plain[fold_of]] = held_out_shortcut(model, X, y, plain_folds)
        if left := np.unique(fold_of[~np.isfinite(predictions)]).tolist():
            refitted = refit_each(model, sample, left, make_refit, self.n_jobs)
            predictions[np.isin(fold_of, left)] = np.concatenate(refitted)
        return predictions


def _purged(fold: Fold, ties: list[tuple[Indices, Indices]], count: int) -> Fold:
    """Take out of training what shares a label with a held-out row. `ties` has labels and sizes."""
    held_out, training = fold
    if training is None and len(held_out) < count:
        whole = (
            sizes[np.unique(labels[held_out])].sum() == len(held_out) for labels, sizes in ties
        )
        if all(whole):
            return fold
    if training is None:
        training = np.setdiff1d(np.arange(count), held_out)
    elif np.isin(held_out, training).any():
        raise ValueError("the splitter trains on rows that it also holds out")
    for labels, _ in ties:
        training = training[~np.isin(labels[training], labels[held_out])]
    return Fold(held_out, training)


def _simplified(fold: Fold, count: int) -> Fold:
    """Mark a fold that trains on all the other rows, as the shortcuts serve only those."""
    if fold.training is None:
        return fold
    is_rest = np.array_equal(np.sort(np.append(fold.training, fold.held_out)), np.arange(count))
    return Fold(fold.held_out) if is_rest else fold
