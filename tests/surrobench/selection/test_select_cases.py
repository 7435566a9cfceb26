"""Small tables that lead a naive comparison astray."""

import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import surrobench
from cvmethods import GroupFolds
from surrobench.selection import plan
from surrogates import RBF
from surrokit.errors import InputError

QUICK = ["prs", "rbf-tps"]


def words(selection):
    return " ".join(str(selection).split())


@pytest.mark.parametrize("shift", [0, 1e-12])
def test_repeated_rows_leave_together_and_are_mentioned(shift):
    selection = surrobench.select([0, 1, 1 + shift, 2, 3, 3], [0, 1, 1.2, 4, 9, 9.1], n_jobs=1)
    ranking = selection["y"]
    assert {each.name for each in ranking.candidates} == set(plan.CANDIDATES)
    for each in ranking.candidates:
        assert each.held_out.predictions[1] == pytest.approx(each.held_out.predictions[2])
    assert ranking.plan.baseline.predictions[1] == pytest.approx((0 + 4 + 9 + 9.1) / 4)
    assert "4 rows share their inputs with another row (rows 1, 2, 4, 5)" in words(selection)
    assert "differ by up to 0.200" in words(selection)
    assert "4 distinct points are few for 1 input" in words(selection)


def test_dense_smooth_points_are_predicted_accurately():
    X = np.random.default_rng(0).random((800, 2))
    y = np.sin(3 * X[:, 0]) + X[:, 1] ** 2
    selection = surrobench.select(X, y, models=["rbf-tps"], n_jobs=1)
    assert selection["y"].winner.q2 > 0.9999


def test_constant_response_names_no_winner():
    selection = surrobench.select(np.arange(8), np.full(8, 0.1))
    assert selection.best is None
    assert selection.predict([2.5, 100]) == pytest.approx([0.1, 0.1])
    entry = json.loads(json.dumps(selection.to_dict(), allow_nan=False))["targets"]["y"]
    assert (entry["best"], entry["baseline"]["q2"]) == (None, None)
    assert "no winner" in words(selection)


def test_constant_inputs_change_nothing():
    x = np.random.default_rng(0).random(30)
    models = [*QUICK, "kriging-matern"]
    alone = surrobench.select(x, np.sin(6 * x), models=models, n_jobs=1)
    X = np.column_stack([x, np.full(30, 2), np.full(30, 5)])
    padded = surrobench.select(X, np.sin(6 * x), models=models, n_jobs=1)
    for first, second in zip(alone["y"].candidates, padded["y"].candidates, strict=True):
        assert (first.name, first.rmse) == (second.name, pytest.approx(second.rmse))
    assert "never vary, so the model knows nothing of their effect: x2, x3" in words(padded)
    assert "one input at a time" not in words(padded)
    assert alone.predict(x[:7]).shape == (7,)


def test_collinear_points_are_served():
    X = np.repeat(np.arange(4.0)[:, None], 2, axis=1)
    selection = surrobench.select(X, [0, 1, 4, 9], models=["rbf-tps"])
    assert selection.predict(X) == pytest.approx([0, 1, 4, 9], abs=1e-8)


def test_a_winner_that_misses_its_own_data_says_so():
    x = np.linspace(0, 1, 30)
    selection = surrobench.select(x, np.sin(6 * x), models={"flat": RBF(shape=1e3)}, n_jobs=1)
    assert np.abs(selection.predict(x) - np.sin(6 * x)).max() > 1e-3
    assert "Fitting flat to all rows gave a warning" in words(selection)


def test_a_failed_run_is_dropped_for_its_response_alone():
    y = {"a": [0, 1, np.nan, 9], "b": [1, 2, 3, 5]}
    selection = surrobench.select([0, 1, 2, 3], y, models=QUICK)
    entries = selection.to_dict()["targets"]
    assert [(each["rows"], each["failed_rows"]) for each in entries.values()] == [(3, [2]), (4, [])]
    assert "a: dropped 1 of 4 runs as failed: row 2" in words(selection)
    assert selection.model.responses["a"].failed_runs.tolist() == [[2]]


def test_three_points_show_no_skill():
    selection = surrobench.select([0, 1, 3], [0, 1, 9], models="prs")
    assert not selection["y"].beats_mean
    assert "no model is recommended" in words(selection)


