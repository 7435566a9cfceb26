"""The names of a table's columns."""

import re
from collections import Counter
from collections.abc import Iterable

from surrokit.presentation.text import csv_text
from surrokit.tables.cells import Row, is_missing, tidy, unescaped
from surrokit.tables.layout import Layout


def positional_name(index: int) -> str:
    """The name that every column answers to, and that a column without a name is given."""
    return f"column{index + 1}"


def descriptions(comments: Iterable[Row]) -> dict[str, str]:
    """The readable names in Ansys Workbench's comments: {"P1": "height [mm]"}."""
    cells = (tidy(cell) for row in comments if row.is_comment for cell in row.cells)
    matches = (re.fullmatch(r"(P\d+) - (.+)", cell) for cell in cells)
    return {match[1]: match[2] for match in matches if match}


def column_names(
    layout: Layout, described: dict[str, str]
) -> tuple[tuple[str, ...], tuple[tuple[str, ...], ...]]:
    """A unique name for each column, and the other names that the file gives it."""
    written = _padded_names(layout.header, layout.width)
    labels = [_padded_names(row, layout.width) for row in layout.labels]
    counts = Counter(written)
    names: list[str] = []
    aliases = []
    for index, name in enumerate(written):
        others = [name, csv_text(name), *(row[index] for row in labels)]
        if name in described:
            others += [described[name], f"{name} - {described[name]}"]
        unique = name or positional_name(index)
        while unique in names or counts[unique] > (unique == name):
            unique = f"{unique}.{index + 1}"
        names.append(unique)
        aliases.append(tuple(other for other in others if other and other != unique))
    return tuple(names), tuple(aliases)


def _padded_names(row: Row | None, width: int) -> list[str]:
    cells = [*(row.cells if row else []), *[""] * width][:width]
    return [unescaped(cell) for cell in cells]


def column_units(layout: Layout) -> tuple[str, ...]:
    """Each column's cell in the row of units, without brackets, or an empty string."""
    below = [row for row in layout.labels if layout.header and row.line > layout.header.line]
    cells = _padded_names(below[0] if below else None, layout.width)
    units = (re.sub(r"^[\[(]([^\[(]*)[\])]$", r"\1", cell).strip() for cell in cells)
    return tuple("" if is_missing(unit) else unit for unit in units)
