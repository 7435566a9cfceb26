"""From a path to a `Table`: the one reader behind every command."""

import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import cast

from surrokit.errors import InputError
from surrokit.tables import limits
from surrokit.tables.cells import NumberFormat, Row, is_number, tidy
from surrokit.tables.delimited import SAMPLE_BYTES, text_batches
from surrokit.tables.layout import (
    HEAD_ROWS,
    Layout,
    comment_words,
    filled_width,
    find_layout,
    is_heading,
)
from surrokit.tables.limits import check_limit
from surrokit.tables.names import column_names, column_units, descriptions
from surrokit.tables.table import ReadOptions, Table, line_list
from surrokit.tables.workbook import SIGNATURES, sheet_batches

HEAD_CELLS = 30_000
BLOCK_CELLS = 50_000


def read_table(path: str | os.PathLike[str], options: ReadOptions | None = None) -> Table:
    """Read a whole text file or workbook. Raises InputError if it is unclear or too large."""
    blocks = list(_blocks(Path(path), options or ReadOptions(), limited=True))
    parts = zip(*(block.columns for block in blocks), strict=True)
    return replace(
        blocks[0],
        columns=tuple(tuple(chain(*column)) for column in parts),
        lines=tuple(chain(*(block.lines for block in blocks))),
        notes=tuple(chain(*(block.notes for block in blocks))),
    )


def read_blocks(
    path: str | os.PathLike[str], options: ReadOptions | None = None
) -> Iterator[Table]:
    """Read a table a few thousand rows at a time. A text file may be of any length."""
    return _blocks(Path(path), options or ReadOptions(), limited=False)


def _blocks(path: Path, options: ReadOptions, limited: bool) -> Iterator[Table]:
    try:
        with cast(io.BufferedReader, path.open("rb", SAMPLE_BYTES)) as file:
            is_workbook = file.peek().startswith(SIGNATURES)
            if limited or is_workbook:
                check_limit(path.stat().st_size, limits.MAX_BYTES, "bytes")
            batches = (
                sheet_batches(file, options.sheet, BLOCK_CELLS)
                if is_workbook
                else text_batches(file, options, BLOCK_CELLS)
            )
            count = 0
            for block in _tables(str(path), batches, options, is_workbook):
                count += len(block)
                if limited:
                    check_limit(count, limits.MAX_ROWS, "rows")
                    check_limit(count * len(block.names), limits.MAX_CELLS, "cells")
                yield block
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _tables(
    path: str, batches: Iterator[list[Row]], options: ReadOptions, is_workbook: bool
) -> Iterator[Table]:
    head, opening = _head(batches, options.header or 0)
    layout = find_layout(head, options.header)
    if is_workbook:  # Its rows cannot be ragged, and any of them may have a remark on the right.
        layout = replace(layout, width=layout.fields)
    described = descriptions(row for row in head if row.line < layout.first_line)
    names, aliases = column_names(layout, described)
    body = [row for row in head if row.line >= layout.first_line and not row.is_comment]
    sample = [cell for row in body for cell in row.cells]
    number_format = NumberFormat.of(sample, options.decimal)

    notes = layout.notes
    if guess := number_format.first_guess(sample):
        notes += (f"the point in {guess} is read as a decimal mark (--decimal , for thousands)",)
    named, units = layout.header is not None, column_units(layout)
    for batch in chain(opening, batches):
        columns, lines, disabled = _runs(batch, layout, described)
        if disabled:
            notes += (f"skipped as comments, though they look like runs: {line_list(disabled)}",)
        if lines:
            yield Table(
                path, options, names, aliases, units, named, number_format, columns, lines, notes
            )
            notes = ()


def _head(batches: Iterator[list[Row]], header_line: int) -> tuple[list[Row], list[list[Row]]]:
    """Enough rows to tell the layout from, and the batches that were opened for them."""
    head: list[Row] = []
    opened = []
    cells = 0
    for batch in batches:
        opened.append(batch)
        for row in batch:
            width = filled_width(row.cells)
            check_limit(width, limits.MAX_COLUMNS, "columns")
            head.append(row)
            cells += width if row.line > header_line else 0
            if cells > HEAD_CELLS or len(head) == header_line + HEAD_ROWS:
                return head, opened
    return head, opened


def _runs(
    batch: list[Row], layout: Layout, described: dict[str, str]
) -> tuple[Sequence[tuple[str, ...]], tuple[int, ...], list[int]]:
    """The columns and the lines of a batch's runs, and the lines of runs that are commented out."""
    rows = [row for row in batch if row.line >= layout.first_line]
    runs = [row for row in rows if _is_run(row, layout, described)]
    disabled = [row.line for row in rows if row.is_comment and _is_disabled(row, layout)]
    # Rows differ in length only beyond the layout's width.
    columns = tuple(zip(*(row.cells for row in runs), strict=False))[: layout.width]
    return columns, tuple(row.line for row in runs), disabled


def _is_disabled(comment: Row, layout: Layout) -> bool:
    numbers = sum(map(is_number, comment.cells))
    return len(comment.cells) == layout.fields and numbers >= len(layout.numeric)


def _is_run(row: Row, layout: Layout, described: dict[str, str]) -> bool:
    """False for a comment, a blank row or a repeated header. A misshapen row raises."""
    line, cells, is_comment = row
    if is_comment:
        if _renames_columns(row, layout, described):
            raise _changed_columns(line)
        return False
    is_regular = len(cells) == layout.fields and (
        layout.width == layout.fields or not "".join(cells[layout.width :]).strip()
    )
    if is_regular and cells[layout.numeric[0]].lstrip("+-")[:1].isdigit():
        return True

    width = filled_width(cells)
    if width == 0:
        return False
    if not any(map(is_number, cells)):
        texts = [tidy(cell) for cell in cells[:width]]
        for heading in filter(None, [layout.header, *layout.labels]):
            if texts == [tidy(cell) for cell in heading.cells[: filled_width(heading.cells)]]:
                return False
        if is_heading(cells) and not (is_regular and len(layout.numeric) == 1):
            raise _changed_columns(line)
    # A trailing separator more or less is harmless only if no cell can have shifted.
    if is_regular or (width == layout.width and all(cell.strip() for cell in cells[:width])):
        return True
    found, expected = (len(cells), layout.fields)
    if found == expected:
        found, expected = width, layout.width
    raise InputError(
        f"line {line} has {found} field{'s' * (found > 1)} where the other rows have {expected}. "
        "Correct it, or start it with # to skip it"
    )


def _renames_columns(comment: Row, layout: Layout, described: dict[str, str]) -> bool:
    """Whether a comment gives a parameter a new meaning, or is the header with changes."""
    if any(described.get(name, text) != text for name, text in descriptions([comment]).items()):
        return True
    if layout.header is None or not layout.header.is_comment:
        return False
    names, words = comment_words(layout.header), comment_words(comment)
    return words != names and len(words) > 1 and 2 * len({*words} & {*names}) > len(words)


def _changed_columns(line: int) -> InputError:
    return InputError(
        f"the columns change at line {line}. Keep one table in the file, "
        "or give --header LINE to skip all above that line"
    )
