"""`surrobench select`: which surrogate to use for a table, how good it is, and how sure that is."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surrobench.cli import options
from surrobench.cli.output import AsJson, check_writable, prepare_page, show
from surrobench.cli.shared import column_names, tell
from surrokit.errors import InputError

if TYPE_CHECKING:
    from surrobench.selection.plan import Plan


def select(
    table: options.TablePath,
    target: options.Target = None,
    inputs: options.Inputs = None,
    need: Annotated[
        list[str] | None,
        typer.Option(metavar="Y=ERROR", help="The typical error that will do: Rth=5% or Rth=0.02."),
    ] = None,
    models: options.Models = None,
    method: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="What ranks them.", show_default="loo, or kfold for many rows"
        ),
    ] = None,
    loss: Annotated[
        str, typer.Option(metavar="NAME", help="The error: squared, absolute or relative.")
    ] = "squared",
    group: options.Group = None,
    categorical: options.Categorical = None,
    log: options.Log = None,
    keep: options.Keep = None,
    test: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Further runs to score the winner on.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="MODEL", help="Save the winners, for predict and explain."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write report.html, with plots, there.")
    ] = None,
    as_json: AsJson = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Skip a candidate that takes longer.")
    ] = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    missing: options.Missing = None,
    delimiter: options.Delimiter = None,
    header: options.Header = None,
) -> None:
    """Compare surrogates on a table of runs, and say which to use."""
    from surrokit.tables import ReadOptions, matching_runs, pick_columns, read_table

    reading = ReadOptions(encoding, sheet, decimal, missing, delimiter, header)
    source = read_table(table, reading)
    runs = pick_columns(source, target, inputs, group, categorical)
    tell(runs.notes)
    test_runs = None
    if test:
        test_runs = matching_runs(
            read_table(test, reading), runs.inputs, list(runs.targets), runs.levels, runs.units
        )
        tell(test_runs.notes)

    from surrobench.selection import Options, carry_out, make_plans
    from surrobench.selection.accuracy import parse_needs

    needs = parse_needs(need, runs.targets, lambda name: ",".join(column_names(source, name)))
    logged = column_names(source, log)
    settings = Options(models, method, loss, logged, seed, jobs, "line", keep or (), timeout)
    plans = make_plans(runs, settings, test_runs)
    page = out / "report.html" if out else None
    _check_destinations(plans, save, page)

    selection = carry_out(plans, progress=True, needs=needs)
    # The answer comes first, so that a full disk cannot cost it.
    show(selection, as_json)
    if save:
        selection.save(save)
        typer.echo(f"saved {save}", err=True)
    if page:
        selection.write_page(page, table.name)
        typer.echo(f"wrote {page}", err=True)


def _check_destinations(plans: list["Plan"], save: Path | None, page: Path | None) -> None:
    """Refuse, before any work, files that cannot be written or would replace something else."""
    from surrobench.model.archive import check_replaceable
    from surrobench.selection.exhibits import TITLE
    from surrogates import is_storable

    for recipe in (recipe for plan in plans for recipe in plan.candidates.values()):
        if save and not is_storable(recipe.prototype()):
            raise InputError(f"{recipe.label} cannot be saved: leave out --save or that candidate")
    if page and save and page.resolve() == save.resolve():
        raise InputError(f"--save and --out would both write {save}")
    if save:
        check_replaceable(save)
    if page:
        prepare_page(page, TITLE, "select")
    if save:
        check_writable(save)
