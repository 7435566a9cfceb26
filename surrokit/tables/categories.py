"""Columns whose cells name levels, such as steel and brass."""

import re
from collections.abc import Sequence

import numpy as np

from surrokit.errors import InputError
from surrokit.tables.cells import SPREADSHEET_ERROR, fold, is_missing, is_number, unescaped
from surrokit.tables.table import Table, listing

MAX_LEVELS = 50
UNSEEN = -1


def levels_of(table: Table, index: int, rows: np.ndarray | None = None) -> tuple[str, ...]:
    """The sorted levels in a column, or in its marked `rows`, each spelt as first seen."""
    cells = table.columns[index]
    is_coded = table.is_numeric(index)
    found: dict[str, str] = {}
    for cell in dict.fromkeys(cells if rows is None else np.array(cells, object)[rows]):
        if not _is_gap(table, cell, is_coded):
            name = table.number_format.shortest(cell) if is_coded else cell
            found.setdefault(fold(unescaped(name)), unescaped(name))
    keys = sorted(found, key=lambda key: (float(key) if _is_plain(key) else np.inf, key))
    return tuple(found[key] for key in keys)


def positions(table: Table, index: int, levels: Sequence[str]) -> np.ndarray:
    """Each cell's position among `levels`: UNSEEN for another level, nan for a missing one."""
    known = {fold(level): position for position, level in enumerate(levels)}
    by_value = {fold(table.number_format.shortest(key)): known[key] for key in known}
    is_coded = all(map(is_number, levels))

    def position(cell: str) -> float:
        if (key := fold(unescaped(cell))) in known:
            return known[key]
        if _is_gap(table, cell, is_coded):
            return np.nan
        return (by_value | known).get(fold(table.number_format.shortest(cell)), UNSEEN)

    found = {cell: position(cell) for cell in set(table.columns[index])}
    return np.array([found[cell] for cell in table.columns[index]], float)


def check_levels(table: Table, index: int, levels: Sequence[str]) -> None:
    """Refuse a category that has too many levels to learn from."""
    if len(levels) > min(MAX_LEVELS, max(2, 0.8 * len(table))):
        raise InputError(
            f"{table.path}: {table.names[index]!r} has {len(levels):,} different values in "
            f"{len(table):,} rows ({listing(levels, 3)}). A category can have {MAX_LEVELS} levels "
            "at most, and they must recur. Leave it out of --inputs if it labels the runs, or "
            "write plain numbers if it is a quantity"
        )


def _is_gap(table: Table, cell: str, is_coded: bool) -> bool:
    """Among words, `none` and `-` are levels like any other."""
    text = cell.strip()
    is_blank = is_missing(text) if is_coded else re.fullmatch(f"|{SPREADSHEET_ERROR}", text)
    return bool(is_blank) or (fold(text) in table.failure_codes and not is_number(text))


def _is_plain(key: str) -> bool:
    return re.fullmatch(r"-?\d+(\.\d+)?", key) is not None
