"""Where the names and the runs are among a file's first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from surrokit.errors import InputError
from surrokit.tables.cells import Row, is_number, is_unit, is_word, tidy

HEAD_ROWS = 300


@dataclass
class Layout:
    """The shape of a table.

    A run has `fields` cells, of which the first `width` count: the rest come from trailing
    separators. `numeric` has the indices of the columns that hold numbers, and `words` the text
    that the others hold. `above` are the rows before the run on `first_line`.
    """

    fields: int
    width: int
    numeric: list[int]
    first_line: int = 0
    words: frozenset[str] = frozenset()
    header: Row | None = None
    above: list[Row] = field(default_factory=list)

    def is_regular(self, cells: Sequence[str]) -> bool:
        """A trailing separator more or less is harmless only if no cell can have shifted."""
        if len(cells) == self.fields:
            return not "".join(cells[self.width :]).strip()
        return filled_width(cells) == self.width and all(map(str.strip, cells[: self.width]))

    def is_clean(self, cells: Sequence[str]) -> bool:
        """Whether the numeric columns have mostly numbers, and no word."""
        own = [cells[index] for index in self.numeric if index < len(cells)]
        return 2 * sum(map(is_number, own)) > len(self.numeric) and not any(map(is_word, own))


def filled_width(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is not blank."""
    return next((end for end in range(len(cells), 0, -1) if cells[end - 1].strip()), 0)


def has_values(cells: Sequence[str]) -> bool:
    """Whether a cell is a number, or a mistyped one such as 12 mm or (3.5). A 1 may be a unit."""
    return any(re.match(r"\s*[-+(]?\.?\d", cell) and not is_unit(cell) for cell in cells)


def is_prose(cells: Sequence[str]) -> bool:
    """Whether the filled cells are words, all different, as names are and failed runs are not."""
    filled = list(filter(str.strip, cells))
    return len(set(filter(is_word, filled))) == len(filled) > 0 and not has_values(cells)


def unit_share(row: Row) -> float:
    """How many of a row's words are spelt like units, from 0 to 1."""
    words = list(filter(is_word, row.cells))
    return sum(map(is_unit, words)) / max(1, len(words))


def find_layout(head: list[Row], header_line: int | None) -> Layout:
    """Work out the layout from the first rows. `header_line` is None if unknown, 0 if absent."""
    head = [row for row in head if filled_width(row.cells)]
    rows = [row for row in head if not row.is_comment and row.line > (header_line or 0)]
    layout = _shape(_first_table(rows), header_line is None)
    if header_line is None:
        layout.header = _header([row for row in head if row.line < layout.first_line], layout)
    elif header_line:
        layout.header = next((row for row in head if row.line == header_line), None)
        if layout.header is None:
            raise InputError(f"--header {header_line}: there are no names on that line")

    # Failed or mistyped runs may come before the first clean one.
    line, names, _ = layout.header or Row(0, [""] * layout.width)
    early = [
        row.line for row in rows if line < row.line < layout.first_line and _is_run(row, layout)
    ]
    layout.first_line = min(early, default=layout.first_line)
    layout.above = [row for row in head if row.line < layout.first_line]

    labels = [row.cells[0] for row in rows if row.line >= layout.first_line][:3]
    if len(names) == layout.width - 1 and labels == ["1", "2", "3"]:
        names.insert(0, "row")  # R leaves its row numbers unnamed.
    if filled_width(names) > layout.fields or len(names) < layout.width:
        raise InputError(
            f"line {line} has {filled_width(names)} names, but the rows from line "
            f"{layout.first_line} have {layout.fields} fields. Correct it, or give --delimiter, "
            "or --header LINE (0 for none)"
        )
    layout.width = max(layout.width, filled_width(names))
    return layout


