from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import fsolve

neuralfoil = pytest.importorskip("neuralfoil")

from aerosandbox import Airfoil  # noqa: E402

from testfunctions.rotor import solver  # noqa: E402

# The APC Slow Flyer 10x7 in the UIUC Propeller Database (Brandt, Deters, Ananda, Dantsker and
# Selig): chord over tip radius and pitch at r/R = 0.15, 0.20 ... 1, and static run kt0827.
# fmt: off
CHORDS = [0.109, 0.132, 0.155, 0.175, 0.192, 0.206, 0.216, 0.222, 0.225,
          0.224, 0.219, 0.210, 0.197, 0.180, 0.159, 0.133, 0.092, 0.049]
PITCHES = [34.86, 37.60, 36.15, 33.87, 31.25, 28.48, 25.60, 22.79, 20.49,
           18.70, 17.14, 15.64, 14.38, 13.11, 11.83, 10.65, 9.53, 8.43]
THRUST_COEFFICIENTS = {
    2283: 0.1409, 2586: 0.1424, 2834: 0.1431, 3029: 0.1447, 3300: 0.1472, 3540: 0.1481,
    3730: 0.1490, 4034: 0.1512, 4280: 0.1523, 4523: 0.1535, 4782: 0.1545, 5015: 0.1564,
    5248: 0.1575, 5541: 0.1580, 5759: 0.1598, 5987: 0.1606,
}
# fmt: on
TIP_RADIUS = 0.127
STRIPS = 85
STRIP_WIDTH = 0.85 * TIP_RADIUS / STRIPS


@pytest.fixture(scope="module")
def airfoil():
    return Airfoil("e63").to_kulfan_airfoil()


@pytest.fixture(scope="module")
def propeller(airfoil):
    measured = np.linspace(0.15, 1, len(CHORDS)) * TIP_RADIUS
    radius = measured[0] + (np.arange(STRIPS) + 0.5) * STRIP_WIDTH
    return solver.Elements(
        radius=radius,
        chord=np.interp(radius, measured, CHORDS) * TIP_RADIUS,
        pitch=np.radians(np.interp(radius, measured, PITCHES)),
        sweep=np.zeros(STRIPS),
        upper_weights=np.tile(airfoil.upper_weights[:, None], STRIPS),
        lower_weights=np.tile(airfoil.lower_weights[:, None], STRIPS),
        leading_edge_weight=np.full(STRIPS, airfoil.leading_edge_weight),
    )


def thrust_coefficient(elements, rpm):
    thrust = solver.thrust_per_span(solver.Rotor(2, TIP_RADIUS, rpm), elements).sum() * STRIP_WIDTH
    return thrust / (solver.AIR_DENSITY * (rpm / 60) ** 2 * (2 * TIP_RADIUS) ** 4)


@pytest.mark.parametrize(("rpm", "measured"), THRUST_COEFFICIENTS.items())
def test_static_thrust_is_within_15_percent_of_the_measurement(propeller, rpm, measured):
    assert thrust_coefficient(propeller, rpm) == pytest.approx(measured, rel=0.15)


@pytest.mark.parametrize("strip", [40, 60, 83])
def test_load_equals_that_from_separate_axial_and_swirl_balances(propeller, airfoil, strip):
    rotor = solver.Rotor(2, TIP_RADIUS, 5000)
    r, chord, pitch = propeller.radius[strip], propeller.chord[strip], propeller.pitch[strip]

    def balances_and_load(induced):
        axial, swirl = induced
        tangential = 2 * np.pi * r * rotor.rpm / 60 - swirl
        speed, inflow = np.hypot(axial, tangential), np.arctan2(axial, tangential)
        polar = neuralfoil.get_aero_from_kulfan_parameters(
            airfoil.kulfan_parameters | {"TE_thickness": 0.0},
            alpha=np.degrees(pitch - inflow),
            Re=speed * chord / solver.AIR_VISCOSITY,
            model_size=solver.NETWORK_SIZE,
        )
        lift, drag = solver.AIR_DENSITY * speed**2 * chord * np.r_[polar["CL"], polar["CD"]]
        tip_loss = 2 / np.pi * np.arccos(np.exp((r - TIP_RADIUS) / (r * np.sin(inflow))))
        mass_flow = 2 * np.pi * r * solver.AIR_DENSITY * axial * tip_loss
        balances = [
            lift * np.cos(inflow) - 2 * mass_flow * axial,
            lift * np.sin(inflow) - 2 * mass_flow * swirl,
        ]
        return balances, lift * np.cos(inflow) - drag * np.sin(inflow)

    induced = fsolve(lambda guess: balances_and_load(guess)[0], [8.0, 1.0], xtol=1e-11)
    load = solver.thrust_per_span(rotor, propeller)[strip]
    assert load == pytest.approx(balances_and_load(induced)[1], rel=1e-8)


def test_sweep_lowers_thrust_whichever_way_it_points(propeller):
    forward, aft = (replace(propeller, sweep=np.full(STRIPS, angle)) for angle in (0.4, -0.4))
    swept = thrust_coefficient(forward, 5000)
    assert swept == pytest.approx(thrust_coefficient(aft, 5000))
    assert swept < thrust_coefficient(propeller, 5000)


def test_a_blade_that_pushes_down_is_refused(propeller):
    with pytest.raises(ValueError, match="no hover solution"):
        thrust_coefficient(replace(propeller, pitch=np.full(STRIPS, -0.2)), 5000)
