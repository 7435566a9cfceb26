"""Columns whose cells name levels, such as steel and brass."""

import re
from collections.abc import Sequence

import numpy as np

from surrokit.tables.cells import SPREADSHEET_ERROR, fold, is_missing, is_number, unescaped
from surrokit.tables.table import Table

MAX_LEVELS = 50
UNSEEN = -1


def levels_of(table: Table, index: int) -> tuple[str, ...]:
    """A column's levels, sorted, each spelt as first seen. Number codes get their shortest form."""
    is_coded = table.is_numeric(index)
    found: dict[str, str] = {}
    for cell in dict.fromkeys(table.columns[index]):
        if not _is_gap(table, cell, is_coded):
            name = unescaped(table.number_format.shortest(cell) if is_coded else cell)
            found.setdefault(_key(name), name)
    values = {key: float(key) for key in found if re.fullmatch(r"-?\d+(\.\d+)?", key)}
    return tuple(found[key] for key in sorted(found, key=lambda k: (values.get(k, np.inf), k)))


def positions(table: Table, index: int, levels: Sequence[str]) -> np.ndarray:
    """Each cell's position among `levels`: UNSEEN for another level, nan for a missing one."""
    table.check_calculated(index)
    shortest = table.number_format.shortest
    is_coded = all(map(is_number, levels)) or table.is_numeric(index)
    known = {_key(level): position for position, level in enumerate(levels)}
    by_value = {shortest(key): known[key] for key in known} | known
    found: dict[str, float] = {}
    for cell in set(table.columns[index]):
        other = np.nan if _is_gap(table, cell, is_coded) else by_value.get(shortest(cell), UNSEEN)
        found[cell] = known.get(_key(unescaped(cell)), other)
    return np.array([found[cell] for cell in table.columns[index]], float)


def _key(level: str) -> str:
    return fold(level).removesuffix(".")


def _is_gap(table: Table, cell: str, is_coded: bool) -> bool:
    """Among words, `none` and `-` are levels like any other."""
    is_blank = is_missing(cell) if is_coded else re.fullmatch(f"|{SPREADSHEET_ERROR}", cell.strip())
    return bool(is_blank) or (fold(cell) in table.failure_codes and not is_number(cell))
