"""Every reading's lead over LOO-CV, in one figure."""

import numpy as np

from benchmarks.exhibits import FigureExhibit
from benchmarks.paper.reading_tables import INTERVALS, KEY
from benchmarks.paper.readings import ENDS, FREE, PAID, RIVAL, Readings
from surrokit.presentation.style import COLOURS, INK, MARKERS, MUTED, new_figure, styled
from surrokit.presentation.text import figure_text

_HEADINGS = {FREE: "Free readings", PAID: "Paid readings: n more runs", RIVAL: "At the same cost"}


@styled()
def leads(readings: Readings) -> FigureExhibit:
    """A row for each reading, a panel for each end, and a colour for each group of functions."""
    names, places = [], {}
    for kind, heading in _HEADINGS.items():
        names += [heading] * bool(readings.of_kind(kind))
        for reading in readings.of_kind(kind):
            places[reading.label] = len(names)
            names.append(figure_text(reading.name))
    figure = new_figure(1.1 + 0.23 * len(names))
    for axes, end in zip(figure.subplots(1, 2, sharex=True, sharey=True), ENDS, strict=True):
        for k, (group, rows) in enumerate(readings.leads.groupby("functions", sort=False)):
            value, low, high = (100 * rows[f"{end}_lead{part}"] for part in ("", "_low", "_high"))
            axes.errorbar(
                value,
                rows["method"].map(places) + 0.34 * (k - (len(readings.groups) - 1) / 2),
                xerr=np.nan_to_num([value - low, high - value]),
                fmt=MARKERS[k],
                color=COLOURS[k],
                markersize=3.5,
                elinewidth=1,
                label=f"{readings.function_count(group)} {group}",
            )
        for place in list(places.values())[::2]:
            axes.axhspan(place - 0.5, place + 0.5, color=MUTED, alpha=0.07, linewidth=0)
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set(title=f"Finds the {end} model", xlabel="Lead over LOO-CV, points")
        axes.set(ylim=(len(names) - 0.5, -0.5))
        axes.set_yticks(range(len(names)), names)
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")
    for place, label in enumerate(figure.axes[0].get_yticklabels()):
        label.set_fontweight("normal" if place in places.values() else "bold")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=2)
    note = (
        "The paper reports a clear lead for the best model, and a slight lag for the worst. "
        f"{KEY} {INTERVALS}"
    )
    return FigureExhibit("readings", "Each reading of MOA-CV against LOO-CV", note, figure)
