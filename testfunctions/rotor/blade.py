"""From the 22 design variables to blade elements, and on to thrust."""

import numpy as np
from numpy.polynomial.legendre import leggauss

from testfunctions.records import Array, Function
from testfunctions.rotor.solver import Elements, Rotor, thrust_per_span
from testfunctions.rotor.variables import LEADING_EDGE_WEIGHT, RANGES

_ROTOR = Rotor(blades=3, tip_radius=0.15, rpm=5000)
_ROOT_POSITION = 0.15  # of the tip radius
_ROOT_CHORD = 0.6  # of the maximum chord
_DESIGNS_PER_BLOCK = 64  # Bounds the memory of the network's layers.


def thrust(x: Array, stations: tuple[int, int] = (4, 16)) -> Array:
    """Hover thrust (N) of designs of shape (22, n).

    `stations` counts the Gauss points inboard and outboard of the maximum chord. They move with
    that section, so that its corner never crosses one and thrust stays smooth in its position.
    """
    thrusts = np.empty(x.shape[1])
    for start in range(0, len(thrusts), _DESIGNS_PER_BLOCK):
        block = slice(start, start + _DESIGNS_PER_BLOCK)
        elements, widths = _cut_blades(x[:, block], stations)
        loads = thrust_per_span(_ROTOR, elements).reshape(widths.shape)
        thrusts[block] = np.sum(loads * widths, axis=1)
    return thrusts


def _cut_blades(x: Array, stations: tuple[int, int]) -> tuple[Elements, Array]:
    """The elements of each design in turn, and their widths (m), of shape (designs, stations)."""
    tip_chord, tip_angle, max_chord, max_angle, position, sweep = x[16:, :, None]
    inner, inner_weights = _unit_quadrature(stations[0])
    outer, outer_weights = _unit_quadrature(stations[1])

    def along_blade(root: Array | float, widest: Array | float, tip: Array | float) -> Array:
        first, middle, last, _ = np.broadcast_arrays(root, widest, tip, position)
        panels = [first + (middle - first) * inner, middle + (last - middle) * outer]
        return np.hstack(panels).ravel()

    airfoils = np.repeat(x[:16], sum(stations), axis=1)
    elements = Elements(
        radius=_ROTOR.tip_radius * along_blade(_ROOT_POSITION, position, 1),
        chord=along_blade(_ROOT_CHORD * max_chord, max_chord, tip_chord) / 1000,
        pitch=np.radians(along_blade(max_angle, max_angle, tip_angle)),
        sweep=np.radians(along_blade(0, 0, sweep)),
        upper_weights=airfoils[:8],
        lower_weights=airfoils[8:],
        leading_edge_weight=np.full(airfoils.shape[1], LEADING_EDGE_WEIGHT),
    )
    spans = [(position - _ROOT_POSITION) * inner_weights, (1 - position) * outer_weights]
    return elements, _ROTOR.tip_radius * np.hstack(spans)


def _unit_quadrature(points: int) -> tuple[Array, Array]:
    nodes, weights = leggauss(points)
    return (nodes + 1) / 2, weights / 2


FUNCTION = Function("rotor", "engineering", thrust, tuple(RANGES.values()))
