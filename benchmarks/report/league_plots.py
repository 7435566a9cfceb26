"""Plots of which model is ahead: ratios, the performance profile, and mean ranks."""

import numpy as np
from matplotlib.axes import Axes

from benchmarks.analysis.league import League
from benchmarks.analysis.signed_ranks import SIGNIFICANCE, cliques
from benchmarks.exhibits import FigureExhibit, counted, figure_label, interval_note, number
from benchmarks.report import marks
from benchmarks.report.model_tables import baseline_name, ratio_note, too_few_cases
from surrokit.presentation.style import INK, MUTED, new_figure, styled

_WIDEST_PROFILE = 1000


def exhibits(league: League) -> list[FigureExhibit]:
    """Draw them, if there are models to compare."""
    if league.overall["mean_rank"].count() < 2:
        return []
    return [_ratios(league), _profile(league), _critical_difference(league)]


@styled()
def _ratios(league: League) -> FigureExhibit:
    overall, order = league.overall, league.order
    figure = new_figure(1.0 + 0.25 * len(overall))
    axes = figure.subplots()
    axes.axvline(1, color=INK, linewidth=0.8)
    rows, each = league.by_function["model"].map(order.index), league.by_function["rmse_ratio"]
    # One function on which a poor model is hundreds of times off must not squeeze the rest.
    edge = max(4, 3 * overall["rmse_ratio"].max())
    far = each > edge
    axes.plot(each[~far], rows[~far], "|", color=MUTED, alpha=0.6, ms=9, label="one function")
    if far.any():
        axes.plot([edge] * far.sum(), rows[far], ">", color=MUTED, alpha=0.6, label="off the scale")
    value, bars = marks.bars_of(overall, "rmse_ratio")
    bars[1] = np.minimum(bars[1], edge - value)
    look = marks.look(0, linestyle="", elinewidth=2.2, zorder=3)
    axes.errorbar(value, range(len(order)), xerr=bars, label="all functions", **look)
    marks.name_rows(axes, order)
    axes.set_xscale("log")
    marks.plain_log_ticks(axes.xaxis)
    baseline = baseline_name(league).replace(
        name := league.study.baseline or league.method, figure_label(name)
    )
    axes.set_xlabel(f"Test RMSE over that of {baseline}")
    figure.legend(loc="outside upper center", ncols=3)
    note = f"{ratio_note(league)} {interval_note(league.study)}"
    return FigureExhibit("league", "Test error of each model", note, figure)


@styled()
def _profile(league: League) -> FigureExhibit:
    """Dolan and Moré (2002), doi:10.1007/s101070100263."""
    figure = new_figure(2.9 + marks.legend_height(league.order))
    axes = figure.subplots()
    profiles = {model: ratios for model, ratios in league.profiles() if len(ratios)}
    largest = max(ratios[np.isfinite(ratios)].max(initial=1) for ratios in profiles.values())
    factors = np.geomspace(1, np.clip(1.1 * largest, 2, _WIDEST_PROFILE), 400)
    series = {}
    for model, ratios in profiles.items():
        place = league.order.index(model)
        share = 100 * np.searchsorted(ratios, factors * (1 + 1e-9)) / len(ratios)
        (series[model],) = axes.plot(
            factors, share, markevery=(7 * place % 50, 50), **marks.line_look(place)
        )
    axes.set(xscale="log", xlim=factors[[0, -1]], ylim=(-2, 102), ylabel="% of trials")
    axes.set_xlabel("Test RMSE is within this factor of the best model's")
    marks.plain_log_ticks(axes.xaxis)
    axes.grid()
    marks.add_legend(figure, series)
    note = (
        "Higher is better. A curve starts at the share of trials in which its model is the best, "
        "or ties for it. A failure is never within any factor."
    )
    return FigureExhibit("performance_profile", "Performance profile", note, figure)


@styled()
def _critical_difference(league: League) -> FigureExhibit:
    ranks = league.overall.set_index("model")["mean_rank"].dropna().sort_values(kind="stable")
    runs, count = cliques(list(ranks.index), league.pairs), len(league.models)
    first_label, half = 0.9 + 0.45 * len(runs), (len(ranks) + 1) // 2
    figure = new_figure(0.65 + 0.2 * (first_label + half))
    axes = figure.subplots()
    margin = 0.04 * (count - 1)
    for place, (model, rank) in enumerate(ranks.items()):
        is_left = place < half
        depth = first_label + (place if is_left else len(ranks) - 1 - place)
        end = 1 - margin if is_left else count + margin
        axes.plot([rank, rank, end], [0, depth, depth], color=MUTED, linewidth=0.8, clip_on=False)
        _name(axes, f"{figure_label(model)} ({number('.1f')(rank)})", end, depth, is_left)
    for line, (first, last) in enumerate(runs):
        joined = ranks.iloc[first : last + 1]
        look = marks.look(0, linewidth=2.2, markersize=4, solid_capstyle="butt")
        axes.plot(joined, [0.55 + 0.45 * line] * len(joined), **look)
    axes.set(xlim=(1 - margin, count + margin), ylim=(first_label + half - 0.5, 0), yticks=[])
    axes.set_xticks(range(1, count + 1, 1 + count // 21))
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.set_xlabel("Mean rank: lower is better")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, count))
    cases = counted(league.pairs["cases"].max(), league.cases[0])
    note = (
        f"A bar joins models of which no two differ at the {SIGNIFICANCE:.0%} level, by Wilcoxon's "
        f"signed-rank test over {cases} with Holm's correction. {too_few_cases(league)}"
    )
    return FigureExhibit("critical_difference", "Critical differences", note.strip(), figure)


def _name(axes: Axes, text: str, x: float, y: float, is_left: bool) -> None:
    offset, side = (-3, "right") if is_left else (3, "left")
    axes.annotate(text, (x, y), (offset, 0), "data", "offset points", ha=side, va="center", size=8)
