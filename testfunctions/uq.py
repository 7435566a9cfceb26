"""The functions of UQTestFuns (Wicaksono and Hecht, 2023, doi:10.21105/joss.05671), on boxes."""

from dataclasses import dataclass
from typing import Any

from testfunctions.records import Array, Function

try:
    import uqtestfuns
except ImportError as error:
    raise ImportError(
        "The functions of UQTestFuns need the 'uq' extra: pip install 'surrobench[uq]'"
    ) from error

_TAIL = 0.001


@dataclass(frozen=True, eq=False)
class _Formula:
    function: Any

    def __call__(self, x: Array) -> Array:
        return self.function(x.T)


def names() -> list[str]:
    """Every name that `get` knows."""
    return uqtestfuns.list_functions(tabulate=False) or []


def get(name: str, **parameters: Any) -> Function:
    """Return UQTestFuns' function of that name. `parameters`, such as `input_dimension`, go to it.

    A uniform input keeps its range. Any other spans its distribution but for 0.1% at each end.
    """
    function = uqtestfuns.create(name, **parameters)
    if function.output_dimension != 1:
        raise ValueError(f"{name} has {function.output_dimension} responses, and a problem has one")
    ranges = tuple(map(_range, function.prob_input.marginals))
    return Function(f"uqtestfuns:{name}", "uqtestfuns", _Formula(function), ranges)


def _range(marginal: Any) -> tuple[float, float]:
    if marginal.distribution == "uniform":
        return float(marginal.lower), float(marginal.upper)
    low, high = marginal.icdf([_TAIL, 1 - _TAIL])
    return float(low), float(high)
