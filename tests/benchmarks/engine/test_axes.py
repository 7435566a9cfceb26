"""Rows, designs, noise levels, instances, grids, metrics, limits and mixed inputs."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import testfunctions
from benchmarks import RowPool, run_study, tables
from benchmarks.analysis import Results
from benchmarks.engine.plan import plan_study
from benchmarks.engine.study import read_study
from surrogates import PRS

AXES = {"designs": ["lhs", "sobol"], "noise": [0, 0.1], "instances": 2, "repeats": 1}


def untimed(rows):
    return rows.filter(regex="^(?!.*seconds)")


@pytest.fixture
def live(tmp_path):
    def start(**keys):
        study = {"functions": ["branin"], "rows": [12], "repeats": 1, "test_size": 50} | keys
        return run_study(study, tmp_path / "live", in_process=True, report=False)

    return start


def test_models_alone_are_a_study_with_a_report(tmp_path, monkeypatch):
    def f(X):
        return np.sin(3 * X).sum(axis=1)

    f.bounds = [(0, 1)] * 2
    monkeypatch.setattr("benchmarks.report.folder.figure_exhibits", lambda results: [])
    study = {"functions": [f], "surrogates": {"mine": PRS()}, "methods": []}
    run = run_study(study, tmp_path, repeats=2, in_process=True)
    fits = pd.read_csv(tmp_path / "fits.csv")
    assert ",".join(fits).startswith(
        "function,design,rows,noise,repeat,surrogate,test_r2,nrmse,crps,coverage,"
    )
    assert (list(fits.rows), len(run.scores)) == ([10, 10, 16, 16, 20, 20], 0)
    assert "The test RMSE of mine is" in (tmp_path / "report.html").read_text("utf-8")


def test_rows_and_sizes_that_agree_are_the_same_trials(run, computed):
    by_size = run("out", sizes=[5]).fits
    computed.fits.clear()
    assert set(run("out", sizes=None, rows=[10, 11]).fits["size"]) == {10, 11}
    assert {row.trial.rows for row in computed.fits} == {11}
    assert run(sizes=None, rows=[10]).fits.nrmse.tolist() == by_size.nrmse.tolist()


def test_each_point_of_the_axes_gives_what_it_would_alone(run):
    whole = run(**AXES)
    assert whole.fits.nrmse.nunique() == len(whole.fits) == 2 * 2 * 2 * 2
    alone = run(**AXES | {"designs": ["sobol"], "noise": 0.1, "instances": 1}).fits
    part = whole.fits.query("design == 'sobol' and noise == 0.1 and instance == 1")
    assert part.nrmse.tolist() == alone.nrmse.tolist()
    assert not Results(whole).is_partial
    assert "branin, sobol, noise 0.1" in set(tables(whole)["best_rates"]["function"])
    assert list(Results(whole).trial_rows())[-3:] == ["design", "noise", "instance"]


def test_noise_levels_share_their_points_and_instances_do_not_share_responses(study_file, tmp_path):
    problems = plan_study(read_study(study_file(**AXES)), tmp_path).problems
    first, second, noisy = (problem.split(10, 0) for problem in problems[:3])
    np.testing.assert_array_equal(first.X, noisy.X)
    assert not np.allclose(first.y, testfunctions.get("branin")(first.X))
    assert not np.allclose(first.y, second.truth(first.X))
    np.testing.assert_array_equal(first.y, first.truth(first.X))


def test_a_table_has_noise_levels_but_no_designs_or_instances(run):
    result = run(functions=["awkward.py:pool", "branin"], **AXES)
    pool = result.fits.query("function != 'branin'")
    assert (len(pool), set(pool.design), set(pool.instance)) == (4, {"table"}, {0})
    assert not Results(result).is_partial


def test_a_classical_design_records_the_rows_that_it_used(run):
    fits = run(designs=[{"use": "composite", "centres": 2}], sizes=[8]).fits
    assert (set(fits.rows), set(fits.samples), set(fits.failure)) == ({16}, {10}, {""})


def test_a_grid_is_an_entry_for_each_combination(run):
    grid = {"use": "rbf-mq", "label": "mq", "grid": {"shape": [1.0, 2.0], "smoothing": [0.0, 0.1]}}
    fits = run(surrogates=[grid], methods=[]).fits
    alone = run(surrogates=[{"use": "rbf-mq", "shape": 2.0, "smoothing": 0.1}]).fits
    assert fits.nrmse.nunique() == 8
    assert list(fits.nrmse[fits.surrogate == "mq shape=2.0 smoothing=0.1"]) == list(alone.nrmse)


def test_a_design_that_reads_changed_data_is_computed_again(run, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy, pathlib\nX = numpy.loadtxt(pathlib.Path(__file__).with_name('X.txt'))\n"
        "def design(bounds, rows, seed): return X[:rows]"
    )
    for seed in (0, 1):
        np.savetxt(tmp_path / "X.txt", 9 * np.random.default_rng(seed).random((10, 2)))
        resumed = run("out", designs=["mine.py:design"])
    assert_frame_equal(untimed(resumed.fits), untimed(run(designs=["mine.py:design"]).fits))


def test_a_metric_that_is_added_later_refits_once(run, computed):
    metrics = ["crps", {"use": "sklearn.metrics:mean_absolute_error", "label": "m'ine"}]
    run("out")
    for _ in range(2):
        result = run("out", metrics=metrics)
        assert (len(computed.fits), len(computed.scores)) == (8, 4)
    assert result.fits["m'ine"].tolist() == pytest.approx(result.fits.mae.tolist())
    assert list(tables(result)["errors"])[-1] == "m'ine"


def test_a_declined_size_is_shown_and_is_no_failure(run, computed):
    keys = {"sizes": [5, 8], "repeats": 1}
    limited = run("out", max_rows={"prs": 10}, **keys)
    for rows in (limited.fits, limited.scores):
        assert list(rows.failure) == ["", "", "declined: the study limits it to 10 rows", ""]
    assert len(computed.fits) == 3
    assert "failures" not in tables(limited)
    assert tables(limited)["league"].iloc[-1][["model", "declined"]].tolist() == ["prs", 1]
    assert set(run("out", **keys).fits.failure) == {""}
    assert_frame_equal(run("out", max_rows={"prs": 10}, **keys).fits, limited.fits)


class Pays:
    """Scores every model by the truth at some points, taken in its own order."""

    function = None

    def compare(self, models, X, y, bounds=None, groups=None):
        if self.function is None:
            return [-1.0] * len(models)
        orders = [X, X[::-1]][: len(models)]
        return [
            SimpleNamespace(score=np.sort(self.function(points)).std(), extra_runs=len(X))
            for points in orders
        ]


def test_a_method_may_pay_for_the_truth_with_the_trials_noise(live):
    X = np.random.default_rng(0).random((20, 2))
    functions = {"branin": "branin", "pool": RowPool(X, X.sum(axis=1))}
    keys = {"surrogates": ["prs", "rbf-tps"], "methods": [Pays(), "loo"], "noise": [0, 1]}
    result = live(functions=functions, **keys)
    paid = result.scores.query("method == 'Pays'")
    exact, again, noisy, noisy_again, *of_table = paid.score
    assert (exact, noisy, of_table) == (again, noisy_again, [-1] * 4)
    assert exact != noisy
    assert list(paid.extra_runs) == [12] * 4 + [0] * 4
    assert Results(result).trial_rows().extra_runs.sum() == 48


def test_a_built_in_method_that_pays_is_accepted(run):
    scores = run(methods=[{"use": "moa", "response": "true"}]).scores
    assert (set(scores.failure), set(scores.extra_runs)) == ({""}, {10})


def test_categories_reach_the_models_as_categories(live):
    def mixed(X):
        assert (X[:, 1:] % 1 == 0).all()
        return X[:, 0] + X[:, 1] + np.array([0, 5, -4, 9])[X[:, 2].astype(int)]

    mixed.bounds, mixed.kinds = [(0, 1), (1, 6), (0, 3)], ("continuous", "integer", "category")
    X = np.column_stack([np.linspace(0, 1, 40), np.arange(40) % 5, np.arange(40) % 4])
    functions = {"mixed": mixed, "pool": RowPool(X, mixed(X), categorical=[2])}
    result = live(functions=functions, surrogates=[PRS(1)], methods=["loo"], rows=[24])
    assert result.fits.nrmse.tolist() == pytest.approx([0, 0], abs=1e-8)
    assert result.scores.score.tolist() == pytest.approx([0, 0], abs=1e-8)


def test_a_tables_text_and_named_columns_are_categories(study_file, tmp_path):
    lines = [f"{i / 7},{'ab'[i % 2]},{i % 3},{i * i}" for i in range(30)]
    (tmp_path / "runs.csv").write_text("\n".join(["x,alloy,tool,y", *lines]))
    entry = {"use": "table", "path": "runs.csv", "target": "y", "inputs": ["x", "alloy", "tool"]}
    study = read_study(study_file(functions=[entry | {"categorical": "tool"}]))
    assert plan_study(study, tmp_path).problems[0].categories == [1, 2]
