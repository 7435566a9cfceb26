"""The rules of a fair comparison, and the forms that the data may take."""

import os
import threading
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import qmc
from sklearn import model_selection
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline

import surrobench
from cvmethods import HeldOutScore, KFold, LeaveOneOut, MoveOneAway, Reference
from surrobench.selection import plan, scoring
from surrobench.selection.pattern import examine
from surrobench.selection.ranking import clearly_worse, standing
from surrogates import PRS, RBF, Kriging, Space
from surrokit.errors import InputError

SPACE = Space.from_bounds([(0, 1)] * 3)
QUICK = ["prs", "rbf-tps"]
X = qmc.Halton(2, rng=0).random(24) + 1  # no two rows are near enough to form a cluster
y = np.sin(4 * X[:, 0]) + X[:, 1] ** 2 + 1


class Faulty(RegressorMixin, BaseEstimator):
    """A good model, but for one fault."""

    def __init__(self, fault=None):
        self.fault = fault

    def fit(self, X, y):
        print("fitting")
        if self.fault == "raise" or (self.fault == "all rows" and len(X) == 24):
            raise RuntimeError("out of order")
        self.model_ = RBF().fit(X, y)
        return self

    def predict(self, X):
        values = self.model_.predict(X)
        faults = {"nan": values * np.nan, "shape": np.tile(values, 2), "huge": values * 1e200}
        return faults.get(self.fault, values)


def errors(selection):
    return {each.name: each.rmse for each in selection["y"].candidates}


def test_errors_are_pooled_over_shared_folds_and_the_winner_is_refitted():
    folds = model_selection.KFold(5)
    models = {"line": LinearRegression(), "spline": RBF("thin_plate")}
    selection = surrobench.select(X, y, models=models, method=folds)
    for name, model in models.items():
        residuals = y - model_selection.cross_val_predict(model, X, y, cv=folds)
        assert errors(selection)[name] == pytest.approx(np.sqrt(np.mean(residuals**2)))
    assert selection.best == "spline"
    assert selection.predict(X) == pytest.approx(y)


@pytest.mark.parametrize(
    ("rows", "folds"), [(100, "leave-one-out"), (101, "10-fold"), (2_000, "5-fold")]
)
def test_default_method_follows_the_size(rows, folds):
    x = np.linspace(0, 1, rows)
    assert folds in str(surrobench.select(x, np.cos(x), models="prs"))


@pytest.mark.parametrize("method", ["kfold", "block", "forward", "bootstrap", "monte-carlo"])
def test_held_out_methods_by_name(method, tmp_path):
    selection = surrobench.select(X, y, models=QUICK, method=method, n_jobs=1)
    entry = selection.to_dict()["targets"]["y"]
    assert entry["method"] == entry["errors_from"] == method
    assert np.isfinite(selection["y"].residuals[entry["worst_rows"]]).all()


@pytest.mark.parametrize(("loss", "scale"), [("absolute", 1), ("relative", y)])
def test_other_losses_rank(loss, scale):
    selection = surrobench.select(X, y, models=QUICK, loss=loss)
    ranking = selection["y"]
    assert ranking.winner.score == pytest.approx(np.mean(np.abs(ranking.residuals / scale)))
    assert f"mean {loss} error" in str(selection)


@pytest.mark.parametrize(
    ("name", "method"), [("moa", MoveOneAway()), ("loo-frozen", LeaveOneOut(retune=False))]
)
def test_errors_come_from_unseen_rows_whatever_ranks(name, method):
    models = {"prs": PRS(), "kriging": Kriging()}
    selection = surrobench.select(X, y, models=models, method=name, n_jobs=1)
    for each in selection["y"].candidates:
        assert each.score == pytest.approx(method.evaluate(models[each.name], X, y).score)
        assert each.rmse == pytest.approx(LeaveOneOut().evaluate(models[each.name], X, y).rmse)
    assert "not a prediction error" in str(selection)


def test_reference_gives_probabilities_beside_held_out_errors():
    models = {"prs": PRS(), "spline": RBF("thin_plate")}
    selection = surrobench.select(X, y, models=models | {"bad": Faulty("nan")}, method="reference")
    expected = Reference().compare(models, X, y)
    for each in selection["y"].candidates:
        assert each.score == pytest.approx(expected[each.name].score)
        assert each.probability_best == pytest.approx(expected[each.name].probability_best)
    assert errors(selection) == errors(surrobench.select(X, y, models=models))
    assert "probability best" in str(selection)


