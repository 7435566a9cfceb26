"""A damped Newton method that advances many independent problems as one batch.

As in Levenberg (1944) and Marquardt (1963), a step solves (H + D) s = -g, where the diagonal D
grows after a step that gained less than it promised.
"""

from collections.abc import Callable

import numpy as np

from surrogates.arrays import Array, Indices
from surrogates.kernel.functions import diagonal

# Takes the numbers of some problems and their parameters; returns values, gradients and Hessians.
Objective = Callable[[Indices, Array], tuple[Array, Array, Array]]

MAX_STEPS = 60
TOLERANCE = 0.03  # in log-likelihood: far less than data can tell apart
LONGEST_STEP = 2.0
LEAST_DAMPING = 0.03


def minimise(
    objective: Objective, start: Array, lower: Array, upper: Array, tolerance: float = TOLERANCE
) -> tuple[Array, Array, Array]:
    """Minimise each row of `start` within its limits; return parameters, values and Hessians.

    No problem's path depends on another's, so a fit is the same alone and in a batch of folds.
    The last step, which promises less than `tolerance`, is taken without another evaluation.
    """
    active = np.arange(len(start))
    x = start.copy()
    value, gradient, hessian = objective(active, x)
    caution = np.ones(len(x))
    for _ in range(MAX_STEPS):
        here, g, low, high = x[active], gradient[active], lower[active], upper[active]
        free = np.where(g > 0, here > low, here < high)
        g *= free
        damped = hessian[active] * (free[:, :, None] & free[:, None, :])
        # Damping by the gradient bounds the step along flat directions, and fades at the optimum.
        diagonal(damped)[:] += caution[active, None] * (np.abs(g) / LONGEST_STEP + LEAST_DAMPING)
        step = np.linalg.solve(damped, g[..., None])[..., 0]
        promise = 0.5 * np.vecdot(g, step)
        trial = (here - step.clip(-LONGEST_STEP, LONGEST_STEP)).clip(low, high)
        going = promise > tolerance
        if not going.all():
            x[active[~going]] = trial[~going]
            active, trial, promise = active[going], trial[going], promise[going]
            if not len(active):
                break
        new_value, new_gradient, new_hessian = objective(active, trial)
        gain = value[active] - new_value
        better = gain > 0
        caution[active] *= np.where(better, np.where(gain > 0.5 * promise, 0.5, 2.0), 6.0)
        moved = active[better]
        x[moved], value[moved] = trial[better], new_value[better]
        gradient[moved], hessian[moved] = new_gradient[better], new_hessian[better]
    return x, value, hessian
