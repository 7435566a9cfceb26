"""However the trials are spread out, and whatever dies, the rows are the same."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import cloudpickle
import psutil
import pytest
from distributed import LocalCluster
from threadpoolctl import threadpool_limits

from benchmarks import InputError, load_run, run_study
from benchmarks.analysis import Results
from benchmarks.engine import freshness
from surrokit import cluster
from surrokit.pool import DIED, LocalPool, Lost, ThisProcess, completed


def trials_csv(run):
    return Results(run).trial_rows().to_csv()


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def loopback_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # Without a dashboard the scheduler still serves HTTP, so that too is kept on loopback.
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
    )


@pytest.fixture
def plain(run, tmp_path, capfd):
    """Writes study.toml, and gives its trials.csv from an undisturbed run."""
    waves = {"use": "awkward.py:Waves", "label": "waves", "signals": str(tmp_path)}
    keys = {"surrogates": ["prs", "kriging"], "methods": ["moa", "kfold"], "sizes": [4, 5, 6]}
    csv = trials_csv(run(functions=[waves], repeats=3, noise=0.05, **keys))
    capfd.readouterr()
    return csv


def test_two_jobs_give_the_same_rows_quietly(plain, tmp_path, capfd):
    run = run_study(tmp_path / "study.toml", tmp_path / "two", jobs=2, report=False)
    assert trials_csv(run) == plain
    assert "litter" not in "".join(capfd.readouterr())


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_leaves_no_worker_and_resumes(plain, tmp_path, stop):
    (tmp_path / "hang").touch()
    command = [sys.executable, "-m", "surrobench", "run", "study.toml", "--jobs", "1"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        # A suite that runs as a background job would hand down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_for((tmp_path / "hang-taken").exists)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert children
    wait_for(lambda: all(map(has_ended, children)))
    out = tmp_path / "runs/study"
    assert 0 < len(load_run(out).fits) < 18
    run = run_study(tmp_path / "study.toml", out, in_process=True, report=False)
    assert trials_csv(run) == plain


def test_only_the_row_that_kills_its_worker_fails(study_file, tmp_path):
    killer = {"use": "awkward.py:Faulty", "fault": "die", "when_rows": 9}
    study = study_file(surrogates=["prs", killer], repeats=1)
    run = run_study(study, tmp_path / "out", jobs=1, report=False)
    assert run.fits.failure.tolist() == ["", ""]
    assert run.scores.failure.tolist() == ["", DIED]


def test_a_dask_run_that_loses_a_worker_gives_the_same_rows(plain, tmp_path, monkeypatch):
    (tmp_path / "die").touch()
    submit = cluster.ClusterPool.submit

    def submit_without_the_file(workers, work, item):
        (tmp_path / "awkward.py").unlink(missing_ok=True)
        return submit(workers, work, item)

    monkeypatch.setattr(cluster.ClusterPool, "submit", submit_without_the_file)
    with loopback_cluster(2) as dask:
        options = {"scheduler": dask.scheduler_address, "report": False}
        run = run_study(tmp_path / "study.toml", tmp_path / "cluster", **options)
    assert (tmp_path / "die-taken").exists()
    assert trials_csv(run) == plain


def test_losing_the_scheduler_is_one_clear_error():
    with loopback_cluster(0) as dask:
        workers = cluster.ClusterPool(dask.scheduler_address, int)
        future = workers.submit(int, None)
    with closing(workers), pytest.raises(InputError, match="lost the Dask scheduler"):
        future.result(timeout=60)


def test_a_dask_worker_with_other_code_is_refused():
    with pytest.raises(InputError, match="other versions"):
        freshness._admit("another edition", [], 1, ThisProcess())


def test_a_cluster_keeps_time_limits_and_refuses_other_data(study_file, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(
        "import os\nfrom surrogates import PRS\nmodel = PRS(int(os.environ['DEGREE']))"
    )
    monkeypatch.setenv("DEGREE", "1")
    with loopback_cluster(1) as dask:
        options = {"scheduler": dask.scheduler_address, "jobs": 1, "report": False}
        with closing(cluster.ClusterPool(dask.scheduler_address, int)) as pool:
            assert "time limit" in pool.result(pool.submit(partial(time.sleep, 600), 0.2)).reason
        monkeypatch.setenv("DEGREE", "2")
        with pytest.raises(InputError, match="other results from mine"):
            run_study(study_file(surrogates=["mine.py:model"]), tmp_path / "out", **options)
    with pytest.raises(InputError, match="no trial"):
        load_run(tmp_path / "out")


def test_the_scheduler_needs_none_of_our_code():
    sent = cloudpickle.dumps(cluster._opener())
    blocked = "import pickle, sys; sys.modules['surrokit'] = None; pickle.load(sys.stdin.buffer)"
    assert subprocess.run([sys.executable, "-c", blocked], input=sent).returncode == 0


@pytest.mark.parametrize("in_process", [True, False])
def test_only_the_row_that_hangs_fails_by_its_time_limit(study_file, tmp_path, in_process):
    hangs = {"use": "awkward.py:Faulty", "fault": "hang", "when_rows": 9}
    study = study_file(surrogates=["prs", hangs], repeats=1, timeout=1.5)
    run = run_study(study, tmp_path / "out", jobs=1, in_process=in_process, report=False)
    assert run.fits.failure.tolist() == ["", ""]
    assert run.scores.failure.tolist() == ["", "it passed the time limit of 1.5 s"]


def test_the_workers_of_select_end_with_it(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import pathlib, time\nclass Slow:\n def predict(self, X): pass\n"
        " def fit(self, X, y): pathlib.Path('begun').touch(); time.sleep(600)"
    )
    (tmp_path / "runs.csv").write_text("x,y\n1,1\n2,4\n3,8\n4,15")
    options = "select runs.csv --target y --inputs x --models mine.py:Slow --jobs 2"
    with subprocess.Popen(
        [sys.executable, "-m", "surrobench", *options.split()], cwd=tmp_path
    ) as process:
        wait_for((tmp_path / "begun").exists)
        children = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
    assert len(children) >= 2
    wait_for(lambda: all(map(has_ended, children)))


def test_the_missing_extra_is_named(study_file, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"surrobench\[dask\]"):
        run_study(study_file(), tmp_path / "out", scheduler="never used")


def test_a_death_costs_one_item():
    tasks = [partial(lambda n: n * n if n else os._exit(1), n) for n in range(5)]
    with closing(LocalPool(2)) as pool:
        results = {task.args[0]: result for task, result in completed(pool, tasks)}
    assert results == {0: Lost(DIED), 1: 1, 2: 4, 3: 9, 4: 16}


@pytest.mark.parametrize("in_process", [True, False])
def test_trials_have_one_blas_thread(study_file, tmp_path, monkeypatch, in_process):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    study = study_file(methods=["awkward.py:ThreadCount"], repeats=1)
    with threadpool_limits(2):
        run = run_study(study, tmp_path / "out", in_process=in_process, report=False)
    assert set(run.scores.score) == {1}
