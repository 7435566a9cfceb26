"""`select` for arrays and data frames."""

from collections.abc import Sequence
from typing import Any

from benchmarks.progress import progress_bar
from surrobench.selection.arrays import as_runs, as_test_runs
from surrobench.selection.candidates import Models
from surrobench.selection.contest import rank, step_count
from surrobench.selection.plan import Options, Plan, make_plans
from surrobench.selection.result import Selection


def select(
    X: Any,
    y: Any,
    *,
    models: Models = None,
    method: Any = None,
    loss: str | None = None,
    groups: Any = None,
    log: str | Sequence[str] = (),
    keep: Sequence[float] = (),
    test: tuple[Any, Any] | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Selection:
    """Compare surrogates on the same held-out rows, and fit the winner to all rows.

    Args:
        X: The inputs: a data frame, or an array of shape (n, d) with columns x1, x2, ...
        y: One response of shape (n,), or several as a frame, a dict or an array. A nan marks a
            failed run, which is dropped for that response alone.
        models: Names or unfitted regressors, in a list or in a dict by label.
        method: A name, a method of `cvmethods` or a scikit-learn splitter. By default,
            leave-one-out for a small table and shuffled K-fold for a larger one.
        loss: "squared" (the default), "absolute" or "relative".
        groups: A label for each row. Rows that share one are held out together.
        log: The inputs and responses whose logarithm the models should see.
        keep: Responses that are true values, though they look like failure codes, such as 9999.
        test: Further runs, (X, y), on which the winner is scored once.
        seed: Fixes the folds, and the draws of models and methods that are given by name.
        n_jobs: The most processes to use; by default, one for each core.
        progress: Whether to show a bar on standard error.

    Raises:
        InputError: A ValueError that names what is wrong with the data or the settings.
    """
    runs = as_runs(X, y, groups)
    test_runs = None if test is None else as_test_runs(*test, runs)
    logged = [log] if isinstance(log, str) else log
    options = Options(models, method, loss, logged, seed, n_jobs, keep=keep)
    return carry_out(make_plans(runs, options, test_runs), progress)


def carry_out(plans: Sequence[Plan], progress: bool = False) -> Selection:
    """Rank each response as planned."""
    with progress_bar("Comparing models", sum(map(step_count, plans)), progress) as advance:
        targets = {plan.target: rank(plan, advance) for plan in plans}
    runs, test = plans[0].runs, plans[0].test
    return Selection(targets, runs.notes + (test.notes if test else ()))
