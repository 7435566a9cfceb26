"""Which method measures the errors, and which ranks."""

from copy import deepcopy
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from sklearn.base import clone

import cvmethods
from benchmarks import registry
from benchmarks.adapters import as_method
from benchmarks.errors import InputError, unknown
from cvmethods.scores import LOSSES
from surrobench.selection import defaults


@dataclass(frozen=True)
class Named:
    """A method, and the name that the user knows it by."""

    name: str
    method: Any


@dataclass(frozen=True)
class Methods:
    """`held_out` gives every error that is shown. It ranks too, unless there is a `ranker`.

    `set_aside` names the candidates for whose sake the reference method was not used.
    """

    held_out: Named
    ranker: Named | None = None
    set_aside: tuple[str, ...] = ()


def pick_methods(
    wanted: Any, candidates: dict[str, Any], rows: int, grouped: bool, loss: str | None, seed: int
) -> Methods:
    """Resolve the method that the user asked for, by name or as an object, or the default."""
    if loss is not None and loss not in LOSSES:
        raise unknown("loss", loss, LOSSES)
    usual = named_method(defaults.method_name(rows, grouped), rows, loss, seed)
    if wanted is None:
        return Methods(usual)
    asked = named_method(wanted, rows, loss, seed)
    method = asked.method
    if isinstance(method, cvmethods.HeldOutMethod):
        if isinstance(method, cvmethods.GroupFolds) and not grouped:
            raise InputError("the group method needs groups: name their columns with --group")
        # A model tuned on all rows has seen the held-out ones, so its errors are not shown.
        return Methods(asked) if method.retune else Methods(usual, asked)
    if isinstance(method, cvmethods.Reference) and not method.judges(list(candidates.values())):
        akin = tuple(name for name, model in candidates.items() if not method.judges([model]))
        return Methods(usual, set_aside=akin)
    if loss not in (None, "squared") and "loss" not in _parameters(method):
        raise InputError(f"{asked.name} cannot rank by {loss} error: use a held-out method")
    return Methods(usual, asked)


def named_method(wanted: Any, rows: int, loss: str | None, seed: int) -> Named:
    """Build a method from its name. An object keeps its folds, and its seed if it has one."""
    if not isinstance(wanted, str):
        return Named(type(wanted).__name__, _seeded(configured(as_method(wanted), loss=loss), seed))
    folds = defaults.fold_count(rows) if wanted in ("kfold", "group") else None
    method = configured(registry.method(wanted), loss=loss, random_state=seed, n_splits=folds)
    return Named(wanted, _seeded(method, seed))


def _seeded(method: Any, seed: int) -> Any:
    """Candidates are scored one by one, so only a whole-number seed gives all the same folds."""
    method = deepcopy(method)
    for part in (method, getattr(method, "splitter", None)):
        if not isinstance(getattr(part, "random_state", 0), Integral):
            part.random_state = seed  # type: ignore[union-attr]
    return method


def configured(estimator: Any, **settings: Any) -> Any:
    """Return a copy with those settings that it takes, leaving out any that are None."""
    taken = {k: v for k, v in settings.items() if v is not None and k in _parameters(estimator)}
    return clone(estimator).set_params(**taken) if taken else estimator


def _parameters(estimator: Any) -> dict[str, Any]:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}
