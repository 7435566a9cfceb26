"""What the commands that work on a table have in common, besides their options."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import typer

from surrokit.errors import InputError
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


def named_bounds(ranges: list[str]) -> dict[str, tuple[float, float]]:
    """Parse arguments of the form NAME=LOW:HIGH."""
    from surrokit.tables.cells import is_word, tidy

    bounds = {}
    for text in ranges:
        name, _, interval = tidy(text).rpartition("=")
        name = name.strip()
        try:
            low, high = map(float, interval.split(":"))
        except ValueError:
            raise InputError(f"{text!r} is not NAME=LOW:HIGH, as in gap=0.5:2") from None
        if not is_word(name):
            raise InputError(f"{text!r} needs a name that is not a number, as in gap=0.5:2")
        if not 0 < high - low < math.inf:
            raise InputError(f"{text!r}: the bounds must be finite, with the lower one first")
        if name in bounds:
            raise InputError(f"the input {name!r} is given twice")
        bounds[name] = (low, high)
    return bounds
