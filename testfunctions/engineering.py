"""Closed-form models of physical systems. Each lists its ranges in the order of its inputs."""

import numpy as np

from testfunctions.records import Array, Function


def welded_beam(x: Array) -> Array:
    """Shear stress (psi) in the weld of a 14 inch cantilever that carries 6,000 lb."""
    depth, weld, length = x
    radius = np.hypot(length, weld + depth) / 2
    polar_moment = np.sqrt(2) * weld * length * (length**2 / 12 + (weld + depth) ** 2 / 4)
    direct = 6000 / (np.sqrt(2) * weld * length)
    torsional = 6000 * (14 + length / 2) * radius / polar_moment
    return np.sqrt(direct**2 + torsional**2 + direct * torsional * length / radius)


def reducer_shaft(x: Array) -> Array:
    """Strength less stress (MPa) in the shaft of a speed reducer."""
    diameter_mm, span_mm, force, torque, strength = x
    moment = np.hypot(force * span_mm / 4, 1000 * torque)
    return strength - 32 * moment / (np.pi * diameter_mm**3)


def oscillator(x: Array) -> Array:
    """Margin against yielding of an undamped oscillator under a rectangular pulse."""
    mass, spring_1, spring_2, yield_displacement, force, duration = x
    stiffness = spring_1 + spring_2
    peak = 2 * force / stiffness * np.sin(np.sqrt(stiffness / mass) * duration / 2)
    return 3 * yield_displacement - np.abs(peak)


def otl_circuit(x: Array) -> Array:
    """Midpoint voltage (V) of an output transformerless push-pull circuit."""
    base_1, base_2, feedback, collector_1, collector_2, gain = x
    base_voltage = 12 * base_2 / (base_1 + base_2)
    load = gain * (collector_2 + 9)
    weighted = (base_voltage + 0.74 + 0.74 * feedback / collector_1) * load + 11.35 * feedback
    return weighted / (load + feedback)


def piston(x: Array) -> Array:
    """Cycle time (s) of a piston on a gas spring."""
    mass, area, initial_volume, spring, pressure, ambient, filling = x
    force = pressure * area + 19.62 * mass - spring * initial_volume / area
    gas_energy = pressure * initial_volume * ambient / filling
    volume = area / (2 * spring) * (np.sqrt(force**2 + 4 * spring * gas_energy) - force)
    return 2 * np.pi * np.sqrt(mass / (spring + area**2 * gas_energy / volume**2))


def borehole(x: Array) -> Array:
    """Flow of water (m^3 a year) through a borehole between two aquifers."""
    radius, influence, upper_flow, upper_head, lower_flow, lower_head, length, conductivity = x
    aquifers = np.log(influence / radius) * (1 / upper_flow + 1 / lower_flow)
    bore = 2 * length / (radius**2 * conductivity)
    return 2 * np.pi * (upper_head - lower_head) / (aquifers + bore)


def robot_arm(x: Array) -> Array:
    """Reach of a planar arm; the inputs are each segment's length and angle in turn."""
    lengths, headings = x[0::2], np.cumsum(x[1::2], axis=0)
    return np.abs(np.sum(lengths * np.exp(1j * headings), axis=0))


def wing_weight(x: Array) -> Array:
    """Weight (lb) of a light aircraft's painted wing."""
    area, fuel, aspect, sweep, pressure, taper, thickness, load_factor, gross, paint = x
    cosine = np.cos(np.radians(sweep))
    shape = (aspect / cosine**2) ** 0.6 * taper**0.04 * (100 * thickness / cosine) ** -0.3
    loads = fuel**0.0035 * pressure**0.006 * (load_factor * gross) ** 0.49
    return 0.036 * area**0.758 * shape * loads + area * paint


def stepped_beam(x: Array) -> Array:
    """Tip deflection (m) of a steel cantilever under 50 kN.

    The inputs are each segment's width, height and length in turn, from the root.
    """
    widths, heights, lengths = x[0::3], x[1::3], x[2::3]
    to_tip = np.cumsum(lengths[::-1], axis=0)[::-1]
    rigidity = 200e9 * widths * heights**3 / 12
    return 50e3 / 3 * np.sum((to_tip**3 - (to_tip - lengths) ** 3) / rigidity, axis=0)


# fmt: off
FUNCTIONS = (
    Function("welded-beam", "engineering", welded_beam, ((5, 10), (0.125, 1), (5, 10))),
    Function("reducer-shaft", "engineering", reducer_shaft, (
        (38.7, 39.3), (399.7, 400.3), (450, 2550), (145, 355), (70, 80),
    )),
    Function("oscillator", "engineering", oscillator, (
        (0.85, 1.15), (0.7, 1.3), (0.07, 0.13), (0.35, 0.65), (0.4, 1.6), (0.4, 1.6),
    )),
    Function("otl-circuit", "engineering", otl_circuit, (
        (50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300),
    )),
    Function("piston", "engineering", piston, (
        (30, 60), (0.005, 0.02), (0.002, 0.01), (1000, 5000), (90e3, 110e3), (290, 296), (340, 360),
    )),
    Function("borehole", "engineering", borehole, (
        (0.05, 0.15), (100, 50000), (63070, 115600), (990, 1110),
        (63.1, 116), (700, 820), (1120, 1680), (9855, 12045),
    )),
    Function("robot-arm", "engineering", robot_arm, ((0, 1), (0, 2 * np.pi)) * 4),
    Function("wing-weight", "engineering", wing_weight, (
        (150, 200), (220, 300), (6, 10), (-10, 10), (16, 45),
        (0.5, 1), (0.08, 0.18), (2.5, 6), (1700, 2500), (0.025, 0.08),
    )),
    Function("stepped-beam", "engineering", stepped_beam, (
        (0.01, 0.05), (0.3, 0.65), (0.5, 1),
    ) * 4),
)
# fmt: on
