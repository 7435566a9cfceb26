"""A run's tables, figures, page and terminal summary."""

from benchmarks.report.contents import figures, tables
from benchmarks.report.folder import write_report
from benchmarks.report.terminal import print_summary

__all__ = ["figures", "print_summary", "tables", "write_report"]
