import numpy as np
import pytest
from scipy.stats import binomtest

from benchmarks.analysis.intervals import BootstrappedMeans, bootstrap_sums, percentile, wilson

BOTH = np.array([0, 1])


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (3, 10), (10, 10), (1, 1), (64, 120)])
def test_wilson_agrees_with_scipy(hits, trials):
    expected = binomtest(hits, trials).proportion_ci(method="wilson")
    interval = wilson(hits / trials, trials)
    assert (interval.low, interval.high) == pytest.approx(tuple(expected), abs=1e-11)


@pytest.mark.parametrize("count", [3, 400])
def test_replicates_have_the_unbiased_variance_of_a_sum(count):
    values = np.random.default_rng(1).normal(size=count)
    sums = bootstrap_sums(values, seed=0)
    assert sums[0] == pytest.approx(values.sum())
    assert sums[1:].var() == pytest.approx(count * values.var(ddof=1), rel=0.1)


def test_differences_between_cells_add_no_width():
    means = BootstrappedMeans(np.repeat([0.0, 1.0], 10), np.array([10, 10]))
    assert vars(percentile(means.over(BOTH))) == {"value": 0.5, "low": 0.5, "high": 0.5}


def test_columns_are_resampled_together():
    noisy = np.random.default_rng(2).normal(size=20)
    means = BootstrappedMeans(np.column_stack([noisy + 1, noisy]), np.array([10, 10])).over(BOTH)
    assert means[:, 0].std() > 0.1
    assert means[:, 0] - means[:, 1] == pytest.approx(1)


def test_a_cell_of_one_trial_gives_no_interval():
    interval = percentile(BootstrappedMeans(np.arange(6.0), np.array([5, 1])).over(BOTH))
    assert interval.value == 2.5
    assert np.isnan(interval.low)
    assert not interval.excludes(0)


def test_missing_values_are_left_out():
    values = np.array([1, np.nan, 3] * 5)
    assert BootstrappedMeans(values, np.array([15])).over(BOTH[:1])[0] == 2


def test_intervals_cover_a_known_difference_95_times_in_100():
    hits = np.random.default_rng(3).random((2, 120, 400)) < np.array([0.6, 0.5])[:, None, None]
    means = BootstrappedMeans(1.0 * hits[0] - hits[1], np.full(12, 10)).over(np.arange(12))
    covered = np.mean([not percentile(column).excludes(0.1) for column in means.T])
    assert 0.92 < covered < 0.98
