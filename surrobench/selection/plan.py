"""What to compare for each response. Whatever can be refused is refused here, before any fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import cvmethods
from cvmethods import HeldOutMethod, HeldOutScore, Sample
from cvmethods.clusters import Clusters
from cvmethods.scores import LOSSES
from surrobench.selection.pattern import Pattern, examine
from surrogates import PRS, LogResponse, size_refusal
from surrogates.space import Space
from surrogates.wrappers.encoded import Encoding
from surrokit.errors import InputError, unknown
from surrokit.pool import job_count
from surrokit.recipes.entry import Entry, entries_of
from surrokit.recipes.recipe import Recipe
from surrokit.tables import Runs
from surrokit.tables.failure_codes import refuse_failure_codes
from surrokit.tables.table import line_list

CANDIDATES = ("prs", "rbf-tps", "rbf-smooth", "kriging", "kriging-matern", "gp-average")
LOG_CANDIDATES = ("log-prs", "log-kriging", "log-kriging-matern")  # added for a wide response
FAVOURITE = "gp-average"  # wins while it is about as good as the best
MEAN = PRS(degree=0)
SMALL_TABLE_FOLDS = 10  # where folds are asked for, and the default would leave one out
MOST_INPUTS = 500
WIDE_RATIO = 100
FEWEST_POINTS = 3

Models = str | Sequence[Any] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Options:
    """The settings of `select`. `row_word` is what messages call a run's number."""

    models: Models = None
    method: Any = None
    loss: str | None = None
    log: Sequence[str] = ()
    seed: int = 0
    n_jobs: int | None = None
    row_word: str = "row"
    keep: Sequence[float] = ()
    timeout: float | None = None


@dataclass(frozen=True, eq=False)
class Plan:
    """One response's comparison.

    `sample` holds the `good` ones of the `runs`, in the columns that the models see. The method
    `held_out` gives every error that is shown, and `baseline` is the mean's score by it. It ranks
    too, unless there is a `ranker`. `set_aside` names the candidates for whose sake the reference
    method was not used.
    """

    target: str
    runs: Runs
    space: Space
    test: Runs | None
    options: Options
    good: np.ndarray
    sample: Sample
    pattern: Pattern
    candidates: dict[str, Recipe]
    baseline: HeldOutScore
    held_out: Recipe
    ranker: Recipe | None
    set_aside: tuple[str, ...]

    @property
    def method(self) -> HeldOutMethod:
        """The held-out method, seeded so that all candidates get the same folds."""
        return self.held_out.seeded(self.options.seed)

    @property
    def lines(self) -> np.ndarray:
        """The line, or the position, of each row of the sample."""
        return self.runs.lines[self.good]

    @property
    def is_constant(self) -> bool:
        """Whether the response never changes."""
        return bool(np.ptp(self.sample.y) == 0)

    @property
    def favourite(self) -> str:
        """The candidate that wins unless another is clearly better."""
        name = "prs" if self.pattern.for_quadratic else FAVOURITE
        return f"log-{name}" if self.target in self.options.log else name


def is_wide(y: np.ndarray) -> bool:
    """Whether a response is positive and spans decades."""
    return bool(y.min() > 0 and y.max() / WIDE_RATIO >= y.min())


def make_plans(runs: Runs, options: Options, test: Runs | None = None) -> list[Plan]:
    """Return a plan for each response, or raise InputError."""
    space = checked_space(runs, options)
    if test:
        refuse_failure_codes(test, options.keep, options.row_word, " of the test set")
        _check_positive(test, runs.inputs, options, " of the test set")
    return [_plan(target, space, runs, test, options) for target in runs.targets]


def checked_space(runs: Runs, options: Options) -> Space:
    """Refuse settings and values that cannot be used, and learn the inputs' kinds."""
    job_count(options.n_jobs)
    if options.timeout is not None and not 0 < options.timeout <= 1e8:
        raise InputError(f"the timeout must be a positive number of seconds, not {options.timeout}")
    if options.loss is not None and options.loss not in LOSSES:
        raise unknown("loss", options.loss, LOSSES)
    columns = sum(len(runs.levels.get(name, ".")) for name in runs.inputs)
    if columns > MOST_INPUTS:
        raise InputError(
            f"the limit is {MOST_INPUTS} inputs, with one for each level, not {columns:,}"
        )
    if not 0 <= options.seed < 2**32:
        raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {options.seed}")
    for name in options.log:
        if name not in (*runs.inputs, *runs.targets):
            raise unknown("input or target to log", name, [*runs.inputs, *runs.targets])
        if name in runs.levels:
            raise InputError(f"{name!r} is a category, so it has no logarithm")
    refuse_failure_codes(runs, options.keep, options.row_word)
    _check_positive(runs, [*runs.inputs, *runs.targets], options, "")
    return Space.learn(runs.inputs, runs.X, runs.levels, options.log, runs.units)


def _check_positive(runs: Runs, names: Sequence[str], options: Options, where: str) -> None:
    columns = runs.columns | runs.targets
    for name in names:
        if name in options.log and len(lines := runs.lines[columns[name] <= 0]):
            raise InputError(
                f"cannot take the logarithm of {name!r}: it is not positive in "
                f"{line_list(lines, options.row_word)}{where}"
            )


