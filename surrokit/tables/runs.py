"""From a table and a choice of columns to arrays that can be fitted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from surrokit.errors import InputError
from surrokit.tables.categories import MAX_LEVELS, levels_of, positions
from surrokit.tables.cells import fold
from surrokit.tables.columns import Columns, Levels, Units, find_columns, matching_indices
from surrokit.tables.survey import Kind, choice_needed, kind_of, other_inputs
from surrokit.tables.table import Table, line_list, listing

_SUMMARIES = {"total", "totals", "sum", "mean", "average", "avg", "median", "stdev", "std"}


@dataclass(frozen=True, eq=False)
class Runs:
    """The rows of a table that have all their inputs.

    `X` has shape (n, len(inputs)). Each of `targets` has shape (n,), with nan where the run
    failed. `groups` has an integer for each row, and `lines` its line number in the file.
    `notes` are for the user: what was left out, and what looks suspect. An input that is a
    category has its `levels`, and `X` holds their positions. `units` go by column name.
    """

    inputs: tuple[str, ...]
    X: np.ndarray
    targets: dict[str, np.ndarray]
    groups: np.ndarray | None
    lines: np.ndarray
    notes: tuple[str, ...]
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> dict[str, np.ndarray]:
        """`X` by input name, as `surrobench.select` takes it: levels by name, None if unseen."""
        columns = dict(zip(self.inputs, self.X.T, strict=True))
        for name, levels in self.levels.items():
            columns[name] = np.array([*levels, None], object)[columns[name].astype(int)]
        return columns


def pick_columns(
    table: Table,
    target: Columns | None,
    inputs: Columns | None,
    group: Columns | None = None,
    categorical: Columns | None = None,
    *,
    command: Sequence[str] = ("surrobench", "select"),
) -> Runs:
    """Take the responses, inputs and groups that the user named; `inputs` may be "rest".

    Text inputs are categories, and so are the number-coded ones in `categorical`.
    Without `target` or `inputs`, the InputError lists the columns and a `command` to paste.
    """
    table = _without_summaries(table)
    wants_rest = inputs is not None and fold("".join(inputs)) == "rest"
    if wants_rest and "rest" in map(fold, table.names):
        raise InputError("--inputs rest is unclear, as a column has that name: list the inputs")
    responses, chosen, grouping, coded = (
        find_columns(table, wanted) if wanted else []
        for wanted in (target, None if wants_rest else inputs, group, categorical)
    )
    results: dict[int, bool] = {}
    if responses and wants_rest:
        chosen, results = other_inputs(table, responses, grouping, coded)
        chosen = [] if any(results.values()) else sorted([*chosen, *results])
    if not responses or not chosen:
        raise choice_needed(table, command, responses, chosen, grouping, coded)
    if both := [table.names[index] for index in chosen if index in responses]:
        raise InputError(f"{both[0]!r} is a target, so it cannot be among the inputs")
    if strays := [table.names[index] for index in coded if index not in chosen]:
        raise InputError(f"--categorical names {strays[0]!r}, which is not among the inputs")

    names = [table.names[index] for index in (*chosen, *responses)]
    factors = {table.names[i]: () for i in chosen if i in coded or not table.is_numeric(i)}
    runs = _runs(table, names[: len(chosen)], names[len(chosen) :], factors, grouping=grouping)
    notes = [f"--inputs rest is {', '.join(runs.inputs)}"] * wants_rest
    if results:
        suspects = listing(table.names[index] for index in results)
        notes.append(f"perhaps a result, yet used as input: {suspects}. If so, list the --inputs")
    unused = (i for i in range(len(table.names)) if i not in (*chosen, *responses, *grouping))
    kinds = {table.names[index]: kind_of(table, index) for index in unused}
    if kinds and wants_rest:
        notes.append(f"left out: {', '.join(f'{name} ({kind})' for name, kind in kinds.items())}")
    notes += (
        f"{name} looks like a factor and is not used: if it matters, add it to --inputs"
        for name, kind in kinds.items()
        if kind is Kind.CATEGORY
    )
    return replace(runs, notes=(*notes, *runs.notes, *_repeats(runs), *copies(runs)))


def matching_runs(
    table: Table,
    inputs: Sequence[str],
    targets: Sequence[str],
    levels: Levels | None = None,
    units: Units | None = None,
) -> Runs:
    """The runs of a second table, such as a test set, under the names and levels of the first."""
    runs = _runs(_without_summaries(table), inputs, targets, levels or {}, units)
    return replace(runs, notes=tuple(f"{table.path}: {note}" for note in runs.notes))


def _without_summaries(table: Table) -> Table:
    """Leave out last rows labelled like `Total`. Alone, `min` and `max` may well be runs."""
    labels: list[str] = []
    for row in range(len(table) - 1, len(table) // 2, -1):
        cells = next((cells for cells in table.columns if cells[row].strip()), table.columns[0])
        label = fold(cells[row]).rstrip(":")
        if label not in {*_SUMMARIES, "min", "max"} or cells.count(cells[row]) > 1:
            break
        labels.append(label)
    if _SUMMARIES.isdisjoint(labels):
        return table
    note = f"skipped as summaries of the runs: {line_list(table.lines[-len(labels) :])}"
    return table.take(np.arange(len(table)) < len(table) - len(labels), note)


def _runs(
    table: Table,
    inputs: Sequence[str],
    targets: Sequence[str],
    levels: Levels,
    units: Units | None = None,
    grouping: Sequence[int] = (),
) -> Runs:
    """The complete rows. A category that is given no levels gets those of these rows."""
    names = [*inputs, *targets]
    index = dict(zip(names, matching_indices(table, names, units), strict=True))
    found = {n: tuple(levels[n] or _checked_levels(table, index[n])) for n in inputs if n in levels}
    X = np.column_stack(
        [
            positions(table, index[name], found[name])
            if name in found
            else table.numbers(index[name], is_input=True)
            for name in inputs
        ]
    )
    lines, kept = np.array(table.lines), ~np.isnan(X).any(axis=1)
    if not kept.all():
        gaps = listing(np.array(inputs)[np.isnan(X).any(axis=0)])
        if not kept.any():
            raise InputError(f"{table.path}: no row has all its inputs (gaps are in {gaps})")
        note = f"dropped for a missing input ({gaps}): {line_list(lines[~kept])}"
        return _runs(table.take(kept, note), inputs, targets, levels, units, grouping)

    notes = list(table.notes)
    values = {name: table.numbers(index[name]) for name in names if name not in found}
    for name, failed in ((name, lines[np.isnan(column)]) for name, column in values.items()):
        if name in inputs and len(failed):
            notes.append(f"{name} is an input, so its --missing value is kept: {line_list(failed)}")
        elif len(failed) == len(lines):
            raise InputError(f"{table.path}: column {name!r} has no value in any complete row")
        elif len(failed):
            count = f"{len(failed)} of {len(lines)}"
            notes.append(f"{name}: dropped {count} runs as failed: {line_list(failed)}")
    responses = {name: values[name] for name in targets}
    own_units = {name: unit for name in names if (unit := table.units[index[name]])}
    groups = _group_labels(table, grouping) if grouping else None
    return Runs(tuple(inputs), X, responses, groups, lines, tuple(notes), found, own_units)


def _checked_levels(table: Table, index: int) -> tuple[str, ...]:
    levels = levels_of(table, index)
    if len(levels) > min(MAX_LEVELS, max(2, 0.8 * len(table))):
        raise InputError(
            f"{table.path}: {table.names[index]!r} has {len(levels):,} different values in "
            f"{len(table):,} rows ({listing(levels, 3)}). A category can have {MAX_LEVELS} levels "
            "at most, and they must recur. Leave it out of --inputs if it labels the runs, or "
            "write plain numbers if it is a quantity"
        )
    return levels


def _group_labels(table: Table, grouping: Sequence[int]) -> np.ndarray:
    codes = np.column_stack([positions(table, i, levels_of(table, i)) for i in grouping])
    if len(blank := np.array(table.lines)[np.isnan(codes).any(axis=1)]):
        names = listing(repr(table.names[index]) for index in grouping)
        raise InputError(f"{table.path}: the group {names} is empty on {line_list(blank)}")
    return np.unique(codes, axis=0, return_inverse=True)[1].ravel()


def _repeats(runs: Runs) -> Iterator[str]:
    for name, y in runs.targets.items():
        good = ~np.isnan(y)
        # A run that was simply repeated gives the same value for an innocent reason.
        distinct = np.unique(np.column_stack([runs.X, y])[good], axis=0)
        values, counts = np.unique(distinct[:, -1], return_counts=True)
        varying = np.ptp(distinct[:, :-1], axis=0) > 0
        for value in values[counts >= max(4, 0.1 * len(distinct), 4 * np.median(counts))]:
            # So does a sweep of an input that has no effect.
            is_swept = varying.sum() > 1 == np.count_nonzero(np.ptp(runs.X[y == value], axis=0))
            if value in (values[0], values[-1]) and not is_swept:
                yield (
                    f"{name} is {value:.15g} in {(y == value).sum()} of {good.sum()} runs: "
                    f"if that marks a failure, add --missing {value:.15g}"
                )


def copies(runs: Runs) -> Iterator[str]:
    """A note for each input that is a response in other units."""
    for name, y in runs.targets.items():
        good = ~np.isnan(y)
        if len(np.unique(y[good])) > 4:
            for input_name, x in zip(runs.inputs, runs.X.T, strict=True):
                with np.errstate(all="ignore"):  # A constant input has no correlation.
                    is_copy = abs(np.corrcoef(x[good], y[good])[0, 1]) > 1 - 1e-9
                if is_copy and input_name not in runs.levels:
                    yield f"{name} is a straight line in {input_name}: is that input a result too?"
