"""The winner's held-out predictions, drawn."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from surrobench.selection.plan import is_wide
from surrobench.selection.records import Ranking, TestResult
from surrokit.presentation.style import COLOURS, MUTED, new_figure, styled
from surrokit.presentation.text import figure_text

LABELLED_ROWS = 3


@styled()
def held_out_figure(ranking: Ranking) -> Figure:
    """Predicted against actual values, and residuals against predictions."""
    plan, residuals = ranking.plan, ranking.residuals
    actual, predicted = plan.sample.y, plan.sample.y - residuals
    figure = new_figure(3.3)
    left, right = figure.subplots(1, 2)
    _dots(left, actual, predicted, COLOURS[0])
    _dots(right, predicted, residuals, COLOURS[0])
    _frame(left, right, plan.target, actual, predicted)
    for row in ranking.worst_rows[:LABELLED_ROWS]:
        point = (predicted[row], residuals[row])
        right.annotate(str(plan.lines[row]), point, (4, 2), textcoords="offset points", size=7.5)
    return figure


@styled()
def test_figure(target: str, test: TestResult) -> Figure:
    """The same for the test runs, with those outside the training range set apart."""
    figure = new_figure(3.3)
    left, right = figure.subplots(1, 2)
    kinds = {"outside the range": test.outside, "within the range": ~test.outside}
    for colour, (label, rows) in zip(COLOURS[1::-1], kinds.items(), strict=True):
        if rows.any():
            _dots(left, test.actual[rows], test.predicted[rows], colour, label)
            _dots(right, test.predicted[rows], (test.actual - test.predicted)[rows], colour)
    left.legend(loc="upper left", handletextpad=0)
    _frame(left, right, target, test.actual, test.predicted)
    return figure


def _dots(axes: Axes, x: np.ndarray, y: np.ndarray, colour: str, label: str | None = None) -> None:
    size, alpha = (4.5, 0.8) if len(x) <= 200 else (3, 0.5)
    axes.plot(x, y, "o", color=colour, ms=size, alpha=alpha, mew=0, label=label)


def _frame(left: Axes, right: Axes, target: str, actual: np.ndarray, predicted: np.ndarray) -> None:
    if is_wide(actual) and np.nanmin(predicted) > 0:
        left.set(xscale="log", yscale="log")
        right.set(xscale="log")
    ends = [np.nanmin([actual, predicted]), np.nanmax([actual, predicted])]
    left.plot(ends, ends, color=MUTED, linewidth=0.8, zorder=1)
    right.axhline(0, color=MUTED, linewidth=0.8, zorder=1)
    name = figure_text(textwrap.fill(target, 36, max_lines=1, placeholder="…"))
    left.set(xlabel=f"actual {name}", ylabel="predicted", title="Predicted against actual")
    right.set(xlabel=f"predicted {name}", ylabel="actual minus predicted", title="Residuals")
