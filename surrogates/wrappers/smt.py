"""smt's surrogate models as scikit-learn regressors."""

import copy
import inspect
from contextlib import suppress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone

from surrogates.arrays import Array, blocks
from surrogates.base import kernel_size_refusal
from surrogates.box import UnitBox
from surrogates.protocol import IntervalMixin
from surrogates.validation import query_data, training_data


def _untrained_copy(model: Any) -> Any:
    """Copy without `__setstate__`, which in smt's RBF and IDW needs training data."""
    fresh = object.__new__(type(model))
    vars(fresh).update(copy.deepcopy(vars(model)))
    return fresh


def _train(model: Any) -> None:
    """Train an smt model. `GPX` passes `n_start` to egobox, whose version 1 has renamed it."""
    from smt.surrogate_models import gpx

    is_gpx = isinstance(model, gpx.GPX)
    if not is_gpx or "n_start" in inspect.signature(gpx.egx.Gpx.builder).parameters:
        model.train()
        return
    options = model.options
    has_space = options["design_space"] is not None or options["xlimits"] is not None
    model._gpx = gpx.egx.Gpx.builder(
        xspecs=model._to_specs() if has_space else None,
        regr_spec=gpx.REGRESSIONS[options["poly"]],
        corr_spec=gpx.CORRELATIONS[options["corr"]],
        kpls_dim=options["kpls_dim"],
        theta_init=np.array(options["theta0"]),
        theta_bounds=np.array([options["theta_bounds"]]),
        theta_n_start=options["n_start"],
        seed=options["seed"],
    ).fit(*model.training_points[None][0])


class SmtRegressor(IntervalMixin, RegressorMixin, BaseEstimator):
    """Wraps an untrained smt model, such as `KRG(corr="matern52")`, and keeps its options.

    smt's own adapter loses every option when it is cloned, which each fold does.
    """

    def __init__(self, model: Any) -> None:
        self.model = model

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.get_params(deep=False) | {"model": _untrained_copy(self.model)})

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train a silent copy of the model."""
        inputs, responses = training_data(self, X, y)
        self._sample, self.model_ = (inputs.copy(), responses.copy()), _untrained_copy(self.model)
        self.model_.options.update({"print_global": False, **self._missing_options(inputs)})
        self.model_.set_training_values(inputs, responses)
        _train(self.model_)
        return self

    def _missing_options(self, X: Array) -> dict[str, Any]:
        """Supply the options that smt's splines and sparse process need, and have no value for."""
        options = self.model.options
        if options.is_declared("extrapolate") and options["xlimits"] is None:
            return {"xlimits": UnitBox.around(X).bounds, "extrapolate": True}
        if options.is_declared("inducing_method") and not options["inducing_method"]:
            count = min(options["n_inducing"], len(X))
            return (
                {"inducing_method": "random", "n_inducing": count} if self.model.Z is None else {}
            )
        return {}

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the predictions, shape (m,), and on request their standard deviations."""
        queries = query_data(self, X)
        # smt holds an array of queries x rows x inputs.
        parts = [queries[b] for b in blocks(len(queries), self._sample[0].size, 256)]
        mean = np.concatenate([self.model_.predict_values(part) for part in parts]).ravel()
        if not return_std:
            return mean
        variance = np.concatenate([self.model_.predict_variances(part) for part in parts])
        return mean, np.sqrt(np.maximum(variance.ravel(), 0.0))

    @property
    def gives_std(self) -> bool:
        """Whether the smt model has variances."""
        return bool(self.model.supports["variances"])

    def size_refusal(self, rows: int, inputs: int) -> str | None:
        """Hold smt's models, most of which are kernel models, to the limit of ours."""
        return kernel_size_refusal(rows)

    def frozen(self) -> Self:
        """Return an unfitted copy that keeps the theta and the noise of a Kriging model.

        smt's variants tune more than those. If the copy does not repeat the fit, nothing is frozen.
        """
        if not hasattr(self.model_, "optimal_theta"):
            return clone(self)
        frozen = clone(self)
        options, (X, y) = frozen.model.options, self._sample
        # smt replaces a theta that rounding has put outside its bounds by a random one.
        options["theta0"] = np.clip(self.model_.optimal_theta, *options["theta_bounds"])
        if options["eval_noise"] and not options["use_het_noise"]:
            options.update({"eval_noise": False, "noise0": [float(self.model_.optimal_noise)]})
        between = (X[1:] + X[:-1]) / 2
        with suppress(ValueError, TypeError, AssertionError):  # smt's ways to refuse an option
            options["hyper_opt"] = "NoOp"
            again = SmtRegressor(frozen.model).fit(X, y).predict(between)
            if np.abs(again - SmtRegressor.predict(self, between)).max() <= 1e-3 * np.ptp(y):
                return frozen
        return clone(self)
