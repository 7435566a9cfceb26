from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import qmc

from benchmarks.designs import DESIGNS, MAXIMIN_ROWS, latin_hypercube, seed_from
from benchmarks.listing import sections
from benchmarks.metrics import METRICS
from benchmarks.sequential import SEQUENTIAL_DESIGNS


@given(st.integers(1, 6), st.integers(1, 40) | st.just(MAXIMIN_ROWS + 1), st.integers(0, 2**32))
def test_each_stratum_of_each_input_holds_one_point(inputs, rows, seed):
    X = latin_hypercube([(-3, 5)] * inputs, rows, seed)
    strata = np.sort(np.floor((X + 3) / 8 * rows), axis=0)
    assert (strata == np.arange(rows)[:, None]).all()


def test_a_seed_fixes_the_design_and_leaves_the_global_generator_alone():
    before = np.random.get_state()  # noqa: NPY002
    first, again, other = (latin_hypercube([(0, 1)] * 2, 10, seed) for seed in (1, 1, 2))
    assert (first == again).all()
    assert not np.isin(first, other).any()
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


def test_seeds_tell_names_apart():
    assert len({seed_from("a", 1, 11), seed_from("a", 11, 1), seed_from("a1", 11)}) == 3


@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.parametrize("rows", [15, 64])
def test_every_design_is_seeded_and_keeps_to_its_box_and_rows(name, rows):
    bounds = np.array([(0.1, 0.3), (-5, 5), (100, 200)])
    X = DESIGNS[name](bounds, rows, 1)
    assert X.shape[1] == 3
    assert len(np.unique(X, axis=0)) == len(X) <= rows
    assert ((bounds[:, 0] <= X) & (bounds[:, 1] >= X)).all()
    np.testing.assert_array_equal(X, DESIGNS[name](bounds, rows, 1))


def test_the_classical_designs_are_the_textbooks():
    cube = [(-1, 1)] * 3
    for name, at_their_bounds in [
        ("composite", {0: 1, 1: 6, 3: 8}),
        ("box-behnken", {0: 1, 2: 12}),
    ]:
        assert Counter(np.abs(DESIGNS[name](cube, 20, 0)).sum(axis=1)) == at_their_bounds
    grid = DESIGNS["factorial"](cube, 47, 0)
    assert (len(grid), sorted(len(set(column)) for column in grid.T)) == (36, [3, 3, 4])


def test_the_even_designs_are_more_even_than_the_plain_ones():
    found = {name: qmc.discrepancy(DESIGNS[name]([(0, 1)] * 4, 64, 0)) for name in DESIGNS}
    assert max(found["optimised-lhs"], found["sobol"]) < found["lhs"] < found["random"]


def test_every_design_and_main_metric_is_listed():
    assert list(sections()["Designs"]) == [*DESIGNS, *SEQUENTIAL_DESIGNS]
    assert set(sections()["Metrics"]) == {name for name in METRICS if not name[-2:].isdigit()}
