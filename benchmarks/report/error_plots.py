"""Plots of the models' errors against rows and time, and of their intervals' coverage."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from benchmarks.analysis.league import League
from benchmarks.analysis.trials import setting_words
from benchmarks.exhibits import FigureExhibit, figure_label, interval_note
from benchmarks.report import marks
from benchmarks.report.model_tables import NRMSE_NOTE
from surrokit.presentation.style import INK, WIDTH, new_figure, styled

_PANELS_A_FIGURE, _MOST_PANELS = 16, 48
_MODELS_WITH_BANDS = 5  # more would hide each other


def exhibits(league: League) -> list[FigureExhibit]:
    """Draw those that make sense for the study."""
    cells, found = league.trials.cells, []
    if cells["size"].nunique() > 1:
        found.append(_by_rows(league))
        if cells["function"].nunique() > 1 and cells["problem"].nunique() <= _MOST_PANELS:
            names = cells.sort_values(["design", "noise"], kind="stable")["problem"].unique()
            parts = np.array_split(np.asarray(names), -(-len(names) // _PANELS_A_FIGURE))
            found += [_by_rows_and_function(league, list(p), n) for n, p in enumerate(parts, 1)]
    if len(league.models) > 1:
        found.append(_by_time(league))
    if len(league.calibration):
        found.append(_calibration(league))
    return found


def _panels(
    titles: list[str], models: list[str], sharey: bool = False
) -> tuple[Figure, list[Axes]]:
    rows = -(-len(titles) // (3 if len(titles) <= 9 else 4))
    columns = -(-len(titles) // rows)
    height = 0.45 + rows * (2.5 if rows == 1 else 1.9) + marks.legend_height(models)
    figure = new_figure(height, WIDTH)
    panels = list(figure.subplots(rows, columns, squeeze=False, sharey=sharey).ravel())
    for spare in panels[len(titles) :]:
        spare.remove()
    for axes, title in zip(panels, titles, strict=False):
        lines = title.split(", ", 1) if columns > 2 else [title]
        axes.set_title("\n".join(map(figure_label, lines)), size=9 if columns < 4 else 8)
        axes.grid()
    return figure, panels[: len(titles)]


def _curves(
    axes: Axes, league: League, rows: pd.DataFrame, x: str, columns: list[str]
) -> dict[str, Any]:
    """Draw each model's line and band on logarithmic axes. `columns` are value, low and high."""
    series = {}
    for place, model in enumerate(league.order):
        own, look = rows[rows["model"] == model].sort_values(x), marks.line_look(place)
        value, low, high = own[columns].clip(lower=league.study.tolerance).to_numpy().T
        (series[model],) = axes.plot(own[x], value, zorder=3 - place / 100, **look)
        if len(league.models) <= _MODELS_WITH_BANDS:
            axes.fill_between(own[x], low, high, color=look["color"], alpha=0.13, linewidth=0)
    axes.set_xscale("log")
    axes.xaxis.set_minor_locator(NullLocator())
    unit = "n" * (x == "size" and league.study.per_input)
    ticks = np.unique(rows[x])
    ticks = ticks[:: 1 + len(ticks) // 8]
    axes.set_xticks(ticks, [f"{tick:,.0f}{unit}" for tick in ticks])
    if np.isfinite(rows[columns[0]]).any():
        axes.set_yscale("log")
    return series


def _finish(figure: Figure, series: dict[str, Any], x_title: str, y_title: str) -> None:
    for axes in figure.axes:
        if axes.get_yscale() == "log":
            marks.plain_log_ticks(axes.yaxis)
    figure.supxlabel(x_title)
    figure.supylabel(y_title)
    marks.add_legend(figure, series)


@styled()
def _by_rows(league: League) -> FigureExhibit:
    study = league.study
    groups = league.by_setting.groupby(["design", "noise"], sort=False)
    titles = [
        ", ".join(setting_words(study, *key) or key[:1] * (len(groups) > 1)) for key, _ in groups
    ]
    figure, panels = _panels(titles, league.order, sharey=True)
    for axes, (_, rows) in zip(panels, groups, strict=True):
        series = _curves(axes, league, rows, "size", ["nrmse", "nrmse_low", "nrmse_high"])
    _finish(figure, series, marks.size_axis(study), "NRMSE")
    note = f"Geometric means, of errors taken no lower than {study.tolerance:g}. {NRMSE_NOTE}"
    if len(league.models) <= _MODELS_WITH_BANDS:
        note += f" {interval_note(study)}"
    return FigureExhibit("error_by_rows", "Error against training rows", note, figure)


@styled()
def _by_rows_and_function(league: League, problems: list[str], part: int) -> FigureExhibit:
    groups = league.by_cell.groupby("problem", sort=False)
    figure, panels = _panels(problems, league.order)
    columns = ["median_nrmse", "lower_quartile", "upper_quartile"]
    for axes, problem in zip(panels, problems, strict=True):
        series = _curves(axes, league, groups.get_group(problem), "rows", columns)
    _finish(figure, series, "Training rows", "NRMSE")
    bands = " Bands span the quartiles." * (len(league.models) <= _MODELS_WITH_BANDS)
    note = f"Medians over trials, drawn no lower than {league.study.tolerance:g}.{bands}"
    title = "Error against training rows, by function" + ", continued" * (part > 1)
    return FigureExhibit(f"error_by_rows_and_function_{part}", title, note, figure)


@styled()
def _by_time(league: League) -> FigureExhibit:
    overall = league.overall
    has_cpu = league.has_cpu_times
    seconds = overall["cpu_seconds" if has_cpu else "fit_seconds"].clip(lower=1e-6)
    figure = new_figure(2.9 + marks.legend_height(league.order))
    axes = figure.subplots()
    value, bars = marks.bars_of(overall, "nrmse")
    series = {}
    for place, model in enumerate(league.order):
        look = marks.look(place, linestyle="", markersize=6)
        axes.errorbar(seconds[place], value[place], bars[:, [place]], alpha=0.35, lw=0.9, **look)
        (series[model],) = axes.plot(seconds[place], value[place], zorder=3, **look)
    complete = overall.assign(seconds=seconds).query("declined == 0").sort_values("seconds")
    front = complete["seconds"], complete["nrmse"].cummin()
    axes.step(*front, where="post", color=INK, linewidth=0.6, linestyle=":")
    axes.set(xscale="log", yscale="log", ylabel="NRMSE")
    axes.set_xlabel(
        f"Mean {'processor seconds to fit and predict' if has_cpu else 'seconds to fit'}"
    )
    marks.plain_log_ticks(axes.xaxis)
    marks.plain_log_ticks(axes.yaxis)
    axes.grid()
    marks.add_legend(figure, series)
    note = (
        "Lower left is better. The dotted line is the least error to be had in each time. NRMSE "
        f"is a geometric mean over all trials. {interval_note(league.study)}"
    )
    return FigureExhibit("error_by_time", "Error against time", note, figure)


@styled()
def _calibration(league: League) -> FigureExhibit:
    groups = league.calibration.groupby("noise")
    models = [model for model in league.order if model in set(league.calibration["model"])]
    titles = [(f"noise {n:g}" if n else "no noise") * (len(groups) > 1) for n, _ in groups]
    figure, panels = _panels(titles, models, sharey=True)
    series: dict[str, Any] = dict.fromkeys(models)
    for axes, (_, rows) in zip(panels, groups, strict=True):
        axes.plot([0, 100], [0, 100], color=INK, linewidth=0.7)
        for model, own in rows.groupby("model", observed=True):
            look = marks.line_look(league.order.index(model))
            (series[model],) = axes.plot(100 * own["level"], 100 * own["coverage"], **look)
        axes.set(xlim=(0, 102), ylim=(0, 102))
    _finish(figure, series, "Level of the interval, %", "Test points inside, %")
    note = (
        "A model below the diagonal is too sure of itself. Means over trials. Each level's "
        "interval is scaled from the model's 90% one, as for a normal law."
    )
    if any(league.study.noise):
        note += " Test points carry no noise, so intervals that allow for it lie above."
    return FigureExhibit("calibration", "Calibration of the intervals", note, figure)
