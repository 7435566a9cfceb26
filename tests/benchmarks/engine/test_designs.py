import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.designs import MAXIMIN_ROWS, latin_hypercube, seed_from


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
