"""`explain`, and what it returns."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Group, RenderableType
from rich.text import Text

from surrobench.answers import as_text, check_page_replaceable, said_once, save_page
from surrobench.explain.effects import Effects
from surrobench.explain.exhibits import TITLE, formula_note, index_table, reach_table, render
from surrobench.explain.indices import Index
from surrobench.explain.slices import Slices
from surrobench.explain.subject import LEVEL, Fitted, Subject
from surrobench.explain.wording import TERMS, cautions, headline, is_useless
from surrogates.space import Space
from surrogates.threads import one_thread
from surrokit.errors import InputError, unknown
from surrokit.presentation.table import to_terminal
from surrokit.presentation.text import plain_text
from surrokit.tables.table import line_list

MOST_POINTS = 20
PRINTED_INPUTS, PRINTED_TERMS = 12, 70


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The `Effects` for each of the `targets`. Print it for the answer."""

    targets: dict[str, Effects]

    def __getitem__(self, target: str) -> Effects:
        if target not in self.targets:
            raise unknown("target", str(target), self.targets)
        return self.targets[target]

    def to_dict(self) -> dict[str, Any]:
        """Return what `explain --json` prints."""
        targets = {target: _as_data(effects) for target, effects in self.targets.items()}
        return {"targets": targets, "level": LEVEL}

    def write_page(self, path: str | os.PathLike[str], source: str = "") -> None:
        """Write the answer and its plots as one HTML file. `source` says what the model is."""
        check_page_replaceable(Path(path), TITLE, "explain")
        save_page(path, render(self.targets, source))

    def __rich__(self) -> Group:
        parts: list[RenderableType] = [
            Text(plain_text(headline(effects)), style="bold") for effects in self.targets.values()
        ]
        shown = {
            name: each
            for name, each in self.targets.items()
            if not (each.is_constant or is_useless(each.subject))
        }
        for effects in shown.values():
            parts += ["", to_terminal(index_table(effects, PRINTED_INPUTS))]
            if effects.at is not None:
                parts += ["", to_terminal(reach_table(effects, PRINTED_INPUTS))]
            if (formula := effects.formula) and formula.terms <= PRINTED_TERMS:
                parts += ["", Text(plain_text(formula.text))]
                parts.append(Text(plain_text(formula_note(effects)), style="dim"))
            elif formula:
                parts += ["", f"The formula has {formula.terms:,} terms: see --out or --json."]
        if shown:
            parts += ["", Text(TERMS, style="dim")]
        notes = said_once({target: cautions(effects) for target, effects in shown.items()})
        return Group(*parts, *(Text(f"Note: {plain_text(line)}") for line in notes))

    def __repr__(self) -> str:
        return as_text(self)


@one_thread()
def explain(
    space: Space, responses: Mapping[str, Fitted], at: np.ndarray | None = None, seed: int = 0
) -> Explanation:
    """Do the work of `Model.explain`. `at` holds rows of `space`."""
    if seed < 0:
        raise InputError(f"the seed must be from 0 up, not {seed}")
    subjects = [Subject(name, space, response) for name, response in responses.items()]
    if at is not None:
        _check_points(subjects, at)
    return Explanation({each.name: Effects.of(each, at, seed) for each in subjects})


def _check_points(subjects: list[Subject], at: np.ndarray) -> None:
    if not 1 <= len(at) <= MOST_POINTS:
        raise InputError(f"slices can go through 1 to {MOST_POINTS} points, not {len(at):,}")
    space = subjects[0].space
    usable = space.is_usable(at)
    for each in subjects:
        for column in space.columns("category"):
            usable &= np.isin(at[:, column], each.response.good_runs[:, column])
    sums = space.describe()[::-1][: len(space.sums)]
    for is_sound, fault in (
        (usable, "an input is missing, is a level that no good run has, or has no logarithm"),
        (space.keeps_sums(at), f"the parts must add up: {'; '.join(sums)}"),
    ):
        if not is_sound.all():
            points = line_list(np.flatnonzero(~is_sound) + 1, "point")
            raise InputError(f"cannot slice through {points}: {fault}")


def _as_data(effects: Effects) -> dict[str, Any]:
    """One entry of `explain --json`."""
    subject = effects.subject
    indices = {
        name: _index("first", effects.first[name]) | _index("total", total)
        for name, total in effects.total.items()
    }
    return {
        "model": subject.response.surrogate,
        "inputs": {name: indices.pop(name) for name in effects.ranked},
        "sums": indices,
        "interactions": [
            {"inputs": list(pair), **_index("share", index)}
            for pair, index in effects.interactions.items()
        ],
        "dependent": effects.dependent,
        "slices": [_slices(subject.space, slices) for slices in effects.slices],
        "formula": effects.formula.text if effects.formula else None,
        "answer": headline(effects),
        "notes": list(cautions(effects)),
    }


def _index(key: str, index: Index) -> dict[str, Any]:
    return {key: index.value, f"{key}_interval": [index.low, index.high]}


def _slices(space: Space, slices: Slices) -> dict[str, Any]:
    return {
        "at": {name: v.tolist()[0] for name, v in space.as_columns(slices.row[None]).items()},
        "prediction": slices.y,
        "along": {
            name: {key: values.tolist() for key, values in vars(found).items()}
            for name, found in slices.along.items()
        },
    }
