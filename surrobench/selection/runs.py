"""Arrays and data frames, brought into the form that a table's runs have."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pandas import isna

from surrokit.errors import InputError, unknown
from surrokit.frames import columns_of, levels_in, named_rows, stacked
from surrokit.tables import Runs
from surrokit.tables.runs import copies
from surrokit.tables.table import line_list


def as_list(names: str | Sequence[str]) -> list[str]:
    """Take one name for a list of one."""
    return [names] if isinstance(names, str) else list(names)


def as_runs(X: Any, y: Any, groups: Any = None, categorical: Sequence[str] = ()) -> Runs:
    """Name the columns and check the values. Rows are known by their position, from 0."""
    given, wanted = _named(X, "X", "x"), _named(y, "y", "y")
    for name in categorical:
        if name not in given:
            raise unknown("categorical input", name, given)
    found = {name: levels_in(column, name, name in categorical) for name, column in given.items()}
    levels = {name: names for name, names in found.items() if names}
    points, responses = stacked(given, levels, "X"), stacked(wanted, {}, "y")
    runs = _checked(X, y, tuple(given), points, tuple(wanted), responses)
    labels = None if groups is None else _labels(groups, len(points))
    runs = replace(runs, groups=labels, levels=levels)
    return replace(runs, notes=(*runs.notes, *copies(runs)))


def as_test_runs(X: Any, y: Any, training: Runs) -> Runs:
    """Test runs under the training runs' names. Frames go by name and arrays by position."""
    inputs, names = training.inputs, tuple(training.targets)
    points = named_rows(X, inputs, training.levels, "the test set")
    responses = named_rows(
        np.asarray(y) if getattr(y, "ndim", 0) == 1 and hasattr(y, "iloc") else y,
        names,
        {},
        "the test set's y",
    )
    runs = _checked(X, y, inputs, points, names, responses)
    return replace(
        runs, notes=tuple(f"test set: {note}" for note in runs.notes), levels=training.levels
    )


def _named(data: Any, what: str, stem: str) -> dict[str, Any]:
    names, columns = columns_of(data, what)
    if (len(columns), stem) == (1, "y"):
        names = names or [stem]
    return dict(zip(names or [f"{stem}{k + 1}" for k in range(len(columns))], columns, strict=True))


def _checked(
    X: Any,
    y: Any,
    inputs: tuple[str, ...],
    points: np.ndarray,
    names: tuple[str, ...],
    responses: np.ndarray,
) -> Runs:
    if len(points) != len(responses):
        raise InputError(f"X has {len(points)} rows and y has {len(responses)}")
    if hasattr(X, "iloc") and hasattr(y, "iloc") and not X.index.equals(y.index):
        raise InputError("X and y have different indexes, so their rows may not belong together")
    if both := set(inputs) & set(names):
        raise InputError(f"{min(both)!r} is a target, so it cannot be among the inputs")
    if len(gaps := np.flatnonzero(~np.isfinite(points).all(axis=1))):
        raise InputError(f"X has a missing or infinite value in {line_list(gaps, 'row')}")
    targets = dict(zip(names, np.where(np.isfinite(responses), responses, np.nan).T, strict=True))
    notes = [
        f"{name}: dropped {len(failed)} of {len(points)} runs as failed: "
        + line_list(failed, "row")
        for name, values in targets.items()
        if len(failed := np.flatnonzero(np.isnan(values)))
    ]
    return Runs(inputs, points, targets, None, np.arange(len(points)), tuple(notes))


def _labels(groups: Any, rows: int) -> np.ndarray:
    keys = np.asarray(groups).astype(str)
    if keys.ndim not in (1, 2) or len(keys) != rows:
        raise InputError(f"groups must hold a label for each of the {rows} rows")
    blank = isna(np.asarray(groups)) | np.ma.getmask(groups)
    if len(gaps := np.flatnonzero(blank.reshape(rows, -1).any(axis=1))):
        raise InputError(f"groups has no label in {line_list(gaps, 'row')}")
    return np.unique(keys, axis=0, return_inverse=True)[1].ravel()
