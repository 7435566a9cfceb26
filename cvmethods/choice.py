"""Telling held-out scores apart, and choosing among them."""

from collections.abc import Hashable, Mapping
from typing import TypeVar

import numpy as np

from cvmethods.scores import HeldOutScore, Score

Name = TypeVar("Name", bound=Hashable)

CLEAR_GAP = 2.0  # standard errors


def paired_gap(first: HeldOutScore, second: HeldOutScore) -> tuple[float, float]:
    """Return the mean of the first's row losses minus the second's, and its standard error.

    Rows of one site or group count as one observation.
    """
    gaps = first.losses - second.losses
    scored = ~np.isnan(gaps)
    gaps, units = gaps[scored], first.units[scored]
    mean, count = float(gaps.mean()), len(np.unique(units))
    if count < 2:
        return mean, np.inf
    totals = np.bincount(units, gaps - mean)
    return mean, float(np.sqrt(totals @ totals * count / (count - 1)) / len(gaps))


def clearly_worse(first: HeldOutScore, second: HeldOutScore) -> bool:
    """Return whether the first's loss is higher by over two standard errors of the paired gap."""
    gap, error = paired_gap(first, second)
    return gap > CLEAR_GAP * error


def choose(scores: Mapping[Name, Score], favourite: Name | None = None) -> Name:
    """Return the name with the lowest score, but keep `favourite` unless it is clearly beaten.

    That takes held-out scores, and a gap of two standard errors or else half the RMSE: one wild
    error inflates the standard error as much as the gap.
    """
    ranked = sorted(scores, key=lambda name: scores[name].score)
    kept = None if favourite is None else scores.get(favourite)
    if favourite is None or not isinstance(kept, HeldOutScore):
        return ranked[0]
    for name in ranked[: ranked.index(favourite)]:
        rival = scores[name]
        if isinstance(rival, HeldOutScore) and (
            clearly_worse(kept, rival) or kept.rmse > 2 * rival.rmse
        ):
            return name
    return favourite
