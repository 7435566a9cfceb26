import csv
import io
import subprocess
import sys

import numpy as np

from surrokit.tables.writer import write_rows


def written(table, inputs=()):
    stream = io.StringIO()
    write_rows(stream, [np.arange(len(table))], table, inputs)
    return list(csv.reader(io.StringIO(stream.getvalue())))


def test_other_columns_pass_through_as_written(read):
    rows = [
        ["A1", "1.10", "12E3", "+4900000", "0.3"],
        ["3D2", "1.1", "2E5", "+0012", "1D-1"],
        ["12345678901234567.1", "draft", "0012.5", "5%", "50%"],
    ]
    table = read("\n".join(map(",".join, [["id", "rev", "part", "code", "x"], *rows])))
    assert [row[:5] for row in written(table)] == rows
    assert [row[4] for row in written(table, ["x"])] == ["0.3", "0.1", "0.5"]


def test_decimal_commas_become_points(read):
    table = read("x;note\n0,5;1,25\n2;a, b\n")
    assert [row[:2] for row in written(table)] == [["0.5", "1.25"], ["2", "a, b"]]


def test_the_reader_imports_no_heavy_library():
    code = "import sys, surrokit.tables; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"pandas", "sklearn", "scipy", "openpyxl"}.isdisjoint(loaded)
