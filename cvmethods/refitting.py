"""Literal refitting, for whatever a model's shortcuts decline."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from joblib import effective_n_jobs

from cvmethods.processes import shared_processes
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
    make_refit: Callable[[Case], Refit],
    n_jobs: int | None = None,
) -> list[Array]:
    """Refit `model` to the sample that `make_refit` makes of each case, and predict."""
    jobs = effective_n_jobs(n_jobs or 1)
    size = max(1, min(BATCH_NUMBERS // sample.X.size, -(-len(cases) // jobs)))
    batches = (
        [make_refit(case) for case in cases[k : k + size]] for k in range(0, len(cases), size)
    )
    if jobs == 1 or len(cases) < 2:
        return [values for batch in batches for values in refit_predictions(model, batch)]
    workers, results = shared_processes(jobs), []
    while wave := list(islice(batches, jobs)):
        futures = [workers.submit(partial(refit_predictions, model, batch)) for batch in wave]
        results += [values for future in futures for values in workers.result(future)]
    return results
