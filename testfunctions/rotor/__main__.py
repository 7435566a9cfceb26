"""Remake the shipped table: python -m testfunctions.rotor > testfunctions/rotor/table.csv"""

import sys

import numpy as np
from pydoe import lhs

from testfunctions.rotor.table import TEST_ROWS, TRAINING_ROWS
from testfunctions.rotor.variables import RANGES


def main() -> None:
    """Solve a training and a test Latin hypercube, and write them as CSV to standard output."""
    try:
        from testfunctions.rotor.blade import FUNCTION as rotor
    except ImportError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    designs = [
        lhs(rotor.dimension, rows, "maximin", seed=seed)
        for seed, rows in enumerate((TRAINING_ROWS, TEST_ROWS))
    ]
    low, high = rotor.bounds.T
    # Rounded before solving, so that each thrust belongs to the inputs as written.
    X = np.round(low + (high - low) * np.vstack(designs), 6)
    header = ",".join([*RANGES, "thrust_n"])
    np.savetxt(sys.stdout, np.c_[X, rotor(X)], "%.10g", ",", header=header, comments="")


if __name__ == "__main__":
    main()
