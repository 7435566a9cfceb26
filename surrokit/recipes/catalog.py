"""The names of the built-in surrogates and methods. Reading it imports none of them."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class BuiltIn:
    """An import path, a line for `surrobench list`, and the parameters that the name implies."""

    path: str
    summary: str
    parameters: dict[str, Any] = field(default_factory=dict)


PAPER_MODELS = ["prs", "rbf-mq", "rbf-tps", "kriging"]
_ENSEMBLE = {"estimators": PAPER_MODELS, "method": "loo"}
_FROZEN = {"retune": False}

SURROGATES = {
    "prs": BuiltIn("surrogates:PRS", "quadratic polynomial, by least squares"),
    "pce": BuiltIn("surrogates:PCE", "sparse polynomial chaos, which chooses its own terms"),
    "rbf-mq": BuiltIn("surrogates:RBF", "multiquadric RBF, c = 1", {"kernel": "multiquadric"}),
    "rbf-tps": BuiltIn("surrogates:RBF", "thin-plate spline", {"kernel": "thin_plate"}),
    "kriging": BuiltIn("surrogates:Kriging", "Kriging with a Gaussian kernel, interpolating"),
    "kriging-matern": BuiltIn(
        "surrogates:Kriging",
        "Kriging with a Matern-5/2 kernel and a fitted nugget",
        {"kernel": "matern52", "nugget": "auto"},
    ),
    "rbf-smooth": BuiltIn(
        "surrogates:RBF",
        "multiquadric RBF with tuned shape and smoothing",
        {"kernel": "multiquadric", "shape": "auto", "smoothing": "auto"},
    ),
    "gp-average": BuiltIn("surrogates:GPAverage", "Bayesian average of Gaussian processes"),
    "weighted-average": BuiltIn(
        "cvmethods:WeightedAverage", "ensemble with weights from CV errors", _ENSEMBLE
    ),
    "e-ahf": BuiltIn("cvmethods:EAHF", "ensemble with weights that vary by point", _ENSEMBLE),
    "best-of": BuiltIn("cvmethods:BestOf", "the model that a method picks, refitted", _ENSEMBLE),
    "kfold-average": BuiltIn(
        "cvmethods:KFoldAverage", "the mean of each fold's pick", _ENSEMBLE | {"method": "kfold"}
    ),
    "twice-the-runs": BuiltIn(
        "cvmethods:TwiceTheRuns", "for studies: what a method ends with after 2n runs", _ENSEMBLE
    ),
}

# Other libraries' models. They are plug-ins like a user's own, which ship in `RIVALS_PACKAGE`.
RIVALS_PACKAGE = "benchmarks.rivals"
RIVALS = {
    f"rival:{name}": BuiltIn(f"{RIVALS_PACKAGE}.{path}", summary)
    for name, path, summary in [
        ("botorch", "botorch_gp:BoTorchGP", "BoTorch's SingleTaskGP; needs the extra `rivals`"),
        ("openturns", "sparse_chaos:SparseChaos", "sparse chaos; needs the extra `rivals`"),
        ("egobox", "egobox_gp:EgoboxGP", "egobox's Kriging; needs the extra `rivals`"),
        ("smt", "smt_kriging:SmtKriging", "smt's Kriging, for small tables"),
        ("sklearn-gp", "scikit_learn:MaternGP", "scikit-learn's Gaussian process, Matern-5/2"),
        ("extra-trees", "scikit_learn:extra_trees", "scikit-learn's extremely randomised trees"),
        ("boosting", "scikit_learn:boosting", "scikit-learn's gradient boosting"),
    ]
}

METHODS = {
    "loo": BuiltIn("cvmethods:LeaveOneOut", "leave one out, retuned in every fold"),
    "moa": BuiltIn("cvmethods:MoveOneAway", "move one away, retuned after every move"),
    "loo-frozen": BuiltIn("cvmethods:LeaveOneOut", "loo, tuned once on all rows", _FROZEN),
    "moa-frozen": BuiltIn("cvmethods:MoveOneAway", "moa, tuned once on all rows", _FROZEN),
    "kfold": BuiltIn("cvmethods:KFold", "shuffled K-fold"),
    "group": BuiltIn("cvmethods:GroupFolds", "hold out whole groups"),
    "block": BuiltIn("cvmethods:SpatialBlocks", "hold out regions of the input space"),
    "forward": BuiltIn("cvmethods:Forward", "predict later rows from earlier ones"),
    "leave-pair-out": BuiltIn("cvmethods:LeavePairOut", "hold out pairs of rows"),
    "monte-carlo": BuiltIn("cvmethods:MonteCarlo", "repeated random splits"),
    "corrected-monte-carlo": BuiltIn(
        "cvmethods:CorrectedMonteCarlo", "the same, corrected for training on fewer rows"
    ),
    "bootstrap": BuiltIn("cvmethods:Bootstrap", "out-of-bag bootstrap"),
    "random-points": BuiltIn("cvmethods:RandomPoints", "for studies: test on n more true runs"),
    "reference": BuiltIn("cvmethods:Reference", "distance from a reference model's prediction"),
}
