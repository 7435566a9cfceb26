"""Where the names and the data are among a file's first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from surrokit.errors import InputError
from surrokit.tables.cells import Row, is_number, is_word, tidy
from surrokit.tables.table import line_list

HEAD_ROWS = 300

_SYMBOL = (
    r"(?:[GMkcm\u00b5\u03bcun]?(?:m|g|s|N|Nm|Pa|J|W|Wh|V|A|Hz|K|[lL]|mol|bar|rad)"
    r"|deg ?[CF]?|degrees?|\u00b0[CF]?|[CF%1-]|rpm|psi|ksi|in|ft|lbf?|h|min|days?|dB|ppm)"
    r"(?:\^?-?\d|[\u00b2\u00b3])?"
)
_UNIT = re.compile(
    rf"[\[(](?![\d.,]{{2}}).*[\])]|[Uu]nits?|{_SYMBOL}(?:[/*. \u00b7]{_SYMBOL}){{0,4}}"
)


@dataclass(frozen=True)
class Layout:
    """The shape of a table.

    A data row has `fields` cells, of which the first `width` count: the rest come from trailing
    separators. `labels` are the rows of units or group names next to the `header`, and
    `numeric` the indices of the columns that hold numbers.
    """

    first_line: int
    fields: int
    width: int
    numeric: tuple[int, ...]
    header: Row | None
    labels: tuple[Row, ...]
    notes: tuple[str, ...]


def filled_width(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is not blank."""
    return next((end for end in range(len(cells), 0, -1) if cells[end - 1].strip()), 0)


def is_heading(cells: Sequence[str]) -> bool:
    """Whether the cells are several words, all different, as names are and failed runs are not."""
    width = filled_width(cells)
    words = {cell for cell in cells[:width] if is_word(cell)}
    return len(words) == width > 1 and not _has_values(cells)


def comment_words(comment: Row) -> list[str]:
    """A comment split at any separator, as its own may differ from the data's."""
    return _with_units(re.split(r"[\s,;]+", " ".join(comment.cells).strip()))


def _with_units(words: list[str]) -> list[str]:
    """Join again what splitting at spaces made of a name such as `gap (mm)`."""
    return re.sub(r"\n(?=[\[(])", " ", "\n".join(words)).split("\n")


def find_layout(head: list[Row], header_line: int | None) -> Layout:
    """Work out the layout from the first rows. `header_line` is None if unknown, 0 if absent."""
    head = [row for row in head if filled_width(row.cells)]
    rows = [row for row in head if not row.is_comment and row.line > (header_line or 0)]
    fields, body = _usual_rows(_first_table(rows))
    columns = list(zip(*(row.cells for row in body), strict=True))
    numeric = _numeric_columns(columns)
    used = [index for index, cells in enumerate(columns) if "".join(cells).strip()]
    first = next((row for row in rows if _is_clean_data(row, numeric)), body[0])
    above = [row for row in head if row.line < first.line]

    header = None
    if header_line:
        header = next((row for row in head if row.line == header_line), None)
        if header is None:
            raise InputError(f"--header {header_line}: there are no names on that line")
    elif header_line is None:
        header = _header_row(above, used, fields) or _header_comment(above, used[-1] + 1)

    # Failed or mistyped runs may come before the first clean one.
    start = header.line if header else 0
    before = [row for row in rows if start < row.line < first.line]
    first = next((row for row in before if _is_run(row, fields, numeric, header)), first)
    skipped = [row for row in above if row.line < first.line and row is not header]
    skipped = [row for row in skipped if not row.is_comment]
    labels = [
        row
        for row in skipped
        if header and row.line >= start - 1 and len(row.cells) == len(header.cells)
    ]
    notes = [f"skipped above the data: {line_list([row.line for row in skipped])}"] * bool(skipped)
    if header_line is None and header is None:
        notes.append("no header found, so columns go by position (--header LINE names one)")
    elif header_line is None and header and any(map(is_number, header.cells)):
        notes.append(f"line {header.line} is read as the header (--header 0 reads it as a run)")

    width = used[-1] + 1
    if header:
        header = _aligned(header, columns, width, first.line)
        width = max(width, filled_width(header.cells))
    return Layout(first.line, fields, width, numeric, header, tuple(labels), tuple(notes))


def _first_table(rows: list[Row]) -> list[Row]:
    """The rows before any new header, lest a longer second table pass for the only one."""
    has_data = False
    for end, (_, cells, _) in enumerate(rows):
        if has_data and is_heading(cells) and all(cells != row.cells for row in rows[:end]):
            return rows[:end]
        has_data = has_data or sum(map(is_number, cells)) > max(1, len(cells) / 2)
    return rows


