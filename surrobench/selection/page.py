"""The page that `select --out` writes."""

from collections.abc import Sequence

from benchmarks.presentation.page import Block, Finding, Picture, Section, render_page
from surrobench.selection.exhibits import ranking_table, worst_table
from surrobench.selection.records import Ranking
from surrobench.selection.wording import answer, cautions

TITLE = "Which surrogate to use"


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
    from benchmarks.presentation.style import to_png
    from surrobench.selection.figures import held_out_figure, test_figure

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
