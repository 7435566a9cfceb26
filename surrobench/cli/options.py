"""Arguments and options shared by the commands that read a table."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _reading(metavar: str, text: str, **settings: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Reading the table", **settings)


def _columns(text: str) -> Any:
    return typer.Option(metavar="COLUMNS", help=text)


TablePath = Annotated[
    Path,
    typer.Argument(metavar="TABLE", help="A text table or a workbook, with a run in each row."),
]

Target = Annotated[str | None, _columns("The responses, by name or position: stress,mass.")]
Inputs = Annotated[str | None, _columns("The inputs: gap,load or a range gap:speed, or rest.")]
Group = Annotated[str | None, _columns("Rows that agree in these columns are held out together.")]

Models = Annotated[
    str | None,
    typer.Option(metavar="NAMES", help="The candidates: prs,kriging. See surrobench list."),
]
Log = Annotated[
    str | None,
    typer.Option(metavar="COLUMNS", help="Inputs or responses to model by their logarithm."),
]
Categorical = Annotated[str | None, _columns("Inputs whose numbers are the codes of categories.")]
Keep = Annotated[
    list[float] | None,
    typer.Option(metavar="VALUE", help="A true response that looks like a failure code."),
]
Seed = Annotated[int, typer.Option(metavar="S", help="The same seed gives the same answer.")]
Jobs = Annotated[
    int | None, typer.Option(metavar="J", help="The most processes.", show_default="one per core")
]

# These are the fields of surrokit.tables.ReadOptions, in order.
Encoding = Annotated[str | None, _reading("NAME", "If not UTF-8, UTF-16 or Windows-1252.")]
Sheet = Annotated[str | None, _reading("NAME", "The workbook's sheet, by name or position.")]
Decimal = Annotated[str | None, _reading("MARK", "The decimal mark, . or , where it is unclear.")]
Missing = Annotated[
    list[str] | None, _reading("CODE", "A word or number that marks a failure. May be repeated.")
]
Delimiter = Annotated[str | None, _reading("CHAR", "The separator: a character, tab or space.")]
Header = Annotated[
    int | None, _reading("LINE", "The line of the column names; 0 for none.", min=0, max=100_000)
]
