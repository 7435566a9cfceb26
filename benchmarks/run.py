"""The stored rows of a study: all that a report is made from."""

from dataclasses import dataclass

import pandas as pd

from benchmarks.study import Study


@dataclass(frozen=True)
class Run:
    """A study with its finished trials.

    `fits` has a row for each trial and model: function, size, repeat, surrogate, dimension,
    samples, pooled, test_r2, test_rmse, coverage (of the 90% intervals), seconds, failure.

    `scores` has a row for each trial, candidate and method: function, size, repeat, surrogate,
    method, score, seconds, failure. Delivered models are not ranked, so they have no scores.

    Labels are ordered categoricals in the study's order. `failure` is empty if all went well.
    """

    study: Study
    versions: dict[str, str]
    fits: pd.DataFrame
    scores: pd.DataFrame
