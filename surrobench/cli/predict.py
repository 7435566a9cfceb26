"""`surrobench predict`: a saved model's predictions for the rows of a table."""

from pathlib import Path
from typing import Annotated

import typer

from surrobench.cli import options
from surrobench.cli.shared import tell


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from select --save.")],
    table: options.TablePath,
    std: Annotated[bool, typer.Option(help="Add deviations and 90% intervals.")] = True,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    missing: options.Missing = None,
    delimiter: options.Delimiter = None,
    header: options.Header = None,
) -> None:
    """Predict every row of a table, as CSV on standard output."""
    from surrobench.model import load
    from surrobench.model.predictions import write_predictions
    from surrokit.tables import ReadOptions, read_blocks, standard_output

    reading = ReadOptions(encoding, sheet, decimal, missing, delimiter, header)
    fitted = load(model)
    with standard_output() as stream:
        notes = write_predictions(stream, fitted, read_blocks(table, reading), std)
    tell(notes)
