"""The base of every method that scores models from their training data alone."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from cvmethods.sample import Sample
from cvmethods.scores import Score
from surrogates import with_bounds
from surrogates.protocol import Regressor

Scorer = Callable[[Regressor], Score]


class Method(BaseEstimator):
    """A way to score candidates. A subclass stores its arguments and writes `scorer`."""

    def scorer(self, sample: Sample) -> Scorer:
        """Prepare what all candidates share, and return the function that scores one of them."""
        raise NotImplementedError(f"{type(self).__name__} must define scorer(sample)")

    def refusal(self) -> str | None:
        """Say why a table of runs is not enough for this method, or return None if it is."""
        return None

    def compare(
        self,
        models: Iterable[Regressor] | Mapping[str, Regressor],
        X: ArrayLike,
        y: ArrayLike,
        bounds: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Any:
        """Score unfitted regressors on the same folds or draws. Lower scores are better.

        A list of models gives a list of scores, and a dict a dict. `bounds`, shape (d, 2), go to
        the models that take bounds and have none. `groups` holds a label for each row.
        """
        sample = Sample.checked(X, y, bounds, groups)
        candidates = models.values() if isinstance(models, Mapping) else models
        scores = self._score_all([with_bounds(m, sample.bounds) for m in candidates], sample)
        return dict(zip(models, scores, strict=True)) if isinstance(models, Mapping) else scores

    def evaluate(
        self,
        model: Regressor,
        X: ArrayLike,
        y: ArrayLike,
        bounds: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Any:
        """Score one unfitted regressor, as `compare` would."""
        return self.compare([model], X, y, bounds, groups)[0]

    def _score_all(self, models: list[Regressor], sample: Sample) -> list[Any]:
        return list(map(self.scorer(sample), models))