@pytest.mark.parametrize("judge", ["gp-average", "log-gp-average"])
def test_reference_never_judges_itself(judge):
    selection = surrobench.select(X[:6], y[:6], models=["prs", judge], method="reference", n_jobs=1)
    entry = selection.to_dict()["targets"]["y"]
    assert entry["method"] == "loo"
    assert [m["score"] for m in entry["models"]] == pytest.approx(
        [m["rmse"] ** 2 for m in entry["models"]]
    )
    assert any("leak-free" in line and line.endswith("--models prs") for line in entry["answer"])


def test_the_test_set_scores_the_winner_and_plays_no_other_part():
    points = np.array([[1.5, 1.5], [1.4, 1.6], [1.5, 3], [1.2, 1.2]])
    actual = np.array([3.0, 2.0, 9.0, np.nan])
    selection = surrobench.select(X, y, models=QUICK, test=(points, actual))
    assert errors(selection) == errors(surrobench.select(X, y, models=QUICK))
    test = selection.to_dict()["targets"]["y"]["test"]
    squares = (selection.predict(points) - actual)[:3] ** 2
    assert (test["rows"], test["outside"]) == (3, 1)
    assert test["rmse"] == pytest.approx(np.sqrt(squares.mean()))
    assert test["rmse_inside"] == pytest.approx(np.sqrt(squares[:2].mean()))


def test_frames_go_by_name_and_each_response_is_ranked_alone():
    inputs = pd.DataFrame(X, columns=["gap", "load"])
    responses = pd.DataFrame({"mass": X.prod(axis=1), "stress": y})
    test = (inputs[["load", "gap"]], responses[["stress", "mass"]])
    selection = surrobench.select(inputs, responses, models=QUICK, test=test)
    assert [selection[name].best for name in responses] == QUICK
    assert selection["stress"].test.repeated == 24
    assert selection.predict(test[0]) == pytest.approx(responses.to_numpy())
    with pytest.raises(InputError, match="name the response"):
        _ = selection.best


def test_logarithms_make_a_power_law_exact():
    law = X[:, 0] ** 2.5 / X[:, 1]
    selection = surrobench.select(X, law, models="prs", log=["x1", "x2", "y"])
    assert selection.best == "log-prs"
    assert selection.predict([[4, 2]]) == pytest.approx([16])


@pytest.mark.parametrize("fault", ["raise", "nan", "shape", "huge", "all rows"])
@pytest.mark.parametrize("method", ["loo", "moa"])
def test_a_failing_candidate_is_skipped(fault, method, capsys):
    models = {"bad": Faulty(fault), "prs": "prs"}
    selection = surrobench.select(X, y, models=models, method=method, n_jobs=1)
    assert (list(errors(selection)), list(selection["y"].skipped)) == (["prs"], ["bad"])
    assert "Skipped bad" in str(selection)
    assert capsys.readouterr().out == ""


def test_the_favourite_is_kept_unless_clearly_beaten(monkeypatch):
    monkeypatch.setattr(plan, "FAVOURITE", "liked")
    noisy = X[:, 0] + np.random.default_rng(1).normal(0, 0.1, 24)
    models = {"liked": Ridge(0.2), "line": LinearRegression()}
    kept = surrobench.select(X, noisy, models=models, n_jobs=1)
    assert (kept.best, kept["y"].candidates[0].name) == ("liked", "line")
    assert "Another model scored lower" in str(kept)
    assert surrobench.select(X, y, models={"liked": Ridge(), "rbf": "rbf-tps"}).best == "rbf"


@pytest.mark.parametrize(
    "method",
    [
        model_selection.KFold(4, shuffle=True),
        model_selection.ShuffleSplit(4, random_state=np.random.RandomState(0)),
        KFold(4, random_state=None),
    ],
)
def test_a_splitter_without_a_seed_still_gives_all_the_same_folds(method):
    selection = surrobench.select(X, y, models={"a": PRS(0), "b": PRS(0)}, method=method)
    assert set(errors(selection).values()) == {selection["y"].plan.baseline.rmse}


