"""What `explain` says, draws and writes."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surrobench
from surrobench import InputError
from surrobench.cli import main
from surrobench.explain import figures, indices

INPUTS = {"gap (mm)": (0.5, 2), "fins": (6, 24, "int"), "alloy": ["Al", "Cu", "Mg"], "idle": (0, 1)}


@pytest.fixture(autouse=True)
def _small_samples(monkeypatch):
    monkeypatch.setattr(indices, "POINTS", 2000)
    monkeypatch.setattr(indices, "DRAWN_POINTS", 1000)


def heat(runs):
    metal = runs["alloy"].map({"Al": 1.0, "Cu": 0.0, "Mg": 3.0})
    return 20 + 40 * (runs["gap (mm)"] - 1.1) ** 2 - 0.2 * runs["fins"] * metal


@pytest.fixture(scope="module")
def model():
    runs = surrobench.design(INPUTS, rows=40)
    return surrobench.select(runs, {"heat": heat(runs)}, models="prs").model


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    model.save("model")

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main(["explain", "model", *arguments])
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed

    return run


def evaluate(formula, runs):
    text = formula.partition(" = ")[2].replace("^", "**")
    text = re.sub(r"\[(\w+)=(\w+)\]", r"(\1 == '\2')", text)
    text = re.sub(r'"([^"]+)"', r"runs['\1']", text)
    return eval(text, {"ln": np.log, "exp": np.exp, "runs": runs, **runs})


def test_the_answer_names_what_matters_and_how(model):
    text = str(model.explain())
    assert text.startswith("heat depends most on gap (mm) (involved in")
    assert "It hardly depends on idle." in " ".join(text.split())
    for phrase in ("lowest near 1.1", "Mg lowest, Cu highest", "alloy & fins", '40*"gap (mm)"^2'):
        assert phrase in text


@pytest.mark.parametrize("name", ["prs", "pce"])
@pytest.mark.parametrize("log", [(), ("load", "life")])
def test_the_formula_reproduces_the_predictions(name, log):
    inputs = INPUTS | {"load": (1, 100), "year": (2000.5, 2001.5)}
    runs, new = (surrobench.design(inputs, rows=70, seed=seed) for seed in (0, 1))
    life = (30 + heat(runs)) * runs["load"] ** 0.5 * np.exp(runs["year"] - 2000)
    fitted = surrobench.select(runs, {"life": life}, models=name, log=log, method="kfold").model
    formula, predicted = fitted.explain()["life"].formula, fitted.predict(new)
    assert np.abs(evaluate(formula.text, new) - predicted).max() < 1e-5 * np.ptp(predicted)
    assert "=Al]" not in formula.text
    assert formula.text.startswith("life = exp(") == bool(log)


def test_slices_are_the_predictions_and_intervals_along_each_input():
    runs = surrobench.design(INPUTS, rows=20)
    fitted = surrobench.select(runs, {"y": heat(runs)}, models="kriging", method="kfold").model
    effects = fitted.explain(at=runs[:2])["y"]
    assert effects.formula is None
    for (_, row), slices in zip(runs[:2].iterrows(), effects.slices, strict=True):
        for name, found in slices.along.items():
            points = {**row, name: found.values}
            assert found.y == pytest.approx(fitted.predict(points))
            assert np.allclose([found.low, found.high], fitted.predict_interval(points))
    assert effects.slices[0].along["fins"].values.tolist() == list(range(6, 25))


def test_slices_and_the_map_of_a_blend_keep_its_sum(tmp_path):
    parts = {"a": (0, 80), "b": (0, 80), "c": (0, 50)}
    runs = surrobench.design(parts, rows=25, sums={tuple(parts): 100})
    fitted = surrobench.select(runs, {"y": 3 * runs.a - runs.b}, models="prs").model
    explanation = fitted.explain(at={"a": 20, "b": 50, "c": 30})
    found, surface = explanation["y"].slices[0].along["a"], explanation["y"].surface
    low_b, low_c = runs.b.min(), runs.c.min()
    b = low_b + (100 - low_b - low_c - found.values) * (50 - low_b) / (80 - low_b - low_c)
    assert found.y == pytest.approx(3 * found.values - b)
    assert np.isnan(surface.z[-1, -1])
    assert "no part can change alone" in " ".join(str(explanation).split())
    explanation.write_page(tmp_path / "page.html")
    with pytest.raises(InputError, match=r"point 1: .* a \+ b \+ c is 100"):
        fitted.explain(at={"a": 60, "b": 60, "c": 60})


def test_noise_a_constant_and_tied_inputs_are_not_explained_away(tmp_path):
    a, b, noise = np.random.default_rng(0).random((3, 30))
    X = {"a": a, "b": a + 0.1 * b, "fixed": np.ones(30)}
    y = {"noise": noise, "flat": np.full(30, 0.1), "line": a}
    explanation = surrobench.select(X, y, models="prs").model.explain()
    entries, text = explanation.to_dict()["targets"], " ".join(str(explanation).split())
    assert entries["noise"]["answer"].startswith("These runs do not show")
    assert "noise: prs on" not in text and "line: prs on" in text
    assert "is a constant" in entries["flat"]["answer"]
    assert entries["line"]["dependent"] == ["a", "b"]
    assert "hardly depends" not in entries["line"]["answer"]
    assert text.count("moved together in the runs: a, b") == text.count("unknown: fixed") == 1
    explanation.write_page(tmp_path / "page.html")


def test_failed_runs_are_no_part_of_the_ranges():
    runs = surrobench.design(INPUTS, rows=60)
    y = heat(runs).where((runs["alloy"] != "Cu") & (runs["gap (mm)"] < 1.8))
    fitted = surrobench.select(runs, {"y": y}, models="prs").model
    effects = fitted.explain()["y"]
    assert effects.slices[0].along["alloy"].values.tolist() == ["Al", "Mg"]
    assert effects.slices[0].along["gap (mm)"].values.max() < 1.8
    labels = figures.surface_figure(effects, effects.surface).legends[0].get_texts()
    assert [label.get_text() for label in labels] == ["runs", "failed runs"]
    with pytest.raises(InputError, match="a level that no good run has"):
        fitted.explain(at=runs[runs["alloy"] == "Cu"][:1])


def test_one_input_and_a_model_of_format_1():
    x = np.linspace(0, 1, 9)
    effects = surrobench.select(x, x**2, models="prs").model.explain()["y"]
    assert effects.total["x1"].value == pytest.approx(1, abs=0.01)
    assert effects.surface is None
    old = surrobench.load(Path(__file__).parents[1] / "fixtures" / "model-format-1.zip")
    assert list(old.explain().to_dict()["targets"]) == list(old.responses)


def test_json_and_the_page(cli, model):
    Path("at.csv").write_text("note,alloy,fins,gap (mm),idle\nx,Cu,10,1,0.5\ny,Mg,40,1,0.5\n")
    printed = cli("--json", "--at", "at.csv", "--out", "out")
    found = json.loads(printed.out, parse_constant=pytest.fail)
    assert found == model.explain(pd.read_csv("at.csv")).to_dict()
    entry = found["targets"]["heat"]
    assert set(entry["inputs"]) == set(INPUTS)
    for each in entry["inputs"].values():
        low, high = each["total_interval"]
        assert 0 <= each["first"] <= each["total"] and 0 <= low <= each["total"] <= high <= 1
    assert entry["slices"][0]["prediction"] == pytest.approx(20.4)
    assert entry["notes"][-1].endswith("extrapolations: point 2.")
    assert Path("out/explain.html").read_text(encoding="utf-8").count("<img") == 3
    cli("--out", "out")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "theirs"], "not written by explain"),
        (["--out", "model"], "needs a folder"),
        (["--at", "many.csv"], "1 to 20 points"),
        (["--at", "steel.csv"], "point 1"),
        (["--at", "inches.csv"], "gap"),
        (["--seed", "-1"], "from 0 up"),
    ],
)
def test_refusals_harm_no_file(cli, arguments, message):
    Path("theirs").mkdir()
    Path("theirs/explain.html").write_text("<title>Which surrogate to use</title>")
    Path("many.csv").write_text("alloy,fins,gap (mm),idle\n" + "Cu,10,1,0\n" * 21)
    Path("steel.csv").write_text("alloy,fins,gap (mm),idle\nsteel,10,1,0\n")
    Path("inches.csv").write_text("alloy,fins,gap (in),idle\nCu,10,1,0\n")
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    assert message in cli(*arguments, status=2).err
    assert before == {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_names_stay_text(tmp_path):
    runs = surrobench.design({"$x_1^$": (0, 1), "[/bold]": ["<script>", "$a^$"]}, rows=12)
    y = {"<b>": runs["$x_1^$"] + (runs["[/bold]"] == "$a^$")}
    explanation = surrobench.select(runs, y, models="prs").model.explain()
    assert "[/bold]" in str(explanation)
    explanation.write_page(tmp_path / "page.html")
    assert not re.search("<script|<b>", (tmp_path / "page.html").read_text(encoding="utf-8"))
