"""The rotor's design variables, in order, with their ranges."""

# CST weights from the leading to the trailing edge, fitted to the NACA 4412 and rounded.
_UPPER_WEIGHTS = (0.18, 0.21, 0.28, 0.25, 0.24, 0.27, 0.26, 0.28)
_LOWER_WEIGHTS = (-0.17, -0.09, -0.06, -0.01, -0.09, 0.02, -0.04, 0.0)
LEADING_EDGE_WEIGHT = 0.11
_WEIGHT_REACH = 0.05


def _weight_ranges(side: str, weights: tuple[float, ...]) -> dict[str, tuple[float, float]]:
    return {
        f"{side}_{number}": (round(weight - _WEIGHT_REACH, 2), round(weight + _WEIGHT_REACH, 2))
        for number, weight in enumerate(weights, start=1)
    }


RANGES = {
    **_weight_ranges("upper", _UPPER_WEIGHTS),
    **_weight_ranges("lower", _LOWER_WEIGHTS),
    "tip_chord_mm": (10.0, 18.0),
    "tip_angle_deg": (6.0, 12.0),
    "max_chord_mm": (25.0, 35.0),
    "max_chord_angle_deg": (16.0, 24.0),
    "max_chord_position": (0.25, 0.45),
    "forward_sweep_deg": (0.0, 30.0),
}
