"""A ranking's tables and figures, and the page that holds them."""

from collections.abc import Callable, Sequence

from surrobench.selection.plan import is_wide
from surrobench.selection.records import Candidate, Ranking
from surrobench.selection.wording import amount, answer, cautions, describe_folds, percent, share
from surrokit.presentation.page import Block, Finding, Picture, Section, render_page
from surrokit.presentation.table import Cell, TextTable

TITLE = "Which surrogate to use"
MOST_INPUTS_SHOWN = 12


def ranking_table(ranking: Ranking) -> TextTable:
    """The candidates in order, then the mean."""
    plan = ranking.plan
    loss = plan.method.loss
    columns: dict[str, Callable[[Candidate], str]] = {
        "RMSE": lambda each: amount(each.rmse),
        "Q²": lambda each: share(each.q2),
    }
    mean = [amount(plan.baseline.rmse), share(plan.baseline.q2)]
    if loss != "squared":
        written = percent if loss == "relative" else amount
        columns[f"mean {loss} error"] = lambda each: written(each.held_out.score)
        mean.append(written(plan.baseline.score))
    if is_wide(plan.sample.y):
        columns["median relative error"] = lambda each: percent(each.median_relative_error or 0)
    if ranker := plan.ranker:
        columns[f"{ranker.label} score"] = lambda each: amount(each.score)
    if any(each.probability_best is not None for each in ranking.candidates):
        columns["probability best"] = lambda each: f"{each.probability_best:.0%}"

    rows = [
        [
            Cell(text, bold=each is ranking.winner)
            for text in (each.name, each.standing, *(cell(each) for cell in columns.values()))
        ]
        for each in ranking.candidates
    ]
    mean += [""] * (len(columns) - len(mean))
    rows.append([Cell(text, italic=True) for text in ("mean", "baseline", *mean)])
    title = f"{plan.target}: {len(plan.sample.y):,} rows, {describe_folds(plan)}"
    return TextTable(title, ["model", "standing", *columns], rows, labels=2)


def worst_table(ranking: Ranking) -> TextTable:
    """The worst-predicted runs, with their place in the user's table."""
    plan, residuals = ranking.plan, ranking.residuals
    inputs = plan.runs.inputs if len(plan.runs.inputs) <= MOST_INPUTS_SHOWN else ()
    y, X, lines = plan.sample.y, plan.space.as_columns(ranking.fitted.good_runs), plan.lines
    rows = [
        [
            str(lines[row]),
            *(f"{value:.6g}" for value in (y[row], y[row] - residuals[row])),
            amount(residuals[row]),
            *(_written(X[name][row]) for name in inputs),
        ]
        for row in ranking.worst_rows
    ]
    return TextTable(
        "Worst-predicted rows",
        [plan.options.row_word, "actual", "predicted", "residual", *inputs],
        rows,
        "Check these runs for errors. If they are sound, more runs near them should help most.",
    )


def _written(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def render(rankings: Sequence[Ranking], notes: Sequence[str], source: str) -> str:
    """Return a self-contained page that opens with each response's verdict."""
    answers = [answer(ranking) for ranking in rankings]
    if len(rankings) == 1:
        opening, answers = answers[0], [[]]
    else:
        opening = [f"Each of the {len(rankings)} responses is ranked on its own."]
        opening += [lines[0] for lines in answers]
    sections = [
        Section(ranking.plan.target, [*lines, *_evidence(ranking)])
        for ranking, lines in zip(rankings, answers, strict=True)
    ]
    inputs = f"Inputs: {', '.join(rankings[0].plan.runs.inputs)}."
    return render_page(TITLE, opening, [*sections, Section("The runs", [inputs, *notes])], source)


def _evidence(ranking: Ranking) -> list[Block]:
    from surrobench.selection.figures import held_out_figure, test_figure
    from surrokit.presentation.style import to_png

    remarks: list[Block] = [Finding("note", "neutral", line) for line in cautions(ranking)]
    if ranking.winner is None:
        return remarks
    word = ranking.plan.options.row_word
    blocks = [
        ranking_table(ranking),
        *remarks,
        Picture(
            f"{ranking.best} on held-out rows",
            to_png(held_out_figure(ranking)),
            f"Each run is predicted by a fit that never saw it. The worst show their {word}.",
        ),
        worst_table(ranking),
    ]
    if ranking.test and len(ranking.test.actual):
        png = to_png(test_figure(ranking.plan.target, ranking.test))
        blocks.append(Picture(f"{ranking.best} on the test rows", png))
    return blocks
