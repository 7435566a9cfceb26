"""Tables of how well the methods choose, trial by trial."""

import pandas as pd

from benchmarks.analysis import Results
from benchmarks.analysis.accuracy import TRUTH
from benchmarks.analysis.intervals import MIN_DESIGNS
from benchmarks.analysis.trials import ALL
from benchmarks.exhibits import (
    FINE_PERCENT,
    PERCENT,
    POINTS,
    RATIO,
    SIGNIFICANT,
    Format,
    TableExhibit,
    baseline_note,
    in_paper,
    interval_note,
    interval_of,
    size_label,
    with_interval,
)
from surrokit.presentation.table import Cell, TextTable

_OVERALL = ("Best found, %", "Worst found, %", "Selection loss, %")
_DIFFERENCES: dict[str, tuple[str, Format, float]] = {  # heading, format, value if equal
    "best_difference": ("Best found", POINTS, 0),
    "worst_difference": ("Worst found", POINTS, 0),
    "loss_ratio": ("Loss ratio", RATIO, 1),
    "loss_difference": ("Loss difference", POINTS, 0),
}


def rates(results: Results, end: str, max_rows: int = 80) -> TableExhibit:
    """How often the "best" or "worst" is found. Past `max_rows`, only pooled rows are shown."""
    accuracy, column = results.accuracy, f"{end}_rate"
    methods = accuracy.trials.methods
    functions = accuracy.trials.cells["problem"].iloc[accuracy.pooled_cells].unique()
    data = accuracy.rates.loc[
        accuracy.rates["function"].isin([*functions, ALL]),
        ["function", "size", "method", "trials", column, f"{column}_low", f"{column}_high"],
    ].reset_index(drop=True)
    sizes = list(data.loc[data["function"] == ALL, "size"].unique())
    sizes = sizes if len(sizes) > 2 else sizes[:1]
    by_function = len(functions) > 1 and len(functions) * len(methods) <= max_rows
    rows: list[list[Cell | str]] = []
    for function in [*(functions if by_function else []), ALL]:
        block = data[data["function"] == function].set_index(["size", "method"])
        for name in accuracy.choosers if function == ALL else methods:
            label = function if name == methods[0] else ""
            rows.append([label, name, *(_rate(block, s, name, column, methods) for s in sizes)])
    title = f"How often the {end} model is found, %"
    note = f"The leading method is in bold. {interval_note(results.run.study)} "
    note += baseline_note(data.method)
    if len(functions) > 1 and not by_function:
        note += " accuracy.csv has each function."
    table = TextTable(
        in_paper(title, "table 6" if end == "best" else "table 7", results.run.study.claims),
        ["Function", "Method", *(size_label(size, results.run.study) for size in sizes)],
        rows,
        note,
        labels=2,
    )
    return TableExhibit(f"{end}_rates", table, data)


def _rate(block: pd.DataFrame, size: str, name: str, column: str, methods: tuple[str, ...]) -> Cell:
    if (size, name) not in block.index:
        return Cell("")
    rivals = block[column].loc[size].loc[list(methods)]
    leads = name in methods and rivals.min() < rivals[name] == rivals.max()
    return with_interval(interval_of(block.loc[size, name], column), PERCENT, leads)


def measures(results: Results) -> TableExhibit:
    """The pooled rates beside what a wrong pick costs, and what each method costs to run."""
    data = results.accuracy.overall
    is_paid = data["extra_runs"].any()
    rows: list[list[Cell | str]] = [
        [
            row["method"],
            *_overall_cells(row),
            SIGNIFICANT(row["r2_lost"]),
            RATIO(row["rank_correlation"]),
            SIGNIFICANT(row["seconds"]),
            *[SIGNIFICANT(row["extra_runs"])] * int(is_paid),
        ]
        for _, row in data.iterrows()
    ]
    table = TextTable(
        "What each method's pick costs",
        ["Method", *_OVERALL, "R² lost", "Rank corr.", "Time, s", *["Extra runs"] * int(is_paid)],
        rows,
        "Selection loss is the RMSE gained by using the pick in place of the best model, as a "
        "geometric mean. R² lost, Spearman's correlation with the true ranking and the time to "
        "score all candidates are means over trials."
        + " Extra runs are a method's calls of the true function, a trial."
        * int(is_paid),
    )
    return TableExhibit("measures", table, data)


