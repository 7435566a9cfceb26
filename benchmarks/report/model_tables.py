"""Tables of how the models compare on the test sets."""

from collections.abc import Callable
from dataclasses import replace
from math import isinf

import pandas as pd

from benchmarks.analysis.league import League
from benchmarks.analysis.signed_ranks import SIGNIFICANCE, cases_needed
from benchmarks.analysis.trials import ALL, SETTING, setting_words
from benchmarks.exhibits import (
    FINE_PERCENT,
    PERCENT,
    TableExhibit,
    counted,
    digits,
    interval_note,
    interval_of,
    number,
    size_label,
    with_interval,
)
from surrokit.presentation.table import Cell, TextTable

_TWO, _THREE, _RANK = digits(2), digits(3), number(".1f")
_COLUMNS_WITH_INTERVALS = 4  # more leave no room for them
_SHOWN_PAIRS = 15
NRMSE_NOTE = "NRMSE is the test RMSE over the test responses' standard deviation."
_HEADINGS = {
    "nrmse": "NRMSE",
    "mae": "Mean error",
    "max_error": "Largest error",
    "crps": "CRPS",
    "interval_score": "Interval score",
    "coverage": "Coverage, %",
    "fit_seconds": "Fit, s",
    "predict_seconds": "Predict, s",
}


def exhibits(league: League) -> list[TableExhibit]:
    """Build the tables that make sense for the study."""
    found = [_errors(league), _errors_by_function(league)]
    if len(league.models) > 1:
        found += [_league(league), _pairwise(league)]
        if league.trials.cells["function"].nunique() > 1:
            found.append(_ratios_by_function(league))
        if len(league.by_setting) > len(league.models):
            found.append(_ratios_by_setting(league))
    return found


def summary(league: League) -> TextTable:
    """Return the main table, narrow enough for a terminal."""
    if len(league.models) == 1:
        return _errors(league).table.without(7, 8)
    note = f"RMSE ratio: test RMSE over that of {baseline_name(league)}, as a geometric mean."
    return replace(_league(league).table.without(3, 4, 5), note=note)


def ratio_format(value: float) -> str:
    """Write a ratio with two decimals if it is near 1, and otherwise with two digits."""
    return (_THREE if 0.995 <= value < 9.995 else _TWO)(value)


def baseline_name(league: League) -> str:
    """Name what the ratios are to."""
    pick = league.method and f"the candidate that {league.method} picks"
    return league.study.baseline or pick or "each trial's best model"


def ratio_note(league: League) -> str:
    """Say what an RMSE ratio is."""
    return (
        f"An RMSE ratio is test RMSE over that of {baseline_name(league)}, as a geometric mean, so "
        f"lower is better. Errors under {league.study.tolerance:g} of the response's standard "
        "deviation count as solved, and as equal."
    )


def too_few_cases(league: League) -> str:
    """Say so if the study is too small for any test to find a difference."""
    noun, needed = league.cases[0], cases_needed(len(league.pairs))
    if (count := league.pairs["cases"].max()) >= needed:
        return ""
    return (
        f"Telling {len(league.models)} models apart by more than chance takes at least "
        f"{counted(needed, noun)}, and this study has {count}."
    )


def _league(league: League) -> TableExhibit:
    data = league.overall
    rows: list[list[Cell | str]] = [
        [
            Cell(row["model"], bold=row["mean_rank"] == data["mean_rank"][0]),
            with_interval(interval_of(row, "mean_rank"), _RANK),
            with_interval(interval_of(row, "rmse_ratio"), ratio_format),
            ratio_format(row["worst_ratio"]),
            PERCENT(row["best_share"]),
            PERCENT(row["solved_share"]),
            Cell(f"{row['failed']:,}", f"({row['declined']:,} declined)" * bool(row["declined"])),
            _TWO(row["cpu_seconds" if league.has_cpu_times else "fit_seconds"]),
        ]
        for _, row in data.iterrows()
    ]
    header = ["Model", "Mean rank", "RMSE ratio", "At worst", "Best, %", "Solved, %"]
    note = (
        f"Models are ranked by test error in each of {counted(len(league.trials), 'trial')}, and a "
        f"failure ranks last. {ratio_note(league)} At worst is the ratio on the model's worst "
        f"function. {interval_note(league.study)}"
    )
    header += ["Failed", "CPU, s" if league.has_cpu_times else "Fit, s"]
    if league.has_cpu_times:
        note += " CPU is the mean processor time to fit and predict."
    if data["declined"].any():
        note += " A model that declined a size is rated on the other trials, and listed last."
    table = TextTable("League table", header, rows, note)
    return TableExhibit("league", table, data)


