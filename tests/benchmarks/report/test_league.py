from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean, rankdata, wilcoxon

from benchmarks import figures, tables
from benchmarks.analysis import Results
from benchmarks.analysis.intervals import BootstrappedMeans, percentile
from benchmarks.analysis.signed_ranks import cases_needed, cliques, holm, pairwise_tests
from benchmarks.exhibits import digits
from benchmarks.report.answer import answer
from surrokit.presentation.style import to_png
from surrokit.presentation.table import TextTable, to_latex

FUNCTIONS = tuple("abcdefgh")


@pytest.fixture
def run(make_run):
    return make_run(FUNCTIONS, ("x", "y", "z"), methods=(), sizes=(5, 8), repeats=3)


def errors(run):
    return run.fits["nrmse"].to_numpy().reshape(-1, run.fits["surrogate"].nunique())


def league(run):
    return tables(run)["league"].set_index("model").sort_index()


def lose(run, rows, failure):
    run.fits.loc[rows, ["test_r2", "nrmse", "failure"]] = np.nan, np.nan, failure


def test_ranks_and_ratios_follow_their_definitions(run):
    found, nrmse = league(run), errors(run)
    ratios = nrmse / nrmse.min(axis=1, keepdims=True)
    assert list(found.mean_rank) == pytest.approx(rankdata(nrmse, axis=1).mean(axis=0))
    assert list(found.rmse_ratio) == pytest.approx(gmean(ratios))
    assert list(found.nrmse) == pytest.approx(gmean(nrmse))
    assert list(found.best_share) == pytest.approx((ratios == 1).mean(axis=0))
    assert list(found.worst_ratio) == pytest.approx(gmean(ratios.reshape(8, 6, 3), 1).max(axis=0))
    for model, profile in Results(run).league.profiles():
        assert profile == pytest.approx(np.sort(ratios[:, "xyz".index(model)]))
    medians = tables(run)["errors_by_function"].query("function == 'b' and size == 5")
    assert list(medians.median_nrmse) == pytest.approx(np.median(nrmse[6:9], axis=0))


def test_ratios_to_a_pick_or_a_baseline_have_no_floor(make_run):
    run = make_run(delivered=("extra",), noise={"loo": 0})
    run.fits.loc[run.fits["surrogate"] == "extra", "nrmse"] /= 50
    nrmse = errors(run)
    to_pick = gmean(nrmse[:, 4] / nrmse[:, :4].min(axis=1))
    assert league(run).rmse_ratio["extra"] == pytest.approx(to_pick)
    assert to_pick < 0.05
    against_prs = league(replace(run, study=replace(run.study, baseline="prs")))
    assert against_prs.rmse_ratio["extra"] == pytest.approx(gmean(nrmse[:, 4] / nrmse[:, 0]))
    assert "league" not in tables(make_run(claims=True))


def test_errors_under_the_tolerance_are_solved_and_equal(run):
    run.fits["nrmse"] = np.tile([1e-12, 1e-4, 0.1], 48)
    found = league(run)
    assert list(found.mean_rank) == [1.5, 1.5, 3]
    assert list(found.rmse_ratio) == pytest.approx([1, 1, 100])
    assert list(found.solved_share) == [1, 1, 0]
    assert answer(Results(run))[0].startswith("x and y rank first")


def test_a_failure_ranks_last_and_a_declined_size_does_not_count(run):
    run.fits["nrmse"] = np.tile([0.01, 0.1, 2.0], 48)
    hard = (run.fits["surrogate"] == "x") & (run.fits["size"] == 8)
    lose(run, hard, "singular")
    found = league(run).loc["x"]
    assert (found.mean_rank, found.failed) == (2, 24)
    assert found.rmse_ratio == pytest.approx(20**0.5)
    assert np.isinf(dict(Results(run).league.profiles())["x"]).sum() == 24
    lose(run, hard, "declined: too many rows")
    found = league(run)
    assert found.loc["x", ["mean_rank", "failed", "declined"]].tolist() == [1, 0, 24]
    assert list(found.mean_rank[1:]) == [1.5, 3]
    assert "x declined the size of 24 trials" in answer(Results(run))[-1]


def test_intervals_cover_a_mean_over_functions_that_differ():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(16, 1, 300)) + rng.normal(0, 0.5, size=(16, 5, 300))
    means, cells = BootstrappedMeans(values.reshape(80, 300), np.full(16, 5)), np.arange(16)
    redrawn, fixed = (
        np.mean([not percentile(column).excludes(0) for column in means.over(cells, units).T])
        for units in (cells, None)
    )
    assert fixed < 0.5 < 0.9 < redrawn < 0.98


def test_pairs_are_tested_on_functions_with_holms_correction(run):
    means = np.log(errors(run)).reshape(8, 6, 3).mean(axis=1)
    for row in tables(run)["pairwise"].itertuples():
        a, b = (means[:, "xyz".index(model)] for model in (row.model, row.against))
        assert (row.p_value, row.better) == (pytest.approx(wilcoxon(a, b).pvalue), (a < b).sum())
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_equal_models_are_seldom_told_apart():
    rng = np.random.default_rng(0)
    studies = (pd.DataFrame(rng.normal(size=(20, 4))) for _ in range(60))
    assert sum(pairwise_tests(each, np.arange(20))["differs"].any() for each in studies) <= 6


def test_the_cases_needed_are_just_enough():
    for count, differs in [(cases_needed(3), True), (cases_needed(3) - 1, False)]:
        logs = pd.DataFrame(np.outer(np.arange(1, count + 1), [1, 2, 4]))
        assert set(pairwise_tests(logs, np.arange(count))["differs"]) == {differs}


def test_a_bar_joins_only_models_of_which_no_two_differ():
    apart = pd.DataFrame(["ac", "ad", "ae", "be", "ce", "de"]).pipe(lambda f: f[0].str)
    pairs = pd.DataFrame({"model": apart[0], "against": apart[1], "differs": True})
    assert cliques("abcde", pairs) == [(0, 1), (1, 3)]


@pytest.mark.filterwarnings("error")
def test_every_figure_is_drawn_though_a_model_always_fails(make_run):
    models = ("kriging", "broken", *(f"model-{i}" for i in range(13)))
    run = make_run(("a", "b"), models, methods=(), sizes=(5, 8), repeats=2)
    lose(run, run.fits["surrogate"] == "broken", "no licence")
    drawn = figures(run)
    assert set(drawn) == {
        *("league", "performance_profile", "critical_difference", "calibration", "error_by_time"),
        *("error_by_rows", "error_by_rows_and_function_1"),
    }
    to_png(drawn["error_by_rows_and_function_1"])
    assert len(drawn["performance_profile"].legends[0].get_texts()) == 15
    assert tables(run)["league"]["model"].iloc[-1] == "broken"


def test_a_wide_latex_table_is_continued_with_its_labels():
    header = ["Function", *(f"model-number-{i}" for i in range(15))]
    text = to_latex(TextTable("Errors", header, [["branin", *map(str, range(15))]]), "errors")
    assert text.count("branin") == text.count(r"\begin{tabular}") == 3
    assert all(text.count(f"{name} ") == 1 for name in header[1:])


def test_significant_digits():
    values = (0.09996, 1234.5, 0.000123, 1.23e-7, 0)
    assert list(map(digits(2), values)) == ["0.10", "1235", "0.00012", "1.2e-07", "0"]
