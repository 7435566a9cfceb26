"""What the user asks of `suggest`: how many runs, where they may go, and toward what goal."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from surrobench.inputs import check_sums, parse_input
from surrogates.space import Input, Space
from surrokit.errors import InputError, unknown
from surrokit.frames import stacked
from surrokit.strategies import Goal, Limit, Strategy

MOST_RUNS = 1_000
_LIMIT = re.compile(r"\s*(.+?)\s*(<=?|>=?|≤|≥)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*")


@dataclass(frozen=True)
class Request:
    """The arguments of `suggest` that `select` does not have. `pending` holds rows of inputs."""

    runs: int = 1
    bounds: Any = None
    fix: Mapping[str, Any] = field(default_factory=dict)
    minimize: str | None = None
    maximize: str | None = None
    subject_to: Sequence[tuple[str, float, float]] = ()
    pending: np.ndarray | None = None
    strategy: str | Strategy | None = None

    def __post_init__(self) -> None:
        if self.runs not in range(1, MOST_RUNS + 1):
            raise InputError(f"ask for 1 to {MOST_RUNS:,} runs, not {self.runs}")
        if not all(
            goal is None or isinstance(goal, str) for goal in (self.minimize, self.maximize)
        ):
            raise InputError('name the response of the goal. One that has no name is "y"')
        for (name, sign, value), (other, against, end) in combinations(self.subject_to, 2):
            if name == other and sign != against and sign * (end - value) > 0:
                raise InputError(f"the limits on {name!r} contradict each other")
        if self.minimize and self.maximize:
            raise InputError("give one goal, and keep the other response within a limit")

    def goal(self, responses: Iterable[str]) -> Goal | None:
        """Return the goal, if there is one."""
        name = self.minimize or self.maximize
        return Goal(_known(name, responses), 1.0 if self.minimize else -1.0) if name else None

    def limits(self, responses: Iterable[str]) -> tuple[Limit, ...]:
        """Return the limits on responses."""
        return tuple(Limit(_known(name, responses), *rest) for name, *rest in self.subject_to)

    def spaces(self, learnt: Space) -> tuple[Space, Space]:
        """Return the space of old and new runs alike, and the part where new ones may go."""
        bounds = {} if self.bounds is None else self.bounds
        if not isinstance(bounds, Mapping):
            if np.shape(bounds) != learnt.bounds.shape:
                raise InputError(
                    f"bounds must have shape {learnt.bounds.shape}, not {np.shape(bounds)}"
                )
            bounds = dict(zip(learnt.names, map(tuple, bounds), strict=True))
        for name in (*bounds, *self.fix):
            if name not in learnt.names:
                raise unknown("input", str(name), learnt.names)
        allowed = [
            _allowed(each, bounds.get(each.name), self.fix.get(each.name)) for each in learnt.inputs
        ]
        check_sums(Space(tuple(allowed), learnt.sums))
        whole = tuple(map(_widened, learnt.inputs, allowed))
        return Space(whole, learnt.sums), Space(tuple(allowed), learnt.sums)


def parse_limit(text: str) -> tuple[str, float, float]:
    """Return the response, the sign and the value of a limit such as `mass<=250`."""
    if not (match := _LIMIT.fullmatch(text)):
        raise InputError(
            f"{text!r} is not a limit on a response, such as 'mass<=250' or 'life>=1e6'"
        )
    return match[1], 1.0 if match[2][0] in "<≤" else -1.0, float(match[3])


def _known(name: str, responses: Iterable[str]) -> str:
    if name not in responses:
        raise unknown("response", name, responses)
    return name


def _allowed(own: Input, bounds: Any, fixed: Any) -> Input:
    if own.kind == "category":
        wanted = [fixed] if fixed is not None else own.levels if bounds is None else bounds
        wanted = wanted.split(",") if isinstance(wanted, str) else list(wanted)
        positions = stacked({own.name: wanted}, {own.name: own.levels}, "the levels")[:, 0]
        if not (positions >= 0).all():
            raise unknown(
                f"level of {own.name},", str(wanted[np.argmin(positions >= 0)]), own.levels
            )
        return Input.of_levels(own.name, np.unique(positions).tolist())
    if fixed is None and bounds is None:
        return own
    if fixed is not None:
        try:
            bounds = (float(fixed), float(fixed))
        except (TypeError, ValueError):
            raise InputError(f"fix {own.name!r} at one number, not at {fixed!r}") from None
    elif own.kind != "listed" and not isinstance(bounds, str | range) and np.size(bounds) == 2:
        bounds = tuple(bounds)
    new = parse_input(own.name, bounds, "log" if own.kind == "log" else "continuous")
    if new.kind == "category" or (own.kind == "log" and new.low <= 0):
        raise InputError(f"{own.name!r} needs numbers, and a logarithm a positive lower bound")
    is_whole = own.kind == "integer" and new.low % 1 == new.high % 1 == 0
    keeps_kind = is_whole and new.kind == "continuous" and "real" not in str(bounds)
    return replace(new, kind="integer") if keeps_kind else new


def _widened(own: Input, new: Input) -> Input:
    if own.kind == "category" or own == new:
        return own
    kind = own.kind if own.kind == "log" or own.kind == new.kind == "integer" else "continuous"
    return Input(own.name, kind, min(own.low, new.low), max(own.high, new.high), (), own.unit)
