"""Two pictures that explain the methods on five points."""

import numpy as np
from matplotlib.axes import Axes

from benchmarks.exhibits import FigureExhibit
from benchmarks.paper.example import GRID, TRUE_CURVE, X, Y, fits, longest_move
from surrokit.presentation.style import COLOURS, INK, MUTED, new_figure, styled

_MOVED_MODEL = "rbf-tps"


@styled()
def misleading_ranking() -> FigureExhibit:
    """The four models on five points, with their true and their estimated ranks."""
    models = fits()
    by_r2 = sorted(models, key=lambda fit: -fit.r2)
    by_loo = sorted(models, key=lambda fit: fit.loo)
    by_moa = sorted(models, key=lambda fit: fit.moa)
    r2, loo, moa = ([fit.name for fit in order] for order in (by_r2, by_loo, by_moa))
    figure = new_figure(2.8)
    for axes, fit, colour in zip(figure.subplots(1, 4, sharey=True), models, COLOURS, strict=False):
        axes.plot(GRID, TRUE_CURVE, color=MUTED, linewidth=0.9, label="true function")
        axes.plot(GRID, fit.curve, color=colour)
        axes.plot(X, Y, "o", color=INK, label="samples, chosen to show that LOO-CV can mislead")
        axes.set(title=fit.name, xlabel="x", xticks=[0, 0.5, 1], ylim=(-9, 26))
        lines = [
            f"R² {fit.r2:.2f}, rank {r2.index(fit.name) + 1}",
            f"LOO {fit.loo:.3g}, rank {loo.index(fit.name) + 1}",
            f"MOA {fit.moa:.2g}, rank {moa.index(fit.name) + 1}",
        ]
        axes.text(0.04, 0.98, "\n".join(lines), size=8, va="top", transform=axes.transAxes)
    figure.axes[0].set_ylabel("y")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    note = (
        "These five points on Forrester's function were chosen to show that LOO-CV can mislead; "
        f"they say nothing of either method in general. The best model is {r2[0]}, which LOO-CV "
        f"ranks {loo.index(r2[0]) + 1} of 4. LOO-CV picks {loo[0]} and MOA-CV {moa[0]}."
    )
    return FigureExhibit("loo_misleads", "A chosen example in which LOO-CV misleads", note, figure)


@styled()
def moved_point() -> FigureExhibit:
    """One row left out, beside the same row moved."""
    move = longest_move(_MOVED_MODEL)
    x, y = X[move.row, 0], Y[move.row]
    figure = new_figure(3.0)
    left, right = figure.subplots(1, 2, sharey=True)
    panels = [
        (left, move.left_out, "LOO-CV leaves the point out"),
        (right, move.moved, "MOA-CV moves it along the fit"),
    ]
    for axes, refit, title in panels:
        axes.plot(GRID, move.full_curve, color=MUTED, linewidth=0.9, label="fit to all")
        axes.plot(GRID, refit.curve, color=COLOURS[0], label="refit")
        axes.plot(X, Y, "o", color=INK)
        axes.plot([x, x], [y, refit.prediction], color=COLOURS[1], linewidth=2.2, label="error")
        axes.plot(x, y, "o", color=INK, markerfacecolor="white", label="validation point")
        axes.set(title=f"{title}: error {abs(y - refit.prediction):.2g}", xlabel="x")
    left.set_ylabel("y")
    right.plot(*move.to, "D", color=COLOURS[2], label="moved to")
    _rug(right, move.draws)
    figure.legend(*right.get_legend_handles_labels(), loc="outside upper center", ncols=6)
    note = (
        f"Under our reconstruction, for {_MOVED_MODEL} on the same five points. The point that "
        "MOA-CV's draw moves furthest is shown. It takes its new response from the fit to all "
        "points, so the true function is never called and the error is no prediction error."
    )
    return FigureExhibit("moa_move", "How MOA-CV moves a point", note, figure)


def _rug(axes: Axes, places: np.ndarray) -> None:
    along_foot = axes.get_xaxis_transform()
    heights = [0.03] * len(places)
    axes.plot(
        places,
        heights,
        "|",
        color=COLOURS[2],
        markersize=7,
        transform=along_foot,
        label="other draws",
    )
