"""The error that reaches users as one line, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, option or name that cannot be used. The message names the cause."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Return the error for a misspelt name, with the nearest match or else all choices."""
    choices = {choice.casefold(): choice for choice in known}
    nearest = get_close_matches(name.casefold(), choices, n=1)
    if nearest:
        return InputError(f"unknown {kind} {name!r}: did you mean {choices[nearest[0]]!r}?")
    return InputError(f"unknown {kind} {name!r}: choose from {', '.join(choices.values())}")
