"""The next runs: toward a goal, toward accuracy, and always where runs may go."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats
from scipy.spatial.distance import cdist, pdist

import surrobench
from surrobench import InputError
from surrobench.cli import main
from surrogates import GPAverage, Kriging, LogResponse, Space
from surrogates.gp.process import Process, posterior
from surrokit.strategies import STRATEGIES, Belief, Situation
from surrokit.strategies.improvement import log_improvement

X = np.random.default_rng(0).random((30, 2))
y = np.sin(3 * X).sum(axis=1)
UNIT = [[0, 1]] * 2
WAYS = [{"minimize": "y"}, {"strategy": "variance"}, {"strategy": "cv-voronoi"}]
every_way = pytest.mark.parametrize("way", WAYS, ids=str)


def suggest(X=X, y=y, runs=3, models="kriging", **options):
    return surrobench.suggest(X, y, runs, models=models, n_jobs=1, **options)


def situation(X, belief, bounds):
    space = Space.from_bounds(bounds)
    return Situation(space, space, X, X[:0], {"y": belief})


@pytest.mark.parametrize("z", [-30, -4, -1, 0, 3])
def test_the_improvement_is_its_integral(z):
    scaled = integrate.quad(lambda t: t * np.exp(z * t - t * t / 2), 0, np.inf)[0]
    assert log_improvement(np.array(z)) == pytest.approx(np.log(scaled) + stats.norm.logpdf(z))


@pytest.mark.parametrize("model", [Kriging(), GPAverage(), LogResponse(Kriging())], ids=repr)
def test_a_posterior_holds_the_model_s_predictions(model):
    fitted, new = model.fit(X[:12], 2 + y[:12]), X[12:]
    processes = posterior(fitted)
    assert_allclose(sum(p.weight * p.respond(p.mean(new)) for p in processes), fitted.predict(new))
    for process in processes:
        mean, std = process.moments(new)
        assert_allclose(process.latent(process.respond(mean)), mean, atol=1e-9)
        assert_allclose(process.covariance(new).diagonal(), std**2, rtol=1e-3, atol=1e-9)


def test_expecting_a_run_equals_refitting_with_it():
    model = Kriging("matern52", 0.01, 5.0, bounds=UNIT)
    [before] = posterior(model.fit(X[:10], y[:10]))
    [after] = posterior(model.fit(X[:12], y[:12]))
    ratios = before.expecting(X[10:12]).moments(X[12:])[1] / after.moments(X[12:])[1]
    assert_allclose(ratios**2, before.noise / after.noise)


def test_variance_reduction_picks_the_run_that_lowers_the_variance_most(monkeypatch):
    monkeypatch.setattr(Process, "surprises", lambda self: (np.zeros((1, 1)), np.ones(1)))
    x = np.array([[0.0], [0.1], [0.2], [0.9], [1.0]])
    fitted = Kriging("matern52", 0.01, 10.0).fit(x, np.sin(5 * x[:, 0]))
    [process], grid = posterior(fitted), np.linspace(0, 1, 101)[:, None]
    left = [np.sum(process.expecting(row[None]).moments(grid)[1] ** 2) for row in grid]
    belief = Belief(np.sin(5 * x[:, 0]), fitted, [process], None)
    [[chosen]] = STRATEGIES["variance"](situation(x, belief, [[0, 1]]), 1)
    assert chosen == pytest.approx(grid[np.argmin(left), 0], abs=0.03)


def test_cells_are_visited_by_error_at_their_far_ends():
    belief = Belief(np.zeros(4), None, [], lambda: np.array([2.0, 3, 0, 1]))
    points = STRATEGIES["cv-voronoi"](
        situation(np.array([[0.0], [2], [8], [9]]), belief, [[0, 12]]), 3
    )
    assert points.ravel() == pytest.approx([5, 1, 12], abs=0.02)


def test_a_model_without_a_posterior_goes_to_its_largest_held_out_error():
    spiked = y + 5 * (np.arange(30) == 7)
    residuals = surrobench.select(X, spiked, models="rbf-tps")["y"].residuals
    span, point = np.ptp(X, axis=0), suggest(y=spiked, runs=1, models="rbf-tps").to_numpy()
    assert cdist(point / span, X / span).argmin() == np.abs(residuals).argmax()


def test_a_limited_optimum_is_found_and_reported():
    def responses(rows):
        return {"gain": -((rows - 0.8) ** 2).sum(axis=1), "mass": rows.sum(axis=1)}

    rows = X[:10]
    for seed in range(4):
        options = {"maximize": "gain", "subject_to": "mass<=1", "bounds": UNIT, "seed": seed}
        found = suggest(rows, responses(rows), 2, None, **options)
        rows = np.vstack([rows, found])
    best, optimum = found.attrs["best_run"], found.attrs["optimum"]
    assert best["mass"] <= 1
    assert best["gain"] == pytest.approx(-0.18, abs=0.003)
    assert (optimum["x1"], optimum["x2"]) == pytest.approx((0.5, 0.5), abs=0.02)
    assert optimum["gain_low"] <= optimum["gain"] <= optimum["gain_high"]


def test_without_a_feasible_run_one_is_sought():
    rows = X[X.sum(axis=1) > 0.7]
    responses = {"cost": -rows[:, 0], "mass": rows.sum(axis=1)}
    found = suggest(rows, responses, 1, minimize="cost", subject_to=["mass < 0.4"], bounds=UNIT)
    assert found.attrs["best_run"] is None
    assert found.sum(axis=1)[0] < 0.4


@every_way
def test_runs_keep_away_from_failures_and_each_other(way):
    failed = X[:, 0] < 0.3
    points = suggest(y=np.where(failed, np.nan, y), runs=5, bounds=UNIT, **way).to_numpy()
    assert ((points >= 0) & (points <= 1)).all()
    assert not failed[cdist(points, X).argmin(axis=1)].any()
    assert pdist(points).min() > 0.03


@every_way
def test_a_pending_run_is_neither_repeated_nor_taken_for_a_failure(way):
    first = suggest(X[:8], y[:8], 2, **way)
    second = suggest(X[:8], y[:8], 2, pending=first, **way)
    assert cdist(first, second).min() > 0
    bounds = np.column_stack([X[:8].min(axis=0), X[:8].max(axis=0)])
    listed = suggest(
        np.vstack([X[:8], first]), [*y[:8], np.nan, np.nan], 2, pending=first, bounds=bounds, **way
    )
    assert_allclose(listed, second, atol=1e-3)


@every_way
def test_kinds_sums_and_fixed_inputs_are_kept(way):
    inputs = {"alloy": ["Al", "Cu", "Mg"], "fins": range(6, 25), "wall": [1, 1.5, 2]}
    inputs |= {"a": (0, 80), "b": (0, 80), "c": (0, 50)}
    made = surrobench.design(inputs, 24, sums={"a,b,c": 100})
    response = (made.a - 30) ** 2 / 100 + made.fins * made.wall + 9 * (made.alloy == "Cu")
    found = suggest(made, response.rename("y"), fix={"alloy": "cu", "c": 20}, **way)
    assert ({*found.alloy}, {*found.c}, found.fins.dtype) == ({"Cu"}, {20}, int)
    assert {*found.wall} <= {1, 1.5, 2}
    assert_allclose(found.a + found.b, 80)


@every_way
def test_where_every_combination_is_made_runs_are_repeated_and_said_to_be(way):
    grid = np.array([(blades, stages) for blades in range(2, 6) for stages in range(1, 4)])
    found = suggest(grid, grid[:, 1] * grid[:, 0] ** 0.5, **way)
    assert len({*map(tuple, found.to_numpy())} & {*map(tuple, grid)}) == 3
    assert "repeat earlier runs" in " ".join(found.attrs["notes"])


def test_a_constant_response_fills_the_gaps():
    assert suggest([0, 1, 2, 10.5], np.ones(4), runs=1)["x1"][0] == pytest.approx(6.25, abs=0.02)


def test_a_seed_fixes_the_runs_and_units_only_scale_them():
    first = suggest(seed=1)
    assert first.equals(suggest(seed=1))
    assert not first.equals(suggest(seed=2))
    assert_allclose(suggest(X * [1e3, 1] + 5, seed=1), first * [1e3, 1] + 5, rtol=1e-3)


@every_way
def test_named_bounds_logs_and_constant_inputs(way):
    frame = pd.DataFrame({"rate": 10 ** (6 * X[:, 0]), "gap": X[:, 1], "fixed": 2.0})
    points = suggest(frame, runs=10, log="rate", bounds={"gap": (0.5, 0.5)}, **way)
    assert list(points) == list(frame)
    assert (points[["gap", "fixed"]] == [0.5, 2]).all(axis=None)
    assert 1 < points["rate"].min() < 1e3 < points["rate"].max() < 1e6


def test_a_strategy_of_your_own(tmp_path):
    (tmp_path / "mine.py").write_text(
        "def at_random(situation, count): return situation.draw(count)"
    )
    assert len(suggest(strategy=f"{tmp_path}/mine.py:at_random")) == 3
    with pytest.raises(InputError, match="break the inputs' ranges"):
        suggest(strategy=lambda situation, count: 5 + situation.draw(count))


def test_the_command_takes_its_responses_from_the_goal(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(
        {"gap (mm)": X[:, 0], "alloy": ["Al", "Cu"] * 15, "Rth": y, "mass": X[:, 0] ** 2}
    )
    table.to_csv("runs.csv", index=False)
    table[:1].assign(alloy="Cu").to_csv("pending.csv", index=False)
    options = "--inputs gap,alloy --minimize rth --subject-to mass>=0.25 --fix alloy=Al"
    with pytest.raises(SystemExit) as stop:
        main(["suggest", "runs.csv", *options.split(), "--pending", "pending.csv"])
    printed = capsys.readouterr()
    assert stop.value.code == 0, printed.err
    [(gap, alloy)] = pd.read_csv(io.StringIO(printed.out)).to_numpy()
    assert (gap > 0.49, alloy) == (True, "Al")
    assert "best run so far" in printed.err
    assert "90% interval" in printed.err


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"runs": 0}, "1 to 1,000"),
        ({"runs": 1_001}, "1 to 1,000"),
        ({"bounds": [0, 1]}, "shape"),
        ({"bounds": {"x3": (0, 1)}}, "unknown input"),
        ({"bounds": {"x1": (1, 0)}}, "lower one first"),
        ({"bounds": {"x1": (0, 1)}, "log": "x1"}, "positive lower bound"),
        ({"bounds": [[0.5, 0.5]] * 2}, "room for only 1"),
        ({"bounds": {"x1": (2, 3)}, "y": np.where(X[:, 0] > 0.5, np.nan, y)}, "failed"),
        ({"minimize": "z"}, "unknown response"),
        ({"minimize": "y", "maximize": "y"}, "one goal"),
        ({"minimize": "y", "models": "prs"}, "knows its own uncertainty"),
        ({"subject_to": "y=3"}, "not a limit"),
        ({"strategy": "improvement"}, "needs a goal"),
        ({"strategy": "varience"}, "did you mean 'variance'"),
        ({"fix": {"x1": "wide"}}, "at one number"),
        ({"pending": [[0.5, np.nan]]}, "pending run 1"),
    ],
)
def test_bad_input_names_its_cause(changes, message):
    with pytest.raises(InputError, match=message):
        suggest(**changes)


def test_surprises_are_the_standardised_residuals_of_refitting():
    model, rows = Kriging("matern52", 0.01, 5.0, bounds=UNIT), np.arange(8)
    [process] = posterior(model.fit(X[:8], y[:8]))
    literal = []
    for row in rows:
        mean, std = model.fit(X[:8][rows != row], y[:8][rows != row]).predict(X[[row]], True)
        scale = process.expansion.process_variance / model.solution_.process_variance
        literal += [*(y[row] - mean) / (std * scale**0.5)]
    assert_allclose(process.surprises()[1], literal)
