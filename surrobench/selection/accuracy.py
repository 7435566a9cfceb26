"""How far off a model is, in units and in percent, and how far off the user can let it be."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from surrokit.errors import InputError, unknown

Needs = str | float | Sequence[str] | Mapping[str, str | float] | None


@dataclass(frozen=True)
class Need:
    """The largest typical error that will do: an amount, or if `is_relative` a share."""

    limit: float
    is_relative: bool


@dataclass(frozen=True, eq=False)
class Accuracy:
    """The sizes of a model's `errors` on some rows, and the same as `shares`.

    A share is of the row's own response. If the response reaches or crosses zero that would have
    no meaning, so it is `of_range`: of the range of the responses.
    """

    errors: np.ndarray
    shares: np.ndarray
    of_range: bool
    typical: float
    typical_share: float

    @classmethod
    def of(
        cls, y: np.ndarray, errors: np.ndarray, rmse: float, weights: np.ndarray, runs: np.ndarray
    ) -> Self:
        """Summarise the `errors` at responses `y`, or nan. `runs` are the table's responses."""
        known = ~np.isnan(errors)
        y, errors, weights = y[known], np.abs(errors[known]), weights[known]
        if min(y.min(), runs.min()) <= 0 <= max(y.max(), runs.max()):
            return cls(errors, errors / np.ptp(runs), True, rmse, rmse / float(np.ptp(runs)))
        shares = errors / np.abs(y)
        return cls(
            errors, shares, False, rmse, math.hypot(*shares * np.sqrt(weights / weights.sum()))
        )

    def meets(self, need: Need) -> bool:
        """Whether the typical error is within the need."""
        return (self.typical_share if need.is_relative else self.typical) <= need.limit

    def misses(self, need: Need) -> int:
        """Count the rows whose own error is beyond it."""
        return int(np.sum((self.shares if need.is_relative else self.errors) > need.limit))


def parse_needs(
    given: Needs, targets: Collection[str], named: Callable[[str], str] = str
) -> dict[str, Need]:
    """Read needs such as "Rth=5%,mass=2". One without a name is for the other responses.

    `named` turns what the user typed into a response's name.
    """
    pairs: list[tuple[str, str | float]] = []
    if isinstance(given, Mapping):
        pairs = list(given.items())
    elif given is not None:
        for text in given if isinstance(given, list | tuple) else [given]:
            for part in re.split(r"(?<=[\d%]) *,(?=.*=)", str(text)):
                name, _, value = part.rpartition("=")
                pairs.append((name.removesuffix("<").strip(), value))
    needs: dict[str, Need] = {}
    for typed, size in pairs:
        name = named(typed) if typed else ""
        if name and name not in targets:
            raise unknown("response", name, targets)
        if name in needs:
            raise InputError(f"the need of {name or 'all responses'} is given twice")
        needs[name] = _need(str(size).strip())
    return {name: need for name in targets if (need := needs.get(name, needs.get("")))}


def _need(text: str) -> Need:
    try:
        limit = float(text.removesuffix("%"))
    except ValueError:
        limit = math.nan
    if not 0 < limit < math.inf:
        raise InputError(
            f"{text!r} is not an error that a model can be held to: give a positive percentage, "
            "or an amount in the response's units, as in Rth=5% or Rth=0.02"
        )
    return Need(limit / 100, True) if text.endswith("%") else Need(limit, False)
