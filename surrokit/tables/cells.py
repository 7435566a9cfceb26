"""What one cell holds: a number, a mark for a missing value, or a word."""

import re
import shlex
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import nan
from typing import NamedTuple

from surrokit.presentation.text import csv_text

SPREADSHEET_ERROR = r"#(?:N/A|NV|[A-Z][A-Z/0_]*[!?])"
UNCALCULATED = "#UNCALCULATED!"  # Stands for a formula that was saved without its value.

_MISSING = re.compile(
    rf"|n/?a|<na>|null|none|missing|[-\u2013\u2014]+|[?.]|\*+|{SPREADSHEET_ERROR}"
    r"|[-+]?(?:nan(?:\(\w*\))?|inf|infinity|\u221e|1\.#[a-z]+0*)",
    re.IGNORECASE,
)
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # from full-width characters
_SYMBOL = (
    r"(?:[GMkcm\u00b5\u03bcun]?(?:m|g|s|N|Nm|Pa|J|W|Wh|V|A|Hz|K|[lL]|mol|bar|rad)"
    r"|deg ?[CF]?|degrees?|\u00b0[CF]?|[CF%1-]|rpm|psi|ksi|in|ft|lbf?|h|min|days?|dB|ppm)"
    r"(?:\^?-?\d|[\u00b2\u00b3])?"
)
_UNIT = re.compile(
    rf"[\[(](?![\d.,]{{2}}).*[\])]|[Uu]nits?|{_SYMBOL}(?:[/*. \u00b7]{_SYMBOL}){{0,4}}"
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


class Duration(StoredNumber):
    """The seconds in a cell that a workbook shows as a time."""


def comment_marker(first_cells: Iterable[str]) -> re.Pattern[str]:
    """What opens a comment. #12 is a run's label, unless other rows start with bare numbers."""
    label = "" if sum(map(is_number, first_cells)) > 1 else r"|#\d+(?:[\s,;|]|$)"
    return re.compile(rf"\s*(?!{SPREADSHEET_ERROR}{label})(?:#+|%+(?![,;])|//|```|sep=(?=.$))")


def is_missing(cell: str) -> bool:
    """Whether the cell is empty or holds a usual spelling of "no value"."""
    return _MISSING.fullmatch(cell.strip()) is not None


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    text = cell.strip() if cell.isascii() else cell.translate(_NARROW).strip()
    return bool(_PATTERNS["."].fullmatch(text) or _PATTERNS[","].fullmatch(text))


def is_word(cell: str) -> bool:
    """Whether the cell is neither a number nor missing."""
    return not (is_number(cell) or is_missing(cell))


def is_unit(cell: str) -> bool:
    """Whether the cell is spelt like a unit, such as kg/m^3 or [mm]."""
    return _UNIT.fullmatch(tidy(cell)) is not None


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
    text = text.translate(_NARROW)
    divisor = 100 if text.endswith("%") else 1
    return {
        mark: float(text.translate(_TO_PYTHON[mark])) / divisor
        for mark, pattern in _PATTERNS.items()
        if pattern.fullmatch(text)
    }


@dataclass(frozen=True)
class NumberFormat:
    """How a table spells numbers.

    `mark` is the decimal mark that the user `stated`, or else that of the cells which can be read
    only one way, such as 0,25; None if they disagree. A mark is never taken to separate thousands
    on such evidence alone, because a wrong guess is off by a factor of a thousand.
    """

    mark: str | None
    stated: str | None
    notes: tuple[str, ...]

    @classmethod
    def of(cls, cells: Sequence[str], stated: str | None) -> "NumberFormat":
        """Gather the evidence in a sample of cells."""
        typed = {c: readings(c.strip()) for c in cells if not isinstance(c, StoredNumber)}
        seen = {mark for found in typed.values() if len(found) == 1 for mark in found}
        guesses = [c.strip() for c in typed if typed[c] and "." in c and not (stated or seen)]
        notes = [
            f"the point in {c} is read as a decimal mark (--decimal , for thousands)"
            for c in guesses[:1]
        ]
        if any(isinstance(cell, Duration) for cell in cells):
            notes.append("times, such as 0:01:30, are read as seconds")
        return cls(
            stated or (None if len(seen) > 1 else max(seen, default=".")), stated, tuple(notes)
        )

    def respell(self, cells: Sequence[str]) -> Sequence[str] | None:
        """The cells such that any which `float` accepts is read rightly, if that is quick to do."""
        text = "".join(cells)
        if "_" in text:  # float() would read the label 1_2 as 12.
            return None
        if self.mark == "," and "." not in text:
            return [cell.replace(",", ".") for cell in cells]
        return cells if self.mark == "." else None

    def shortest(self, cell: str) -> str:
        """A number in its shortest spelling, with a decimal point. Any other cell as it is."""
        with suppress(ValueError):
            if is_number(cell):
                return repr(self.parse(cell) + 0.0).removesuffix(".0")
        return cell

    def parse(self, cell: str) -> float:
        """The cell's value, or nan if it is missing. Otherwise ValueError says what is wrong."""
        if isinstance(cell, StoredNumber) or (self.mark == "." and "_" not in cell):
            with suppress(ValueError):
                return float(cell)
        values = readings(cell.strip())
        if is_missing(cell):
            return nan
        if not values:
            code = shlex.quote(tidy(cell)[:60])
            raise ValueError(f"is not a number. If it marks a failure, add --missing {code}")
        if self.mark in values and (self.stated or self.mark in fold(cell)):
            return values[self.mark]
        if self.stated:
            raise ValueError(f"is not a number with --decimal {self.stated}")
        if len(set(values.values())) == 1:
            return values.popitem()[1]
        both = f"{values['.']:g} or {values[',']:g}"
        raise ValueError(f"could be {both}. Give the decimal mark: --decimal . or --decimal ,")
