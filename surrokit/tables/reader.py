"""From a path to a `Table`: the one reader behind every command."""

import io
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import cast

from surrokit.errors import InputError
from surrokit.tables import limits
from surrokit.tables.body import run_rows
from surrokit.tables.cells import NumberFormat, Row, is_number
from surrokit.tables.delimited import SAMPLE_BYTES, text_rows
from surrokit.tables.layout import HEAD_ROWS, filled_width, find_layout
from surrokit.tables.limits import check_limit
from surrokit.tables.names import column_names
from surrokit.tables.table import ReadOptions, Table, line_list
from surrokit.tables.workbook import SIGNATURES, sheet_rows

HEAD_CELLS = 30_000
BLOCK_CELLS = 50_000


def read_table(path: str | os.PathLike[str], options: ReadOptions | None = None) -> Table:
    """Read a whole text file or workbook. Raises InputError if it is unclear or too large."""
    blocks = list(read_blocks(path, options, limited=True))
    parts = zip(*(block.columns for block in blocks), strict=True)
    return replace(
        blocks[0],
        columns=tuple(tuple(chain(*column)) for column in parts),
        lines=tuple(chain(*(block.lines for block in blocks))),
        notes=tuple(chain(*(block.notes for block in blocks))),
    )


def read_blocks(
    path: str | os.PathLike[str], options: ReadOptions | None = None, *, limited: bool = False
) -> Iterator[Table]:
    """Read a table a few thousand rows at a time. Unless `limited`, text may be of any length."""
    options = options or ReadOptions()
    try:
        with cast(io.BufferedReader, Path(path).open("rb", SAMPLE_BYTES)) as file:
            is_workbook = file.peek().startswith(SIGNATURES)
            if limited or is_workbook:
                check_limit(Path(path).stat().st_size, limits.MAX_BYTES, "bytes")
            rows = (
                iter(sheet_rows(file.read(), options.sheet))
                if is_workbook
                else text_rows(file, options)
            )
            count = 0
            for block in _tables(str(path), rows, options, is_workbook):
                count += len(block) * limited
                check_limit(count, limits.MAX_ROWS, "rows")
                check_limit(count * len(block.names), limits.MAX_CELLS, "cells")
                yield block
    except (OSError, InputError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _tables(
    path: str, rows: Iterator[Row], options: ReadOptions, is_workbook: bool
) -> Iterator[Table]:
    head, cells = list(islice(rows, options.header or 0)), 0
    for row in islice(rows, HEAD_ROWS):
        head.append(row)
        check_limit(width := filled_width(row.cells), limits.MAX_COLUMNS, "columns")
        if (cells := cells + width) > HEAD_CELLS:
            break
    layout = find_layout(head, options.header)
    if is_workbook:  # Its rows cannot be ragged, and any of them may have a remark on the right.
        layout.width = layout.fields
    header, head = layout.header, [row for row in head if row.line >= layout.first_line]
    sample = [cell for row in head if not row.is_comment for cell in row.cells]
    number_format = NumberFormat.of(sample, options.decimal)

    notes = list(number_format.notes)
    if options.header is None and header is None:
        notes.append("no header found, so columns go by position (--header LINE names one)")
    elif options.header is None and header and any(map(is_number, header.cells)):
        notes.append(f"line {header.line} is read as the header (--header 0 reads it as a run)")
    skipped: dict[str, list[int]] = defaultdict(list)
    skipped["above the data"] = [r.line for r in layout.above if not r.is_comment and r != header]
    runs = run_rows(chain(head, rows), layout, skipped)
    table = partial(Table, path, options, *column_names(layout), bool(header), number_format)
    width = layout.width
    if not (following := next(runs, None)):
        raise InputError(f"no run was found from line {layout.first_line} on")
    while following:
        lines, texts = [], []  # Flat: keeping each row's list costs much garbage collection.
        for row in chain([following], islice(runs, BLOCK_CELLS // width)):
            lines.append(row.line)
            texts += row.cells[:width]
        if not (following := next(runs, None)):
            notes += (f"skipped {why}: {line_list(at)}" for why, at in skipped.items() if at)
        yield table([tuple(texts[i::width]) for i in range(width)], tuple(lines), tuple(notes))
        notes = []
