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
    """A set of cells: the pooled functions, narrowed as asked, or else the rotor's table."""

    size: int | None = None
    high_dimensional: bool = False
    rotor: bool = False


@dataclass(frozen=True)
class Quantity:
    """A bootstrapped rate, or a difference of such rates."""

    bootstrapped: np.ndarray
    designs: int  # in the smallest cell behind it
    trials: int = 0  # given for a plain rate, which gets Wilson's interval

    def __sub__(self, other: "Quantity") -> "Quantity":
        return Quantity(self.bootstrapped - other.bootstrapped, min(self.designs, other.designs))

    @property
    def interval(self) -> Interval:
        """The observed value and its limits."""
        if self.trials:
            return wilson(self.bootstrapped[0], self.trials)
        return percentile(self.bootstrapped)


@dataclass(frozen=True)
class Tally:
    """In how many of the rotor's trials something was seen."""

    seen: float  # a tie counts in part
    trials: int


class Evidence:
    """Measures of LOO-CV and MOA-CV. `end` is "best" or "worst" throughout."""

    def __init__(self, accuracy: Accuracy) -> None:
        self._accuracy, self._trials = accuracy, accuracy.trials

    def _cells(self, where: Where) -> np.ndarray:
        cells = self._trials.cells
        chosen = (cells["pooled"] != where.rotor) & (self._accuracy.counts > 0)
        if where.size:
            chosen &= cells["size"] == where.size
        if where.high_dimensional:
            chosen &= cells["dimension"] >= HIGH_DIMENSION
        if not chosen.any() or not {LOO, MOA} <= set(self._trials.methods):
            raise Untested
        return np.flatnonzero(chosen)

    def rate(self, end: str, method: str, where: Where) -> Quantity:
        """How often a method finds that end of the ranking."""
        cells = self._cells(where)
        counts = self._accuracy.counts[cells]
        return Quantity(
            self._accuracy.bootstrapped(cells)[end, method], counts.min(), int(counts.sum())
        )

    def lead(self, end: str, where: Where) -> Quantity:
        """MOA-CV's rate minus LOO-CV's."""
        return self.rate(end, MOA, where) - self.rate(end, LOO, where)

    @cached_property
    def _averaged_hits(self) -> dict[tuple[str, str], np.ndarray]:
        return bootstrapped_hits(self._trials, (LOO, MOA))

    def averaged_rate(self, end: str, method: str, where: Where) -> Quantity:
        """The share of cells in which a method's scores, averaged over designs, find that end."""
        cells = self._cells(where)
        share = self._averaged_hits[end, method][cells].mean(axis=0)
        return Quantity(share, self._accuracy.counts[cells].min())

    def rotor_truth(self, end: str, surrogate: str) -> Tally:
        """How often the rotor's test set puts a surrogate at that end."""
        if surrogate not in self._trials.surrogates:
            raise Untested
        r2 = self._trials.r2[np.isin(self._trials.cell, self._cells(Where(rotor=True)))]
        marked = (lowest if end == "best" else highest)(-r2, np.isfinite(r2))
        return Tally(int(marked[:, self._trials.surrogates.index(surrogate)].sum()), len(r2))

    def rotor_hits(self, end: str, method: str) -> Tally:
        """How often a method finds that end on the rotor."""
        rate = self.rate(end, method, Where(rotor=True))
        return Tally(round(rate.bootstrapped[0] * rate.trials, 6), rate.trials)
