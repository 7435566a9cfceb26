"""Finding columns from what the user typed, or from the names that a model knows."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from surrokit.errors import InputError, unknown
from surrokit.tables.categories import positions
from surrokit.tables.cells import fold
from surrokit.tables.names import positional_name
from surrokit.tables.table import Table, listing

Columns = str | Sequence[str]
Levels = Mapping[str, Sequence[str]]
Units = Mapping[str, str]


def find_columns(table: Table, wanted: Columns) -> list[int]:
    """The indices of the columns in a list such as "gap,3,x1:x4", without repeats.

    A name that contains commas or colons is matched whole before it is split.
    """
    found: list[int] = []
    for text in [wanted] if isinstance(wanted, str) else wanted:
        parts = text.split(",")
        longest = 1 + max(name.count(",") for name in table.names) * 2
        while parts:
            for end in range(min(len(parts), longest), 0, -1):
                if indices := _column_or_range(table, ",".join(parts[:end]).strip()):
                    break
            if not indices and parts[0].strip():
                raise _not_found(table, parts[0].strip())
            found += indices
            parts = parts[end:]
    if not found:
        raise InputError(f"{wanted!r} names no column")
    return list(dict.fromkeys(found))


def spelling(table: Table, index: int) -> str:
    """What to type for a column: its name, unless that could be misread in a list."""
    name = table.names[index]
    is_safe = not re.search(r"[,:]|^\d+$|^rest$", name, re.IGNORECASE)
    return name if is_safe else positional_name(index)


def matching_indices(table: Table, names: Sequence[str], units: Units | None = None) -> list[int]:
    """The indices of the columns with these names, which must not be in other `units`."""
    indices = []
    for name in names:
        index = _named(table, name, [fold])
        if index is None and not table.has_header:
            raise InputError(f"{table.path} has no header: add one that names {listing(names)}")
        if index is None or index in indices:
            raise InputError(
                f"{table.path} has no column {name!r}. Its columns are {listing(table.names)}"
            )
        own, wanted = table.units[index], (units or {}).get(name)
        if own and wanted and _unit_key(own) != _unit_key(wanted):
            raise InputError(
                f"{table.path}: {name!r} is in {own!r}, but the model's runs are in {wanted!r}. "
                "Convert the values, and correct the row of units"
            )
        indices.append(index)
    return indices


def matching_columns(
    table: Table, names: Sequence[str], levels: Levels | None = None, units: Units | None = None
) -> np.ndarray:
    """The named columns, shape (rows, len(names)), with nan where a value is missing.

    A name in `levels` gives the positions of its levels, and -1 for any other level.
    """
    levels = levels or {}
    return np.column_stack(
        [
            positions(table, index, levels[name]) if name in levels else table.numbers(index)
            for name, index in zip(names, matching_indices(table, names, units), strict=True)
        ]
    )


def _unit_key(unit: str) -> str:
    """Letter case counts, as mPa is not MPa."""
    return re.sub(r"[ ^*\u00b7]", "", unicodedata.normalize("NFKC", unit))


def _named(table: Table, name: str, forms: list[Callable[[str], str]]) -> int | None:
    """The column of exactly this name, or else the one whose name matches in one of `forms`."""
    if name in table.names:
        return table.names.index(name)
    key = fold(name)
    for form in forms:
        for choices in ([[own] for own in table.names], table.aliases):
            found = [index for index, texts in enumerate(choices) if key in map(form, texts)]
            if len(found) > 1:
                options = " or ".join(repr(table.names[index]) for index in found[:5])
                raise InputError(f"{table.path}: {name!r} names several columns: {options}")
            if found:
                return found[0]
    return None


def _without_unit(name: str) -> str:
    return re.sub(r"(?<=\S) ?(\([^(]*\)|\[[^\[]*\])$", "", fold(name))


def _column(table: Table, text: str) -> int | None:
    named = _named(table, text, [fold, _without_unit])
    match = re.fullmatch(r"(?:column)?([0-9]{1,9})", fold(text))
    if not match or not 1 <= int(match[1]) <= len(table.names):
        return named
    index = int(match[1]) - 1
    if named not in (None, index) and text.isdigit() and table.names[named] == text:
        raise InputError(
            f"{text!r} is both a name and a position: write {positional_name(named)} for the "
            f"column of that name, or {positional_name(index)} for {table.names[index]!r}"
        )
    return index if named is None or text.isdigit() else named


def _column_or_range(table: Table, text: str) -> list[int]:
    if (index := _column(table, text)) is not None:
        return [index]
    for colon in re.finditer(":", text):
        ends = [text[: colon.start()].strip(), text[colon.end() :].strip()]
        first, last = (_column(table, end) for end in ends)
        if first is None and last is None and re.fullmatch("[A-Z]{1,3}:[A-Z]{1,3}", text):
            first, last = (_column(table, f"column{_letter_position(end)}") for end in ends)
        if first is not None and last is not None:
            return list(range(min(first, last), max(first, last) + 1))
    return []


def _letter_position(letters: str) -> int:
    """The position of a spreadsheet column: 1 for A, 27 for AA."""
    return sum(26**power * (ord(letter) - 64) for power, letter in enumerate(letters[::-1]))


def _not_found(table: Table, text: str) -> InputError:
    if ":" not in "".join(table.names):
        text = next((end for end in text.split(":") if _column(table, end.strip()) is None), text)
    if text.isdigit():
        return InputError(f"there is no column {text}: positions run from 1 to {len(table.names)}")
    return unknown("column", text, table.names)
