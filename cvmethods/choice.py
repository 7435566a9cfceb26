"""Telling held-out scores apart, and choosing among them."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy.special import fdtr, stdtrit

from cvmethods.scores import HeldOutScore, Score

Name = TypeVar("Name", bound=Hashable)
CLEAR = 0.975  # one side of a 95% interval
SKILL = 0.95  # one-sided, as only a model that is better than the mean matters
FAR_BEHIND = 1.15  # times the least error
SKILFUL = 0.8  # the most that a model's squared error may be, of the mean's
PLAIN_CHANCE = 0.001


def paired_gap(first: HeldOutScore, second: HeldOutScore) -> tuple[float, float]:
    """Return the mean of the first's row losses minus the second's, and its standard error.

    Rows of one point or group count as one observation.
    """
    gaps = first.losses - second.losses
    scored = ~np.isnan(gaps)
    gaps, units, weights = gaps[scored], first.units[scored], first.weights[scored]
    mean, count = float(np.average(gaps, weights=weights)), first.observations
    if count < 2:
        return mean, np.inf
    totals = np.bincount(units, weights * (gaps - mean))
    return mean, float(np.sqrt(totals @ totals * count / (count - 1)) / weights.sum())


def clearly_worse(first: HeldOutScore, second: HeldOutScore, confidence: float = CLEAR) -> bool:
    """Return whether the paired gap is above zero with this confidence, by Student's t."""
    gap, error = paired_gap(first, second)
    return bool(gap > stdtrit(max(first.observations - 1, 1), confidence) * error)


def has_skill(model: HeldOutScore, mean: HeldOutScore) -> bool:
    """Return whether a model predicts better than the mean of the responses, and not by luck.

    The test is on absolute errors, which a few large responses cannot dominate. A handful of
    observations give it no power, so a ratio of squared errors that Fisher's F puts far beyond
    chance will do too.
    """
    if not (model.q2 > 0 and model.mse < SKILFUL * mean.mse):
        return False
    freedom = model.observations - 1
    if fdtr(freedom, freedom, 1 - model.q2) < PLAIN_CHANCE:
        return True
    first, second = (replace(each, losses=each.absolute_errors) for each in (mean, model))
    return clearly_worse(first, second, SKILL)


def choose(scores: Mapping[Name, Score], favourite: Name | None = None) -> Name:
    """Return the name with the lowest score, but keep `favourite` while it is about as good.

    That takes held-out scores, of which none is clearly better and none has an error that the
    favourite's exceeds by 15%.
    """
    ranked = sorted(scores, key=lambda name: scores[name].score)
    kept = None if favourite is None else scores.get(favourite)
    if favourite is None or not isinstance(kept, HeldOutScore):
        return ranked[0]
    rivals = (scores[name] for name in ranked[: ranked.index(favourite)])
    is_beaten = any(
        isinstance(rival, HeldOutScore) and (clearly_worse(kept, rival) or _far_behind(kept, rival))
        for rival in rivals
    )
    return ranked[0] if is_beaten else favourite


def _far_behind(first: HeldOutScore, second: HeldOutScore) -> bool:
    power = 2 if first.score == first.mse else 1
    return first.score > FAR_BEHIND**power * second.score
