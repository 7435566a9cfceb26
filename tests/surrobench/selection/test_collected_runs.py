"""Runs as people collect them: designs with centre points, pasted rows, codes and typing errors."""

import numpy as np
import pandas as pd
import pydoe
import pytest

import surrobench
from surrogates import PRS
from surrokit.errors import InputError

QUICK = ["prs", "rbf-tps", "kriging-matern"]
RNG = np.random.default_rng(0)
X = RNG.random((30, 2))
Y = 2.5 + np.sin(2 * X[:, 0]) * X[:, 1] + 0.3 * X[:, 0]


def select(X, y, **options):
    return surrobench.select(X, y, n_jobs=1, **options)


def entry(selection):
    return selection.to_dict()["targets"]["y"]


def changed(y, values):
    y = y.copy()
    y[list(values)] = list(values.values())
    return y


def quadratic(X):
    return 80 + X @ [2, 1, -1.5][: X.shape[1]] - 2 * (X**2).sum(axis=1) - X[:, 0] * X[:, 1]


@pytest.mark.parametrize(
    "design",
    [
        pydoe.ccdesign(2, (0, 5), "r").round(3),
        pydoe.ccdesign(2, (0, 1), "r").round(3),
        pydoe.ccdesign(3, (0, 6), "r"),
        np.tile(pydoe.ccdesign(2, (0, 3), "r"), (2, 1)),
        pydoe.bbdesign(3, 3),
    ],
    ids=["composite", "one centre", "three inputs", "run twice", "Box-Behnken"],
)
def test_a_design_for_a_quadratic_shows_it(design):
    rng = np.random.default_rng(0)
    y = quadratic(design) + rng.normal(0, 0.2, len(design))
    new = rng.uniform(-1, 1, (50, design.shape[1]))
    chosen, plain = (
        select(design, y, models=m, test=(new, quadratic(new)))["y"] for m in (None, "prs")
    )
    assert chosen.beats_mean
    assert plain.winner.rmse < 1
    assert chosen.test.rmse < 1.3 * plain.test.rmse


def test_three_levels_are_said_not_to_show_waves():
    design = pydoe.bbdesign(3, 3)
    assert "cannot show waves" in " ".join(
        entry(select(design, quadratic(design), models="prs"))["notes"]
    )


@pytest.mark.parametrize("digits", [3, 6])
def test_noise_pasted_twice_shows_no_skill(digits):
    noise = np.random.default_rng(1).normal(size=30)
    ranking = select(
        np.vstack([X, X.round(digits)]), np.append(noise, noise.round(digits)), models=QUICK
    )["y"]
    assert not ranking.beats_mean
    assert ranking.winner.q2 < 0.2


def test_test_rows_that_were_trained_on_are_left_out_and_counted():
    test = (X[15:].round(5), Y[15:] + np.repeat([0, 1], [5, 10]))
    found = entry(select(X[:20], Y[:20], models="prs", test=test))
    assert (found["test"]["rows"], found["test"]["repeated"]) == (10, 5)
    assert found["test"]["rmse"] == pytest.approx(1, abs=0.1)
    nothing_new = select(X, Y, models="prs", test=(X, Y))
    assert entry(nothing_new)["test"]["rmse"] is None
    assert "no test figure" in str(nothing_new)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (changed(Y, {3: 9999}), "9999 in row 3,"),
        (changed(Y, {3: -999, 8: -999}), "-999 in rows 3, 8,"),
        (changed(Y, {3: 9999, 8: -999}), "-999 in row 8 and 9999 in row 3"),
        (changed(Y, {3: 1e30}), "1e\\+30 in row 3"),
        (changed(Y * 2000, {5: -999}), "-999 in row 5"),
        (changed(Y + 300, {4: 0}), "0 in row 4"),
        (changed(Y, {1: 4321.5, 2: 4321.5}), "4321.5 in rows 1, 2"),
    ],
)
def test_a_failure_code_stops_with_its_rows_and_the_way_on(y, message):
    with pytest.raises(InputError, match=f"{message}.*nan.*keep="):
        select(X, y, models="prs")
    assert select(X, y, models="prs", keep=[y.min(), y.max()]).best == "prs"


@pytest.mark.parametrize(
    "y",
    [np.maximum(Y - 3, 0), changed(Y * 300, {0: 999}), 10 ** np.linspace(0, 29, 30), np.round(Y)],
)
def test_true_values_are_not_taken_for_codes(y):
    assert select(X, y, models="prs").best == "prs"


