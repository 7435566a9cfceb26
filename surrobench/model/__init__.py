"""What `select` delivers: the `fitted` model, its file, and its `predictions` for a table."""

from surrobench.model.fitted import Model, Prediction, load
from surrobench.model.response import Response

__all__ = ["Model", "Prediction", "Response", "load"]
