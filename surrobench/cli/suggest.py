"""`surrobench suggest`: the next runs to make."""

from pathlib import Path
from typing import Annotated, Any

import typer

from surrobench.cli import options
from surrobench.cli.shared import column_names, tell
from surrokit.errors import InputError


def _goal(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="What to seek, and where")


def suggest(
    table: options.TablePath,
    target: options.Target = None,
    inputs: options.Inputs = None,
    runs: Annotated[int, typer.Option(metavar="N", help="How many runs to propose.")] = 1,
    minimize: Annotated[str | None, _goal("Y", "Seek the least value of this response.")] = None,
    maximize: Annotated[str | None, _goal("Y", "Seek the greatest value of this response.")] = None,
    subject_to: Annotated[
        list[str] | None, _goal("LIMIT", "A limit on a response: 'mass<=250'. May be repeated.")
    ] = None,
    bounds: Annotated[
        list[str] | None,
        _goal("NAME=VALUES", "An input's range or levels, as in design. May be repeated."),
    ] = None,
    fix: Annotated[
        list[str] | None, _goal("NAME=VALUE", "Hold an input at one value. May be repeated.")
    ] = None,
    pending: Annotated[Path | None, _goal("TABLE", "Runs that are planned or under way.")] = None,
    strategy: Annotated[
        str | None, _goal("NAME", "improvement, variance, cv-voronoi or file.py:name.")
    ] = None,
    categorical: options.Categorical = None,
    models: options.Models = None,
    log: options.Log = None,
    keep: options.Keep = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    missing: options.Missing = None,
    delimiter: options.Delimiter = None,
    header: options.Header = None,
) -> None:
    """Propose the next runs, toward a goal or a more accurate model, as CSV on standard output."""
    from surrobench.inputs import assignments
    from surrobench.selection import Options
    from surrobench.suggestion import Request, propose
    from surrobench.suggestion.request import parse_limit
    from surrokit.tables import ReadOptions, matching_columns, pick_columns, read_table, write_csv
    from surrokit.tables.columns import spelling

    reading = ReadOptions(encoding, sheet, decimal, missing, delimiter, header)
    source = read_table(table, reading)

    def column(name: str) -> str:
        first, *others = column_names(source, name)
        if others:
            raise InputError(f"{name!r} names several columns, where one is needed")
        return first

    least, most = (column(name) if name else None for name in (minimize, maximize))
    limits = [
        (column(name), sign, value) for name, sign, value in map(parse_limit, subject_to or [])
    ]
    responses = [*column_names(source, target), least, most, *(name for name, _, _ in limits)]
    wanted = [spelling(source, source.names.index(name)) for name in filter(None, responses)]
    asked = {
        "minimize": minimize, "maximize": maximize, "subject-to": subject_to, "bounds": bounds,
        "fix": fix, "pending": pending, "strategy": strategy, "models": models, "log": log,
        "keep": keep, "runs": runs > 1 and runs, "seed": seed,
    }  # fmt: skip
    command = ["surrobench", "suggest"] + [
        f"--{option}={value}"
        for option, given in asked.items()
        for value in (given if isinstance(given, list) else [given] * bool(given))
    ]
    made = pick_columns(source, wanted or None, inputs, None, categorical, command=command)
    places = [source.names.index(name) for name in made.inputs]
    for name in {name for name, _, _ in limits} - {*column_names(source, target), least, most}:
        if min(places) < source.names.index(name) < max(places) and str(inputs).lower() == "rest":
            raise InputError(
                f"{name!r} stands among the inputs, and --subject-to is for responses. Limit an "
                "input with --bounds. If it is a response, name it with --target"
            )
    tell(made.notes)
    ranges, fixed = (
        {
            name: value
            for key, value in assignments(texts or []).items()
            for name in column_names(source, key)
        }
        for texts in (bounds, fix)
    )
    waiting = None
    if pending:
        waiting = matching_columns(
            read_table(pending, reading), made.inputs, made.levels, made.units
        )
    request = Request(runs, ranges, fixed, least, most, limits, waiting, strategy)
    settings = Options(
        models, None, None, column_names(source, log), seed, jobs, "line", keep or ()
    )
    proposed = propose(made, settings, request, progress=True)
    tell(proposed.attrs["notes"])
    write_csv(None, proposed)
