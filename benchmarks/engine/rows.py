"""The rows that trials produce and the store keeps. Parts are named by their fingerprints."""

from dataclasses import dataclass, field
from math import nan
from typing import NamedTuple


class TrialKey(NamedTuple):
    """Which trial a row belongs to. `function` is the fingerprint of a problem."""

    function: str
    rows: int
    repeat: int


class FitRow(NamedTuple):
    """How a model did on a trial's test set: our measures by name, and others by fingerprint."""

    trial: TrialKey
    surrogate: str
    measures: dict[str, float]
    failure: str = ""


class ScoreRow(NamedTuple):
    """What a method made of a candidate, from a trial's training rows and any `extra_runs`."""

    trial: TrialKey
    surrogate: str
    method: str
    score: float = nan
    extra_runs: int = 0
    seconds: float = nan
    failure: str = ""


@dataclass(frozen=True)
class Rows:
    """Rows that are stored together or not at all."""

    fits: list[FitRow] = field(default_factory=list)
    scores: list[ScoreRow] = field(default_factory=list)

    def extend(self, other: "Rows") -> None:
        """Add the rows of `other`."""
        self.fits.extend(other.fits)
        self.scores.extend(other.scores)
