"""Literal refitting, for whatever a model's shortcuts decline."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import TypeVar

from joblib import Parallel, delayed, effective_n_jobs, parallel_config

from cvmethods.sample import Sample
from surrogates import freeze
from surrogates.arrays import Array
from surrogates.protocol import Refit, Regressor, fit_clone, refit_predictions

Case = TypeVar("Case")

BATCH_NUMBERS = 1_000_000  # of training data held at once


def as_tuned(model: Regressor, sample: Sample, retune: bool) -> Regressor:
    """Return the model to refit: itself, or one frozen at its fit to the whole sample."""
    return model if retune else freeze(fit_clone(model, sample.X, sample.y))


def refit_each(
    model: Regressor,
    sample: Sample,
    cases: Sequence[Case],
    pose: Callable[[Case], Refit],
    n_jobs: int | None = None,
) -> list[Array]:
    """Refit `model` to the sample that `pose` makes of each case, and return its predictions."""
    jobs = effective_n_jobs(n_jobs or 1)
    size = max(1, min(BATCH_NUMBERS // sample.X.size, -(-len(cases) // jobs)))
    batches = ([pose(case) for case in cases[k : k + size]] for k in range(0, len(cases), size))
    if jobs == 1 or len(cases) < 2:
        return [values for batch in batches for values in refit_predictions(model, batch)]
    with parallel_config("loky", inner_max_num_threads=1):
        results = Parallel(jobs)(delayed(refit_predictions)(model, batch) for batch in batches)
    return list(chain.from_iterable(results))
