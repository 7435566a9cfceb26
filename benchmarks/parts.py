"""A study's entries in the form that travels to workers and keys the stored rows."""

import copy
import json
import platform
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sklearn.base import clone

from benchmarks import registry
from benchmarks.sources import Sources, code_digest, fingerprint
from benchmarks.study import Entry

_NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pydoe")
_MODEL_CODE = (
    "surrogates",
    "cvmethods",
    "benchmarks.catalog",
    "benchmarks.adapters",
    "benchmarks.trials",
)
_OUR_CODE = {
    "function": ("benchmarks.designs", "benchmarks.problems"),
    "surrogate": _MODEL_CODE,
    "method": _MODEL_CODE,
}


@dataclass(frozen=True)
class Part:
    """A recipe for a function, surrogate or method. Equal fingerprints give equal rows."""

    fingerprint: str
    kind: registry.Kind = field(compare=False)
    entry: Entry = field(compare=False)
    sources: Sources = field(compare=False)

    @classmethod
    def resolve(cls, kind: registry.Kind, entry: Entry, folder: Path) -> "Part":
        """Find the code that `entry` names, looking for files in `folder`."""
        sources = Sources(folder)
        registry.build(kind, entry.use, entry.parameters, sources)
        settings = json.dumps(entry.parameters, sort_keys=True, default=str)
        mark = fingerprint(kind, entry.use, settings, sources.digest(), environment(kind))
        return cls(mark, kind, entry, sources)

    def seeded(self, seed: int) -> Any:
        """Return a fresh copy, with `seed` as every `random_state` unless the study sets one."""
        fresh = (clone if self.kind == "surrogate" else copy.deepcopy)(built(self))
        if "random_state'" not in repr(self.entry.parameters):
            _set_seeds(fresh, seed)
        return fresh


@lru_cache(maxsize=256)
def built(part: Part) -> Any:
    """Return the object that a part describes, made once in each process."""
    return registry.build(part.kind, part.entry.use, part.entry.parameters, part.sources)


def environment(kind: str) -> str:
    """Return a hash of our code and of the libraries that a kind of part depends on."""
    return fingerprint(code_digest(_OUR_CODE[kind]), _versions(_NUMERICAL_LIBRARIES))


def library_versions() -> dict[str, str]:
    """Return the versions to store with a run."""
    packages = ("surrobench", *_NUMERICAL_LIBRARIES, "smt", "pandas")
    return {"python": platform.python_version(), **_versions(packages)}


@lru_cache
def _versions(packages: tuple[str, ...]) -> dict[str, str]:
    return {package: version(package) for package in packages}


def _set_seeds(owner: Any, seed: int) -> None:
    """Reach into pipelines, ensembles and splitters, which `set_params` alone does not."""
    if isinstance(owner, type):
        return
    if hasattr(owner, "random_state"):
        with suppress(AttributeError):  # A frozen record keeps its own.
            owner.random_state = seed
    members = owner.get_params(deep=False).values() if hasattr(owner, "get_params") else ()
    for member in owner if isinstance(owner, list | tuple) else members:
        _set_seeds(member, seed)
