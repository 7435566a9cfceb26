"""scikit-learn's Gaussian process and tree ensembles."""

from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler

from benchmarks.rivals.base import Rival
from surrogates.arrays import Array


class MaternGP(Rival):
    """A Matern-5/2 kernel with a length scale for each input, fitted noise, and three starts."""

    def _train(self, points: Array, y: Array) -> Any:
        matern = Matern(np.ones(points.shape[1]), (1e-2, 1e3), nu=2.5)
        kernel = ConstantKernel() * matern + WhiteKernel(1e-2, (1e-10, 10))
        return GaussianProcessRegressor(
            kernel, n_restarts_optimizer=2, random_state=self.random_state
        ).fit(points, y)

    def _variance(self, points: Array) -> Array:
        return self.model_.predict(points, return_std=True)[1] ** 2


def extra_trees(**parameters: Any) -> Pipeline:
    """Fully grown trees that see every input, which the manual advises for regression."""
    return _scaled(ExtraTreesRegressor(**{"n_estimators": 200, "random_state": 0} | parameters))


def boosting(**parameters: Any) -> Pipeline:
    """Exact splits, which the manual prefers for few rows, with a small rate and subsampling."""
    advised = {"n_estimators": 500, "learning_rate": 0.05, "subsample": 0.5, "random_state": 0}
    return _scaled(GradientBoostingRegressor(**advised | parameters))


def _scaled(trees: Any) -> Pipeline:
    """Trees work in single precision, and take an input whose range is under 1e-7 as constant."""
    return make_pipeline(MinMaxScaler(), trees)
