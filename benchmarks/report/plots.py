"""Plots of how often the methods choose well."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from benchmarks.analysis import Results
from benchmarks.analysis.accuracy import FIXED, RANDOM
from benchmarks.analysis.trials import ALL
from benchmarks.engine.study import Study
from benchmarks.exhibits import PAPER_NAMES, FigureExhibit, figure_label, interval_note, size_label
from benchmarks.report.marks import bars_of, look, name_rows, size_axis
from surrokit.presentation.style import MUTED, new_figure, styled

_MAX_LINES = 4  # more methods get a row each, where lines would tangle
_BASELINES = {RANDOM: ("at random", ":"), FIXED: ("kriging best, prs worst", "--")}


@styled()
def rate_by_size(results: Results) -> FigureExhibit:
    """The pooled rates against the sample size."""
    rates, study = results.accuracy.rates, results.run.study
    rates = rates[(rates["function"] == ALL) & (rates["size"] != ALL)]
    few = len(results.trials.methods) <= _MAX_LINES
    rows = len(results.accuracy.choosers)
    figure = new_figure(2.9 if few else 1.1 + rows * max(0.3, 0.08 * rates["size"].nunique()))
    for axes, end in zip(figure.subplots(1, 2, sharey=True), ("best", "worst"), strict=True):
        axes.set_title(f"Finds the {end}")
        series = (_lines if few else _rows)(axes, rates, f"{end}_rate", study)
        axes.label_outer()
    names = PAPER_NAMES if study.claims else {}
    labels = [figure_label(names.get(label, label)) for label in series]
    columns = len(labels) if len(labels) <= 4 else 3
    figure.legend(series.values(), labels, loc="outside upper center", ncols=columns)
    note = f"Pooled over functions, beside baselines that use no data. {interval_note(study)}"
    return FigureExhibit("rate_by_size", "Accuracy against sample size", note, figure)


def _lines(axes: Axes, rates: pd.DataFrame, column: str, study: Study) -> dict[str, Any]:
    sizes = rates["size"].unique()
    at = sizes.astype(float)
    methods = [name for name in rates["method"].unique() if name not in _BASELINES]
    series: dict[str, Any] = {}
    for i, (name, rows) in enumerate(rates.groupby("method", sort=False)):
        value, bars = bars_of(rows, column, 100)
        if name in methods:
            nudge = 0.02 * np.ptp(at) * (i - (len(methods) - 1) / 2)
            series[name] = axes.errorbar(at + nudge, value, bars, elinewidth=0.9, **look(i))
        else:
            label, dashes = _BASELINES[name]
            (series[label],) = axes.plot(at, value, dashes, color=MUTED, linewidth=1.1)
    axes.set_xticks(at, [size_label(size, study) for size in sizes])
    axes.set(ylim=(-2, 102), xlabel=size_axis(study), ylabel="% of trials")
    axes.grid(axis="y")
    return series


def _rows(axes: Axes, rates: pd.DataFrame, column: str, study: Study) -> dict[str, Any]:
    sizes, names = rates["size"].nunique(), rates["method"].unique()
    series: dict[str, Any] = {}
    for i, (size, rows) in enumerate(rates.groupby("size", sort=False)):
        value, bars = bars_of(rows, column, 100)
        at = np.arange(len(names)) + 0.7 * (i - (sizes - 1) / 2) / sizes
        series[size_label(size, study)] = axes.errorbar(
            value, at, xerr=bars, linestyle="", elinewidth=0.9, markersize=3.5, **look(i)
        )
    name_rows(axes, [_BASELINES[name][0] if name in _BASELINES else name for name in names])
    axes.set(xlim=(-2, 102), xlabel="% of trials")
    return series