def _first_table(rows: list[Row]) -> list[Row]:
    """The rows before any new header, lest a longer second table pass for the only one."""
    has_data = False
    for end, (_, cells, _) in enumerate(rows):
        is_heading = has_data and filled_width(cells) > 1 and is_prose(cells)
        if is_heading and all(cells != row.cells for row in rows[:end]):
            return rows[:end]
        has_data = has_data or sum(map(is_number, cells)) > max(1, len(cells) / 2)
    return rows


def _shape(rows: list[Row], may_have_header: bool) -> Layout:
    """The layout of the commonest rows that hold a number, from the first clean one on."""
    # The inputs of a table to predict may all be categories.
    full = [row for row in rows if filled_width(row.cells) >= filled_width(rows[-1].cells)]
    body = [row for row in rows if any(map(is_number, row.cells))] or full[may_have_header:]
    if not body:
        raise InputError(f"no run was found in the first {HEAD_ROWS} lines")
    counts = Counter(len(row.cells) for row in body)
    fields = max(counts, key=lambda length: (counts[length], length))
    body = [row for row in body if len(row.cells) == fields]
    columns = zip(*(row.cells for row in body), strict=True)
    shares = [sum(map(is_number, cells)) / max(1, sum(map(is_word, cells))) for cells in columns]
    numeric = [index for index, share in enumerate(shares) if 0 < share >= min(1, max(shares))]
    layout = Layout(fields, max(filled_width(row.cells) for row in body), numeric)
    layout.first_line = next((row for row in rows if layout.is_clean(row.cells)), body[0]).line
    runs = (row.cells for row in body if row.line >= layout.first_line)
    texts = {cell for cells in runs for index, cell in enumerate(cells) if index not in numeric}
    layout.words = frozenset(filter(is_word, texts))
    return layout


def _is_run(row: Row, layout: Layout) -> bool:
    """Whether a row above the first clean run is a run too, and not units or a title."""
    numbers = sum(map(is_number, row.cells))
    if layout.header is None:
        is_full = len(row.cells) == layout.fields and 2 * numbers >= layout.fields
        return is_full or not any(map(is_word, row.cells))
    words = [cell for i, cell in enumerate(row.cells) if i in layout.numeric and is_word(cell)]
    if not words or has_values(row.cells):
        return True
    is_failure = len(set(words)) == 1 < len(words) or not layout.words.isdisjoint(row.cells)
    return (numbers > 0 or is_failure) and not all(map(is_unit, words))


def _header(above: list[Row], layout: Layout) -> Row | None:
    """The row that reads most like names. It may be a comment, as numpy and Dakota write."""

    def could_be(row: Row) -> bool:
        filled = list(filter(str.strip, row.cells))
        if row.is_comment:
            is_fit = filled_width(row.cells) == layout.width > 2 * sum(map(is_number, filled))
            return is_fit and not filled[0].rstrip().endswith(":")
        is_title = len(filled) == 1 and layout.width > row.cells.index(filled[0]) + 1
        is_padded = len(row.cells) == layout.fields and 2 * len(filled) < len(layout.numeric)
        return any(map(is_word, filled)) and not is_title and not is_padded

    def merit(row: Row) -> tuple[int, ...]:
        words = _count_words(row)
        return (
            unit_share(row) <= 0.5 or words >= most_words,
            row.line - above.index(row),  # Rises at each blank line: the last paragraph counts.
            layout.width <= len(row.cells) and filled_width(row.cells) <= layout.fields,
            not any(map(is_number, row.cells)) and not has_values(row.cells),
            words > 1,
            unit_share(row) <= 0.5,
            words,
            # Names come before their units, but after details such as "Author,Ada".
            row.line if row.is_comment or layout.width == len(layout.numeric) <= 2 else -row.line,
        )

    rows = list(filter(could_be, above))
    plain = [row for row in rows if not row.is_comment]
    rows = plain if any(unit_share(row) < 1 for row in plain) else rows
    most_words = max(
        (_count_words(row) for row in rows if len(row.cells) == layout.fields), default=0
    )
    return max(rows, key=merit, default=None)


def _count_words(row: Row) -> int:
    return len({tidy(cell) for cell in row.cells if is_word(cell)})
