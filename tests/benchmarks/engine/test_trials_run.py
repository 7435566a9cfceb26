import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import r2_score

import testfunctions
from benchmarks import print_summary, run_study
from benchmarks.engine.plan import plan_study
from benchmarks.engine.study import read_study
from cvmethods import LeaveOneOut
from surrogates import Kriging


@pytest.fixture
def problem(study_file, tmp_path):
    return lambda **keys: plan_study(read_study(study_file(**keys)), tmp_path).problems[0]


def faulty(fault, **parameters):
    return {"use": "awkward.py:Faulty", "label": "faulty", "fault": fault, **parameters}


def test_stored_rows_equal_the_definitions(run, problem):
    result = run(surrogates=[{"use": "kriging", "random_state": 0}])
    split = problem().split(10, 1)
    model = Kriging(bounds=split.bounds).fit(split.X, split.y)
    mean, std = model.predict(split.X_test, return_std=True)
    fit = result.fits.iloc[1]
    assert (fit["repeat"], fit.dimension, fit.samples, fit.pooled) == (1, 2, 10, True)
    assert fit.test_r2 == pytest.approx(r2_score(split.y_test, mean))
    assert fit.test_rmse == pytest.approx(np.sqrt(np.mean((mean - split.y_test) ** 2)))
    assert fit.coverage == np.mean(abs(mean - split.y_test) <= 1.645 * std)
    assert result.scores.score[1] == pytest.approx(
        LeaveOneOut().evaluate(model, split.X, split.y).score
    )


def test_the_order_of_entries_changes_nothing(run):
    keys = {
        "functions": ["branin", "forrester"],
        "surrogates": ["prs", "kriging", "sklearn.tree:ExtraTreeRegressor"],
        "methods": ["moa", "kfold", "awkward.py:splitter"],
        "sizes": [5, 6],
    }
    forwards, backwards = run(**keys), run(**{key: items[::-1] for key, items in keys.items()})
    names = ["function", "size", "repeat", "surrogate", "method"]
    first, second = (
        result.scores.astype(dict.fromkeys(names, str)).set_index(names).sort_index()[["score"]]
        for result in (forwards, backwards)
    )
    assert first.score.notna().all()
    assert_frame_equal(first, second, check_exact=True)
    assert list(backwards.scores.method.cat.categories) == keys["methods"][::-1]


def test_each_trial_has_its_own_random_state_unless_the_study_fixes_it(run):
    fixed = {"use": "awkward.py:SeedEcho", "label": "fixed", "random_state": 7}
    seeds = run(methods=["awkward.py:SeedEcho", fixed]).scores.groupby("method").score
    assert seeds.nunique().tolist() == [2, 1]
    assert seeds.max()["fixed"] == 7


def test_noise_is_a_fraction_of_the_deviation_on_training_rows_alone(problem):
    exact, noisy = (
        problem(test_size=2000).split(1800, 0),
        problem(test_size=2000, noise=0.1).split(1800, 0),
    )
    assert (noisy.y_test == exact.y_test).all()
    assert (noisy.y - exact.y).std() == pytest.approx(0.1 * exact.y_test.std(), rel=0.05)
    assert not np.isin(exact.X, exact.X_test).any()


def test_a_fixed_table_gives_one_nested_trial_per_size(run, problem):
    fits = run(functions=["rotor-table"], surrogates=["rbf-tps"], sizes=[5, 10]).fits
    assert fits[["samples", "repeat", "pooled"]].values.tolist() == [
        [110, 0, False],
        [220, 0, False],
    ]
    split = problem(functions=["rotor-table"]).split(110, 0)
    np.testing.assert_array_equal(split.X, testfunctions.get("rotor-table").X[:110])


def test_a_pool_never_puts_a_group_on_both_sides(problem):
    pool = problem(functions=["awkward.py:pool"])
    splits = [pool.split(10, repeat) for repeat in range(2)]
    for split in splits:
        train, test = (
            pool.source.groups[np.isin(pool.source.y, y)] for y in (split.y, split.y_test)
        )
        assert (len(train), len(test), set(train) & set(test)) == (10, 28, set())
    assert set(splits[0].y) != set(splits[1].y)


def test_delivered_models_are_tested_but_not_ranked(run):
    result = run(delivered=["awkward.py:Plain"], methods=["group"])
    assert set(result.fits.surrogate) - set(result.scores.surrogate) == {"awkward.py:Plain"}
    assert {*result.fits.failure, *result.scores.failure} == {""}


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("raise", "no licence"), ("exit", "SystemExit: 3"), ("nan", "NaN"), ("shape", "shape")],
)
def test_a_failing_model_is_recorded_and_harms_no_other(run, fault, reason):
    result, alone = run(surrogates=[faulty(fault), "prs"]), run(surrogates=["prs"])
    for rows in (result.fits, result.scores):
        assert rows.failure.str.contains(reason).tolist() == [True, False] * 2
    assert result.scores.score.dropna().tolist() == alone.scores.score.tolist()


