"""What to compare for each response. Whatever can be refused is refused here, before any fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from benchmarks.errors import InputError, unknown
from benchmarks.parallel import job_count
from cvmethods import HeldOutScore, Sample
from cvmethods.clusters import Clusters
from surrobench.model import take_logs
from surrobench.selection import defaults
from surrobench.selection.candidates import Entrant, Models, entrants
from surrobench.selection.methods import Methods, pick_methods
from surrobench.selection.structure import Structure, examine
from surrobench.tables import Runs
from surrobench.tables.failure_codes import refuse_failure_codes
from surrobench.tables.table import line_list
from surrogates import PRS, size_refusal

MEAN = PRS(degree=0)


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


@dataclass(frozen=True, eq=False)
class Plan:
    """One response's comparison.

    `sample` holds the `good` ones of the `runs`, after any logarithm of their inputs. `baseline`
    is the score of their mean on the folds that the `candidates`, built from the `entrants`,
    will get.
    """

    target: str
    runs: Runs
    test: Runs | None
    options: Options
    good: np.ndarray
    sample: Sample
    structure: Structure
    entrants: dict[str, Entrant]
    candidates: dict[str, Any]
    methods: Methods
    baseline: HeldOutScore

    @property
    def lines(self) -> np.ndarray:
        """The line, or the position, of each row of the sample."""
        return self.runs.lines[self.good]

    @property
    def is_constant(self) -> bool:
        """Whether the response never changes."""
        return bool(np.ptp(self.sample.y) == 0)

    @property
    def favourite(self) -> str | None:
        """The candidate that wins unless another is clearly better."""
        name = "prs" if self.structure.for_quadratic else defaults.FAVOURITE
        return f"log-{name}" if name and self.target in self.options.log else name

    @property
    def log_inputs(self) -> tuple[str, ...]:
        """The inputs whose logarithm the models see."""
        return tuple(name for name in self.runs.inputs if name in self.options.log)


def make_plans(runs: Runs, options: Options, test: Runs | None = None) -> list[Plan]:
    """Return a plan for each response, or raise InputError."""
    job_count(options.n_jobs)
    if len(runs.inputs) > defaults.MOST_INPUTS:
        raise InputError(f"the limit is {defaults.MOST_INPUTS} inputs, not {len(runs.inputs):,}")
    if not 0 <= options.seed < 2**32:
        raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {options.seed}")
    for name in options.log:
        if name not in (*runs.inputs, *runs.targets):
            raise unknown("input or target to log", name, [*runs.inputs, *runs.targets])
    refuse_failure_codes(runs, options.keep, options.row_word)
    _check_positive(runs, [*runs.inputs, *runs.targets], options, "")
    if test:
        refuse_failure_codes(test, options.keep, options.row_word, " of the test set")
        _check_positive(test, runs.inputs, options, " of the test set")
    X = take_logs(runs.X, runs.inputs, options.log)
    return [_plan(target, X, runs, test, options) for target in runs.targets]


def _check_positive(runs: Runs, names: Sequence[str], options: Options, where: str) -> None:
    columns = runs.columns | runs.targets
    for name in names:
        if name in options.log and len(lines := runs.lines[columns[name] <= 0]):
            raise InputError(
                f"cannot take the logarithm of {name!r}: it is not positive in "
                f"{line_list(lines, options.row_word)}{where}"
            )


def _plan(target: str, X: np.ndarray, runs: Runs, test: Runs | None, options: Options) -> Plan:
    good = ~np.isnan(runs.targets[target])
    X, y = X[good], runs.targets[target][good]
    if len(y) and not np.isfinite(np.ptp(y)):
        raise InputError(f"the range of {target!r} overflows: give it in other units")
    clusters = Clusters.find(X, y) if len(y) else None
    distinct = 0 if clusters is None else clusters.points.max() + 1
    if clusters is None or distinct < defaults.FEWEST_POINTS:
        raise InputError(
            f"too few rows: cross-validation needs {target!r} at {defaults.FEWEST_POINTS} or more "
            f"different points, and has it at {distinct}"
        )
    if test and np.isnan(test.targets[target]).all():
        raise InputError(f"the test set has no value of {target!r}")
    groups = None if runs.groups is None else runs.groups[good]
    entered = entrants(options.models, y, target in options.log, options.seed)
    candidates = {name: entrant.build() for name, entrant in entered.items()}
    methods = pick_methods(
        options.method, candidates, len(y), groups is not None, options.loss, options.seed
    )
    sample = replace(Sample.checked(X, y, None, groups), clusters=clusters)
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            baseline = clone(methods.held_out.method).scorer(sample)(MEAN)
    except ValueError as error:
        raise InputError(f"{target}: {error}") from error
    if not np.isfinite(baseline.mse) or (np.ptp(y) > 0 and y.var() == 0):
        raise InputError(f"the squares of {target!r} overflow or vanish: give it in other units")
    refusals = [size_refusal(model, *X.shape) for model in candidates.values()]
    if all(refusals):
        raise InputError(f"no candidate can serve a table of this size: {refusals[0]}")
    structure = examine(X)
    return Plan(
        target, runs, test, options, good, sample, structure, entered, candidates, methods, baseline
    )
