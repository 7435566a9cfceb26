"""Choosing a few of many terms, by forward selection (orthogonal least squares).

With k terms on n rows, a step takes the term that most lowers (n - k)/2 log RSS plus a multiple of
the term's cost, so a complicated term must explain more than a simple one. The path is cut where
the corrected leave-one-out error of Blatman and Sudret (2011) is least:

    mean((r_i / (1 - h_i))^2) * n / (n - k - 1) * (1 + tr inv(F'F))

Here r are the residuals, h the leverages, and F the n x (k + 1) terms. That error does not know
that the terms were picked from many, so it is charged for their costs too.
"""

from collections.abc import Iterator

import numpy as np

from surrogates.arrays import Array, Indices

MAX_TERMS = 300
MAX_SHARE = 0.8  # of the rows
STEP_COST = 3.0
PATH_COST = 0.5
PATIENCE = 12
DEPENDENT = 1e-9  # the share of a term's square that must be new
EXACT = 1e-22  # the share of the responses' variance that is rounding
LEAST_T_SQUARED = 2.0  # Akaike's price of a term


def pursue(terms: Array, costs: Array, y: Array) -> Indices:
    """Return which `terms`, shape (p, n), to keep beside a constant. `costs` are in nats."""
    rows, paid = len(y), 0.0
    if rows < 3 or np.ptp(y) == 0:
        return np.zeros(0, dtype=np.intp)
    y = (y - y.mean()) / np.ptp(y)
    chosen: list[int] = []
    length, least = 0, rows / 2 * np.log(y.var() * (1 + 1 / rows) / (1 - 1 / rows) ** 3)
    for count, (term, error) in enumerate(forward_path(terms, STEP_COST * costs, y), 1):
        chosen.append(term)
        paid += max(costs[term] - np.log(count), 0.0)  # Their order need not be named.
        score = rows / 2 * np.log(error + 1e-300) + PATH_COST * paid
        if score < least:
            length, least = count, score
        elif count - length > PATIENCE + count / 4:
            break
    kept = np.array(chosen[:length], dtype=np.intp)
    return np.sort(kept[_needed(terms[kept], y)])


def forward_path(terms: Array, costs: Array, y: Array) -> Iterator[tuple[int, float]]:
    """Yield each term as it is taken, and the corrected leave-one-out error of the fit so far."""
    rows = len(y)
    most = min(MAX_TERMS, len(terms), int(MAX_SHARE * (rows - 1)))
    # The rows of `basis` are orthonormal, and are those of `to_basis` times the terms taken.
    basis, to_basis = np.full((most + 1, rows), rows**-0.5), np.eye(most + 1) * rows**-0.5
    leverages, trace = np.full(rows, 1 / rows), 1 / rows
    residuals, squares = y - y.mean(), np.vecdot(terms, terms)
    # Of each candidate: the square of its part outside the basis, and its product with r.
    new, overlaps = squares - rows * terms.mean(axis=1) ** 2, terms @ residuals
    floor = EXACT * (residuals @ residuals)
    for k in range(1, most + 1):
        usable, rss = new > DEPENDENT * squares, residuals @ residuals
        if rss <= floor or not usable.any():
            return
        left = np.maximum(1 - overlaps**2 / np.where(usable, new * rss, np.inf), 1e-12)
        scores = np.where(usable, (rows - k) / 2 * np.log(left) + costs, np.inf)
        best = int(np.argmax(scores <= scores.min() + 1e-6))  # Rounding must not break a tie.
        along = basis[:k] @ terms[best]
        direction = terms[best] - along @ basis[:k]
        direction -= (basis[:k] @ direction) @ basis[:k]
        norm = np.sqrt(direction @ direction)
        basis[k] = direction / norm
        to_basis[k, :k], to_basis[k, k] = -along @ to_basis[:k, :k] / norm, 1 / norm
        step, shared = basis[k] @ residuals, terms @ basis[k]
        residuals -= step * basis[k]
        overlaps -= step * shared
        new -= shared**2
        leverages += basis[k] ** 2
        trace += to_basis[k] @ to_basis[k]
        held_out = residuals / np.maximum(1 - leverages, 1e-10)
        yield best, held_out @ held_out / (rows - k - 1) * (1 + trace)


def _needed(terms: Array, y: Array) -> Indices:
    """Drop, weakest first, the terms that later ones made needless. `y` has mean 0."""
    basis, triangle = np.linalg.qr(terms.T - terms.mean(axis=1))
    root, projection = np.linalg.inv(triangle), y @ basis
    coefficients, covariance = root @ projection, root @ root.T
    residuals = y - basis @ projection
    variance = max(residuals @ residuals / (len(y) - len(terms) - 1), EXACT * (y @ y))
    kept = np.arange(len(terms))
    while len(kept):
        gains = coefficients[kept] ** 2 / covariance[kept, kept]
        if gains.min() >= LEAST_T_SQUARED * variance:
            break
        weakest = kept[gains.argmin()]
        slopes = covariance[weakest] / covariance[weakest, weakest]
        coefficients -= slopes * coefficients[weakest]
        covariance -= np.outer(slopes, covariance[weakest])
        kept = kept[kept != weakest]
    return kept
