"""Heat maps with a row for each function: of rates, and of averaged scores."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from benchmarks.analysis import Results
from benchmarks.analysis.accuracy import TRUTH
from benchmarks.analysis.trials import ALL
from benchmarks.exhibits import (
    RATIO,
    FigureExhibit,
    Format,
    figure_label,
    in_paper,
    number,
    size_label,
)
from surrokit.presentation.style import COLOURS, INK, WIDTH, new_figure, styled

_MAX_NUMBERS = 160  # more would be too small to read, and slow to draw
_MAX_COLUMNS = 9  # of methods by sizes; beyond it the sizes are pooled
_PAPER_FIGURES = {5: "figure 4", 8: "figure 5", 10: "figure 6"}


@styled()
def accuracy(results: Results) -> FigureExhibit:
    """Both rates for each function and method, and for each size if there is room."""
    rates, methods = results.accuracy.rates, results.trials.methods
    cells = results.trials.cells.iloc[results.accuracy.pooled_cells]
    functions = list(cells["problem"].unique())
    sizes = [f"{size:g}" for size in sorted(cells["size"].unique())]
    by_size = len(sizes) > 1 and len(sizes) * len(methods) <= _MAX_COLUMNS
    columns = [(method, size) for method in methods for size in (sizes if by_size else [ALL])]
    panels = {}
    for end in ("best", "worst"):
        grid = rates.pivot(index="function", columns=["method", "size"], values=f"{end}_rate")
        grid = grid.reindex(index=[*functions, ALL][: len(functions) + (len(functions) > 1)])
        grid = grid.reindex(columns=columns)
        grid.columns = [
            f"{m} {size_label(s, results.run.study)}" if by_size else m for m, s in columns
        ]
        panels[f"Finds the {end}"] = 100 * grid
    figure = _heat_maps(panels, "Blues", 100, number(".0f"), "% of trials")
    if by_size:
        for axes in figure.axes[:2]:
            for edge in range(len(sizes), len(columns), len(sizes)):
                axes.axvline(edge, color="white", linewidth=4)
    note = "Darker is better." + ("" if by_size or len(sizes) == 1 else " Sizes are pooled.")
    return FigureExhibit("accuracy_heat_map", "Accuracy by function", note, figure)


@styled()
def ranks(results: Results) -> list[FigureExhibit]:
    """The averaged test R² and the scores of up to three methods, scaled, at up to three sizes."""
    averages = results.averages[results.averages["pooled"]]
    methods = results.trials.methods
    criteria = [TRUTH, *(methods if len(methods) <= 3 else results.accuracy.anchors)]
    sizes = sorted(averages["size"].unique())
    exhibits = []
    for size in sorted({sizes[0], sizes[len(sizes) // 2], sizes[-1]}):
        rows = averages[averages["size"] == size]
        panels = {name: _grid(rows, name, "normalised") for name in criteria}
        figure = _heat_maps(panels, "Blues_r", 1, RATIO, "0 best, 1 worst")
        for axes, name in zip(figure.axes, criteria, strict=False):
            _outline(axes, _grid(rows, name, "best").to_numpy(dtype=bool))
        title = (
            f"Averaged scores, scaled from best to worst, at {size_label(size, results.run.study)}"
        )
        paper = results.run.study.claims and size in _PAPER_FIGURES
        exhibits.append(
            FigureExhibit(
                f"ranks_{size_label(size, results.run.study).replace(' ', '_')}",
                in_paper(title, _PAPER_FIGURES.get(size, ""), paper),
                "Test R² and each score, averaged over designs and then scaled from 0 for the "
                "best model, which is outlined, to 1 for the worst. A good method's panel looks "
                "like the first.",
                figure,
            )
        )
    return exhibits


def _grid(rows: pd.DataFrame, criterion: str, column: str) -> pd.DataFrame:
    rows = rows[rows["criterion"] == criterion]
    grid = rows.pivot(index="function", columns="surrogate", values=column)
    return grid.loc[rows["function"].unique(), rows["surrogate"].unique()]


def _heat_maps(
    panels: dict[str, pd.DataFrame],
    colours: str,
    top: float,
    write: Format,
    unit: str,
) -> Figure:
    first = next(iter(panels.values()))
    rows, columns = first.shape
    numbered = first.size * len(panels) <= _MAX_NUMBERS and columns * len(panels) <= 18
    left, below = (max(len(figure_label(name)) for name in names) for names in first.axes)
    height = 0.65 + 0.055 * below + rows * (0.3 if rows <= 10 else 0.17)
    width = min(WIDTH, 1.4 + 0.07 * left + len(panels) * max(1.2, 0.6 * columns))
    figure = new_figure(max(height, 1.6), width)
    row_of_axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, grid) in zip(row_of_axes, panels.items(), strict=True):
        values = grid.to_numpy(dtype=float)
        mesh = axes.pcolormesh(
            values, cmap=colours, vmin=0, vmax=top, edgecolors="white", linewidth=0.5
        )
        axes.set(title=figure_label(title), ylim=(rows, 0), frame_on=False, yticks=[])
        axes.set_xticks(np.arange(columns) + 0.5, [figure_label(name) for name in grid.columns])
        axes.tick_params(length=0)
        upright = columns * len(panels) > 18 or below > 18
        for label in axes.get_xticklabels():
            label.set(rotation=90 if upright else 40, rotation_mode="anchor", ha="right")
            label.set(va="center" if upright else "top")
        for y, x in np.argwhere(np.isnan(values) | numbered):
            dark = np.isfinite(values[y, x]) and sum(mesh.to_rgba(values[y, x])[:3]) < 1.65
            ink = "white" if dark else INK
            text = write(values[y, x])
            axes.text(x + 0.5, y + 0.5, text, color=ink, size=7.5, ha="center", va="center")
    row_of_axes[0].set_yticks(np.arange(rows) + 0.5, [figure_label(name) for name in first.index])
    bar = figure.colorbar(mesh, ax=row_of_axes, label=unit, pad=0.02, shrink=min(1, 2 / height))
    bar.ax.set_frame_on(False)
    return figure


def _outline(axes: Axes, marked: np.ndarray) -> None:
    for y, x in np.argwhere(marked):
        corner = (x + 0.04, y + 0.05)
        axes.add_artist(Rectangle(corner, 0.92, 0.9, fill=False, color=COLOURS[4], linewidth=1.6))
