"""MOA-CV's readings, and the methods set beside them, each against its definition written out."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from cvmethods import (
    CorrectedMonteCarlo,
    KFold,
    KFoldAverage,
    LeaveOneOut,
    MonteCarlo,
    MoveOneAway,
    RandomPoints,
    Sample,
    TwiceTheRuns,
)
from surrogates import PRS, RBF, Kriging, with_bounds
from surrogates.state import from_state, to_state

BOX = np.array([[-1.0, 3.0], [10.0, 20.0]])
FOUR = [PRS(), RBF("multiquadric"), RBF("thin_plate"), Kriging()]
PLACES = [("moved", "origin"), ("moved", "target"), ("left-out", "target"), ("stays", "target")]
READINGS = [
    (*place, response)
    for place, response in product(PLACES, ["model", "kept", "mean", "true"])
    if (place[0], response) != ("stays", "model")
]


def truth(X):
    return 4 + np.sin(2 * X[:, 0]) * np.sqrt(X[:, 1])


def sample(rows=11):
    X = np.random.default_rng(0).uniform(*BOX.T, (rows, 2))
    return X, truth(X)


def fit(model, X, y):
    return with_bounds(model, BOX).fit(X, y)


def literal_errors(method, model, X, y):
    data = Sample(X, y, BOX)
    whole, four = fit(model, X, y), [fit(each, X, y) for each in FOUR]
    for draw in method.targets(data):
        for rows, target in zip(data.sites, draw, strict=True):
            Z, others = np.tile(target, (len(rows), 1)), np.setdiff1d(range(len(y)), rows)
            response = {
                "model": whole.predict(Z),
                "kept": y[rows],
                "mean": np.mean([each.predict(Z) for each in four], axis=0),
                "true": truth(Z),
            }[method.response]
            training = {
                "moved": (np.vstack([X[others], Z]), np.append(y[others], response)),
                "left-out": (X[others], y[others]),
                "stays": (X, y),
            }[method.row]
            where, actual = (X[rows], y[rows]) if method.error_at == "origin" else (Z, response)
            yield from zip(actual - fit(model, *training).predict(where), actual, strict=True)


@pytest.mark.parametrize(("row", "error_at", "response"), READINGS)
@pytest.mark.parametrize(
    ("model", "step", "loss", "has_repeats"),
    [
        (PRS(), "neighbour", "squared", True),
        (RBF("thin_plate"), "box", "absolute", True),
        (Kriging(), "neighbour", "squared", False),
        (Ridge(), "box", "relative", False),
    ],
    ids=["prs", "tps", "kriging", "ridge"],
)
def test_each_reading_is_its_definition(row, error_at, response, model, step, loss, has_repeats):
    X, y = sample()
    if has_repeats:
        X[7] = X[2]
    reading = {"row": row, "error_at": error_at, "response": response, "step": step, "loss": loss}
    method = MoveOneAway(0.2, draws=2, function=truth, **reading)
    errors, actual = np.transpose(list(literal_errors(method, model, X, y)))
    losses = {"squared": errors**2, "absolute": abs(errors), "relative": abs(errors / actual)}
    score = method.evaluate(model, X, y, BOX)
    expected = losses[loss].mean(), np.mean(errors**2)
    assert (score.score, score.mse) == pytest.approx(expected, rel=1e-5, abs=1e-9)
    assert score.extra_runs == (2 * (11 - has_repeats) if response == "true" else 0)


def test_the_default_keeps_the_released_numbers():
    scores = [each.score for each in MoveOneAway().compare(FOUR, *sample(), BOX)]
    assert_allclose(scores, [0.7595196, 0.04253495, 0.0995175, 0.0003026515], rtol=1e-5)


def test_a_step_of_the_box_has_that_share_of_each_range():
    X = BOX.mean(axis=1) + np.array([[0, 0], [0.01, 0.01]])
    steps = MoveOneAway(0.05, 3000, step="box").targets(Sample(X, truth(X), BOX)) - X
    assert_allclose(steps.std(axis=(0, 1)), [0.2, 0.5], rtol=0.03)


@pytest.mark.parametrize("method", [MoveOneAway(response="true"), RandomPoints()], ids=repr)
def test_paid_runs_are_made_once_counted_and_refused_without_the_function(method):
    assert "true function" in method.refusal()
    with pytest.raises(ValueError, match="true function"):
        method.evaluate(PRS(), *sample())
    asked = []
    method.function = lambda X: asked.append(X) or truth(X)
    scores = method.compare(FOUR, *sample(), BOX)
    assert [len(X) for X in asked] == [scores[0].extra_runs] == [11]
    assert ((BOX[:, 0] <= asked[0]) & (asked[0] <= BOX[:, 1])).all()
    method.function = lambda X: np.full(len(X), np.nan)
    with pytest.raises(ValueError, match="finite response"):
        method.evaluate(PRS(), *sample())


def test_free_methods_have_no_refusal():
    assert MoveOneAway(response="mean").refusal() is LeaveOneOut().refusal() is None


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"row": "gone"}, '"left-out"'),
        ({"row": "stays"}, "other than the model's own"),
        ({"row": "left-out", "error_at": "origin"}, "must move"),
        ({"response": "mean", "estimators": []}, "at least one"),
    ],
)
def test_a_reading_that_makes_no_sense_is_refused(parameters, message):
    with pytest.raises(ValueError, match=message):
        MoveOneAway(**parameters).evaluate(PRS(), *sample())


def test_random_points_give_the_test_error():
    score = RandomPoints(truth).evaluate(PRS(), *sample(), BOX)
    errors = truth(score.runs.X) - fit(PRS(), *sample()).predict(score.runs.X)
    assert score.score == pytest.approx(np.mean(errors**2))


@pytest.mark.parametrize("method", [MoveOneAway(response="true"), RandomPoints(), LeaveOneOut()])
def test_twice_the_runs_ends_with_the_pick_fitted_to_all_of_them(method):
    (X, y), asked = sample(), []
    ending = TwiceTheRuns(FOUR, method, lambda Z: asked.append(Z) or truth(Z), BOX).fit(X, y)
    runs = np.vstack([X, *asked] if method.refusal() else asked)
    assert len(runs) == 22
    if method.refusal():
        scores = method.set_params(function=truth).compare(FOUR, X, y, BOX)
    else:
        strata = np.floor((runs - BOX[:, 0]) / np.ptp(BOX, axis=1) * 22)
        assert (np.sort(strata, axis=0) == np.arange(22)[:, None]).all()
        scores = method.compare(FOUR, runs, truth(runs), BOX)
    pick = FOUR[np.argmin([each.score for each in scores])]
    Z = sample(30)[0]
    assert_allclose(ending.predict(Z), fit(pick, runs, truth(runs)).predict(Z))


@pytest.mark.parametrize("model", [PRS(), Kriging(), Ridge()], ids=repr)
def test_corrected_monte_carlo_is_its_definition(model):
    X, y = sample(20)
    method = CorrectedMonteCarlo(6, test_size=0.4)
    held_out, everywhere = [], []
    for fold in method.folds(Sample(X, y, BOX)):
        squares = (y - fit(model, X[fold.training], y[fold.training]).predict(X)) ** 2
        held_out.append(squares[fold.held_out].mean())
        everywhere.append(squares.mean())
    apparent = np.mean((y - fit(model, X, y).predict(X)) ** 2)
    score = method.evaluate(model, X, y, BOX)
    expected = np.mean(held_out) + apparent - np.mean(everywhere)
    assert (score.score, score.mse, score.rmse**2) == pytest.approx([expected] * 3)


def test_the_correction_removes_the_bias_of_least_squares():
    """With p terms and normal inputs, a fit to n rows has an expected error known exactly."""
    rng, rows, inputs = np.random.default_rng(0), 30, 5
    tables = [(rng.normal(size=(rows, inputs)), rng.normal(size=rows)) for _ in range(60)]
    plain, corrected = (
        np.mean([method(8, test_size=0.5).evaluate(PRS(1), *table).mse for table in tables])
        for method in (MonteCarlo, CorrectedMonteCarlo)
    )
    exact = (1 + 1 / rows) * (rows - 2) / (rows - inputs - 2)
    assert abs(corrected - exact) < 0.5 * abs(plain - exact)


def test_kfold_averaging_is_its_definition_and_can_be_stored():
    (X, y), Z, picks = sample(20), sample(40)[0], []
    for fold in KFold(4).folds(Sample(X, y, BOX)):
        fits = [fit(model, X[fold.training], y[fold.training]) for model in FOUR]
        errors = [np.sum((y - each.predict(X))[fold.held_out] ** 2) for each in fits]
        picks.append(fits[np.argmin(errors)].predict(Z))
    average = KFoldAverage(FOUR, KFold(4), BOX).fit(X, y)
    assert_allclose(average.predict(Z), np.mean(picks, axis=0))
    assert_allclose(from_state(*to_state(average)).predict(Z), average.predict(Z))
