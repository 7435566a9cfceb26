"""The `surrobench` command. Its modules import numerical code only once a command runs."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from surrobench.cli import design, explain, predict, select, studies, suggest
from surrokit.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

_STUDIES, _OWN_RUNS = "Studies", "Your own runs"
app.command(rich_help_panel=_STUDIES)(studies.reproduce)
app.command(rich_help_panel=_STUDIES)(studies.run)
app.command(rich_help_panel=_STUDIES)(studies.report)
app.command("list", rich_help_panel=_STUDIES)(studies.list_names)
app.command(rich_help_panel=_STUDIES)(studies.check)
app.command(rich_help_panel=_OWN_RUNS)(select.select)
app.command(rich_help_panel=_OWN_RUNS)(predict.predict)
app.command(rich_help_panel=_OWN_RUNS)(explain.explain)
app.command(rich_help_panel=_OWN_RUNS)(design.design)
app.command(rich_help_panel=_OWN_RUNS)(suggest.suggest)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"surrobench {version('surrobench')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Choose a surrogate model from few samples, and measure how often the choice is right."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line and exit. Bad input ends in one message and status 2."""
    try:
        app(arguments, prog_name="surrobench")
    except (InputError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        typer.echo(f"error: {message}", err=True)
        sys.exit(2)
