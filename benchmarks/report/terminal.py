"""The summary that ends a run, for a terminal of 80 columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import rich.table
from rich.console import Console, Group
from rich.text import Text

from benchmarks.analysis import Results
from benchmarks.engine.run import Run
from benchmarks.paper import verdict_text
from benchmarks.paper.claims import verdicts_on
from benchmarks.paper.verdicts import Status, Verdict
from benchmarks.report import model_tables, rate_tables, score_tables
from benchmarks.report.answer import answer, scope_line
from surrokit.presentation.table import TextTable, to_terminal
from surrokit.presentation.text import plain_text

_MAX_RATE_ROWS = 16
_COLOURS = {Status.SUPPORTED: "green", Status.CONTRADICTED: "red", Status.INCONCLUSIVE: "yellow"}


def print_summary(run: Run) -> None:
    """Print the main tables, the failures and the verdicts; the answer comes last, in view."""
    print_results(Results(run))


def print_results(results: Results) -> None:
    """Print the summary from statistics that a report may have computed already."""
    console = Console(highlight=False)
    console.print(Text(plain_text(results.run.study.title), style="bold"))
    console.print(Text(scope_line(results)), end="\n\n")
    for table in _tables(results):
        console.print(to_terminal(table))
        console.print()
    if verdicts_on(results):
        console.print(_verdicts(verdicts_on(results)))
        console.print()
    for paragraph in answer(results):
        console.print(Text(plain_text(paragraph)))


def _tables(results: Results) -> Iterator[TextTable]:
    if results.has_rates:
        yield rate_tables.rates(results, "best", _MAX_RATE_ROWS).table
        yield rate_tables.rates(results, "worst", _MAX_RATE_ROWS).table
        yield _without(rate_tables.measures(results).table, 1, 2)  # the rates are just above
        yield _without(rate_tables.differences(results, by_size=False).table, 4)
    if len(results.by_lineup) > 1:
        yield rate_tables.lineups(results)[0].table
    if results.ratios is not None:
        yield _without(model_tables.delivered(results, results.ratios).table, 3, 5)
    if not results.averages["pooled"].all():
        yield score_tables.fixed_tables(results).table
    if len(results.failures):
        yield model_tables.failures(results).table


def _without(table: TextTable, *columns: int) -> TextTable:
    kept = [column for column in range(len(table.header)) if column not in columns]
    rows = [[row[column] for column in kept] for row in table.rows]
    return replace(table, header=[table.header[column] for column in kept], rows=rows)


def _verdicts(verdicts: Sequence[Verdict]) -> Group:
    grid = rich.table.Table.grid(padding=(0, 1))
    grid.add_column(justify="right")
    for verdict in verdicts:
        evidence = "\n".join(verdict_text.evidence(verdict))
        grid.add_row(
            str(verdict.number),
            Text(verdict.status, style=_COLOURS[verdict.status]),
            Text.assemble(verdict.claim, "\n", (evidence, "dim")),
        )
    return Group(Text(verdict_text.TITLE, style="bold"), grid, Text(verdict_text.RULE, style="dim"))
