import re
from pathlib import Path

import numpy as np
import pytest

from benchmarks.analysis import Results
from benchmarks.analysis.intervals import REPLICATES
from benchmarks.paper.claims import CLAIMS, verdicts_on
from benchmarks.paper.evidence import Quantity
from benchmarks.paper.verdicts import Within
from benchmarks.report.answer import answer

FUNCTIONS = ("a", "b", "c", "d-10", "e-10", "rotor-table")
SUPPORTED, CONTRADICTED, INCONCLUSIVE = "supported", "contradicted", "inconclusive"


def statuses(run):
    return {verdict.number: verdict.status for verdict in verdicts_on(Results(run))}


def scripted(make_run, right, best="rbf-mq", worst="prs", repeats=10, functions=FUNCTIONS):
    """A run whose methods rank perfectly where `right(rows)` holds, and backwards elsewhere."""
    run = make_run(functions=functions, repeats=repeats, claims=True)
    errors = {"prs": 0.4, "rbf-mq": 0.5, "rbf-tps": 0.6, "kriging": 0.7, best: 0.1, worst: 0.9}
    run.fits["test_rmse"] = run.fits["surrogate"].map(errors).astype(float)
    run.fits["test_r2"] = 1 - run.fits["test_rmse"] ** 2
    truth = run.scores["surrogate"].map(errors).astype(float)
    run.scores["score"] = np.where(right(run.scores), truth, -truth)
    return run


def only(method, *sizes):
    return lambda rows: (rows["method"] == method) & rows["size"].isin(sizes)


@pytest.mark.parametrize(
    ("right", "supported", "contradicted"),
    [
        (only("moa", 8, 10), {1, 2, 3, 5, 6, 7, 8, 10, 13}, {9, 11, 12, 16}),
        (only("loo", 5, 10), {9}, {1, 2, 3, 6, 7, 10, 11, 12, 16}),
        (only("loo", 8, 10), {4, 6, 10}, {1, 2, 3, 7, 8, 11, 12, 16}),
        (lambda rows: rows["size"] == 5, set(), {2, 4, 5, 6, 10, 13}),
        (lambda rows: rows["size"] > 0, {16}, {2, 6, 10, 12}),
    ],
)
def test_verdicts_follow_the_rows(make_run, right, supported, contradicted):
    found = statuses(scripted(make_run, right))
    assert {n for n in found if found[n] == SUPPORTED} == supported | {14, 15}
    assert {n for n in found if found[n] == CONTRADICTED} == contradicted


def test_claims_of_a_range_can_be_supported(make_run):
    many = [f"f{number}" for number in range(40)]

    def half(rows):
        return rows["function"].isin(many[::2])

    def moa_slips_once(rows):
        return ~((rows["method"] == "moa") & (rows["size"] == 5) & (rows["function"] == "a"))

    assert statuses(scripted(make_run, half, repeats=5, functions=many))[12] == SUPPORTED
    assert statuses(scripted(make_run, moa_slips_once))[11] == SUPPORTED


def test_one_rotor_trial_a_size_settles_observations_but_no_probability(make_run):
    found = statuses(scripted(make_run, only("moa", 5, 8, 10), best="prs", worst="kriging"))
    assert [found[n] for n in (14, 15, 17)] == [CONTRADICTED, CONTRADICTED, INCONCLUSIVE]


def test_draws_give_the_rotors_claims_intervals_and_leave_the_others_alone(make_run):
    right = only("moa", 5, 8, 10)
    run = scripted(make_run, right, functions=(*FUNCTIONS, "rotor-pool"))
    verdicts = verdicts_on(Results(run))
    assert [v.status for v in verdicts[13:]] == [SUPPORTED, SUPPORTED, CONTRADICTED, SUPPORTED]
    [is_best] = verdicts[13].conditions
    assert is_best.quantity.interval.low == pytest.approx(30 / (30 + 1.96**2), abs=1e-4)
    without = statuses(scripted(make_run, right))
    assert all(verdict.status == without[verdict.number] for verdict in verdicts[:13])


def test_one_case_in_five_that_every_design_agrees_on_is_no_trend(make_run):
    def gains_one(rows):
        return (rows["function"] == "a") & (rows["size"] == 10)

    verdicts = verdicts_on(Results(scripted(make_run, gains_one)))
    assert verdicts[12].status == INCONCLUSIVE
    assert verdicts[12].conditions[0].quantity.interval.value == pytest.approx(0.2)
    for condition in (each for verdict in verdicts[:13] for each in verdict.conditions):
        assert condition.quantity.interval.low < condition.quantity.interval.high


@pytest.mark.parametrize(
    ("winner", "words"), [("moa", "finding replicates"), ("loo", "does not replicate")]
)
def test_the_opening_gives_the_finding_in_the_papers_words(make_run, winner, words):
    text = " ".join(answer(Results(scripted(make_run, only(winner, 5, 8, 10)))))
    assert words in text
    assert not {"loo", "moa"} & set(re.findall(r"\w+", text))


def test_a_few_designs_settle_nothing(make_run):
    found = statuses(scripted(make_run, only("moa", 8, 10), repeats=4))
    assert {found[number] for number in range(1, 14)} == {INCONCLUSIVE}


def test_claims_that_a_study_cannot_test_are_inconclusive(make_run):
    verdicts = verdicts_on(Results(make_run(methods=("kfold",), claims=True)))
    assert {(verdict.status, len(verdict.conditions)) for verdict in verdicts} == {
        (INCONCLUSIVE, 0)
    }


@pytest.mark.parametrize(
    ("low", "high", "status"),
    [(0.01, 0.2, SUPPORTED), (-0.1, 0.2, INCONCLUSIVE), (-0.2, -0.01, CONTRADICTED)],
)
def test_the_whole_interval_decides(low, high, status):
    bootstrapped = np.resize([(high + low) / 2, high, low], 1 + REPLICATES)
    gap = Quantity(bootstrapped, designs=10, cases=1000, limits=(-1, 1))
    assert Within("gap", gap, above=0).status == status


def test_the_manual_lists_every_claim():
    page = (Path(__file__).parents[3] / "docs/paper.md").read_text("utf-8")
    for number, claim in enumerate(CLAIMS, start=1):
        assert f"| {number} | {claim.section} | {claim.text} |" in page
