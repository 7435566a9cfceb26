"""A response's effects as tables and pictures, and the page that holds them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from surrobench.answers import amount, said_once
from surrobench.explain.effects import Effects
from surrobench.explain.indices import Index
from surrobench.explain.wording import (
    TERMS,
    cautions,
    describe_row,
    headline,
    points,
    trends,
    with_interval,
)
from surrokit.presentation.page import Block, Finding, Listing, Picture, Section, render_page
from surrokit.presentation.table import Cell, TextTable

TITLE = "Which inputs matter"
CURVES = 4  # in one figure


def _cell(index: Index) -> Cell:
    return Cell(*with_interval(index))


def index_table(effects: Effects, most: int | None = None) -> TextTable:
    """The `most` leading inputs, with the shape of their first slice, then the strongest pairs."""
    shapes, subject = trends(effects), effects.subject
    rows: list[list[Cell | str]] = [
        [name, shapes.get(name, ""), _cell(effects.first[name]), _cell(total)]
        for name, total in list(effects.total.items())[:most]
    ]
    if rest := list(effects.total.values())[len(rows) :]:
        rows.append([f"{len(rest):,} more", "", "", f"{points(rest[0].value)}% or less"])
    rows += [
        [f"{a} & {b}", "interaction", "", _cell(i)] for (a, b), i in effects.interactions.items()
    ]
    through = "the centre" if effects.at is None else "point 1"
    model = f"{subject.response.surrogate} on {len(subject.at_runs):,} runs"
    title = f"{subject.name}: {model}, with trends through {through}"
    return TextTable(title, ["input", "trend", "alone", "in total"], rows, labels=2)


def reach_table(effects: Effects, most: int | None = None) -> TextTable:
    """How far each input can move the response from each of the given points."""
    names = [name for name in effects.ranked if name in effects.slices[0].along][:most]
    rows = [
        [
            f"{number}: {amount(slices.y)}" if name == names[0] else "",
            name,
            amount(slices.along[name].y.min()),
            amount(slices.along[name].y.max()),
        ]
        for number, slices in enumerate(effects.slices, start=1)
        for name in names
    ]
    title = f"{effects.subject.name} as one input moves over its range"
    return TextTable(title, ["point: prediction", "input", "lowest", "highest"], rows, labels=2)


def formula_note(effects: Effects) -> str:
    """How to read the formula, and how exact it is."""
    assert effects.formula is not None
    subject = effects.subject
    text = "The formula takes the table's units, and matches the model to within "
    text += f"{effects.formula.error:.1g} {subject.response.unit}".rstrip() + "."
    if subject.space.levels:
        text += " [input=level] is 1 for that level, and otherwise 0."
    if subject.space.sums:
        text += " It holds only where the parts add up, and no part's coefficient stands alone."
    return text


def essentials(effects: Effects) -> list[Block]:
    """The indices and the slices, as pictures."""
    from surrobench.explain.figures import index_figure, slice_figure
    from surrokit.presentation.style import to_png

    if effects.is_constant:
        return []
    subject = effects.subject
    blocks: list[Block] = [
        Picture(
            f"What {subject.name} depends on",
            to_png(index_figure(effects)),
            "Sobol indices: the share of the variance that each input causes, when all vary "
            "evenly over the ranges of the runs. Interactions count for each input in them.",
        )
    ]
    for start in range(0, len(effects.slices), CURVES):
        some = enumerate(effects.slices[start : start + CURVES], start + 1)
        through = {"the centre" if effects.at is None else f"point {k}": s for k, s in some}
        places = "; ".join(f"{k} has {describe_row(subject, s.row)}" for k, s in through.items())
        blocks.append(
            Picture(
                f"{subject.name} along each input",
                to_png(slice_figure(effects, through)),
                "One input moves, and the others stay at the dot. The band should hold 90% of "
                f"new runs. {places[0].upper()}{places[1:]}.",
            )
        )
    return blocks


def render(targets: Mapping[str, Effects], source: str) -> str:
    """Return a self-contained page that opens with a line for each response."""
    notes = said_once({target: cautions(effects) for target, effects in targets.items()})
    sections = [Section("Cautions", [Finding("note", "neutral", line) for line in notes])]
    sections += [Section(target, _evidence(effects)) for target, effects in targets.items()]
    return render_page(TITLE, list(map(headline, targets.values())), sections, source)


def _evidence(effects: Effects) -> list[Block]:
    from surrobench.explain.figures import surface_figure
    from surrokit.presentation.style import to_png

    if not (blocks := essentials(effects)):
        return blocks
    subject = effects.subject
    blocks.insert(1, replace(index_table(effects), note=TERMS))
    if effects.at is not None:
        blocks.append(reach_table(effects))
    if surface := effects.surface:
        first, second = (subject.space.names[column] for column in surface.columns)
        note = "The dots show where the runs lie in these two inputs."
        if len(subject.space.inputs) > 2:
            place = "the centre" if effects.at is None else "point 1"
            note = f"The other inputs stay at {place}. {note[:-1]}, whatever their other inputs."
        if np.isnan(surface.z).any():
            note += " In the grey area the parts cannot add up."
        png = to_png(surface_figure(effects, surface))
        blocks.append(Picture(f"{subject.name} over {first} and {second}", png, note))
    if effects.formula:
        blocks += [formula_note(effects), Listing(effects.formula.text)]
    return blocks
