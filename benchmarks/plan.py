"""From a study's names to its parts, refusing before any work whatever cannot run."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import surrogates
from benchmarks import catalog, registry
from benchmarks.errors import InputError
from benchmarks.guard import FAILURES, silenced
from benchmarks.parts import Part, built, environment
from benchmarks.problems import Problem, RowPool
from benchmarks.sources import fingerprint
from benchmarks.study import Entry, Study
from benchmarks.trials import compare
from cvmethods import Reference
from testfunctions import FixedTable

MAX_ROWS = 100_000
MAX_TEST_VALUES = 50_000_000

TableReader = Callable[..., RowPool]
"""Called with a table entry's parameters, its `path` made relative to the study file."""


@dataclass(frozen=True)
class Plan:
    """A study whose names are all resolved."""

    study: Study
    problems: tuple[Problem, ...]
    surrogates: tuple[Part, ...]
    delivered: tuple[Part, ...]
    methods: tuple[Part, ...]

    def repeats(self, problem: Problem) -> int:
        """Return how many trials a problem has at each size."""
        return self.study.repeats if problem.pooled else 1

    def trial_count(self) -> int:
        """Return how many trials there are in all."""
        return len(self.study.sizes) * sum(map(self.repeats, self.problems))


def plan_study(study: Study, folder: Path, read_table: TableReader | None = None) -> Plan:
    """Resolve the study's entries, with paths relative to `folder`, or raise `InputError`."""
    candidates = tuple(Part.resolve("surrogate", entry, folder) for entry in study.surrogates)
    methods = tuple(_method(entry, folder, candidates) for entry in study.methods)
    plan = Plan(
        replace(study, methods=tuple(method.entry for method in methods)),
        tuple(_problem(study, entry, folder, read_table) for entry in study.functions),
        candidates,
        tuple(Part.resolve("surrogate", entry, folder) for entry in study.delivered),
        methods,
    )
    models = plan.surrogates + plan.delivered
    for problem in plan.problems:
        for size in study.sizes:
            if refusal := _size_refusal(problem, size * problem.dimension, models):
                raise InputError(f"size {size} of {problem.label!r}: {refusal}")
    shapes = {(size * p.dimension, p.dimension) for p in plan.problems for size in study.sizes}
    for part in models + plan.methods:
        name = part.entry.use.removeprefix("log-")
        if part.entry.parameters and name in catalog.SURROGATES | catalog.METHODS:
            _try_parameters(part, sorted(shapes))
    return plan


def _method(entry: Entry, folder: Path, candidates: tuple[Part, ...]) -> Part:
    """Settle once how a reference scores, as a resumed run shows it only some of the candidates."""
    part = Part.resolve("method", entry, folder)
    method = built(part)
    if isinstance(method, Reference) and not method.judges([built(each) for each in candidates]):
        parameters = {**entry.parameters, "cross_validate": True}
        return Part.resolve("method", replace(entry, parameters=parameters), folder)
    return part


def _problem(study: Study, entry: Entry, folder: Path, read_table: TableReader | None) -> Problem:
    source: Part | RowPool | FixedTable
    if entry.use == "table":
        source = _read_pool(entry, folder, read_table)
    else:
        source = Part.resolve("function", entry, folder)
        if isinstance(table := built(source), RowPool | FixedTable):
            source = table
    if isinstance(source, Part):
        dimension, content = len(built(source).bounds), [source.fingerprint, study.test_size]
    else:
        arrays = (np.asarray(value).tolist() for value in vars(source).values())
        content = [hashlib.sha256(repr(array).encode()).hexdigest() for array in arrays]
        dimension = source.X.shape[1]
    mark = fingerprint(content, environment("function"), entry.label, study.seed, study.noise)
    return Problem(mark, entry.label, source, dimension, study.seed, study.noise, study.test_size)


def _read_pool(entry: Entry, folder: Path, read_table: TableReader | None) -> RowPool:
    if read_table is None:
        raise InputError("a study that reads a table needs `surrobench run`, or `read_table=`")
    parameters = dict(entry.parameters)
    if "path" in parameters:
        parameters["path"] = folder / str(parameters["path"])
    try:
        return registry.instantiate("function", read_table, parameters)
    except InputError as error:
        raise InputError(f"table {entry.label!r}: {error}") from error


def _size_refusal(problem: Problem, rows: int, models: tuple[Part, ...]) -> str | None:
    most = MAX_ROWS
    if isinstance(problem.source, FixedTable):
        most = len(problem.source.X)
    elif isinstance(problem.source, RowPool):
        most = len(problem.source.X) - 2
    elif problem.test_size * problem.dimension > MAX_TEST_VALUES:
        return f"test_size times the inputs must not pass {MAX_TEST_VALUES:,}"
    if not 2 <= rows <= most:
        return f"that is {rows:,} training rows, and it can have from 2 to {most:,}"
    for model in models:
        if refusal := surrogates.size_refusal(built(model), rows, problem.dimension):
            return f"{model.entry.label!r} cannot serve: {refusal}"
    return None


def _try_parameters(part: Part, shapes: list[tuple[int, int]]) -> None:
    """Refuse parameters that work at none of the study's shapes.

    Constructors only store their arguments, so the one way to ask a built-in is to use it.
    """
    for rows, inputs in [(min(shapes[0][0], 12), shapes[0][1]), *shapes]:
        X = np.random.default_rng(0).random((rows, inputs))
        y = np.exp(X.mean(axis=1))
        try:
            with silenced():
                if part.kind == "surrogate":
                    part.seeded(0).fit(X, y)
                else:
                    compare(part.seeded(0), [surrogates.PRS(degree=1)], X, y, None, None)
        except FAILURES as error:
            failure = error
        else:
            return
    given = ", ".join(f"{name} = {value!r}" for name, value in part.entry.parameters.items())
    raise InputError(f"{part.kind} {part.entry.label!r} cannot work with {given}: {failure}")
