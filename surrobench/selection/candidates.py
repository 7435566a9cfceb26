"""The models that enter a comparison, from the names or objects that the user gave."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from benchmarks import catalog, registry
from benchmarks.adapters import as_surrogate
from benchmarks.errors import InputError
from benchmarks.sources import Sources
from surrobench.selection import defaults
from surrobench.selection.methods import configured
from surrogates import LogResponse

Models = str | Sequence[Any] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Entrant:
    """A name or a regressor, and all that any process needs to build the model from it.

    `sources` keeps a plug-in's file as it was when first read.
    """

    entry: Any
    seed: int
    logged: bool = False
    sources: Sources = field(default_factory=Sources)

    @property
    def is_plug_in(self) -> bool:
        """Whether it names code from outside this package."""
        if not isinstance(self.entry, str):
            return False
        return self.entry.removeprefix("log-") not in catalog.SURROGATES

    def build(self) -> Any:
        """Return the unfitted regressor, or raise InputError."""
        if isinstance(self.entry, str):
            model = registry.build("surrogate", self.entry, {}, self.sources)
            model = configured(model, random_state=self.seed)
        else:
            model = as_surrogate(self.entry)
        return LogResponse(model) if self.logged else model


def entrants(wanted: Models, y: np.ndarray, logged: bool, seed: int) -> dict[str, Entrant]:
    """The `wanted` models by label, or the defaults for `y`. All fit log(y) if it is `logged`."""
    if wanted is None:
        extra = defaults.LOG_CANDIDATES if defaults.is_wide(y) and not logged else ()
        wanted = (*defaults.CANDIDATES, *extra)
    if isinstance(wanted, str):
        wanted = [name.strip() for name in wanted.split(",") if name.strip()]
    found = {}
    for name, entry in wanted.items() if isinstance(wanted, Mapping) else _labelled(wanted):
        needs_log = logged and not isinstance(Entrant(entry, seed).build(), LogResponse)
        found[f"log-{name}" if needs_log else str(name)] = Entrant(entry, seed, needs_log)
    if not found:
        raise InputError("name at least one model to compare")
    return found


def _labelled(models: Any) -> list[tuple[str, Any]]:
    """Names stand for themselves, and objects go by their class, numbered if it recurs."""
    models = [models] if hasattr(models, "get_params") else list(models)
    names = [model if isinstance(model, str) else type(model).__name__ for model in models]
    return [
        (name if name is model or names.count(name) == 1 else f"{name}-{number}", model)
        for number, (name, model) in enumerate(zip(names, models, strict=True), start=1)
    ]
