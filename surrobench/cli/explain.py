"""`surrobench explain`: which inputs matter to a saved model, and how."""

from pathlib import Path
from typing import Annotated

import typer

from surrobench.cli import options
from surrobench.cli.output import AsJson, prepare_page, show
from surrobench.cli.shared import tell


def explain(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from select --save.")],
    at: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="Points to slice through.", show_default="the centre"),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write explain.html, with plots, there.")
    ] = None,
    as_json: AsJson = False,
    seed: options.Seed = 0,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    missing: options.Missing = None,
    delimiter: options.Delimiter = None,
    header: options.Header = None,
) -> None:
    """Say which inputs matter to a saved model, and how the responses change with them."""
    from surrobench.explain import explain
    from surrobench.explain.exhibits import TITLE
    from surrobench.model import load
    from surrokit.tables import ReadOptions, matching_columns, read_table

    fitted, rows = load(model), None
    if at:
        table = read_table(at, ReadOptions(encoding, sheet, decimal, missing, delimiter, header))
        tell(table.notes)
        units = {each.name: each.unit for each in fitted.space.inputs}
        rows = matching_columns(table, fitted.inputs, fitted.space.levels, units)
    page = out / "explain.html" if out else None
    if page:
        prepare_page(page, TITLE, "explain")

    explanation = explain(fitted.space, fitted.responses, rows, seed)
    show(explanation, as_json)
    if page:
        explanation.write_page(page, model.name)
        typer.echo(f"wrote {page}", err=True)
