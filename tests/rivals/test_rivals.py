import sys

import numpy as np
import pytest

import surrogates
from benchmarks import registry
from surrokit.errors import InputError
from surrokit.recipes.catalog import RIVALS
from surrokit.recipes.entry import Entry
from surrokit.recipes.recipe import Recipe

pytestmark = pytest.mark.filterwarnings("ignore")

HEAVY = {"rival:botorch": "botorch", "rival:openturns": "openturns", "rival:egobox": "egobox"}


def sample(rows, seed, noise=0.0):
    """Far from unit scales, in the inputs and in the response."""
    rng = np.random.default_rng(seed)
    unit = rng.random((rows, 2))
    y = np.sin(3 * unit[:, 0]) + unit[:, 1] ** 2 + noise * rng.normal(size=rows)
    return unit * [1e-9, 1e4] + [0, 5e4], 1e6 + 1e3 * y


def fitted(name, X, y):
    if library := (HEAVY | {"smt:GPX": "egobox"}).get(name):
        pytest.importorskip(library)
    return Recipe("surrogate", Entry.of(name)).seeded(3).fit(X, y)


@pytest.mark.parametrize("name", [*RIVALS, "smt:GPX"])
def test_a_rival_learns_in_any_units_and_repeats_itself(name):
    (X, y), (X_test, y_test) = sample(40, 0), sample(600, 1)
    model = fitted(name, X, y)
    predictions = model.predict(X_test)
    assert np.sqrt(np.mean((predictions - y_test) ** 2)) < 0.5 * y_test.std()
    np.testing.assert_allclose(fitted(name, X, y).predict(X_test), predictions, rtol=1e-9)
    if surrogates.has_std(model):
        assert model.predict(X_test, return_std=True)[1].mean() < 0.3 * y_test.std()


@pytest.mark.parametrize("name", ["rival:botorch", "rival:smt", "rival:sklearn-gp"])
def test_deviations_are_those_of_a_new_observation(name):
    X_test, y_test = sample(600, 1, noise=0.2)
    low, high = fitted(name, *sample(80, 0, noise=0.2)).predict_interval(X_test, 0.9)
    assert 0.78 < np.mean((low < y_test) & (y_test < high)) < 0.97


def test_smt_declines_large_tables():
    assert surrogates.size_refusal(registry.surrogate("rival:smt"), 100, 10) is None
    with pytest.raises(ValueError, match="too slow"):
        fitted("rival:smt", *sample(500, 0))


@pytest.mark.parametrize("name", HEAVY)
def test_the_missing_extra_is_named(name, monkeypatch):
    for library in ("torch", "openturns", "egobox"):
        monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, RIVALS[name].path.partition(":")[0], raising=False)
    with pytest.raises(InputError, match=r"surrobench\[rivals\]"):
        registry.surrogate(name)


def test_a_misspelt_rival_gets_a_suggestion():
    with pytest.raises(InputError, match="rival:botorch"):
        registry.surrogate("rival:botorh")
