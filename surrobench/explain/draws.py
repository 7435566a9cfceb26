"""Functions that the runs would allow as well as the model does. Their spread is its uncertainty.

A model with a posterior gives them itself. Any other is known only by its held-out error, so its
functions are the model plus random errors of that size. A posterior that predicts badly may be sure
of the wrong inputs, so it too gives way to those, by the share of the variance that it misses.
"""

import numpy as np
from scipy.linalg import lapack, solve_triangular

from surrobench.explain.subject import Subject
from surrogates.arrays import Array, Indices
from surrogates.gp.process import Process, posterior

ANCHORS = 160
BLOCK = 256  # points that are drawn jointly
NEGLIGIBLE = 1e-5  # of the largest variance
WAVES = 8
SLOWEST, FASTEST = 4.0, 24.0  # radians across a range: from one bend to four waves


def plausible_values(subject: Subject, X: Array, count: int, rng: np.random.Generator) -> Array:
    """Return `count` functions at rows `X` of shape (k, m, d), as an array (count, k, m)."""
    processes, drawn = posterior(subject.response.estimator), []
    trusted = count * (1 - min(subject.relative_error, 1.0) ** 2)
    weights = np.cumsum([0, *(each.weight for each in processes)])
    shares = np.diff(np.round(trusted * weights)).astype(int)
    anchors = subject.domain.from_unit(rng.random((ANCHORS, X.shape[-1])))
    for each, share in zip(processes, shares, strict=True):
        if share:
            drawn.append(each.respond(process_values(each, X, anchors, share, rng)))
    errors = random_errors(subject, X.reshape(-1, X.shape[-1]), count - shares.sum(), rng)
    drawn.append(subject.off_by(subject.predict(X), errors.reshape(-1, *X.shape[:2])))
    return np.concatenate(drawn)


def process_values(
    process: Process, X: Array, anchors: Array, count: int, rng: np.random.Generator
) -> Array:
    """Draw a Gaussian process at `X`, shape (k, m, d), in time that grows only linearly with m.

    It is drawn at the anchors Z, and then block by block given those values. With C_ZZ = L L',

        f = mean + W' z + (C_XX - W' W)^(1/2) e,    W = inv(L) C_ZX,

    where all blocks share the normal numbers z, and each has its own e. So the law of each block
    is exact, and the k rows X[:, j] are always in one block. This is the partially independent
    conditional of Quinonero-Candela and Rasmussen (2005).
    """
    covariance = process.covariance(anchors)
    least = NEGLIGIBLE * max(covariance.diagonal().max(), 1e-300)
    root, kept = _root(covariance, least)
    anchors, root, shared = anchors[kept], root[:, kept], rng.normal(size=(count, len(kept)))
    values, step = np.empty((count, *X.shape[:2])), max(BLOCK // len(X), 1)
    for start in range(0, X.shape[1], step):
        rows = X[:, start : start + step].reshape(-1, X.shape[-1])
        joint = process.covariance(np.vstack([anchors, rows]))[:, len(kept) :]
        W = solve_triangular(root, joint[: len(kept)], trans="T")
        rest, _ = _root(joint[len(kept) :] - W.T @ W, least)
        drawn = process.mean(rows) + shared @ W + rng.normal(size=(count, len(rest))) @ rest
        values[:, :, start : start + step] = drawn.reshape(count, len(X), -1)
    return values


def _root(covariance: Array, least: float) -> tuple[Array, Indices]:
    """Return R with R'R = covariance, to within `least`, and the columns where R is triangular."""
    if covariance.diagonal().max() <= least:
        return covariance[:0], np.arange(0)
    factor, order, rank, _ = lapack.dpstrf(covariance, tol=least)
    return np.triu(factor[:rank])[:, np.argsort(order)], order[:rank] - 1


def random_errors(subject: Subject, X: Array, count: int, rng: np.random.Generator) -> Array:
    """Return smooth random functions of about unit mean square at `X`, shape (count, m).

    Nothing says which inputs the model's error depends on, nor how fast it changes. So each
    function has its own frequency and its own few leading inputs, and is a sum of cosines
    (Rahimi and Recht, 2007). Its size varies as an RMSE of that many runs does.
    """
    inputs, runs = X.shape[1], len(subject.response.good_runs)
    weights = rng.dirichlet(np.full(inputs, min(1.0, 1.5 / inputs)), count)
    scales = np.exp(rng.uniform(np.log(SLOWEST), np.log(FASTEST), (count, 1))) * np.sqrt(weights)
    points = subject.domain.to_unit(X).astype(np.float32)
    errors = np.zeros((count, len(X)), dtype=np.float32)
    for _ in range(WAVES):
        frequencies = (scales * rng.normal(size=scales.shape)).astype(np.float32)
        phases = rng.uniform(0, 2 * np.pi, (count, 1)).astype(np.float32)
        errors += np.cos(frequencies @ points.T + phases)
    sizes = np.sqrt(runs / rng.chisquare(runs, (count, 1)))
    return sizes * errors * np.sqrt(2 / WAVES)
