"""Telling which columns look like results, lest one slip in among the inputs."""

import re
from contextlib import suppress

import numpy as np

from surrokit.tables.cells import fold
from surrokit.tables.table import Table

SAMPLE_ROWS = 1_000
MOST_CAUSES = 30
LEAST_Q2 = 0.5


def likely_results(table: Table, targets: list[int], among: list[int]) -> list[int]:
    """Those of `among` that are named like a target, or that follow from the others.

    Inputs are set freely and results come after them, so the search goes from the right and ends
    at the first column that those on its left cannot predict.
    """
    found = {index for target in targets for index in _namesakes(table, target, among)}
    others = [index for index in among if index not in found]
    causes = [_sample(table, index) for index in others[:MOST_CAUSES]]
    while len(others) > 1 and _follows(_sample(table, others[-1]), causes[: len(others) - 1]):
        found.add(others.pop())
    return sorted(found)


def _namesakes(table: Table, index: int, among: list[int]) -> list[int]:
    """The columns named like this one, as Y1 is like Y2, unless all of `among` are."""
    stems = [re.sub(r"\d+", "0", fold(name)) for name in table.names]
    alike = [other for other in among if stems[other] == stems[index]]
    return alike if table.has_header and len(alike) < len(among) else []


def _sample(table: Table, index: int) -> np.ndarray:
    """Values from evenly spread rows, with nan for any word."""
    cells = table.columns[index][:: len(table) // SAMPLE_ROWS + 1]
    values = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        with suppress(ValueError):
            values[row] = table.number_format.parse(cell)
    return values


def _follows(y: np.ndarray, causes: list[np.ndarray]) -> bool:
    """Whether a line or a parabola in the ranks of `causes` predicts left-out ranks of `y`.

    Ranks make failure codes and skewed values harmless.
    """
    data = np.column_stack([y, *causes])
    data = data[np.isfinite(data).all(axis=1)]
    if len(data) < 10:
        return False
    ranks = np.column_stack([np.searchsorted(np.sort(each), each) for each in data.T]) / len(data)
    y, X = ranks[:, 0], ranks[:, 1:]
    for terms in ([X], [X, X**2]):
        basis = np.column_stack([np.ones(len(y)), *terms])
        hat = basis @ np.linalg.pinv(basis)
        slack = 1 - hat.diagonal()
        if slack.min() > 1e-6 and np.mean(((y - hat @ y) / slack) ** 2) < (1 - LEAST_Q2) * y.var():
            return True
    return False
