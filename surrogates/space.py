"""The input space: each input's name, unit and kind, and the sums that must hold.

A row of inputs is always an array of floats in the table's units. A category is the position of its
level, and -1 a level that is not known.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from surrogates.arrays import Array, Mask
from surrogates.sums import FixedSum, find_sums

Kind = Literal["continuous", "log", "integer", "listed", "category"]
MOST_LISTED = 8


@dataclass(frozen=True)
class Input:
    """One input. `levels` holds the numbers of a listed input, or the names of a category."""

    name: str
    kind: Kind
    low: float
    high: float
    levels: tuple = ()
    unit: str = ""

    @classmethod
    def of_levels(cls, name: str, levels: Sequence) -> Self:
        """Return a category if the levels are names, and otherwise a listed input."""
        if any(isinstance(level, str) for level in levels):
            return cls(name, "category", 0.0, len(levels) - 1.0, tuple(map(str, levels)))
        values = tuple(sorted(map(float, levels)))
        return cls(name, "listed", values[0], values[-1], values)

    @classmethod
    def learn(cls, name: str, values: Array, is_scattered: bool) -> Self:
        """Tell a number's kind from its values. `is_scattered` says that some input has many."""
        levels, counts = np.unique(values, return_counts=True)
        low, high, steps = float(levels[0]), float(levels[-1]), np.diff(levels)
        is_whole = low < high and bool((levels % 1 == 0).all()) and max(-low, high) < 1e9
        if 1 < len(levels) <= MOST_LISTED:
            # The levels of a planned design mirror each other, and stand for all between them.
            is_planned = not is_scattered and np.allclose(steps, steps[::-1], rtol=0.02)
            is_whole &= not (is_planned and low == -high)
            is_catalogue = not is_planned and counts.min() > 1 and counts.mean() >= 3
            if is_catalogue and not (is_whole and 2 * len(levels) > high - low + 1):
                return cls.of_levels(name, levels.tolist())
        return cls(name, "integer" if is_whole else "continuous", low, high)

    @property
    def count(self) -> float:
        """How many values it can take."""
        if self.kind == "integer":
            return self.high - self.low + 1
        return len(self.levels) or (math.inf if self.low < self.high else 1)

    def from_unit(self, u: Array) -> Array:
        """Map [0, 1] onto its values, with an equal share for each level."""
        if self.kind == "log":
            return (self.low * (self.high / self.low) ** u).clip(self.low, self.high)
        if self.kind == "continuous":
            return self.low + u * (self.high - self.low)
        position = np.minimum(np.floor(u * self.count), self.count - 1)
        if self.kind == "listed":
            return np.array(self.levels)[position.astype(int)]
        return self.low + position

    def to_unit(self, x: Array) -> Array:
        """Invert `from_unit`. A level goes to the middle of its share."""
        if self.low == self.high:
            return np.full(len(x), 0.5)
        if self.kind == "log":
            return np.log(x / self.low) / np.log(self.high / self.low)
        if self.kind == "continuous":
            return (x - self.low) / (self.high - self.low)
        if self.kind == "listed":
            return (np.interp(x, self.levels, range(len(self.levels))) + 0.5) / self.count
        return (x - self.low + 0.5) / self.count

    def rounded(self, x: Array, steps: float) -> Array:
        """Round to the fewest digits that still tell `steps` parts of the range apart."""
        if self.kind not in ("continuous", "log") or self.low == self.high:
            return x
        sizes = x * np.log(self.high / self.low) if self.kind == "log" else self.high - self.low
        digits = np.ceil(-np.log10(sizes / steps))
        up, down = 10 ** np.maximum(digits, 0), 10 ** np.maximum(-digits, 0)
        return (np.round(x * up / down) * down / up).clip(self.low, self.high) + 0.0

    def describe(self) -> str:
        """Say in a few words what values it takes."""
        if self.levels:
            shown = [f"{level:g}" if self.kind == "listed" else level for level in self.levels]
            return f"one of {', '.join(shown[:12])}{', ...' * (len(shown) > 12)}"
        kind = {"integer": "a whole number ", "log": "logarithmic "}.get(self.kind, "")
        return f"{kind}from {self.low:g} to {self.high:g}"


