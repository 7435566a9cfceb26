"""Analytic derivatives against finite differences."""

from copy import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose

from surrogates.gp.columns import Columns
from surrogates.gp.kriging_search import KrigingSearch
from surrogates.gp.posterior import Posterior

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


@pytest.mark.parametrize("kernel", ["gaussian", "matern52"])
@mixed_or_not
def test_gp_average_posterior(kernel, factors):
    rng = np.random.default_rng(0)
    posterior = Posterior(
        kernel,
        design(rng, factors, (15,)),
        rng.permutation(np.linspace(0, 1, 15)),
        Columns(factors),
    )
    polynomial = np.full(2, 3)
    x = posterior.prior.means[polynomial] + rng.normal(size=(2, 15 + len(factors)))
    x[:, posterior.prior.slant] *= 1e-3  # this structure's prior pins it
    x[:, posterior.prior.nugget] = -4
    assert_gradient(lambda _, x: posterior.objective(polynomial, x), x)
    posterior.prior = copy(posterior.prior)
    posterior.prior.precisions = 0 * posterior.prior.precisions
    assert_gradient(lambda _, x: posterior.objective(polynomial, x), x + rng.normal(size=x.shape))