def _plan(target: str, space: Space, runs: Runs, test: Runs | None, options: Options) -> Plan:
    good = ~np.isnan(runs.targets[target])
    encoding = Encoding.of(space)
    X, y = encoding(runs.X[good]), runs.targets[target][good]
    if len(y) and not np.isfinite(np.ptp(y)):
        raise InputError(f"the range of {target!r} overflows: give it in other units")
    clusters = Clusters.find(X, y, encoding.factors) if len(y) else None
    distinct = 0 if clusters is None else clusters.points.max() + 1
    if clusters is None or distinct < FEWEST_POINTS:
        raise InputError(
            f"too few rows: cross-validation needs {target!r} at {FEWEST_POINTS} or more "
            f"different points, and has it at {distinct}"
        )
    if test and np.isnan(test.targets[target]).all():
        raise InputError(f"the test set has no value of {target!r}")
    groups = None if runs.groups is None else runs.groups[good]
    candidates = candidate_recipes(options.models, y, target in options.log)
    held_out, ranker, set_aside = _methods(options, candidates, len(y), groups is not None)
    sample = replace(Sample.checked(X, y, None, groups), clusters=clusters)
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            baseline = held_out.seeded(options.seed).scorer(sample)(MEAN)
    except ValueError as error:
        raise InputError(f"{target}: {error}") from error
    if not np.isfinite(baseline.mse) or (np.ptp(y) > 0 and y.var() == 0):
        raise InputError(f"the squares of {target!r} overflow or vanish: give it in other units")
    refusals = [size_refusal(recipe.prototype(), *X.shape) for recipe in candidates.values()]
    if all(refusals):
        raise InputError(f"no candidate can serve a table of this size: {refusals[0]}")
    methods = held_out, ranker, set_aside
    pattern = examine(runs.X[good], space)
    return Plan(
        target, runs, space, test, options, good, sample, pattern, candidates, baseline, *methods
    )


def candidate_recipes(wanted: Models, y: np.ndarray, logged: bool) -> dict[str, Recipe]:
    """The `wanted` models by label, or the defaults for `y`. All fit log(y) if it is `logged`."""
    if wanted is None:
        wanted = CANDIDATES + (LOG_CANDIDATES if is_wide(y) and not logged else ())
    if isinstance(wanted, str):
        wanted = [name.strip() for name in wanted.split(",") if name.strip()]
    found = {}
    for entry in entries_of([wanted] if hasattr(wanted, "fit") else wanted):
        recipe = Recipe("surrogate", entry)
        if logged and not isinstance(recipe.prototype(), LogResponse):
            named = replace(entry, label=f"log-{entry.label}", use=f"log-{entry.use}")
            wrapped = Entry(named.label, LogResponse(recipe.prototype()))
            recipe = Recipe("surrogate", named if recipe.is_named else wrapped)
        found[recipe.label] = recipe
    if not found:
        raise InputError("name at least one model to compare")
    return found


def _methods(
    options: Options, candidates: dict[str, Recipe], rows: int, grouped: bool
) -> tuple[Recipe, Recipe | None, tuple[str, ...]]:
    """Return the `held_out`, `ranker` and `set_aside` of a plan."""
    is_small = isinstance(cvmethods.default_method(rows), cvmethods.LeaveOneOut)
    usual = method_recipe(
        "group" if grouped else "loo" if is_small else "kfold", rows, options.loss
    )
    if options.method is None:
        return usual, None, ()
    asked = method_recipe(options.method, rows, options.loss)
    method = asked.prototype()
    if isinstance(method, cvmethods.Method) and (refusal := method.refusal()):
        raise InputError(f"{asked.label} cannot rank a table: {refusal}")
    if isinstance(method, cvmethods.GroupFolds) and not grouped:
        raise InputError("the group method needs groups: name their columns with --group")
    # A model tuned on all rows has seen the held-out ones, so its errors are not shown.
    if isinstance(method, HeldOutMethod) and method.retune:
        return asked, None, ()
    if isinstance(method, cvmethods.Reference):
        akin = [name for name, each in candidates.items() if not method.judges([each.prototype()])]
        if akin:
            return usual, None, tuple(akin)
    if options.loss not in (None, "squared") and not hasattr(method, "loss"):
        raise InputError(
            f"{asked.label} cannot rank by {options.loss} error: use a held-out method"
        )
    return usual, asked, ()


def method_recipe(wanted: Any, rows: int, loss: str | None) -> Recipe:
    """Return the recipe of a method, with the loss, and with folds that suit the table's size."""
    entry = Entry.of(wanted)
    if entry.label in ("kfold", "group"):
        folds = getattr(cvmethods.default_method(rows), "n_splits", SMALL_TABLE_FOLDS)
        entry = replace(entry, parameters={"n_splits": folds})
    recipe = Recipe("method", entry)
    if loss is None or not hasattr(recipe.prototype(), "loss"):
        return recipe
    return replace(recipe, settings={"loss": loss})
