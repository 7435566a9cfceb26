"""Rows of a spreadsheet.

calamine reads the values and the merged cells of every format. It shows no formulas, and it loads
a sheet as a full rectangle, so openpyxl first streams through the sheets that it can open.
"""

import datetime as dt
import io
import warnings
import zipfile
import zlib
from itertools import product
from operator import itemgetter
from typing import Any

import python_calamine as calamine

from surrokit.errors import InputError, unknown
from surrokit.tables.cells import (
    UNCALCULATED,
    Duration,
    Row,
    StoredNumber,
    comment_marker,
    fold,
    is_number,
)
from surrokit.tables.layout import HEAD_ROWS
from surrokit.tables.limits import MAX_BYTES, MAX_CELLS, MAX_SHEET_AREA, check_limit
from surrokit.tables.table import listing

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx, xlsb and ods; xls


def sheet_rows(data: bytes, wanted: str | None) -> list[Row]:
    """The rows of the wanted sheet, or of the only one with a table."""
    try:
        is_stale = data.startswith(SIGNATURES[0]) and _awaits_calculation(data)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = calamine.SheetVisibleEnum.Visible
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
        if wanted:
            choices = {str(place): name for place, name in enumerate(book.sheet_names, start=1)}
            choices |= {fold(name): name for name in book.sheet_names}
            if fold(wanted) not in choices:
                raise unknown("sheet", wanted, book.sheet_names)
            names = [choices[fold(wanted)]]
        formulas = _formula_cells(data, names)
        sheets = {name: _rows(book, name, formulas[name] * is_stale) for name in names}
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise InputError(f"the workbook is damaged or encrypted ({error})") from None
    ranks = {name: _likeness_to_a_table(rows) for name, rows in sheets.items() if rows}
    best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) > 1:
        names_text = listing(map(repr, best))
        raise InputError(f"several sheets hold a table ({names_text}): choose one with --sheet")
    return sheets[best[0]] if best else []


def _awaits_calculation(data: bytes) -> bool:
    """Programs that write formulas without their values ask the next spreadsheet to find them."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        check_limit(unpacked, MAX_BYTES, "bytes, unpacked")
        # openpyxl reports this flag as set in files that lack it.
        parts = (archive.read(name) for name in archive.namelist() if name == "xl/workbook.xml")
        return any(b'fullCalcOnLoad="1"' in xml or b'fullCalcOnLoad="true"' in xml for xml in parts)


def _formula_cells(data: bytes, names: list[str]) -> dict[str, list[tuple[int, int]]]:
    """The row and column of each sheet's formulas, from 0. Refuses a sheet that is too large."""
    import openpyxl

    found: dict[str, list[tuple[int, int]]] = {name: [] for name in names}
    # It fails in many ways on other formats and on damage. calamine is the judge of those.
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
            for sheet in (sheet for sheet in book.worksheets if sheet.title in names):
                sheet.reset_dimensions()  # A file's own statement of its size may be wrong.
                width = filled = 0
                for row, cells in filter(itemgetter(1), enumerate(sheet.iter_rows())):
                    used = [cell.column for cell in cells if cell.value is not None]
                    width, filled = max(width, len(cells)), max([filled, *used])
                    corner = f"{openpyxl.utils.get_column_letter(width)}{row + 1} of {sheet.title}"
                    what = f"cells: delete the unused rows and columns up to {corner}"
                    check_limit(filled * (row + 1) * bool(used), MAX_CELLS, what)
                    check_limit(width * (row + 1), MAX_SHEET_AREA, what)
                    found[sheet.title] += [(row, c.column - 1) for c in cells if c.data_type == "f"]
    except Exception as error:
        if isinstance(error, InputError):
            raise
    return found


def _rows(book: calamine.CalamineWorkbook, name: str, formulas: list[tuple[int, int]]) -> list[Row]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:  # in ods files
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    bottom, right = sheet.end or (0, 0)
    check_limit((bottom + 1) * (right + 1), MAX_CELLS, "cells")
    values: list[list[Any]] = sheet.to_python(
        skip_empty_area=False
    )  # so that C is the third column
    grid = [row if row.count("") == len(row) else list(map(_text, row)) for row in values]
    for row, column in formulas:
        if row < len(grid) and column <= right and grid[row][column] in ("", "0"):
            grid[row][column] = UNCALCULATED
    for (top, left), (low, end) in merged:
        if value := top < len(grid) and left <= right and grid[top][left]:
            # Text that spans columns is a title, and no value of theirs.
            columns = range(left, min(end, right) + 1) if is_number(value) else [left]
            for cells, column in product(grid[top : low + 1], columns):
                cells[column] = value
    openings = [next(filter(None, cells), "") for cells in grid]
    marker = comment_marker(openings[:HEAD_ROWS])
    return [Row(row + 1, grid[row], bool(marker.match(text))) for row, text in enumerate(openings)]


def _text(value: object) -> str:
    if type(value) in (int, float):
        return StoredNumber(repr(value).removesuffix(".0"))
    if isinstance(value, dt.time):
        value = dt.datetime.combine(dt.date.min, value) - dt.datetime.min
    elif isinstance(value, dt.date) and value.year == 1900:
        # A day or more, shown as a time. Spreadsheets count a 29 February in that year.
        origin = dt.datetime(1899, 12, 31 if value.month < 3 else 30)
        value = dt.datetime.fromisoformat(value.isoformat()) - origin
    return Duration(_text(value.total_seconds())) if isinstance(value, dt.timedelta) else str(value)


def _likeness_to_a_table(rows: list[Row]) -> tuple[bool, bool]:
    """Whether rows have several numbers each, or else whether several rows have one."""
    counts = [sum(map(is_number, row.cells)) for row in rows[:HEAD_ROWS]]
    is_wide = sum(count > 1 for count in counts) > 1
    return is_wide, is_wide or sum(map(bool, counts)) > 1
