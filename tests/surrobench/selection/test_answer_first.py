"""`select` opens with how far off each model is, and whether that will do."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from surrobench import InputError, select
from surrobench.selection.accuracy import Need, parse_needs
from surrogates import PRS

RNG = np.random.default_rng(0)
X = np.mgrid[:8, :5].reshape(2, -1).T / [7, 4] + 0.04 * RNG.random((40, 2))
NOISE = RNG.normal(size=(3, 40))
Y = 10 + 5 * X[:, 0] + 0.2 * NOISE[0]
LINE = {"line": LinearRegression()}


def entry(y, inputs=X, **options):
    return select(inputs, y, models=LINE, **options).to_dict()["targets"]["y"]


@pytest.mark.parametrize("y", [Y, -Y, Y - 12], ids=["positive", "negative", "both signs"])
def test_the_errors_are_those_of_literal_refitting(y):
    errors = np.abs(y - cross_val_predict(LinearRegression(), X, y, cv=LeaveOneOut()))
    crosses = y.min() < 0 < y.max()
    percents = 100 * errors / (np.ptp(y) if crosses else np.abs(y))
    found = entry(y)
    assert found["error"] == pytest.approx(
        {
            "typical": np.mean(errors**2) ** 0.5,
            "typical_percent": np.mean(percents**2) ** 0.5,
            "worst": errors.max(),
            "worst_percent": percents.max(),
            "percent_of": "range" if crosses else "value",
        }
    )
    typical = f"{found['error']['typical']:.3f} ({found['error']['typical_percent']:.2g}%"
    assert found["answer"][0].startswith(f"Use line for y: typically off by {typical}")
    assert ("of its range" in found["answer"][0]) == crosses


@pytest.mark.parametrize(
    ("need", "is_met"), [("5%", True), ({"y": "1%"}, False), ("y=0.4", True), (0.1, False)]
)
def test_a_need_is_met_or_not_yet(need, is_met):
    found = entry(Y, need=need)
    assert found["good_enough"] is is_met
    assert ("good enough" in found["answer"][0], "not yet" in found["answer"][0]) == (
        is_met,
        not is_met,
    )


@pytest.mark.parametrize("y", [1000 + NOISE[1], np.ones(40)], ids=["noise", "constant"])
def test_a_model_without_skill_is_never_good_enough(y):
    found = entry(y, need="50%")
    assert found["good_enough"] is False
    assert not any("good enough" in line or "Use " in line for line in found["answer"])


def test_the_test_rows_and_new_sweeps_must_meet_the_need_too():
    found = entry(Y, need="5%", test=(X[:5] + 0.1, Y[:5] + 3))
    assert found["good_enough"] is False
    assert "as on the test rows it is off by" in found["answer"][0]
    swept = np.column_stack([np.repeat(X[:5], 8, axis=0), np.tile(np.arange(8), 5)])
    y = 50 + swept[:, 2] + np.repeat(NOISE[0, :5], 8)
    assert entry(y, swept, need=1e3)["good_enough"] is True
    found = entry(y, swept, need=1.01 * entry(y, swept)["error"]["typical"])
    assert "as on new sweeps it is off by" in found["answer"][0]


def test_needs_are_read_in_each_form():
    expected = {"a,b": Need(0.05, True), "c": Need(2, False)}
    for given in ["a,b=5%, c=2", ["c<=2", "5 %"], {"a,b": "5%", "c": 2}]:
        assert parse_needs(given, ["a,b", "c"]) == expected
    for given in ["c=", "c=-1", "c=nan", "c=0%", "c=2 mm", "d=1", "c=1,c=2", {"c": None}]:
        with pytest.raises(InputError):
            parse_needs(given, ["a,b", "c"])


def test_three_responses_fit_on_a_screen_with_each_caution_once():
    inputs = np.column_stack([X, np.ones(40)])
    y = {"a": Y, "b": 3 + X[:, 1] ** 2, "c": Y + 30 * (np.arange(40) == 7)}
    lines = str(select(inputs, y, models="prs,rbf-tps,rbf-smooth,kriging")).splitlines()
    text = " ".join(lines)
    assert len(lines) <= 28
    assert text.startswith("Check row 7 first")
    assert text.index("Use ") < text.index("for b: exact") < text.index("The leading models")
    assert text.count("never vary") == text.count("optimistic") == 1


def test_the_winner_leads_the_table_though_another_scored_lower():
    grid = np.array(np.meshgrid(*[[-1, 0, 1]] * 2)).reshape(2, -1).T
    runs = np.vstack([grid, [[0, 0]] * 3])
    y = runs[:, 0] + 0.1 * NOISE[2, :12]

    class Nudged(PRS):
        def predict(self, X):
            return 0.99 * super().predict(X) + 0.01 * X[:, 0]

    selection = select(runs, y, models=["prs", Nudged()], n_jobs=1)
    assert selection["y"].candidates[0].name != selection.best == "prs"
    assert str(selection).split("─\n")[1].startswith("prs ")


def test_only_the_page_explains_and_only_a_model_with_skill(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("surrobench.explain.effects.estimate", pytest.fail)
        selection = select(X, {"y": Y, "noise": NOISE[1]}, models="prs")
        assert str(selection) and selection.to_dict()
    selection.write_page(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "y depends most on x1" in page and "y along each input" in page
    assert "What noise depends on" not in page
