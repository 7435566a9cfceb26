"""Tables of the readings of MOA-CV: their leads, the claims that they support, and their cost."""

import pandas as pd

from benchmarks.exhibits import POINTS, RATIO, Format, TableExhibit, interval_of, with_interval
from benchmarks.paper.claims import FUNCTION_CLAIMS
from benchmarks.paper.readings import ENDS, FREE, PAID, RIVAL, Readings
from benchmarks.paper.verdicts import Status
from surrokit.presentation.table import Cell, TextTable

KEY = (
    "A reading says what happens to the validation point (it is moved, left out or stays) and "
    "which response it gets at its new place (the model's own, its old one, the mean of four "
    "models, or the true one). True responses cost n more runs, for n training runs. Unless said, "
    "the step's spread is 0.5 of the distance to the nearest point, and the loss is squared."
)
INTERVALS = (
    "95% intervals allow for the luck of the designs, and on the other functions for the choice of "
    "functions too. They are not widened for the number of readings."
)


def exhibits(readings: Readings) -> list[TableExhibit]:
    """Return the tables that the study has rows for."""
    return [_claims(readings), *_budgets(readings), _leads(readings)]


def summary(readings: Readings) -> list[TextTable]:
    """Return narrow tables for a terminal: one a group of functions, with labels for names."""
    labels = {reading.name: reading.label for reading in readings.readings}
    return [
        TextTable(
            f"{table.title}, on the {group}",
            [table.header[0], *table.header[2:]],
            [[labels[str(row[0])], *row[2:]] for row in table.rows if row[1] == group],
        )
        for table in (exhibit.table for exhibit in (_leads(readings), *_budgets(readings)))
        for group in readings.groups
    ]


def _cell(readings: Readings, row: pd.Series, column: str, write: Format, equal: float) -> Cell:
    interval = interval_of(row, column)
    is_clear = readings.groups[row["functions"]].has_enough_designs and interval.excludes(equal)
    return with_interval(interval, write, is_clear)


def _leads(readings: Readings) -> TableExhibit:
    rows = [
        [
            *row[["reading", "functions"]],
            *(_cell(readings, row, f"{end}_lead", POINTS, 0) for end in ENDS),
        ]
        for _, row in readings.leads.iterrows()
    ]
    table = TextTable(
        "Each reading's lead in points over LOO-CV",
        ["Reading", "Functions", "Finds the best", "Finds the worst"],
        rows,
        f"Paired by trial. Bold: the interval excludes 0. {INTERVALS}",
        labels=2,
    )
    return TableExhibit("reading_leads", table, readings.leads)


def _claims(readings: Readings) -> TableExhibit:
    data, settled = readings.verdicts, (Status.SUPPORTED, Status.CONTRADICTED)

    def counted(label: str, group: str, status: Status) -> Cell:
        chosen = (data["method"] == label) & (data["functions"] == group)
        numbers = data.loc[chosen & (data["verdict"] == status), "claim"]
        return Cell(str(len(numbers)), f"({', '.join(map(str, numbers))})" * bool(len(numbers)))

    columns = [(group, status) for group in readings.groups for status in settled]
    claims = " ".join(f"{k}. {claim.text}" for k, claim in enumerate(FUNCTION_CLAIMS, start=1))
    table = TextTable(
        f"How many of the paper's {len(FUNCTION_CLAIMS)} claims about test functions each reading "
        "supports",
        ["Reading", *(f"{group.capitalize()}: {status}" for group, status in columns)],
        [
            [reading.name, *(counted(reading.label, *column) for column in columns)]
            for reading in readings.of_kind(FREE, PAID)
        ],
        f"The claims' numbers are in brackets, and the rest are inconclusive. {claims}",
    )
    return TableExhibit("reading_claims", table, data)


def _budgets(readings: Readings) -> list[TableExhibit]:
    if not (readings.of_kind(PAID) and readings.of_kind(RIVAL)):
        return []
    rows = [
        [
            *row[["reading", "functions"]],
            _cell(readings, row, "best_lead", POINTS, 0),
            *(_cell(readings, row, f"rmse_over_{name}", RATIO, 1) for name in ("random", "loo")),
        ]
        for _, row in readings.budgets.iterrows()
    ]
    header = ["Lead over random points", "RMSE over random points", "RMSE over LOO-CV on 2n"]
    table = TextTable(
        "The paid readings against rivals with the same 2n runs",
        ["Reading", "Functions", *header],
        rows,
        "The lead is in finding the best model, in points, over testing on n random points. The "
        "ratios are geometric means of the test RMSE of the model that a user ends with: the pick, "
        "refitted to all 2n runs. LOO-CV spends them on one design. Under 1 favours the reading. "
        f"Bold: the interval excludes equality. A dash was not run. {INTERVALS}",
        labels=2,
    )
    return [TableExhibit("reading_rivals", table, readings.budgets)]
