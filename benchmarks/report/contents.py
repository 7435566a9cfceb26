"""Which tables and figures a study gets. Those that would make no sense for it are left out."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from benchmarks.analysis import Results
from benchmarks.engine.run import Run
from benchmarks.exhibits import FigureExhibit, TableExhibit
from benchmarks.paper import reading_tables
from benchmarks.paper.claims import verdicts_on
from benchmarks.paper.readings import readings_in
from benchmarks.paper.verdict_text import verdict_table
from benchmarks.report import (
    design_exhibits,
    failure_table,
    model_tables,
    rate_tables,
    score_tables,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ENDS = ("best", "worst")


def tables(run: Run) -> dict[str, pd.DataFrame]:
    """Return the numbers behind each table of the report, by the name of its files."""
    return {exhibit.name: exhibit.data for exhibit in table_exhibits(Results(run))}


def figures(run: Run) -> dict[str, Figure]:
    """Return each figure of the report, by the name of its files."""
    return {exhibit.name: exhibit.figure for exhibit in figure_exhibits(Results(run))}


def table_exhibits(results: Results) -> list[TableExhibit]:
    """Build the study's tables."""
    found = [verdict_table(verdicts_on(results))] if verdicts_on(results) else []
    if readings := readings_in(results):
        found += reading_tables.exhibits(readings)
    if results.has_rates:
        found += [rate_tables.rates(results, end) for end in _ENDS]
        found += [rate_tables.measures(results), rate_tables.differences(results)]
        found.append(rate_tables.picks(results))
    if _has_averages(results):
        found += [score_tables.averaged(results, end) for end in _ENDS]
    if len(results.by_lineup) > 1:
        found += rate_tables.lineups(results)
    if results.league and not readings:
        found += model_tables.exhibits(results.league)
        if len(designs := design_exhibits.by_design(results.run, results.league)):
            found.append(design_exhibits.table(designs, results.league))
    if results.has_fixed_tables:
        found.append(score_tables.fixed_tables(results))
    if len(results.failures):
        found.append(failure_table.failures(results))
    return found


def figure_exhibits(results: Results) -> list[FigureExhibit]:
    """Draw the study's figures."""
    # Imported here so that tables and the terminal summary do not wait for matplotlib.
    from benchmarks.report import error_plots, heat_maps, league_plots, plots

    cells = results.trials.cells.iloc[results.accuracy.pooled_cells]
    found = []
    if readings := readings_in(results):
        from benchmarks.paper.reading_figure import leads

        found.append(leads(readings))
    if len(cells) > 1:
        found.append(heat_maps.accuracy(results))
    if cells["size"].nunique() > 1:
        found.append(plots.rate_by_size(results))
    if _has_averages(results):
        found += heat_maps.ranks(results)
    if results.league and not readings:
        found += league_plots.exhibits(results.league) + error_plots.exhibits(results.league)
        if len(designs := design_exhibits.by_design(results.run, results.league)):
            found.append(design_exhibits.figure(designs, results.league))
    if results.run.study.claims:
        from benchmarks.paper import illustrations  # loads the models too

        found += [illustrations.misleading_ranking(), illustrations.moved_point()]
    return found


def _has_averages(results: Results) -> bool:
    accuracy = results.accuracy
    return bool((accuracy.counts[accuracy.pooled_cells] > 1).any())
