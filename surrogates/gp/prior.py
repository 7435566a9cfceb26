"""The prior of `GPAverage`: which structures it averages, and a normal law for their parameters.

The numbers were tuned on one suite of test functions, and are reported on another.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from surrogates.arrays import Array
from surrogates.gp.columns import Columns
from surrogates.gp.composite import DEGREE, column_pairs
from surrogates.gp.kriging_search import LEVEL_SHARE


@dataclass(frozen=True)
class Structure:
    """A Gaussian process's stationary kernel, and which parts it has beside."""

    kernel: str
    bent_response: bool = False
    bent_inputs: bool = False
    slanted: bool = False
    polynomial: bool = False
    latent: bool = False
    sparse: bool = False


STRUCTURES = (
    Structure("matern52"),
    Structure("gaussian", bent_response=True, bent_inputs=True, latent=True),
    Structure("matern52", bent_response=True, slanted=True, latent=True),
    Structure("exponential", bent_response=True, bent_inputs=True, polynomial=True),
    Structure("gaussian", bent_response=True, bent_inputs=True, polynomial=True),
    Structure("gaussian", bent_response=True, slanted=True, latent=True),
    Structure("gaussian", sparse=True),
)
GENERAL = (0, 1, 2, 3)
RIDGE, SMOOTH_ADDITIVE, SMOOTH_RIDGE, SPARSE = 2, 4, 5, 6
LATENT_SPREAD = 0.5
ABSENT = -30.0  # a log variance that switches a term off


class Prior:
    """The layout, limits and prior of the parameter vector, for each of the `STRUCTURES`.

    In order, it holds each input's log theta; each input's bend; each column's slant; each input's
    log amplitude in the polynomial; the decay of log variance by degree, and the extra log
    variances of linear, square and product terms; the log variance of sparse terms; the log nugget;
    and the response's bend.
    """

    def __init__(self, columns: Columns) -> None:
        m, d = columns.ties.shape
        self.theta, self.bends, self.slant = slice(d), slice(d, 2 * d), slice(2 * d, 2 * d + m)
        amplitudes, self.polynomial = slice(2 * d + m, 3 * d + m), slice(2 * d + m, -2)
        self.sparse = slice(-3, -2)
        self.nugget, self.response_bend = slice(-2, -1), slice(-1, None)
        # Each row: how many parameters, mean, deviation, lower limit, upper limit.
        table = np.array(
            [
                (d, np.log(2 / d), 1.3, -14, 10),
                (d, 0, 1, -6, 6),
                (m, 0, 2, -50, 50),
                (d, -3 - np.log(d), 0.7, ABSENT, 14),
                (1, 1, 0.35, 0, 6),
                (1, 0, 2.5, -10, 10),
                (1, 0, 3, -10, 10),
                (1, -2 - np.log(d), 3, ABSENT, 8),
                (1, 4, 5, -10, 20),
                (1, -12, 5, -28, 10),
                (1, 0, 1.5, -12, 12),
            ]
        )
        mean, deviation, self.lower, self.upper = np.repeat(
            table[:, 1:], table[:, 0].astype(int), axis=0
        ).T
        mean[self.theta] += np.log(LEVEL_SHARE) * columns.is_category
        deviation[self.slant][columns.is_level] = LATENT_SPREAD
        # Length scales share a level, as do amplitudes; an input's relevance raises both.
        shared = np.zeros((len(mean), d + 2))
        shared[self.theta, 0], shared[amplitudes, 1] = 1.5, 4.5
        shared[self.theta, 2:], shared[amplitudes, 2:] = 2.3 * np.eye(d), 2.0 * np.eye(d)
        covariance = np.diag(deviation**2) + shared @ shared.T

        self.means = np.tile(mean, (len(STRUCTURES), 1))
        self.precisions = np.empty((len(STRUCTURES), *covariance.shape))
        for k, structure in enumerate(STRUCTURES):
            pinned = np.zeros(len(mean), dtype=bool)
            pinned[self.response_bend] = not structure.bent_response
            pinned[self.bends] = columns.is_category | (not structure.bent_inputs)
            pinned[self.slant] = ~np.where(columns.is_level, structure.latent, structure.slanted)
            pinned[self.polynomial] = not structure.polynomial
            pinned[self.sparse] = not structure.sparse
            if not structure.polynomial:
                self.means[k, amplitudes] = ABSENT
            kept = np.where(pinned[:, None] | pinned, 1e-6 * np.eye(len(mean)), covariance)
            self.precisions[k] = np.linalg.inv(kept)
        self.log_normalisers = 0.5 * np.linalg.slogdet(self.precisions)[1]
        self.to_log_variances = _term_variance_map(columns)


def _term_variance_map(columns: Columns) -> Array:
    """Return the matrix that takes the polynomial's parameters to each term's log variance."""
    own, numbers, levels = (
        columns.ties,
        columns.ties[~columns.is_level],
        columns.ties[columns.is_level],
    )
    rise = np.append(np.tile(np.arange(DEGREE), len(numbers)), np.zeros(len(levels)))
    singles = np.vstack([numbers.repeat(DEGREE, axis=0), levels])
    additive = np.column_stack([singles, -rise, rise == 0, rise == 1, 0 * rise])
    first, second = column_pairs(columns)
    products = np.hstack([(own[first] + own[second]) / 2, np.tile([0, 0, 0, 1], (len(first), 1))])
    return np.pad(np.vstack([additive, products]), ((0, 0), (0, 1)))


prior_for = lru_cache(maxsize=8)(Prior)
