import numpy as np
import pytest
from scipy.stats import ks_2samp

from surrogates.sums import FixedSum


@pytest.mark.parametrize(
    ("bounds", "total"),
    [
        ([(40, 80), (10, 40), (0, 30)], 100),
        ([(0, 1)] * 5, 1),
        ([(0, 1)] * 4, 3.2),
        ([(0.1, 0.3), (50, 99), (0, 40), (5, 5), (0, 2)], 100),
        ([(0, 70), (0, 60)], 100),
    ],
)
def test_parts_are_spread_as_by_rejection(bounds, total):
    bounds, rng = np.array(bounds, dtype=float), np.random.default_rng(0)
    whole = FixedSum(tuple(range(len(bounds))), total)
    parts = whole.spread(rng.random((3000, len(bounds))), bounds)
    drawn = rng.uniform(*bounds.T, (200_000, len(bounds)))
    drawn[:, 1] += total - drawn.sum(axis=1)
    drawn = drawn[(bounds[1, 0] <= drawn[:, 1]) & (drawn[:, 1] <= bounds[1, 1])]
    assert parts.sum(axis=1) == pytest.approx(total)
    assert ks_2samp(parts, drawn).statistic.max() < 0.04


@pytest.mark.parametrize("total", [3.0, 6.0])
def test_a_total_that_leaves_no_room_gives_the_one_blend(total):
    parts = FixedSum((0, 1, 2), total).spread(np.full((2, 3), 0.3), np.array([(1.0, 2.0)] * 3))
    assert parts == pytest.approx(total / 3)
