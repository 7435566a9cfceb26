"""Running a study from its file to its report."""

from contextlib import closing
from pathlib import Path

import benchmarks
from benchmarks.cluster import ClusterWorkers
from benchmarks.dispatch import compute_missing, missing_count
from benchmarks.parallel import LocalWorkers, ThisProcess, Workers
from benchmarks.plan import Plan, TableReader, plan_study
from benchmarks.progress import note, progress_bar
from benchmarks.run import Run, load_run
from benchmarks.run_folder import STORE_NAME, claimed, database
from benchmarks.store import Store
from benchmarks.study import find_study, read_study


def run_study(
    study: str | Path,
    out: str | Path | None = None,
    *,
    repeats: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    in_process: bool = False,
    retry_failed: bool = False,
    report: bool = True,
    summary: bool = False,
    read_table: TableReader | None = None,
) -> Run:
    """Compute the rows of a study that the folder `out` lacks, and write its report there.

    `study` is a TOML file or a bundled study's name, and `out` defaults to `runs/<its name>`.
    Trials run on `jobs` local processes, on the Dask `scheduler` at that address, or `in_process`.
    With `summary`, the report's main tables are also printed. `read_table` reads
    the study's `table` entries.
    """
    path = find_study(study)
    plan = plan_study(read_study(path, repeats, seed), path.resolve().parent, read_table)
    folder = Path("runs", plan.study.name) if out is None else Path(out)
    with closing(_workers(jobs, scheduler, in_process)) as workers, claimed(folder):
        with database(folder / STORE_NAME) as connection:
            store = Store(connection)
            store.begin(plan)
            if retry_failed:
                store.forget_failures()
            _fill(plan, store, workers)
        run = load_run(folder)
        if report:
            benchmarks.write_report(run, folder, summary=summary)
    return run


def _workers(jobs: int | None, scheduler: str | None, in_process: bool) -> Workers:
    if scheduler is not None:
        return ClusterWorkers(scheduler)
    return ThisProcess() if in_process else LocalWorkers(jobs)


def _fill(plan: Plan, store: Store, workers: Workers) -> None:
    if changed := store.changed_labels():
        note(
            f"Settings or code changed, so the last run's rows are set aside: {', '.join(changed)}"
        )
    for remark in plan.study.remarks:
        note(remark)
    missing, total = missing_count(plan, store), plan.trial_count()
    note(f"{plan.study.name}: {total:,} trials, {total - missing:,} already stored")
    try:
        with progress_bar("Trials", missing) as advance:
            compute_missing(plan, store, workers, advance)
    except KeyboardInterrupt:
        note("Stopped. Finished trials are stored, and the same command resumes the run.")
        raise
