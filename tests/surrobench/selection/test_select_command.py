"""`select` and `suggest` on the command line."""

import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import surrobench
import testfunctions
from benchmarks.designs import latin_hypercube
from surrobench import selection
from surrobench.cli import main

EXAMPLE = Path(__file__).parents[3] / "docs" / "examples" / "weld.csv"
QUICK = ["--target", "shear_stress", "--inputs", "rest", "--models", "prs,rbf-tps"]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("weld.csv").write_bytes(EXAMPLE.read_bytes())

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed

    return run


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_the_example_is_made_as_the_manual_says():
    weld = testfunctions.get("welded-beam")
    X = latin_hypercube(weld.bounds, 40, 0).round(3)
    table = np.loadtxt(EXAMPLE, delimiter=",", skiprows=1)
    assert table == pytest.approx(np.column_stack([X, weld(X).round(1)]))


def test_json_has_the_documented_shape_and_notes_stay_out_of_it(cli):
    Path("test.csv").write_text(EXAMPLE.read_text() + "7,0.5,7,9000\n")
    printed = cli("select", "weld.csv", *QUICK, "--json", "--test", "test.csv")
    entry = strict_json(printed.out)["targets"]["shear_stress"]
    assert (entry["rows"], entry["inputs"]) == (40, ["bar_depth", "weld_size", "weld_length"])
    assert entry["best"] == entry["models"][0]["name"]
    assert 0 < entry["models"][0]["rmse"] < entry["models"][1]["rmse"] < entry["baseline"]["rmse"]
    assert (entry["test"]["rows"], entry["test"]["repeated"]) == (1, 40)
    assert "--inputs rest is bar_depth" in printed.err


def test_answer_model_and_page_can_be_made_again(cli):
    for _ in range(2):
        saving = ["--save", "out/weld.model", "--out", "out"]
        printed = cli("select", "weld.csv", *QUICK, *saving, "--need", "Shear_Stress=1%")
    assert printed.out.startswith("Use rbf-tps for shear_stress: typically off by")
    for phrase in ("Use rbf-tps for shear_stress", "the ±1% you need", "a little optimistic"):
        assert phrase in printed.out
        assert phrase in Path("out/report.html").read_text(encoding="utf-8")
    assert surrobench.load("out/weld.model").responses["shear_stress"].surrogate == "rbf-tps"


def test_rows_are_known_by_their_line_in_the_file(cli):
    rows = [f"{x},{x * x},7" for x in range(20)]
    rows[4], rows[10] = "4,#N/A,7", "10,900,7"
    Path("runs.csv").write_text("\n".join(["# a comment", "x,y,flat", *rows]))
    arguments = ["--target", "y,flat", "--inputs", "x", "--models", "prs", "--json"]
    printed = cli("select", "runs.csv", *arguments, "--out", "out", "--save", "model")
    entries = strict_json(printed.out)["targets"]
    assert (entries["y"]["failed_rows"], entries["y"]["worst_rows"][0]) == ([7], 13)
    assert (entries["flat"]["rows"], entries["flat"]["best"]) == (20, None)
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert re.search(r">13</td>\s*<td>900</td>", page)
    assert surrobench.load("model").predict([3.5], "flat") == pytest.approx([7])


def test_a_failure_code_stops_the_command_with_both_ways_on(cli):
    Path("runs.csv").write_text("x,y\n" + "".join(f"{x},{x or 9999}\n" for x in range(9)))
    command = ["select", "runs.csv", "--target", "y", "--inputs", "x", "--models", "prs", "--json"]
    assert re.search("line 2.*--missing 9999.*--keep 9999", cli(*command, status=2).err)
    for option, rows in [("--missing", 8), ("--keep", 9)]:
        assert strict_json(cli(*command, option, "9999").out)["targets"]["y"]["rows"] == rows


def test_the_base_value_of_an_idle_input_is_not_taken_for_a_code(cli):
    rows = [(a, 5, a) for a in range(9)] + [(0, b, 0) for b in range(5)]
    Path("runs.csv").write_text("a,b,y\n" + "".join(f"{a},{b},{y}\n" for a, b, y in rows))
    printed = cli("select", "runs.csv", "--target", "y", "--inputs", "a,b", "--models", "prs")
    assert "--missing" not in printed.err


def test_what_a_plug_in_prints_from_c_stays_out_of_the_json(cli):
    Path("loud.py").write_text("from sklearn.svm import SVR\nmodel = SVR(verbose=True)")
    options = ["select", "weld.csv", *QUICK, "--models", "loud.py:model", "--json", "--jobs", "1"]
    printed = subprocess.check_output([sys.executable, "-m", "surrobench", *options])
    assert strict_json(printed)["targets"]["shear_stress"]["best"] == "loud.py:model"


def test_columns_must_be_chosen(cli):
    for command in ("select", "suggest"):
        assert f"surrobench {command} weld.csv --target" in cli(command, "weld.csv", status=2).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--save", "weld.csv"], "not a model file"),
        (["--save", "theirs"], "not a model file"),
        (["--save", "nowhere/model"], "cannot write"),
        (["--save", "model", "--models", "sklearn.linear_model:Ridge"], "cannot be saved"),
        (["--save", "report.html", "--out", "."], "both write"),
        (["--out", "weld.csv"], "needs a folder"),
        (["--out", "weld.csv/below"], "Not a directory"),
        (["--out", "theirs"], "not written by select"),
        (["--test", "absent.csv"], "absent.csv"),
        (["--need", "bar_depth=5%"], "unknown response"),
        (["--need", "shear_stress=small"], "a positive percentage"),
        (["--log", "depth"], "unknown column"),
    ],
)
def test_refusals_come_before_any_fit_and_harm_no_file(cli, monkeypatch, arguments, message):
    monkeypatch.setattr(selection, "carry_out", lambda *_, **__: pytest.fail("it began to fit"))
    Path("theirs").mkdir()
    Path("theirs/report.html").write_text("<title>A thesis</title>")
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    assert message in cli("select", "weld.csv", *QUICK, *arguments, status=2).err
    assert before == {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("name", ["<script>", "=1+1", "$x_1^$", "[/bold]"])
def test_column_names_stay_text(cli, name):
    rows = [f"{x},{np.sin(x)}" for x in np.linspace(0, 3, 12)]
    Path("runs.csv").write_text("\n".join([f"{name} in,{name}", *rows]))
    columns = ["runs.csv", "--target", "2", "--inputs", "1", "--models", "prs"]
    assert f"Use prs for {name}:" in cli("select", *columns, "--out", "out").out
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert f"<h2>{name.replace('<', '&lt;').replace('>', '&gt;')}</h2>" in page
    header = next(csv.reader(io.StringIO(cli("suggest", *columns).out)))
    assert header == ["'=1+1 in" if name == "=1+1" else f"{name} in"]


def test_suggest_writes_csv_within_the_bounds(cli):
    printed = cli("suggest", "weld.csv", *QUICK, "--runs", "5", "--bounds", "Weld_Size=0.2:0.4")
    header, *rows = csv.reader(io.StringIO(printed.out))
    assert header == ["bar_depth", "weld_size", "weld_length"]
    points = np.array(rows, dtype=float)
    assert points.shape == (5, 3)
    assert ((points >= [5, 0.2, 5]) & (points <= [10, 0.4, 10])).all()
    assert (
        "did you mean"
        in cli("suggest", "weld.csv", *QUICK, "--bounds", "weld_sise=0:1", status=2).err
    )
