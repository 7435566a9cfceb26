"""From a table and a choice of columns to arrays that can be fitted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from surrokit.errors import InputError
from surrokit.tables.categories import check_levels, levels_of, positions
from surrokit.tables.cells import fold, is_missing, tidy
from surrokit.tables.columns import Columns, Levels, Units, find_columns, matching_indices
from surrokit.tables.results import likely_results
from surrokit.tables.survey import Kind, choice_needed, kind_of
from surrokit.tables.table import Table, line_list, listing

_SUMMARY_WORDS = {"total", "sum", "mean", "average", "median", "std", "stdev", "min", "max"}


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
    wants_rest = inputs is not None and fold("".join(inputs)) == "rest"
    if wants_rest and "rest" in map(fold, table.names):
        raise InputError("--inputs rest is unclear, as a column has that name: list the inputs")
    responses = find_columns(table, target) if target else None
    chosen = find_columns(table, inputs) if inputs and not wants_rest else None
    grouping = find_columns(table, group) if group else []
    coded = find_columns(table, categorical) if categorical else []
    if responses is None or not inputs:
        raise choice_needed(table, command, responses, chosen)

    taken = {*responses, *(chosen or [])}
    others = [index for index in range(len(table.names)) if index not in taken]
    notes: list[str] = []
    if chosen is None:
        chosen, notes = _rest(table, others, coded, grouping)
        numeric = [index for index in chosen if table.is_numeric(index) and index not in coded]
        if suspects := [table.names[i] for i in likely_results(table, responses, numeric)]:
            notes.append(
                f"likely a result, yet used as input: {listing(suspects)}. "
                "If it is one, the errors will look too small: list the inputs with --inputs"
            )
    if both := [table.names[index] for index in chosen if index in responses]:
        raise InputError(f"{both[0]!r} is a target, so it cannot be among the inputs")
    if strays := [table.names[index] for index in coded if index not in chosen]:
        raise InputError(f"--categorical names {strays[0]!r}, which is not among the inputs")
    notes += _unused_factors(table, [i for i in others if i not in (*grouping, *chosen)])

    levels = {i: levels_of(table, i) for i in chosen if i in coded or not table.is_numeric(i)}
    for index, found in levels.items():
        check_levels(table, index, found)
    runs = _runs(table, chosen, responses, grouping, levels)
    if len(runs.lines) < len(table):  # A level may have gone with the incomplete rows.
        levels = {i: levels_of(table, i, np.isin(table.lines, runs.lines)) for i in levels}
        runs = _runs(table, chosen, responses, grouping, levels)
    return replace(runs, notes=(*table.notes, *notes, *runs.notes, *_repeats(runs), *copies(runs)))


def matching_runs(
    table: Table,
    inputs: Sequence[str],
    targets: Sequence[str],
    levels: Levels | None = None,
    units: Units | None = None,
) -> Runs:
    """The runs of a second table, such as a test set, under the names and levels of the first."""
    indices = matching_indices(table, [*inputs, *targets], units)
    known = {name: tuple(found) for name, found in (levels or {}).items() if name in inputs}
    coded = {indices[inputs.index(name)]: found for name, found in known.items()}
    runs = _runs(table, indices[: len(inputs)], indices[len(inputs) :], [], coded)
    own = zip([*inputs, *targets], (table.units[index] for index in indices), strict=True)
    return replace(
        runs,
        inputs=tuple(inputs),
        levels=known,
        units={name: unit for name, unit in own if unit},
        targets=dict(zip(targets, runs.targets.values(), strict=True)),
        notes=tuple(f"{table.path}: {note}" for note in (*table.notes, *runs.notes)),
    )


def _rest(
    table: Table, others: list[int], coded: list[int], grouping: list[int]
) -> tuple[list[int], list[str]]:
    kinds = {index: Kind.CATEGORY if index in coded else kind_of(table, index) for index in others}
    factors = [i for i in others if kinds[i] is Kind.CATEGORY and (i in coded or i not in grouping)]
    chosen = [index for index in others if kinds[index] is Kind.NUMBERS or index in factors]
    # With nothing else to go on, 1, 2, 3... is the sweep of a real input.
    chosen = chosen or [index for index in others if kinds[index] is Kind.COUNTER][-1:]
    if not chosen:
        raise InputError(f"{table.path}: no other column varies, so there is no input")
    notes = [f"--inputs rest is {', '.join(table.names[index] for index in chosen)}"]
    if left := [f"{table.names[i]} ({kinds[i]})" for i in others if i not in chosen]:
        notes.append(f"left out: {', '.join(left)}")
    return chosen, notes


def _unused_factors(table: Table, unused: list[int]) -> Iterator[str]:
    for index in unused:
        if kind_of(table, index) is Kind.CATEGORY:
            yield (
                f"{table.names[index]} looks like a factor ({listing(levels_of(table, index), 4)}) "
                "and is not used: if it matters, add it to --inputs"
            )


def _runs(
    table: Table,
    inputs: list[int],
    responses: list[int],
    grouping: list[int],
    levels: dict[int, tuple[str, ...]],
) -> Runs:
    lines = np.array(table.lines)
    # A failure code such as 0 or -1 may well be a true value of an input.
    X = np.column_stack(
        [
            positions(table, i, levels[i]) if i in levels else table.numbers(i, numeric_codes=False)
            for i in inputs
        ]
    )
    kept = ~np.isnan(X).any(axis=1)
    notes = []
    if not kept.all():
        gaps = listing(table.names[inputs[i]] for i in np.flatnonzero(np.isnan(X).any(axis=0)))
        if not kept.any():
            raise InputError(f"{table.path}: no row has all its inputs (gaps are in {gaps})")
        notes.append(f"dropped for a missing input ({gaps}): {line_list(lines[~kept])}")

    for index in inputs:
        if index not in levels and (coded := kept & np.isnan(table.numbers(index))).any():
            where = line_list(lines[coded])
            notes.append(
                f"{table.names[index]} is an input, so its --missing value is kept: {where}"
            )

    targets = {}
    for index in responses:
        name = table.names[index]
        targets[name] = table.numbers(index)[kept]
        failed = np.isnan(targets[name])
        if failed.all():
            raise InputError(f"{table.path}: column {name!r} has no value in any complete row")
        if failed.any():
            where = line_list(lines[kept][failed])
            notes.append(f"{name}: dropped {failed.sum()} of {kept.sum()} runs as failed: {where}")
    if summaries := _summary_lines(table, kept):
        notes.append(f"used as runs, but may be summaries (# skips one): {line_list(summaries)}")
    groups = _group_labels(table, grouping, kept) if grouping else None
    names = tuple(table.names[index] for index in inputs)
    named = {table.names[index]: found for index, found in levels.items()}
    units = {table.names[i]: table.units[i] for i in (*inputs, *responses) if table.units[i]}
    return Runs(names, X[kept], targets, groups, lines[kept], tuple(notes), named, units)


def _summary_lines(table: Table, kept: np.ndarray) -> list[int]:
    return [
        table.lines[row]
        for row in np.flatnonzero(kept)[-5:]
        if any(fold(cells[row]).rstrip(":") in _SUMMARY_WORDS for cells in table.columns)
    ]


def _group_labels(table: Table, grouping: list[int], kept: np.ndarray) -> np.ndarray:
    codes = []
    for index in grouping:
        cells = table.columns[index]
        if blank := [table.lines[row] for row in np.flatnonzero(kept) if not tidy(cells[row])]:
            name = table.names[index]
            raise InputError(f"{table.path}: the group {name!r} is empty on {line_list(blank)}")
        keys = [_group_key(table, cell) for cell in cells]
        codes.append(np.unique(keys, return_inverse=True)[1][kept])
    return np.unique(np.column_stack(codes), axis=0, return_inverse=True)[1].ravel()


def _group_key(table: Table, cell: str) -> str:
    """Equal for 2 and 2.0, and for Steel and steel."""
    try:
        return fold(cell) if is_missing(cell) else repr(table.number_format.parse(cell) + 0.0)
    except ValueError:
        return fold(cell)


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