def _usual_rows(rows: list[Row]) -> tuple[int, list[Row]]:
    """The commonest length of the rows that hold a number, and the rows of that length."""
    rows = [row for row in rows if any(map(is_number, row.cells))]
    if not rows:
        raise InputError(
            f"no row of numbers was found in the first {HEAD_ROWS} lines. "
            "If there is one, give --delimiter or --encoding"
        )
    counts = Counter(len(row.cells) for row in rows)
    fields = max(counts, key=lambda length: (counts[length], length))
    return fields, [row for row in rows if len(row.cells) == fields]


def _numeric_columns(columns: list[tuple[str, ...]]) -> tuple[int, ...]:
    shares = [sum(map(is_number, cells)) / max(1, sum(map(is_word, cells))) for cells in columns]
    return tuple(index for index, share in enumerate(shares) if share >= min(1, max(shares)))


def _is_clean_data(row: Row, numeric: tuple[int, ...]) -> bool:
    cells = [row.cells[index] for index in numeric if index < len(row.cells)]
    return 2 * sum(map(is_number, cells)) > len(numeric) and not any(map(is_word, cells))


def _is_run(row: Row, fields: int, numeric: tuple[int, ...], header: Row | None) -> bool:
    """Whether a row above the first clean run is a run too, and not units or a title."""
    numbers = sum(map(is_number, row.cells))
    if header is None:
        is_full = len(row.cells) == fields and 2 * numbers >= fields
        return is_full or not any(map(is_word, row.cells))
    words = [cell for index, cell in enumerate(row.cells) if index in numeric and is_word(cell)]
    if not words or _has_values(row.cells):
        return True
    is_repeated = len(set(words)) == 1 < len(words)
    return (numbers > 0 or is_repeated) and not all(_UNIT.fullmatch(tidy(word)) for word in words)


def _has_values(cells: Sequence[str]) -> bool:
    """Whether a cell is a number, or a mistyped one such as 12 mm or (3.5). A 1 may be a unit."""
    texts = [cell.strip() for cell in cells]
    return any(re.match(r"[-+(]?\.?\d", text) and not _UNIT.fullmatch(text) for text in texts)


def _header_row(above: list[Row], used: list[int], fields: int) -> Row | None:
    """The row that reads most like names, in the last paragraph that has one."""
    candidates: list[Row] = []
    previous = 0
    for row in above:
        if not row.is_comment and _could_be_header(row.cells, used, fields):
            candidates = [*candidates, row] if row.line == previous + 1 else [row]
        previous = row.line

    def merit(row: Row) -> tuple[int, ...]:
        words = [tidy(cell) for cell in row.cells if is_word(cell)]
        return (
            used[-1] < len(row.cells) and filled_width(row.cells) <= fields,
            not any(map(is_number, row.cells)) and not _has_values(row.cells),
            len(set(words)) > 1,
            2 * sum(_UNIT.fullmatch(word) is not None for word in words) <= len(words),
            len(set(words)),
            # Names come before their units, but after details such as "Author,Ada".
            -row.line if len(used) > 2 else row.line,
        )

    return max(candidates, key=merit, default=None)


def _could_be_header(cells: list[str], used: list[int], fields: int) -> bool:
    filled = [index for index, cell in enumerate(cells) if cell.strip()]
    is_title = filled == [used[0]] and len(used) > 1
    is_padded = len(cells) == fields and 2 * len(filled) < len(used)
    return any(map(is_word, cells)) and not is_title and not is_padded


def _header_comment(above: list[Row], width: int) -> Row | None:
    """The last comment that has one word for each column, as numpy and Dakota write."""
    for row in reversed(above):
        if row.is_comment:
            for cells in (row.cells, comment_words(row)):
                if filled_width(cells) == width and 2 * sum(map(is_number, cells)) < width:
                    return Row(row.line, cells, is_comment=True)
    return None


def _aligned(header: Row, columns: list[tuple[str, ...]], width: int, data_line: int) -> Row:
    """The header, once it is known to have a cell for every column."""
    names = filled_width(header.cells)
    if names <= len(columns) and len(header.cells) >= width:
        return header
    if len(joined := _with_units(header.cells)) == width:
        return header._replace(cells=joined)
    counts_rows = all(cell == str(row) for row, cell in enumerate(columns[0], start=1))
    if names == width - 1 and counts_rows and len(columns[0]) > 2:
        return header._replace(cells=["row", *header.cells])  # R leaves its row numbers unnamed.
    raise InputError(
        f"line {header.line} has {names} names, but the rows from line {data_line} have "
        f"{len(columns)} fields. Correct it, or give --delimiter, or --header LINE (0 for none)"
    )
