"""What the plots share: the look of a series, error bars, and axes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from benchmarks.engine.study import Study
from benchmarks.exhibits import figure_label
from surrokit.presentation.style import COLOURS, MARKERS, MUTED, WIDTH

_DASHES = ("-", "--", ":", "-.")
LEGEND_ROW = 0.19  # inches


def look(index: int, **more: Any) -> dict[str, Any]:
    """Return the colour and marker of a series. No two of the first 56 share both."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)], **more}


def line_look(index: int) -> dict[str, Any]:
    """Return `look`, with dashes that change each time that the colours run out."""
    dashes = _DASHES[index // len(COLOURS) % len(_DASHES)]
    return look(index, linestyle=dashes, linewidth=1.2, markersize=4)


def bars_of(rows: pd.DataFrame, column: str, scale: float = 1) -> tuple[np.ndarray, np.ndarray]:
    """Return a column's values and the lengths of their error bars."""
    value, low, high = scale * rows[[column, f"{column}_low", f"{column}_high"]].to_numpy().T
    return value, np.nan_to_num([value - low, high - value]).clip(min=0)


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Label and stripe the rows 0, 1, ... from the top."""
    axes.set_yticks(range(len(names)), [figure_label(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    for row in range(0, len(names), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=MUTED, alpha=0.07, linewidth=0)
    axes.grid(axis="x")


def plain_log_ticks(axis: Axis) -> None:
    """Label a logarithmic axis, once its limits are known, with plain numbers."""
    low, high = sorted(axis.get_view_interval())
    subs = (1, 2, 5) if high < 200 * low else (1,)
    axis.set_major_locator(MaxNLocator(4) if high < 6 * low else LogLocator(subs=subs, numticks=9))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def size_axis(study: Study) -> str:
    """Return the title of an axis of sizes."""
    return "Training rows, for n inputs" if study.per_input else "Training rows"


def legend_columns(labels: Sequence[str]) -> int:
    """Return how many of these labels fit side by side."""
    widest = 0.65 + 0.062 * max(len(figure_label(label)) for label in labels)
    rows = -(-len(labels) // max(1, int(WIDTH / widest)))
    return -(-len(labels) // rows)


def legend_height(labels: Sequence[str]) -> float:
    """Return the inches that `add_legend` takes."""
    return LEGEND_ROW * -(-len(labels) // legend_columns(labels))


def add_legend(figure: Figure, series: Mapping[str, Any]) -> None:
    """Put the labels of the series above the figure."""
    labels, columns = [figure_label(label) for label in series], legend_columns(list(series))
    figure.legend(
        series.values(),
        labels,
        loc="outside upper center",
        ncols=columns,
        handlelength=2.6,
        fontsize=8,
    )
