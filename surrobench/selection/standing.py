"""Which differences between held-out errors are larger than chance."""

from dataclasses import replace
from typing import Literal

import numpy as np

from cvmethods import HeldOutScore
from cvmethods.choice import clearly_worse, has_skill

Standing = Literal["winner", "better", "tied", "worse"]

ROUNDING = 1e-12  # of the mean's RMSE: differences among smaller errors say nothing


def standing(own: HeldOutScore, winner: HeldOutScore, baseline: HeldOutScore) -> Standing:
    """Place a candidate beside the winner.

    A few huge errors inflate the standard error as much as the gap, so the plain test alone
    would call the wildest models tied. Two more kinds of evidence make a candidate worse: it
    loses row after row, or it does no better than a mean that the winner clearly beats.
    """
    if own is winner:
        return "winner"
    if max(own.rmse, winner.rmse) < ROUNDING * baseline.rmse:
        return "tied"
    if clearly_worse(winner, own):
        return "better"
    is_useless = own.score >= baseline.score and has_skill(winner, baseline)
    loses_rows = own.score > winner.score and clearly_worse(*_as_shares(own, winner))
    return "worse" if clearly_worse(own, winner) or loses_rows or is_useless else "tied"


def _as_shares(first: HeldOutScore, second: HeldOutScore) -> tuple[HeldOutScore, HeldOutScore]:
    """Each one's share of their joint loss in every row, which no single row can dominate."""
    total = first.losses + second.losses
    total = np.where(total == 0, 1, total)
    return replace(first, losses=first.losses / total), replace(
        second, losses=second.losses / total
    )
