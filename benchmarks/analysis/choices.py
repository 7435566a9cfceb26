"""What a ranking of the candidates earns in a trial. Candidates lie along the last axis."""

from dataclasses import dataclass

import numpy as np

TIE = 1e-9
# A candidate that is exact would otherwise make another's RMSE ratio, and every mean, infinite.
MAX_RATIO = 1e9


@dataclass(frozen=True)
class Outcome:
    """Per trial, what is expected when ties between scores are broken at random."""

    best: np.ndarray  # the chance that the pick is truly the best
    worst: np.ndarray  # likewise for the candidate ranked last
    log_ratio: np.ndarray  # log(RMSE of the pick / RMSE of the best)
    r2_lost: np.ndarray
    rank_correlation: np.ndarray


def lowest(scores: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """Mark the tested candidates that tie for the lowest score. A NaN score ranks last."""
    filled = _nan_last(scores)
    return tested & _tie(filled, np.where(tested, filled, np.inf).min(axis=-1, keepdims=True))


def highest(scores: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """Mark the tested candidates that tie for last place."""
    return lowest(-_nan_last(scores), tested)


def mean_over(marked: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Average `values` over the marked candidates; NaN if none is marked."""
    return divide(np.where(marked, values, 0.0).sum(axis=-1), marked.sum(axis=-1))


def divide(total: np.ndarray, count: np.ndarray) -> np.ndarray:
    """Return a mean from its total and count; NaN where there was nothing to count."""
    return total / np.where(count > 0, count, np.nan)


def hits(scores: np.ndarray, r2: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the credit, from 0 to 1, for finding the best and for finding the worst."""
    tested = np.isfinite(r2)
    return (
        mean_over(lowest(scores, tested), lowest(-r2, tested)),
        mean_over(highest(scores, tested), highest(-r2, tested)),
    )


def log_ratio(rmse: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Return log(rmse / reference), finite even where either is zero."""
    tiny = np.finfo(float).tiny
    logs = np.log(np.maximum(rmse, tiny)) - np.log(np.maximum(reference, tiny))
    return np.minimum(logs, np.log(MAX_RATIO))


def judge(scores: np.ndarray, r2: np.ndarray, rmse: np.ndarray) -> Outcome:
    """Judge a method's scores by the test results. All three have shape (trials, candidates)."""
    tested = np.isfinite(r2)
    picked, best = lowest(scores, tested), lowest(-r2, tested)
    least_rmse = np.where(tested, rmse, np.inf).min(axis=-1, keepdims=True)
    top_r2 = np.where(tested, r2, -np.inf).max(axis=-1, keepdims=True)
    ours, true = _centred_ranks(scores, tested), _centred_ranks(-r2, tested)
    norm = np.sqrt((ours**2).sum(axis=-1) * (true**2).sum(axis=-1))
    return Outcome(
        *hits(scores, r2),
        log_ratio=mean_over(picked, np.where(best, 0.0, log_ratio(rmse, least_rmse))),
        r2_lost=mean_over(picked, top_r2 - r2),
        rank_correlation=np.nan_to_num(divide((ours * true).sum(axis=-1), norm)),
    )


def _centred_ranks(scores: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """Count the candidates below each, less those above: twice its centred mid-rank."""
    filled = _nan_last(scores)
    ranks = np.zeros(filled.shape)
    for column in range(filled.shape[-1]):
        other = filled[..., [column]]
        ranks += np.where(filled > other, 1, -1) * (tested[..., [column]] & ~_tie(filled, other))
    return ranks * tested


def _nan_last(scores: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(scores), np.inf, scores)


def _tie(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.isclose(a, b, rtol=TIE, atol=0) | np.isclose(b, a, rtol=TIE, atol=0)
