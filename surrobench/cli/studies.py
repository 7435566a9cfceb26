"""The commands for studies and plug-ins."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import benchmarks
from benchmarks.errors import InputError
from benchmarks.progress import note

if TYPE_CHECKING:
    from benchmarks.problems import RowPool

Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The run folder.", show_default="runs/<study name>"),
]
Repeats = Annotated[
    int | None,
    typer.Option(metavar="N", help="Designs per function and size.", show_default="the study's"),
]
Seed = Annotated[
    int | None, typer.Option(metavar="S", help="The root of all seeds.", show_default="the study's")
]
Jobs = Annotated[
    int | None, typer.Option(metavar="J", help="Worker processes.", show_default="one per core")
]


def reproduce(
    out: Out = None, repeats: Repeats = None, seed: Seed = None, jobs: Jobs = None
) -> None:
    """Run the paper's comparison of MOA-CV with LOO-CV, and judge its claims."""
    run("paper", out, repeats, seed, jobs)


def run(
    study: Annotated[
        str, typer.Argument(metavar="STUDY", help="A TOML file, or a bundled study's name.")
    ],
    out: Out = None,
    repeats: Repeats = None,
    seed: Seed = None,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the trials on this Dask scheduler.")
    ] = None,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Compute the rows that failed once more.")
    ] = False,
    in_process: Annotated[
        bool, typer.Option("--in-process", help="Use no workers, as a profiler needs.")
    ] = False,
) -> None:
    """Run a study, or carry on where it stopped, and write its report."""
    benchmarks.run_study(
        study,
        out,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        retry_failed=retry_failed,
        in_process=in_process,
        summary=True,
        read_table=read_pool,
    )


def report(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]) -> None:
    """Redraw a run's report, tables and figures from its stored rows."""
    from benchmarks.run_folder import claimed

    stored = benchmarks.load_run(folder)
    with claimed(folder):
        benchmarks.write_report(stored, folder, summary=True)


def list_names() -> None:
    """List the surrogates, methods, functions and studies that can be named."""
    from benchmarks.listing import sections

    for heading, summaries in sections().items():
        typer.secho(heading, bold=True)
        for name, summary in summaries.items():
            typer.echo(f"  {name:<24}{summary}")
        typer.echo()


def check(
    surrogate: Annotated[
        str, typer.Argument(metavar="SURROGATE", help="A name, file.py:Name or module:Name.")
    ],
) -> None:
    """Test that a surrogate behaves as studies expect. The exit status is 1 if it does not."""
    from benchmarks.conformance import check_surrogate

    findings = check_surrogate(surrogate)
    for finding in findings:
        detail = f": {finding.detail}" if finding.detail else ""
        typer.echo(f"{finding.outcome:<6}{finding.subject}{detail}")
    if any(finding.outcome == "FAIL" for finding in findings):
        raise typer.Exit(1)


def read_pool(
    path: Path,
    target: str,
    inputs: str | list[str],
    group: str | list[str] | None = None,
    missing: str | list[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    keep: float | list[float] | None = None,
) -> "RowPool":
    """Read a study's `table` entry as `select` would. These parameters are the entry's keys."""
    import numpy as np

    from surrobench.tables import ReadOptions, pick_columns, read_table
    from surrobench.tables.failure_codes import refuse_failure_codes

    sheet, encoding = (str(value) if value else None for value in (sheet, encoding))
    table = read_table(path, ReadOptions(encoding, sheet, decimal, _texts(missing)))
    runs = pick_columns(table, _texts(target), _texts(inputs), _texts(group))
    if len(runs.targets) > 1:
        raise InputError("it can have one target: give each of the others an entry of its own")
    refuse_failure_codes(runs, [float(value) for value in _texts(keep) or ()], "line")
    for text in runs.notes:
        note(f"{path.name}: {text}")
    [y] = runs.targets.values()
    good = np.isfinite(y)
    groups = None if runs.groups is None else runs.groups[good]
    return benchmarks.RowPool(runs.X[good], y[good], groups)


def _texts(value: object) -> list[str] | None:
    """TOML gives a column's position, or a failure code, as a number."""
    if value is None:
        return None
    return [str(item) for item in (value if isinstance(value, list) else [value])]
