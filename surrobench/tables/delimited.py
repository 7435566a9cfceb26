"""Rows of a text file."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from math import inf

import charset_normalizer

from benchmarks.errors import InputError
from surrobench.tables.cells import SPREADSHEET_ERROR, Row, is_number
from surrobench.tables.limits import MAX_LINE_LENGTH, check_limit
from surrobench.tables.table import ReadOptions

SAMPLE_BYTES = 1 << 20
SAMPLE_LINES = 300

# In order of precedence: a file with tabs or semicolons may have decimal commas too.
_DELIMITERS = ("\t", ";", "|", ",", " ")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_COMMENT = re.compile(rf"\s*(?!{SPREADSHEET_ERROR})(?:#+|%+|//|```|sep=(?=.$))")


def text_rows(file: io.BufferedReader, options: ReadOptions) -> Iterator[Row]:
    """Split a file, opened with a buffer of SAMPLE_BYTES, one line at a time."""
    lines = _lines(file, options.encoding or _encoding(file.peek()))
    sample = list(islice(lines, SAMPLE_LINES))
    delimiter = options.delimiter or _delimiter(sample)
    delimiter = _DELIMITER_NAMES.get(delimiter, delimiter)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"--delimiter must be tab, space or one character, not {delimiter!r}")
    return _split(chain(sample, lines), delimiter)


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
                check_limit(len(line), MAX_LINE_LENGTH, "characters in a line")
                yield line.lstrip("\ufeff")
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is not a known text encoding") from None
    except UnicodeError:
        raise InputError(f"it is not {encoding} text: give --encoding, such as cp1252") from None


def _split(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    dialect = csv.reader((), delimiter=delimiter, skipinitialspace=True, strict=True).dialect
    numbered = enumerate(lines, start=1)
    following = (line for _, line in numbered)  # A quoted cell may go on over several lines.
    for number, line in numbered:
        try:
            if marker := _COMMENT.match(line):
                cells = next(csv.reader([line[marker.end() :]], dialect, strict=False))
            else:
                cells = next(csv.reader(chain([line], following), dialect))
        except csv.Error as error:
            raise InputError(f"line {number} has a misplaced or unclosed quote ({error})") from None
        yield Row(number, cells, marker is not None)


def _delimiter(sample: list[str]) -> str:
    """The first delimiter that finds about as many rows of numbers as any other."""
    counts = {delimiter: _count_numeric_rows(sample, delimiter) for delimiter in _DELIMITERS}
    enough = max(1, max(counts.values()) / 2)
    return next((delimiter for delimiter, count in counts.items() if count >= enough), ",")


def _count_numeric_rows(sample: list[str], delimiter: str) -> int:
    count = 0
    with suppress(InputError):
        for _, cells, is_comment in _split(sample, delimiter):
            if not is_comment and len(cells) > 1 and any(map(is_number, cells)):
                count += delimiter in ";|" or not any(map(_is_several_numbers, cells))
    return count


def _is_several_numbers(cell: str) -> bool:
    """Whether spaces separate numbers inside the cell, as when `1,5 2,5` is split at commas."""
    parts = re.split(r"[ \t]+", cell.strip())
    return len(parts) > 1 and all(map(is_number, parts))
