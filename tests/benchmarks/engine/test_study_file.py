import re
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks import InputError, run_study
from benchmarks.engine.plan import plan_study
from benchmarks.engine.study import bundled_studies, find_study, read_study
from surrokit.recipes.catalog import RIVALS

REFUSALS = [
    ({"repeat": 3}, "did you mean 'repeats'"),
    ({"functions": ["brannin"]}, "did you mean 'branin'"),
    ({"functions": ["analytc"]}, "did you mean 'analytic'"),
    ({"surrogates": ["krigging"]}, "did you mean 'kriging'"),
    ({"surrogates": ["log-krigging"]}, "did you mean 'kriging'"),
    ({"methods": ["kfolds"]}, "did you mean 'kfold'"),
    ({"methods": [{"use": "moa", "sprad": 1}]}, "did you mean 'spread'"),
    ({"methods": [{"use": "moa", "lable": "x"}]}, "did you mean 'label'"),
    ({"methods": [{"use": "moa", "spread": "wide"}]}, "spread = 'wide'"),
    ({"methods": [{"use": "moa", "spread": -1}]}, "spread = -1"),
    ({"methods": [{"use": "loo", "retune": "no"}]}, "retune must be true or false"),
    ({"methods": [{"label": "x"}]}, "must be a name or a table"),
    ({"surrogates": [{"use": "kriging", "kernel": "matern"}]}, "kernel = 'matern'"),
    ({"surrogates": [{"use": "sklearn.svm:SVR", "C": "high"}]}, "'C' parameter"),
    ({"surrogates": [{"use": "best-of", "estimators": ["pr"]}]}, "did you mean 'prs'"),
    ({"surrogates": ["prs", {"use": "kriging", "label": "prs"}]}, "'prs' appears 2 times"),
    ({"delivered": ["prs"]}, "'prs' appears 2 times"),
    ({"surrogates": ["awkward.py:Fawlty"]}, "did you mean 'Faulty'"),
    ({"surrogates": ["awkward.py"]}, "awkward.py:Name"),
    ({"surrogates": ["absent.py:Model"]}, "there is no file"),
    ({"surrogates": ["absent_package:Model"]}, "No module named"),
    ({"surrogates": ["awkward.py:Line"]}, "needs the methods fit"),
    ({"functions": ["awkward.py:unbounded"]}, "give it `bounds`"),
    ({"functions": ["awkward.py:Upside"]}, "each lower one below"),
    ({"functions": [{"use": "branin", "label": "all"}]}, "pooled rows"),
    ({"methods": [{"use": "loo", "label": "(random)"}]}, "marks the baselines"),
    ({"functions": [{"use": "paper"}]}, "a suite is named alone"),
    ({"surrogates": ["sklearn.svm.SVR"]}, "as in sklearn.svm:SVR"),
    ({"functions": "branin"}, "functions must be a list"),
    ({"functions": []}, "at least one"),
    ({"repeats": True}, "whole number"),
    ({"repeats": 0}, "from 1 to 1,000,000"),
    ({"noise": -0.1}, "at least 0"),
    ({"sizes": [5, 5]}, "5 appears 2 times"),
    ({"timeout": 0}, "positive number of seconds"),
    ({"sizes": [2.5]}, "whole number"),
    ({"sizes": [10**12]}, "from 2 to 100,000"),
    ({"sizes": [40_000]}, "'rbf-tps' cannot serve"),
    ({"sizes": [11], "functions": ["rotor-table"]}, "from 2 to 220"),
    ({"rows": [10]}, "either rows or sizes"),
    ({"noise": []}, "or a list of such"),
    ({"noise": [0, 0.0]}, "0.0 appears 2 times"),
    ({"instances": -1}, "from 0 to 1,000"),
    ({"tolerance": 0}, "between 0 and 1"),
    ({"baseline": "pr"}, "did you mean 'prs'"),
    ({"max_rows": {"pr": 9}}, "did you mean 'prs'"),
    ({"max_rows": {"prs": 9}}, "'prs' cannot serve: the study limits it to 9 rows"),
    ({"designs": ["sobel"]}, "did you mean 'sobol'"),
    ({"designs": ["box-behnken"]}, "too few inputs"),
    ({"designs": ["composite"], "sizes": [4]}, "it needs 9 rows"),
    ({"designs": [{"use": "composite", "centers": 2}]}, "did you mean 'centres'"),
    ({"designs": ["numpy:dot"]}, "the design raised"),
    ({"metrics": ["crsp"]}, "did you mean 'crps'"),
    ({"metrics": ["numpy:add"]}, "must map (y, predicted) to a number"),
    ({"metrics": [{"use": "numpy:dot", "label": "rows"}]}, "another label"),
    ({"surrogates": [{"use": "prs", "grid": {"degree": 2}}]}, "a list of values"),
    ({"surrogates": [{"use": "prs", "grid": {"degre": [2]}}]}, "did you mean 'degree'"),
    ({"lineups": {"main": ["prs", "rbf-tp"]}}, "did you mean 'rbf-tps'"),
]


@pytest.mark.parametrize(("keys", "message"), REFUSALS)
def test_a_bad_study_is_refused_before_any_work(study_file, tmp_path, keys, message):
    with pytest.raises(InputError, match=re.escape(message)):
        run_study(study_file(**keys), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("content", [b"functions = [", b"\xff\xfe"])
def test_a_file_that_is_not_toml_is_named(tmp_path, content):
    (tmp_path / "bad.toml").write_bytes(content)
    with pytest.raises(InputError, match=r"bad\.toml is not valid TOML"):
        read_study(tmp_path / "bad.toml")


def test_a_misspelt_bundled_study_gets_the_nearest():
    with pytest.raises(InputError, match="did you mean 'sensitivity'"):
        find_study("sensitivty")


def test_suites_are_spelt_out_without_repeats(study_file):
    study = read_study(study_file(functions=["forrester", "paper", "branin"]), repeats=7)
    labels = [entry.label for entry in study.functions]
    assert labels == ["forrester", "six-hump-camel", "rosenbrock-10", "dixon-price-10", "branin"]
    assert (study.repeats, study.lineups) == (7, {"all": ("prs", "rbf-tps")})


@pytest.mark.parametrize("name", bundled_studies())
def test_every_bundled_study_resolves(name):
    study = read_study(find_study(name))
    light = tuple(entry for entry in study.surrogates if not entry.use.startswith("rival:"))
    assert {entry.use for entry in study.surrogates if entry not in light} <= set(RIVALS)
    plan = plan_study(replace(study, surrogates=light), Path())
    assert plan.trial_count() > 0
