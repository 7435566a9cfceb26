"""BoTorch's standard Gaussian process."""

from typing import Any

import torch
from botorch.fit import fit_gpytorch_mll
from botorch.models import SingleTaskGP
from gpytorch.mlls import ExactMarginalLogLikelihood

from benchmarks.rivals.base import Rival
from surrogates.arrays import Array


class BoTorchGP(Rival):
    """`SingleTaskGP` with its default kernel, priors and fitted noise, in double precision."""

    def _train(self, points: Array, y: Array) -> Any:
        model = SingleTaskGP(torch.tensor(points), torch.tensor(y[:, None]))
        with torch.random.fork_rng():  # A failed fit starts again from a draw of the priors.
            torch.manual_seed(self.random_state)
            fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
        return model

    def _mean(self, points: Array) -> Array:
        return self._posterior(points).mean.detach().numpy()

    def _variance(self, points: Array) -> Array:
        return self._posterior(points).variance.detach().numpy()

    def _posterior(self, points: Array) -> Any:
        with torch.no_grad():
            return self.model_.posterior(torch.tensor(points), observation_noise=True)
