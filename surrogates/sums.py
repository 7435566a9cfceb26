"""Inputs that are parts of a whole, such as a blend's shares of 100%."""

from dataclasses import dataclass

import numpy as np

from surrogates.arrays import Array, Mask

ROUNDING = 0.006  # of the total: how far the parts' rounding may put a row's sum off
MOST_PARTS_SEARCHED = 60
GRID = 4096


@dataclass(frozen=True)
class FixedSum:
    """The inputs in `columns` add up to `total`, within `tolerance`."""

    columns: tuple[int, ...]
    total: float
    tolerance: float = 0.0

    def holds(self, X: Array) -> Mask:
        """Mark the rows that keep the sum."""
        gaps = np.abs(X[:, list(self.columns)].sum(axis=1) - self.total)
        return gaps <= max(2 * self.tolerance, 0.002 * abs(self.total))

    def spread(self, U: Array, bounds: Array) -> Array:
        """Map uniform points of the unit box to uniform points of the parts' region.

        Each part is drawn in turn, given those before it (Rosenblatt, 1952). What it leaves has the
        law of a sum of the later parts, cut to what its own range allows. The widest comes last.
        """
        low, spans = bounds[:, 0], np.ptp(bounds, axis=1)
        room = self.total - low.sum()
        from_top = room > spans.sum() / 2  # The laws are more precise in their lower tails.
        room = max(spans.sum() - room if from_top else room, 1e-300)
        *drawn, widest = np.argsort(spans, kind="stable")
        grid = np.linspace(0, room, GRID)
        laws = [np.minimum(grid, spans[widest])]  # distribution functions, up to a factor
        for span in spans[drawn[:0:-1]]:
            area = np.append(0, np.cumsum(laws[0][1:] + laws[0][:-1]))
            law = area - np.interp(grid - span, grid, area)
            laws.insert(0, law / max(law.max(), 1e-300))
        parts, left = np.empty(U.shape), np.full(len(U), room)
        for column, law in zip(drawn, laws, strict=True):
            least, most = np.interp([left - spans[column], left], grid, law)
            u = U[:, column].clip(1e-9, 1 - 1e-9)
            rest = np.interp(least + (u if from_top else 1 - u) * (most - least), law, grid)
            parts[:, column] = (left - rest).clip(0, spans[column])
            left = left - parts[:, column]
        parts[:, widest] = left
        return self.project(low + (spans - parts if from_top else parts).clip(0, spans), bounds)

    def project(self, parts: Array, bounds: Array) -> Array:
        """Move the parts that have room by one amount, until they add up."""
        for _ in bounds:
            gap = self.total - parts.sum(axis=1, keepdims=True)
            free = np.where(gap > 0, parts < bounds[:, 1], parts > bounds[:, 0])
            parts = (parts + free * gap / np.maximum(free.sum(1, keepdims=True), 1)).clip(*bounds.T)
        return parts

    def rounded(self, parts: Array, bounds: Array, whole: Mask, digits: int) -> Array:
        """Round parts to `digits` decimals, or to `whole` numbers, and mend their sum."""
        digits = max(digits, 0)
        parts = np.where(whole, parts.round(), parts.round(digits)).clip(*bounds.T)
        for column in np.argsort(
            ~whole, kind="stable"
        ):  # Whole parts first: the rest can be exact.
            gap = self.total - parts.sum(axis=1)
            if whole[column]:  # It moves only by what the others have no room for.
                others = parts[:, ~whole].sum(axis=1)
                least, most = bounds[~whole].sum(axis=0)
                excess = (gap - gap.clip(least - others, most - others)).round(9)
                gap = np.sign(excess) * np.ceil(np.abs(excess))
            parts[:, column] = (parts[:, column] + gap).clip(*bounds[column])
        scale = 12 - int(np.log10(max(abs(self.total), 1.0)))
        return parts.round(max(scale, digits)) + 0.0


def find_sums(X: Array, columns: list[int]) -> tuple[FixedSum, ...]:
    """Find the sets of `columns` whose sum is the same in every row, up to rounding.

    A part of a sum is minus the other parts plus a constant, so its regression on all the other
    columns has coefficients of -1 and 0. With too few rows for that, only runs of neighbouring
    columns are tried.
    """
    if not 2 <= len(columns) <= MOST_PARTS_SEARCHED:
        return ()
    rows = np.unique(X[:: len(X) // 2000 + 1], axis=0)
    centred = (rows - rows.mean(axis=0))[:, columns]
    guesses = [columns[i:j] for i in range(len(columns)) for j in range(i + 2, len(columns) + 1)]
    for k in range(len(columns) if len(rows) > len(columns) + 1 else 0):
        others = np.delete(centred, k, axis=1)
        weights = np.insert(np.linalg.lstsq(others, centred[:, k])[0], k, -1.0)
        guesses.append(np.array(columns)[np.abs(weights + 1) < 0.3].tolist())
    found: list[FixedSum] = []
    for guess in sorted(guesses, key=len):
        is_new = not any(column in each.columns for each in found for column in guess)
        if is_new and 2 <= len(guess) < len(rows) - 1 and _is_constant(rows[:, guess]):
            totals = X[:, guess].sum(axis=1)
            total, slack = float(np.median(totals)), float(np.ptp(totals)) / 2
            total = (
                round(total, 2 - int(np.log10(abs(total)))) if slack > 1e-9 * abs(total) else total
            )
            total = total if abs(total - totals.mean()) <= 2 * slack else float(totals.mean())
            if _is_constant(X[:, guess]):
                found.append(FixedSum(tuple(guess), float(f"{total:.10g}"), slack))
    return tuple(found)


def _is_constant(parts: Array) -> bool:
    """Whether the sum varies far less than its parts do, and no more than rounding explains."""
    totals = parts.sum(axis=1)
    spans = np.sort(np.ptp(parts, axis=0))
    # The least part must matter to the sum, or any small column could join one.
    limit = min(2 * ROUNDING * abs(totals.mean()), 0.05 * spans[-2], 0.5 * spans[0])
    return bool(np.ptp(totals) < limit)
