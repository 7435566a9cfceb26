"""Rows of a text file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, filterfalse, islice
from math import inf

import charset_normalizer

from surrokit.errors import InputError
from surrokit.tables.cells import Row, comment_marker, is_number, is_word
from surrokit.tables.layout import HEAD_ROWS
from surrokit.tables.limits import MAX_LINE_LENGTH, check_limit
from surrokit.tables.table import ReadOptions

SAMPLE_BYTES = 1 << 20

# In order of precedence: a file with tabs or semicolons may have decimal commas too.
_DELIMITERS = "\t;|, "
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
# Between spaces, and in comments, these cuts are tried on a line of the wrong length.
_OTHER_CUTS = (r"\s{2,}|\t", r"\s{2,}|\t|(?<=[)\]]) ", r"\s+(?![\s\[(])")


def text_rows(file: io.BufferedReader, options: ReadOptions) -> Iterator[Row]:
    """Split a file that was opened with a buffer of SAMPLE_BYTES."""
    lines = _lines(file, options.encoding or _encoding(file.peek()))
    head = list(islice(lines, (options.header or 0) + HEAD_ROWS))
    sample = list(filter(str.strip, head[options.header :]))
    marker = comment_marker(re.split(r"[\s,;|]", line.strip())[0].strip('"') for line in sample)
    sample = list(filterfalse(marker.match, sample))
    delimiter = _DELIMITER_NAMES.get(options.delimiter or "", options.delimiter) or _delimiter(
        sample
    )
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"--delimiter must be tab, space or one character, not {delimiter!r}")
    votes = Counter(n for line in sample for n in {*map(len, _cuts(line, delimiter))})
    fields = max(votes, key=lambda length: (votes[length], length), default=0)

    numbered = enumerate(chain(head, lines), start=1)
    following = (line for _, line in numbered)  # A quoted cell may go on over several lines.
    for number, line in numbered:
        # Most lines are plain numbers, and need no more than this.
        if line[:1] in "0123456789-" and '"' not in line:
            cells = line.split() if delimiter == " " else line.removesuffix("\n").split(delimiter)
            if len(cells) == fields:
                yield tuple.__new__(Row, (number, cells, False))
                continue
        if comment := marker.match(line):
            line = line[comment.end() :].lstrip(" ")
        try:
            cells = _cells(line, delimiter, None if comment else following)
        except csv.Error as error:
            raise InputError(f"line {number} has a misplaced or unclosed quote ({error})") from None
        if len(cells) != fields:
            cuts = _cuts(line, delimiter, bool(comment))
            cells = next((cut for cut in cuts if len(cut) == fields), cells)
        yield Row(number, cells, comment is not None)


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
                    check_limit(len(line), MAX_LINE_LENGTH, "characters in a line")
                yield line.lstrip("\ufeff")
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is not a known text encoding") from None
    except UnicodeError:
        raise InputError(f"it is not {encoding} text: give --encoding, such as cp1252") from None


def _cells(line: str, delimiter: str, following: Iterator[str] | None = None) -> list[str]:
    """A line's cells. Without the `following` lines, a stray quote is forgiven."""
    if delimiter == " ":
        line = " ".join(line.split())
    if '"' not in line:
        return line.removesuffix("\n").split(delimiter)
    lines = chain([line], following or ())
    return next(
        csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=bool(following))
    )


def _cuts(line: str, delimiter: str, is_comment: bool = False) -> Iterator[list[str]]:
    """The ways to cut a line. Names and labels that are aligned with spaces may hold spaces."""
    yield _cells(line, delimiter)
    for pattern in (*_OTHER_CUTS, r"[\s,;]+") if is_comment else _OTHER_CUTS * (delimiter == " "):
        cells = re.split(pattern, line.strip())
        if len(cells) > 1 and not any(map(_hides_a_number, cells)):
            yield cells


def _delimiter(lines: list[str]) -> str:
    """The first delimiter that finds about as many rows of numbers, or else of words, as any."""
    numeric, cut = Counter[str](), Counter[str]()
    for delimiter in _DELIMITERS:
        for cells in (cells for line in lines if len(cells := _cells(line, delimiter)) > 1):
            is_whole = delimiter in ";|" or not any(map(_hides_a_number, cells))
            numeric[delimiter] += is_whole and any(map(is_number, cells))
            cut[delimiter] += delimiter != " "
    if sum(is_number(line) and len(line.split()) == 1 for line in lines) >= max(
        [1, *numeric.values()]
    ):
        # One column. Under a single name, 1,5 is a number and not two.
        return "\t" if is_word(lines[0]) and "," not in lines[0] else ","
    is_text = 2 * max(numeric.values(), default=0) < max(cut.values(), default=0)
    counts = cut if is_text else numeric
    return next(each for each in _DELIMITERS if 2 * counts[each] >= max(counts.values(), default=0))


def _hides_a_number(cell: str) -> bool:
    """Whether spaces set a number apart inside the cell, as when `1,5 2,5` is split at commas."""
    parts = re.split(r"[ \t]+", cell.strip())
    return len(parts) > 1 and all(map(is_number, parts[-1:] if "  " in cell.strip() else parts))
