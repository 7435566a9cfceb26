"""The shipped runs of the rotor, which need no solver."""

from importlib.resources import files

import numpy as np

from testfunctions.records import Array, DrawnTable, FixedTable
from testfunctions.rotor.variables import RANGES

TRAINING_ROWS = 220
TEST_ROWS = 50
POOL_ROWS = 4000
POOL_TEST_ROWS = 1000
_BOUNDS = tuple(RANGES.values())


def load_table() -> FixedTable:
    """The table in `table.csv`, whose training rows come first."""
    training, test = np.split(_read("table.csv"), [TRAINING_ROWS])
    return FixedTable(
        name="rotor-table",
        X=training[:, :-1],
        y=training[:, -1],
        X_test=test[:, :-1],
        y_test=test[:, -1],
        bounds=np.array(_BOUNDS),
    )


def pool_inputs() -> Array:
    """The pool's uniform random designs, which need no storing: numpy has frozen this generator."""
    low, high = np.transpose(_BOUNDS)
    return np.random.RandomState(0).uniform(low, high, (POOL_ROWS + POOL_TEST_ROWS, len(low)))


def load_pool() -> DrawnTable:
    """Those designs, with their thrusts from `pool.csv`."""
    X, X_test = np.split(pool_inputs(), [POOL_ROWS])
    y, y_test = np.split(_read("pool.csv"), [POOL_ROWS])
    return DrawnTable("rotor-pool", X, y, X_test, y_test, np.array(_BOUNDS))


def _read(name: str) -> Array:
    lines = files("testfunctions.rotor").joinpath(name).read_text("utf-8").splitlines()
    return np.loadtxt(lines, delimiter=",", skiprows=1)
