"""Cells that look mistyped: a number far from the rest of its column, or a level seen once."""

from collections.abc import Iterator

import numpy as np

from surrokit.tables import Runs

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
