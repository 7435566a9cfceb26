"""Telling which columns look like results, lest one slip in among the inputs."""

import re
from contextlib import suppress
from itertools import combinations

import numpy as np

from surrokit.tables.categories import levels_of, positions
from surrokit.tables.cells import fold, is_unit
from surrokit.tables.table import Table

SAMPLE_ROWS = 400
END_COLUMNS = 20
LIKELY_Q2, SURE_Q2 = 0.55, 0.75


def likely_results(
    table: Table, targets: list[int], numbers: list[int], factors: list[int]
) -> dict[int, bool]:
    """Those of `numbers` that are named like a target or follow from the others, and if surely.

    Results stand together at one end of a table, so the search works inwards.
    """
    alike = [i for i in numbers if any(_stems(table, i) & _stems(table, j) for j in targets)]
    found = dict.fromkeys(alike if table.has_header and alike != numbers else [], True)
    left = [index for index in numbers if index not in found]
    table = table.take(np.arange(len(table)) % (len(table) // SAMPLE_ROWS + 1) == 0)
    values = {i: _values(table, i) for i in sorted({*left[:END_COLUMNS], *left[-END_COLUMNS:]})}
    levels = [positions(table, index, levels_of(table, index)) for index in factors]
    flags = [codes == code for codes in levels for code in np.unique(codes)[1:]]
    while len(values) > (not flags):
        order = sorted(values, key=lambda index: (index < max(targets), abs(index - max(targets))))
        # Causes can be told from a result too. But the result is what a plain line tells best,
        # and it tends to stand next to the targets, or else at the far end.
        odds = {
            order[1 % len(order)]: 0.5,
            order[-1]: 1.0 + (order[-1] + 1 in targets),
            order[0]: 2.0,
        }
        fits = {i: _q2(values[i], [values[j] for j in values if j != i], flags) for i in odds}
        if not (likely := [index for index in odds if max(fits[index]) > LIKELY_Q2]):
            break
        best = min(likely, key=lambda index: (1 - fits[index][0]) / odds[index])
        found[best] = max(map(max, fits.values())) > SURE_Q2 or min(values) < min(targets) < best
        del values[best]
    return dict(sorted(found.items()))


def _stems(table: Table, index: int) -> set[str]:
    """A column's names without their numbers, so that Y1 is like Y2."""
    texts = (table.names[index], *table.aliases[index])
    return {
        re.sub(r"\d+", "0", fold(t)) for t in texts if t != table.units[index] and not is_unit(t)
    }


def _values(table: Table, index: int) -> np.ndarray:
    """A column's numbers, with nan for any word."""
    values = np.full(len(table), np.nan)
    for row, cell in enumerate(table.columns[index]):
        with suppress(ValueError):
            values[row] = table.number_format.parse(cell)
    return values


def _q2(y: np.ndarray, causes: list[np.ndarray], flags: list[np.ndarray]) -> list[float]:
    """How well a line, then quadratics, in `causes` predict left-out values of `y`.

    They are tried on ranks, which make failure codes harmless, and on logarithms. Few rows may
    agree by chance, so they lower the Q^2. It is 0 for a column of few levels, or a blend's part.
    """
    data = np.column_stack([y, *causes, *flags])
    data = np.unique(data[(np.abs(data) < 1e100).all(axis=1)], axis=0)
    rows, (own, levels) = len(data), np.hsplit(data, [1 + len(causes)])
    if rows < 10 or len(np.unique(own[:, 0])) < rows / 3 or _is_part(own):
        return [0.0]
    ranks = [np.searchsorted(np.sort(each), each) for each in own.T]
    logs = [np.log(each) if each.min() > 0 else each for each in own.T]
    errors = []
    for columns in (ranks, [logs[0], *own.T[1:]], logs):
        y, *X = ((each - each.mean()) / (each.std() or 1) for each in columns)
        squares = [*X, *(x**2 for x in X)]
        for terms in (X, squares, [*squares, *(a * b for a, b in combinations(X, 2))]):
            if 2 * (1 + len(terms) + len(flags)) <= rows:
                basis = np.column_stack([np.ones(rows), *terms, levels])
                hat = basis @ np.linalg.pinv(basis)
                errors.append(np.mean(((y - hat @ y) / np.maximum(1 - hat.diagonal(), 1e-3)) ** 2))
    return [1 - error * (1 + (15 / rows) ** 2) for error in errors or [1]]


def _is_part(data: np.ndarray) -> bool:
    """Whether the first column and those that fall as it rises have a nearly constant sum."""
    centred = data - data.mean(axis=0)
    weights = np.linalg.lstsq(centred[:, 1:], centred[:, 0])[0]
    parts = centred[:, [True, *(weights < -0.2)]]
    spread = np.sqrt(parts.var(axis=0).sum())  # of the sum, were they independent
    return bool(parts.sum(axis=1).std() < spread * min(0.07 * parts.shape[1], 0.5))
