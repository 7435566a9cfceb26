"""What a strategy is told: where it may go, the runs so far, the models, and the goal."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.special import log_ndtr, logsumexp

from surrogates.arrays import Array, Mask
from surrogates.gp.process import Process
from surrogates.protocol import Regressor
from surrogates.sites import nearest_rows
from surrogates.space import Space
from surrokit.errors import InputError

STEPS_TO_OPTIMUM = 10_000  # parts of a range that rounding must tell apart, near an optimum
CLOUD = 1500
ROUNDS, PARENTS, CHILDREN = 10, 6, 200
WIDEST_STEP, NARROWEST_STEP = 0.3, 1e-4
RESAMPLED = 0.15  # the chance that a step draws an input with levels anew


@dataclass(frozen=True)
class Belief:
    """One response: its values `y`, nan where a run failed, and the `model` fitted to them.

    `processes` is the model's posterior, if it has one. `errors()` cross-validates it, and gives
    each run's held-out error in the response's standard deviations.
    """

    y: Array
    model: Regressor
    processes: list[Process]
    errors: Callable[[], Array]


@dataclass(frozen=True)
class Goal:
    """Minimise `sign` times a response."""

    response: str
    sign: float


@dataclass(frozen=True)
class Limit:
    """Keep `sign` times a response at or below `sign` times `value`."""

    response: str
    sign: float
    value: float


@dataclass(frozen=True)
class Situation:
    """The runs `X` and the `pending` ones are rows of `space`. New runs must lie in `allowed`.

    That has the same columns, but any narrower ranges, and a category as a list of its positions.
    New runs are rounded to tell `steps` parts of a range apart.
    """

    space: Space
    allowed: Space
    X: Array
    pending: Array
    beliefs: dict[str, Belief]
    goal: Goal | None = None
    limits: tuple[Limit, ...] = ()
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))
    steps: float = 1000

    @property
    def failed(self) -> Mask:
        """Which runs lack a response."""
        return np.isnan(np.sum([belief.y for belief in self.beliefs.values()], axis=0))

    def processes(self, response: str) -> list[Process]:
        """Return a response's posterior as it will be once the pending runs are made."""
        processes = self.beliefs[response].processes
        if not processes:
            raise InputError(
                f"this needs a model of {response} that knows its own uncertainty: gp-average, "
                "kriging or kriging-matern. For any other, the strategy is cv-voronoi"
            )
        return (
            [each.expecting(self.pending) for each in processes] if len(self.pending) else processes
        )

    def with_pending(self, rows: Array) -> Self:
        """Return the situation once these runs are planned too."""
        return replace(self, pending=np.vstack([self.pending, rows]))

    def draw(self, count: int, beyond: float = 0.0) -> Array:
        """Draw allowed rows evenly. A margin `beyond` the ranges puts some on their ends."""
        U = self.rng.uniform(-beyond, 1 + beyond, (count, len(self.allowed.inputs)))
        return self.allowed.rounded(self.allowed.from_unit(U.clip(0, 1)), self.steps)

    def log_success(self, rows: Array) -> Array:
        """Return the log of a rough chance that each run succeeds: -inf nearest a failed one."""
        if not self.failed.any():
            return np.zeros(len(rows))
        points, runs = self.space.embed(rows), self.space.embed(self.X)
        good, bad = (nearest_rows(points, runs[some])[0] for some in (~self.failed, self.failed))
        return np.where(bad > good, -np.log1p((good / np.maximum(bad, 1e-100)) ** 2), -np.inf)

    def within_limits(self) -> Callable[[Array], Array]:
        """Return the function that gives the log of each row's chance to keep all the limits."""
        posteriors = [(limit, self.processes(limit.response)) for limit in self.limits]

        def log_chance(rows: Array) -> Array:
            total = np.zeros(len(rows))
            for limit, processes in posteriors:
                terms = []
                for process in processes:
                    (mean, std), bound = (
                        process.moments(rows),
                        process.latent(np.array(limit.value)),
                    )
                    margin = (limit.sign * (bound - mean) / std).clip(-1e8, 1e8)
                    terms.append(np.log(process.weight) + log_ndtr(margin))
                total += logsumexp(terms, axis=0)
            return total

        return log_chance

    def excess(self, rows: Array) -> Array:
        """Return by how much the predictions pass the limits, in the responses' deviations."""
        total = np.zeros(len(rows))
        for limit in self.limits:
            belief = self.beliefs[limit.response]
            beyond = limit.sign * (belief.model.predict(rows) - limit.value)
            total += np.maximum(beyond, 0) / (np.nanstd(belief.y) or 1.0)
        return total

    def is_new(self, rows: Array) -> Mask:
        """Mark the rows that are neither made nor pending."""
        known = self.space.embed(np.vstack([self.X, self.pending]))
        return nearest_rows(self.space.embed(rows), known)[0] > 1e-9

    def nearest_allowed(self, rows: Array) -> Array:
        """Move rows to where new runs may go."""
        return self.allowed.nearest(self.allowed.to_unit(rows))

    def best_row(self, merit: Callable[[Array], Array], starts: Array) -> Array | None:
        """Return the allowed row of highest merit that a search finds, or None if all have -inf.

        It screens a cloud and the surroundings of `starts`, then takes ever shorter random steps
        from the best so far. That needs no gradient, so levels and sums cost nothing extra.
        """
        rows = np.vstack(
            [self.draw(CLOUD, 0.05), self._steps_from(starts, CLOUD // 3, WIDEST_STEP)]
        )
        merits = merit(rows)
        for widest in np.geomspace(WIDEST_STEP, 30 * NARROWEST_STEP, ROUNDS):
            best = np.argsort(-merits)[:PARENTS]
            children = self._steps_from(rows[best], CHILDREN, widest)
            rows, merits = (
                np.vstack([rows[best], children]),
                np.append(merits[best], merit(children)),
            )
        return rows[merits.argmax()] if merits.max() > -np.inf else None

    def _steps_from(self, parents: Array, count: int, widest: float) -> Array:
        rng, allowed = self.rng, self.allowed
        U = allowed.to_unit(parents[rng.integers(len(parents), size=count)])
        sizes = widest * 10 ** rng.uniform(-1.5, 0, (count, 1))
        # Steps along a few inputs follow the faces of the box, where optima often lie.
        U += (
            sizes
            * rng.normal(size=U.shape)
            * (rng.random(U.shape) < rng.uniform(0.2, 1.5, (count, 1)))
        )
        for column in allowed.columns("integer", "listed"):
            one_level = rng.choice([-1, 1], count) / allowed.inputs[column].count
            moved = np.where(rng.random(count) < 0.5, rng.random(count), U[:, column] + one_level)
            U[:, column] = np.where(rng.random(count) < RESAMPLED, moved, U[:, column])
        return allowed.rounded(allowed.nearest(U), self.steps)
