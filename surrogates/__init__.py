"""Surrogate models as scikit-learn regressors, and their linear algebra."""

from surrogates.base import InterpolationWarning
from surrogates.box import UnitBox
from surrogates.gp_average import GPAverage
from surrogates.kriging import Kriging
from surrogates.log_inputs import LogInputs
from surrogates.log_response import LogResponse
from surrogates.protocol import freeze, has_std, size_refusal, with_bounds
from surrogates.prs import PRS
from surrogates.rbf import RBF
from surrogates.sites import site_labels
from surrogates.smt_regressor import SmtRegressor
from surrogates.state import from_state, is_storable, to_state

__all__ = [
    "PRS",
    "RBF",
    "GPAverage",
    "InterpolationWarning",
    "Kriging",
    "LogInputs",
    "LogResponse",
    "SmtRegressor",
    "UnitBox",
    "freeze",
    "from_state",
    "has_std",
    "is_storable",
    "site_labels",
    "size_refusal",
    "to_state",
    "with_bounds",
]
