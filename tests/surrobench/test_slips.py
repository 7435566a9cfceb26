"""Mistyped cells and mistaken requests are named, and do not steer the next runs."""

import numpy as np
import pandas as pd
import pytest

import surrobench
from surrobench.cli import main
from surrobench.selection.slips import stray_row
from surrogates import Kriging


@pytest.fixture
def runs():
    inputs = {"temp": (200, 260), "cure": [120, 180], "die": [1, 2, 3], "alloy": ["Al", "Cu"]}
    table = surrobench.design(inputs, 30).astype({"die": int})
    y = table["temp"] / 10 + table["cure"] / 30 + table["die"] + (table["alloy"] == "Cu")
    return table.assign(y=y)


def suggested(runs, /, **options):
    return surrobench.suggest(runs.drop(columns="y"), runs["y"], **options)


def notes(frame):
    return "\n".join(frame.attrs["notes"])


def command(capsys, *words):
    with pytest.raises(SystemExit):
        main([str(word) for word in words])
    return capsys.readouterr().err


@pytest.mark.parametrize(
    ("values", "row"),
    [
        ([200, 210, 2317, 230, 240, 250], 2),
        ([200, 210, 220, 230, 240, -250], 5),
        ([200, 210, 220, 230, 240, 300], None),
        ([0, 0.001, 0.01, 0.1, 1, 10, 100], None),
        ([0, 0, 0, 0, 0, 1], None),
    ],
)
def test_a_stray_is_far_from_the_rest_by_difference_and_by_factor(values, row):
    assert stray_row(np.array(values, dtype=float)) == row


def test_a_mistyped_input_is_named_and_does_not_stretch_the_range(runs):
    assert "Check" not in notes(suggested(runs, maximize="y"))
    runs.loc[7, "temp"] *= 10
    frame = suggested(runs, runs=3, maximize="y")
    assert "Check row 7: temp" in notes(frame)
    assert frame["temp"].max() <= 260
    chosen = surrobench.select(runs.drop(columns="y"), runs["y"], models="prs")
    assert "Check row 7: temp" in str(chosen)


@pytest.mark.parametrize(("column", "value"), [("y", 476.8), ("alloy", "Cy")])
def test_a_mistyped_response_or_level_is_named(runs, column, value):
    runs.loc[4, column] = value
    assert "Check row 4" in notes(suggested(runs, maximize="y"))


def test_a_run_that_the_model_leaves_out_is_named(runs):
    assert "ignores" not in notes(suggested(runs))
    runs["y"] += np.random.default_rng(0).normal(0, 0.1, 30)
    runs.loc[4, "y"] += 15
    assert "ignores row 4," in notes(suggested(runs))
    chosen = surrobench.select(runs.drop(columns="y"), runs["y"], models="gp-average")
    assert "ignores row 4," in str(chosen)


def test_the_optimum_of_noise_is_doubted(runs):
    assert "say little" not in notes(suggested(runs, maximize="y"))
    rng = np.random.default_rng(0)
    noisy = (suggested(runs.assign(y=rng.normal(size=30)), maximize="y") for _ in range(5))
    assert sum("say little about y" in notes(frame) for frame in noisy) >= 4


def test_the_held_out_share_is_that_of_refitting():
    X = np.random.default_rng(0).random((15, 2))
    y = np.sin(9 * X[:, 0]) + X[:, 1]
    model = Kriging(bounds=[[0, 1]] * 2).fit(X, y)
    refits = [model.frozen().fit(np.delete(X, k, 0), np.delete(y, k)) for k in range(15)]
    misses = [each.predict(X[[k]]).item() - y[k] for k, each in enumerate(refits)]
    share = model.posterior()[0].expansion.held_out_share()
    assert share == pytest.approx(np.mean(np.square(misses)) / y.var(), rel=1e-3)


def test_two_listed_values_stay_a_list(runs):
    frame = suggested(runs, runs=4, bounds={"cure": [120, 180]})
    assert set(frame["cure"]) <= {120, 180}


def test_levels_come_back_as_they_were_given(runs):
    frame = suggested(runs.assign(alloy=runs["alloy"] == "Cu"), runs=2, categorical="die")
    assert (frame["die"].dtype.kind, frame["alloy"].dtype.kind) == ("i", "b")


def test_pending_runs_and_extrapolation_are_noted(runs):
    runs.loc[29, "y"] = np.nan
    text = notes(suggested(runs, pending=runs.loc[[29]], fix={"temp": 400}))
    assert "not failed: row 29" in text
    assert "beyond the table's range of temp" in text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"maximize": True}, "name the response"),
        ({"runs": 2.5}, "ask for 1 to"),
        ({"fix": {"temp": "211,5"}}, "at one number"),
        ({"subject_to": ["y<=20", "y>=30"]}, "contradict"),
        ({"bounds": {"temp": "200,5:220,5"}}, "decimal points"),
    ],
)
def test_a_mistaken_request_names_its_cause(runs, options, cause):
    with pytest.raises(ValueError, match=cause):
        suggested(runs, **options)


def test_a_test_set_must_be_a_pair(runs):
    with pytest.raises(ValueError, match="a pair"):
        surrobench.select(runs[["temp"]], runs["y"], test=runs)


def test_the_commands_name_what_is_wrong(runs, tmp_path, capsys):
    table, model, new = (tmp_path / name for name in ("runs.csv", "y.model", "new.csv"))
    runs.to_csv(table, index=False)
    asked = "suggest", table, "--maximize", "y"
    assert "--bounds" in command(capsys, *asked, "--inputs", "rest", "--subject-to", "die<=2")
    assert "--maximize=y --runs=3" in command(capsys, *asked, "--runs", 3)
    columns = "--target", "y", "--inputs", "rest"
    command(capsys, "select", table, *columns, "--models", "prs", "--save", model)
    pd.concat([runs[:1], runs[:1].assign(alloy="Fe")]).to_csv(new, index=False)
    assert "alloy is 'Fe', on line 3" in command(capsys, "predict", model, new)
