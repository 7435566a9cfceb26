"""Arrays, dicts and data frames as rows of floats, with categories as positions of levels."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from surrogates.validation import as_floats
from surrokit.errors import InputError
from surrokit.tables.categories import MAX_LEVELS, UNSEEN
from surrokit.tables.cells import fold, is_missing, is_number, tidy
from surrokit.tables.table import listing


def columns_of(data: Any, what: str) -> tuple[list[str] | None, list[Any]]:
    """Return the columns' names, or None if they have only positions, and the columns."""
    if isinstance(data, str | os.PathLike):
        raise InputError(
            f"{what} must hold numbers, not the name of a file or a column: "
            "pass the columns themselves, or read a file with surrobench.tables"
        )
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        labels = list(data if isinstance(data, Mapping) else data.columns)
        names = None if labels == list(range(len(labels))) else list(map(str, labels))
        if names and len(set(names)) < len(names):
            raise InputError(f"{what} has several columns of one name")
        return names, [data[label] for label in labels]
    if isinstance(name := getattr(data, "name", None), str) and np.ndim(data) == 1:
        return [name], [data]
    array = np.asanyarray(data, None if hasattr(data, "dtype") else object)
    if array.ndim not in (1, 2) or (array.ndim == 1 and not array.size):
        raise InputError(f"{what} must have a row for each run, but has shape {array.shape}")
    return None, [array] if array.ndim == 1 else list(array.T)


def named_rows(
    data: Any, names: Sequence[str], levels: Mapping[str, Sequence[str]], what: str
) -> np.ndarray:
    """Return the named columns, shape (m, len(names)). Columns without names go by position."""
    found, columns = columns_of(data, what)
    if found is not None:
        columns = [columns[_position(found, name, what)] for name in names]
    elif len(columns) == 1 < len(names) == len(columns[0]):  # one row
        columns = [columns[0][k : k + 1] for k in range(len(names))]
    if len(columns) != len(names):
        raise InputError(
            f"{what} needs the inputs {listing(names)}, and has {len(columns)} columns"
        )
    return stacked(dict(zip(names, columns, strict=True)), levels, what)


def stacked(
    columns: Mapping[str, Any], levels: Mapping[str, Sequence[str]], what: str
) -> np.ndarray:
    """Return the columns side by side. A single value stands for a whole column."""
    values = []
    for name, column in columns.items():
        try:
            values.append(_coded(column, levels[name]) if name in levels else as_floats(column))
        except (TypeError, ValueError) as error:
            raise InputError(f"column {name!r} of {what} must hold numbers: {error}") from None
    try:
        return np.column_stack(np.broadcast_arrays(*values))
    except ValueError:
        raise InputError(f"{what} needs columns, all of one length") from None


def levels_in(column: Any, name: str, is_declared: bool) -> tuple[str, ...] | None:
    """Return the sorted levels of a column of words, of a pandas category or of a declared one."""
    is_declared |= getattr(getattr(column, "dtype", None), "name", "") == "category"
    if not is_declared:
        with suppress(TypeError, ValueError):
            as_floats(column)
            return None
    texts = [text for text in _texts(column) if text]
    if not is_declared and 2 * sum(is_number(text) for text in texts) >= sum(
        not is_missing(t) for t in texts
    ):
        return None  # Numbers with a stray word, which reading them will name.
    spelt = {fold(text): text for text in reversed(texts)}
    if len(spelt) > min(MAX_LEVELS, max(2, 0.8 * len(texts))):
        raise InputError(
            f"{name!r} has {len(spelt):,} different values in {len(texts):,} rows. A category can "
            f"have {MAX_LEVELS} levels at most, and they must recur: leave out a column of labels"
        )
    return tuple(spelt[key] for key in sorted(spelt, key=lambda key: (_value(key), key)))


def _coded(column: Any, levels: Sequence[str]) -> np.ndarray:
    known = {fold(level): position for position, level in enumerate(levels)} | {"": np.nan}
    texts = _texts(column)
    positions = {text: known.get(fold(text), UNSEEN) for text in set(texts)}
    return np.array([positions[text] for text in texts], dtype=float)


def _texts(column: Any) -> list[str]:
    """Each value's name: the same for 2 and 2.0, and empty for a missing one."""
    from pandas import isna

    values = np.ravel(np.asarray(column, dtype=object))
    blank = isna(values) | np.ravel(np.ma.getmask(column))
    names = {
        v: str(v).removesuffix(".0") if isinstance(v, float) else tidy(str(v))
        for v in values[~blank]
    }
    return ["" if is_blank else names[value] for value, is_blank in zip(values, blank, strict=True)]


def _value(text: str) -> float:
    with suppress(ValueError):
        return float(text) if is_number(text) else np.inf
    return np.inf


def _position(labels: list[str], name: str, what: str) -> int:
    found = [k for k, label in enumerate(labels) if label == name]
    found = found or [k for k, label in enumerate(labels) if fold(label) == fold(name)]
    if len(found) != 1:
        raise InputError(f"{what} needs one column {name!r}, and has {len(found)}")
    return found[0]