def _pairwise(league: League) -> TableExhibit:
    data, noun = league.pairs, league.cases[0]
    shown = data if len(data) <= _SHOWN_PAIRS else data[data["model"] == league.order[0]]
    rows: list[list[Cell | str]] = [
        [
            *(row.model, row.against, ratio_format(row.rmse_ratio)),
            *(str(row.better), str(row.worse), Cell(_TWO(row.p_holm), bold=row.differs)),
        ]
        for row in shown.itertuples()
    ]
    note = (
        f"Wilcoxon's signed-rank test on the mean log error of each {noun}, with Holm's correction "
        f"for {counted(len(data), 'pair')}. Bold: p is under {SIGNIFICANCE}. "
        + too_few_cases(league)
        + (" pairwise.csv has every pair." if len(shown) < len(data) else "")
    )
    header = ["Model", "Against", "RMSE ratio", f"{noun.title()}s won", "Lost", "p"]
    table = TextTable("Which models differ", header, rows, " ".join(note.split()), labels=2)
    return TableExhibit("pairwise", table, data)


def _errors(league: League) -> TableExhibit:
    data = league.medians
    columns = [name for name in data.columns[1:] if name in _HEADINGS or data[name].notna().any()]
    rows = [
        [
            row["model"],
            *(Cell((FINE_PERCENT if c == "coverage" else _error)(row[c])) for c in columns),
        ]
        for _, row in data.iterrows()
    ]
    table = TextTable(
        "Errors, uncertainty and time",
        ["Model", *(_HEADINGS.get(name, name) for name in columns)],
        rows,
        "Medians over trials. The first five are over the test responses' standard deviation, and "
        "lower is better. CRPS and the interval score judge a prediction with its uncertainty: a "
        "model that has none is taken to be certain. Coverage is the mean share of test points "
        "inside the 90% intervals.",
    )
    return TableExhibit("errors", table, data)


def _error(value: float) -> str:
    return "failed" if isinf(value) else _THREE(value)


def _line(block: pd.DataFrame, column: str, cell: Callable[[pd.Series], Cell]) -> list[Cell]:
    """A cell for each row of `block`, with the lowest in bold and failures counted."""
    cells = []
    for _, row in block.iterrows():
        made = cell(row) if row["trials"] else Cell("declined", italic=True)
        leads = row[column] == block[column].min() < block[column].max()
        failures = f" ({row['failed']} failed)" if 0 < row["failed"] < row["trials"] else ""
        is_lost = 0 < row["failed"] == row["trials"]
        made = Cell("failed") if is_lost else made
        cells.append(replace(made, bold=bool(leads), detail=(made.detail + failures).strip()))
    return cells


def _ratio_cell(columns: int) -> Callable[[pd.Series], Cell]:
    if columns > _COLUMNS_WITH_INTERVALS:
        return lambda row: Cell(ratio_format(row["rmse_ratio"]))
    return lambda row: with_interval(interval_of(row, "rmse_ratio"), ratio_format)


def _in_order(league: League, block: pd.DataFrame) -> pd.DataFrame:
    return block.set_index("model").loc[league.order]


def _ratios_by_function(league: League) -> TableExhibit:
    data, cell = league.ratios(), _ratio_cell(len(league.models))
    rows: list[list[Cell | str]] = [
        [Cell(name, bold=name == ALL), *_line(_in_order(league, block), "rmse_ratio", cell)]
        for name, block in data.groupby("function", sort=False)
    ]
    note = f"{ratio_note(league)} The lowest is in bold."
    table = TextTable("RMSE ratio by function", ["Function", *league.order], rows, note)
    return TableExhibit("ratios_by_function", table, data)


def _ratios_by_setting(league: League) -> TableExhibit:
    data, study = league.by_setting, league.study
    settings = data.groupby(SETTING, sort=False)
    header = [
        ", ".join([size_label(size, study), *setting_words(study, design, noise)])
        for (design, noise, size), _ in settings
    ]
    cell = _ratio_cell(len(header))
    columns = [_line(_in_order(league, block), "rmse_ratio", cell) for _, block in settings]
    rows = [[model, *cells] for model, *cells in zip(league.order, *columns, strict=True)]
    note = f"{ratio_note(league)} The lowest is in bold. {_per_input_note(league)}"
    table = TextTable("RMSE ratio in each setting", ["Model", *header], rows, note.strip())
    return TableExhibit("ratios_by_setting", table, data)


def _per_input_note(league: League) -> str:
    size = league.study.sizes[0]
    return f"{size}n is {size} training rows for each input." * league.study.per_input


def _errors_by_function(league: League) -> TableExhibit:
    data, last = league.by_cell, ""
    rows: list[list[Cell | str]] = []
    for (name, design, noise, _), block in data.groupby(["function", *SETTING], sort=False):
        words = [f"{block['rows'].min():,.0f}", *setting_words(league.study, design, noise)]
        ordered = _in_order(league, block)
        cells = _line(ordered, "median_nrmse", lambda row: Cell(_error(row["median_nrmse"])))
        rows.append([name * (name != last), ", ".join(words), *cells])
        last = name
    note = f"Medians over trials; the lowest is in bold. {NRMSE_NOTE}"
    table = TextTable("NRMSE by function", ["Function", "Rows", *league.order], rows, note, 2)
    return TableExhibit("errors_by_function", table, data.drop(columns="problem"))
