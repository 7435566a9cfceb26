import datetime as dt
import re
import zipfile

import openpyxl
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from surrokit.errors import InputError
from surrokit.tables import ReadOptions, find_columns, pick_columns, read_table

ROWS = [["x", "y"], [1.234, 2], [3, 0.1 + 0.7]]


def test_the_sheet_with_the_table_is_found(workbook):
    table = read_table(workbook(notes=[["Version", 2]], runs=ROWS, empty=[]))
    assert table.names == ("x", "y")
    assert_array_equal(table.numbers(1), [2, 0.1 + 0.7])


def test_two_tables_need_the_sheet_option(workbook):
    path = workbook(first=ROWS, second=[["u", "v"], [1, 2], [3, 4]])
    with pytest.raises(InputError, match=r"'first', 'second'.*--sheet"):
        read_table(path)
    for sheet in ("SECOND", "3"):
        assert read_table(path, ReadOptions(sheet=sheet)).names == ("u", "v")
    with pytest.raises(InputError, match="did you mean 'second'"):
        read_table(path, ReadOptions(sheet="secnd"))


def test_lines_and_letters_are_the_sheet_s_own(workbook):
    table = read_table(workbook(runs=[[], [None, "Title"], *([None, *row] for row in ROWS)]))
    assert table.lines == (4, 5)
    assert [table.names[index] for index in find_columns(table, "B:C")] == ["x", "y"]


@pytest.mark.parametrize("decimal", [None, ","])
def test_stored_numbers_do_not_depend_on_the_mark_in_typed_ones(workbook, decimal):
    path = workbook(runs=[*ROWS, ["2,5", "#DIV/0!"]])
    table = read_table(path, ReadOptions(decimal=decimal))
    assert_array_equal(table.numbers(0), [1.234, 3, 2.5])
    assert_array_equal(table.numbers(1), [2, 0.1 + 0.7, nan])


def test_a_remark_far_down_on_the_right_is_harmless(workbook):
    assert len(read_table(workbook(runs=[ROWS[0], *[[1, 2]] * 400, [3, 4, "rerun"]]))) == 401


def test_a_cut_off_workbook(workbook):
    path = workbook(runs=ROWS)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match="damaged"):
        read_table(path)


def rewrite(path, pattern, replacement):
    """Change the XML inside a workbook, to get what other programs write."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert any(re.search(pattern, text) for text in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, re.sub(pattern, replacement, text))


@pytest.mark.parametrize("states_its_size", [True, False])
def test_a_far_cell_is_refused_before_the_sheet_is_loaded(tmp_path, states_its_size):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["WQK2000"] = 1
    book.save(tmp_path / "far.xlsx")
    if not states_its_size:
        rewrite(tmp_path / "far.xlsx", "<dimension[^>]*>", "")
    with pytest.raises(InputError, match="WQK2000"):
        read_table(tmp_path / "far.xlsx")


def test_comments_and_labels_are_as_in_text(workbook):
    rows = [["run", "% filler", "y"], ["#1", 1, 2], ["# r2 bad", 3, 4], ["r3", 5, 6]]
    table = read_table(workbook(runs=[*rows, ["# Total", 9, 12]]))
    assert table.lines == (2, 4)
    assert "lines 3, 5" in table.notes[0]
    assert read_table(workbook(runs=[row[1:] for row in rows])).names == ("% filler", "y")


@pytest.mark.parametrize("stored", ["", "0"])
def test_formulas_without_values_are_named_when_used(workbook, stored):
    path = workbook(runs=[["x", "y", "z"], [1, 2, 0], [3, 5, "=A3-3"], [4, 1, "=A4-4"]])
    rewrite(path, "<v ?/>|<v></v>", f"<v>{stored}</v>")
    assert len(pick_columns(read_table(path), "y", "x").X) == 3
    for target, inputs in [("z", "x"), ("y", "rest")]:
        with pytest.raises(InputError, match="formulas in C3, C4 were never calculated"):
            pick_columns(read_table(path), target, inputs)


def test_a_calculated_zero_is_a_value(workbook):
    path = workbook(runs=[["x", "z"], [1, 2], [3, "=A3-3"]])
    rewrite(path, "<v ?/>|<v></v>", "<v>0</v>")
    rewrite(path, ' fullCalcOnLoad="1"', "")
    assert read_table(path).numbers(1).tolist() == [2, 0]


def test_a_merged_value_fills_its_cells(workbook):
    rows = [["Study"], ["alloy", "x", "y"], [None, "mm", "N"], ["Al", 1, 2], [None, None, 3]]
    path = workbook(runs=[*rows, ["Cu", 4]])
    book = openpyxl.load_workbook(path)
    for cells in ("A1:C1", "A2:A3", "A4:A5", "B4:B5", "B6:C6"):
        book["runs"].merge_cells(cells)
    book.save(path)
    table = read_table(path)
    assert (table.names, table.units) == (("alloy", "x", "y"), ("", "mm", "N"))
    assert table.columns == (("Al", "Al", "Cu"), ("1", "1", "4"), ("2", "3", "4"))


@pytest.mark.parametrize("shown", ["h:mm:ss", "[h]:mm", "mm:ss.0"])
def test_a_duration_is_a_number_of_seconds(workbook, shown):
    seconds = [90.5, 43200, 108000, 86400, 86400 * 75.25]
    path = workbook(runs=[["t", "day"], *([each / 86400, dt.date(2024, 3, 5)] for each in seconds)])
    book = openpyxl.load_workbook(path)
    for cell in book["runs"]["A"]:
        cell.number_format = shown
    book.save(path)
    table = read_table(path)
    assert table.numbers(0).tolist() == seconds
    assert "read as seconds" in table.notes[0]
    assert not table.is_numeric(1)


def test_an_open_document_spreadsheet(tmp_path):
    def row(*cells):
        kind = '<table:table-cell office:value-type="float" office:value="{}"/>'
        return f"<table:table-row>{''.join(map(kind.format, cells))}</table:table-row>"

    with zipfile.ZipFile(tmp_path / "runs.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        sheet = f'<table:table table:name="runs">{row(1, 2)}{row(3, 4.5)}</table:table>'
        archive.writestr("content.xml", f"<office:spreadsheet>{sheet}</office:spreadsheet>")
    assert read_table(tmp_path / "runs.ods").numbers(1).tolist() == [2, 4.5]


def test_the_size_limit_counts_unpacked_bytes(workbook, monkeypatch):
    path = workbook(runs=ROWS * 300)
    monkeypatch.setattr("surrokit.tables.workbook.MAX_BYTES", 2 * path.stat().st_size)
    with pytest.raises(InputError, match="unpacked"):
        read_table(path)
