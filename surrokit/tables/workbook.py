"""Rows of a spreadsheet."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from surrokit.errors import InputError, unknown
from surrokit.tables.cells import Row, StoredNumber, fold, is_number
from surrokit.tables.layout import HEAD_ROWS
from surrokit.tables.limits import MAX_BYTES, MAX_CELLS, MAX_SHEET_AREA, check_limit
from surrokit.tables.table import listing

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx, xlsb and ods; xls


def sheet_batches(file: BinaryIO, name: str | None, cells: int) -> Iterator[list[Row]]:
    """The rows of the named sheet, or of the only one with a table, about `cells` at a time."""
    try:
        if zipfile.is_zipfile(file):
            _check_size(file)
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
        sheet = _named_sheet(workbook, name) if name else _data_sheet(workbook)
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise InputError(f"the workbook is damaged or encrypted ({error})") from None
    rows = _rows(sheet)
    while batch := list(islice(rows, cells // max(sheet.width, 1) + 1)):
        yield batch


def _check_size(file: BinaryIO) -> None:
    """Refuse before parsing: a sheet is loaded whole, as a rectangle out to its farthest cell."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        check_limit(sum(member.file_size for member in members), MAX_BYTES, "bytes, unpacked")
        for member in members:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                with archive.open(member) as xml:
                    start = xml.read(4096).decode("latin-1")
                if corner := re.search(r'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', start):
                    cells = column_position(corner[1]) * int(corner[2])
                    what = f"cells: delete the unused rows and columns up to {corner[1]}{corner[2]}"
                    check_limit(cells, MAX_SHEET_AREA, what)


def column_position(letters: str) -> int:
    """The position of a spreadsheet column: 1 for A, 27 for AA."""
    return sum(26**power * (ord(letter) - 64) for power, letter in enumerate(letters[::-1]))


def _load(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    check_limit(sheet.height * sheet.width, MAX_CELLS, "cells")
    return sheet


def _named_sheet(workbook: CalamineWorkbook, wanted: str) -> CalamineSheet:
    names = workbook.sheet_names
    choices = {str(position): name for position, name in enumerate(names, start=1)}
    choices |= {fold(name): name for name in names}
    if fold(wanted) not in choices:
        raise unknown("sheet", wanted, names)
    return _load(workbook, choices[fold(wanted)])


def _data_sheet(workbook: CalamineWorkbook) -> CalamineSheet:
    tables, others = [], []
    for entry in workbook.sheets_metadata:
        if entry.visible == SheetVisibleEnum.Visible:
            sheet = _load(workbook, entry.name)
            counts = [sum(map(is_number, row.cells)) for row in islice(_rows(sheet), HEAD_ROWS)]
            if sum(count > 1 for count in counts) > 1:
                tables.append(sheet)
            elif any(counts):
                others.append(sheet)
    sheets = tables or others
    if not sheets:
        raise InputError("no visible sheet holds numbers")
    if len(sheets) > 1:
        names = listing(repr(sheet.name) for sheet in sheets)
        raise InputError(f"several sheets hold numbers ({names}): choose one with --sheet")
    return sheets[0]


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is None:
        return
    # iter_rows skips empty columns on the left. Put them back, so that C is the third column.
    margin = [""] * sheet.start[1]
    for line, values in enumerate(sheet.iter_rows(), start=1):
        yield Row(line, margin + [_text(value) for value in values])


def _text(value: object) -> str:
    if type(value) in (int, float):
        return StoredNumber(repr(value).removesuffix(".0"))
    return str(value)
