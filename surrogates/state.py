"""Fitted models as plain data: a tree that JSON can hold, and named arrays of numbers.

The names of the classes below and of their fields are part of the model file's format.
"""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from surrogates.arrays import Array
from surrogates.box import UnitBox
from surrogates.composite import CompositeBasis
from surrogates.expansion import Expansion, KernelBasis
from surrogates.gp_average import GPAverage, Member, Mixture
from surrogates.kriging import Kriging
from surrogates.log_response import LogResponse
from surrogates.protocol import Regressor
from surrogates.prs import PRS, Polynomial
from surrogates.rbf import RBF

MODELS = (PRS, RBF, Kriging, GPAverage, LogResponse)
RECORDS = (UnitBox, Polynomial, KernelBasis, CompositeBasis, Expansion, Member, Mixture)
CLASSES: dict[str, Any] = {cls.__name__: cls for cls in MODELS + RECORDS}
FITTED = ("n_features_in_", "box_", "solution_", "estimator_")


def is_storable(model: Regressor) -> bool:
    """Return whether `to_state` can describe this model once it is fitted."""
    if type(model) is LogResponse:
        return is_storable(model.estimator)
    return type(model) in MODELS


def to_state(fitted: Regressor) -> tuple[dict[str, Any], dict[str, Array]]:
    """Describe one of our fitted models by a JSON tree and the arrays that it names."""
    if not is_storable(fitted):
        raise ValueError(f"only surrobench's own models can be stored, not {fitted!r}")
    arrays: dict[str, Array] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            name = f"a{len(arrays)}"
            arrays[name] = value.astype(float)
            return {"array": name}
        if isinstance(value, list | tuple):
            return [encode(item) for item in value]
        if is_dataclass(value):
            arguments = {field.name: getattr(value, field.name) for field in fields(value)}
        elif isinstance(value, MODELS):
            arguments = value.get_params(deep=False)
        else:
            return value.item() if isinstance(value, np.generic) else value
        return {
            "class": type(value).__name__,
            "arguments": {name: encode(item) for name, item in arguments.items()},
            "fitted": {name: encode(vars(value)[name]) for name in FITTED if name in vars(value)},
        }

    return encode(fitted), arrays


def from_state(tree: dict[str, Any], arrays: dict[str, Array]) -> Regressor:
    """Rebuild the model that `to_state` described. Only our own classes are ever constructed."""

    def decode(node: Any) -> Any:
        if isinstance(node, list):
            return tuple(decode(item) for item in node)
        if not isinstance(node, dict):
            return node
        if "array" in node:
            return np.asarray(arrays[node["array"]], dtype=float)
        built = CLASSES[node["class"]](**{k: decode(v) for k, v in node["arguments"].items()})
        vars(built).update({k: decode(v) for k, v in node["fitted"].items() if k in FITTED})
        return built

    try:
        model = decode(tree)
        inner = getattr(model, "estimator_", model)
        # One prediction proves that the parts fit together.
        model.predict(inner.box_.lower[None])
    except (AttributeError, IndexError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"the stored model is malformed: {error!r}") from error
    return model