def test_a_plug_in_that_crashes_or_prints_harms_no_other(tmp_path, capfd):
    file = tmp_path / "mine.py"
    file.write_text(
        "import os\nfrom sklearn.linear_model import Ridge\n"
        "class Dies(Ridge):\n def fit(self, X, y): os._exit(1)\n"
        "class Loud(Ridge):\n def fit(self, X, y): print(1, flush=True); super().fit(X, y)\n"
    )
    models = {"dies": f"{file}:Dies", "loud": f"{file}:Loud", "prs": "prs"}
    selection = surrobench.select(X, y, models=models, n_jobs=2)
    assert errors(selection)["loud"] == pytest.approx(LeaveOneOut().evaluate(Ridge(), X, y).rmse)
    assert "Skipped dies: it ended its worker process" in str(selection)
    assert capfd.readouterr().out == ""


def test_a_candidate_that_hangs_is_skipped_by_the_time_limit():
    class Hangs(Ridge):
        def fit(self, X, y):
            time.sleep(600)

    selection = surrobench.select(X, y, models=[Hangs(), "prs"], timeout=2, n_jobs=1)
    assert (selection.best, selection["y"].skipped) == (
        "prs",
        {"Hangs": "it passed the time limit of 2 s"},
    )


def test_a_seed_reaches_the_steps_of_a_pipeline():
    pipeline = make_pipeline(RBFSampler(), Ridge())
    first, again, other = (
        errors(surrobench.select(X, y, models=pipeline, seed=s, n_jobs=1)) for s in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("name", ["e-ahf", "weighted-average", "best-of"])
def test_the_ensembles_can_be_saved(name, tmp_path):
    selection = surrobench.select(X[:8], y[:8], models=name, method=KFold(2), n_jobs=1)
    selection.save(tmp_path / "model")
    assert surrobench.load(tmp_path / "model").predict(X).tolist() == selection.predict(X).tolist()


def test_a_model_that_cannot_be_sent_to_workers_runs_in_this_process(monkeypatch):
    lock = threading.Lock()

    class Locking(Ridge):
        def predict(self, X):
            with lock:
                return super().predict(X)

    monkeypatch.setattr(scoring, "SECONDS_WORTH_WORKERS", 0)
    selection = surrobench.select(X, y, models={"mine": Locking()}, n_jobs=2)
    assert errors(selection)["mine"] == pytest.approx(LeaveOneOut().evaluate(Ridge(), X, y).rmse)


def test_dicts_go_by_name_and_a_copy_of_the_response_is_pointed_out():
    selection = surrobench.select({"gap": X[:, 0], "kelvin": y + 273}, y, models="prs")
    assert "y is a straight line in kelvin" in selection.notes[0]
    assert selection.predict({"Kelvin": [275, 276], "gap": 1.5}) == pytest.approx([2, 3])


def test_objects_of_one_class_get_distinct_names():
    selection = surrobench.select(X, y, models=[PRS(1), PRS(3), RBF(), "prs"])
    assert set(errors(selection)) == {"PRS-1", "PRS-2", "RBF", "prs"}


def test_workers_start_only_for_slow_refits_and_change_nothing(monkeypatch):
    class Witness(LinearRegression):
        def predict(self, X):
            return np.full(len(X), float(os.getpid()))

    quick = surrobench.select(X, y, models=[Witness()], method=KFold(4), n_jobs=2)
    assert os.getpid() in quick["y"].winner.held_out.predictions
    monkeypatch.setattr(scoring, "SECONDS_WORTH_WORKERS", 0)
    models = {"kriging": "kriging", "witness": Witness()}
    alone, shared = (
        surrobench.select(X, y, models=models, method=KFold(4), n_jobs=jobs) for jobs in (1, 2)
    )
    assert errors(alone)["kriging"] == pytest.approx(errors(shared)["kriging"], rel=1e-6)
    assert os.getpid() in alone["y"].candidates[1].held_out.predictions
    assert os.getpid() not in shared["y"].candidates[1].held_out.predictions


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"y": y[:5]}, "24 rows and y has 5"),
        ({"X": X[:2], "y": y[:2]}, "too few rows"),
        ({"X": np.ones((24, 501))}, "limit is 500 inputs"),
        ({"X": X * 0}, "has it at 1"),
        ({"y": y * np.nan}, "has it at 0"),
        ({"y": y * 1e200}, "other units"),
        ({"X": np.vstack([X[1:], [np.nan, 1]])}, "value in row 23"),
        ({"X": [*X[1:, 0], "12 mm"]}, "must hold numbers"),
        ({"X": pd.DataFrame({"id": [f"run {k}" for k in range(24)]})}, "24 different values"),
        ({"X": "runs.csv"}, "not the name of a file"),
        ({"X": pd.DataFrame(X, columns=["a", "a"])}, "several columns of one name"),
        ({"X": pd.DataFrame(X), "y": pd.Series(y)[::-1]}, "different indexes"),
        ({"X": pd.DataFrame({"y": y})}, "cannot be among the inputs"),
        ({"models": "krigin"}, "did you mean 'kriging'"),
        ({"models": []}, "at least one"),
        ({"models": [Faulty("raise")]}, "no candidate could be fitted.*out of order"),
        ({"method": "lo"}, "did you mean 'loo'"),
        ({"method": MoveOneAway(response="true")}, "cannot rank a table"),
        ({"method": "group"}, "needs groups"),
        ({"groups": np.zeros(24)}, "needs two groups"),
        ({"groups": [np.nan, *range(23)]}, "no label in row 0"),
        ({"method": "reference", "loss": "absolute"}, "cannot rank by absolute"),
        ({"groups": [1, 2]}, "a label for each"),
        ({"loss": "absolut"}, "did you mean 'absolute'"),
        ({"loss": "relative", "y": y - y[0]}, "a response is zero"),
        ({"log": "y", "y": y - y.min()}, "not positive in row"),
        ({"log": "x1", "test": (-X, y)}, "of the test set"),
        ({"log": "z"}, "unknown input or target"),
        ({"test": (X[:, 0], y)}, "needs the inputs x1, x2"),
        ({"seed": -1}, "seed"),
        ({"timeout": 0}, "positive number of seconds"),
        ({"n_jobs": 0}, "at least 1"),
    ],
)
def test_bad_input_names_its_cause(changes, message):
    with pytest.raises(InputError, match=message):
        surrobench.select(**{"X": X, "y": y, "models": "prs"} | changes)


