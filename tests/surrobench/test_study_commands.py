import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import benchmarks
from surrobench.cli import main

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs/examples"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return call


@pytest.fixture
def no_drawing(monkeypatch):
    monkeypatch.setattr("benchmarks.report.folder.figure_exhibits", lambda results: [])


@pytest.mark.parametrize(
    ("argument", "unwanted"), [("--help", "numpy pandas"), ("list", "scipy pandas matplotlib")]
)
def test_quick_commands_import_little(argument, unwanted):
    arguments = [sys.executable, "-X", "importtime", "-m", "surrobench", argument]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & set(unwanted.split())


def test_list_names_every_kind(command):
    status, out, _ = command("list")
    assert status == 0
    assert {"kriging", "moa", "rotor-table", "analytic", "sensitivity"} <= set(out.split())


def test_the_example_plug_ins_run_from_another_folder(command, no_drawing):
    status, out, err = command("run", EXAMPLES / "plug-ins.toml", "--repeats", 2, "--in-process")
    run = benchmarks.load_run("runs/plug-ins")
    assert status == 0
    assert {"median-loo", "shepard"} <= set(out.split())
    assert err.endswith("Wrote runs/plug-ins/report.html\n")
    assert len(run.scores) == 2 * 2 * 2 * 4 * 2
    assert {*run.fits.failure, *run.scores.failure} == {""}


def test_a_study_in_which_everything_fails_does_not_succeed(command, tmp_path):
    (tmp_path / "bad.toml").write_text(
        'functions = ["forrester"]\nsurrogates = ["log-prs"]\nsizes = [30]'
    )
    status, _, err = command("run", "bad.toml", "--repeats", 1, "--in-process")
    assert status == 1
    assert "every fit" in err


def test_a_format_1_store_is_carried_on_and_keeps_its_rows(command, tmp_path, no_drawing):
    shutil.copytree(ROOT / "tests/benchmarks/fixtures/format-1", tmp_path / "old")
    stored = len(benchmarks.load_run("old").scores)
    original = (tmp_path / "old/run.sqlite").read_bytes()
    assert command("run", EXAMPLES / "plug-ins.toml", "--out", "old", "--in-process")[0] == 0
    with closing(sqlite3.connect("old/run.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM scores").fetchone() == (2 * stored,)
    assert (tmp_path / "old/run.format-1.sqlite").read_bytes() == original


def test_check_exits_by_its_findings(command, tmp_path):
    text = (EXAMPLES / "shepard.py").read_text()
    (tmp_path / "broken.py").write_text(text.replace("weights @ self.y_", "weights.T"))
    assert command("check", f"{EXAMPLES}/shepard.py:Shepard")[0] == 0
    status, out, _ = command("check", "broken.py:Shepard")
    assert (status, out[:4]) == (1, "FAIL")


def test_a_study_draws_trials_from_a_users_table(command, tmp_path, no_drawing):
    a, b = np.random.default_rng(0).random((2, 30))
    y = np.r_[-999, (a * b)[1:]]
    (tmp_path / "data").mkdir()
    pd.DataFrame({"a": a, "b": b, "y": y}).to_csv(tmp_path / "data/tests.csv", index=False)
    (tmp_path / "data/mine.toml").write_text(
        'surrogates = ["prs", "rbf-tps"]\nsizes = [5]\nrepeats = 2\n[[functions]]\n'
        'use = "table"\npath = "tests.csv"\ntarget = 3\ninputs = ["a", "b"]\nmissing = -999'
    )
    assert command("run", "data/mine.toml", "--in-process")[0] == 0
    fits = benchmarks.load_run("runs/mine").fits
    assert set(fits.function) == {"tests"}
    assert fits.test_r2[fits.surrogate == "prs"].tolist() == pytest.approx([1, 1])


def test_on_a_table_the_reference_follows_the_rows(command, tmp_path, no_drawing):
    a, b = np.random.default_rng(0).random((2, 30))
    pd.DataFrame({"a": a, "b": a + b / 9, "y": a * b}).to_csv(tmp_path / "band.csv", index=False)
    (tmp_path / "band.toml").write_text(
        'surrogates = ["prs"]\nsizes = [5]\nrepeats = 1\nmethods = ["reference",\n'
        '{ use = "reference", label = "data", region = "data" },\n'
        '{ use = "reference", label = "box", region = "box" }]\n'
        '[[functions]]\nuse = "table"\npath = "band.csv"\ntarget = "y"\ninputs = "a:b"'
    )
    assert command("run", "band.toml", "--in-process")[0] == 0
    default, data, box = benchmarks.load_run("runs/band").scores.score
    assert default == data != box


def test_report_opens_a_format_1_store_without_its_plug_ins(command, tmp_path):
    shutil.copytree(ROOT / "tests/benchmarks/fixtures/format-1", tmp_path / "old")
    original = (tmp_path / "old/run.sqlite").read_bytes()
    (tmp_path / "old/run.sqlite").chmod(0o444)
    assert command("report", "old")[0] == 0
    assert (tmp_path / "old/run.sqlite").read_bytes() == original
    trials, fits = (pd.read_csv(f"old/{name}.csv") for name in ("trials", "fits"))
    with closing(sqlite3.connect("old/run.sqlite")) as db:
        stored = db.execute("SELECT size, repeat, score FROM scores").fetchall()
    found = trials[["size", "repeat", "score"]].to_numpy().tolist()
    np.testing.assert_allclose(sorted(found), sorted(stored), rtol=1e-12)
    assert (fits.rows == fits["size"] * fits.dimension).all()
    np.testing.assert_allclose(fits.nrmse**2, 1 - fits.test_r2, atol=1e-9)
    assert len(trials) == 2 * 2 * 3 * 4 * 2
    assert "shepard" in (tmp_path / "old/report.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "absent.toml"], "no study file"),
        (["report", "."], "not a run folder"),
        (["check", "krigin"], "did you mean 'kriging'"),
        (["reproduce", "--jobs", 0], "jobs must be at least 1"),
        (["reproduce", "--repeats", -1], "repeats must be from 1"),
        (["reproduce", "--out", __file__], "not a folder"),
        (["reproduce", "--out", f"{__file__}/run"], "Not a directory"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(command, tmp_path, arguments, message):
    status, out, err = command(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not list(tmp_path.iterdir())
