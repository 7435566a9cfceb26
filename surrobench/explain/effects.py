"""All that is found out about one response."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from surrobench.explain.dependence import dependent_inputs
from surrobench.explain.formula import Formula, formula_of
from surrobench.explain.indices import Index, Indices, estimate
from surrobench.explain.slices import Slices, Surface, slices_through, surface_through
from surrobench.explain.subject import Subject


@dataclass(frozen=True, eq=False)
class Effects:
    """How the inputs act on one response. `at` holds the rows to slice through, if any."""

    subject: Subject = field(repr=False)
    indices: Indices
    at: np.ndarray | None = field(default=None, repr=False)

    @classmethod
    def of(cls, subject: Subject, at: np.ndarray | None = None, seed: int = 0) -> "Effects":
        """Estimate the indices. The rest is quick, and waits until it is asked for."""
        return cls(subject, estimate(subject, seed), at)

    @property
    def first(self) -> dict[str, Index]:
        """The share of the variance that each input causes alone."""
        return self.indices.first

    @property
    def total(self) -> dict[str, Index]:
        """The share that each input has a hand in, largest first."""
        return self.indices.total

    @property
    def interactions(self) -> dict[tuple[str, str], Index]:
        """The largest shares that two inputs cause only together."""
        return self.indices.pairs

    @property
    def ranked(self) -> list[str]:
        """The inputs, without the sums, from the largest total index down."""
        return [name for name in self.total if name in self.subject.space.names]

    @property
    def is_constant(self) -> bool:
        """Whether the model predicts one value everywhere."""
        return not any(index.value for index in self.total.values())

    @cached_property
    def slices(self) -> list[Slices]:
        """The slices through each row of `at`, or through the centre."""
        rows = [self.subject.centre] if self.at is None else self.at
        return [slices_through(self.subject, row) for row in rows]

    @cached_property
    def surface(self) -> Surface | None:
        """The model over the two leading inputs, through the first slices' row."""
        columns = [self.subject.space.names.index(name) for name in self.ranked]
        return surface_through(self.subject, self.slices[0].row, columns)

    @cached_property
    def formula(self) -> Formula | None:
        """The model written out, if it is a polynomial."""
        return formula_of(self.subject)

    @cached_property
    def dependent(self) -> list[str]:
        """The inputs that moved together in the runs."""
        return dependent_inputs(self.subject)