@pytest.mark.parametrize("models", [None, "rbf-tps"])
def test_the_answer_leads_with_a_mistyped_row_and_the_error_without_it(models):
    found = entry(select(X, changed(Y, {11: 10 * Y[11]}), models=models))
    clean = select(np.delete(X, 11, axis=0), np.delete(Y, 11), models=found["outlier"]["best"])
    assert found["answer"][0].startswith("Check row 11 first")
    assert found["outlier"]["models"][0]["rmse"] == pytest.approx(clean["y"].winner.rmse)
    assert not any(line.startswith("Use ") for line in found["answer"])


def test_a_steep_response_with_an_idle_input_has_skill():
    steps = np.array([2, 4, 6, 8, 12, 14, 16, 18]) - 10
    design = 10 + np.vstack([np.zeros(3), *(np.outer(steps, axis) for axis in np.eye(3))])
    found = entry(select(design, 6000 / design[:, 0] ** 2 + 6000 / design[:, 1] ** 2))
    assert found["beats_mean"]
    assert "cannot show interactions" in " ".join(found["answer"])


def test_a_few_groups_that_are_plainly_predicted_are_not_denied():
    assert select(X, X @ [1, 2], models="prs", groups=np.arange(30) % 3)["y"].beats_mean


@pytest.mark.parametrize("seed", range(3))
def test_the_pick_is_never_far_behind_the_best(seed):
    points = np.random.default_rng(seed).random((30, 2))
    y = np.where(points[:, 1] > 0.3, 20 + 30 * points[:, 0], 0)
    ranking = select(points, y, models=["rbf-tps", "rbf-smooth", "gp-average"])["y"]
    assert ranking.winner.rmse <= 1.15 * ranking.candidates[0].rmse


def test_a_splitter_that_knows_no_groups_keeps_them_whole():
    groups = np.arange(50) % 10
    points = X[groups] + np.random.default_rng(0).normal(0, 0.05, (50, 2))
    y = np.random.default_rng(1).normal(size=10)[groups]
    method = "sklearn.model_selection:KFold"
    assert select(points, y, models="rbf-tps", groups=groups, method=method)["y"].winner.q2 < 0.3


def test_sweeps_name_the_best_model_for_both_uses():
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(12), 8)
    points = np.column_stack([X[labels], np.tile(np.linspace(0, 1, 8), 12)])
    y = points.sum(axis=1) + rng.normal(0, 0.15, 12)[labels]
    models = {"line": PRS(1), "spline": "rbf-tps"}
    found, grouped = (
        entry(select(points, y, models=models)),
        select(points, y, models=models, groups=labels),
    )
    assert (found["best"], found["sweeps"]["best"], grouped.best) == ("spline", "line", "line")
    assert any("model is spline" in line and "it is line" in line for line in found["answer"])


def test_a_saved_estimator_takes_the_units_of_the_table(tmp_path):
    select(X + 0.1, np.log(X[:, 0] + 0.1), models="prs", log="x1").save(tmp_path / "model")
    estimator = surrobench.load(tmp_path / "model").responses["y"].estimator
    assert estimator.predict([[0.5, 0.5]]) == pytest.approx(np.log(0.5))


def test_masked_values_and_missing_times_are_missing():
    masked = np.ma.array(Y, mask=np.arange(30) == 4)
    times = pd.Series(pd.to_timedelta(changed(Y, {4: np.nan}), "s"), name="y")
    for y in (masked, times):
        selection = select(X, y, models="prs")
        assert entry(selection)["failed_rows"] == [4]
        assert selection.predict(X) == pytest.approx(Y, abs=0.2)
    assert np.isnan(selection.predict(np.ma.array(X[:2], mask=[[0, 1], [0, 0]]))).tolist() == [1, 0]
    with pytest.raises(InputError, match="missing or infinite value in row 4"):
        select({"a": X[:, 0], "t": times}, X[:, 1], models="prs")


@pytest.mark.parametrize("write", ["save", "write_page"])
def test_python_replaces_only_its_own_files_and_keeps_mode_and_link(tmp_path, write):
    write = getattr(select(X, Y, models="prs"), write)
    (tmp_path / "table.csv").write_text("a,b")
    with pytest.raises(InputError, match="it is kept"):
        write(tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text() == "a,b"
    write(tmp_path / "ours")
    (tmp_path / "ours").chmod(0o600)
    (tmp_path / "link").symlink_to("ours")
    write(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "ours").stat().st_mode & 0o777 == 0o600
