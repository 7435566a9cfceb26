"""`surrobench design`: the first runs to make."""

from pathlib import Path
from typing import Annotated

import typer

from surrokit.errors import InputError


def design(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME=VALUES...",
            help="Each input: gap=0.5:2, fins=6:24:int, wall=1,1.5,2 or alloy=Al,Cu,Mg.",
        ),
    ],
    rows: Annotated[
        int | None, typer.Option(min=1, help="How many runs.", show_default="10 for each input")
    ] = None,
    sums: Annotated[
        list[str] | None,
        typer.Option("--sum", metavar="A,B,C=TOTAL", help="Inputs that add up. May be repeated."),
    ] = None,
    log: Annotated[
        str, typer.Option(metavar="NAMES", help="Inputs to spread evenly over their decades.")
    ] = "",
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same design.")] = 0,
    out: Annotated[Path | None, typer.Option(help="A file, instead of standard output.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace --out if it exists.")] = False,
) -> None:
    """Write the first runs to make, spread evenly over the inputs, as CSV."""
    from surrobench.designing import design_columns
    from surrobench.inputs import assignments
    from surrokit.tables import write_csv

    if out and out.exists() and not force:
        raise InputError(f"{out} exists: choose another name, or add --force to replace it")
    given = assignments(inputs)
    logged = [log] if log in given else [name.strip() for name in log.split(",") if name]
    totals = assignments(sums or [], "a,b,c=100")
    write_csv(out, design_columns(given, rows, totals, logged, seed))
