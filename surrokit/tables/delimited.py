"""Rows of a text file."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, count, islice
from math import inf
from typing import Any

import charset_normalizer

from surrokit.errors import InputError
from surrokit.tables.cells import SPREADSHEET_ERROR, Row, is_number, is_word
from surrokit.tables.limits import MAX_LINE_LENGTH, exceeded
from surrokit.tables.table import ReadOptions

SAMPLE_BYTES = 1 << 20
SAMPLE_LINES = 300

# In order of precedence: a file with tabs or semicolons may have decimal commas too.
_DELIMITERS = ("\t", ";", "|", ",", " ")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_COMMENT = re.compile(rf"\s*(?!{SPREADSHEET_ERROR})(?:#+|%+|//|```|sep=(?=.$))")


def text_batches(file: io.BufferedReader, options: ReadOptions, cells: int) -> Iterator[list[Row]]:
    """Split a file, opened with a buffer of SAMPLE_BYTES, into batches of about `cells` cells."""
    lines = _lines(file, options.encoding or _encoding(file.peek()))
    above = options.header or 0
    sample = list(islice(lines, above + SAMPLE_LINES))
    delimiter = options.delimiter or _delimiter(sample[above:])
    delimiter = _DELIMITER_NAMES.get(delimiter, delimiter)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"--delimiter must be tab, space or one character, not {delimiter!r}")
    fields = 1 + max((line.count(delimiter) for line in sample), default=0)
    return _split(chain(sample, lines), delimiter, cells // fields + 1)


def _encoding(sample: bytes) -> str:
    while len(sample) > SAMPLE_BYTES - 100 and sample[-1] > 127:
        sample = sample[:-2]  # The buffer may have ended inside a character.
    # Scoring how much a table resembles prose misjudges UTF-8, so let only validity count.
    match = charset_normalizer.from_bytes(
        sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=inf, steps=1, chunk_size=1
    ).best()
    if match is None:
        raise InputError("it is not a workbook, nor text in a usual encoding: give --encoding")
    return match.encoding


def _lines(file: io.BufferedReader, encoding: str) -> Iterator[str]:
    try:
        with io.TextIOWrapper(file, encoding) as text:
            for line in iter(partial(text.readline, MAX_LINE_LENGTH + 1), ""):
                if len(line) > MAX_LINE_LENGTH:
                    raise exceeded(MAX_LINE_LENGTH, "characters in a line")
                yield line.lstrip("\ufeff")
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is not a known text encoding") from None
    except UnicodeError:
        raise InputError(f"it is not {encoding} text: give --encoding, such as cp1252") from None


def _split(lines: Iterator[str], delimiter: str, size: int) -> Iterator[list[Row]]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    dialect = csv.reader((), delimiter=delimiter, skipinitialspace=True, strict=True).dialect
    start = 1
    while batch := list(islice(lines, size)):
        text = "".join(batch)
        if any(mark in text for mark in ('"', "#", "%", "//", "```", "sep=")):
            # A quoted cell may go on over several lines, even past the batch.
            numbers = count(start)
            pending = zip(batch, numbers, strict=False)
            following = (line for line, _ in chain(pending, zip(lines, numbers, strict=False)))
            yield [_row(number, line, following, dialect) for line, number in pending]
            start = next(numbers)
        else:
            yield list(map(Row, count(start), csv.reader(batch, dialect)))
            start += len(batch)


def _row(number: int, line: str, following: Iterator[str], dialect: Any) -> Row:
    try:
        if marker := _COMMENT.match(line):
            return Row(
                number, next(csv.reader([line[marker.end() :]], dialect, strict=False)), True
            )
        return Row(number, next(csv.reader(chain([line], following), dialect)))
    except csv.Error as error:
        raise InputError(f"line {number} has a misplaced or unclosed quote ({error})") from None


def _delimiter(sample: list[str]) -> str:
    """The first delimiter that finds about as many rows of numbers as any other."""
    counts = {delimiter: _count_numeric_rows(sample, delimiter) for delimiter in _DELIMITERS}
    lone_numbers = sum(is_number(line) and len(line.split()) == 1 for line in sample)
    most = max(counts.values())
    if lone_numbers >= most:
        # One column. Under a single name, 1,5 is a number and not two.
        first = next((line for line in sample if line.strip()), "")
        return "\t" if lone_numbers and is_word(first) and "," not in first else ","
    return next(delimiter for delimiter in _DELIMITERS if 2 * counts[delimiter] >= most)


def _count_numeric_rows(sample: list[str], delimiter: str) -> int:
    rows = 0
    with suppress(InputError):
        for _, cells, is_comment in chain.from_iterable(_split(iter(sample), delimiter, 1)):
            if not is_comment and len(cells) > 1 and any(map(is_number, cells)):
                rows += delimiter in ";|" or not any(map(_is_several_numbers, cells))
    return rows


def _is_several_numbers(cell: str) -> bool:
    """Whether spaces separate numbers inside the cell, as when `1,5 2,5` is split at commas."""
    parts = re.split(r"[ \t]+", cell.strip())
    return len(parts) > 1 and all(map(is_number, parts))
