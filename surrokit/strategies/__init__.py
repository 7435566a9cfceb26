"""Ways to choose the next runs. A strategy is a function of a `Situation` and a number of runs.

It returns that many rows of the situation's space, the most useful first, or fewer if no new place
is left.
"""

from collections.abc import Callable

from surrogates.arrays import Array
from surrokit.errors import InputError, unknown
from surrokit.guard import FAILURES, reason, silenced
from surrokit.recipes.plug_ins import Sources
from surrokit.strategies.improvement import expected_improvement
from surrokit.strategies.situation import Belief, Goal, Limit, Situation
from surrokit.strategies.variance import variance_reduction
from surrokit.strategies.voronoi import cv_voronoi

Strategy = Callable[[Situation, int], Array]
STRATEGIES: dict[str, Strategy] = {
    "improvement": expected_improvement,
    "variance": variance_reduction,
    "cv-voronoi": cv_voronoi,
}

__all__ = ["STRATEGIES", "Belief", "Goal", "Limit", "Situation", "Strategy", "find_strategy"]


def find_strategy(wanted: str | Strategy) -> Strategy:
    """Return a strategy that is built in, named as `file.py:name` or `module:name`, or given."""
    if not isinstance(wanted, str):
        return wanted
    if ":" not in wanted:
        if wanted not in STRATEGIES:
            raise unknown("strategy", wanted, STRATEGIES)
        return STRATEGIES[wanted]
    try:
        with silenced():
            return Sources().resolve(wanted)
    except FAILURES as error:
        raise InputError(f"cannot load strategy {wanted!r}: {reason(error)}") from error
