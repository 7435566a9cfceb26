"""The state of a model of format 1, rewritten in today's format so that it predicts as it did."""

import math
from typing import Any

import numpy as np

from surrogates.arrays import Array

_TAGS = {
    "PRS": "prs",
    "RBF": "rbf",
    "Kriging": "kriging",
    "GPAverage": "gp-average",
    "LogResponse": "log-response",
    "UnitBox": "unit-box",
    "Polynomial": "polynomial",
    "KernelBasis": "kernel-basis",
    "CompositeBasis": "composite-basis",
    "Expansion": "expansion",
    "Member": "member",
    "Mixture": "mixture",
}
_LARGEST_LOG = 709.0


def from_format_1(node: Any, arrays: dict[str, Array]) -> Any:
    """Return the new tree, and add to `arrays` any that it needs."""
    if isinstance(node, list):
        return [from_format_1(item, arrays) for item in node]
    if not isinstance(node, dict) or "array" in node:
        return node
    tag = _TAGS[node["class"]]
    arguments, fitted = (
        {name: from_format_1(item, arrays) for name, item in node[part].items()}
        for part in ("arguments", "fitted")
    )
    if tag == "member":
        bend = arguments.pop("bend")
        bend = bend if abs(bend) >= 1e-4 else 1e-4
        knee = 1.2 if bend > 0 else -0.2
        tangent = bend * math.exp(bend * knee) / math.expm1(bend)
        arguments["unwarp"] = _record("inverse-warp", bend=bend, knee=knee, slope=tangent)
    elif tag == "composite-basis":
        count = len(arrays[arguments["scales"]["array"]])
        arguments["columns"] = _record("columns", factors=[-1] * count)
    elif tag == "kriging" and fitted:
        fitted["calibration_"] = _record("calibration", factor=1.0, noise=0.0)
    elif tag == "log-response" and fitted:
        arrays["origin"] = np.zeros(1)
        box = _record("unit-box", lower={"array": "origin"}, upper={"array": "origin"})
        fitted["ceiling_"] = _record("ceiling", box=box, top=_LARGEST_LOG, rise=0.0)
    return {"tag": tag, "arguments": arguments, "fitted": fitted}


def _record(tag: str, **arguments: Any) -> dict[str, Any]:
    return {"tag": tag, "arguments": arguments, "fitted": {}}
