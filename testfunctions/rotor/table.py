"""The shipped runs of the rotor, which need no solver."""

from importlib.resources import files

import numpy as np

from testfunctions.records import FixedTable
from testfunctions.rotor.variables import RANGES

TRAINING_ROWS = 220
TEST_ROWS = 50


def load_table() -> FixedTable:
    """The table in `table.csv`, whose training rows come first."""
    lines = files("testfunctions.rotor").joinpath("table.csv").read_text("utf-8").splitlines()
    training, test = np.split(np.loadtxt(lines, delimiter=",", skiprows=1), [TRAINING_ROWS])
    return FixedTable(
        name="rotor-table",
        X=training[:, :-1],
        y=training[:, -1],
        X_test=test[:, :-1],
        y_test=test[:, -1],
        bounds=np.array(list(RANGES.values())),
    )
