"""Plots of estimates with their intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullLocator

from benchmarks.analysis import Results
from benchmarks.analysis.accuracy import FIXED, RANDOM
from benchmarks.analysis.delivered import overall_ratios
from benchmarks.analysis.trials import ALL
from benchmarks.exhibits import FigureExhibit, figure_label, size_label
from benchmarks.report.model_tables import ratio_note
from surrokit.presentation.style import COLOURS, INK, MARKERS, MUTED, new_figure, styled

_MAX_LINES = 4  # more methods get a row each, where lines would tangle
_BASELINES = {RANDOM: ("at random", ":"), FIXED: ("kriging best, prs worst", "--")}


@styled()
def rate_by_size(results: Results) -> FigureExhibit:
    """The pooled rates against the sample size."""
    rates = results.accuracy.rates
    rates = rates[(rates["function"] == ALL) & (rates["size"] != ALL)]
    few = len(results.trials.methods) <= _MAX_LINES
    rows = len(results.accuracy.choosers)
    figure = new_figure(2.9 if few else 1.1 + rows * max(0.3, 0.08 * rates["size"].nunique()))
    for axes, end in zip(figure.subplots(1, 2, sharey=True), ("best", "worst"), strict=True):
        axes.set_title(f"Finds the {end}")
        series = (_lines if few else _rows)(axes, rates, f"{end}_rate")
        axes.label_outer()
    labels = [figure_label(label) for label in series]
    columns = len(labels) if len(labels) <= 4 else 3
    figure.legend(series.values(), labels, loc="outside upper center", ncols=columns)
    note = "Pooled over functions, with 95% Wilson intervals, beside baselines that use no data."
    return FigureExhibit("rate_by_size", "Accuracy against sample size", note, figure)


def _lines(axes: Axes, rates: pd.DataFrame, column: str) -> dict[str, Any]:
    sizes = rates["size"].unique()
    at = sizes.astype(float)
    methods = [name for name in rates["method"].unique() if name not in _BASELINES]
    series: dict[str, Any] = {}
    for i, (name, rows) in enumerate(rates.groupby("method", sort=False)):
        value, bars = _bars(rows, column, 100)
        if name in methods:
            nudge = 0.02 * np.ptp(at) * (i - (len(methods) - 1) / 2)
            series[name] = axes.errorbar(at + nudge, value, bars, elinewidth=0.9, **_look(i))
        else:
            label, dashes = _BASELINES[name]
            (series[label],) = axes.plot(at, value, dashes, color=MUTED, linewidth=1.1)
    axes.set_xticks(at, [size_label(size) for size in sizes])
    axes.set(ylim=(-2, 102), xlabel="Samples, for n inputs", ylabel="% of trials")
    axes.grid(axis="y")
    return series


def _rows(axes: Axes, rates: pd.DataFrame, column: str) -> dict[str, Any]:
    sizes, names = rates["size"].nunique(), rates["method"].unique()
    series: dict[str, Any] = {}
    for i, (size, rows) in enumerate(rates.groupby("size", sort=False)):
        value, bars = _bars(rows, column, 100)
        at = np.arange(len(names)) + 0.7 * (i - (sizes - 1) / 2) / sizes
        series[size_label(size)] = axes.errorbar(
            value, at, xerr=bars, linestyle="", elinewidth=0.9, markersize=3.5, **_look(i)
        )
    _name_rows(axes, [_BASELINES[name][0] if name in _BASELINES else name for name in names])
    axes.set(xlim=(-2, 102), xlabel="% of trials")
    return series


@styled()
def delivered(results: Results, ratios: pd.DataFrame) -> FigureExhibit:
    """Each model's RMSE over that of the pick: pooled, and on each function."""
    overall = overall_ratios(ratios)
    by_function = ratios[(ratios["size"] == ALL) & (ratios["function"] != ALL)]
    figure = new_figure(1.1 + 0.3 * len(overall))
    axes = figure.subplots()
    axes.axvline(1, color=INK, linewidth=0.8)
    rows = by_function["model"].map({model: row for row, model in enumerate(overall["model"])})
    each = by_function["rmse_ratio"]
    # One function on which a poor model is hundreds of times off must not squeeze the rest.
    edge = max(4, 1.5 * overall[["rmse_ratio", "rmse_ratio_high"]].max(axis=None))
    far = each > edge
    axes.plot(each[~far], rows[~far], "|", color=MUTED, alpha=0.6, ms=9, label="one function")
    if far.any():
        axes.plot([edge] * far.sum(), rows[far], ">", color=MUTED, alpha=0.6, label="off the scale")
    value, bars = _bars(overall, "rmse_ratio", 1)
    pooled = axes.errorbar(
        value, range(len(overall)), xerr=bars, linestyle="", elinewidth=2.2, zorder=3, **_look(0)
    )
    most = overall["trials"].max()
    counted = overall[["model", "trials"]].to_numpy()
    _name_rows(axes, [name if n == most else f"{name} ({n} of {most})" for name, n in counted])
    axes.set_xscale("log")
    left, right = axes.get_xlim()
    axes.xaxis.set(
        major_locator=LogLocator(2, (1, 1.5) if right < 30 * left else (1,), numticks=10),
        major_formatter=FormatStrFormatter("%.3g"),
        minor_locator=NullLocator(),
    )
    pick = figure_label(results.accuracy.anchors[0])
    axes.set_xlabel(f"Test RMSE over that of the pick of {pick}")
    pooled.set_label("all functions")
    figure.legend(loc="outside upper center", ncols=3)
    return FigureExhibit("delivered", "Test error of each model", ratio_note(results), figure)


def _bars(rows: pd.DataFrame, column: str, scale: float) -> tuple[np.ndarray, np.ndarray]:
    value, low, high = scale * rows[[column, f"{column}_low", f"{column}_high"]].to_numpy().T
    return value, np.nan_to_num([value - low, high - value]).clip(min=0)


def _look(index: int) -> dict:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [figure_label(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    for row in range(0, len(names), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=MUTED, alpha=0.07, linewidth=0)
    axes.grid(axis="x")
