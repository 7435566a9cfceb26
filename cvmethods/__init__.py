"""Ways to score a model from its training data alone, and the ensembles built on those scores."""

from cvmethods.choice import choose, paired_gap
from cvmethods.corrected import CorrectedMonteCarlo
from cvmethods.ensembles import EAHF, BestOf, KFoldAverage, TwiceTheRuns, WeightedAverage
from cvmethods.held_out import HeldOutMethod
from cvmethods.method import Method
from cvmethods.move_one_away import MoveOneAway, MoveScore
from cvmethods.paid import PaidScore, RandomPoints
from cvmethods.reference import Reference, ReferenceScore
from cvmethods.sample import Sample
from cvmethods.scores import HeldOutScore, Score
from cvmethods.splitters import (
    Bootstrap,
    Forward,
    GroupFolds,
    HeldOut,
    KFold,
    LeaveOneOut,
    LeavePairOut,
    MonteCarlo,
    SpatialBlocks,
    default_method,
)
from surrogates.protocol import predict_checked
from surrogates.state import CLASSES

__all__ = [
    "EAHF",
    "BestOf",
    "Bootstrap",
    "CorrectedMonteCarlo",
    "Forward",
    "GroupFolds",
    "HeldOut",
    "HeldOutMethod",
    "HeldOutScore",
    "KFold",
    "KFoldAverage",
    "LeaveOneOut",
    "LeavePairOut",
    "Method",
    "MonteCarlo",
    "MoveOneAway",
    "MoveScore",
    "PaidScore",
    "RandomPoints",
    "Reference",
    "ReferenceScore",
    "Sample",
    "Score",
    "SpatialBlocks",
    "TwiceTheRuns",
    "WeightedAverage",
    "choose",
    "default_method",
    "paired_gap",
    "predict_checked",
]


# The tags by which a model file names an ensemble and the method inside it.
CLASSES.update(
    {
        "weighted-average": WeightedAverage,
        "e-ahf": EAHF,
        "best-of": BestOf,
        "kfold-average": KFoldAverage,
        "loo": LeaveOneOut,
        "moa": MoveOneAway,
        "kfold": KFold,
        "group": GroupFolds,
        "block": SpatialBlocks,
        "forward": Forward,
        "leave-pair-out": LeavePairOut,
        "monte-carlo": MonteCarlo,
        "corrected-monte-carlo": CorrectedMonteCarlo,
        "bootstrap": Bootstrap,
        "reference": Reference,
    }
)
