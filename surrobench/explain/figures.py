"""The indices as bars, the slices as curves with bands, and the two leading inputs as a map."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from surrobench.explain.effects import Effects
from surrobench.explain.slices import Slices, Surface
from surrogates.space import Input
from surrokit.presentation.style import COLOURS, GRID, INK, new_figure, styled
from surrokit.presentation.text import figure_text

MOST_BARS, MOST_PANELS, MOST_TICKS, MOST_DOTS = 15, 12, 24, 1_000
ROUND = (1, 2, 5, 10)
DECADES = 100  # A positive response that spans this ratio gets a logarithmic scale.


@styled()
def index_figure(effects: Effects) -> Figure:
    """Each input's total index with its interval, and the part of it that is first-order."""
    names = list(effects.total)[:MOST_BARS]
    total, low, high = np.array([astuple(effects.total[name]) for name in names]).T
    figure, places = new_figure(0.9 + 0.24 * len(names)), np.arange(len(names))
    axes = figure.subplots()
    alone = [effects.first[name].value for name in names]
    axes.barh(places, alone, 0.66, color=COLOURS[0], label="alone", zorder=2)
    axes.barh(places, total, 0.66, color=COLOURS[5], label="with other inputs")
    axes.hlines(places, low, high, color=INK, lw=1.2, label="90% interval of the total", zorder=3)
    axes.set_yticks(places, [_short(name, 32) for name in names])
    axes.set(ylim=(len(names) - 0.5, -0.5), xlim=(0, None))
    axes.set_xlabel(f"share of the variance of {_short(effects.subject.name)}")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="x")
    axes.tick_params(axis="y", length=0)
    figure.legend(*_in_order(axes), loc="outside upper center", ncols=3)
    return figure


@styled()
def slice_figure(effects: Effects, through: Mapping[str, Slices]) -> Figure:
    """A panel for each leading input, with a curve for each labelled row, on one scale."""
    subject, along = effects.subject, next(iter(through.values())).along
    names = [name for name in effects.ranked if name in along][:MOST_PANELS]
    rows = -(-len(names) // 4)
    upright = any(_is_crowded(subject.space.levels.get(name, ()), 4) for name in names)
    figure = new_figure(0.4 + 1.75 * rows + 0.25 * (len(through) > 1) + 0.7 * upright)
    panels = figure.subplots(rows, -(-len(names) // rows), sharey=True, squeeze=False).ravel()
    for axes, name in zip(panels, names, strict=False):
        column = subject.space.names.index(name)
        each = subject.space.inputs[column]
        for k, (label, slices) in enumerate(through.items()):
            found, colour, own = slices.along[name], COLOURS[k], slices.row[column]
            if each.kind == "category":
                shift = 0.12 * (k - (len(through) - 1) / 2)
                x, own = np.array([*map(each.levels.index, found.values)]) + shift, own + shift
                axes.vlines(x, found.low, found.high, color=colour, alpha=0.35, lw=4)
                axes.plot(x, found.y, "_", color=colour, ms=10, mew=1.5, label=label)
            else:
                axes.fill_between(
                    found.values, found.low, found.high, color=colour, alpha=0.18, lw=0
                )
                is_stepped = each.kind in ("integer", "listed") and len(found.y) <= MOST_TICKS
                axes.plot(found.values, found.y, ".-" if is_stepped else "-", c=colour, label=label)
            axes.plot(own, slices.y, "o", color=colour, mec="white", ms=6)
        _mark(axes, "x", each, 4)
        axes.grid(axis="y")
    for axes in panels[len(names) :]:
        axes.remove()
    curves = [found for slices in through.values() for found in slices.along.values()]
    if _is_wide(np.concatenate([f.y for f in curves])) and min(f.low.min() for f in curves) > 0:
        panels[0].set_yscale("log")
    figure.supylabel(_label(subject.name, subject.response.unit, 22 * rows))
    if len(through) > 1:
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


@styled()
def surface_figure(effects: Effects, surface: Surface) -> Figure:
    """Contours, or cells where an input has levels, with the runs on top."""
    subject, figure, z = effects.subject, new_figure(4.2), surface.z
    axes, inputs = figure.subplots(), [subject.space.inputs[column] for column in surface.columns]
    colours: Any
    norm = LogNorm() if _is_wide(z) else Normalize()
    if any(each.kind == "category" for each in inputs):
        colours = axes.pcolormesh(surface.x, surface.y, z, norm=norm, shading="nearest")
    else:
        ticks = LogLocator(subs=(1, 2, 5)) if _is_wide(z) else MaxNLocator(16, steps=ROUND)
        colours = axes.contourf(surface.x, surface.y, z, norm=norm, locator=ticks)
    figure.colorbar(colours, label=_label(subject.name, subject.response.unit, 50))
    good, failed = subject.response.good_runs, subject.response.failed_runs
    dot = {"marker": "o", "mfc": "white", "mec": INK, "ms": 4.5 if len(good) < 200 else 3}
    cross = {"marker": "X", "mfc": COLOURS[1], "mec": "white", "ms": 8}
    look: dict[str, Any]
    for runs, label, look in ((good, "runs", dot), (failed, "failed runs", cross)):
        if len(runs):
            x, y = runs[:: len(runs) // MOST_DOTS + 1, surface.columns].T
            axes.plot(x, y, ls="", mew=0.6, label=label, clip_on=False, **look)
    _mark(axes, "x", inputs[0], 8)
    _mark(axes, "y", inputs[1], 8)
    axes.set_facecolor(GRID)
    figure.legend(loc="outside upper left", ncols=2, handletextpad=0)
    return figure


def _in_order(axes: Axes) -> tuple[list, list]:
    handles, labels = axes.get_legend_handles_labels()
    return handles[1:] + handles[:1], labels[1:] + labels[:1]


def _is_wide(values: np.ndarray) -> bool:
    return bool(0 < DECADES * np.nanmin(values) <= np.nanmax(values))


def _is_crowded(labels: Sequence[str], ticks: int) -> bool:
    return len(labels) * max(map(len, labels), default=0) > ticks**2


def _short(text: str, width: int = 40) -> str:
    return figure_text(text if len(text) <= width else f"{text[: width - 1]}…")


def _label(name: str, unit: str, width: int) -> str:
    text = f"{name} ({unit})" if unit and not name.endswith((f"({unit})", f"[{unit}]")) else name
    return "\n".join(map(figure_text, textwrap.wrap(text, width, max_lines=2, placeholder="…")))


def _mark(axes: Axes, which: str, each: Input, ticks: int) -> None:
    """Give an axis the input's name, and ticks that suit its kind."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_label_text(_label(each.name, each.unit, 6 * ticks))
    if each.kind == "category":
        places = range(0, len(each.levels), -(-len(each.levels) // (3 * ticks)))
        labels = [_short(each.levels[place], 14) for place in places]
        axis.set_ticks(places, labels, rotation=90 * (which == "x" and _is_crowded(labels, ticks)))
        axes.set(**{f"{which}lim": (-0.5, len(each.levels) - 0.5)})
    elif each.kind == "log" and each.high > 10 * each.low:
        axes.set(**{f"{which}scale": "log"})
        axis.set_minor_formatter(NullFormatter())
    else:
        is_long = max(abs(each.low), abs(each.high)) >= 1e4 or each.high - each.low < 0.01
        axis.set_major_locator(
            MaxNLocator(ticks + 1 - is_long, steps=ROUND, integer=each.kind == "integer")
        )
