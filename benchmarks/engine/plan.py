"""From a study's names to its parts, refusing before any work whatever cannot run."""

import hashlib
import platform
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

import surrogates
from benchmarks import metrics
from benchmarks.designs import DESIGNS
from benchmarks.engine.pools import RowPool, read_pool
from benchmarks.engine.problems import Problem
from benchmarks.engine.run import FIT_COLUMNS
from benchmarks.engine.sizes import declined_sizes, refuse_unusable_sizes
from benchmarks.engine.study import Study
from benchmarks.engine.trials import compare, with_truth
from benchmarks.sequential import SEQUENTIAL_DESIGNS
from cvmethods import Reference
from surrokit.errors import InputError, unknown
from surrokit.guard import FAILURES, reason, silenced
from surrokit.recipes import names
from surrokit.recipes.entry import Entry
from surrokit.recipes.plug_ins import Sources, code_digest, fingerprint
from surrokit.recipes.recipe import Recipe
from testfunctions import FixedTable

_NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pydoe")
_NUMERICAL_CODE = (
    "testfunctions",
    "surrogates",
    "cvmethods",
    "surrokit.recipes",
    "benchmarks.designs",
    "benchmarks.sequential",
    "surrokit.strategies",
    "benchmarks.metrics",
    "benchmarks.engine.pools",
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
    metrics: tuple[Recipe, ...]

    @property
    def recipes(self) -> list[Recipe]:
        """Those of its functions, then of its models, then of its methods."""
        functions = dict.fromkeys(p.source for p in self.problems if isinstance(p.source, Recipe))
        return [*functions, *self.surrogates, *self.delivered, *self.methods]

    @cached_property
    def entrants(self) -> dict[tuple[Problem, int], list[Recipe]]:
        """For each problem and number of rows, the models that do not decline it."""
        declined = {each[:3] for each in self.study.declined}
        models = list(enumerate(self.surrogates + self.delivered))
        return {
            (problem, rows): [model for m, model in models if (p, rows, m) not in declined]
            for p, problem in enumerate(self.problems)
            for rows in self.study.row_counts(problem.dimension)
        }

    def repeats(self, problem: Problem) -> int:
        """Return how many trials a problem has at each size."""
        return self.study.repeats if problem.is_repeated else 1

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
    designs = [
        _callable("design", DESIGNS | SEQUENTIAL_DESIGNS, entry, blank) for entry in study.designs
    ]
    problems = tuple(
        problem for entry in study.functions for problem in _problems(study, entry, designs, blank)
    )
    delivered = tuple(_recipe("surrogate", entry, blank) for entry in study.delivered)
    own_metrics = tuple(
        _metric(entry, blank)
        for entry in study.metrics
        if not (entry.label in metrics.METRICS and entry == Entry(entry.label, entry.label))
    )
    refuse_unusable_sizes(study, problems)
    study = replace(
        study,
        methods=tuple(method.entry for method in methods),
        metrics=tuple(metric.entry for metric in own_metrics),
        declined=declined_sizes(study, problems, candidates + delivered),
    )
    shapes = {(rows, p.dimension) for p in problems for rows in study.row_counts(p.dimension)}
    for recipe in candidates + delivered + methods:
        if recipe.entry.parameters and recipe.is_ours:
            _try_parameters(recipe, sorted(shapes))
    return StudyPlan(study, problems, candidates, delivered, methods, own_metrics)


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


def _callable(kind: names.Kind, ours: Mapping[str, Any], entry: Entry, blank: Sources) -> Recipe:
    """Return a design or a metric, of which `ours` holds the built-in ones."""
    if isinstance(entry.use, str) and not {*":."} & {*entry.use}:
        if entry.use not in (known := [*ours, *names.installed(kind)]):
            raise unknown(kind, entry.use, known)
        entry = replace(entry, use=ours.get(entry.use, entry.use))
    return _recipe(kind, entry, blank)


def _metric(entry: Entry, blank: Sources) -> Recipe:
    if entry.label in (*FIT_COLUMNS, "problem", "fit_seconds"):
        raise InputError(f"fits.csv has a column {entry.label!r}: give that metric another label")
    recipe, y = _callable("metric", metrics.METRICS, entry, blank), np.linspace(1, 2, 20)
    try:
        with silenced():
            metrics.apply(recipe.prototype(), y, y**1.1, std=y / 4, low=y / 2, high=2 * y)
    except FAILURES as error:
        raise InputError(
            f"metric {entry.label!r} must map (y, predicted) to a number: {reason(error)}"
        ) from error
    return recipe


def _problems(
    study: Study, entry: Entry, designs: list[Recipe], blank: Sources
) -> Iterator[Problem]:
    """Yield a function under each design, noise level and instance. A table has noise alone."""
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
    is_table = not isinstance(source, Recipe)
    instances = range(1, study.instances + 1) if study.instances and not is_table else [0]
    for design, noise, instance in product([None] if is_table else designs, study.noise, instances):
        axes = design and (design.label, design.fingerprint), noise, instance
        mark = fingerprint(content, environment(), entry.label, study.seed, axes)
        yield Problem(
            mark,
            entry.label,
            source,
            dimension,
            study.seed,
            noise,
            study.test_size,
            design,
            instance,
        )


def _read_pool(entry: Entry, blank: Sources) -> RowPool:
    parameters = dict(entry.parameters)
    if "path" in parameters:
        parameters["path"] = blank.folder / str(parameters["path"])
    try:
        return names.instantiate("function", read_pool, parameters)
    except InputError as error:
        raise InputError(f"table {entry.label!r}: {error}") from error


def _smooth(X: np.ndarray) -> np.ndarray:
    return np.exp(X.mean(axis=1))


def _try_parameters(recipe: Recipe, shapes: list[tuple[int, int]]) -> None:
    """Refuse parameters that work at none of the study's shapes.

    Constructors only store their arguments, so the one way to ask a built-in is to use it.
    """
    for rows, inputs in [(min(shapes[0][0], 12), shapes[0][1]), *shapes]:
        X = np.random.default_rng(0).random((rows, inputs))
        y = _smooth(X)
        try:
            with silenced():
                if recipe.kind == "surrogate":
                    with_truth(recipe.seeded(0), _smooth).fit(X, y)
                else:
                    compare(recipe.seeded(0), [surrogates.PRS(degree=1)], X, y, None, None, _smooth)
        except FAILURES as error:
            failure = error
        else:
            return
    given = ", ".join(f"{name} = {value!r}" for name, value in recipe.entry.parameters.items())
    raise InputError(f"{recipe.kind} {recipe.entry.label!r} cannot work with {given}: {failure}")
