"""A table of text cells, and the options that say how to read one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from surrokit.errors import InputError
from surrokit.tables.cells import UNCALCULATED, NumberFormat, fold, is_number, is_word, readings


@dataclass(frozen=True)
class ReadOptions:
    """What a file cannot always tell by itself. None means: work it out, or ask.

    `missing` holds failure codes, words or numbers. `header` is the line of the column names,
    or 0 if there are none. Each field is the command-line option of the same name.
    """

    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    missing: Sequence[str] | None = None
    delimiter: str | None = None
    header: int | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be . or , and not {self.decimal!r}")

    def as_arguments(self) -> list[str]:
        """The command-line arguments that give these options."""
        arguments = []
        for name, value in vars(self).items():
            for item in (value or ()) if name == "missing" else [value]:
                if item is not None:
                    arguments += [f"--{name}", str(item)]
        return arguments


@dataclass(frozen=True, eq=False)
class Table:
    """The data rows of a file, column by column, as text.

    `names` are unique; `aliases` are other names that the file gives to each column. `lines`
    has the file's line number for each row, and `notes` what the reader skipped or assumed.
    """

    path: str
    options: ReadOptions
    names: tuple[str, ...]
    aliases: tuple[tuple[str, ...], ...]
    units: tuple[str, ...]
    has_header: bool
    number_format: NumberFormat
    columns: Sequence[tuple[str, ...]]
    lines: tuple[int, ...]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def plain_numbers(self) -> list[np.ndarray | None]:
        """The values of each column that has only simply spelt numbers and blanks, else None."""
        values: list[np.ndarray | None] = [None] * len(self.columns)
        for index, column in enumerate(self.columns):
            if cells := self.number_format.respell(column):
                filled = cells if all(cells) else [cell or "nan" for cell in cells]
                with suppress(ValueError):
                    values[index] = np.fromiter(map(float, filled), float, len(cells))
        return values

    def is_numeric(self, index: int) -> bool:
        """Whether a column has numbers, and no more words than numbers."""
        if (values := self.plain_numbers[index]) is not None:
            return bool(np.isfinite(values).any())
        counts = Counter(self.columns[index])
        numbers = sum(n for cell, n in counts.items() if is_number(cell) or cell == UNCALCULATED)
        words = (cell for cell in counts if is_word(cell) and fold(cell) not in self.failure_codes)
        return numbers >= max(1, sum(map(counts.__getitem__, words)))

    def numbers(self, index: int, *, is_input: bool = False) -> np.ndarray:
        """A column's values, with nan for what is missing, infinite or a failure code.

        In an input to be fitted, a code such as 0 or -1 counts as the number that it is.
        """
        values = self.plain_numbers[index]
        if values is None:
            self.check_calculated(index)
            values = np.array([self._parse(index, row, is_input) for row in range(len(self))])
        codes = [value for code in self.failure_codes for value in readings(code).values()]
        return np.where(
            ~np.isfinite(values) | np.isin(values, [] if is_input else codes), np.nan, values
        )

    def check_calculated(self, index: int) -> None:
        """Refuse a workbook's column that has formulas without values."""
        if lines := list(compress(self.lines, map(UNCALCULATED.__eq__, self.columns[index]))):
            from openpyxl.utils import get_column_letter

            places = listing(f"{get_column_letter(index + 1)}{line}" for line in lines)
            raise InputError(
                f"{self.path}: the formulas in {places} were never calculated. "
                "Open the file in a spreadsheet program, recalculate it and save it"
            )

    def take(self, rows: np.ndarray, *notes: str) -> "Table":
        """The table with the marked rows alone, and more notes."""
        columns = tuple(tuple(compress(cells, rows)) for cells in self.columns)
        lines = tuple(compress(self.lines, rows))
        return replace(self, columns=columns, lines=lines, notes=(*self.notes, *notes))

    @cached_property
    def failure_codes(self) -> frozenset[str]:
        """What --missing gave, folded."""
        return frozenset(map(fold, self.options.missing or ()))

    def _parse(self, index: int, row: int, is_input: bool) -> float:
        cell = self.columns[index][row]
        try:
            return self.number_format.parse(cell)
        except ValueError as fault:
            if fold(cell) in self.failure_codes:
                return np.nan
            place = f"{self.path}: line {self.lines[row]}, column {self.names[index]!r}"
            hint = ", or --categorical if it names a level" * (is_input and is_word(cell))
            raise InputError(f"{place}: {cell.strip()[:60]!r} {fault}{hint}") from None


def listing(items: Iterable[object], most: int = 12) -> str:
    """The items between commas, cut short if they are many."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def line_list(lines: Sequence[int] | np.ndarray, word: str = "line") -> str:
    """Line numbers, or row numbers, for a message."""
    return f"{word}{'s' * (len(lines) > 1)} {listing(lines, 40)}"
