"""One description of a table, and its forms for the terminal, Markdown and LaTeX."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from textwrap import fill

import rich.box
import rich.console
import rich.table
from rich.text import Text

from surrokit.presentation.text import latex_text, markdown_text, plain_text

_PROSE_LENGTH = 32  # a column with a longer cell is wrapped
_LINES_PER_PAGE = 40
_COLUMNS = 80
# Characters that fit a line of LaTeX: in a longtable's small type, and shrunk as far as is legible.
_LONG_WIDTH, _SHRUNK_WIDTH = 92, 120


@dataclass(frozen=True)
class Cell:
    """A formatted value. `detail`, such as an interval, follows it in smaller type."""

    text: str
    detail: str = ""
    bold: bool = False
    italic: bool = False


@dataclass(frozen=True)
class TextTable:
    """Formatted rows under a header. The first `labels` columns are words, the rest numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    note: str = ""
    labels: int = 1

    @property
    def cells(self) -> list[list[Cell]]:
        """The rows, with every plain string made a cell."""
        return [[Cell(c) if isinstance(c, str) else c for c in row] for row in self.rows]

    def without(self, *columns: int) -> TextTable:
        """Return the table less the columns at these positions, none of which holds labels."""
        kept = [column for column in range(len(self.header)) if column not in columns]
        rows = [[row[column] for column in kept] for row in self.rows]
        return replace(self, header=[self.header[column] for column in kept], rows=rows)

    @property
    def prose_columns(self) -> list[int]:
        """Positions of the columns that hold sentences."""
        return [
            column
            for column, cells in enumerate(zip(*self.cells, strict=True))
            if max(len(cell.text) for cell in cells) > _PROSE_LENGTH
        ]


def to_terminal(table: TextTable) -> rich.console.Group:
    """Return the table, with its title and note, for a Rich console to print."""
    grid = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    rows = [[_terminal_cell(cell) for cell in row] for row in table.cells]
    header = [plain_text(name) for name in table.header]
    widths = [max((len(row[i]) for row in rows), default=1) for i in range(len(header))]
    if sum(max(len(name), w) + 2 for name, w in zip(header, widths, strict=True)) > _COLUMNS + 2:
        # Break the headings, once, before Rich breaks every row.
        header = [
            fill(name, max(width, 8), break_long_words=False)
            for name, width in zip(header, widths, strict=True)
        ]
    for column, name in enumerate(header):
        grid.add_column(
            Text(name),
            justify="left" if column < table.labels else "right",
            overflow="fold",
        )
    for row in rows:
        grid.add_row(*row)
    note = [Text(plain_text(table.note), style="dim")] if table.note else []
    return rich.console.Group(Text(plain_text(table.title), style="bold"), grid, *note)


def _terminal_cell(cell: Cell) -> Text:
    style = "bold" if cell.bold else "italic" if cell.italic else ""
    # Without its space an interval is narrower, and is never split between lines.
    detail = f" {plain_text(cell.detail).replace(', ', ',')}" if cell.detail else ""
    return Text.assemble((plain_text(cell.text), style), (detail, "dim"))


def to_markdown(table: TextTable) -> str:
    """Return the table as GitHub-flavoured Markdown."""
    rule = [":--" if column < table.labels else "--:" for column in range(len(table.header))]
    rows = [
        [markdown_text(name) for name in table.header],
        rule,
        *([_markdown_cell(cell) for cell in row] for row in table.cells),
    ]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    parts = [f"**{markdown_text(table.title)}**", grid, markdown_text(table.note)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _markdown_cell(cell: Cell) -> str:
    mark = "**" if cell.bold else "*" if cell.italic else ""
    return f"{mark}{markdown_text(cell.text)}{mark} {markdown_text(cell.detail)}".rstrip()


def to_latex(table: TextTable, label: str) -> str:
    """Return a LaTeX table that `\\ref{tab:LABEL}` refers to.

    It needs the packages booktabs and graphicx, and longtable if it may pass a page. One that is
    too wide to read is continued in further tables, which repeat its columns of labels.
    """
    first, *others = _parts(table)
    continued = (replace(part, title=f"{table.title}, continued", note="") for part in others)
    return _latex(first, label) + "".join(
        _latex(part, f"{label}-{number}") for number, part in enumerate(continued, start=2)
    )


def _parts(table: TextTable) -> list[TextTable]:
    """Deal the columns of numbers evenly to as few tables as fit the page."""
    columns = zip(map(Cell, table.header), *table.cells, strict=True)
    widths = [2 + max(len(c.text) + 0.8 * len(c.detail) for c in cells) for cells in columns]
    labels, numbers = widths[: table.labels], range(table.labels, len(widths))
    room = (_LONG_WIDTH if _is_long(table) else _SHRUNK_WIDTH) - sum(labels)
    for count in range(1, len(numbers) + 1):
        size = ceil(len(numbers) / count)
        shares = [numbers[start : start + size] for start in range(0, len(numbers), size)]
        if all(sum(widths[column] for column in share) <= room for share in shares):
            return [table.without(*{*numbers} - {*share}) for share in shares]
    return [table]


def _is_long(table: TextTable) -> bool:
    return len(table.rows) * (5 if table.prose_columns else 1) > _LINES_PER_PAGE


def _latex(table: TextTable, label: str) -> str:
    prose = table.prose_columns
    wrapped = f"p{{{0.74 / max(2, len(prose)):.2f}\\linewidth}}"
    columns = "".join(
        wrapped if i in prose else "lr"[i >= table.labels] for i in range(len(table.header))
    )
    title = latex_text(table.title)
    caption = f"\\caption[{title}]{{{title}. {latex_text(table.note)}}}\\label{{tab:{label}}}"
    head = [r"\toprule", " & ".join(map(latex_text, table.header)) + r" \\", r"\midrule"]
    body = [
        " & ".join(r"\raggedright " * (i in prose) + _latex_cell(c) for i, c in enumerate(row))
        + (r" \tabularnewline\addlinespace[2pt]" if prose else r" \\")
        for row in table.cells
    ]
    if _is_long(table):
        lines = [
            r"\begingroup\scriptsize\setlength{\tabcolsep}{3pt}\setlength{\LTcapwidth}{\linewidth}",
            f"\\begin{{longtable}}{{{columns}}}",
            *[caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead"],
            *[*body, r"\bottomrule", r"\end{longtable}", r"\endgroup"],
        ]
    else:
        lines = [
            *[r"\begin{table}[htbp]", r"\centering\small", caption, r"\smallskip"],
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            f"\\begin{{tabular}}{{{columns}}}",
            *[*head, *body, r"\bottomrule", r"\end{tabular}}", r"\end{table}"],
        ]
    return "\n".join(lines) + "\n"


def _latex_cell(cell: Cell) -> str:
    text = latex_text(cell.text)
    if cell.bold or cell.italic:
        text = f"\\{'textbf' if cell.bold else 'textit'}{{{text}}}"
    return f"{text} {{\\scriptsize {latex_text(cell.detail)}}}" if cell.detail else text
