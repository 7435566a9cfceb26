"""How well `reference` and `loo` choose among the paper's models, for docs/default-model.md.

    python tests/measure/choices.py FOLDER PART

It uses the problems that `default_model.py` keeps in FOLDER. The selection loss is the test RMSE of
the chosen model over that of the best, less one.
"""

import pickle
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from cvmethods import LeaveOneOut, Reference
from surrogates import PRS, RBF, Kriging, UnitBox, with_bounds

GROUPS = ["functions", "noisy", "small tables"]
MOST_ROWS = 100  # Retuning Kriging for each row left out grows with their fourth power.


def losses(group, X, y, truth, rows, factors):
    # A function's box is known, and a table's is not.
    bounds = None if "tables" in group else UnitBox.around(X).bounds
    models = [PRS(), RBF("multiquadric"), RBF("thin_plate"), Kriging()]
    models = [with_bounds(model, bounds) for model in models]
    fits = [model.fit(X[:rows], y[:rows]).predict(X[rows:]) for model in models]
    errors = np.sqrt(np.mean((fits - truth[rows:]) ** 2, axis=1))
    errors = np.maximum(errors, 1e-9 * truth.std())
    for name, method in ("loo", LeaveOneOut()), ("reference", Reference()):
        scores = [each.score for each in method.compare(models, X[:rows], y[:rows], bounds)]
        yield name, errors[np.argmin(scores)] / errors.min() - 1


def main(folder, part):
    warnings.simplefilter("ignore")
    results = pd.DataFrame(
        {"group": group, "method": name, "finds the best": loss == 0, "loss": loss}
        for (group, _, _), each in pickle.loads(Path(folder, f"{part}.pickle").read_bytes()).items()
        if group in GROUPS and each["rows"] <= MOST_ROWS
        for name, loss in losses(group, **each)
    )
    groups = results.groupby(["group", "method"])
    print(groups.mean().assign(trials=groups.size()).round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
