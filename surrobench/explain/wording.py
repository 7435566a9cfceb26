"""A response's effects in plain words, and the reasons to be careful with them."""

from collections.abc import Iterator
from dataclasses import astuple

import numpy as np

from surrobench.answers import amount, written
from surrobench.explain.effects import Effects
from surrobench.explain.indices import Index
from surrobench.explain.slices import Slice
from surrobench.explain.subject import Subject
from surrogates.region import Region
from surrokit.tables.table import line_list, listing

LEADING, MOST_NAMED = 0.1, 4  # the least total index of an input that the headline names
NEGLIGIBLE = 0.01
ROUGH, USELESS = 0.4, 0.9  # held-out errors, in deviations of the predictions
FLAT = 0.02  # of a change: what is too small to mention beside it

TERMS = (
    "Each figure is a share of the response's variance, with its 90% interval. Alone: what the "
    "input causes by itself (its first-order Sobol index). In total: what it has a hand in, with "
    "its interactions (its total index). A pair's share is what the two cause only together."
)


def points(share: float) -> str:
    """A share in percent, with a decimal where it is small."""
    return f"{100 * share:.{0 if share >= 0.0995 else 1}f}"


def with_interval(index: Index) -> tuple[str, str]:
    """An index and its interval, with a decimal if it is small or the interval narrow."""
    digits = int(index.value < 0.1 or index.high - index.low < 0.02)
    value, low, high = (f"{100 * share:.{digits}f}" for share in astuple(index))
    return f"{value}%", f"[{low}, {high}]"


def is_useless(subject: Subject) -> bool:
    """Whether the model's error is about as large as the changes that it predicts."""
    return subject.relative_error >= USELESS


def headline(effects: Effects) -> str:
    """Which inputs matter, in a line."""
    subject, total = effects.subject, effects.total
    if effects.is_constant:
        return f"The model of {subject.name} is a constant, so no input matters to it."
    if is_useless(subject):
        return (
            f"These runs do not show what {subject.name} depends on: the model's error, "
            f"{amount(subject.error, subject.response.unit)}, is about as large as the changes "
            "that it predicts, or larger."
        )
    first, *others = effects.ranked
    leading = [first, *(name for name in others[: MOST_NAMED - 1] if total[name].value >= LEADING)]
    shares = [f"{name} ({points(total[name].value)}%)" for name in leading]
    shares[0] = f"{first} (involved in {points(total[first].value)}% of its variance)"
    text = f"{subject.name} depends most on {', then '.join(shares)}."
    varying = effects.slices[0].along
    idle = [name for name in others if name in varying and total[name].high < NEGLIGIBLE]
    if idle := [name for name in idle if name not in effects.dependent]:
        text += f" It hardly depends on {listing(idle, 6)}."
    return text


def trends(effects: Effects) -> dict[str, str]:
    """The shape of each input's first slice, in a few words."""
    scale = np.log if effects.subject.is_logged else np.asarray
    curves = {name: (scale(found.y), found) for name, found in effects.slices[0].along.items()}
    least = FLAT * max(np.ptp(y) for y, _ in curves.values())
    return {
        name: _shape(y, found)
        if np.ptp(y) > least
        else "flat" + " here" * (effects.total[name].value >= NEGLIGIBLE)
        for name, (y, found) in curves.items()
    }


def _shape(y: np.ndarray, found: Slice) -> str:
    change = np.ptp(y)
    lowest, highest = (found.values[k] for k in (y.argmin(), y.argmax()))
    if isinstance(lowest, str):
        return f"{lowest} lowest, {highest} highest"
    falls, rises = ((np.maximum.accumulate(v) - v).max() > FLAT * change for v in (y, -y))
    if not (falls and rises):
        return "falls" if falls else "rises"
    turns = [
        f"{word} near {amount(value) if isinstance(value, float) else value}"
        for word, value in (("lowest", lowest), ("highest", highest))
        if found.values[0] < value < found.values[-1]
    ]
    return ", ".join(turns) or "wavy"


def describe_row(subject: Subject, row: np.ndarray) -> str:
    """A row's inputs by name."""
    values = subject.space.as_columns(row[None])
    return listing(f"{name} = {written(value[0])}" for name, value in values.items())


def on_inputs(effects: Effects) -> Iterator[str]:
    """Say where the inputs are not independent, as Sobol indices take them to be."""
    space = effects.subject.space
    if effects.dependent:
        yield (
            f"These inputs moved together in the runs: {listing(effects.dependent)}. The indices "
            "vary each on its own, into corners without runs, so they may credit the wrong one. "
            "Add runs that vary them apart."
        )
    for each in space.sums:
        yield (
            f"{' + '.join(space.names[column] for column in each.columns)} is always "
            f"{each.total:g}, so no part can change alone. A part's figures are for trading it "
            "against the others, which keep their proportions. They overlap, and do not add up."
        )


def cautions(effects: Effects) -> Iterator[str]:
    """What could make the indices or the slices mislead."""
    subject = effects.subject
    space, runs = subject.space, subject.response.good_runs
    if effects.is_constant:
        return
    if ROUGH <= subject.relative_error < USELESS:
        yield (
            f"The model's error is {subject.relative_error:.0%} of the spread of its predictions, "
            "so trust the intervals more than the figures. Unless that error is noise, more runs "
            "will narrow them."
        )
    yield from on_inputs(effects)
    if fixed := [each.name for each in subject.domain.inputs if each.count == 1]:
        yield f"These inputs never vary in the runs, so their effect is unknown: {listing(fixed)}."
    if logged := [space.names[column] for column in space.columns("log")]:
        yield f"These inputs vary evenly in their logarithm: {listing(logged)}."
    if failed := len(subject.response.failed_runs):
        yield (
            f"{failed:,} run{'s' * (failed > 1)} failed. The figures cover the whole ranges of "
            "the others, and so may cover places where runs fail."
        )
    if effects.at is not None and (beyond := Region(space, runs).outside(effects.at)).any():
        yield (
            "Slices through these points leave the region of the runs, so they are "
            f"extrapolations: {line_list(np.flatnonzero(beyond) + 1, 'point')}."
        )
