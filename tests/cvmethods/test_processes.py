import gc

from pebble.pool.process import WorkerManager

from cvmethods.processes import Processes


def test_a_worker_that_outlives_its_pool_prints_nothing(monkeypatch, capfd):
    def let_them_start(manager):
        gc.collect()
        for worker in manager.workers.values():
            worker.join(20)
        stop(manager)

    stop = WorkerManager.force_stop_workers
    monkeypatch.setattr(WorkerManager, "force_stop_workers", let_them_start)
    pool = Processes(1)
    pool.submit(int)
    pool.close()
    assert capfd.readouterr().out == ""
