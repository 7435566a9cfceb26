"""Tables about the models themselves: their test errors and their failures."""

import pandas as pd

from benchmarks.analysis import Results
from benchmarks.analysis.delivered import RATIO_FLOOR, overall_ratios
from benchmarks.analysis.trials import ALL
from benchmarks.exhibits import (
    FINE_PERCENT,
    RATIO,
    SIGNIFICANT,
    TableExhibit,
    interval_of,
    number,
    with_interval,
)
from surrokit.presentation.table import Cell, TextTable

_R2 = number("z.3f")
_SHOWN_FAILURES = 12
_MODELS_WITH_INTERVALS = 4  # with more columns, a table by function has no room for them


def ratio_note(results: Results) -> str:
    """Say what an RMSE ratio is."""
    return (
        f"Test RMSE over that of the candidate that {results.accuracy.anchors[0]} picks, so lower "
        f"is better: the geometric mean of ratios floored at {RATIO_FLOOR}, with paired 95% "
        "intervals."
    )


def delivered(results: Results, ratios: pd.DataFrame) -> TableExhibit:
    """Every model against the pick, over all pooled functions."""
    data = overall_ratios(ratios)
    rows = [
        [
            row["model"],
            with_interval(interval_of(row, "rmse_ratio"), RATIO, bold=place == 0),
            Cell(RATIO(row["worst_ratio"]), row["worst_function"] if row["trials"] else ""),
            _R2(row["median_r2"]),
            FINE_PERCENT(row["coverage"]),
            SIGNIFICANT(row["fit_seconds"]),
            f"{row['trials']:,}",
        ]
        for place, row in data.iterrows()
    ]
    table = TextTable(
        f"Each model against the pick of {results.accuracy.anchors[0]}",
        ["Model", "RMSE ratio", "Worst function", "Median R²", "Coverage, %", "Fit, s", "Trials"],
        rows,
        f"{ratio_note(results)} Coverage is that of 90% intervals on the test set. "
        "A model's failed trials are left out of its row, and put it below those with more trials.",
    )
    return TableExhibit("delivered", table, data)


def delivered_by_function(results: Results, ratios: pd.DataFrame) -> TableExhibit:
    """The delivered models, or else the candidates, against the pick on each function."""
    models = results.delivered or results.trials.surrogates
    shown = ratios[(ratios["size"] == ALL) & ratios["model"].isin(models)]
    roomy = len(models) <= _MODELS_WITH_INTERVALS
    rows = []
    for function, block in shown.groupby("function", sort=False):
        cells = [
            with_interval(
                interval_of(row, "rmse_ratio"), RATIO, row["rmse_ratio"] == block.rmse_ratio.min()
            )
            for _, row in block.iterrows()
        ]
        rows.append([function, *(c if roomy else Cell(c.text, bold=c.bold) for c in cells)])
    table = TextTable(
        "RMSE ratio by function",
        ["Function", *models],
        rows,
        "The lowest is in bold. delivered_by_function.csv has every model and size, with "
        "intervals, R² and coverage.",
    )
    return TableExhibit("delivered_by_function", table, ratios)


def failures(results: Results) -> TableExhibit:
    """What failed, how often and why."""
    data = results.failures
    rows = [
        [surrogate, step, reason, first, f"{count:,}"]
        for surrogate, step, reason, count, first in data.head(_SHOWN_FAILURES).to_numpy()
    ]
    note = (
        "A candidate that fails to fit is left out of its trial. One that only a method fails to "
        "score ranks last for that method. Reasons that differ only in their numbers share a row."
    )
    if len(data) > _SHOWN_FAILURES:
        note += f" failures.csv has {len(data) - _SHOWN_FAILURES:,} more rows."
    header = ["Surrogate", "Step", "Reason", "First on", "Times"]
    table = TextTable("What failed, why and how often", header, rows, note, labels=4)
    return TableExhibit("failures", table, data)
