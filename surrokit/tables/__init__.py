"""Tables of runs: reading them as people save them, choosing columns, and writing CSV.

A file becomes rows of text (`delimited`, `workbook`), `layout` finds the header and the data
among them, and `reader` checks each row and builds a `Table`. Cells become numbers only when a
column is asked for, so that a fault in an unused column stops nothing.
"""

from surrokit.tables.columns import find_columns, matching_columns
from surrokit.tables.reader import read_blocks, read_table
from surrokit.tables.runs import Runs, matching_runs, pick_columns
from surrokit.tables.table import ReadOptions, Table
from surrokit.tables.writer import standard_output, write_csv

__all__ = [
    "ReadOptions",
    "Runs",
    "Table",
    "find_columns",
    "matching_columns",
    "matching_runs",
    "pick_columns",
    "read_blocks",
    "read_table",
    "standard_output",
    "write_csv",
]
