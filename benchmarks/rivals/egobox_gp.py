"""egobox's Kriging."""

from typing import Any

import egobox

from benchmarks.rivals.base import Rival
from surrogates.arrays import Array


class EgoboxGP(Rival):
    """`Gpx` with its defaults: a Gaussian kernel and ten starts. It has no noise term."""

    def _train(self, points: Array, y: Array) -> Any:
        return egobox.Gpx.builder(seed=self.random_state).fit(points, y)

    def _variance(self, points: Array) -> Array:
        return self.model_.predict_var(points)
