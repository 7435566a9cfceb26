"""The progress bar and notes of every command, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console


@contextmanager
def progress_bar(description: str, total: int, show: bool = True) -> Iterator[Callable[..., None]]:
    """Show a bar while the block runs, and give it `advance(steps=1)`.

    The bar appears only on a terminal, and leaves nothing behind.
    """
    console = Console(file=sys.stderr)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=not (show and console.is_terminal),
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps=1: bar.advance(task, steps)


def note(text: str) -> None:
    """Tell the user something, beside the command's output."""
    print(text, file=sys.stderr)
