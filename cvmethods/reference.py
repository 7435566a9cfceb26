"""Scoring candidates by their distance from a better model.

If m is the posterior mean of the truth f, then for any candidate g,
E|g - f|^2 = |g - m|^2 + E|m - f|^2, and the last term is the same for all candidates.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import null_space
from scipy.spatial import KDTree
from scipy.stats import qmc

from cvmethods.method import Method
from cvmethods.sample import Sample
from cvmethods.scores import Score
from cvmethods.splitters import default_method
from surrogates import GPAverage, with_bounds
from surrogates.arrays import Array
from surrogates.protocol import Regressor, fit_clone, predict_checked

REGION_POINTS = 2048
DRAW_POINTS = 256
DRAWS = 1000
NEIGHBOURS = 8
EXACT = 1e-6


@dataclass(frozen=True)
class ReferenceScore(Score):
    """Mean squared distance from the reference, and the chance of being the best of those compared.

    The chance is NaN if the reference has no `sample_y`.
    """

    probability_best: float


@dataclass(eq=False, repr=False)
class Reference(Method):
    """Rank candidates, each fitted once, by mean squared distance from a `reference` model.

    If the reference (by default `GPAverage`) is the posterior mean, that is the order of their
    expected test errors. `region` is "box" for all of the unit box, "data" for the rows'
    surroundings, or "auto": the box if bounds are given. A reference cannot judge itself, so if a
    candidate is or contains one of its kind, all get the held-out scores of `default_method`.
    `cross_validate` forces that, for candidates that are scored in separate calls.
    """

    reference: Regressor = None
    region: str = "auto"
    random_state: int | None = 0
    cross_validate: bool = False

    def points(self, sample: Sample) -> Array:
        """Return the points over which distances are averaged, in the inputs' units."""
        if self.region not in ("auto", "box", "data"):
            raise ValueError(f'region must be "auto", "box" or "data", not {self.region!r}')
        rng = np.random.default_rng(self.random_state)
        sites = sample.box.scale(sample.X[sample.first_rows])
        if self.region == "box" or (self.region == "auto" and sample.bounds is not None):
            return sample.box.unscale(qmc.Sobol(sites.shape[1], rng=rng).random(REGION_POINTS))
        # Steps that mix the directions to a row's neighbours stay in the shape that the data have.
        origins = sites[rng.integers(len(sites), size=REGION_POINTS)]
        count = min(NEIGHBOURS, len(sites) - 1)
        neighbours = sites[KDTree(sites).query(origins, k=count + 1)[1][:, 1:]]
        mix = rng.normal(0, 0.7 / np.sqrt(count), (REGION_POINTS, 1, count))
        moved = origins + (mix @ (neighbours - origins[:, None]))[:, 0]
        reflected = 1 - np.abs(moved % 2 - 1)
        # An input that was run at a few levels says nothing of what lies between them.
        for column, values in zip(reflected.T, sites.T, strict=True):
            levels = np.unique(values)
            if len(levels) <= len(sites) / 2:
                column[:] = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, column)]
        # Keep what holds exactly in the rows, such as a sum, or one level of a category at a time.
        centre = sites.mean(axis=0)
        directions = null_space(np.linalg.qr(sites - centre, mode="r"), EXACT)
        is_possible = np.linalg.norm((reflected - centre) @ directions, axis=1) < 10 * EXACT
        return sample.box.unscale(reflected[is_possible] if is_possible.any() else sites)

    def judges(self, models: list[Regressor]) -> bool:
        """Return whether these candidates are scored by distance, as none is of its own kind."""
        return not self.cross_validate and not _contains(models, type(self._reference()))

    def _reference(self) -> Regressor:
        return (
            GPAverage(random_state=self.random_state) if self.reference is None else self.reference
        )

    def _score_all(self, models: list[Regressor], sample: Sample) -> list[Any]:
        if not self.judges(models):
            return default_method(len(sample.y), self.random_state)._score_all(models, sample)
        points = self.points(sample)
        reference = fit_clone(with_bounds(self._reference(), sample.bounds), sample.X, sample.y)
        centre = predict_checked(reference, points)
        fits = (fit_clone(model, sample.X, sample.y) for model in models)
        gaps = np.array([predict_checked(fitted, points) - centre for fitted in fits])
        distances, chances = np.mean(gaps**2, axis=1), np.full(len(models), np.nan)
        if hasattr(reference, "sample_y"):
            # If the truth is centre + d, an error is distance - 2 mean(gap d) + mean(d^2).
            some = slice(DRAW_POINTS)
            d = reference.sample_y(points[some], DRAWS, self.random_state) - centre[some, None]
            errors = distances[:, None] - 2 * gaps[:, some] @ d / len(d)
            wins = np.isclose(errors, errors.min(axis=0), rtol=1e-9, atol=0)
            chances = np.mean(wins / wins.sum(axis=0), axis=1)
        return [
            ReferenceScore(*pair) for pair in zip(distances.tolist(), chances.tolist(), strict=True)
        ]


def _contains(value: Any, kind: type) -> bool:
    if isinstance(value, list | tuple):
        return any(_contains(item, kind) for item in value)
    if hasattr(value, "get_params") and not isinstance(value, kind | type):
        return _contains(list(value.get_params(deep=False).values()), kind)
    return isinstance(value, kind)
