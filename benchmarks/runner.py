"""Running a study from its file to its report."""

import os
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.engine.dispatch import compute_missing, missing_count
from benchmarks.engine.folder import ORIGINAL_NAME, STORE_NAME, claimed, database
from benchmarks.engine.freshness import admission, set_aside_stale_rows
from benchmarks.engine.plan import StudyPlan, plan_study
from benchmarks.engine.run import Run, last_study, load_run
from benchmarks.engine.schema import is_format_1
from benchmarks.engine.store import Store
from benchmarks.engine.study import Study, bundled_studies, find_study, read_study
from surrokit.cluster import ClusterPool
from surrokit.files import atomic_write
from surrokit.pool import LocalPool, Pool, ThisProcess
from surrokit.progress import note, progress_bar
from surrokit.recipes.recipe import prepare


def run_study(
    study: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None = None,
    *,
    repeats: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    in_process: bool = False,
    retry_failed: bool = False,
    report: bool = True,
    summary: bool = False,
) -> Run:
    """Compute the rows of a study that the folder `out` lacks, and write its report there.

    `study` is a TOML file, a bundled study's name, or a dict of the same keys, whose entries may
    be objects. `out` defaults to `runs/<its name>`. Trials run on `jobs` local processes, on the
    Dask `scheduler` at that address, or `in_process`. With `summary`, the report's main tables
    are also printed.
    """
    source = study if isinstance(study, Mapping) else find_study(Path(study))
    path = source.resolve() if isinstance(source, Path) else None
    plan = plan_study(read_study(source, repeats, seed), path.parent if path else Path.cwd())
    folder = _own_folder(plan.study, path) if out is None else Path(out)
    plan = replace(plan, study=replace(plan.study, source=_origin(path, folder)))
    with ExitStack() as stack:
        warm_up = partial(prepare, plan.recipes, compute_missing)
        local = ThisProcess() if in_process else LocalPool(jobs, warm_up)
        stack.enter_context(closing(local))
        cluster = (
            stack.enter_context(closing(ClusterPool(scheduler, warm_up))) if scheduler else None
        )
        stack.enter_context(claimed(folder))
        with database(folder / STORE_NAME) as connection:
            if is_format_1(connection):
                with atomic_write(folder / ORIGINAL_NAME) as file:
                    file.write(connection.serialize())
                note(f"The store is upgraded to format 2. The original is kept as {ORIGINAL_NAME}")
            store = Store(connection)
            store.begin(plan)
            if changed := ", ".join(store.changed_labels()):
                note(f"Settings or code changed, so the last run's rows are set aside: {changed}")
            if retry_failed:
                store.forget_failures()
            set_aside_stale_rows(plan, store, local)
            if cluster:
                cluster.admit = admission(plan, local)
            _fill(plan, store, cluster or local)
        run = load_run(folder)
        if report:
            from benchmarks.report import write_report

            write_report(run, folder, summary=summary)
    return run


def _origin(path: Path | None, folder: Path) -> str:
    """Name a study's file in a way that survives moving it together with its runs."""
    if path is None:
        return ""
    is_bundled = path in [each.resolve() for each in bundled_studies().values()]
    if is_bundled or path.drive != folder.resolve().drive:
        return path.stem if is_bundled else str(path)
    return os.path.relpath(path, folder.resolve())


def _own_folder(study: Study, path: Path | None) -> Path:
    """Return the first of runs/NAME, runs/NAME-2, ... that holds no other study of that name."""

    def is_free(folder: Path) -> bool:
        last = last_study(folder)
        if last is None:
            return True
        return last.source == _origin(path, folder) if last.source else last.text == study.text

    names = (f"{study.name}-{number}" if number > 1 else study.name for number in count(1))
    return next(filter(is_free, (Path("runs", name) for name in names)))


def _fill(plan: StudyPlan, store: Store, pool: Pool) -> None:
    for remark in plan.study.remarks:
        note(remark)
    missing, total = missing_count(plan, store), plan.trial_count()
    note(f"{plan.study.name}: {total:,} trials, {total - missing:,} already stored")
    try:
        with progress_bar("Trials", missing) as advance:
            compute_missing(plan, store, pool, advance)
    except KeyboardInterrupt:
        note("Stopped. Finished trials are stored, and the same command resumes the run.")
        raise
