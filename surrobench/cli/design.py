"""`surrobench design`: the first runs to make, as a Latin hypercube."""

from pathlib import Path
from typing import Annotated

import typer

from surrobench.cli.shared import named_bounds
from surrokit.errors import InputError, unknown

ROWS_PER_INPUT = 10


def design(
    ranges: Annotated[
        list[str], typer.Argument(metavar="NAME=LOW:HIGH...", help="Each input, as in gap=0.5:2.")
    ],
    rows: Annotated[
        int | None, typer.Option(min=1, help="How many runs.", show_default="10 for each input")
    ] = None,
    log: Annotated[
        str, typer.Option(metavar="NAMES", help="Inputs to spread evenly over their decades.")
    ] = "",
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same design.")] = 0,
    out: Annotated[Path | None, typer.Option(help="A file, instead of standard output.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace --out if it exists.")] = False,
) -> None:
    """Write a Latin hypercube for named bounds, as CSV."""
    import numpy as np
    import pandas as pd

    from benchmarks.designs import latin_hypercube
    from surrokit.tables import limits, write_csv

    bounds = named_bounds(ranges)
    logged = _logged(log, bounds)
    rows = rows or ROWS_PER_INPUT * len(bounds)
    if rows > limits.MAX_ROWS or rows * len(bounds) > limits.MAX_CELLS:
        raise InputError(
            f"a design is limited to {limits.MAX_ROWS:,} rows and {limits.MAX_CELLS:,} cells"
        )
    if out and out.exists() and not force:
        raise InputError(f"{out} exists: choose another name, or add --force to replace it")

    box = np.array(list(bounds.values()))
    scaled = box.copy()
    scaled[logged] = np.log(box[logged])
    X = latin_hypercube(scaled, rows, seed)
    X[:, logged] = np.exp(X[:, logged])
    write_csv(out, pd.DataFrame(X.clip(*box.T), columns=list(bounds)))


def _logged(log: str, bounds: dict[str, tuple[float, float]]) -> list[bool]:
    names = [log] if log in bounds else [name.strip() for name in log.split(",") if name]
    for name in names:
        if name not in bounds:
            raise unknown("input", name, bounds)
        if bounds[name][0] <= 0:
            raise InputError(f"--log {name} needs a positive lower bound")
    return [name in names for name in bounds]
