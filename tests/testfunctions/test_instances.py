import pickle

import numpy as np
import pytest

import testfunctions
from testfunctions import Function, instance


class Watched:
    """A user's function, which keeps the points that it was last asked for."""

    bounds = ((0.1, 0.7), (-3, 1e4), (1e6, 1e6 + 1))

    def __call__(self, X):
        self.seen = X
        return X.sum(axis=1)


def draws(function, rows=500):
    low, high = np.transpose(function.bounds)
    return np.random.default_rng(0).uniform(low, high, (rows, len(low)))


def additive_share(function):
    X = draws(function, 3000)
    unit = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    basis = np.hstack([unit**power for power in range(7)])
    y = function(X)
    return 1 - np.var(y - basis @ np.linalg.lstsq(basis, y)[0]) / np.var(y)


@pytest.mark.parametrize("seed", range(5))
def test_the_function_is_called_well_spread_inside_its_box(seed):
    watched = Watched()
    variant = instance(watched, seed)
    low, high = np.transpose(watched.bounds)
    np.testing.assert_array_equal(variant.bounds, watched.bounds)
    variant(np.vstack([draws(watched), low, high]))
    assert ((low < watched.seen) & (watched.seen < high)).all()
    assert (np.ptp(watched.seen, axis=0) > 0.7 * (high - low)).all()
    variant([low - 1e9, high + 1e9])
    assert ((low <= watched.seen) & (watched.seen <= high)).all()


def test_a_seed_picks_one_variant_in_any_process():
    branin = testfunctions.get("branin")
    X = draws(branin)
    copy = pickle.loads(pickle.dumps(instance(branin, 1)))
    np.testing.assert_array_equal(copy(X), instance(branin, 1)(X))
    assert not np.allclose(copy(X), instance(branin, 2)(X))


@pytest.mark.parametrize("seed", range(5))
def test_a_smooth_function_gains_no_kink(seed):
    variant = instance(Function("plane", "smooth", sum, ((0, 1),) * 3), seed)
    along_a_diagonal = variant(np.linspace([0, 1, 0], [1, 0, 1], 2001))
    assert np.abs(np.diff(along_a_diagonal, 2)).max() < 1e-4  # A kink would give about 1e-3.


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("inputs", [2, 5])
def test_a_sum_of_one_input_terms_is_one_no_longer(inputs, seed):
    waves = Function("waves", "smooth", lambda x: np.sin(4 * x).sum(axis=0), ((-1, 1),) * inputs)
    assert additive_share(waves) > 0.99
    assert additive_share(instance(waves, seed)) < 0.5


@pytest.mark.parametrize("first", ["continuous", "integer"])
def test_integers_and_categories_pass_unchanged(first):
    watched = Watched()
    watched.bounds, watched.kinds = [(0, 9), (1, 5), (0, 2)], (first, "integer", "category")
    X = draws(watched).round()
    variant = instance(watched, 0)
    variant(X)
    assert variant.kinds == watched.kinds
    assert (watched.seen == X).all(axis=0).tolist() == [first == "integer", True, True]


def test_a_table_is_refused():
    with pytest.raises(ValueError, match="table"):
        instance(testfunctions.get("rotor-table"), 0)
