from pathlib import Path

import numpy as np
import pytest

from benchmarks import InputError, registry
from benchmarks.conformance import check_surrogate
from benchmarks.engine.trials import with_truth
from surrokit.recipes import catalog

AWKWARD = Path(__file__).with_name("awkward.py")
X = np.random.default_rng(0).random((12, 2))


def truth(X):
    return np.exp(X.sum(axis=1))


y = truth(X)


@pytest.mark.parametrize("name", [*catalog.SURROGATES, "log-prs", "smt:QP", "smt:RMTB", "smt:RMTC"])
def test_every_surrogate_name_gives_a_model_that_fits(name):
    assert with_truth(registry.surrogate(name), truth).fit(X, y).score(X, y) > 0.9


@pytest.mark.parametrize("name", catalog.METHODS)
def test_every_method_name_scores(name):
    method = with_truth(registry.method(name), truth)
    score = method.evaluate(registry.surrogate("prs"), X, y, groups=np.arange(12))
    assert 0 < score.score < np.inf


def test_an_ensembles_members_go_by_name():
    members = ["prs", {"use": "rbf-mq", "shape": 2.0}, "kriging"]
    model = registry.surrogate("best-of", estimators=members, method="moa", favourite="kriging")
    assert (model.estimators[1].shape, model.favourite) == (2.0, 2)
    assert type(model.method).__name__ == "MoveOneAway"


def test_parameters_reach_a_copy_of_an_instance():
    assert registry.surrogate(f"{AWKWARD}:quadratic", degree=1).degree == 1
    assert registry.surrogate(f"{AWKWARD}:quadratic").degree == 2


def test_smt_options_are_kept_and_checked():
    assert registry.surrogate("smt:KRG", corr="matern52").model.options["corr"] == "matern52"
    with pytest.raises(InputError, match="did you mean 'corr'"):
        registry.surrogate("smt:KRG", cor="matern52")


def test_smt_s_sparse_process_needs_no_options():
    assert np.isfinite(registry.surrogate("smt:SGP", n_start=1).fit(X[:8], y[:8]).predict(X)).all()


def test_an_entry_point_is_a_name(tmp_path, monkeypatch):
    info = tmp_path / "mine-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[surrobench.surrogates]\nsvr = sklearn.svm:SVR\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert registry.surrogate("svr", C=3.0).C == 3.0


@pytest.mark.parametrize(
    ("text", "message"),
    [("def f(:", "SyntaxError"), ("raise SystemExit(1)", "SystemExit"), ("1 / 0", "ZeroDivision")],
)
def test_a_file_that_cannot_be_imported_is_bad_input(tmp_path, text, message):
    (tmp_path / "broken.py").write_text(text)
    with pytest.raises(InputError, match=message):
        registry.surrogate(f"{tmp_path}/broken.py:Model")


@pytest.mark.parametrize(
    ("fault", "subject"),
    [("raise", "fits"), ("nan", "fits"), ("unseeded", "gives the same"), ("vandal", "leaves")],
)
def test_check_finds_a_fault(tmp_path, fault, subject):
    plugin = tmp_path / "model.py"
    plugin.write_text(f"{AWKWARD.read_text()}\nmodel = Faulty({fault!r})")
    failed = [f.subject for f in check_surrogate(f"{plugin}:model") if f.outcome == "FAIL"]
    assert failed[0].startswith(subject)


def test_check_passes_our_own_model():
    assert {finding.outcome for finding in check_surrogate("rbf-tps")} == {"ok"}
