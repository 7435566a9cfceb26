"""The commands for studies and plug-ins."""

from pathlib import Path
from typing import Annotated

import typer

import benchmarks
from surrokit.progress import note

Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The run folder.", show_default="runs/<study name>"),
]
Repeats = Annotated[
    int | None,
    typer.Option(metavar="N", help="Trials of each problem and size.", show_default="the study's"),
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
    done = benchmarks.run_study(
        study,
        out,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        retry_failed=retry_failed,
        in_process=in_process,
        summary=True,
    )
    if any(len(rows) and (rows["failure"] != "").all() for rows in (done.fits, done.scores)):
        note("error: every fit or every score failed. The reasons are under Failures")
        raise typer.Exit(1)


def report(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]) -> None:
    """Redraw a run's report, tables and figures from its stored rows."""
    from benchmarks.engine.folder import claimed

    stored = benchmarks.load_run(folder)
    with claimed(folder):
        benchmarks.write_report(stored, folder, summary=True)


def list_names() -> None:
    """List everything that a study can name, and the bundled studies."""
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
