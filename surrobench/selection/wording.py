"""A ranking in plain words: the answer, and the reasons to be careful with it."""

from collections.abc import Iterator

import numpy as np

import cvmethods
from cvmethods.choice import SKILFUL
from cvmethods.clusters import Clusters
from surrobench.selection.plan import Plan, is_wide
from surrobench.selection.records import Candidate, Ranking, TestResult
from surrokit.tables.table import line_list, listing

FEW_LEVELS = 3
AMPLE_POINTS = 10
AMPLE_POINTS_PER_INPUT = 5


def amount(value: float) -> str:
    """Three significant digits, written out while that is short."""
    if not np.isfinite(value):
        return "undefined"
    return f"{value:,.0f}" if 99.95 <= abs(value) < 1e7 else f"{value:#.3g}" if value else "0"


def share(value: float) -> str:
    """Q² or R², with a further digit where three would round to 1."""
    if not value > -100:
        return amount(value)
    return f"{value:z.3f}" if value < 0.999 else f"{value:.4f}"


def percent(value: float) -> str:
    """A relative error."""
    return f"{amount(100 * value)}%"


def describe_folds(plan: Plan) -> str:
    """How the errors were measured."""
    name, method = plan.held_out.label, plan.method
    if isinstance(method, cvmethods.LeaveOneOut):
        return f"leave-one-{'' if plan.sample.groups is None else 'group-'}out cross-validation"
    folds = len(method.folds(plan.sample))
    if isinstance(method, cvmethods.KFold):
        return f"shuffled {folds}-fold cross-validation"
    if isinstance(method, cvmethods.GroupFolds):
        return f"{folds} folds of {plan.baseline.observations:,} whole groups"
    return f"{name} cross-validation, {folds:,} splits"


def answer(ranking: Ranking) -> list[str]:
    """Which model to use, how good it is and how sure that is."""
    plan, winner = ranking.plan, ranking.winner
    if winner is None:
        lines = [
            f"{plan.target} is {plan.sample.y[0]:.15g} in every run, so there is no winner.",
            "The model predicts that constant, and Q² is undefined.",
        ]
    else:
        lines = [*_outlier(ranking), *_verdict(ranking, winner), *_blind_spots(ranking, winner)]
        lines += [*_ranked_by(plan), *_rivals(ranking, winner)]
    if ranking.test:
        lines.append(_test(ranking.test))
    return lines


def _errors(score: cvmethods.HeldOutScore) -> str:
    return f"RMSE {amount(score.rmse)} and Q² {share(score.q2)}"


def _outlier(ranking: Ranking) -> Iterator[str]:
    if ranking.outlier is None:
        return
    plan, row, without = ranking.plan, ranking.outlier.row, ranking.outlier.without
    yield (
        f"Check {plan.options.row_word} {plan.lines[row]} first: it carries most of the error. "
        f"{plan.target} is {plan.sample.y[row]:.6g} there, and the other runs predict "
        f"{plan.sample.y[row] - ranking.residuals[row]:.4g}. Without it, {without.best} has "
        f"{_errors(without.scores[without.best])}. If the run is sound, add runs near it."
    )


def _verdict(ranking: Ranking, winner: Candidate) -> Iterator[str]:
    plan = ranking.plan
    errors = f"{_errors(winner.held_out)} on held-out "
    errors += "rows" if plan.sample.groups is None else "groups"
    mean = f"Always predicting the mean gives RMSE {amount(plan.baseline.rmse)}"
    if ranking.beats_mean:
        yield f"Use {winner.name} for {plan.target}: {errors}."
        yield f"{mean}; {winner.name} is clearly better."
        return
    yield (
        f"These runs do not show that {plan.target} can be predicted better than by its mean, "
        "so no model is recommended."
    )
    doubt = f"on {plan.baseline.observations:,} independent errors, the difference may be luck."
    if winner.rmse >= plan.baseline.rmse:
        doubt = "that is at least as good."
    elif winner.q2 <= 0 or winner.held_out.mse >= SKILFUL * plan.baseline.mse:
        doubt = "the difference is too small to rely on."
    yield f"The first of the models is {winner.name}, with {errors}. {mean}; {doubt}"


def _blind_spots(ranking: Ranking, winner: Candidate) -> Iterator[str]:
    pattern = ranking.plan.pattern
    if pattern.one_at_a_time:
        yield (
            "The runs vary one input at a time, so the design cannot show interactions. Where two "
            "inputs change together, the error may be far larger than it is here."
        )
    sweeps, found = pattern.sweeps, ranking.on_sweeps
    if sweeps and found:
        swept, best = ranking.plan.runs.inputs[sweeps.column], found.scores[found.best]
        text = (
            f"The runs form {sweeps.count:,} groups in which only {swept} is swept. For a new "
            f"{swept} in a known group, the best model is {winner.name}, with RMSE "
            f"{amount(winner.rmse)} on held-out rows. For new values of the other inputs, "
        )
        if best.q2 > 0:
            text += f"it is {found.best}, with {_errors(best)} on held-out groups."
        else:
            text += f"no model beats the mean: {found.best} has {_errors(best)} on held-out groups."
        if best.q2 > 0 and found.best != winner.name:
            text += " To save that one, name the other inputs with --group."
        yield text