def test_models_that_are_exact_up_to_rounding_are_tied():
    ranking = surrobench.select(X, X @ [1, 2], models=QUICK)["y"]
    assert {each.standing for each in ranking.candidates} == {"winner", "tied"}


def test_wild_errors_do_not_pass_for_a_tie():
    def score(residuals):
        return HeldOutScore.pool(y, np.arange(24), y + residuals, "squared", np.arange(24))

    small = np.random.default_rng(0).normal(0, 0.1, 24)
    spike = np.eye(24)[0]
    winner, mean = score(small), score(np.full(24, 5.0))
    for wild in (score(small + 1e4 * spike), score(2 * small + 10 * spike)):
        assert not clearly_worse(wild, winner)
        assert standing(wild, winner, mean) == "worse"
    assert standing(score(small[::-1] * 1.02), winner, mean) == "tied"
    assert standing(replace(winner), winner, mean) == "tied"
    assert standing(score(small / 10), winner, mean) == "better"


@given(st.integers(0, 99), st.floats(1e-3, 1e3), st.floats(-100, 100))
def test_units_change_no_ranking(seed, factor, offset):
    rng = np.random.default_rng(seed)
    points, values = rng.random((12, 2)), rng.normal(size=12)
    plain, scaled = (
        surrobench.select(points * a + b, values * a + b, models=QUICK, n_jobs=1)["y"].candidates
        for a, b in [(1, 0), (factor, offset)]
    )
    assert [(c.name, c.standing) for c in plain] == [(c.name, c.standing) for c in scaled]
    assert [c.q2 for c in plain] == pytest.approx([c.q2 for c in scaled], rel=1e-5)


@given(st.integers(0, 99), st.integers(4, 9), st.integers(3, 6), st.integers(0, 2))
def test_sweeps_are_found_in_any_order_and_not_in_scattered_points(seed, count, length, column):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(count), length))
    points = rng.random((count, 3))[labels]
    points[:, column] = rng.random(len(labels))
    sweeps = examine(points, SPACE).sweeps
    assert (sweeps.column, sweeps.count) == (column, count)
    assert len(set(zip(labels, sweeps.labels, strict=True))) == count
    scattered = examine(rng.random(points.shape), SPACE)
    assert (scattered.sweeps, scattered.one_at_a_time) == (None, False)
