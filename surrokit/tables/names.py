"""The names and the units of a table's columns."""

import re
from collections import Counter
from collections.abc import Iterable

from surrokit.presentation.text import csv_text
from surrokit.tables.cells import Row, is_missing, tidy, unescaped
from surrokit.tables.layout import Layout, unit_share

Texts = tuple[str, ...]


def positional_name(index: int) -> str:
    """The name that every column answers to, and that a column without a name is given."""
    return f"column{index + 1}"


def descriptions(comments: Iterable[Row]) -> dict[str, str]:
    """The readable names in Ansys Workbench's comments: {"P1": "height [mm]"}."""
    cells = (tidy(cell) for row in comments if row.is_comment for cell in row.cells)
    matches = (re.fullmatch(r"(P\d+) - (.+)", cell) for cell in cells)
    return {match[1]: match[2] for match in matches if match}


def column_names(layout: Layout) -> tuple[Texts, tuple[Texts, ...], Texts]:
    """Each column's unique name, its other names and its unit, from the rows next to the header."""
    above, header, width = layout.above, layout.header, layout.width
    line, written, _ = header or Row(0, [])
    labels = [row for row in above if row.line >= line - 1 and len(row.cells) == len(written)]
    labels = [
        row for row in labels if row != header and (unit_share(row) > 0.5 or not row.is_comment)
    ]
    unit_row = max((row for row in labels if row.line > line), key=unit_share, default=None)
    written, *others = (_padded(row, width) for row in (header, *labels))
    described, counts = descriptions(above), Counter(written)
    names: list[str] = []
    aliases, units = [], []
    for index, (name, unit) in enumerate(zip(written, _padded(unit_row, width), strict=True)):
        also = [name, csv_text(name), *(cells[index] for cells in others)]
        if name in described:
            also += [described[name], f"{name} - {described[name]}"]
        unique = name or positional_name(index)
        while unique in names or counts[unique] > (unique == name):
            unique = f"{unique}.{index + 1}"
        names.append(unique)
        aliases.append(tuple(text for text in also if text and text != unique))
        unit = re.sub(r"^[\[(]([^\[(]*)[\])]$", r"\1", unit).strip()
        units.append("" if is_missing(unit) or unit == name else unit)
    return tuple(names), tuple(aliases), tuple(units)


def _padded(row: Row | None, width: int) -> list[str]:
    return [*map(unescaped, row.cells if row else []), *[""] * width][:width]
