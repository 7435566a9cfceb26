"""What one cell holds: a number, a mark for a missing value, or a word."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import NamedTuple

from surrokit.presentation.text import csv_text

SPREADSHEET_ERROR = r"#(?:N/A|NV|[A-Z][A-Z/0_]*[!?])"

_MISSING = re.compile(
    rf"|n/?a|<na>|null|none|missing|[-\u2013\u2014]+|[?.]|\*+|{SPREADSHEET_ERROR}"
    r"|[-+]?(?:nan(?:\(\w*\))?|inf|infinity|\u221e|1\.#[a-z]+0*)",
    re.IGNORECASE,
)
_SPACES = " \xa0\u202f'\u2019"


def _number_pattern(mark: str, separator: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{separator}{_SPACES}]\d{{3}})+"
    digits = rf"(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[-+\u2212]?(?:{digits})(?:[eEdD][-+\u2212]?\d+)?(?:\s?%)?")


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {
    mark: str.maketrans(f"{mark}\u2212dD", ".-ee", f"{separator}{_SPACES}%")
    for mark, separator in (".,", ",.")
}


class Row(NamedTuple):
    """A line of a file, or a row of a sheet, split into cells."""

    line: int
    cells: list[str]
    is_comment: bool = False


class StoredNumber(str):
    """A workbook's numeric cell, spelt by Python: no decimal mark is in doubt."""


class AmbiguousNumberError(ValueError):
    """A cell such as 1,234, whose value depends on a decimal mark that is not known."""


def is_missing(cell: str) -> bool:
    """Whether the cell is empty or holds a usual spelling of "no value"."""
    return _MISSING.fullmatch(cell.strip()) is not None


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    text = cell.strip()
    return bool(_PATTERNS["."].fullmatch(text) or _PATTERNS[","].fullmatch(text))


def is_word(cell: str) -> bool:
    """Whether the cell is neither a number nor missing."""
    return not (is_number(cell) or is_missing(cell))


def tidy(cell: str) -> str:
    """The cell on one line, without control characters or repeated spaces."""
    spaced = re.sub(r"[\x00-\x1f\x7f-\x9f\ufeff\u200b]", " ", cell)
    return unicodedata.normalize("NFC", " ".join(spaced.split()))


def unescaped(cell: str) -> str:
    """The tidy cell, without the guard against formulas that our own CSV files carry."""
    text = tidy(cell)
    return text[1:] if text and csv_text(text[1:]) == text else text


def fold(name: str) -> str:
    """The form in which names are compared: letter case and look-alike characters are ignored."""
    return tidy(unicodedata.normalize("NFKC", name)).casefold()


def readings(text: str) -> dict[str, float]:
    """The value of `text` under each decimal mark that allows it."""
    divisor = 100 if text.endswith("%") else 1
    return {
        mark: float(text.translate(_TO_PYTHON[mark])) / divisor
        for mark, pattern in _PATTERNS.items()
        if pattern.fullmatch(text)
    }


@dataclass(frozen=True)
class NumberFormat:
    """How a table spells numbers.

    `stated` is the decimal mark that the user gave. `seen` has the marks of cells that can be
    read only one way, such as 0,25. A mark is never taken to separate thousands on such evidence
    alone, because a wrong guess is off by a factor of a thousand.
    """

    stated: str | None
    seen: frozenset[str]

    @classmethod
    def of(cls, cells: Iterable[str], stated: str | None) -> "NumberFormat":
        """Gather the evidence in a sample of cells."""
        typed = (cell for cell in cells if not isinstance(cell, StoredNumber))
        marks = (readings(cell.strip()) for cell in typed)
        return cls(stated, frozenset(mark for found in marks if len(found) == 1 for mark in found))

    def first_guess(self, cells: Iterable[str]) -> str | None:
        """A cell such as 1.200 that is read with a decimal point for lack of any evidence."""
        if self.stated or self.seen:
            return None
        typed = (cell.strip() for cell in cells if not isinstance(cell, StoredNumber))
        return next((text for text in typed if "." in text and is_number(text)), None)

    def respell(self, cells: Sequence[str]) -> Sequence[str] | None:
        """The cells such that any which `float` accepts is read rightly, if that is quick to do."""
        text = "".join(cells)
        if "_" in text:  # float() would read the label 1_2 as 12.
            return None
        if self.mark == "," and "." not in text:
            return [cell.replace(",", ".") for cell in cells]
        return cells if self.mark == "." else None

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark, or None if the cells disagree."""
        return self.stated or (None if len(self.seen) > 1 else max(self.seen, default="."))

    def shortest(self, cell: str) -> str:
        """A number in its shortest spelling, with a decimal point. Any other cell as it is."""
        with suppress(ValueError):
            if is_number(cell):
                return repr(self.parse(cell) + 0.0).removesuffix(".0")
        return cell

    def parse(self, cell: str) -> float:
        """The cell's value, or nan if it is missing. A word raises ValueError."""
        if isinstance(cell, StoredNumber):
            return float(cell)
        if self.mark == "." and "_" not in cell:
            with suppress(ValueError):
                return float(cell)
        text = cell.strip()
        values = readings(text)
        if self.stated in values:
            return values[self.stated]
        if not values and is_missing(text):
            return nan
        if not values or self.stated:
            raise ValueError(text)
        if len(set(values.values())) == 1:
            return values.popitem()[1]
        if self.mark and self.mark in text:
            return values[self.mark]
        raise AmbiguousNumberError(f"could be {values['.']:g} or {values[',']:g}")
