"""Where the answer of `select` or `explain` goes: the terminal, and a page."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, Any

import typer

from surrokit.errors import InputError

AsJson = Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")]


def show(answer: Any, as_json: bool) -> None:
    """Print a `Selection` or an `Explanation` on standard output."""
    from rich.console import Console

    if as_json:
        typer.echo(json.dumps(answer.to_dict(), indent=2, allow_nan=False))
    else:
        # In a file or a pipe, each sentence keeps to one line.
        Console(width=None if sys.stdout.isatty() else 10_000).print(answer)


def prepare_page(page: Path, title: str, command: str) -> None:
    """Make the page's folder. Refuse a page that cannot be written, or would replace a file."""
    from surrobench.answers import check_page_replaceable

    if page.parent.is_file():
        raise InputError(f"--out needs a folder, and {page.parent} is a file")
    check_page_replaceable(page, title, command)
    page.parent.mkdir(parents=True, exist_ok=True)
    check_writable(page)


def check_writable(path: Path) -> None:
    """Refuse a path whose folder takes no new file."""
    try:
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
