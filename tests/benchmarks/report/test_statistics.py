from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean

from benchmarks import tables
from benchmarks.analysis import Results

TRIAL = ["function", "size", "repeat"]


def picks(run, method):
    """Each trial's pick and truly best candidate, found the slow and obvious way."""
    rows = run.scores[run.scores["method"] == method].merge(run.fits, on=[*TRIAL, "surrogate"])
    trials = rows[rows["pooled"]].groupby(TRIAL, observed=True)
    picked, best = rows.loc[trials["score"].idxmin()], rows.loc[trials["test_r2"].idxmax()]
    return picked.reset_index(drop=True), best.reset_index(drop=True)


def overall(run):
    return Results(run).accuracy.overall.set_index("method")


def test_pooled_measures_follow_their_definitions(make_run):
    run = make_run(functions=("a", "b-10", "rotor-table"), delivered=("extra",))
    picked, best = picks(run, "moa")
    found = overall(run)
    assert found.loc["moa", "trials"] == 36
    assert found.loc["moa", "best_rate"] == pytest.approx(
        np.mean(picked.surrogate == best.surrogate)
    )
    assert found.loc["moa", "selection_loss"] == pytest.approx(
        gmean(picked.test_rmse / best.test_rmse) - 1
    )
    assert found.loc["moa", "r2_lost"] == pytest.approx(np.mean(best.test_r2 - picked.test_r2))
    assert found.loc["moa", "seconds"] == 4 * 0.25
    assert found.loc["(random)", "best_rate"] == 0.25
    assert found.loc["(random)", ["best_rate_low", "worst_rate_high"]].isna().all()
    assert found.loc["(fixed)", "best_rate"] == pytest.approx(np.mean(best.surrogate == "kriging"))


def test_cells_hold_their_own_trials(make_run):
    run = make_run()
    picked, best = picks(run, "loo")
    expected = (
        (picked.surrogate == best.surrogate).groupby([picked.function, picked["size"]]).mean()
    )
    rates = Results(run).accuracy.rates.set_index(["method", "function", "size"])["best_rate"]
    for (function, size), rate in expected.items():
        assert rates["loo", function, str(size)] == pytest.approx(rate)


def test_the_order_of_rows_changes_nothing(make_run):
    run = make_run(claims=True, delivered=("extra",))
    fits, scores = (rows.sample(frac=1, random_state=0) for rows in (run.fits, run.scores))
    shuffled = replace(run, fits=fits, scores=scores)
    pd.testing.assert_frame_equal(Results(shuffled).trial_rows(), Results(run).trial_rows())
    for ours, theirs in zip(tables(run).values(), tables(shuffled).values(), strict=True):
        pd.testing.assert_frame_equal(ours, theirs)


def test_differences_are_paired_with_loo_and_moa_or_else_the_first(make_run):
    run = make_run(methods=("new", "loo", "moa"), noise={"new": 0.1, "loo": 1})
    found = overall(run)
    pairs = tables(run)["differences"].query("size == 'all'").set_index(["method", "against"])
    assert {("new", "loo"), ("new", "moa"), ("moa", "loo")} <= set(pairs.index)
    row, new, loo = pairs.loc["new", "loo"], found.loc["new"], found.loc["loo"]
    assert row.best_difference == pytest.approx(new.best_rate - loo.best_rate)
    assert row.loss_ratio == pytest.approx(new.selection_loss / loo.selection_loss)
    assert row.best_difference_low > 0
    assert row.loss_ratio_high < 1
    assert set(tables(make_run(methods=("b", "a")))["differences"]["against"]) == {"b"}


def test_a_lineup_is_rated_as_if_it_were_the_whole_study(make_run):
    pair = ("rbf-mq", "kriging")
    run = make_run(lineups={"main": ("prs", "rbf-tps", "kriging"), "pair": pair})
    alone = overall(replace(run, study=replace(run.study, lineups={"pair": pair})))
    found = tables(run)["lineups"].query("lineup == 'pair'").set_index("method")
    pd.testing.assert_frame_equal(found.drop(columns="lineup"), alone)
    assert list(found.index) == ["loo", "moa", "(random)"]
    assert found.loc["(random)", "best_rate"] == 0.5


def test_raw_scores_are_averaged_before_they_are_normalised(make_run):
    run = make_run(functions=("a",), sizes=(5,), repeats=2, noise={"loo": 0, "moa": 0})
    # By rank or normalised score rbf-tps would lead; by raw mean score rbf-mq does.
    run.scores.loc[run.scores["method"] == "moa", "score"] = [9, 3, 0, 5, 90, 30, 40, 50]
    run.fits["test_r2"] = [0.1, 0.9, 0.5, 0.6] * 2
    averages = Results(run).averages.query("criterion == 'moa'")
    assert list(averages["normalised"]) == pytest.approx([1, 0, 3.5 / 33, 11 / 33])
    rates = tables(run)["averaged_best_rates"].query("size == 'all'").set_index("method")
    assert rates.loc["moa", "best_rate"] == 1


def test_reasons_that_differ_in_their_numbers_share_a_row(make_run):
    run = make_run(delivered=("shirker",))
    failed = run.fits.query("surrogate == 'shirker' and function == 'steep-10'").index
    run.fits.loc[failed, ["test_r2", "test_rmse", "nrmse"]] = np.nan
    run.fits.loc[failed, "failure"] = [
        f"-{i}.5e-3 is low (a.py, line {10 + i % 2})" for i in range(18)
    ]
    assert tables(run)["failures"][["failure", "count"]].to_numpy().tolist() == [
        ["-0.5e-3 is low (a.py, line 10)", 9],
        ["-1.5e-3 is low (a.py, line 11)", 9],
    ]


def test_pooled_intervals_allow_for_the_functions_except_on_the_papers(make_run):
    widths = {}
    for claims in (False, True):
        run = make_run(functions=tuple("abcdef"), repeats=20, noise={"loo": 0}, claims=claims)
        run.scores.loc[run.scores["function"] < "d", "score"] *= -1  # always right, or never
        row = overall(run).loc["loo"]
        widths[claims] = row.best_rate_high - row.best_rate_low
    assert widths[True] < 0.11
    assert widths[False] > 0.55


def test_failures_are_counted_once_and_a_lone_candidate_earns_nothing(make_run):
    run = make_run(surrogates=("a", "b"), delivered=("extra",))
    unfit = run.fits["surrogate"].isin(["b", "extra"]) & (run.fits["repeat"] == 0)
    run.fits.loc[unfit, ["test_r2", "nrmse", "failure"]] = np.nan, np.nan, "singular"
    unscored = (run.scores["surrogate"] == "b") & (run.scores["repeat"] <= 1)
    run.scores.loc[unscored & (run.scores["method"] == "moa"), ["score", "failure"]] = np.nan, "NaN"
    found = tables(run)
    assert set(found["measures"]["trials"]) == {30}
    assert found["league"].set_index("model")["failed"].to_dict() == {"a": 0, "b": 6, "extra": 6}
    assert found["failures"][["surrogate", "step", "failure", "count"]].to_numpy().tolist() == [
        ["b", "fit", "singular", 6],
        ["extra", "fit", "singular", 6],
        ["b", "moa", "NaN", 6],
    ]
