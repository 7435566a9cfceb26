"""The quick way through lines of numbers gives what the careful way does."""

import io
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.errors import InputError
from surrobench.tables import read_blocks, reader
from surrobench.tables.bulk import NumberColumns
from surrobench.tables.writer import write_rows

PLAIN = ["1", "-2.5", "+3e-2", "007", "1.234", ".5", "nan", "-inf", "1e999", " 4", "5 "]
ODD = ["", "1_2", "1,5", "1,234", "1 234", "1\xa0234", "\t6", "1D3", "0x1", "x", "1;2", "=1", "\n"]
CELLS = st.sampled_from(PLAIN * 8 + ODD)


def outcome(path):
    copy, values = io.StringIO(), []
    try:
        for block in read_blocks(path):
            write_rows(copy, [], block)
            values += [(block.lines, block.numbers(index).tolist()) for index in range(2)]
    except InputError as error:
        return str(error)
    return copy.getvalue(), repr(values)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(",; \t|"), st.sampled_from(".,"), st.lists(st.tuples(CELLS, CELLS)))
def test_bulk_parsing_changes_nothing(tmp_path_factory, delimiter, mark, rows):
    path = tmp_path_factory.getbasetemp() / "bulk.csv"
    lines = ["a b".replace(" ", delimiter), *[f"0{mark}5{delimiter}2"] * 9]
    lines += [delimiter.join(cell.replace(".", mark) for cell in row) for row in rows]
    path.write_text("\n".join(lines), encoding="utf-8")
    with patch.object(reader, "BLOCK_CELLS", 4), patch.object(reader, "HEAD_ROWS", 8):
        quick = outcome(path)
        with patch.object(reader, "parse_bulk", return_value=None):
            assert quick == outcome(path)


@pytest.mark.parametrize("line", ["1.5,2", "1,5;2", "  1.5   2", "1.5\t2\r"])
def test_long_tables_of_numbers_take_the_quick_way(tmp_path, monkeypatch, line):
    monkeypatch.setattr(reader, "BLOCK_CELLS", 100)
    (tmp_path / "long.csv").write_text(f"{line}\n" * 400)
    *_, last = read_blocks(tmp_path / "long.csv")
    assert isinstance(last.columns, NumberColumns)
    assert (last.lines[-1], last.columns.csv_rows[-1]) == (400, "1.5,2")


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_numbers_are_written_exactly(values):
    text = io.StringIO()
    write_rows(text, [np.array(values)])
    assert list(map(float, text.getvalue().split())) == values
