"""Arrays and data frames, brought into the form that a table's runs have."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from pandas import isna

from surrogates.validation import as_floats
from surrokit.errors import InputError, unknown
from surrokit.tables import Runs
from surrokit.tables.runs import copies
from surrokit.tables.table import line_list, listing


def as_runs(X: Any, y: Any, groups: Any = None) -> Runs:
    """Name the columns and check the values. Rows are known by their position, from 0."""
    inputs, points = _columns(X, "X", "x")
    names, responses = _columns(y, "y", "y")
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
    labels = None if groups is None else _labels(groups, len(points))
    runs = Runs(inputs, points, targets, labels, np.arange(len(points)), ())
    return replace(runs, notes=(*notes, *copies(runs)))


def as_test_runs(X: Any, y: Any, training: Runs) -> Runs:
    """Test runs under the training runs' names. Frames go by name and arrays by position."""
    runs = as_runs(_aligned(X, training.inputs), _aligned(y, tuple(training.targets)))
    if (len(runs.inputs), len(runs.targets)) != (len(training.inputs), len(training.targets)):
        raise InputError(
            f"the test set needs the inputs {listing(training.inputs)} "
            f"and the responses {listing(training.targets)}"
        )
    targets = dict(zip(training.targets, runs.targets.values(), strict=True))
    notes = tuple(f"test set: {note}" for note in runs.notes)
    return Runs(training.inputs, runs.X, targets, None, runs.lines, notes)


def _columns(data: Any, what: str, stem: str) -> tuple[tuple[str, ...], np.ndarray]:
    if isinstance(data, str | os.PathLike):
        raise InputError(
            f"{what} must hold numbers, not the name of a file or a column: "
            "pass the columns themselves, or read a file with surrokit.tables"
        )
    labels = _labels_of(data)
    try:
        columns = []
        for label in labels or ():
            where = f"column {label!r} of {what}"
            columns.append(as_floats(data[label]))
        where = what
        values = np.column_stack(columns) if labels else as_floats(data)
    except (TypeError, ValueError) as error:
        raise InputError(f"{where} must hold numbers: {error}") from None
    if values.ndim not in (1, 2) or not values.size:
        raise InputError(f"{what} must have a row for each run, but has shape {values.shape}")
    values = values.reshape(len(values), -1)
    if labels is None and isinstance(getattr(data, "name", None), str):
        labels = [data.name]
    if labels is None:
        count = values.shape[1]
        labels = [stem] if (count, stem) == (1, "y") else [f"{stem}{i + 1}" for i in range(count)]
    names = tuple(map(str, labels))
    if len(set(names)) < len(names):
        raise InputError(f"{what} has several columns of one name")
    return names, values


def _labels_of(data: Any) -> list[Any] | None:
    """The column names, unless they are only the positions that pandas makes up."""
    labels = list(data if isinstance(data, Mapping) else getattr(data, "columns", []))
    return None if labels == list(range(len(labels))) else labels


def _aligned(data: Any, names: tuple[str, ...]) -> Any:
    if (labels := _labels_of(data)) is None:
        return data
    by_name = {str(label): label for label in labels}
    for name in names:
        if name not in by_name:
            raise unknown("test column", name, by_name)
    return {name: data[by_name[name]] for name in names}


def _labels(groups: Any, rows: int) -> np.ndarray:
    keys = np.asarray(groups).astype(str)
    if keys.ndim not in (1, 2) or len(keys) != rows:
        raise InputError(f"groups must hold a label for each of the {rows} rows")
    blank = isna(np.asarray(groups)) | np.ma.getmask(groups)
    if len(gaps := np.flatnonzero(blank.reshape(rows, -1).any(axis=1))):
        raise InputError(f"groups has no label in {line_list(gaps, 'row')}")
    return np.unique(keys, axis=0, return_inverse=True)[1].ravel()
