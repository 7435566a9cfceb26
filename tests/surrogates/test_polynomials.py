"""Sparse chaos against its definitions and OpenTURNS, and the formulas of both polynomials."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import eval_legendre

import testfunctions
from surrogates import PCE, PRS
from surrogates.polynomial.legendre import candidates, products
from surrogates.polynomial.pursuit import forward_path


def evaluate(terms, X):
    return sum(coefficient * np.prod(X**exponents, axis=1) for coefficient, exponents in terms)


@pytest.mark.parametrize("model", [PRS(0), PRS(), PRS(3), PCE(0), PCE(5)], ids=repr)
@given(seed=st.integers(0, 99))
def test_terms_add_up_to_the_prediction(model, seed):
    rng = np.random.default_rng(seed)
    U = np.column_stack([rng.random((60, 2)), np.ones(60), np.eye(3)[rng.integers(3, size=60)]])
    X, y = U * [30, 0.01, 7, 1, 1, 1] + [5, -0.02, 0, 0, 0, 0], np.exp(U[:, 0] * U[:, 3] + U[:, 1])
    terms = model.fit(X[:40], y[:40]).terms()
    assert terms[0][1] == (0,) * 6
    assert len({exponents for _, exponents in terms}) == len(terms)
    assert_allclose(evaluate(terms, X), model.predict(X), rtol=1e-7)


@given(
    highest=st.lists(st.integers(0, 4), max_size=4),
    degree=st.integers(0, 6),
    limit=st.integers(4, 99),
)
def test_candidates_are_the_simplest_whole_shells(highest, degree, limit):
    every = [a for a in product(*(range(h + 1) for h in highest)) if 0 < sum(a) <= degree]
    norms = np.array([sum(k**0.75 for k in a) for a in every]).round(9)
    ranks = {a: np.sum(norms <= norm) for a, norm in zip(every, norms, strict=True)}
    offered = candidates(tuple(highest), degree, limit)
    found = list(map(tuple, offered.degrees.tolist()))
    assert sorted(found) == [a for a in every if ranks[a] <= limit]
    assert_allclose(offered.costs, np.log([ranks[a] for a in found]))


def test_the_path_is_that_of_refitting_with_every_candidate():
    rng = np.random.default_rng(0)
    X, offered = rng.random((20, 2)), candidates((4, 4), 4, 99)
    y, terms = np.sin(4 * X[:, 0]) * X[:, 1], products(X, offered.factors)
    degrees = offered.degrees[:, None]
    assert_allclose(terms, (eval_legendre(degrees, 2 * X - 1) * (2 * degrees + 1) ** 0.5).prod(2))

    def design(kept):
        return np.column_stack([np.ones(20), *terms[kept]])

    def score(kept):
        rss = np.linalg.lstsq(design(kept), y)[1][0]
        return (20 - len(kept)) / 2 * np.log(rss) + offered.costs[kept[-1]]

    taken = []
    for term, error in forward_path(terms, offered.costs, y):
        assert term == min(set(range(14)) - set(taken), key=lambda k: score([*taken, k]))
        taken.append(term)
        F = design(taken)
        misses = [
            y[i] - F[i] @ np.linalg.lstsq(np.delete(F, i, 0), np.delete(y, i))[0] for i in range(20)
        ]
        correction = 20 / (20 - F.shape[1]) * (1 + np.trace(np.linalg.inv(F.T @ F)))
        assert error == pytest.approx(np.mean(np.square(misses)) * correction, rel=1e-6)
    assert len(taken) == 14


def test_a_sparse_polynomial_is_recovered_from_fewer_rows_than_candidates():
    X = np.random.default_rng(0).uniform(-1, 1, (200, 20))
    terms = PCE().fit(X, 3 + (X[:, 1:] * X[:, :-1]).sum(axis=1)).terms()
    assert_allclose([c for c, _ in terms if abs(c) > 1e-9], [3] + [1] * 19)


def test_levels_get_no_powers_and_noise_few_terms():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.random(60), np.eye(4)[rng.integers(4, size=60)]])
    y = X[:, 0] ** 2 * X[:, 1] + X[:, 1:] @ [1, 5, 2, 0]
    fitted = PCE().fit(X[:40], y[:40])
    assert_allclose(fitted.predict(X), y, atol=1e-9)
    assert max(sum(exponents[1:]) for _, exponents in fitted.terms()) == 1
    fits = [PCE().fit(rng.random((40, 5)), rng.normal(size=40)) for _ in range(20)]
    assert np.mean([len(fit.solution_.coefficients) for fit in fits]) < 2


@pytest.mark.parametrize("name", ["ishigami", "borehole", "friedman"])
def test_pce_agrees_with_openturns(name):
    ot = pytest.importorskip("openturns")
    from benchmarks.rivals.sparse_chaos import SparseChaos

    f = testfunctions.get(name)
    low, high = np.transpose(f.bounds)
    X, new = np.split(np.random.default_rng(0).uniform(low, high, (600, len(low))), [100])
    ours = PCE(bounds=f.bounds).fit(X, f(X))
    theirs = SparseChaos(f.bounds).fit(X, f(X))
    assert np.std(ours.predict(new) - f(new)) < 2 * np.std(theirs.predict(new) - f(new))

    # Given our terms, it finds our coefficients.
    law = ot.JointDistribution([ot.Uniform(*pair) for pair in f.bounds])
    basis = ot.OrthogonalProductPolynomialFactory([ot.LegendreFactory()] * len(low))
    position = basis.getEnumerateFunction().inverse
    kept = [0, *map(position, ours.solution_.degrees.astype(int).tolist())]
    fit = ot.LeastSquaresExpansion(X, f(X)[:, None], law, basis, max(kept) + 1)
    fit.setActiveFunctions(kept)
    fit.run()
    assert_allclose(np.ravel(fit.getResult().getMetaModel()(new)), ours.predict(new), rtol=1e-7)
