import openpyxl
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from surrokit.errors import InputError
from surrokit.tables import ReadOptions, find_columns, read_table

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


def test_a_far_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["CA1000000"] = 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="CA1000000"):
        read_table(tmp_path / "far.xlsx")


def test_the_size_limit_counts_unpacked_bytes(workbook, monkeypatch):
    path = workbook(runs=ROWS * 300)
    monkeypatch.setattr("surrokit.tables.workbook.MAX_BYTES", 2 * path.stat().st_size)
    with pytest.raises(InputError, match="unpacked"):
        read_table(path)
