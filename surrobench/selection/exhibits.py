"""A ranking's tables, for the terminal and the page alike."""

from collections.abc import Callable

import numpy as np

from benchmarks.presentation.table import Cell, Table
from surrobench.selection import defaults
from surrobench.selection.records import Candidate, Ranking
from surrobench.selection.wording import amount, describe_folds, percent, share

WORST_ROWS = 8
MOST_INPUTS_SHOWN = 12


def ranking_table(ranking: Ranking) -> Table:
    """The candidates in order, then the mean."""
    plan = ranking.plan
    loss = plan.methods.held_out.method.loss
    columns: dict[str, Callable[[Candidate], str]] = {
        "RMSE": lambda each: amount(each.rmse),
        "Q²": lambda each: share(each.q2),
    }
    mean = [amount(plan.baseline.rmse), share(plan.baseline.q2)]
    if loss != "squared":
        written = percent if loss == "relative" else amount
        columns[f"mean {loss} error"] = lambda each: written(each.held_out.score)
        mean.append(written(plan.baseline.score))
    if defaults.is_wide(plan.sample.y):
        columns["median relative error"] = lambda each: percent(each.median_relative_error or 0)
    if ranker := plan.methods.ranker:
        columns[f"{ranker.name} score"] = lambda each: amount(each.score)
    if any(each.probability_best is not None for each in ranking.candidates):
        columns["probability best"] = lambda each: f"{each.probability_best:.0%}"

    rows = [
        [
            Cell(text, bold=each is ranking.winner)
            for text in (each.name, each.standing, *(cell(each) for cell in columns.values()))
        ]
        for each in ranking.candidates
    ]
    mean += [""] * (len(columns) - len(mean))
    rows.append([Cell(text, italic=True) for text in ("mean", "baseline", *mean)])
    title = f"{plan.target}: {len(plan.sample.y):,} rows, {describe_folds(plan)}"
    return Table(title, ["model", "standing", *columns], rows, labels=2)


def worst_rows(ranking: Ranking) -> np.ndarray:
    """The rows of the sample with the largest held-out losses, worst first."""
    assert ranking.winner is not None
    losses = ranking.winner.held_out.losses
    return np.argsort(-losses, kind="stable")[: min(WORST_ROWS, np.isfinite(losses).sum())]


def worst_table(ranking: Ranking) -> Table:
    """The worst-predicted runs, with their place in the user's table."""
    plan, residuals = ranking.plan, ranking.residuals
    inputs = plan.runs.inputs if len(plan.runs.inputs) <= MOST_INPUTS_SHOWN else ()
    y, X, lines = plan.sample.y, ranking.fitted.good_runs, plan.lines
    rows = [
        [
            str(lines[row]),
            *(f"{value:.6g}" for value in (y[row], y[row] - residuals[row])),
            amount(residuals[row]),
            *(f"{value:.6g}" for value in X[row, : len(inputs)]),
        ]
        for row in worst_rows(ranking)
    ]
    return Table(
        "Worst-predicted rows",
        [plan.options.row_word, "actual", "predicted", "residual", *inputs],
        rows,
        "Check these runs for errors. If they are sound, more runs near them should help most.",
    )