def test_luck_on_noise_is_seldom_called_skill():
    lucky = claims = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X, y = rng.random((12, 2)), rng.normal(size=12)
        selection = surrobench.select(X, y, models=[*QUICK, "rbf-smooth"], n_jobs=1)
        ranking = selection["y"]
        squares = ranking.residuals**2
        weights = ranking.plan.sample.weights
        variance = np.cov(y, aweights=weights, ddof=0)
        assert ranking.winner.q2 == pytest.approx(
            1 - np.average(squares, weights=weights) / variance
        )
        assert ("Use " in words(selection)) == ranking.beats_mean
        lucky += ranking.winner.rmse < ranking.plan.baseline.rmse
        claims += ranking.beats_mean
    assert claims <= 2 < lucky


def test_one_at_a_time_design_is_called_out():
    steps = np.array([-1, -0.5, 0.5, 1])
    X = 2 + np.vstack([np.zeros(3), *(np.outer(steps, axis) for axis in np.eye(3))])
    selection = surrobench.select(X, X.prod(axis=1), models=QUICK)
    assert selection["y"].winner.q2 > 0.999
    assert "cannot show interactions" in words(selection)


def test_sweeps_are_scored_by_row_and_by_group():
    hulls = np.random.default_rng(0).random((12, 3))
    labels = np.repeat(np.arange(12), 8)
    X = np.column_stack([hulls[labels], np.tile(np.linspace(0, 1, 8), 12)])
    y = np.sin(9 * X[:, :3]).sum(axis=1) + X[:, 3] ** 2
    selection = surrobench.select(X, y, models=["rbf-tps"])
    entry = selection.to_dict()["targets"]["y"]
    assert (entry["sweeps"]["input"], entry["sweeps"]["groups"]) == ("x4", 12)
    assert entry["sweeps"]["rmse"] > 5 * entry["models"][0]["rmse"]
    assert "on held-out groups" in words(selection)

    grouped = surrobench.select(X, y, models=["rbf-tps"], groups=labels)["y"]
    expected = GroupFolds(10).evaluate(RBF("thin_plate"), X, y, groups=labels)
    assert (grouped.winner.rmse, grouped.on_sweeps) == (pytest.approx(expected.rmse), None)


def test_wide_response_brings_log_candidates_and_relative_errors():
    X = np.random.default_rng(0).random((20, 2))
    y = 10 ** (4 * X[:, 0] + 2 * X[:, 1] ** 2)
    selection = surrobench.select(X, y, n_jobs=1)
    by_name = {each.name: each for each in selection["y"].candidates}
    assert set(by_name) == {*plan.CANDIDATES, *plan.LOG_CANDIDATES}
    assert by_name["log-prs"].median_relative_error < 1e-6
    relative = np.abs(by_name["prs"].held_out.predictions - y) / y
    assert by_name["prs"].median_relative_error == pytest.approx(np.median(relative))
    assert "median relative error" in words(selection)
    assert "are not positive" in words(surrobench.select(X, y, models="prs"))


def test_saved_winner_predicts_the_same_in_a_new_process(tmp_path):
    X = np.random.default_rng(0).random((15, 2)) + 1
    selection = surrobench.select(
        X, X[:, 0] ** X[:, 1], models="kriging", log=["x1", "y"], n_jobs=1
    )
    selection.save(tmp_path / "model")
    code = "import surrobench; print(surrobench.load('model').predict([[1.5, 1.25]]).tolist())"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)
    assert json.loads(printed) == selection.predict([[1.5, 1.25]]).tolist()


def test_a_seed_fixes_the_folds_and_leaves_global_state_alone():
    X = np.random.default_rng(0).random((120, 2))
    before = np.random.get_state()  # noqa: NPY002
    first, again, other = (
        surrobench.select(X, np.sin(5 * X).sum(axis=1), models=QUICK, seed=seed).to_dict()
        for seed in (1, 1, 2)
    )
    assert first == again != other
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


def test_a_hundred_thousand_rows_need_no_square_matrix():
    X = np.random.default_rng(0).random((100_000, 2))
    y = 1 + X[:, 0] * X[:, 1]
    tracemalloc.start()
    try:
        selection = surrobench.select(X, y, n_jobs=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 200e6
    assert selection.best == "prs"
    assert set(selection["y"].skipped) == set(plan.CANDIDATES) - {"prs"}
    assert "there are 100,000" in words(selection)
    with pytest.raises(InputError, match="no candidate can serve"):
        surrobench.select(X, y, models="kriging")
