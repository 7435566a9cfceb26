"""Problems made of existing runs, which each trial divides anew."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surrogates.arrays import Array
from surrokit.errors import InputError
from surrokit.progress import note
from surrokit.tables import ReadOptions, pick_columns, read_table
from surrokit.tables.failure_codes import refuse_failure_codes


@dataclass(frozen=True)
class RowPool:
    """Existing runs. Each trial trains on a random draw of them and tests on the rest.

    Rows of one group are never on both sides. Without `groups`, coinciding rows form a group.
    `categorical` has the positions of the columns that hold categories, coded 0, 1, ...
    """

    X: Array
    y: Array
    groups: NDArray[Any] | None = None
    categorical: Sequence[int] = ()


def read_pool(
    path: Path,
    target: str,
    inputs: str | list[str],
    group: str | list[str] | None = None,
    missing: str | list[str] | None = None,
    keep: float | list[float] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    categorical: str | list[str] | None = None,
) -> RowPool:
    """Read a study's `table` entry as `select` would. These parameters are the entry's keys."""
    sheet, encoding = (str(value) if value else None for value in (sheet, encoding))
    table = read_table(path, ReadOptions(encoding, sheet, decimal, _texts(missing)))
    runs = pick_columns(table, _texts(target), _texts(inputs), _texts(group), _texts(categorical))
    if len(runs.targets) > 1:
        raise InputError("it can have one target: give each of the others an entry of its own")
    refuse_failure_codes(runs, np.ravel([] if keep is None else keep).tolist(), "line")
    for text in runs.notes:
        note(f"{path.name}: {text}")
    [y] = runs.targets.values()
    good = np.isfinite(y)
    groups = None if runs.groups is None else runs.groups[good]
    return RowPool(runs.X[good], y[good], groups, tuple(map(runs.inputs.index, runs.levels)))


def _texts(value: object) -> list[str] | None:
    """TOML gives a column's position, or a failure code, as a number."""
    if value is None:
        return None
    return [str(item) for item in (value if isinstance(value, list) else [value])]
