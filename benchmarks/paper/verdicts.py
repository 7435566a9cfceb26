"""The rule that turns measurements into a verdict on a claim."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import inf

from benchmarks.analysis.intervals import MIN_DESIGNS
from benchmarks.paper.evidence import Evidence, Quantity, Untested


class Status(StrEnum):
    """What a run says of a claim."""

    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Within:
    """The condition that a quantity lies between two limits."""

    label: str
    quantity: Quantity
    above: float = -inf
    below: float = inf

    @property
    def status(self) -> Status:
        """Supported if the interval lies inside the limits, contradicted if it lies outside."""
        interval = self.quantity.interval
        if self.quantity.designs < MIN_DESIGNS:
            return Status.INCONCLUSIVE
        if self.above < interval.low and interval.high < self.below:
            return Status.SUPPORTED
        if interval.high < self.above or self.below < interval.low:
            return Status.CONTRADICTED
        return Status.INCONCLUSIVE


@dataclass(frozen=True)
class Observed:
    """The condition that something is seen in every trial of a fixed table."""

    label: str
    quantity: Quantity

    @property
    def status(self) -> Status:
        """Supported if every trial agrees, contradicted if none does. There is no interval."""
        share = self.quantity.interval.value
        return {1.0: Status.SUPPORTED, 0.0: Status.CONTRADICTED}.get(share, Status.INCONCLUSIVE)


Condition = Within | Observed


@dataclass(frozen=True)
class Verdict:
    """A claim and its measured conditions, of which there are none if it went untested."""

    number: int
    section: str
    claim: str
    conditions: Sequence[Condition]

    @property
    def status(self) -> Status:
        """Contradicted if any condition is, and supported if all are."""
        statuses = {condition.status for condition in self.conditions}
        if Status.CONTRADICTED in statuses:
            return Status.CONTRADICTED
        return Status.SUPPORTED if statuses == {Status.SUPPORTED} else Status.INCONCLUSIVE


@dataclass(frozen=True)
class Claim:
    """A statement from the named sections of the paper, and what it takes to hold."""

    section: str
    text: str
    conditions: Callable[[Evidence], Sequence[Condition]]

    def test(self, number: int, evidence: Evidence) -> Verdict:
        """Measure the claim's conditions."""
        try:
            conditions = self.conditions(evidence)
        except Untested:
            conditions = []
        return Verdict(number, self.section, self.text, conditions)
