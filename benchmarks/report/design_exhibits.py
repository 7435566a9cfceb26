"""Designs side by side: the error and the regret that each leaves, against the number of runs."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.analysis.intervals import BootstrappedMeans, percentile
from benchmarks.analysis.league import League
from benchmarks.engine.run import Run
from benchmarks.exhibits import (
    SIGNIFICANT,
    FigureExhibit,
    TableExhibit,
    interval_note,
    interval_of,
    size_label,
    with_interval,
)
from surrokit.presentation.table import Cell, TextTable

_MEASURES = {"nrmse": "NRMSE", "regret": "Regret"}


def by_design(run: Run, league: League) -> pd.DataFrame:
    """Return geometric means for each design and size, with intervals. Empty for one design."""
    fits = run.fits[(run.fits["surrogate"] == league.order[0]) & (run.fits["design"] != "table")]
    if fits["design"].nunique() < 2:
        return pd.DataFrame()
    seen = fits[["least_run", "least_test"]].min(axis=1)
    least = seen.groupby([fits["function"], fits["instance"]], observed=True).transform("min")
    fits = fits.assign(regret=(fits["least_run"] - least) / fits["test_std"])
    found = []
    for (design, size), trials in fits.groupby(["design", "size"], observed=True):
        trials = trials.sort_values("function", kind="stable")
        counts = trials.groupby("function", observed=True).size().to_numpy()
        logs = np.log(trials[list(_MEASURES)].clip(lower=run.study.tolerance).to_numpy())
        cells = np.arange(len(counts))
        means = np.exp(BootstrappedMeans(logs, counts).over(cells, cells if cells.any() else None))
        row: dict[str, Any] = {"design": design, "size": size}
        for measure, bootstrapped in zip(_MEASURES, means.T, strict=True):
            row |= percentile(bootstrapped).columns(measure)
        found.append(row)
    return pd.DataFrame(found)


def table(data: pd.DataFrame, league: League) -> TableExhibit:
    """Both measures for each design and size."""
    rows: list[list[Cell | str]] = [
        [row["design"], size_label(row["size"], league.study)]
        + [with_interval(interval_of(row, measure), SIGNIFICANT) for measure in _MEASURES]
        for _, row in data.iterrows()
    ]
    header = ["Design", "Size", *_MEASURES.values()]
    text = TextTable("Error and regret by design", header, rows, _note(league), labels=2)
    return TableExhibit("designs", text, data)


def figure(data: pd.DataFrame, league: League) -> FigureExhibit:
    """A line for each design, in a panel for each measure."""
    from benchmarks.report import marks  # loads matplotlib
    from surrokit.presentation.style import new_figure, styled

    with styled():
        drawn, series = new_figure(2.8 + marks.legend_height(data["design"].unique().tolist())), {}
        for axes, (measure, title) in zip(drawn.subplots(1, 2), _MEASURES.items(), strict=True):
            for place, (design, own) in enumerate(data.groupby("design", sort=False)):
                look, ends = marks.line_look(place), own[[f"{measure}_low", f"{measure}_high"]]
                (series[design],) = axes.plot(own["size"], own[measure], **look)
                axes.fill_between(
                    own["size"], *ends.to_numpy().T, color=look["color"], alpha=0.1, lw=0
                )
            axes.set(title=title, yscale="log", xticks=data["size"].unique())
            axes.grid()
            marks.plain_log_ticks(axes.yaxis)
        drawn.supxlabel(marks.size_axis(league.study))
        marks.add_legend(drawn, series)
    return FigureExhibit("designs", "Error and regret against runs", _note(league), drawn)


def _note(league: League) -> str:
    return (
        f"NRMSE is that of {league.order[0]}. Regret is the least response among a design's runs "
        "minus the least that the study has seen of that function, in the responses' deviations. "
        f"Geometric means, of values taken no lower than {league.study.tolerance:g}. "
        + interval_note(league.study)
    )
