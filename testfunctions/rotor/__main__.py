"""Remake the shipped runs.

python -m testfunctions.rotor > testfunctions/rotor/table.csv
python -m testfunctions.rotor pool > testfunctions/rotor/pool.csv
"""

import sys

import numpy as np
from pydoe import lhs

from testfunctions.rotor.table import TEST_ROWS, TRAINING_ROWS, pool_inputs
from testfunctions.rotor.variables import RANGES


def main(is_pool: bool = False) -> None:
    """Solve a training and a test Latin hypercube, or the pool, and print the result as CSV."""
    try:
        from testfunctions.rotor.blade import FUNCTION as rotor
    except ImportError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    if is_pool:
        np.savetxt(sys.stdout, rotor(pool_inputs()), "%.5f", header="thrust_n", comments="")
        return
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
    main(is_pool=sys.argv[1:] == ["pool"])
