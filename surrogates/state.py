"""Fitted models as plain data: a tree that JSON can hold, and named arrays of numbers.

The tags below, and the names of their classes' arguments, are part of the model file's format.
The names of classes and modules are not.
"""

from inspect import signature
from typing import Any

import numpy as np

from surrogates.arrays import Array
from surrogates.box import UnitBox
from surrogates.gp.average import GPAverage
from surrogates.gp.calibration import Calibration
from surrogates.gp.columns import Columns
from surrogates.gp.composite import CompositeBasis
from surrogates.gp.kriging import Kriging
from surrogates.gp.mixture import Member, Mixture
from surrogates.gp.sparse import SparseBasis
from surrogates.gp.warp import InverseWarp
from surrogates.kernel.expansion import Expansion, KernelBasis
from surrogates.kernel.rbf import RBF
from surrogates.migration import from_format_1
from surrogates.polynomial.pce import PCE, Chaos
from surrogates.polynomial.prs import PRS, Polynomial
from surrogates.protocol import Regressor
from surrogates.wrappers.encoded import Encoded, Encoding
from surrogates.wrappers.log_response import Ceiling, LogResponse

# `cvmethods` adds its ensembles and methods.
CLASSES: dict[str, Any] = {
    "prs": PRS,
    "pce": PCE,
    "rbf": RBF,
    "kriging": Kriging,
    "gp-average": GPAverage,
    "log-response": LogResponse,
    "encoded": Encoded,
    "encoding": Encoding,
    "columns": Columns,
    "unit-box": UnitBox,
    "polynomial": Polynomial,
    "chaos": Chaos,
    "kernel-basis": KernelBasis,
    "composite-basis": CompositeBasis,
    "sparse-basis": SparseBasis,
    "expansion": Expansion,
    "calibration": Calibration,
    "member": Member,
    "mixture": Mixture,
    "inverse-warp": InverseWarp,
    "ceiling": Ceiling,
}
FITTED = (
    "n_features_in_",
    "box_",
    "solution_",
    "calibration_",
    "ceiling_",
    "encoding_",
    "estimator_",
    "estimators_",
    "weights_",
    "kriging_",
)


def is_storable(model: Regressor) -> bool:
    """Return whether `to_state` can describe this model once it is fitted."""
    try:
        to_state(model)
    except ValueError:
        return False
    return True


def to_state(fitted: Regressor) -> tuple[dict[str, Any], dict[str, Array]]:
    """Describe one of our fitted models by a JSON tree and the arrays that it names."""
    tags = {cls: tag for tag, cls in CLASSES.items()}
    arrays: dict[str, Array] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            name = f"a{len(arrays)}"
            arrays[name] = value.astype(float)
            return {"array": name}
        if isinstance(value, list | tuple):
            return [encode(item) for item in value]
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, str | int | float | None):
            return value
        if type(value) not in tags:
            raise ValueError(f"only surrobench's own models can be stored, not {value!r}")
        arguments = {name: getattr(value, name) for name in signature(type(value)).parameters}
        return {
            "tag": tags[type(value)],
            "arguments": {name: encode(item) for name, item in arguments.items()},
            "fitted": {
                name: encode(getattr(value, name)) for name in FITTED if hasattr(value, name)
            },
        }

    return encode(fitted), arrays


def from_state(tree: dict[str, Any], arrays: dict[str, Array]) -> Regressor:
    """Rebuild the model that `to_state` described. Only our own classes are ever constructed."""
    arrays = dict(arrays)

    def decode(node: Any) -> Any:
        if isinstance(node, list):
            return tuple(decode(item) for item in node)
        if isinstance(node, dict) and "array" not in node:
            built = CLASSES[node["tag"]](**{k: decode(v) for k, v in node["arguments"].items()})
            vars(built).update({k: decode(v) for k, v in node["fitted"].items() if k in FITTED})
            return built
        value = np.asarray(arrays[node["array"]], dtype=float) if isinstance(node, dict) else node
        if isinstance(value, float | np.ndarray) and not np.isfinite(value).all():
            raise ValueError("it holds NaN or infinity")
        return value

    try:
        model = decode(from_format_1(tree, arrays) if "class" in tree else tree)
        with np.errstate(all="ignore"):  # One prediction proves that the parts fit together.
            model.predict(np.ones((1, model.n_features_in_)))
    except (AttributeError, IndexError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"the stored model is malformed: {error!r}") from error
    return model
