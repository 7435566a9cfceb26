"""CSV that spreadsheets open safely and that the reader takes back unchanged."""

import csv
import io
import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import orjson

from surrokit.files import atomic_write
from surrokit.presentation.text import csv_text
from surrokit.tables.cells import is_number
from surrokit.tables.table import Table

CHUNK_ROWS = 10_000


@contextmanager
def standard_output() -> Iterator[TextIO]:
    """Standard output in UTF-8, flushed while a closed pipe or a full disk can still be handled."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    yield sys.stdout
    sys.stdout.flush()


def write_csv(path: Path | None, columns: Mapping[Any, Any], digits: int | None = None) -> None:
    """Write a frame or a dict of columns: atomically, or to standard output without a path.

    Numbers keep every digit unless `digits` limits the significant ones.
    """

    def cell(value: object) -> str:
        if isinstance(value, float):
            return "" if math.isnan(value) else f"{value:.{digits}g}" if digits else repr(value)
        return csv_text(value) if isinstance(value, str) else "" if value is None else str(value)

    arrays = [np.asarray(values) for _, values in columns.items()]
    with standard_output() if path is None else _text_file(path) as stream:
        write_header(stream, [str(name) for name in columns])
        for start in range(0, len(arrays[0]) if arrays else 0, CHUNK_ROWS):
            parts = (values[start : start + CHUNK_ROWS].tolist() for values in arrays)
            _write_text(stream, [list(map(cell, part)) for part in parts])


@contextmanager
def _text_file(path: Path) -> Iterator[TextIO]:
    with atomic_write(path) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        yield text
        text.detach()


def write_header(stream: TextIO, names: Sequence[str]) -> None:
    """Write column names, such that none is taken for a formula or a comment."""
    _write_text(stream, [[csv_text(name)] for name in names])


def write_rows(
    stream: TextIO, columns: Sequence[np.ndarray], table: Table, inputs: Sequence[str] = ()
) -> None:
    """Write arrays side by side, after the columns of `table`. What is not finite is left empty.

    The table's cells stay as written, but for decimal commas. Numbers in the columns named in
    `inputs` are written as they were understood.
    """
    cells = [_portable(table, index, name in inputs) for index, name in enumerate(table.names)]
    cells += map(_number_cells, columns)
    if any(values is None for values in table.plain_numbers):
        _write_text(stream, cells)
    else:  # Numbers need no quotes, and joining them is several times faster.
        stream.write("\n".join(map(",".join, zip(*cells, strict=True))) + "\n")


def _write_text(stream: TextIO, columns: Sequence[Sequence[str]]) -> None:
    # Quotes keep a row from passing for a comment, or for one with another separator.
    could_mislead = any(cell.startswith(("#", "%", "//")) for cell in columns[0]) or any(
        ";" in cells[0] or "|" in cells[0] for cells in columns
    )
    writer = csv.writer(
        stream,
        lineterminator="\n",
        quoting=csv.QUOTE_ALL if could_mislead else csv.QUOTE_MINIMAL,
    )
    writer.writerows(zip(*columns, strict=True))


def _number_cells(values: np.ndarray) -> list[str]:
    # orjson finds the shortest exact spelling, as repr does, in a tenth of the time.
    numbers = np.ascontiguousarray(values, int if values.dtype == bool else float)
    text = orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return text[1:-1].replace("null", "").split(",")


def _portable(table: Table, index: int, is_input: bool) -> list[str]:
    """A column's cells, with decimal points and without formulas."""
    cells, number_format = table.columns[index], table.number_format
    if table.plain_numbers[index] is not None:
        return list(map(str.strip, number_format.respell(cells) or cells))
    is_quantity = is_input and table.is_numeric(index)
    written = {}
    for cell in set(cells):
        is_respelt = is_quantity or (number_format.mark == "," and "," in cell)
        text = (number_format.shortest(cell) if is_respelt else cell).strip()
        written[cell] = text if is_number(text) or text in ("-", "-inf") else csv_text(text)
    return [written[cell] for cell in cells]
