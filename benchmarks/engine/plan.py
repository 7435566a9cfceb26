"""From a study's names to its parts, refusing before any work whatever cannot run."""

import hashlib
import platform
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

import surrogates
from benchmarks.engine.problems import Problem, RowPool, read_pool
from benchmarks.engine.study import Study
from benchmarks.engine.trials import compare
from cvmethods import Reference
from surrokit.errors import InputError
from surrokit.guard import FAILURES, silenced
from surrokit.recipes import names
from surrokit.recipes.entry import Entry
from surrokit.recipes.plug_ins import Sources, code_digest, fingerprint
from surrokit.recipes.recipe import Recipe
from testfunctions import FixedTable

MAX_ROWS = 100_000
MAX_TEST_VALUES = 50_000_000

_NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pydoe")
_NUMERICAL_CODE = (
    "testfunctions",
    "surrogates",
    "cvmethods",
    "surrokit.recipes",
    "benchmarks.designs",
    "benchmarks.metrics",
    "benchmarks.engine.problems",
    "benchmarks.engine.trials",
)


@dataclass(frozen=True)
class StudyPlan:
    """A study whose names are all resolved."""

    study: Study
    problems: tuple[Problem, ...]
    surrogates: tuple[Recipe, ...]
    delivered: tuple[Recipe, ...]
    methods: tuple[Recipe, ...]

    @property
    def recipes(self) -> list[Recipe]:
        """Those of its functions, then of its models, then of its methods."""
        functions = [each.source for each in self.problems if isinstance(each.source, Recipe)]
        return [*functions, *self.surrogates, *self.delivered, *self.methods]

    def repeats(self, problem: Problem) -> int:
        """Return how many trials a problem has at each size."""
        return self.study.repeats if problem.pooled else 1

    def trial_count(self) -> int:
        """Return how many trials there are in all."""
        return len(self.study.sizes) * sum(map(self.repeats, self.problems))


@cache
def environment() -> str:
    """Return a hash of our own code and of the libraries that a row's numbers depend on."""
    return fingerprint(code_digest(_NUMERICAL_CODE), list(map(version, _NUMERICAL_LIBRARIES)))


def library_versions() -> dict[str, str]:
    """Return the versions to store with a run."""
    packages = ("surrobench", *_NUMERICAL_LIBRARIES, "smt", "pandas")
    return {"python": platform.python_version()} | {name: version(name) for name in packages}


def plan_study(study: Study, folder: Path) -> StudyPlan:
    """Resolve the study's entries, with paths relative to `folder`, or raise `InputError`."""
    blank = Sources(folder)
    candidates = tuple(_recipe("surrogate", entry, blank) for entry in study.surrogates)
    methods = tuple(_method(entry, blank, candidates) for entry in study.methods)
    plan = StudyPlan(
        replace(study, methods=tuple(method.entry for method in methods)),
        tuple(_problem(study, entry, blank) for entry in study.functions),
        candidates,
        tuple(_recipe("surrogate", entry, blank) for entry in study.delivered),
        methods,
    )
    models = plan.surrogates + plan.delivered
    for problem in plan.problems:
        for size in study.sizes:
            if refusal := _size_refusal(problem, size * problem.dimension, models):
                raise InputError(f"size {size} of {problem.label!r}: {refusal}")
    shapes = {(size * p.dimension, p.dimension) for p in plan.problems for size in study.sizes}
    for recipe in models + plan.methods:
        if recipe.entry.parameters and recipe.is_ours:
            _try_parameters(recipe, sorted(shapes))
    return plan


def _recipe(kind: names.Kind, entry: Entry, blank: Sources) -> Recipe:
    """The recipes of a study share an edition, so that each plug-in file runs once."""
    return Recipe(kind, entry, Sources(blank.folder, edition=blank.edition))


def _method(entry: Entry, blank: Sources, candidates: tuple[Recipe, ...]) -> Recipe:
    """Settle once how a reference scores, as a resumed run shows it only some of the candidates."""
    recipe = _recipe("method", entry, blank)
    method = recipe.prototype()
    if isinstance(method, Reference) and not method.judges(
        [each.prototype() for each in candidates]
    ):
        parameters = {**entry.parameters, "cross_validate": True}
        return _recipe("method", replace(entry, parameters=parameters), blank)
    return recipe


def _problem(study: Study, entry: Entry, blank: Sources) -> Problem:
    source: Recipe | RowPool | FixedTable
    if isinstance(entry.use, str) and entry.use == "table":
        source = _read_pool(entry, blank)
    else:
        source = _recipe("function", entry, blank)
        if isinstance(table := source.prototype(), RowPool | FixedTable):
            source = table
    if isinstance(source, Recipe):
        dimension, content = len(source.prototype().bounds), [source.fingerprint, study.test_size]
    else:
        arrays = (np.asarray(value).tolist() for value in vars(source).values())
        content = [hashlib.sha256(repr(array).encode()).hexdigest() for array in arrays]
        dimension = source.X.shape[1]
    mark = fingerprint(content, environment(), entry.label, study.seed, study.noise)
    return Problem(mark, entry.label, source, dimension, study.seed, study.noise, study.test_size)


def _read_pool(entry: Entry, blank: Sources) -> RowPool:
    parameters = dict(entry.parameters)
    if "path" in parameters:
        parameters["path"] = blank.folder / str(parameters["path"])
    try:
        return names.instantiate("function", read_pool, parameters)
    except InputError as error:
        raise InputError(f"table {entry.label!r}: {error}") from error


def _size_refusal(problem: Problem, rows: int, models: tuple[Recipe, ...]) -> str | None:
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
        if refusal := surrogates.size_refusal(model.prototype(), rows, problem.dimension):
            return f"{model.entry.label!r} cannot serve: {refusal}"
    return None


def _try_parameters(recipe: Recipe, shapes: list[tuple[int, int]]) -> None:
    """Refuse parameters that work at none of the study's shapes.

    Constructors only store their arguments, so the one way to ask a built-in is to use it.
    """
    for rows, inputs in [(min(shapes[0][0], 12), shapes[0][1]), *shapes]:
        X = np.random.default_rng(0).random((rows, inputs))
        y = np.exp(X.mean(axis=1))
        try:
            with silenced():
                if recipe.kind == "surrogate":
                    recipe.seeded(0).fit(X, y)
                else:
                    compare(recipe.seeded(0), [surrogates.PRS(degree=1)], X, y, None, None)
        except FAILURES as error:
            failure = error
        else:
            return
    given = ", ".join(f"{name} = {value!r}" for name, value in recipe.entry.parameters.items())
    raise InputError(f"{recipe.kind} {recipe.entry.label!r} cannot work with {given}: {failure}")
