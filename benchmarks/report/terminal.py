"""The summary that ends a run, for a terminal of 80 columns."""

from collections.abc import Iterator, Sequence

import rich.table
from rich.console import Console, Group
from rich.text import Text

from benchmarks.analysis import Results
from benchmarks.engine.run import Run
from benchmarks.paper import reading_tables, verdict_text
from benchmarks.paper.claims import verdicts_on
from benchmarks.paper.readings import readings_in
from benchmarks.paper.verdicts import Status, Verdict
from benchmarks.report import failure_table, model_tables, rate_tables, score_tables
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
    failures = [failure_table.failures(results).table] if len(results.failures) else []
    readings = readings_in(results)
    for table in [*(reading_tables.summary(readings) if readings else _tables(results)), *failures]:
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
        yield rate_tables.measures(results).table.without(1, 2)  # the rates are just above
        yield rate_tables.differences(results, by_size=False).table.without(4)
    if len(results.by_lineup) > 1:
        yield rate_tables.lineups(results)[0].table
    if results.league:
        yield model_tables.summary(results.league)
    if results.has_fixed_tables:
        yield score_tables.fixed_tables(results).table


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
