"""The two things that a report is made of, and how numbers are written in them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from benchmarks.analysis.accuracy import FIXED, LOO, MOA, RANDOM
from benchmarks.analysis.intervals import Interval
from benchmarks.analysis.trials import ALL
from benchmarks.engine.study import Study
from surrokit.presentation.table import Cell, TextTable
from surrokit.presentation.text import figure_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Format = Callable[[float], str]
PAPER_NAMES = {LOO: "LOO-CV", MOA: "MOA-CV"}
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


def digits(count: int) -> Format:
    """Return a format with that many significant digits, and no exponent from 0.0001 to 99,999."""

    def write(value: float) -> str:
        if not (math.isfinite(value) and value):
            return number("g")(value)
        rounded = float(f"{value:.{count}g}")
        places = max(0, count - 1 - math.floor(math.log10(abs(rounded))))
        return number(f".{places}f" if abs(rounded) >= 1e-4 else ".1e")(value)

    return write


def interval_of(row: pd.Series, column: str) -> Interval:
    """Read a value and its limits from a row of a statistics frame."""
    return Interval(row[column], row[f"{column}_low"], row[f"{column}_high"])


def with_interval(interval: Interval, write: Format, bold: bool = False) -> Cell:
    """Return a value followed by its limits, if it has any."""
    limits = "" if math.isnan(interval.low) else f"[{write(interval.low)}, {write(interval.high)}]"
    return Cell(write(interval.value), limits, bold)


def size_label(size: str | int, study: Study) -> str:
    """Return "5n" for five rows an input, or "30 rows"."""
    return ALL if size == ALL else f"{size}{'n' if study.per_input else ' rows'}"


def counted(count: int, noun: str) -> str:
    """Return "1 trial" or "1,200 trials"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def interval_note(study: Study) -> str:
    """Say whose luck the pooled intervals allow for."""
    if study.claims:
        return "95% intervals allow for the luck of the designs, on the paper's fixed functions."
    return "Pooled 95% intervals allow for the choice of functions as well as of designs."


def figure_label(label: str) -> str:
    """Return a label for a figure, without the middle of one so long as to crowd out the plot."""
    return figure_text(label if len(label) <= 32 else f"{label[:10]}…{label[-21:]}")


def baseline_note(choosers: pd.Series) -> str:
    """Explain those baselines that appear among `choosers`."""
    return " ".join(text for name, text in _BASELINES.items() if name in set(choosers))


def in_paper(title: str, place: str, claims: bool) -> str:
    """Add its place in the paper to a title, if the study is the paper's."""
    return f"{title} (cf. the paper's {place})" if claims else title