def test_a_model_can_fail_in_the_folds_alone_and_its_line_is_named(run, tmp_path):
    result = run(surrogates=[faulty("raise", when_rows=9)])
    assert set(result.fits.failure) == {""}
    line = (tmp_path / "awkward.py").read_text().split("no licence")[0].count("\n") + 1
    assert set(result.scores.failure) == {f"RuntimeError: no licence (awkward.py, line {line})"}


def test_a_model_that_edits_its_data_harms_no_other(run):
    result, alone = run(surrogates=[faulty("vandal"), "prs"]), run(surrogates=["prs"])
    assert result.fits.test_r2[1::2].tolist() == alone.fits.test_r2.tolist()
    assert result.scores.score[1::2].tolist() == alone.scores.score.tolist()


def test_a_reference_that_meets_its_own_kind_cross_validates_and_says_so(run, capsys):
    keys = {"methods": ["reference", "loo"], "sizes": [3], "repeats": 1}
    apart = run("out", surrogates=["prs", "rbf-tps"], delivered=["gp-average"], **keys)
    assert not apart.study.remarks
    assert apart.scores.score[0] != pytest.approx(apart.scores.score[1])
    # The second of these runs shows the method only the new candidate.
    run("out", surrogates=["prs", "gp-average"], **keys)
    met = run("out", surrogates=["prs", "gp-average", "rbf-tps"], **keys)
    assert met.scores.score[::2].tolist() == pytest.approx(met.scores.score[1::2].tolist())
    assert "reference scores by cross-validation" in capsys.readouterr().err
    print_summary(met)
    assert "reference scores by cross-validation" in " ".join(capsys.readouterr().out.split())


def test_prints_and_warnings_are_dropped(run, capsys, recwarn):
    run(surrogates=[faulty("litter")])
    assert "litter" not in "".join([*capsys.readouterr(), *map(str, recwarn)])


def test_a_method_that_miscounts_fails_alone(run):
    scores = run(methods=["awkward.py:Miscounts", "loo"]).scores
    assert scores.failure.str.contains("0 scores").tolist() == [True, False] * 4


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("raise", "diverged"), ("nan", "NaN"), ("shape", "shape"), ("constant", "constant")],
)
def test_a_failing_function_is_recorded_and_the_run_goes_on(run, fault, reason):
    fits = run(functions=[{"use": "awkward.py:Line", "fault": fault}, "branin"]).fits
    assert fits.failure.str.contains(reason).tolist() == [True] * 4 + [False] * 4


def test_smt_and_nested_estimators_are_seeded(run, tmp_path):
    (tmp_path / "random_step.py").write_text(
        "from sklearn.kernel_approximation import RBFSampler\n"
        "from sklearn.linear_model import Ridge\n"
        "from sklearn.pipeline import make_pipeline\n"
        "model = make_pipeline(RBFSampler(), Ridge())"
    )
    models = [{"use": "smt:GENN", "num_iterations": 5}, "random_step.py:model"]
    first, second = (run(surrogates=models, repeats=1) for _ in range(2))
    assert first.fits.test_r2.tolist() == second.fits.test_r2.tolist()
    assert first.scores.score.tolist() == second.scores.score.tolist()


@pytest.mark.parametrize("in_process", [True, False])
def test_a_dict_of_live_objects_is_a_study(run, tmp_path, computed, in_process):
    def branin(X):
        return testfunctions.get("branin")(X)

    class Mine(Kriging):
        pass

    branin.bounds = testfunctions.get("branin").bounds
    keys = {"sizes": [5], "repeats": 2, "test_size": 50}
    study = {"functions": [branin], "surrogates": {"mine": Mine()}, "methods": [LeaveOneOut()]}
    live = run_study(study | keys, tmp_path / "live", jobs=1, in_process=in_process, report=False)
    assert [entry.label for entry in (*live.study.surrogates, *live.study.methods)] == [
        "mine",
        "LeaveOneOut",
    ]
    assert live.scores.score.tolist() == run(surrogates=["kriging"]).scores.score.tolist()


def test_a_live_object_keeps_its_rows_until_it_changes(tmp_path, computed):
    for theta, total in [(1.0, 1), (1.0, 1), (2.0, 2)]:
        study = {"functions": ["branin"], "surrogates": [Kriging(theta=theta)], "sizes": [5]}
        run_study(study, tmp_path / "out", repeats=1, in_process=True, report=False)
        assert len(computed.fits) == total
