"""What about the runs or the fits the reader should know.

A line that can hold for several responses does not name one, so that it can be said once.
"""

from collections.abc import Iterator

import numpy as np

from cvmethods.clusters import Clusters
from surrobench.answers import amount
from surrobench.selection.plan import Plan, is_wide
from surrobench.selection.records import Candidate, Ranking
from surrobench.selection.wording import percent
from surrokit.tables.table import line_list, listing

FEW_LEVELS = 3
AMPLE_POINTS = 10
AMPLE_POINTS_PER_INPUT = 5


def cautions(ranking: Ranking) -> list[str]:
    """Return the cautions for one response."""
    lines = list(_design(ranking.plan))
    if winner := ranking.winner:
        lines += _wide(ranking.plan, winner)
    lines += [f"Fitting {ranking.best} to all rows gave a warning: {w}" for w in ranking.warnings]
    by_cause: dict[str, list[str]] = {}
    for name, cause in ranking.skipped.items():
        by_cause.setdefault(cause.rstrip("."), []).append(name)
    return lines + [f"Skipped {listing(names)}: {cause}." for cause, names in by_cause.items()]


def _design(plan: Plan) -> Iterator[str]:
    levels, inputs, clusters = (
        plan.pattern.levels,
        np.array(plan.runs.inputs),
        plan.sample.clusters,
    )
    assert clusters is not None
    varying, distinct = int(np.count_nonzero(levels > 1)), clusters.points.max() + 1
    ample = max(AMPLE_POINTS, AMPLE_POINTS_PER_INPUT * varying)
    if distinct < ample:
        yield (
            f"{distinct} distinct points are few for {varying} input{'s' * (varying > 1)}"
            f", so the ranking and the errors are rough. Aim for {ample} or more."
        )
    if (levels == 1).any():
        yield (
            "These inputs never vary, so the model knows nothing of their effect: "
            f"{listing(inputs[levels == 1])}."
        )
    is_continuous = np.array(
        [each.count > count for each, count in zip(plan.space.inputs, levels, strict=True)]
    )
    if (few := is_continuous & (levels > 1) & (levels <= FEW_LEVELS)).any():
        yield (
            "These inputs were run at two or three levels only. The runs cannot show waves or "
            f"peaks between the levels, and nor can the stated error: {listing(inputs[few])}."
        )
    if distinct < len(plan.sample.y):
        yield from _repeats(plan, clusters)
    if clusters.kept.any():
        yield (
            f"The design's centre ({line_list(plan.lines[clusters.kept], plan.options.row_word)}) "
            "is never held out, as the other runs cannot show curvature without it."
        )
    if clauses := plan.space.describe():
        yield f"Taken from the table: {'; '.join(clauses)}."


def _repeats(plan: Plan, clusters: Clusters) -> Iterator[str]:
    points, y = clusters.points, plan.sample.y
    repeated, highest = np.bincount(points)[points] > 1, np.full(points.max() + 1, -np.inf)
    np.maximum.at(highest, points, y)
    spread = float((highest[points] - y).max())
    nearly = "" if points.max() == plan.sample.site_labels.max() else ", or nearly so"
    yield (
        f"{repeated.sum():,} rows share their inputs with another row{nearly} "
        f"({line_list(plan.lines[repeated], plan.options.row_word)}). "
        "Each such point counts once in the error."
    )
    if spread:
        unit = plan.runs.units.get(plan.target, "")
        kind = "Nearly repeated" if nearly else "Repeated"
        yield f"{kind} runs differ by up to {amount(spread, unit)}."


def _wide(plan: Plan, winner: Candidate) -> Iterator[str]:
    y = plan.sample.y
    if is_wide(y) and winner.median_relative_error is not None:
        text = (
            f"The response spans {np.log10(y.max()) - np.log10(y.min()):.1f} decades, and RMSE "
            "sees mostly its large values. The median relative error is "
            f"{percent(winner.median_relative_error)}"
        )
        if negative := np.count_nonzero(winner.held_out.predictions <= 0):
            text += f", and {negative:,} of the held-out predictions are not positive"
        if plan.method.loss != "relative":
            text += ". If small values matter, rank with --loss relative"
        yield f"{text}."
