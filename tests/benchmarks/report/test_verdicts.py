from pathlib import Path

import numpy as np
import pytest

from benchmarks.analysis import Results
from benchmarks.analysis.intervals import REPLICATES
from benchmarks.paper.claims import CLAIMS, verdicts_on
from benchmarks.paper.evidence import Quantity
from benchmarks.paper.verdicts import Within

FUNCTIONS = ("a", "b", "c", "d-10", "e-10", "rotor-table")
SUPPORTED, CONTRADICTED, INCONCLUSIVE = "supported", "contradicted", "inconclusive"


def statuses(run):
    return {verdict.number: verdict.status for verdict in verdicts_on(Results(run))}


def scripted(make_run, right, best="rbf-mq", worst="prs", repeats=10):
    """A run whose methods rank perfectly where `right(rows)` holds, and backwards elsewhere."""
    run = make_run(functions=FUNCTIONS, repeats=repeats, claims=True)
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
        (lambda rows: rows["size"] == 5, set(), {2, 4, 5, 6, 10, 12, 13}),
        (lambda rows: rows["size"] > 0, {16}, {2, 6, 10, 12}),
    ],
)
def test_verdicts_follow_the_rows(make_run, right, supported, contradicted):
    found = statuses(scripted(make_run, right))
    assert {n for n in found if found[n] == SUPPORTED} == supported | {14, 15}
    assert {n for n in found if found[n] == CONTRADICTED} == contradicted


def test_claims_of_a_range_can_be_supported(make_run):
    def half(rows):
        return rows["function"].isin(["a", "b"]) | (rows["function"].eq("c") & rows["size"].eq(5))

    def moa_slips_once(rows):
        return ~((rows["method"] == "moa") & (rows["size"] == 5) & (rows["function"] == "a"))

    assert statuses(scripted(make_run, half))[12] == SUPPORTED
    assert statuses(scripted(make_run, moa_slips_once))[11] == SUPPORTED


def test_one_rotor_trial_a_size_settles_observations_but_no_probability(make_run):
    found = statuses(scripted(make_run, only("moa", 5, 8, 10), best="prs", worst="kriging"))
    assert [found[n] for n in (14, 15, 17)] == [CONTRADICTED, CONTRADICTED, INCONCLUSIVE]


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
    bootstrapped = np.resize([high, low], 1 + REPLICATES)
    assert Within("gap", Quantity(bootstrapped, designs=10), above=0).status == status


def test_the_manual_lists_every_claim():
    page = (Path(__file__).parents[3] / "docs/paper.md").read_text("utf-8")
    for number, claim in enumerate(CLAIMS, start=1):
        assert f"| {number} | {claim.section} | {claim.text} |" in page
