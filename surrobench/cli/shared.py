"""What the commands that work on a table have in common, besides their options."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import typer

from surrokit.presentation.text import plain_text

if TYPE_CHECKING:
    from surrokit.tables import Table


def tell(notes: Iterable[str]) -> None:
    """Print notes on standard error."""
    for note in notes:
        typer.echo(f"note: {plain_text(note)}", err=True)


def column_names(table: "Table", wanted: str | None) -> list[str]:
    """The names of the columns that the user listed, if any."""
    from surrokit.tables import find_columns

    return [table.names[index] for index in find_columns(table, wanted)] if wanted else []
