"""Writing a run's report into its folder."""

import io
import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks.analysis import Results
from benchmarks.files import atomic_write
from benchmarks.parallel import Lost, ThisProcess, Workers, completed
from benchmarks.presentation.page import Block, Picture
from benchmarks.presentation.table import to_latex, to_markdown, write_csv
from benchmarks.progress import note
from benchmarks.report.contents import figure_exhibits, table_exhibits
from benchmarks.report.document import report_page
from benchmarks.report.exhibits import FigureExhibit
from benchmarks.report.terminal import print_results
from benchmarks.run import Run

MANIFEST = ".report-files"  # the tables and figures of the last report, one path a line
_DIGITS = 10


def write_report(
    run: Run,
    folder: str | os.PathLike[str],
    *,
    summary: bool = False,
    workers: Workers | None = None,
) -> None:
    """Write trials.csv, accuracy.csv, tables/, figures/ and report.html into `folder`.

    Tables and figures of an earlier report that no longer apply are removed. Other files stay.
    With `summary`, end as the commands do: `print_summary`, and where the page is.
    Any `workers` write the PDFs while this process draws the PNGs.
    """
    folder, results = Path(folder), Results(run)
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_write(folder / "trials.csv") as file:
        write_csv(results.trial_rows(), file)
    with atomic_write(folder / "accuracy.csv") as file:
        write_csv(results.accuracy.rates, file, _DIGITS)
    files, blocks = _render(results, workers or ThisProcess())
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


def _render(results: Results, workers: Workers) -> tuple[dict[str, bytes], dict[str, Block]]:
    from benchmarks.presentation.style import to_png  # loads matplotlib

    files: dict[str, bytes] = {}
    blocks: dict[str, Block] = {}
    for table in table_exhibits(results):
        stem, csv = f"tables/{table.name}", io.BytesIO()
        write_csv(table.data, csv, _DIGITS)
        files[f"{stem}.csv"] = csv.getvalue()
        files[f"{stem}.md"] = to_markdown(table.table).encode()
        files[f"{stem}.tex"] = to_latex(table.table, table.name).encode()
        blocks[stem] = table.table

    def laid_out() -> Iterator[FigureExhibit]:
        for drawn in figure_exhibits(results):
            stem = f"figures/{drawn.name}"
            files[f"{stem}.png"] = to_png(drawn.figure)
            blocks[stem] = Picture(drawn.title, files[f"{stem}.png"], drawn.note)
            drawn.figure.set_layout_engine(
                None
            )  # the PDF reuses the layout, which is slow to solve
            yield drawn

    for drawn, pdf in completed(workers, _pdf, laid_out()):
        files[f"figures/{drawn.name}.pdf"] = _pdf(drawn) if isinstance(pdf, Lost) else pdf
    return files, blocks


def _pdf(drawn: FigureExhibit) -> bytes:
    from benchmarks.presentation.style import to_pdf

    return to_pdf(drawn.figure)


def _remove_stale(folder: Path, current: set[str]) -> None:
    manifest = folder / MANIFEST
    if not manifest.exists():
        return
    stale = set(manifest.read_text("utf-8", errors="replace").splitlines()) - current
    # Only what these two folders list can go, whatever the manifest says.
    for path in [*folder.glob("tables/*"), *folder.glob("figures/*")]:
        if path.relative_to(folder).as_posix() in stale:
            path.unlink()
