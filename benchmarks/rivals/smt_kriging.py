"""smt's Kriging."""

from typing import Any

from smt.surrogate_models import KRG

from benchmarks.rivals.base import Rival
from surrogates.arrays import Array

MAX_ROWS = 300


class SmtKriging(Rival):
    """`KRG` with its defaults, and the noise estimate that its manual gives for noisy data."""

    def size_refusal(self, rows: int, inputs: int) -> str | None:
        """Decline the sizes at which its fits would take up most of a study."""
        if rows > MAX_ROWS:
            return f"smt's Kriging is too slow above {MAX_ROWS} rows, and there are {rows:,}"
        return None

    def _train(self, points: Array, y: Array) -> Any:
        model = KRG(eval_noise=True, seed=self.random_state, print_global=False)
        model.set_training_values(points, y)
        model.train()
        return model

    def _mean(self, points: Array) -> Array:
        return self.model_.predict_values(points)

    def _variance(self, points: Array) -> Array:
        noise = self.model_.optimal_par["sigma2"] * self.model_.optimal_noise
        return self.model_.predict_variances(points) + noise
