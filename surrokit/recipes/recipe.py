"""The one recipe: what to use, its parameters and label, and how it gets a seed."""

import copy
import inspect
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any
from uuid import uuid4

import joblib
import numpy as np
from sklearn.base import clone

from surrokit.recipes import names
from surrokit.recipes.entry import Entry
from surrokit.recipes.plug_ins import Sources, fingerprint

_OURS = {"surrogates", "cvmethods", "testfunctions"}


@dataclass(frozen=True)
class Recipe:
    """All that any process needs to make a function, surrogate, method, design or metric."""

    kind: names.Kind = field(compare=False)
    entry: Entry = field(compare=False)
    sources: Sources = field(default_factory=Sources, compare=False)
    settings: dict[str, Any] = field(default_factory=dict, compare=False)  # for `set_params`
    identity: str = field(default_factory=lambda: uuid4().hex)

    def __post_init__(self) -> None:
        self.prototype()  # to refuse a bad entry at once, and to read its files

    @property
    def label(self) -> str:
        """Its name in tables and messages."""
        return self.entry.label

    @property
    def is_named(self) -> bool:
        """Whether it was given by name, and not as an object."""
        return isinstance(self.entry.use, str)

    @property
    def is_ours(self) -> bool:
        """Whether it is named, and none but this package's code goes into it."""
        return self.is_named and not (self.sources.files or self.sources.packages - _OURS)

    def prototype(self) -> Any:
        """Return the object, made once in each process. It is shared: use `seeded` to work with."""
        return _prototype(self)

    def seeded(self, seed: int) -> Any:
        """Return a fresh copy that draws from `seed`, inside pipelines and ensembles too.

        A seed that the user chose, as a parameter or on an object, is kept.
        """
        fresh = (clone if self.kind == "surrogate" else copy.deepcopy)(self.prototype())
        is_chosen = any(
            f"'{name}'" in repr(self.entry.parameters) for name in ("random_state", "seed")
        )
        _set_seeds(fresh, seed, replace=self.is_named and not is_chosen)
        return fresh.set_params(**self.settings) if self.settings else fresh

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the name or object, the parameters, and the code that they led to."""
        settings = json.dumps(self.entry.parameters, sort_keys=True, default=_object_digest)
        use = self.entry.use if self.is_named else _object_digest(self.entry.use)
        return fingerprint(self.kind, use, settings, self.sources.digest())


def prepare(recipes: list[Recipe], *code: object) -> None:
    """Warm up a worker: make the recipes' objects. Receiving `code` has imported its modules."""
    for recipe in recipes:
        recipe.prototype()


@contextmanager
def global_seed(seed: int) -> Iterator[None]:
    """Seed numpy's global generator within a block, for plug-ins that draw from it."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002


@lru_cache(maxsize=256)
def _prototype(recipe: Recipe) -> Any:
    return names.build(recipe.kind, recipe.entry.use, recipe.entry.parameters, recipe.sources)


def _object_digest(value: Any) -> str:
    """Hash an object's state and source. One that cannot be hashed equals no earlier object."""
    source = ""
    with suppress(OSError, TypeError):
        source = inspect.getsource(value if inspect.isroutine(value) else type(value))
    try:
        return fingerprint(joblib.hash([value, inspect.isroutine(value) and vars(value)]), source)
    except Exception:  # Pickling fails in many ways.
        return uuid4().hex


def _set_seeds(owner: Any, seed: int, replace: bool) -> None:
    """Reach into pipelines, ensembles, splitters and smt's options, as `set_params` does not."""

    def is_open(value: Any) -> bool:
        return replace or not (isinstance(value, Integral) and int(value) >= 0)

    if isinstance(owner, type):
        return
    if hasattr(owner, "random_state") and is_open(owner.random_state):
        with suppress(AttributeError):  # A frozen record keeps its own.
            owner.random_state = seed
    is_smt = hasattr(owner, "predict_values") and owner.options.is_declared("seed")
    if is_smt and is_open(owner.options["seed"]):
        owner.options["seed"] = seed
    members = owner.get_params(deep=False).values() if hasattr(owner, "get_params") else ()
    for member in owner if isinstance(owner, list | tuple) else members:
        _set_seeds(member, seed, replace)
