"""Surrogate models as scikit-learn regressors, and their linear algebra."""

from surrogates.base import InterpolationWarning
from surrogates.box import UnitBox
from surrogates.gp.average import GPAverage
from surrogates.gp.kriging import Kriging
from surrogates.kernel.rbf import RBF
from surrogates.polynomial.prs import PRS
from surrogates.protocol import freeze, has_std, size_refusal, with_bounds
from surrogates.sites import site_labels
from surrogates.state import from_state, is_storable, to_state
from surrogates.wrappers.log_inputs import LogInputs
from surrogates.wrappers.log_response import LogResponse
from surrogates.wrappers.smt import SmtRegressor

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
