import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

from benchmarks.analysis.choices import judge

NAN = math.nan


def outcome(scores, rmse):
    rmse = np.array([rmse], dtype=float)
    found = judge(np.array([scores], dtype=float), 1 - rmse**2, rmse)
    return {name: values[0] for name, values in vars(found).items()}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.tuples(st.sampled_from([-1, 0, 2, 3, NAN]), st.sampled_from([0.1, 0.2, 0.7, 3, NAN])),
        min_size=2,
        max_size=5,
    ).filter(lambda pairs: sum(not math.isnan(rmse) for _, rmse in pairs) >= 2)
)
def test_outcomes_are_means_over_every_way_to_break_ties(pairs):
    tested = [(math.inf if math.isnan(s) else s, e) for s, e in pairs if not math.isnan(e)]
    scores, errors = zip(*tested, strict=True)
    orders = [sorted(order, key=lambda pair: pair[0]) for order in itertools.permutations(tested)]
    first, last = (np.array([order[end][1] for order in orders]) for end in (0, -1))
    varies = len(set(scores)) > 1 and len(set(errors)) > 1
    assert outcome(*zip(*pairs, strict=True)) == pytest.approx(
        {
            "best": np.mean(first == min(errors)),
            "worst": np.mean(last == max(errors)),
            "log_ratio": np.mean(np.log(first / min(errors))),
            "r2_lost": np.mean(first**2 - min(errors) ** 2),
            "rank_correlation": spearmanr(scores, errors).statistic if varies else 0,
        }
    )


@pytest.mark.parametrize("unit", [1e-20, 1, 1e20])
def test_ties_are_relative(unit):
    assert outcome([unit, unit * (1 + 5e-10), 2 * unit], [0.1, 0.2, 0.3])["best"] == 0.5
    assert outcome([unit, unit * (1 + 5e-9), 2 * unit], [0.1, 0.2, 0.3])["best"] == 1


def test_a_candidate_that_fails_altogether_is_no_free_worst():
    assert outcome([2, 1, NAN], [0.1, 0.2, NAN])["worst"] == 0


def test_an_exact_model_leaves_the_loss_finite():
    assert outcome([2, 1], [0, 0.5])["log_ratio"] == pytest.approx(math.log(1e9))
    assert outcome([2, 1], [1e-16, 1e-14])["log_ratio"] == 0
