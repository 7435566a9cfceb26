import errno
import os
import sqlite3
from contextlib import closing

import pytest
from pandas.testing import assert_frame_equal

from benchmarks import InputError, load_run, run_study
from benchmarks.engine import folder, plan
from benchmarks.engine.folder import claimed
from benchmarks.engine.store import Store


def counts(rows):
    """Return how many fits and scores were computed since the last call."""
    found = len(rows.fits), len(rows.scores)
    rows.fits.clear()
    rows.scores.clear()
    return found


def execute(out, statement):
    with closing(sqlite3.connect(out / "run.sqlite", isolation_level=None)) as db:
        db.execute(statement)


@pytest.mark.parametrize(
    ("keys", "new_rows"),
    [
        ({}, (0, 0)),
        ({"repeats": 1, "title": "Fewer"}, (0, 0)),
        ({"surrogates": ["prs", {"use": "prs", "label": "again"}]}, (0, 0)),
        ({"repeats": 3}, (2, 2)),
        ({"methods": ["moa", "loo"]}, (0, 4)),
        ({"surrogates": ["rbf-mq", "prs"]}, (2, 2)),
        ({"surrogates": [{"use": "prs", "degree": 1}, "rbf-tps"]}, (2, 2)),
        ({"surrogates": ["prs"], "delivered": ["rbf-tps"]}, (0, 0)),
        ({"sizes": [6]}, (4, 4)),
        ({"seed": 1}, (4, 4)),
        ({"noise": 0.1}, (4, 4)),
        ({"test_size": 60}, (4, 4)),
    ],
)
def test_a_changed_study_computes_what_is_new_and_equals_a_fresh_run(run, computed, keys, new_rows):
    run("out")
    counts(computed)
    resumed = run("out", **keys)
    assert counts(computed) == new_rows
    fresh = run(**keys)
    assert resumed.study == fresh.study
    for first, second in [(resumed.fits, fresh.fits), (resumed.scores, fresh.scores)]:
        assert_frame_equal(
            *(f.filter(regex="^(?!.*seconds)") for f in (first, second)), check_exact=True
        )
    counts(computed)
    run("out")
    assert counts(computed) == (0, 0)


@pytest.mark.parametrize("edited", ["model.py", "settings/degree.py"])
def test_an_edit_to_a_plug_in_or_its_neighbour_sets_its_rows_aside(run, tmp_path, capsys, edited):
    (tmp_path / "settings").mkdir()
    (tmp_path / "settings/degree.py").write_text("DEGREE = 1")
    (tmp_path / "model.py").write_text(
        "from settings.degree import DEGREE\nfrom surrogates import PRS\nmodel = PRS(1 * DEGREE)"
    )
    run("out", surrogates=["model.py:model", "prs"])
    (tmp_path / edited).write_text((tmp_path / edited).read_text().replace("1", "2"))
    scores = run("out", surrogates=["model.py:model", "prs"]).scores.score
    assert scores[::2].tolist() == scores[1::2].tolist()
    assert "set aside: model.py:model\n" in capsys.readouterr().err


