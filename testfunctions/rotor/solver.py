"""Blade-element momentum theory for a rotor in hover, on NeuralFoil polars.

An annulus at radius r, of local solidity s = B c / (2 pi r), balances its lift against the
momentum that it gives the air when the inflow angle phi satisfies

    4 F sin(phi)^2 = s Cl(pitch - phi) cos(phi),

where F is Prandtl's tip-loss factor. Only lift induces velocity, so the induced velocity is normal
to the local wind, whose speed is then W = omega r cos(phi) with swirl included.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize.elementwise import find_root

from testfunctions.records import Array

try:
    from neuralfoil import get_aero_from_kulfan_parameters
except ImportError as error:
    raise ImportError(
        "The live rotor needs the 'rotor' extra: pip install 'surrobench[rotor]'. "
        "The table of its runs, 'rotor-table', needs nothing."
    ) from error

AIR_DENSITY = 1.225  # kg/m^3
AIR_VISCOSITY = 1.46e-5  # m^2/s
NETWORK_SIZE = "xlarge"  # Pinned: another size gives other thrusts.
_NEGATIVE_LIFT_ANGLE = np.radians(-15)


@dataclass(frozen=True)
class Elements:
    """Blade elements, each solved on its own. Lengths are in metres and angles in radians.

    Every array has shape (m,), but for the airfoil's CST weights, of shape (8, m).
    """

    radius: Array
    chord: Array
    pitch: Array
    sweep: Array
    upper_weights: Array
    lower_weights: Array
    leading_edge_weight: Array


@dataclass(frozen=True)
class Rotor:
    """What the elements of a rotor have in common."""

    blades: int
    tip_radius: float
    rpm: float


def thrust_per_span(rotor: Rotor, elements: Elements) -> Array:
    """Thrust of all the blades per metre of radius (N/m), at each element."""
    every = np.arange(len(elements.radius))

    def imbalance(inflow: Array, active: NDArray[np.intp]) -> Array:
        radius = elements.radius[active]
        solidity = rotor.blades * elements.chord[active] / (2 * np.pi * radius)
        lift, _ = _coefficients(rotor, elements, inflow, active)
        momentum = 4 * _tip_loss(rotor, radius, inflow) * np.sin(inflow) ** 2
        return momentum - solidity * lift * np.cos(inflow)

    # Each element converges on its own, so the others in the batch do not affect it.
    bracket = (1e-6, elements.pitch - _NEGATIVE_LIFT_ANGLE)
    root = find_root(imbalance, bracket, args=(every,), tolerances={"xatol": 1e-12})
    if not root.success.all():
        raise ValueError("The rotor has no hover solution: part of a blade makes no upward lift")
    inflow = root.x
    lift, drag = _coefficients(rotor, elements, inflow, every)
    pressure = AIR_DENSITY * _wind_speed(rotor, elements.radius, inflow) ** 2 / 2
    axial = lift * np.cos(inflow) - drag * np.sin(inflow)
    return rotor.blades * pressure * elements.chord * axial


def _wind_speed(rotor: Rotor, radius: Array, inflow: Array) -> Array:
    return rotor.rpm * np.pi / 30 * radius * np.cos(inflow)


def _tip_loss(rotor: Rotor, radius: Array, inflow: Array) -> Array:
    exponent = rotor.blades * (rotor.tip_radius - radius) / (2 * radius * np.sin(inflow))
    return 2 / np.pi * np.arccos(np.exp(-exponent))


def _coefficients(
    rotor: Rotor, elements: Elements, inflow: Array, active: NDArray[np.intp]
) -> tuple[Array, Array]:
    """Lift and drag coefficients of the active elements, on their full dynamic pressure.

    By simple sweep theory a section feels only the wind normal to the blade: speed and chord each
    shrink by cos(sweep), and the angle of attack grows by as much.
    """
    normal = np.cos(elements.sweep[active])
    speed = _wind_speed(rotor, elements.radius[active], inflow)
    polar = get_aero_from_kulfan_parameters(
        {
            "upper_weights": elements.upper_weights[:, active],
            "lower_weights": elements.lower_weights[:, active],
            "leading_edge_weight": elements.leading_edge_weight[active],
            "TE_thickness": 0.0,
        },
        alpha=np.degrees(elements.pitch[active] - inflow) / normal,
        Re=speed * elements.chord[active] * normal**2 / AIR_VISCOSITY,
        model_size=NETWORK_SIZE,
    )
    return polar["CL"] * normal**2, polar["CD"] * normal**2
