"""Methods that pay for more true runs, and so need the function and not only a table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from cvmethods.method import Method, Scorer
from cvmethods.sample import Sample
from cvmethods.scores import Score
from surrogates.arrays import Array
from surrogates.protocol import Regressor, fit_clone, predict_checked

TrueFunction = Callable[[Array], Array]
NEEDS_FUNCTION = (
    "runs the true function at new points, which a table cannot do: use it on a function in a "
    "study, or give it `function` in Python"
)


@dataclass(frozen=True, eq=False)
class NewRuns:
    """Points `X` (m, d) at which the true function was run, and its responses `y` (m,)."""

    X: Array
    y: Array

    @classmethod
    def made(cls, payer: Any, X: Array) -> Self:
        """Run the `function` of `payer`, or raise ValueError with its `refusal`."""
        if not callable(payer.function):
            raise ValueError(payer.refusal())
        y = np.asarray(payer.function(X.copy()), dtype=float)
        if y.shape not in ((len(X),), (len(X), 1)) or not np.isfinite(y).all():
            raise ValueError(f"the function must give a finite response for each of {len(X)} rows")
        return cls(X, y.ravel())


@dataclass(frozen=True)
class PaidScore(Score):
    """A score with its mean squared error, and any `runs` paid for. All candidates share those."""

    mse: float
    runs: NewRuns | None = field(default=None, repr=False, compare=False)

    @property
    def extra_runs(self) -> int:
        """How many true runs it took, beyond the training rows."""
        return len(self.runs.y) if self.runs else 0


@dataclass(eq=False, repr=False)
class RandomPoints(Method):
    """Fit to all n rows, and take the mean squared error at n new uniform points of the box."""

    function: TrueFunction | None = None
    random_state: int | None = 0

    def refusal(self) -> str:
        """Say that test points cannot come from a table."""
        return f"testing on random points {NEEDS_FUNCTION}"

    def scorer(self, sample: Sample) -> Scorer:
        """Make the runs once, and return the function that scores a model on them."""
        rng = np.random.default_rng(self.random_state)
        runs = NewRuns.made(self, rng.uniform(sample.box.lower, sample.box.upper, sample.X.shape))

        def score(model: Regressor) -> PaidScore:
            predicted = predict_checked(fit_clone(model, sample.X, sample.y), runs.X)
            mse = float(np.mean((runs.y - predicted) ** 2))
            return PaidScore(mse, mse, runs)

        return score
