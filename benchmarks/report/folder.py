"""Writing a run's report into its folder."""

import io
import os
from pathlib import Path

from benchmarks.analysis import Results
from benchmarks.files import atomic_write
from benchmarks.presentation.page import Block, Picture
from benchmarks.presentation.table import to_latex, to_markdown, write_csv
from benchmarks.progress import note
from benchmarks.report.contents import figure_exhibits, table_exhibits
from benchmarks.report.document import report_page
from benchmarks.report.terminal import print_results
from benchmarks.run import Run

MANIFEST = ".report-files"  # the tables and figures of the last report, one path a line
_DIGITS = 10


def write_report(run: Run, folder: str | os.PathLike[str], *, summary: bool = False) -> None:
    """Write trials.csv, accuracy.csv, tables/, figures/ and report.html into `folder`.

    Tables and figures of an earlier report that no longer apply are removed. Other files stay.
    With `summary`, end as the commands do: `print_summary`, and where the page is.
    """
    folder, results = Path(folder), Results(run)
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_write(folder / "trials.csv") as file:
        write_csv(results.trial_rows(), file)
    with atomic_write(folder / "accuracy.csv") as file:
        write_csv(results.accuracy.rates, file, _DIGITS)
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
        with atomic_write(folder / path) as file:
            file.write(content)
    if summary:
        print_results(results)
        note(f"Wrote {folder / 'report.html'}")


def _render(results: Results) -> tuple[dict[str, bytes], dict[str, Block]]:
    from benchmarks.presentation.style import to_pdf, to_png  # loads matplotlib

    files: dict[str, bytes] = {}
    blocks: dict[str, Block] = {}
    for table in table_exhibits(results):
        stem, csv = f"tables/{table.name}", io.BytesIO()
        write_csv(table.data, csv, _DIGITS)
        files[f"{stem}.csv"] = csv.getvalue()
        files[f"{stem}.md"] = to_markdown(table.table).encode()
        files[f"{stem}.tex"] = to_latex(table.table, table.name).encode()
        blocks[stem] = table.table
    for drawn in figure_exhibits(results):
        stem = f"figures/{drawn.name}"
        files[f"{stem}.png"] = to_png(drawn.figure)
        drawn.figure.set_layout_engine(None)  # the PDF reuses the layout, which is slow to solve
        files[f"{stem}.pdf"] = to_pdf(drawn.figure)
        blocks[stem] = Picture(drawn.title, files[f"{stem}.png"], drawn.note)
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
