from dataclasses import replace

import numpy as np
import pytest

import benchmarks
from benchmarks import registry
from benchmarks.analysis import Results
from benchmarks.engine.study import bundled_studies, read_study
from benchmarks.paper import reading_tables
from benchmarks.paper.reading_figure import leads
from benchmarks.paper.readings import OTHERS, STAND_INS, readings_in
from benchmarks.report.answer import answer
from surrokit.recipes.entry import Entry
from testfunctions import SUITES

PAID = {"use": "moa", "row": "stays", "response": "true"}
METHODS = {"loo": "loo", "moa": "moa", "paid": PAID, "random": "random-points"}
QUICK = {"in_process": True, "report": False}
ENDINGS = {
    f"2n-{label}": {"use": "twice-the-runs", "method": METHODS[label]}
    for label in ("loo", "paid", "random")
}


def entries(given):
    return tuple(Entry.of(item, label) for label, item in given.items())


@pytest.fixture(scope="module")
def results(make_run):
    """The paid reading is exact on the stand-ins and blind elsewhere. It ends twice as far off."""
    noise = {"loo": 0.7, "moa": 9, "paid": 0, "random": 0}
    functions = (*SUITES["paper"], *"abcde")
    run = make_run(functions, methods=METHODS, delivered=ENDINGS, noise=noise, repeats=10)
    blind = (run.scores["method"] == "paid") & ~run.scores["function"].isin(SUITES["paper"])
    run.scores.loc[blind, "score"] = 1.0
    errors = {"2n-loo": 0.1, "2n-paid": 0.2, "2n-random": 0.4}
    run.fits["nrmse"] = run.fits["surrogate"].astype(str).map(errors).fillna(run.fits["nrmse"])
    study = replace(run.study, methods=entries(METHODS), delivered=entries(ENDINGS))
    return Results(replace(run, study=study))


def test_leads_are_measured_within_each_group_of_functions(results):
    rows = readings_in(results).leads.set_index(["functions", "method"])
    scores = results.run.scores.query("method == 'loo'")
    rmse = results.run.fits.query("surrogate in @results.lineup")["test_rmse"].to_numpy()
    hit = scores["score"].to_numpy().reshape(-1, 4).argmin(1) == rmse.reshape(-1, 4).argmin(1)
    assert rows.loc[(STAND_INS, "paid"), "best_lead"] == pytest.approx(1 - hit[:120].mean())
    assert rows.loc[(OTHERS, "paid"), "best_lead"] == pytest.approx(0.25 - hit[120:].mean())


def test_each_reading_is_judged_as_if_it_were_the_papers(results):
    first = readings_in(results).verdicts.query("claim == 1").set_index(["functions", "method"])
    assert first.loc[STAND_INS, "verdict"].to_dict() == {"moa": "contradicted", "paid": "supported"}
    assert first.loc[(OTHERS, "paid"), "verdict"] == "contradicted"


def test_paid_readings_meet_their_rivals(results):
    row = readings_in(results).budgets.query("method == 'paid'").iloc[0]
    assert (row["rmse_over_loo"], row["rmse_over_random"]) == pytest.approx((2, 0.5))
    assert row["best_lead_low"] < row["best_lead"] == 0
    text = " ".join(answer(results))
    assert "reproduced only by readings that pay" in text
    assert "On the 4 stand-ins, 1 of 1 beat LOO-CV" in text
    assert "On the 5 other functions, none of 1 beat LOO-CV" in text


def test_the_exhibits_name_every_reading(results):
    readings = readings_in(results)
    names = {"moved, own response (our default)", "stays, true response"}
    claims, *_ = reading_tables.exhibits(readings)
    assert {row[0] for row in claims.table.rows} == names
    assert names < {label.get_text() for label in leads(readings).figure.axes[0].get_yticklabels()}


def test_a_study_of_other_methods_or_functions_is_not_about_the_readings(results):
    study = results.run.study
    for change in (
        {"functions": study.functions[1:]},
        {"methods": entries(METHODS | {"moa": "kfold"})},
    ):
        assert readings_in(Results(replace(results.run, study=replace(study, **change)))) is None


def test_the_bundled_studys_other_functions_follow_its_rule():
    labels = {entry.label for entry in read_study(bundled_studies()["sensitivity"]).functions}
    small = {name for name in SUITES["untuned"] if registry.function(name).dimension <= 10}
    assert labels == {*SUITES["paper"], *small}


def test_a_study_pays_for_runs_and_draws_from_the_rotors_pool(tmp_path):
    study = {"surrogates": ["prs", "rbf-tps"], "sizes": [3], "repeats": 3}
    paid = {"functions": ["branin"], "methods": METHODS, "delivered": ENDINGS}
    run = benchmarks.run_study(study | paid, tmp_path / "paid", **QUICK)
    assert not (run.fits["failure"] != "").any()
    extra = run.scores.groupby("method", observed=True)["extra_runs"].max()
    assert extra.to_dict() == {"loo": 0, "moa": 0, "paid": 6, "random": 6}
    assert Results(run).accuracy.overall["extra_runs"].tolist()[:4] == [0, 0, 6, 6]

    run = benchmarks.run_study(study | {"functions": ["rotor-pool"]}, tmp_path / "pool", **QUICK)
    assert len(np.unique(run.fits["test_rmse"])) == 6
    assert not run.fits["pooled"].any()
