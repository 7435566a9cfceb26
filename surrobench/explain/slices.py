"""The model along one input, and over two, while the others stay as they are in a given row."""

from dataclasses import dataclass

import numpy as np

from surrobench.explain.subject import Subject
from surrogates.arrays import Array

STEPS = 41


@dataclass(frozen=True, eq=False)
class Slice:
    """Predictions `y` at an input's `values`, and the band that holds 90% of new runs."""

    values: np.ndarray
    y: Array
    low: Array
    high: Array


@dataclass(frozen=True, eq=False)
class Slices:
    """A slice `along` each input that varies, through a `row` where the model predicts `y`."""

    row: Array
    y: float
    along: dict[str, Slice]


@dataclass(frozen=True, eq=False)
class Surface:
    """Predictions `z[j, i]` at `x[i]` and `y[j]` of two `columns`; nan where a sum cannot hold."""

    columns: tuple[int, int]
    x: Array
    y: Array
    z: Array


def steps(subject: Subject, column: int) -> Array:
    """Return an input's levels, or evenly spread values of its range."""
    each = subject.domain.inputs[column]
    return (
        np.array(each.levels)
        if each.levels
        else np.unique(each.from_unit(np.linspace(0, 1, STEPS)))
    )


def slices_through(subject: Subject, row: Array) -> Slices:
    """Move each input in turn over its range."""
    along = {}
    for column, each in enumerate(subject.domain.inputs):
        if each.count > 1:
            X = subject.moved(row, [column], steps(subject, column)[:, None])
            along[each.name] = Slice(subject.space.as_columns(X)[each.name], *subject.band(X))
    return Slices(row, subject.predict(row[None]).item(), along)


def surface_through(subject: Subject, row: Array, ranked: list[int]) -> Surface | None:
    """Move the first two of the `ranked` inputs that can move independently."""
    varying = [column for column in ranked if subject.domain.inputs[column].count > 1]
    tied = [set(each.columns) for each in subject.space.sums]
    partners = [column for column in varying[1:] if {varying[0], column} not in tied]
    if not partners:
        return None
    columns = varying[0], partners[0]
    x, y = (steps(subject, column) for column in columns)
    X = subject.moved(row, list(columns), np.dstack(np.meshgrid(x, y)).reshape(-1, 2))
    z = np.where(subject.space.keeps_sums(X), subject.predict(X), np.nan)
    return Surface(columns, x, y, z.reshape(len(y), len(x)))
