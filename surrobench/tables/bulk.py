"""Lines that hold only numbers, which numpy parses several times faster than cell by cell."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from surrobench.tables.cells import NumberFormat, Row


@dataclass(frozen=True)
class Lines:
    """Consecutive lines without quotes or comments. They are split only if rows are asked for."""

    numbers: range
    texts: list[str]
    dialect: Any

    def __iter__(self) -> Iterator[Row]:
        return map(Row, self.numbers, csv.reader(self.texts, self.dialect))


Batch = Lines | list[Row]


@dataclass(frozen=True, eq=False)
class NumberColumns(Sequence[tuple[str, ...]]):
    """The columns of `lines`, with their `values`, shape (m, k), and each row as `csv_rows`."""

    lines: Lines
    values: np.ndarray
    csv_rows: list[str]

    @cached_property
    def _cells(self) -> list[tuple[str, ...]]:
        return list(zip(*(row.cells for row in self.lines), strict=True))

    def __getitem__(self, index: Any) -> Any:
        return self._cells[index]

    def __len__(self) -> int:
        return self.values.shape[1]


def parse_bulk(lines: Lines, fields: int, number_format: NumberFormat) -> NumberColumns | None:
    """Parse the lines at once, or return None unless each has `fields` simply spelt numbers."""
    texts, delimiter = number_format.respell(lines.texts), lines.dialect.delimiter
    if not texts or not texts[0].strip():
        return None
    if delimiter == " ":
        texts = [" ".join(filter(None, text.split(" "))) for text in texts]
    try:
        values = np.loadtxt(texts, delimiter=delimiter, comments=None, ndmin=2)
    except ValueError:
        return None
    # Any white space that is left surrounds a number, or ends a line.
    joined = ("\n" if delimiter == " " else "").join(texts).replace(delimiter, ",")
    rows = joined.replace(" ", "").split()
    if values.shape != (len(texts), fields) or len(rows) != len(texts):
        return None
    return NumberColumns(lines, values, rows)
