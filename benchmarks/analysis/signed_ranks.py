"""Which models differ by more than chance: Wilcoxon's test of each pair, with Holm's correction.

A pair's test does not depend on the other models, as one on mean ranks would. See Demšar (2006),
JMLR 7, 1-30, and Benavoli, Corani and Mangili (2016), JMLR 17(5), 1-10.
"""

from collections.abc import Sequence
from itertools import combinations
from math import ceil, log2

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from benchmarks.analysis.choices import TIE

SIGNIFICANCE = 0.05


def pairwise_tests(log_errors: pd.DataFrame, cases: np.ndarray) -> pd.DataFrame:
    """Test each pair of columns on its mean difference in each case. Rows are trials."""
    rows = []
    for model, other in combinations(log_errors.columns, 2):
        gaps = (log_errors[model] - log_errors[other]).groupby(cases).mean().dropna()
        unequal = gaps[gaps.abs() > TIE]
        rows.append(
            {"model": model, "against": other, "rmse_ratio": np.exp(gaps.mean())}
            | {"better": (unequal < 0).sum(), "worse": (unequal > 0).sum(), "cases": len(gaps)}
            | {"p_value": wilcoxon(unequal).pvalue if len(unequal) > 1 else 1.0}
        )
    pairs = pd.DataFrame(rows)
    pairs["p_holm"] = holm(pairs["p_value"].to_numpy())
    return pairs.assign(differs=pairs["p_holm"] < SIGNIFICANCE)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Return the p-values adjusted so that the chance of any false finding keeps its level."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def cases_needed(pairs: int) -> int:
    """Return the fewest cases on which a model that wins them all is found to differ."""
    return 1 + ceil(log2(pairs / SIGNIFICANCE))


def cliques(order: Sequence[str], pairs: pd.DataFrame) -> list[tuple[int, int]]:
    """Return the first and last place of each longest run of models of which no two differ."""
    apart = {frozenset(pair) for pair in pairs.loc[pairs["differs"], ["model", "against"]].values}
    runs, first = {}, 0
    for last, model in enumerate(order):
        while any(frozenset((model, other)) in apart for other in order[first:last]):
            first += 1
        if first < last:
            runs[first] = last
    return list(runs.items())
