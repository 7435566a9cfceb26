"""A ranking's tables and figures, and the page that holds them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from surrobench.answers import amount, said_once, written
from surrobench.selection.cautions import cautions
from surrobench.selection.plan import is_wide
from surrobench.selection.records import Candidate, Ranking
from surrobench.selection.wording import (
    describe_folds,
    details,
    legend,
    percent,
    qualifiers,
    share,
    suspect_row,
    verdict,
)
from surrokit.guard import FAILURES, reason, silenced
from surrokit.presentation.page import Block, Finding, Picture, Section, render_page
from surrokit.presentation.table import Cell, TextTable

TITLE = "Which surrogate to use"
MOST_INPUTS_SHOWN = 12
LEADERS = 3  # models for each response, where several share a table


def opening(rankings: Sequence[Ranking]) -> list[str]:
    """The runs to check, and then a line for each response."""
    suspects = dict.fromkeys(line for each in rankings for line in suspect_row(each))
    return [*suspects, *map(verdict, rankings)]


def remarks(rankings: Sequence[Ranking]) -> Iterator[str]:
    """All qualifiers, and then all cautions, each said once."""
    for lines in (qualifiers, cautions):
        yield from said_once({each.plan.target: lines(each) for each in rankings})


def _winner_first(ranking: Ranking) -> list[Candidate]:
    return sorted(ranking.candidates, key=lambda each: each is not ranking.winner)


def leaders_table(rankings: list[Ranking]) -> TextTable:
    """The first few candidates of each response."""
    rows = [
        [
            Cell(text, bold=not place)
            for text in (
                "" if place else ranking.plan.target,
                *(each.name, each.standing, amount(each.rmse), share(each.q2)),
            )
        ]
        for ranking in rankings
        for place, each in enumerate(_winner_first(ranking)[:LEADERS])
    ]
    counts = sorted({len(ranking.plan.sample.y) for ranking in rankings})
    sizes = " to ".join(f"{count:,}" for count in dict.fromkeys([counts[0], counts[-1]]))
    methods = " or ".join(dict.fromkeys(describe_folds(ranking.plan) for ranking in rankings))
    title = f"The leading models: {sizes} rows, {methods}"
    return TextTable(title, ["response", "model", "standing", "RMSE", "Q²"], rows, labels=3)


def ranking_table(ranking: Ranking) -> TextTable:
    """The winner, the other candidates in order, then the mean."""
    plan = ranking.plan
    loss = plan.method.loss
    columns: dict[str, Callable[[Candidate], str]] = {
        "RMSE": lambda each: amount(each.rmse),
        "Q²": lambda each: share(each.q2),
    }
    mean = [amount(plan.baseline.rmse), share(plan.baseline.q2)]
    if loss != "squared":
        form = percent if loss == "relative" else amount
        columns[f"mean {loss} error"] = lambda each: form(each.held_out.score)
        mean.append(form(plan.baseline.score))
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
        for each in _winner_first(ranking)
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
            *(written(X[name][row]) for name in inputs),
        ]
        for row in ranking.worst_rows
    ]
    return TextTable(
        "Worst-predicted rows",
        [plan.options.row_word, "actual", "predicted", "residual", *inputs],
        rows,
        "Check these runs for errors. If they are sound, more runs near them should help most.",
    )


def render(rankings: Sequence[Ranking], notes: Sequence[str], source: str) -> str:
    """Return a self-contained page that opens with each response's verdict."""
    sections = [Section("Cautions", [Finding("note", "neutral", r) for r in remarks(rankings)])]
    sections += [Section(each.plan.target, _evidence(each)) for each in rankings]
    inputs = f"Inputs: {', '.join(rankings[0].plan.runs.inputs)}."
    sections.append(Section("The runs", [inputs, *notes]))
    return render_page(TITLE, opening(rankings), sections, source)


def _evidence(ranking: Ranking) -> list[Block]:
    from surrobench.selection.figures import held_out_figure, test_figure
    from surrokit.presentation.style import to_png

    if ranking.winner is None:
        return list(details(ranking))
    word = ranking.plan.options.row_word
    blocks = [
        " ".join(details(ranking)),
        replace(ranking_table(ranking), note=legend([ranking])),
        *_effects(ranking),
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


def _effects(ranking: Ranking) -> list[Block]:
    """The essentials of `explain`. A model without skill has nothing to explain."""
    from surrobench.explain import exhibits, explain, wording

    if not ranking.beats_mean:
        return []
    target = ranking.plan.target
    try:
        with silenced():
            effects = explain(ranking.plan.space, {target: ranking.fitted})[target]
            pictures = exhibits.essentials(effects)
    except FAILURES as error:  # A plug-in may fail away from the runs, and the rest still holds.
        return [f"{ranking.best} could not be explained: {reason(error)}"]
    doubts = wording.on_inputs(effects)
    return [" ".join([wording.headline(effects), *doubts]), *pictures]
