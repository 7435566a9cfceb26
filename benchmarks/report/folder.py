"""Writing a run's report into its folder."""

import os
from pathlib import Path

import pandas as pd

from benchmarks.analysis import Results
from benchmarks.engine.run import Run
from benchmarks.report.contents import figure_exhibits, table_exhibits
from benchmarks.report.document import report_page
from benchmarks.report.terminal import print_results
from surrokit.files import atomic_write
from surrokit.presentation.page import Block, Picture
from surrokit.presentation.table import to_latex, to_markdown
from surrokit.progress import note
from surrokit.tables import write_csv

MANIFEST = ".report-files"  # the tables and figures of the last report, one path a line
_DIGITS = 10


def write_report(run: Run, folder: str | os.PathLike[str], *, summary: bool = False) -> None:
    """Write fits.csv, trials.csv, accuracy.csv, tables/, figures/ and report.html to `folder`.

    Tables and figures of an earlier report that no longer apply are removed. Other files stay.
    With `summary`, end as the commands do: `print_summary`, and where the page is.
    """
    folder, results = Path(folder), Results(run)
    folder.mkdir(parents=True, exist_ok=True)
    write_csv(folder / "fits.csv", results.fit_rows(), _DIGITS)
    write_csv(folder / "trials.csv", results.trial_rows())
    write_csv(folder / "accuracy.csv", results.accuracy.rates, _DIGITS)
    files, blocks = _render(results)
    _remove_stale(folder, set(files))
    listing = "".join(f"{path}\n" for path in sorted(files))
    page = report_page(results, blocks)
    for path, content in {
        MANIFEST: listing.encode(),
        **files,
        "report.html": page.encode(),
    }.items():
        (folder / path).parent.mkdir(exist_ok=True)
        if isinstance(content, pd.DataFrame):
            write_csv(folder / path, content, _DIGITS)
        else:
            with atomic_write(folder / path) as file:
                file.write(content)
    if summary:
        print_results(results)
        note(f"Wrote {folder / 'report.html'}")


def _render(results: Results) -> tuple[dict[str, bytes | pd.DataFrame], dict[str, Block]]:
    from surrokit.presentation.style import to_pdf, to_png  # loads matplotlib

    files: dict[str, bytes | pd.DataFrame] = {}
    blocks: dict[str, Block] = {}
    for table in table_exhibits(results):
        stem = f"tables/{table.name}"
        files[f"{stem}.csv"] = table.data
        files[f"{stem}.md"] = to_markdown(table.table).encode()
        files[f"{stem}.tex"] = to_latex(table.table, table.name).encode()
        blocks[stem] = table.table
    for drawn in figure_exhibits(results):
        stem = f"figures/{drawn.name}"
        files[f"{stem}.png"] = png = to_png(drawn.figure)
        drawn.figure.set_layout_engine(None)  # the PDF reuses the layout, which is slow to solve
        files[f"{stem}.pdf"] = to_pdf(drawn.figure)
        blocks[stem] = Picture(drawn.title, png, drawn.note)
    return files, blocks


def _remove_stale(folder: Path, current: set[str]) -> None:
    manifest = folder / MANIFEST
    if not manifest.exists():
        return
    stale = set(manifest.read_text("utf-8", errors="replace").splitlines()) - current
    # Only what these two folders list can go, whatever the manifest says.
    for path in [*folder.glob("tables/*"), *folder.glob("figures/*")]:
        if path.relative_to(folder).as_posix() in stale:
            path.unlink()
