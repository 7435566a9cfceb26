"""Cells that look mistyped: a stray number, a level seen once, or a run that a model left out."""

from collections.abc import Iterator

import numpy as np

from surrogates.gp.process import posterior
from surrogates.protocol import Regressor
from surrogates.sites import nearest_rows
from surrokit.tables import Runs
from surrokit.tables.table import line_list

FAR = 5  # times the range of all the other values
FEWEST_OTHERS = 5  # different values
USUAL_COUNT = 4  # of the runs at a level, for a lone one to stand out


def stray_row(values: np.ndarray) -> int | None:
    """Return the row whose value is far from all others, unless they climb by such factors too."""
    row = int(np.nanargmax(np.abs(values - np.nanmedian(values))))
    others = np.unique(np.delete(values, row))
    others = others[~np.isnan(others)]
    if len(others) < FEWEST_OTHERS or np.abs(others - values[row]).min() <= FAR * np.ptp(others):
        return None
    sizes = np.abs(others[others != 0])
    is_next_step = 1 < abs(values[row]) / sizes.max() <= (sizes.max() / sizes.min()) ** 0.5
    return None if is_next_step and values[row] * others.mean() > 0 else row


def stray_value(runs: Runs, name: str, values: np.ndarray, row_word: str) -> Iterator[str]:
    """Name a column's stray value, if it has one."""
    if (row := stray_row(values)) is not None:
        others = np.delete(values, row)
        yield (
            f"Check {row_word} {runs.lines[row]}: {name} is {values[row]:.6g} there, and from "
            f"{np.nanmin(others):.6g} to {np.nanmax(others):.6g} in all other runs."
        )


def slips(runs: Runs, row_word: str) -> Iterator[str]:
    """Name the inputs' suspect cells."""
    for name, values in zip(runs.inputs, runs.X.T, strict=True):
        if name not in runs.levels:
            yield from stray_value(runs, name, values, row_word)
            continue
        _, rows, counts = np.unique(values, return_index=True, return_counts=True)
        lone = rows[counts == 1]
        if len(lone) < len(rows) and len(lone) <= 2 and counts[counts > 1].min() >= USUAL_COUNT:
            for row in lone:
                yield (
                    f"Check {row_word} {runs.lines[row]}: no other run has "
                    f"{runs.levels[name][int(values[row])]!r} for {name}. Is it misspelt?"
                )


def left_out(runs: Runs, target: str, fitted: Regressor, row_word: str) -> Iterator[str]:
    """Name the runs that a model took for outliers, and so has no point at."""
    good = ~np.isnan(y := runs.targets[target])
    if not (processes := posterior(fitted)) or np.ptp(y[good]) == 0:
        return
    process = processes[0]  # All of a model's processes have the same points.
    gaps, _ = nearest_rows(process.encode(runs.X[good]), process.expansion.basis.points)
    if len(lines := runs.lines[good][gaps > 1e-3]):
        yield (
            f"The model of {target} ignores {line_list(lines, row_word)}, which the other runs "
            "contradict. If such a run is a true peak or dip, add runs near it."
        )
