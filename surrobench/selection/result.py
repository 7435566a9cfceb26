"""What `select` returns."""

import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console, Group, RenderableType
from rich.text import Text

from benchmarks.errors import InputError, unknown
from benchmarks.files import atomic_write
from benchmarks.presentation.table import to_terminal
from benchmarks.presentation.text import plain_text
from surrobench.model import Model
from surrobench.selection.destinations import check_page_replaceable
from surrobench.selection.exhibits import ranking_table
from surrobench.selection.records import Ranking
from surrobench.selection.serial import as_data
from surrobench.selection.wording import answer, cautions


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """A `Ranking` for each of the `targets`, and `notes` on the runs. Print it for the answer."""

    targets: dict[str, Ranking]
    notes: tuple[str, ...] = ()

    def __getitem__(self, target: str) -> Ranking:
        if target not in self.targets:
            raise unknown("target", str(target), self.targets)
        return self.targets[target]

    @property
    def best(self) -> str | None:
        """The name of the only response's winner. With several, use `selection[target].best`."""
        first, *others = self.targets.values()
        if others:
            raise InputError(f"name the response, as in selection[{first.plan.target!r}].best")
        return first.best

    @property
    def model(self) -> Model:
        """The winners, fitted to all rows."""
        plan = next(iter(self.targets.values())).plan
        responses = {target: ranking.fitted for target, ranking in self.targets.items()}
        return Model(plan.runs.inputs, responses, plan.log_inputs)

    def predict(self, X: Any, target: str | None = None) -> np.ndarray:
        """Predict with the winners; see `Model.predict`."""
        return self.model.predict(X, target)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file that `surrobench.load` and `surrobench predict` read."""
        self.model.save(path)

    def to_dict(self) -> dict[str, Any]:
        """Return what `select --json` prints."""
        targets = {target: as_data(ranking) for target, ranking in self.targets.items()}
        return {"targets": targets, "notes": list(self.notes)}

    def write_page(self, path: str | os.PathLike[str], source: str = "") -> None:
        """Write the answer and its plots as one HTML file. `source` says what the runs are."""
        from surrobench.selection.page import render

        check_page_replaceable(Path(path))
        page = render(list(self.targets.values()), self.notes, source)
        with atomic_write(path) as file:
            file.write(page.encode(errors="replace"))

    def __rich__(self) -> Group:
        parts: list[RenderableType] = []
        for ranking in self.targets.values():
            if ranking.winner:
                parts += ["", to_terminal(ranking_table(ranking))]
            verdict, *details = map(plain_text, answer(ranking))
            parts += ["", Text(verdict, style="bold"), *map(Text, details)]
            for line in cautions(ranking):
                parts += ["", Text(f"Note: {plain_text(line)}")]
        return Group(*parts[1:])

    def __repr__(self) -> str:
        text = io.StringIO()
        Console(file=text, width=100, color_system=None, force_jupyter=False).print(self)
        lines = [*self.notes, *text.getvalue().splitlines()]
        return "\n".join(line.rstrip() for line in lines)
