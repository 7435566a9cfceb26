"""Analytic derivatives against finite differences."""

from copy import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose

from surrogates.gp.columns import Columns
from surrogates.gp.kriging_search import KrigingSearch
from surrogates.gp.posterior import Posterior
from surrogates.gp.prior import SPARSE
from surrogates.gp.sparse import SparseTerms

mixed_or_not = pytest.mark.parametrize("factors", [(-1, -1, -1), (-1, 1, 1, 1, -1)])


def design(rng, factors, shape):
    points = rng.random((*shape, len(factors)))
    if 1 in factors:
        points[..., 1:4] = np.eye(3)[rng.integers(3, size=shape)]
    return points


def assert_gradient(objective, x):
    _, gradient, information = objective(np.arange(len(x)), x)
    for k, step in enumerate(1e-5 * np.eye(x.shape[1])):
        up, down = (objective(np.arange(len(x)), x + sign * step)[0] for sign in (1, -1))
        assert_allclose(gradient[:, k], (up - down) / 2e-5, rtol=1e-4, atol=1e-5)
    assert np.linalg.eigvalsh(information).min() > -1e-9


@pytest.mark.parametrize("kernel", ["gaussian", "matern52"])
@pytest.mark.parametrize("nugget", [0.0, None])
@mixed_or_not
def test_kriging_likelihood(kernel, nugget, factors):
    rng = np.random.default_rng(0)
    search = KrigingSearch(
        kernel, design(rng, factors, (2, 15)), rng.random((2, 15)), nugget, Columns(factors)
    )
    assert_gradient(search.objective, rng.uniform(1, 3, (2, 3 + (nugget is None))))


@pytest.mark.parametrize("structures", [[0, 1, 2, 3, 4, 5], [SPARSE]])
@mixed_or_not
def test_gp_average_posterior(structures, factors):
    rng, structures = np.random.default_rng(0), np.array(structures)
    points, y = design(rng, factors, (15,)), rng.permutation(np.linspace(0, 1, 15))
    points[1] = points[0]  # a replicate, where the exponential kernel has its cusp
    sparse = SparseTerms(rng.integers(3, size=(4, len(factors))), rng.random(4), 0.0, 0.0)
    posterior = Posterior(points, y, Columns(factors), sparse if SPARSE in structures else None)
    prior = posterior.prior = copy(posterior.prior)
    x = prior.means[structures] + 1e-3 * rng.normal(size=prior.means[structures].shape)
    x[:, prior.nugget], x[:, prior.bends], x[:, prior.response_bend] = -4, 0.003, 0.003
    assert_gradient(lambda _, x: posterior.objective(structures, x), x)
    # Without the prior, which pins what a structure lacks, every parameter may move.
    prior.precisions = 0 * prior.precisions
    assert_gradient(lambda _, x: posterior.objective(structures, x), x + rng.normal(size=x.shape))
