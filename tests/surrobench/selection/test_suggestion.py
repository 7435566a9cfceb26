"""CV-Voronoi sampling."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

import surrobench
from surrobench.suggestion import cv_voronoi
from surrokit.errors import InputError

X = np.random.default_rng(0).random((30, 2))
y = np.sin(3 * X).sum(axis=1)


def suggest(X=X, y=y, runs=3, **options):
    return surrobench.suggest(X, y, runs, models="rbf-tps", n_jobs=1, **options)


def test_cells_are_visited_by_error_at_their_far_ends():
    samples = np.array([[0.0], [2], [8], [9]])
    points = cv_voronoi(samples, np.array([2.0, 3, 0, 1]), np.array([[0, 12]]), 3, seed=0)
    assert points.ravel() == pytest.approx([5, 1, 12], abs=0.01)


def test_the_first_run_lies_in_the_cell_of_the_largest_held_out_error():
    spiked = y + 5 * (np.arange(30) == 7)
    residuals = surrobench.select(X, spiked, models="rbf-tps")["y"].residuals
    span = np.ptp(X, axis=0)
    point = suggest(y=spiked, runs=1).to_numpy()
    assert cdist(point / span, X / span).argmin() == np.abs(residuals).argmax()


@settings(max_examples=5)
@given(st.integers(0, 99), st.sampled_from([1, 2, 14]))
def test_runs_keep_within_bounds_and_away_from_failures_and_each_other(seed, inputs):
    rng = np.random.default_rng(seed)
    samples, errors = rng.random((12, inputs)), rng.random(12)
    failed = np.arange(12) < 4
    errors[failed] = np.nan
    points = cv_voronoi(samples, errors, np.tile([0.0, 1], (inputs, 1)), 20, seed)
    assert ((points >= 0) & (points <= 1)).all()
    assert not failed[cdist(points, samples).argmin(axis=1)].any()
    assert pdist(points).min() > 0


def test_a_constant_response_fills_the_gaps():
    points = suggest([0, 1, 2, 10], np.ones(4), runs=1)
    assert points["x1"][0] == pytest.approx(6, abs=0.01)


def test_a_seed_fixes_the_runs_and_units_only_scale_them():
    first = suggest(seed=1)
    assert first.equals(suggest(seed=1))
    assert not first.equals(suggest(seed=2))
    assert suggest(X * [1e3, 1] + 5, seed=1).to_numpy() == pytest.approx(first * [1e3, 1] + 5)


def test_named_bounds_logs_and_constant_inputs():
    frame = pd.DataFrame({"rate": 10 ** (6 * X[:, 0]), "gap": X[:, 1], "fixed": 2.0})
    points = suggest(frame, runs=10, log="rate", bounds={"gap": (0.5, 0.5)})
    assert list(points) == list(frame)
    assert (points[["gap", "fixed"]] == [0.5, 2]).all(axis=None)
    assert 1 < points["rate"].min() < 1e3 < points["rate"].max() < 1e6


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"runs": 0}, "1 to 1,000"),
        ({"runs": 1_001}, "1 to 1,000"),
        ({"bounds": [0, 1]}, "shape"),
        ({"bounds": {"x3": (0, 1)}}, "unknown input"),
        ({"bounds": {"x1": (1, 0)}}, "lower first"),
        ({"bounds": {"x1": (0, 1)}, "log": "x1"}, "positive lower bound"),
        ({"bounds": [[0.5, 0.5]] * 2}, "room for only 1"),
        ({"bounds": {"x1": (2, 3)}, "y": np.where(X[:, 0] > 0.5, np.nan, y)}, "failed"),
    ],
)
def test_bad_input_names_its_cause(changes, message):
    with pytest.raises(InputError, match=message):
        suggest(**changes)
