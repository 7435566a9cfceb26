"""A table with a model's predictions added, written block by block."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TextIO

import numpy as np

from surrobench.model import Model, Prediction
from surrogates.space import Space
from surrokit.tables.cells import fold
from surrokit.tables.columns import matching_columns, matching_indices
from surrokit.tables.table import Table, listing
from surrokit.tables.writer import write_header, write_rows

LEVEL = 0.9


def write_predictions(
    stream: TextIO, model: Model, blocks: Iterable[Table], std: bool = True
) -> list[str]:
    """Write each block's own columns and then the predictions. Returns notes for the user."""
    notes: list[str] = []
    doubts: Counter[str] = Counter()
    inputs: list[str] = []
    examples: dict[str, str] = {}
    rows = 0
    for block in blocks:
        notes += block.notes
        inputs = inputs or _input_columns(block, model, notes)
        described = list(zip(inputs, model.space.inputs, strict=True))
        levels = {name: each.levels for name, each in described if each.kind == "category"}
        X = matching_columns(block, inputs, levels, {name: each.unit for name, each in described})
        predictions = model.assess_rows(X, LEVEL if std else None)
        added = list(_added_columns(model, predictions))
        if rows == 0:
            write_header(stream, _header(block, inputs, [name for name, _ in added], notes))
        write_rows(stream, [values for _, values in added], block, inputs)
        rows += len(block)
        doubts.update(_count_doubts(predictions))
        examples = dict(_unusable(block, inputs, model.space, X)) | examples
    notes += [f"{doubt}: {count:,} of {rows:,} rows" for doubt, count in (+doubts).items()]
    return [*notes, *examples.values()]


def _unusable(
    table: Table, inputs: list[str], space: Space, X: np.ndarray
) -> Iterator[tuple[str, str]]:
    """For each input, the first cell that the model cannot take."""
    for name, each, values in zip(inputs, space.inputs, X.T, strict=True):
        if len(rows := np.flatnonzero(~Space((each,)).is_usable(values[:, None]))):
            cell = table.columns[table.names.index(name)][rows[0]]
            known = f". It must be {each.describe()}" * (each.kind == "category")
            yield (
                name,
                f"the first unusable {name} is {cell!r}, on line {table.lines[rows[0]]}{known}",
            )


def _input_columns(table: Table, model: Model, notes: list[str]) -> list[str]:
    is_bare = not table.has_header and len(table.names) == len(model.inputs)
    if is_bare and set(table.names) != set(model.inputs):
        notes.append(f"the columns are taken to be {listing(model.inputs)}, in that order")
        return list(table.names)
    return [table.names[index] for index in matching_indices(table, model.inputs)]


def _added_columns(
    model: Model, predictions: dict[str, Prediction]
) -> Iterator[tuple[str, np.ndarray]]:
    for target, prediction in predictions.items():
        yield target, prediction.mean
        for suffix in ("std", "low", "high"):
            if (values := getattr(prediction, suffix)) is not None:
                yield f"{target}_{suffix}", values
        yield f"{target}_outside", prediction.outside
        if len(model.responses[target].failed_runs):
            yield f"{target}_near_failure", prediction.near_failure


def _header(table: Table, inputs: list[str], added: list[str], notes: list[str]) -> list[str]:
    """Distinct names. A target keeps its own, so the table's column of that name gives way."""
    names = list(table.names)
    reserved = set(map(fold, added))
    for index, name in enumerate(table.names):
        if fold(name) in reserved and name not in inputs:
            names[index] = _distinct(name, "_given", [*names, *added])
            notes.append(f"the table's own {name} is kept as {names[index]}")
    for name in added:
        names.append(_distinct(name, "_predicted", names))
    return names


def _distinct(name: str, suffix: str, taken: list[str]) -> str:
    while name in taken:
        name += suffix
    return name


def _count_doubts(predictions: dict[str, Prediction]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for target, prediction in predictions.items():
        for doubt, marks in (
            (
                "not predicted, as an input is missing, is a new level or has no logarithm",
                np.isnan(prediction.mean),
            ),
            ("outside the region of the runs", prediction.outside),
            ("nearest to a failed run", prediction.near_failure),
        ):
            counts[f"{target}: {doubt}"] = int(marks.sum())
    return counts
