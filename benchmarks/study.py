"""What a study asks for, as its file states it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Entry:
    """A function, surrogate or method of a study: what to use, and the label it goes by."""

    label: str
    use: str
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    """The settings of a study. `docs/studies.md` describes each one."""

    name: str
    title: str
    seed: int = 0
    repeats: int = 10
    sizes: tuple[int, ...] = (5, 8, 10)
    claims: bool = False
    text: str = ""
    lineups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    noise: float = 0.0
    test_size: int = 2000
    functions: tuple[Entry, ...] = ()
    surrogates: tuple[Entry, ...] = ()
    delivered: tuple[Entry, ...] = ()
    methods: tuple[Entry, ...] = ()
