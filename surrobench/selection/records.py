"""The outcome of one response's comparison."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from cvmethods import HeldOutScore
from surrobench.model import Response
from surrobench.selection.accuracy import Accuracy, Need
from surrobench.selection.plan import Plan

WORST_ROWS = 8
Standing = Literal["winner", "better", "tied", "worse"]


@dataclass(frozen=True)
class Candidate:
    """One model's result. `score` ranks it, and `held_out` has its errors on unseen rows.

    `standing` compares those errors with the winner's. Only the reference method gives a
    `probability_best`, and only a response without zeros a `median_relative_error`.
    """

    name: str
    score: float
    held_out: HeldOutScore = field(repr=False)
    standing: Standing
    median_relative_error: float | None = None
    probability_best: float | None = None

    @property
    def rmse(self) -> float:
        """The pooled held-out error, in the response's units."""
        return self.held_out.rmse

    @property
    def q2(self) -> float:
        """The share of the response's variance that held-out predictions explain."""
        return self.held_out.q2


@dataclass(frozen=True, eq=False)
class TestResult:
    """The winner on the test runs. `outside` marks those beyond the training range.

    `repeated` counts the runs that are left out, as the model was trained on their inputs.
    """

    actual: np.ndarray
    predicted: np.ndarray
    outside: np.ndarray
    repeated: int

    @property
    def rmse(self) -> float:
        """The error over all test runs."""
        return _rms(self.actual - self.predicted)

    @property
    def rmse_inside(self) -> float:
        """The error within the training range, or nan if no test run is there."""
        return _rms((self.actual - self.predicted)[~self.outside])

    @property
    def r2(self) -> float:
        """The share of the test variance explained, or nan if there is none."""
        varies = len(np.unique(self.actual)) > 1
        return 1 - self.rmse**2 / float(self.actual.var()) if varies else np.nan


@dataclass(frozen=True)
class Rescoring:
    """Held-out `scores` of candidates by name on other folds or rows, and the `best` of them."""

    scores: dict[str, HeldOutScore]
    best: str


@dataclass(frozen=True)
class Outlier:
    """The `row` of the sample that carries most of the error, and the scores `without` it."""

    row: int
    without: Rescoring


@dataclass(frozen=True, eq=False)
class Ranking:
    """The `candidates` for one response, lowest score first, and the winner fitted to all rows.

    `skipped` gives the reason for each model that is not ranked. `beats_mean` is whether the
    winner is clearly better than the mean, and `on_sweeps` has the scores with whole sweeps held
    out. A constant response has no candidates and no winner, and its constant is fitted.
    `need` is the accuracy that the user asked for.
    """

    plan: Plan = field(repr=False)
    candidates: tuple[Candidate, ...]
    fitted: Response = field(repr=False)
    skipped: dict[str, str] = field(default_factory=dict)
    beats_mean: bool = False
    on_sweeps: Rescoring | None = None
    outlier: Outlier | None = None
    test: TestResult | None = field(default=None, repr=False)
    warnings: tuple[str, ...] = ()
    need: Need | None = None

    @property
    def winner(self) -> Candidate | None:
        """The chosen candidate."""
        return next((each for each in self.candidates if each.standing == "winner"), None)

    @property
    def best(self) -> str | None:
        """The winner's name."""
        return self.winner.name if self.winner else None

    @property
    def residuals(self) -> np.ndarray:
        """Each good run's value minus the winner's held-out prediction; nan if it has none."""
        score = self.winner.held_out if self.winner else self.plan.baseline
        return self.plan.sample.y - score.predictions

    @property
    def worst_rows(self) -> np.ndarray:
        """The few rows of the sample with the winner's largest held-out losses, worst first."""
        losses = self.winner.held_out.losses if self.winner else np.empty(0)
        return np.argsort(-losses, kind="stable")[: min(WORST_ROWS, np.isfinite(losses).sum())]

    @property
    def accuracy(self) -> Accuracy | None:
        """How far off the winner is on held-out rows."""
        return self._accuracy(self.winner.held_out) if self.winner else None

    @property
    def further_accuracy(self) -> dict[str, Accuracy]:
        """The same on the test rows and on whole sweeps, where there are any, by those words."""
        found, test, y = {}, self.test, self.plan.sample.y
        if self.winner and test and len(test.actual):
            errors, weights = test.actual - test.predicted, np.ones(len(test.actual))
            found["the test rows"] = Accuracy.of(test.actual, errors, test.rmse, weights, y)
        if self.on_sweeps and (own := self.on_sweeps.scores.get(self.fitted.surrogate)):
            found["new sweeps"] = self._accuracy(own)
        return found

    @property
    def good_enough(self) -> bool | None:
        """Whether the winner has skill and meets the `need` by every measure; None without one."""
        if self.need is None:
            return None
        measures = filter(None, [self.accuracy, *self.further_accuracy.values()])
        return bool(self.beats_mean and all(each.meets(self.need) for each in measures))

    def _accuracy(self, score: HeldOutScore) -> Accuracy:
        y = self.plan.sample.y
        return Accuracy.of(y, score.absolute_errors, score.rmse, score.weights, y)

    def named(self, standing: Standing) -> list[str]:
        """The names of the candidates with this standing."""
        return [each.name for each in self.candidates if each.standing == standing]


def _rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2))) if len(values) else np.nan
