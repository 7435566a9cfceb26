"""Seeded variants of a function: shifted, rotated and mildly warped within the same box.

With z the continuous inputs, scaled to mean 0 and variance 1 over the box, the function is
called at

    centre + half_width * tanh(gain * (Q z + shift)),

where Q is a random rotation. A rotated cube sticks out of the cube: tanh folds it back in,
smoothly and one to one. A gain of 0.8 would spread normal values evenly over the box.
The idea of instances is that of COCO (Hansen and others, 2021, doi:10.1080/10556788.2020.1808977).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from testfunctions.records import Array, Function

_GAINS = (0.6, 0.9)
_LARGEST_SHIFT = 0.3
_ROTATIONS_DRAWN = 8


@dataclass(frozen=True, eq=False)
class _Variant:
    function: Any
    continuous: NDArray[np.bool_]
    bounds: Array  # of the continuous inputs, like all that follows
    rotation: Array
    shift: Array
    gain: Array

    def __call__(self, x: Array) -> Array:
        X = x.T.copy()
        low, high = self.bounds.T
        centre, half_width = (low + high) / 2, (high - low) / 2
        z = np.sqrt(3) * (X[:, self.continuous] - centre) / half_width
        folded = np.tanh(self.gain * (z @ self.rotation.T + self.shift))
        # The clip only undoes rounding.
        X[:, self.continuous] = np.clip(centre + half_width * folded, low, high)
        return self.function(X)


def instance(function: Any, seed: int) -> Function:
    """Return the variant that `seed` picks of a callable with `bounds`, of shape (d, 2).

    Inputs that the function's `kinds` calls integers or categories are passed on unchanged.
    """
    if not (callable(function) and hasattr(function, "bounds")):
        raise ValueError("an instance needs a function with `bounds`, and a table has none to vary")
    bounds = np.array(function.bounds, dtype=float)
    kinds = tuple(getattr(function, "kinds", ())) or ("continuous",) * len(bounds)
    continuous = np.array(kinds) == "continuous"
    count, rng = int(continuous.sum()), np.random.default_rng(seed)
    shift = rng.uniform(-_LARGEST_SHIFT, _LARGEST_SHIFT, count)
    gain = rng.uniform(*_GAINS, count)
    return Function(
        f"{getattr(function, 'name', 'function')}#{seed}",
        getattr(function, "kind", "instance"),
        _Variant(function, continuous, bounds[continuous], _rotation(count, rng), shift, gain),
        tuple(map(tuple, bounds.tolist())),
        kinds,
    )


def _rotation(size: int, rng: np.random.Generator) -> Array:
    """Of a few random orthogonal matrices, the one that mixes the axes most.

    With two or three inputs, a single draw often leaves an axis nearly where it was.
    """
    Q, R = np.linalg.qr(rng.normal(size=(_ROTATIONS_DRAWN, size, size)))
    Q = Q * np.sign(np.diagonal(R, axis1=1, axis2=2))[:, None, :]  # The same with any LAPACK.
    return Q[np.argmin(np.sum(Q**4, axis=(1, 2)))]
