import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

from cvmethods import BestOf, LeaveOneOut, Reference, Sample
from surrogates import PRS, RBF, GPAverage, Kriging, LogResponse

X = np.random.default_rng(0).random((14, 2))
Y = 2 + np.sin(4 * X[:, 0]) * X[:, 1]
UNIT = np.array([[0.0, 1.0]] * 2)


def test_the_score_is_the_mean_squared_distance_over_the_box():
    models = [PRS(1, UNIT), RBF(bounds=UNIT)]
    grid = np.stack(np.meshgrid(*[np.arange(0.005, 1, 0.01)] * 2), axis=-1).reshape(-1, 2)
    centre = GPAverage(UNIT).fit(X, Y).predict(grid)
    expected = [np.mean((clone(model).fit(X, Y).predict(grid) - centre) ** 2) for model in models]
    assert_allclose([s.score for s in Reference().compare(models, X, Y, UNIT)], expected, rtol=0.02)


def test_chances_sum_to_one_and_twins_share_theirs():
    scores = Reference().compare({"flat": PRS(0), "a": Kriging(), "b": Kriging()}, X, Y)
    assert [score.probability_best for score in scores.values()] == [0, 0.5, 0.5]


def test_without_bounds_the_region_follows_the_data():
    t, scatter = np.random.default_rng(0).random((2, 60))
    band = np.column_stack([t, t + 0.05 * scatter])
    points = Reference().points(Sample(band, t))
    assert np.abs(points[:, 0] - points[:, 1]).max() < 0.2
    assert np.ptp(points[:, 0]) > 0.9


def test_an_input_with_few_levels_stays_on_them():
    levels = np.column_stack([X[:, 0], np.arange(14) % 3])
    assert set(Reference().points(Sample(levels, Y))[:, 1]) == {0, 1, 2}


@pytest.mark.parametrize(
    "own_kind", [GPAverage(), LogResponse(GPAverage()), BestOf([PRS(), RBF(), Kriging()])], ids=repr
)
def test_a_reference_never_judges_its_own_kind(own_kind):
    method = Reference(Kriging() if isinstance(own_kind, BestOf) else None)
    arguments = [PRS(), own_kind], X[:6], Y[:6]
    held_out = LeaveOneOut().compare(*arguments)
    assert [s.score for s in method.compare(*arguments)] == [s.score for s in held_out]


def test_a_continuous_input_is_judged_between_its_rows():
    points = Reference().points(Sample(X[:, :1], Y))
    assert not np.isin(points, X).any()


def test_the_region_keeps_the_exact_relations_of_the_rows():
    rng = np.random.default_rng(0)
    walls, roof, level = rng.integers([[5], [4], [3]], size=(3, 40))
    rows = np.column_stack([walls, roof, walls + 2 * roof, np.eye(3)[level], rng.random(40)])
    points = Reference().points(Sample(rows, rng.random(40)))
    assert len(points) > 200
    assert_allclose(points[:, 2], points[:, 0] + 2 * points[:, 1], atol=1e-9)
    assert_allclose(points[:, 3:6].sum(axis=1), 1)
