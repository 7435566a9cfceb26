"""Sobol indices of a model, with intervals for those of the function that it stands for.

With V the variance of f over the domain, the first-order index of an input is Var E[f | x_i] / V,
and its total index is E Var[f | all but x_i] / V. scipy estimates both (Saltelli and others, 2010)
from two samples A and B, and the samples AB_i, which are A with input i from B. Those also give
the share of all interactions that involve both i and j (Liu and Owen, 2006), as

    T_i + T_j - T_ij = E[(f(AB_i) - f(A)) (f(AB_j) - f(A))] / V.

The model's own indices come from large samples. A small one shows by how much those of other
plausible functions differ (Marrel and others, 2009), and the large ones add their own error.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.stats import qmc, sobol_indices

from surrobench.explain.draws import plausible_values
from surrobench.explain.subject import LEVEL, Subject
from surrogates.arrays import Array

REPLICATES = 8
POINTS = 26_000  # at most, in each replicate
DRAWS, DRAWN_POINTS = 400, 6_500
MANY_RUNS = 1_000  # Beyond this, a covariance is so dear that fewer points are drawn.
MOST_PAIRS, LEAST_PAIR = 4, 0.01
WIDENING = 1.15  # The draws take length scales as known, and so are a little too alike.
RESOLUTION = 0.001
PAIRED = 12  # inputs among which pairs are sought


@dataclass(frozen=True)
class Index:
    """A share of the response's variance, from 0 to 1, and the ends of its 90% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Indices:
    """The `first` and `total` index of each input, largest total first, and the strongest `pairs`.

    A sum whose parts are not all the inputs has an entry too, named like "a + b + c".
    """

    first: dict[str, Index]
    total: dict[str, Index]
    pairs: dict[tuple[str, str], Index]


def estimate(subject: Subject, seed: int = 0) -> Indices:
    """Return the indices over the subject's domain."""
    rng, factors = np.random.default_rng(seed), _factors(subject)
    names, pages = list(factors), len(factors) + 2

    def sample(points: float, least: int) -> Iterator[Array]:
        rows = max(2 ** int(np.log2(max(points / pages, 1))), least)
        return _pages(subject, list(factors.values()), rows, rng)

    # A part overlaps with its sum and with the other parts, so only the whole sum is paired.
    parts = [column for each in subject.space.sums for column in each.columns]
    large, positions = [], []
    for _ in range(REPLICATES):
        done = [(subject.predict(page), page[:, parts]) for page in sample(POINTS, 128)]
        large.append(np.array([[f for f, _ in done]]))
        positions.append(np.array([at for _, at in done[:2]]))

    def statistics(f: Array, at: Array, pairs: list[tuple[int, int]]) -> Array:
        return _statistics(f, dict(zip(parts, np.moveaxis(at, 2, 0), strict=True)), pairs)

    pooled = np.concatenate(large, axis=2), np.concatenate(positions, axis=1)
    order = np.argsort(-statistics(*pooled, [])[0, len(names) :], kind="stable")
    pairs = list(combinations([k for k in order if k not in parts][:PAIRED], 2))
    values = statistics(*pooled, pairs)[0]
    replicates = [statistics(f, at, pairs)[0] for f, at in zip(large, positions, strict=True)]
    standard_errors = np.std(replicates, axis=0, ddof=1) / np.sqrt(REPLICATES)

    affordable = DRAWN_POINTS * min(1, MANY_RUNS / len(subject.response.good_runs)) ** 2
    X = np.array(list(sample(affordable, 32)))
    drawn = statistics(plausible_values(subject, X, DRAWS, rng), X[:2, :, parts], pairs)
    drawn += values - statistics(subject.predict(X)[None], X[:2, :, parts], pairs)
    drawn += standard_errors * rng.standard_t(REPLICATES - 1, drawn.shape)
    low, middle, high = np.quantile(drawn, [0.5 - LEVEL / 2, 0.5, 0.5 + LEVEL / 2], axis=0)
    low, high = (middle + WIDENING * (end - middle) for end in (low, high))

    table = np.array([values, np.minimum(low, values), np.maximum(high, values)]).T.clip(0, 1)
    table[table[:, 1] < RESOLUTION, 1] = 0  # No draw ignores an input altogether, but f may.
    first, total, joint = np.split(table, [len(names), 2 * len(names)])
    first = np.minimum(first, total)  # Only sampling error can put it above.
    strongest = [k for k in np.argsort(-joint[:, 0])[:MOST_PAIRS] if joint[k, 0] >= LEAST_PAIR]
    return Indices(
        {names[k]: Index(*first[k].tolist()) for k in order},
        {names[k]: Index(*total[k].tolist()) for k in order},
        {(names[pairs[k][0]], names[pairs[k][1]]): Index(*joint[k].tolist()) for k in strongest},
    )


def _factors(subject: Subject) -> dict[str, list[int]]:
    """The columns of each input, and of each sum that is not the whole space."""
    names = subject.space.names
    factors = {name: [column] for column, name in enumerate(names)}
    for columns in (list(each.columns) for each in subject.space.sums):
        if len(columns) < len(names):
            factors.setdefault(" + ".join(names[column] for column in columns), columns)
    return factors


def _pages(
    subject: Subject, factors: list[list[int]], rows: int, rng: np.random.Generator
) -> Iterator[Array]:
    """Yield A, B and each AB_i, each of shape (rows, d)."""
    U = qmc.Sobol(2 * len(subject.space.inputs), rng=rng).random(rows)
    A, B = subject.domain.from_unit(U[:, ::2]), subject.domain.from_unit(U[:, 1::2])
    yield from (A, B)
    yield from (subject.moved(A, columns, B[:, columns]) for columns in factors)


def _statistics(values: Array, parts: dict[int, Array], pairs: list[tuple[int, int]]) -> Array:
    """From functions on the pages, shape (s, pages, rows): first, total, then the pairs' shares.

    `parts` holds the values in A and B of each part of a sum. The other parts depend on it, so its
    first-order index comes from neighbours in its order (Gamboa, Gremaud, Klein and Lagnoux, 2022).
    """
    values = values - values[:, :1, :1]
    values /= np.maximum(np.abs(values).max(axis=(1, 2), keepdims=True), 1e-300)
    f_A, f_B, f_AB = values[:, 0], values[:, 1], values[:, 2:].swapaxes(0, 1)
    # scipy squeezes its results, and cannot take a single one.
    twice = np.concatenate([f_AB, f_AB[:1]])
    found = sobol_indices(func={"f_A": f_A, "f_B": f_B, "f_AB": twice}, n=f_A.shape[1])
    shape, variance = (len(values), -1), np.maximum(values[:, :2].var(axis=(1, 2)), 1e-300)
    first, total = found.first_order.reshape(shape), found.total_order.reshape(shape)
    for k, x in parts.items():
        ordered = values[:, :2].reshape(shape)[:, np.argsort(x, axis=None)]
        spread = 0.5 * np.mean(np.diff(ordered) ** 2, axis=1)
        first[:, k] = np.where(total[:, k] > 0, 1 - spread / variance, 0)
        total[:, k] = np.maximum(total[:, k], first[:, k])
    changes = f_AB - f_A
    joint = [np.mean(changes[i] * changes[j], axis=1) / variance for i, j in pairs]
    return np.column_stack([first[:, :-1], total[:, :-1], *joint])
