"""The two things that a report is made of, and how numbers are written in them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from benchmarks.analysis.accuracy import FIXED, RANDOM
from benchmarks.analysis.intervals import Interval
from benchmarks.analysis.trials import ALL
from surrokit.presentation.table import Cell, TextTable
from surrokit.presentation.text import figure_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Format = Callable[[float], str]
_BASELINES = {
    RANDOM: f"{RANDOM} picks at random.",
    FIXED: f"{FIXED} always calls kriging the best and prs the worst.",
}


@dataclass(frozen=True)
class TableExhibit:
    """A table for readers, and the numbers behind it, which may have more rows."""

    name: str
    table: TextTable
    data: pd.DataFrame


@dataclass(frozen=True)
class FigureExhibit:
    """A figure with its caption."""

    name: str
    title: str
    note: str
    figure: Figure


def number(spec: str, scale: float = 1.0) -> Format:
    """Return a format that writes a dash for NaN and keeps huge numbers short."""

    def write(value: float) -> str:
        if math.isnan(value):
            return "\N{EN DASH}"
        scaled = value * scale * (1 + 1e-12)  # so that 21/40 and 23/40 both round up
        return format(scaled, ".1e" if abs(scaled) >= 1e5 else spec)

    return write


PERCENT, FINE_PERCENT, POINTS = number("z.0f", 100), number("z.1f", 100), number("+z.1f", 100)
RATIO, SIGNIFICANT = number("z.2f"), number(".3g")


def interval_of(row: pd.Series, column: str) -> Interval:
    """Read a value and its limits from a row of a statistics frame."""
    return Interval(row[column], row[f"{column}_low"], row[f"{column}_high"])


def with_interval(interval: Interval, write: Format, bold: bool = False) -> Cell:
    """Return a value followed by its limits, if it has any."""
    limits = "" if math.isnan(interval.low) else f"[{write(interval.low)}, {write(interval.high)}]"
    return Cell(write(interval.value), limits, bold)


def size_label(size: str) -> str:
    """Return "5n" for five samples an input."""
    return size if size == ALL else f"{size}n"


def figure_label(label: str) -> str:
    """Return a label for a figure, without the middle of one so long as to crowd out the plot."""
    return figure_text(label if len(label) <= 32 else f"{label[:10]}…{label[-21:]}")


def baseline_note(choosers: pd.Series) -> str:
    """Explain those baselines that appear among `choosers`."""
    return " ".join(text for name, text in _BASELINES.items() if name in set(choosers))


def in_paper(title: str, place: str, claims: bool) -> str:
    """Add its place in the paper to a title, if the study is the paper's."""
    return f"{title} (cf. the paper's {place})" if claims else title