def test_a_change_to_our_own_code_sets_rows_aside(run, computed, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(plan, "_NUMERICAL_CODE", ("algebra",))
    monkeypatch.setattr(plan, "environment", plan.environment.__wrapped__)
    for text, new_rows in [("", (4, 4)), ("", (0, 0)), ("# edited", (4, 4))]:
        (tmp_path / "algebra.py").write_text(text)
        run("out")
        assert counts(computed) == new_rows


READS_DATA = """
from pathlib import Path
from cvmethods import KFold
from surrogates import PRS
NUMBER = int(Path(__file__).with_name("number.txt").read_text())
model, method = PRS(NUMBER), KFold(NUMBER + 1)
def function(X):
    return X[:, 0] ** (NUMBER + 2)
function.bounds = [(0, 1)]
"""


@pytest.mark.parametrize(
    ("keys", "stale"),
    [
        ({"surrogates": ["mine.py:model", "prs"]}, (2, 2)),
        ({"methods": ["mine.py:method", "loo"]}, (0, 4)),
        ({"functions": ["mine.py:function", "branin"]}, (4, 4)),
    ],
)
def test_a_changed_data_file_sets_rows_aside_and_a_comment_does_not(
    run, computed, tmp_path, keys, stale
):
    (tmp_path / "mine.py").write_text(READS_DATA)
    (tmp_path / "number.txt").write_text("1")
    run("out", **keys)
    counts(computed)
    (tmp_path / "mine.py").write_text("# A remark.\n" + READS_DATA)
    run("out", **keys)
    assert counts(computed) == (0, 0)
    (tmp_path / "number.txt").write_text("2")
    resumed = run("out", **keys)
    assert counts(computed) == stale
    assert resumed.scores.score.tolist() == run(**keys).scores.score.tolist()


def test_a_model_that_is_not_repeatable_still_resumes(run, computed, capsys):
    for _ in range(2):
        counts(computed)
        run("out", surrogates=[{"use": "awkward.py:Faulty", "fault": "unseeded"}])
    assert counts(computed) == (0, 0)
    assert "not repeatable" in capsys.readouterr().err


def test_two_studies_of_one_name_get_a_folder_each(study_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, function in [("a", "branin"), ("b", "forrester"), ("a", "currin")]:
        (tmp_path / name).mkdir(exist_ok=True)
        study_file(functions=[function]).replace(tmp_path / name / "study.toml")
        run_study(f"{name}/study.toml", in_process=True, report=False)
    found = {each.name: {*load_run(each).fits.function} for each in tmp_path.glob("runs/*")}
    assert found == {"study": {"currin"}, "study-2": {"forrester"}}


def test_a_disk_without_locks_is_named(run, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(folder.FileLock, "acquire", refuse)
    with pytest.raises(InputError, match="without file locks"):
        run("out")


def test_failures_are_kept_unless_asked_for_again(run, computed, tmp_path):
    run("out", surrogates=["prs", {"use": "awkward.py:Faulty", "fault": "raise"}])
    for retry, new_rows in [(False, (0, 0)), (True, (2, 2))]:
        counts(computed)
        options = {"in_process": True, "report": False, "retry_failed": retry}
        run_study(tmp_path / "study.toml", tmp_path / "out", **options)
        assert counts(computed) == new_rows


def test_unfinished_trials_are_not_loaded(run, tmp_path):
    run("out")
    execute(tmp_path / "out", "DELETE FROM scores WHERE repeat = 0")
    assert set(load_run(tmp_path / "out").fits["repeat"]) == {1}
    execute(tmp_path / "out", "DELETE FROM scores")
    with pytest.raises(InputError, match="no trial"):
        load_run(tmp_path / "out")


@pytest.mark.parametrize("name", ["report.html", "run.sqlite"])
def test_someone_elses_files_are_left_alone(run, tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        run("out")
    assert (tmp_path / "out" / name).read_text() == "mine"


def test_a_second_run_on_one_folder_is_refused(run, tmp_path):
    with claimed(tmp_path / "out"), pytest.raises(InputError, match="another run"):
        run("out")


@pytest.mark.parametrize("kept", [1, 50, 4096, -4096, -10])
def test_a_cut_off_store_is_refused_and_left_as_it_is(run, tmp_path, kept):
    run("out")
    store = tmp_path / "out/run.sqlite"
    store.write_bytes(cut := store.read_bytes()[:kept])
    for attempt in (lambda: run("out"), lambda: load_run(store.parent)):
        with pytest.raises(InputError, match="cut off"):
            attempt()
    assert store.read_bytes() == cut


@pytest.mark.parametrize(
    ("pragma", "message"),
    [("user_version = 3", "upgrade"), ("application_id = 1", "not a surrobench store")],
)
def test_another_format_is_refused(run, tmp_path, pragma, message):
    run("out")
    execute(tmp_path / "out", f"PRAGMA {pragma}")
    with pytest.raises(InputError, match=message):
        run("out")


def test_a_full_disk_is_named_and_loses_nothing(run, tmp_path, monkeypatch):
    before, begin = run("out"), Store.begin
    monkeypatch.setattr(
        Store, "begin", lambda s, new: (begin(s, new), s._db.execute("PRAGMA max_page_count = 1"))
    )
    with pytest.raises(InputError, match="disk is full"):
        run("out", repeats=40)
    assert_frame_equal(load_run(tmp_path / "out").fits[:4], before.fits)


@pytest.mark.skipif(os.geteuid() == 0, reason="nothing is read-only to root")
def test_a_read_only_folder_can_be_loaded_but_not_run(run, tmp_path):
    run("out")
    (tmp_path / "out/run.sqlite").chmod(0o444)
    (tmp_path / "out").chmod(0o555)
    with pytest.raises(InputError, match="read-only"):
        run("out")
    assert len(load_run(tmp_path / "out").fits) == 4
