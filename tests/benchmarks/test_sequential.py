"""Strategies as designs of a study."""

import numpy as np
import pytest

import benchmarks
import testfunctions


def run(tmp_path, **keys):
    study = {"surrogates": ["kriging"], "methods": [], "repeats": 2, "test_size": 200} | keys
    return benchmarks.run_study(study, tmp_path / "out", in_process=True, report=False)


def test_improvement_leaves_less_regret_than_a_hypercube(tmp_path):
    def bowl(X):
        return ((X - 0.3) ** 2).sum(axis=1)

    bowl.bounds = [(0, 1)] * 2
    designs = ["lhs", {"use": "improvement", "model": "kriging"}]
    done = run(tmp_path, functions=[bowl], designs=designs, rows=[10, 14], tolerance=1e-9)
    table, fits = benchmarks.tables(done)["designs"].set_index(["design", "size"]), done.fits
    assert table.regret["improvement", 14] < 0.01 * table.regret["lhs", 14]
    own = fits[(fits.design == "lhs") & (fits.rows == 10)]
    literal = (own.least_run - fits.least_run.min()) / own.test_std
    assert table.regret["lhs", 10] == pytest.approx(np.exp(np.log(literal).mean()))
    assert len(benchmarks.figures(done)["designs"].axes) == 2


@pytest.mark.parametrize("strategy", ["variance", "cv-voronoi", "improvement"])
def test_a_strategy_grows_a_noisy_design_with_categories(tmp_path, strategy):
    design = {"use": "sequential", "strategy": strategy, "model": "kriging-matern", "batch": 3}
    name = testfunctions.SUITES["mixed"][0]
    fits = run(tmp_path, functions=[name], designs=[design], rows=[14], noise=0.1, repeats=1).fits
    assert (fits.samples.tolist(), fits.failure.tolist()) == ([14], [""])


def test_a_misspelt_strategy_is_refused_before_any_work(tmp_path):
    with pytest.raises(benchmarks.InputError, match="did you mean 'variance'"):
        run(tmp_path, functions=["branin"], designs=[{"use": "sequential", "strategy": "varience"}])