def _ranked_by(plan: Plan) -> Iterator[str]:
    if ranker := plan.ranker:
        yield (
            f"The ranking is by {ranker.label}, whose score is not a prediction error. "
            f"RMSE and Q² come from {describe_folds(plan)}."
        )
    if judges := plan.set_aside:
        others = ",".join(name for name in plan.candidates if name not in judges)
        yield (
            f"The reference method was not used, as {listing(judges)} would be judged by its "
            "distance from itself. All candidates were scored by leak-free cross-validation."
            + (f" To rank by reference, give --models {others}" if others else "")
        )


def _rivals(ranking: Ranking, winner: Candidate) -> Iterator[str]:
    if len(ranking.candidates) == 1:
        return
    if (lowest := ranking.candidates[0]) is not winner:
        is_planned = ranking.plan.pattern.for_quadratic
        merit = "this design was made for" if is_planned else "averages many models"
        yield (
            f"{lowest.name} scored lower (RMSE {amount(lowest.rmse)}), but by under 15% and within "
            f"chance. Cross-validation is noisy, so {winner.name}, which {merit}, is kept."
        )
    if better := ranking.named("better"):
        yield f"On held-out rows these are clearly better than {winner.name}: {listing(better)}."
    if tied := ranking.named("tied"):
        yield f"The data cannot tell {winner.name} from {listing(tied)}."
    elif not better:
        yield "On these runs, every other model is clearly worse."
    yield (
        f"The winner's cross-validation error is a little optimistic, because it was picked from "
        f"{len(ranking.candidates)} on these same runs."
    )


def _test(test: TestResult) -> str:
    outside = int(test.outside.sum())
    if not len(test.actual):
        return f"All {test.repeated:,} test rows repeat training rows, so there is no test figure."
    text = (
        f"On the {len(test.actual):,} test rows, which played no part in the choice: RMSE "
        f"{amount(test.rmse)} and R² {share(test.r2)}. {outside:,} of them "
        f"{'lies' if outside == 1 else 'lie'} outside the region of the runs"
    )
    if 0 < outside < len(test.actual):
        text += (
            f"; on the other {len(test.actual) - outside:,} the RMSE is {amount(test.rmse_inside)}"
        )
    if test.repeated:
        text += f". Left out, as the model was trained on the same inputs: {test.repeated:,} more"
    return f"{text}."


def cautions(ranking: Ranking) -> list[str]:
    """What about the runs or the fits the reader should know."""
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
        yield _repeats(plan, clusters)
    if clusters.kept.any():
        yield (
            f"The design's centre ({line_list(plan.lines[clusters.kept], plan.options.row_word)}) "
            "is never held out, as the other runs cannot show curvature without it."
        )
    if clauses := plan.space.describe():
        yield f"Taken from the table: {'; '.join(clauses)}."


def _repeats(plan: Plan, clusters: Clusters) -> str:
    points, y = clusters.points, plan.sample.y
    repeated, highest = np.bincount(points)[points] > 1, np.full(points.max() + 1, -np.inf)
    np.maximum.at(highest, points, y)
    spread = float((highest[points] - y).max())
    agreement = f"differ by up to {amount(spread)}" if spread else "agree"
    nearly = "" if points.max() == plan.sample.site_labels.max() else ", or nearly so"
    return (
        f"{repeated.sum():,} rows share their inputs with another row{nearly} "
        f"({line_list(plan.lines[repeated], plan.options.row_word)}), and their responses "
        f"{agreement}. Each such point counts once in the error."
    )


def _wide(plan: Plan, winner: Candidate) -> Iterator[str]:
    y = plan.sample.y
    if is_wide(y) and winner.median_relative_error is not None:
        text = (
            f"The response spans {np.log10(y.max()) - np.log10(y.min()):.1f} decades, and RMSE "
            f"and Q² see mostly its large values. The median relative error of {winner.name} is "
            f"{percent(winner.median_relative_error)}"
        )
        if negative := np.count_nonzero(winner.held_out.predictions <= 0):
            text += f", and {negative:,} of its held-out predictions are not positive"
        if plan.method.loss != "relative":
            text += ". If small values matter, rank with --loss relative"
        yield f"{text}."
