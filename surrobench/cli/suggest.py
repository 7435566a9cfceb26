"""`surrobench suggest`: the next runs to make."""

from typing import Annotated

import typer

from surrobench.cli import options
from surrobench.cli.shared import column_names, named_bounds, tell


def suggest(
    table: options.TablePath,
    target: options.Target = None,
    inputs: options.Inputs = None,
    runs: Annotated[int, typer.Option(metavar="N", help="How many runs to propose.")] = 1,
    bounds: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=LOW:HIGH",
            help="An input's range. May be repeated.",
            show_default="the table's range",
        ),
    ] = None,
    models: options.Models = None,
    log: options.Log = None,
    keep: options.Keep = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    missing: options.Missing = None,
    delimiter: options.Delimiter = None,
    header: options.Header = None,
) -> None:
    """Propose the next runs, where the best model errs most, as CSV on standard output."""
    from surrokit.tables import ReadOptions, pick_columns, read_table, write_csv

    source = read_table(table, ReadOptions(encoding, sheet, decimal, missing, delimiter, header))
    made = pick_columns(source, target, inputs, command=("surrobench", "suggest"))
    tell(made.notes)
    ranges = {
        name: ends
        for columns, ends in named_bounds(bounds or []).items()
        for name in column_names(source, columns)
    }

    from surrobench.selection import Options
    from surrobench.suggestion import propose

    settings = Options(
        models,
        log=column_names(source, log),
        seed=seed,
        n_jobs=jobs,
        row_word="line",
        keep=keep or (),
    )
    proposed, selection = propose(made, settings, runs, ranges, progress=True)
    tell(
        f"{name}: placed by the held-out errors of {ranking.best}"
        if ranking.best
        else f"{name} is constant, so it has no errors to guide the runs"
        for name, ranking in selection.targets.items()
    )
    write_csv(None, proposed)