@dataclass(frozen=True)
class Space:
    """The `inputs`, in the order of a row's columns, and their fixed `sums`."""

    inputs: tuple[Input, ...]
    sums: tuple[FixedSum, ...] = ()

    @classmethod
    def from_bounds(cls, bounds: ArrayLike, kinds: Sequence[Kind] | None = None) -> Self:
        """Return the space of a function: inputs x1, x2, ... within `bounds`, shape (d, 2)."""
        inputs = []
        for column, (low, high) in enumerate(np.asarray(bounds, dtype=float).tolist()):
            kind = kinds[column] if kinds else "continuous"
            levels = tuple(map(str, range(int(high) + 1))) if kind == "category" else ()
            inputs.append(Input(f"x{column + 1}", kind, low, high, levels))
        return cls(tuple(inputs))

    @classmethod
    def learn(
        cls,
        names: Sequence[str],
        X: Array,
        levels: Mapping[str, Sequence[str]],
        log: Sequence[str] = (),
        units: Mapping[str, str] | None = None,
    ) -> Self:
        """Return the space of a table's runs, given the `levels` of its categories."""
        is_scattered = any(len(np.unique(values)) > MOST_LISTED for values in X.T)
        inputs = []
        for name, values in zip(names, X.T, strict=True):
            each = (
                Input.of_levels(name, levels[name])
                if name in levels
                else Input.learn(name, values, is_scattered)
            )
            if name in log:
                each = replace(each, kind="log", levels=())
            inputs.append(replace(each, unit=(units or {}).get(name, "")))
        numeric = [k for k, each in enumerate(inputs) if each.kind != "category" and each.count > 1]
        sums = find_sums(X, numeric)
        for column in (column for each in sums for column in each.columns):
            if inputs[column].kind == "listed":  # A blend's levels are those of its design.
                inputs[column] = replace(inputs[column], kind="continuous", levels=())
        return cls(tuple(inputs), sums)

    @property
    def names(self) -> tuple[str, ...]:
        """The inputs' names."""
        return tuple(each.name for each in self.inputs)

    @property
    def bounds(self) -> Array:
        """Each input's range, shape (d, 2)."""
        return np.array([(each.low, each.high) for each in self.inputs])

    @property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """The levels of each category, by name."""
        return {each.name: each.levels for each in self.inputs if each.kind == "category"}

    def columns(self, *kinds: Kind) -> list[int]:
        """Return the positions of the inputs of these kinds."""
        return [column for column, each in enumerate(self.inputs) if each.kind in kinds]

    def with_positions(self) -> "Space":
        """Return the same space with each category as a list of its levels' positions."""
        inputs = (
            Input.of_levels(each.name, range(len(each.levels))) if each.kind == "category" else each
            for each in self.inputs
        )
        return Space(tuple(inputs), self.sums)

    def from_unit(self, U: ArrayLike) -> Array:
        """Map points of the unit box, shape (m, d), to valid rows that keep the sums."""
        U = np.asarray(U, dtype=float)
        X = np.column_stack([each.from_unit(u) for each, u in zip(self.inputs, U.T, strict=True)])
        for each in self.sums:
            columns = list(each.columns)
            X[:, columns] = each.spread(U[:, columns], self.bounds[columns])
        return self._settled(X, math.inf)

    def nearest(self, U: Array) -> Array:
        """Return the valid rows nearest to positions such as `to_unit` gives, or beyond them."""
        X = np.column_stack(
            [e.from_unit(u) for e, u in zip(self.inputs, U.clip(0, 1).T, strict=True)]
        )
        for each in self.sums:
            columns = list(each.columns)
            X[:, columns] = each.project(X[:, columns], self.bounds[columns])
        return self._settled(X, math.inf)

    def to_unit(self, X: Array) -> Array:
        """Return each input's position in its range, shape (m, d)."""
        return np.column_stack([each.to_unit(x) for each, x in zip(self.inputs, X.T, strict=True)])

    def embed(self, X: Array) -> Array:
        """Return coordinates for distances: ranges have length 1, and so has a change of level."""
        parts = [
            (x[:, None] == np.arange(each.count)) / 2**0.5
            if each.kind == "category"
            else each.to_unit(x)
            for each, x in zip(self.inputs, X.T, strict=True)
        ]
        return np.column_stack(parts)

    def rounded(self, X: Array, steps: float = 1000) -> Array:
        """Round rows to digits that a person can type, keeping their sums."""
        columns = [each.rounded(x, steps) for each, x in zip(self.inputs, X.T, strict=True)]
        in_sums = [any(k in each.columns for each in self.sums) for k in range(len(columns))]
        return self._settled(np.where(in_sums, X, np.column_stack(columns)), steps)

    def is_usable(self, X: Array) -> Mask:
        """Mark the rows that a model can take: complete, of known levels, and positive for logs."""
        usable = np.isfinite(X).all(axis=1) & (X[:, self.columns("log")] > 0).all(axis=1)
        usable &= (X[:, self.columns("category")] >= 0).all(axis=1)
        return np.asarray(usable)

    def keeps_sums(self, X: Array) -> Mask:
        """Mark the rows in which every sum holds."""
        return np.all([np.ones(len(X), dtype=bool), *(each.holds(X) for each in self.sums)], axis=0)

    def as_columns(self, X: Array) -> dict[str, np.ndarray]:
        """Return rows by input name, with whole numbers as integers and levels as their names."""
        columns: dict[str, np.ndarray] = dict(zip(self.names, X.T, strict=True))
        for each in self.inputs:
            if each.kind == "category":
                columns[each.name] = np.array(each.levels, dtype=object)[
                    columns[each.name].astype(int)
                ]
            elif each.kind == "integer":
                columns[each.name] = columns[each.name].astype(int)
        return columns

    def describe(self) -> list[str]:
        """Return a clause for each input that is not plainly continuous, and for each sum."""
        clauses = [f"{e.name} is {e.describe()}" for e in self.inputs if e.kind != "continuous"]
        return clauses + [
            f"{' + '.join(self.names[column] for column in each.columns)} is {each.total:g}"
            for each in self.sums
        ]

    def _settled(self, X: Array, steps: float) -> Array:
        """Round each sum's parts, so that they still add up."""
        for each in self.sums:
            columns = list(each.columns)
            parts = [self.inputs[column] for column in columns]
            spans = [part.high - part.low for part in parts if part.low < part.high]
            digits = np.ceil(-np.log10(min(spans, default=1.0)) + np.log10(min(steps, 1e12)))
            whole = np.array([part.kind == "integer" for part in parts])
            X[:, columns] = each.rounded(X[:, columns], self.bounds[columns], whole, int(digits))
        return X
