"""The commands' own reader of tables, for use from Python."""

from surrokit.tables import ReadOptions, Runs, Table, pick_columns, read_table

__all__ = ["ReadOptions", "Runs", "Table", "pick_columns", "read_table"]
