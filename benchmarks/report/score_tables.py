"""Tables of raw scores: averaged over designs, and from the single trials of a fixed table."""

from benchmarks.analysis import Results
from benchmarks.analysis.accuracy import TRUTH
from benchmarks.analysis.averages import averaged_rates
from benchmarks.exhibits import PERCENT, TableExhibit, in_paper, number, size_label
from surrokit.presentation.table import Cell, TextTable

_R2, _SCORE = number("z.4f"), number(".4g")


def averaged(results: Results, end: str) -> TableExhibit:
    """How often scores averaged over a cell's designs find the "best" or "worst" model."""
    column = f"{end}_rate"
    data = averaged_rates(results.accuracy.trials)[["size", "method", "cells", column]]
    leading = data.groupby("size")[column].transform
    data_with_lead = data.assign(
        leads=(data[column] == leading("max")) & (data[column] > leading("min"))
    )
    rows = [
        [
            method,
            *(
                Cell(PERCENT(rate), f"({rate * cells:.3g} of {cells})", leads)
                for rate, cells, leads in block[[column, "cells", "leads"]].itertuples(index=False)
            ),
        ]
        for method, block in data_with_lead.groupby("method", sort=False)
    ]
    title = f"How often averaged scores find the {end} model, %"
    table = TextTable(
        in_paper(title, "table 8" if end == "best" else "table 9", results.run.study.claims),
        ["Method", *(size_label(size, results.run.study) for size in data["size"].unique())],
        rows,
        "Scores and test R² are first averaged over the designs of each function and size, which "
        "then count as one case. A single design with a huge error can decide such an average.",
    )
    return TableExhibit(f"averaged_{end}_rates", table, data)


def fixed_tables(results: Results) -> TableExhibit:
    """Test R² and every method's scores for the functions that stay out of the pooled rates."""
    data = results.averages[~results.averages["pooled"]].drop(columns="pooled")
    functions = data["function"].unique()
    rows: list[list[Cell | str]] = []
    for (function, criterion), block in data.groupby(["function", "criterion"], sort=False):
        write = _R2 if criterion == TRUTH else _SCORE
        label = criterion
        if len(functions) > 1 and criterion == TRUTH:
            rows.append([Cell(function, bold=True), *[""] * (3 + len(results.lineup))])
        for size, line in block.groupby("size"):
            cells = [Cell(write(r.mean), "", r.best, r.worst) for r in line.itertuples()]
            first, last = (", ".join(line.loc[line[end], "surrogate"]) for end in ("best", "worst"))
            rows.append([label, size_label(size, results.run.study), first, last, *cells])
            label = ""
    header = ["Ranked by", "Size", "Best", "Worst"]
    title = f"Test R² and scores on {', '.join(functions)}"
    table = TextTable(
        in_paper(title, "tables 11 to 13", results.run.study.claims),
        [*header, *results.lineup],
        rows,
        "A lower score is better. A fixed table has one trial a size, on its first rows. Where "
        "trials draw their rows, as from rotor-pool, these are means. Neither enters the pooled "
        "rates.",
        labels=len(header),
    )
    return TableExhibit("fixed_tables", table, data.reset_index(drop=True))
