"""Runs toward an optimum, by expected improvement (Jones, Schonlau and Welch, 1998).

For a Gaussian with mean m and deviation s, and the best value b so far, z = (b - m) / s and

    EI = s (z Phi(z) + phi(z)).

It is averaged over the posterior's processes, multiplied by the chances of keeping the limits and
of not failing, and handled as a logarithm, which never underflows (Ament and others, 2023). Each
run of a batch is chosen as if those before it had come out as predicted.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import erfcx, logsumexp, ndtr

from surrogates.arrays import Array, Mask
from surrogates.sites import nearest_rows
from surrokit.errors import InputError
from surrokit.strategies.situation import Situation

STARTS = 5
BATCH_SPACING = 0.05  # in the unit box: closer runs in one batch would be wasted
# Deviations are sized to cover the truth. With few runs to spend it pays to trust the predictions
# more than that (De Ath and others, 2021).
DEVIATION_SHARE = 0.4


def expected_improvement(situation: Situation, count: int) -> Array:
    """Return the runs that promise most for the goal."""
    beliefs = {
        name: replace(belief, processes=[each.scaled(DEVIATION_SHARE) for each in belief.processes])
        for name, belief in situation.beliefs.items()
    }
    situation, planned = replace(situation, beliefs=beliefs), len(situation.pending)
    for _ in range(count):
        leaders = leading_rows(situation)
        row = situation.best_row(_merit(situation, leaders[0]), leaders[:STARTS])
        if row is None:
            break
        situation = situation.with_pending(row[None])
    return situation.pending[planned:]


def predicted_optimum(situation: Situation) -> Array | None:
    """Return the allowed row with the best prediction, among those predicted to keep the limits."""
    leaders = leading_rows(situation)

    def merit(rows: Array) -> Array:
        is_sound = (situation.excess(rows) == 0) & (situation.log_success(rows) > -np.inf)
        return np.where(is_sound, -_objective(situation, rows), -np.inf)

    return situation.best_row(merit, leaders[:STARTS])


def leading_rows(situation: Situation) -> Array:
    """Return the good and the pending runs, moved to where new ones may go, best first."""
    rows = situation.nearest_allowed(np.vstack([situation.X[~situation.failed], situation.pending]))
    return rows[np.lexsort([_objective(situation, rows), situation.excess(rows)])]


def log_improvement(z: Array) -> Array:
    """Return log(z Phi(z) + phi(z)). Far below zero the sum cancels, and Mills's ratio is used."""
    z = z.clip(-1e6, 1e12)
    log_density = -0.5 * z**2 - 0.5 * np.log(2 * np.pi)
    low, high = np.minimum(z, -1.0), np.maximum(z, -1.0)
    share = np.where(z < -1e3, low**-2.0, 1 + low * np.sqrt(np.pi / 2) * erfcx(-low / np.sqrt(2)))
    plain = high * ndtr(high) + np.exp(-0.5 * high**2) / np.sqrt(2 * np.pi)
    return np.where(z < -1, log_density + np.log(share), np.log(plain))


def _objective(situation: Situation, rows: Array) -> Array:
    if situation.goal is None:
        raise InputError(
            "the strategy improvement needs a goal: a response to minimize or maximize"
        )
    return situation.goal.sign * situation.beliefs[situation.goal.response].model.predict(rows)


def _merit(situation: Situation, leader: Array) -> Callable[[Array], Array]:
    goal, within_limits = situation.goal, situation.within_limits()
    assert goal is not None
    # Until some run keeps the limits, finding one is all that counts.
    processes = situation.processes(goal.response) if situation.excess(leader[None]) == 0 else []
    bests = [process.mean(leader[None]) for process in processes]

    def merit(rows: Array) -> Array:
        terms = [np.zeros(len(rows))] * (not processes)
        for process, best in zip(processes, bests, strict=True):
            mean, std = process.moments(rows)
            scale = np.maximum(
                process.weight * process.slope(best, 1e-3 * std + 1e-6 * abs(best)), 1e-300
            )
            terms.append(
                np.log(scale) + np.log(std) + log_improvement(goal.sign * (best - mean) / std)
            )
        total = logsumexp(terms, axis=0) + within_limits(rows) + situation.log_success(rows)
        return np.where(situation.is_new(rows) & _is_apart(situation, rows), total, -np.inf)

    return merit


def _is_apart(situation: Situation, rows: Array) -> Mask:
    """Mark the rows that keep their distance from the pending runs, as far as there is room."""
    allowed = situation.allowed
    free = sum(each.count == np.inf for each in allowed.inputs) - len(allowed.sums)
    if not len(situation.pending) or free < 1:
        return np.ones(len(rows), dtype=bool)
    spacing = min(BATCH_SPACING, 0.25 * len(situation.pending) ** (-1 / free))
    return nearest_rows(allowed.to_unit(rows), allowed.to_unit(situation.pending))[0] > spacing
