"""What `select` does when it is not told otherwise, and the thresholds behind its remarks."""

import numpy as np

from cvmethods.splitters import LeaveOneOut, default_method

CANDIDATES = ("prs", "rbf-tps", "rbf-smooth", "kriging", "kriging-matern", "gp-average")
LOG_CANDIDATES = ("log-prs", "log-kriging", "log-kriging-matern")  # added for a wide response
FAVOURITE: str | None = "gp-average"  # wins while it is about as good as the best

SMALL_TABLE_FOLDS = 10  # where folds are asked for, and the default would leave one out

MOST_INPUTS = 500
WIDE_RATIO = 100
FEWEST_POINTS = 3
FEWEST_FOR_OUTLIER = 6
FEW_LEVELS = 3
AMPLE_POINTS = 10
AMPLE_POINTS_PER_INPUT = 5


def method_name(rows: int, grouped: bool) -> str:
    """The held-out method for a table of this size."""
    if grouped:
        return "group"
    return "loo" if isinstance(default_method(rows), LeaveOneOut) else "kfold"


def fold_count(rows: int) -> int:
    """The number of folds of rows or of groups."""
    return getattr(default_method(rows), "n_splits", SMALL_TABLE_FOLDS)


def is_wide(y: np.ndarray) -> bool:
    """Whether a response is positive and spans decades."""
    return bool(y.min() > 0 and y.max() / WIDE_RATIO >= y.min())
