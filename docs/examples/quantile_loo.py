"""A plug-in method: leave-one-out that one wild residual cannot sway."""

import numpy as np

from cvmethods import LeaveOneOut, Method, Score


class QuantileLOO(Method):
    """Scores a model by a quantile of its absolute leave-one-out residuals."""

    def __init__(self, quantile=0.5):
        self.quantile = quantile

    def scorer(self, sample):
        def score(model):
            held_out = LeaveOneOut().evaluate(model, sample.X, sample.y, sample.bounds)
            residuals = np.abs(held_out.predictions - sample.y)
            return Score(float(np.quantile(residuals, self.quantile)))

        return score
