"""Ways to score a model from its training data alone, and the ensembles built on those scores."""

from cvmethods.choice import choose, paired_gap
from cvmethods.ensembles import EAHF, BestOf, WeightedAverage
from cvmethods.held_out import HeldOutMethod
from cvmethods.method import Method
from cvmethods.move_one_away import MoveOneAway, MoveScore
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
    "Forward",
    "GroupFolds",
    "HeldOut",
    "HeldOutMethod",
    "HeldOutScore",
    "KFold",
    "LeaveOneOut",
    "LeavePairOut",
    "Method",
    "MonteCarlo",
    "MoveOneAway",
    "MoveScore",
    "Reference",
    "ReferenceScore",
    "Sample",
    "Score",
    "SpatialBlocks",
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
        "loo": LeaveOneOut,
        "moa": MoveOneAway,
        "kfold": KFold,
        "group": GroupFolds,
        "block": SpatialBlocks,
        "forward": Forward,
        "leave-pair-out": LeavePairOut,
        "monte-carlo": MonteCarlo,
        "bootstrap": Bootstrap,
        "reference": Reference,
    }
)
