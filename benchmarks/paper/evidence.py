"""The quantities that the paper's claims are about, measured on a run."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchmarks.analysis.accuracy import LOO, MOA, Accuracy
from benchmarks.analysis.averages import bootstrapped_hits
from benchmarks.analysis.choices import highest, lowest
from benchmarks.analysis.intervals import Interval, percentile, wilson

HIGH_DIMENSION = 10


class Untested(LookupError):
    """The study lacks what a claim is about."""


@dataclass(frozen=True)
class Where:
    """A set of cells: the pooled functions, narrowed as asked, or else the rotor's."""

    size: int | None = None
    high_dimensional: bool = False
    rotor: bool = False


@dataclass(frozen=True)
class Quantity:
    """A bootstrapped rate, or a difference of such rates."""

    bootstrapped: np.ndarray
    designs: int  # in the smallest cell behind it
    cases: int  # that a rate is the share of; for a difference, the fewer
    is_binomial: bool = False  # a rate of trials, on functions that are not redrawn
    limits: tuple[float, float] = (0, 1)

    def __sub__(self, other: "Quantity") -> "Quantity":
        return Quantity(
            self.bootstrapped - other.bootstrapped,
            min(self.designs, other.designs),
            min(self.cases, other.cases),
            limits=(self.limits[0] - other.limits[1], self.limits[1] - other.limits[0]),
        )

    @property
    def is_rate(self) -> bool:
        """Whether it is a rate, and not a difference."""
        return self.limits == (0, 1)

    @property
    def interval(self) -> Interval:
        """The observed value and its limits, which are never nearer than its cases allow.

        A bootstrap cannot draw an outcome that was not seen, so alone it may give no width. A
        difference gets room for such an outcome: Wilson's upper limit for none in so many cases.
        """
        if self.is_binomial:
            return wilson(self.bootstrapped[0], self.cases)
        redrawn = percentile(self.bootstrapped)
        if self.is_rate:
            return wilson(redrawn.value, self.cases).widened(redrawn)
        if np.isnan(redrawn.low):
            return redrawn
        reach = wilson(0, self.cases).high * np.array([-1, 1])
        return redrawn.widened(Interval(redrawn.value, *(redrawn.value + reach).clip(*self.limits)))


class Evidence:
    """Measures of LOO-CV and of the method `reading`, which stands for MOA-CV.

    `end` is "best" or "worst" throughout.
    """

    def __init__(self, accuracy: Accuracy, reading: str = MOA) -> None:
        self._accuracy, self._trials = accuracy, accuracy.trials
        self._labels = {LOO: LOO, MOA: reading}

    @property
    def has_rotor_draws(self) -> bool:
        """Whether the rotor has repeated trials. Its claims then rest on those alone."""
        return bool((self._accuracy.counts[~self._trials.cells["pooled"]] > 1).any())

    def _cells(self, where: Where) -> np.ndarray:
        cells, least = self._trials.cells, 2 if where.rotor and self.has_rotor_draws else 1
        chosen = (cells["pooled"] != where.rotor) & (self._accuracy.counts >= least)
        if where.size:
            chosen &= cells["size"] == where.size
        if where.high_dimensional:
            chosen &= cells["dimension"] >= HIGH_DIMENSION
        if not chosen.any() or not set(self._labels.values()) <= set(self._trials.methods):
            raise Untested
        return np.flatnonzero(chosen)

    def rate(self, end: str, method: str, where: Where) -> Quantity:
        """How often a method finds that end of the ranking."""
        cells = self._cells(where)
        counts = self._accuracy.counts[cells]
        means = self._accuracy.bootstrapped(cells)[end, self._labels.get(method, method)]
        return Quantity(means, counts.min(), int(counts.sum()), self._accuracy.fixed)

    def lead(self, end: str, where: Where, over: str = LOO) -> Quantity:
        """MOA-CV's rate minus another method's."""
        return self.rate(end, MOA, where) - self.rate(end, over, where)

    @cached_property
    def _averaged_hits(self) -> dict[tuple[str, str], np.ndarray]:
        return bootstrapped_hits(self._trials, list(self._labels.values()))

    def averaged_rate(self, end: str, method: str, where: Where) -> Quantity:
        """The share of cells in which a method's scores, averaged over designs, find that end."""
        cells = self._cells(where)
        share = self._averaged_hits[end, self._labels[method]][cells].mean(axis=0)
        return Quantity(share, self._accuracy.counts[cells].min(), len(cells))

    def rotor_truth(self, end: str, surrogate: str) -> Quantity:
        """How often the rotor's test set puts a surrogate at that end."""
        if surrogate not in self._trials.surrogates:
            raise Untested
        cells = self._cells(Where(rotor=True))
        r2 = self._trials.r2[np.isin(self._trials.cell, cells)]
        marked = (lowest if end == "best" else highest)(-r2, np.isfinite(r2))
        share = marked[:, [self._trials.surrogates.index(surrogate)]].mean(axis=0)
        return Quantity(share, self._accuracy.counts[cells].min(), len(r2), is_binomial=True)
