"""Keeping stale and foreign rows out of a run.

A hash of a plug-in's code says nothing of the data files and libraries that it uses. So a row of
each plug-in is computed again, on resuming and on each Dask worker, and must come out the same.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import nan

import numpy as np

from benchmarks.designs import DESIGNS
from benchmarks.engine.plan import StudyPlan, environment
from benchmarks.engine.problems import Problem
from benchmarks.engine.store import Store
from benchmarks.engine.trials import Trial
from surrokit.errors import InputError
from surrokit.pool import Lost, Pool, completed
from surrokit.progress import note
from surrokit.recipes.recipe import Recipe

TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Probe:
    """A `trial` of one row that `plug_in` takes part in, and its RMSE or score; NaN if it fails."""

    plug_in: Recipe
    trial: Trial
    expected: float = nan

    def __call__(self) -> float:
        rows = self.trial()
        if rows.scores:
            return rows.scores[0].score
        return rows.fits[0].measures.get("test_rmse", nan)


def set_aside_stale_rows(plan: StudyPlan, store: Store, pool: Pool) -> None:
    """Set aside all rows of each plug-in that no longer gives its stored numbers."""
    # Problems go first, lest a model be blamed for a change in one of them.
    for kind in ("function", "design", "surrogate", "method"):
        found = (p for each in plan.problems for p in _stored_probes(plan, store, each, kind))
        probes = {_subject(probe): probe for probe in found}.values()
        changed = _differing(pool, probes, plan.study.timeout)
        erratic = _differing(pool, changed, plan.study.timeout)
        if labels := {probe.plug_in.label for probe in erratic}:
            note(f"Stored rows cannot be checked, as these are not repeatable: {_list(labels)}")
        stale = [probe for probe in changed if probe.plug_in.label not in labels]
        for probe in stale:
            if kind in ("function", "design"):
                store.set_aside("function", probe.trial.problem.fingerprint)
            else:
                store.set_aside(kind, probe.plug_in.fingerprint)
        if labels := {probe.plug_in.label for probe in stale}:
            note(f"Results changed, so the earlier rows are set aside: {_list(labels)}")


def _subject(probe: Probe) -> tuple:
    """A model or method is checked once on each function, not under every design and noise."""
    is_problem = probe.plug_in.kind in ("function", "design")
    return probe.plug_in, probe.trial.problem if is_problem else probe.trial.problem.label


def admission(plan: StudyPlan, pool: Pool) -> Callable[[Pool], None]:
    """Compute a row of each plug-in here, and return the check that other machines must pass."""
    probes: dict[Recipe, Probe] = {}
    for problem in plan.problems:
        rows = min(plan.study.row_counts(problem.dimension))
        for plug_in, model, method in _rows_with_plug_ins(plan, problem):
            if model in plan.entrants[problem, rows]:
                probes.setdefault(plug_in, Probe(plug_in, _trial(problem, rows, 0, model, method)))
    found = _differing(pool, probes.values(), plan.study.timeout)  # from NaN: those that work
    erratic = {probe.plug_in for probe in _differing(pool, found, plan.study.timeout)}
    steady = [probe for probe in found if probe.plug_in not in erratic]
    return partial(_admit, environment(), steady, plan.study.timeout)


def _admit(expected_environment: str, probes: list[Probe], timeout: float, pool: Pool) -> None:
    if pool.result(pool.submit(environment, None)) != expected_environment:
        raise InputError(
            "a Dask worker has other versions of surrobench, numpy, scipy, scikit-learn or pydoe "
            "than this machine: install the same ones"
        )
    if labels := {probe.plug_in.label for probe in _differing(pool, probes, timeout)}:
        raise InputError(
            f"a Dask worker gets other results from {_list(labels)} than this machine does: give "
            "it the same data files and libraries"
        )


def _differing(pool: Pool, probes: Iterable[Probe], timeout: float) -> list[Probe]:
    """Return the probes that miss what they expect, each now expecting what it gave."""
    return [
        replace(probe, expected=value)
        for probe, value in completed(pool, probes, timeout)
        if not isinstance(value, Lost)
        and not np.isclose(value, probe.expected, TOLERANCE, 0, equal_nan=True)
    ]


def _stored_probes(plan: StudyPlan, store: Store, problem: Problem, kind: str) -> Iterator[Probe]:
    done = set()
    for plug_in, model, method in _rows_with_plug_ins(plan, problem):
        if plug_in.kind == kind and plug_in not in done:
            keys = problem.fingerprint, model.fingerprint, method.fingerprint if method else None
            if row := store.cheapest_row(*keys):
                rows, repeat, value = row
                done.add(plug_in)
                yield Probe(plug_in, _trial(problem, rows, repeat, model, method), value)


def _rows_with_plug_ins(
    plan: StudyPlan, problem: Problem
) -> Iterator[tuple[Recipe, Recipe, Recipe | None]]:
    """Yield a plug-in with the model and the method of a row that it takes part in."""
    models = sorted(plan.surrogates + plan.delivered, key=lambda model: not model.is_ours)
    if isinstance(problem.source, Recipe) and not problem.source.is_ours:
        yield from ((problem.source, model, None) for model in models)
    if problem.design and problem.design.entry.use not in DESIGNS.values():
        yield from ((problem.design, model, None) for model in models)
    yield from ((model, model, None) for model in models if not model.is_ours)
    for method in plan.methods:
        if not method.is_ours:
            yield from ((method, model, method) for model in models if model in plan.surrogates)


def _trial(problem: Problem, rows: int, repeat: int, model: Recipe, method: Recipe | None) -> Trial:
    work = ((), {method: (model,)}) if method else ((model,), {})
    return Trial(problem, rows, repeat, *work)


def _list(labels: set[str]) -> str:
    return ", ".join(sorted(labels))