def _overall_cells(row: pd.Series) -> list[Cell | str]:
    return [
        with_interval(interval_of(row, "best_rate"), PERCENT),
        with_interval(interval_of(row, "worst_rate"), PERCENT),
        with_interval(interval_of(row, "selection_loss"), FINE_PERCENT),
    ]


def differences(results: Results, by_size: bool = True) -> TableExhibit:
    """Each method and baseline against the anchors; `by_size` too, if there are few methods."""
    data, methods = results.accuracy.differences, results.trials.methods
    by_size &= len(methods) <= 3 and data["size"].nunique() > 2
    shown = data[(data["size"] == ALL) | (by_size & data["method"].isin(methods))]
    rows: list[list[Cell | str]] = [
        [
            f"{row['method']} vs {row['against']}"
            + ("" if row["size"] == ALL else f", {size_label(row['size'], results.run.study)}"),
            *_difference_cells(results, row),
        ]
        for _, pair in shown.groupby(["against", "method"], sort=False)
        for _, row in pair.iterrows()
    ]
    header = ["Comparison", *(heading for heading, _, _ in _DIFFERENCES.values())]
    table = TextTable("Paired differences between methods", header, rows, _difference_note(results))
    return TableExhibit("differences", table, data)


def _difference_note(results: Results) -> str:
    return (
        "Differences are in percentage points, paired by trial. "
        f"{interval_note(results.run.study)} "
        f"Bold: the interval excludes equality, with {MIN_DESIGNS} or more designs or functions."
    )


def _difference_cells(results: Results, row: pd.Series) -> list[Cell]:
    cells = []
    for column, (_, write, equal) in _DIFFERENCES.items():
        interval = interval_of(row, column)
        clear = results.accuracy.has_enough_designs and interval.excludes(equal)
        cells.append(with_interval(interval, write, clear))
    return cells


def picks(results: Results) -> TableExhibit:
    """Which candidates each method favours, beside those that deserve it."""
    data = results.accuracy.picks
    rows = [
        [
            Cell(criterion, bold=criterion == TRUTH),
            *(
                Cell(PERCENT(row.ranked_first), f"({PERCENT(row.ranked_last)})")
                for row in block.itertuples()
            ),
        ]
        for criterion, block in data.groupby("criterion", sort=False)
    ]
    table = TextTable(
        "How often each candidate is ranked first (and last), %",
        ["Ranked by", *results.lineup],
        rows,
        "The first row is the truth. A method that departs from it leans toward some candidates.",
    )
    return TableExhibit("picks", table, data)


def lineups(results: Results) -> list[TableExhibit]:
    """The pooled rates and the paired differences within each lineup."""
    overall, paired = (
        pd.concat(dict(zip(results.by_lineup, frames, strict=True)), names=["lineup", None])
        .reset_index(level="lineup")
        .reset_index(drop=True)
        for frames in zip(*results.by_lineup.values(), strict=True)
    )
    anchor = results.accuracy.anchors[0]
    shown = paired[(paired["size"] == ALL) & (paired["against"] == anchor)]
    members = [f"{name}: {', '.join(each)}." for name, each in results.run.study.lineups.items()]
    rate_table = TextTable(
        "Rates in each lineup of candidates",
        ["Lineup", "Method", *_OVERALL],
        [[row["lineup"], row["method"], *_overall_cells(row)] for _, row in overall.iterrows()],
        " ".join(members),
        labels=2,
    )
    difference_table = TextTable(
        f"Paired differences from {anchor} in each lineup",
        ["Lineup", "Method", *(heading for heading, _, _ in _DIFFERENCES.values())],
        [[r["lineup"], r["method"], *_difference_cells(results, r)] for _, r in shown.iterrows()],
        _difference_note(results),
        labels=2,
    )
    return [
        TableExhibit("lineups", rate_table, overall),
        TableExhibit("lineup_differences", difference_table, paired),
    ]
