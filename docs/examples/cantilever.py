"""A plug-in function: the tip deflection of a steel cantilever, in millimetres."""

YOUNGS_MODULUS = 210_000  # N/mm²


def deflection(X):
    """Return one response for each row of X."""
    length, height, load = X.T
    second_moment = 20 * height**3 / 12  # The section is 20 mm wide.
    return load * length**3 / (3 * YOUNGS_MODULUS * second_moment)


deflection.bounds = [
    (500, 1000),  # length, mm
    (20, 60),  # height, mm
    (100, 500),  # load, N
]
