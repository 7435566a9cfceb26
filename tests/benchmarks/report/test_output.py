import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks import figures, print_summary, tables, write_report
from benchmarks.analysis import Results
from benchmarks.exhibits import PERCENT
from benchmarks.paper import example
from benchmarks.report.answer import answer
from cvmethods import MoveOneAway, Sample
from surrokit.presentation.style import to_png

AWKWARD = ("<script>", "=1+1", "$x_1^$", r"[/b] 5% & #{\a}|", "_σ²")


@pytest.fixture(scope="module")
def paper(make_run):
    return make_run(functions=("six-hump-camel", "rosenbrock-10", "rotor-table"), claims=True)


@pytest.fixture(scope="module")
def paper_folder(paper, tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    write_report(paper, folder)
    return folder


@pytest.fixture(scope="module")
def awkward(make_run):
    run = make_run(
        functions=AWKWARD[:3],
        surrogates=AWKWARD[1:4],
        methods=AWKWARD[2:],
        delivered=AWKWARD[:1],
        sizes=(5, 8),
        repeats=1,
        title=AWKWARD[0],
        text=AWKWARD[0],
    )
    run.scores.loc[0, ["score", "failure"]] = np.nan, "=<script>\x1b[2J\n" + AWKWARD[3]
    return run


@pytest.fixture(scope="module")
def awkward_folder(awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    write_report(awkward, folder)
    return folder


def test_the_paper_gets_every_table_and_figure_in_every_form(paper, paper_folder):
    drawn = ["accuracy_heat_map", "rate_by_size", "loo_misleads", "moa_move"]
    drawn += ["ranks_5n", "ranks_8n", "ranks_10n"]
    names = list(tables(paper))
    assert {"verdicts", "best_rates", "averaged_worst_rates", "fixed_tables"} <= set(names)
    assert {path.name for path in paper_folder.glob("*/*")} == {
        *(f"{name}.{form}" for name in names for form in ("csv", "md", "tex")),
        *(f"{name}.{form}" for name in drawn for form in ("png", "pdf")),
    }
    page = (paper_folder / "report.html").read_text("utf-8")
    assert page.count("<img") == len(drawn)
    assert page.count("<table") == len(names) - 1  # the verdicts are a list
    assert page.index("under our reconstruction") < page.index("<table")
    assert "://" not in page
    assert len(page) < 500_000


def test_csv_files_lead_with_the_documented_columns(paper, paper_folder):
    trials = pd.read_csv(paper_folder / "trials.csv")
    assert ",".join(trials).startswith("function,size,repeat,surrogate,method,score,test_r2,")
    assert list(trials["score"]) == pytest.approx(list(paper.scores["score"]), rel=1e-14)
    accuracy = pd.read_csv(paper_folder / "accuracy.csv")
    assert ",".join(accuracy).startswith("function,size,method,trials,best_rate,worst_rate,")
    assert set(accuracy.query("function == 'all' and size == 'all'")["trials"]) == {36}


def test_timings_reach_neither_trials_nor_accuracy(make_run, tmp_path, monkeypatch):
    monkeypatch.setattr("benchmarks.report.folder.figure_exhibits", lambda results: [])
    run = make_run(functions=("a",), sizes=(5,), repeats=1)
    slower = replace(run, fits=run.fits.assign(seconds=9.0), scores=run.scores.assign(seconds=9.0))
    write_report(run, tmp_path / "a")
    write_report(slower, tmp_path / "b")
    for name in ("trials.csv", "accuracy.csv"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_redrawing_removes_our_stale_files_alone(make_run, paper_folder, tmp_path):
    folder = shutil.copytree(paper_folder, tmp_path / "run")
    theirs = [folder / "tables/mine.csv", folder / "figures/ranks_7n.png", tmp_path / "outside"]
    for path in theirs:
        path.write_text("mine")
    with (folder / ".report-files").open("a") as manifest:
        manifest.write("../outside\n")
    write_report(make_run(functions=("a",), sizes=(5,), repeats=1), folder)
    assert [path.read_text() for path in theirs] == ["mine"] * 3
    assert [path.name for path in folder.glob("figures/ranks*")] == [theirs[1].name]
    assert not list(folder.glob("tables/verdicts.*"))


def test_labels_stay_text(awkward, awkward_folder, capsys):
    page = (awkward_folder / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    for path in awkward_folder.rglob("*.csv"):
        cells = pd.read_csv(path, dtype=str).fillna("").to_numpy().ravel()
        assert not any(cell.startswith("=") for cell in cells), path
    assert "'=1+1" in (awkward_folder / "trials.csv").read_text("utf-8")
    assert r"\<script\>" in (awkward_folder / "tables/best_rates.md").read_text("utf-8")
    print_summary(awkward)
    printed = capsys.readouterr().out
    assert "[/b]" in printed
    assert "\x1b[2J" not in printed
    assert "1 failure recorded" in printed


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_tables_compile_and_fit(paper_folder, awkward_folder, tmp_path):
    files = [*paper_folder.glob("tables/*.tex"), *awkward_folder.glob("tables/*.tex")]
    body = "\\clearpage\n".join(path.read_text("utf-8") for path in files)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}\begin{document}"
    (tmp_path / "main.tex").write_text(preamble + body + r"\end{document}", "utf-8")
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "main.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "too large" not in done.stdout
    assert "Overfull" not in done.stdout


def test_the_summary_keeps_rows_whole_in_80_columns(paper, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    print_summary(paper)
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 80
    assert [line.count("[") for line in lines if line.startswith("six-hump-camel")] == [4, 4]
    assert any(line.startswith("Verdicts") for line in lines)


def test_the_answer_names_each_of_few_methods_and_the_cost_of_the_baseline(make_run):
    results = Results(make_run(methods=("loo", "moa", "mine"), noise={"mine": 3}))
    found, text = results.accuracy.overall.set_index("method"), " ".join(answer(results))
    assert f"{100 * found.selection_loss['mine']:.1f}% for mine" in text
    assert f"{100 * found.selection_loss['(fixed)']:.1f}% for always picking kriging" in text


def test_a_method_that_always_fails_is_not_passed_off_as_a_result(make_run):
    run = make_run()
    run.scores.loc[run.scores["method"] == "moa", ["score", "failure"]] = np.nan, "broken"
    assert "moa scored no candidate in 36 trials" in answer(Results(run))[-1]


@pytest.mark.filterwarnings("error::UserWarning")
def test_long_labels_leave_room_for_the_plot(make_run):
    long = tuple(f"{'folder/' * 30}mine.py:{name}" for name in "AB")
    for figure in figures(make_run(long, long, long, sizes=(5,), repeats=2)).values():
        to_png(figure)
        assert figure.axes[0].get_position().width > 0.1


def test_one_wild_function_does_not_set_the_scale(make_run):
    run = make_run(functions=tuple("abcdef"), sizes=(5,), repeats=1)
    run.fits.loc[0, "nrmse"] = 1e3
    assert figures(run)["league"].axes[0].get_xlim()[1] < 20


def test_halves_round_alike():
    assert [PERCENT(hits / 40) for hits in (19, 21, 23)] == ["48", "53", "58"]


def test_many_methods_get_a_row_each(make_run):
    methods = tuple(f"method-{i}" for i in range(14))
    figure = figures(make_run(methods=methods, repeats=1))["rate_by_size"]
    assert tuple(label.get_text() for label in figure.axes[0].get_yticklabels())[:14] == methods
    assert to_png(figure).startswith(b"\x89PNG")


def test_a_fixed_table_alone_has_scores_but_no_rates(make_run, tmp_path):
    write_report(make_run(functions=("rotor-table",)), tmp_path)
    assert {path.stem for path in tmp_path.glob("*/*")} & {"fixed_tables", "best_rates"} == {
        "fixed_tables"
    }


@pytest.mark.parametrize("delivered", [(), ("extra",)])
def test_a_run_in_which_everything_failed_says_so(make_run, tmp_path, capsys, delivered):
    run = make_run(functions=("a", "rotor-table"), repeats=2, delivered=delivered)
    run.fits[["test_r2", "nrmse", "failure"]] = np.nan, np.nan, "the solver diverged"
    write_report(run, tmp_path)
    print_summary(run)
    assert "diverged" in capsys.readouterr().out
    assert "there are no rates" in (tmp_path / "report.html").read_text("utf-8")


def test_an_interrupted_run_says_that_it_is_unfinished(make_run, tmp_path):
    run = make_run(repeats=1, delivered=("extra",))
    fits, scores = (
        rows[(rows["size"] == 5) | (rows["size"].eq(8) & rows["function"].eq("flat-2"))]
        for rows in (run.fits, run.scores)
    )
    write_report(replace(run, fits=fits, scores=scores), tmp_path)
    assert "unfinished" in (tmp_path / "report.html").read_text("utf-8")
    assert not Results(run).is_partial


def test_the_chosen_example_does_mislead_loo():
    fits = example.fits()
    assert max(fits, key=lambda fit: fit.r2) is max(fits, key=lambda fit: fit.loo)


def test_the_pictured_move_is_one_of_moa_cv():
    move = example.longest_move("rbf-tps")
    sample = Sample.checked(example.X, example.Y, [[0, 1]], None)
    assert move.to[0] == MoveOneAway().targets(sample)[0, move.row, 0]
    assert np.interp(move.to[0], example.GRID[:, 0], move.moved.curve) == pytest.approx(
        move.to[1], abs=0.01
    )
