"""Categories, whole numbers, listed values and sums, from `design` to `predict`."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LinearRegression

import surrobench
from surrobench import InputError
from surrobench.cli import main
from surrogates import Space

INPUTS = {"alloy": ["Al", "Cu", "none"], "fins": (6, 24, "int"), "wall": [1, 1.5, 2]}
INPUTS |= {"a": (0, 80), "b": (0, 80), "c": (0, 50)}
RUNS = surrobench.design(INPUTS, 30, sums={("a", "b", "c"): 100})


def truth(runs):
    return (
        runs.alloy.map({"Al": 1, "Cu": 4, "none": 2}).astype(float) * 5 + runs.fins / 3 + runs.a / 9
    )


@pytest.fixture(scope="module")
def model():
    return surrobench.select(RUNS, truth(RUNS), models="kriging", n_jobs=1).model


@given(seed=st.integers(0, 999), inputs=st.integers(2, 5), extra=st.integers(3, 12))
def test_a_design_is_never_near_collinear(seed, inputs, extra):
    runs = surrobench.design({f"x{k}": (0, 1) for k in range(inputs)}, inputs + extra, seed=seed)
    assert np.abs(runs.corr() - np.eye(inputs)).max(axis=None) < 0.5


@given(
    seed=st.integers(0, 999),
    rows=st.integers(1, 40),
    total=st.integers(12, 200),
    whole=st.integers(0, 3),
)
def test_a_design_balances_levels_and_keeps_sums_in_few_digits(seed, rows, total, whole):
    limits = {"a": (2, 80), "b": (0, 80), "c": (10, 50)}
    parts = {name: ends + ("int",) * (k < whole) for k, (name, ends) in enumerate(limits.items())}
    runs = surrobench.design(INPUTS | parts, rows, sums={"a,b,c": total}, seed=seed)
    for name in ("alloy", "wall"):
        assert np.ptp([(runs[name] == level).sum() for level in INPUTS[name]]) <= 1
    assert_allclose(runs[list(limits)].sum(axis=1), total)
    assert all(runs[name].between(*ends).all() for name, ends in limits.items())
    assert runs[list(limits)].round(2).equals(runs[list(limits)])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a=0:1 b=0:1 --sum a,b=3", "allow 0 to 2"),
        ("a=0:1 b=0:1 --sum a,z=1", "unknown input"),
        ("a=0:1 b=0,1 --sum a,b=1", "must be ranges"),
        ("a=0:1:int b=0:2:int --sum a,b=1.5", "whole numbers"),
        ("a=0.5:3:int", "whole number"),
        ("a=0:3:itn", "did you mean 'int'"),
        ("a=Al,al", "all different"),
    ],
)
def test_bad_designs_are_named(arguments, message, capsys):
    with pytest.raises(SystemExit):
        main(["design", *arguments.split()])
    assert message in capsys.readouterr().err


def test_kinds_and_sums_are_learnt_and_stored(model, tmp_path):
    assert [each.kind for each in model.space.inputs] == [
        "category",
        "integer",
        "listed",
        *["continuous"] * 3,
    ]
    assert model.space.describe()[-1] == "a + b + c is 100"
    model.save(tmp_path / "model")
    loaded = surrobench.load(tmp_path / "model")
    assert loaded.space == model.space
    assert loaded.predict(RUNS).tolist() == model.predict(RUNS).tolist()


@given(seed=st.integers(0, 999), rows=st.integers(8, 60), digits=st.sampled_from([1, 3, 12]))
def test_a_rounded_sum_is_found_among_other_inputs_and_none_by_chance(seed, rows, digits):
    rng = np.random.default_rng(seed)
    others = rng.uniform([1000, 0, 0], [1005, 0.01, 50], (rows, 3))
    X = np.hstack([(100 * rng.dirichlet([2, 2, 2], rows)).round(digits), others])[
        :, [0, 3, 1, 4, 2, 5]
    ]
    [found] = Space.learn(list("abcdef"), X, {}).sums
    assert (found.columns, found.total) == ((0, 2, 4), pytest.approx(100, abs=0.1))
    assert not Space.learn(list("abc"), others, {}).sums


def test_the_levels_of_a_planned_design_are_not_a_catalogue():
    coded = np.array([(a, b) for a in (-1, 0, 1) for b in (0.5, 1.25, 2)] * 2)
    assert not Space.learn(["a", "b"], coded, {}).describe()


@pytest.mark.parametrize("models", [None, LinearRegression()])
def test_every_candidate_and_a_plug_in_take_categories(models):
    runs = RUNS[["alloy", "fins", "a"]].astype({"alloy": "category"})
    runs.loc[0, "alloy"] = "Al"
    ranking = surrobench.select(runs, truth(runs), models=models, method="kfold", n_jobs=1)["y"]
    assert not ranking.skipped
    assert min(each.q2 for each in ranking.candidates) > 0.9


def test_number_codes_can_be_declared_and_a_fold_may_lack_a_level():
    codes = np.array([7, *[1, 2, 3] * 6])
    X = {"line": codes, "x": np.linspace(0, 1, 19)}
    y = X["x"] + (codes == 2)
    selection = surrobench.select(
        X, y, categorical="line", models=["kriging", "gp-average"], n_jobs=1
    )
    assert selection.model.space.levels == {"line": ("1", "2", "3", "7")}
    assert selection.predict({"line": 2.0, "x": 0.5}) == pytest.approx([1.5], abs=0.02)


def test_a_category_alone_is_predicted_from_its_replicates():
    alloy = ["Al", "Cu", "Mg"] * 6
    y = np.tile([1.0, 5.0, 3.0], 6) + np.random.default_rng(0).normal(0, 0.2, 18)
    ranking = surrobench.select({"alloy": alloy}, y, n_jobs=1)["y"]
    assert ranking.beats_mean
    assert ranking.winner.rmse == pytest.approx(0.2, rel=0.3)


def test_outside_means_a_broken_sum_or_an_unseen_level(model):
    rows = pd.concat([RUNS.iloc[[3]]] * 3, ignore_index=True)
    rows.loc[1, ["a", "b", "c"]] = RUNS[["a", "b", "c"]].max()
    rows.loc[2, "alloy"] = "steel"
    found = model.assess(rows)["y"]
    assert found.outside.tolist() == [False, True, True]
    assert np.isnan(found.mean).tolist() == [False, False, True]
    assert not model.assess(RUNS)["y"].outside.any()


def test_an_empty_corner_of_correlated_inputs_is_outside():
    t, scatter = np.random.default_rng(0).random((2, 40))
    model = surrobench.select(np.column_stack([t, t + 0.3 * scatter]), t, models="prs").model
    assert model.assess([[0.5, 0.65], [0.2, 0.9], [0.9, 0.3]])["y"].outside.tolist() == [0, 1, 1]


def test_predict_keeps_to_the_units_and_levels_of_the_model(tmp_path, monkeypatch, capsys):
    def run(command):
        with pytest.raises(SystemExit) as stop:
            main(command.split())
        return stop.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{'AB'[k % 2]},{k},{k + 10 * (k % 2)}\n" for k in range(10))
    (tmp_path / "runs.csv").write_text("type,gap,y\n,mm,N\n" + rows)
    assert run("select runs.csv --target y --inputs type,gap --models prs --save model")[0] == 0
    assert surrobench.load("model").responses["y"].unit == "N"
    (tmp_path / "new.csv").write_text("gap,type\n4,b\n4,C\n")
    known, unseen = (line.split(",") for line in run("predict model new.csv")[1].split()[1:])
    assert (float(known[2]), known[3], unseen[2:]) == (pytest.approx(14), "0", ["", "1"])
    (tmp_path / "new.csv").write_text("gap,type\ncm,\n4,B\n5,A\n")
    status, _, message = run("predict model new.csv")
    assert (status, "in 'cm'" in message) == (2, True)


def test_scikit_learn_can_inspect_a_model(model):
    importance = permutation_importance(model, RUNS, truth(RUNS), n_repeats=2, random_state=0)
    assert importance.importances_mean.argmax() == 0
    effects = partial_dependence(model, RUNS, ["alloy"], categorical_features=["alloy"])["average"][
        0
    ]
    assert_allclose(effects - effects[0], [0, 15, 5], atol=0.1)
    with pytest.raises(InputError, match="already fitted"):
        model.fit(RUNS, truth(RUNS))
