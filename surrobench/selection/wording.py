"""A ranking in plain words: the `verdict`, what `qualifies` it, and the `details` behind it."""

from collections.abc import Iterator

import cvmethods
from cvmethods.choice import SKILFUL
from surrobench.answers import amount
from surrobench.selection.accuracy import Accuracy
from surrobench.selection.plan import Plan
from surrobench.selection.records import Candidate, Ranking, TestResult
from surrobench.selection.slips import left_out, slips
from surrokit.tables.table import listing

EXACT = 1e-9  # Errors of a smaller share are rounding.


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
    """Every sentence about one response, the most pressing first."""
    return [*suspect_row(ranking), verdict(ranking), *qualifiers(ranking), *details(ranking)]


def _errors(score: cvmethods.HeldOutScore) -> str:
    return f"RMSE {amount(score.rmse)} and Q² {share(score.q2)}"


def suspect_row(ranking: Ranking) -> Iterator[str]:
    """Name the runs whose inputs look mistyped, and one that carries most of the error."""
    yield from slips(ranking.plan.runs, ranking.plan.options.row_word)
    if ranking.outlier is None:
        return
    plan, row, without = ranking.plan, ranking.outlier.row, ranking.outlier.without
    yield (
        f"Check {plan.options.row_word} {plan.lines[row]} first: it carries most of the error. "
        f"{plan.target} is {plan.sample.y[row]:.6g} there, and the other runs predict "
        f"{plan.sample.y[row] - ranking.residuals[row]:.6g}. Without it, {without.best} has "
        f"{_errors(without.scores[without.best])}. If the run is sound, add runs near it."
    )


def verdict(ranking: Ranking) -> str:
    """One line: the model to use, how far off it is, and whether that will do."""
    plan, accuracy = ranking.plan, ranking.accuracy
    if accuracy is None:
        text = f"{plan.target} is {plan.sample.y[0]:.15g} in every run, so there is no winner."
        return text + " The need cannot be judged." * (ranking.need is not None)
    worst = _size(ranking, accuracy.errors.max(), accuracy.shares.max())
    errors = f"typically off by {_typical(ranking, accuracy)}, at worst by {worst}"
    if ranking.beats_mean:
        errors = "exact, but for rounding" if accuracy.shares.max() < EXACT else errors
        return f"Use {ranking.best} for {plan.target}: {errors}.{_judgement(ranking, accuracy)}"
    return (
        f"These runs do not show that {plan.target} can be predicted better than by its mean, so "
        f"no model is recommended: {ranking.best} is {errors}.{_judgement(ranking, accuracy)}"
    )


def _size(ranking: Ranking, error: float, part: float, of: str = "") -> str:
    digits = f"{float(f'{100 * part:.2g}'):,g}" if part >= 1e-4 else "under 0.01"
    return f"{amount(error, ranking.fitted.unit)} ({digits}%{of})"


def _typical(ranking: Ranking, accuracy: Accuracy) -> str:
    of = " of its range" * accuracy.of_range
    return _size(ranking, accuracy.typical, accuracy.typical_share, of)


def _judgement(ranking: Ranking, accuracy: Accuracy) -> str:
    if (need := ranking.need) is None:
        return ""
    limit = f"{100 * need.limit:g}%" if need.is_relative else f"{need.limit:g}"
    limit += f" {ranking.fitted.unit}".rstrip() * (not need.is_relative)
    if ranking.good_enough:
        misses = accuracy.misses(need)
        though = f" ({misses:,} of {len(accuracy.errors):,} runs miss it)" if misses else ""
        return f" That is good enough for the ±{limit} you need{though}."
    if not ranking.beats_mean:
        return " It is not yet fit for use."
    text = f" That is not yet the ±{limit} you need"
    for rows, own in ranking.further_accuracy.items():
        if accuracy.meets(need) and not own.meets(need):
            return f"{text}, as on {rows} it is off by {_typical(ranking, own)}."
    return f"{text}."


def qualifiers(ranking: Ranking) -> Iterator[str]:
    """What must be read with the verdict. A line may hold for several responses."""
    plan = ranking.plan
    yield from left_out(plan.runs, plan.target, ranking.fitted.estimator, plan.options.row_word)
    if ranking.test:
        yield _test(ranking.test)
    if winner := ranking.winner:
        yield from _blind_spots(ranking, winner)
        yield from _ranked_by(ranking.plan)
        if ranking.candidates[0] is not winner:
            is_planned = ranking.plan.pattern.for_quadratic
            merit = "this design was made for" if is_planned else "averages many models"
            yield (
                f"Another model scored lower, but by under 15% and within chance, so "
                f"{winner.name}, which {merit}, is kept."
            )
        if better := ranking.named("better"):
            yield f"On held-out rows, these clearly beat {winner.name}: {listing(better)}."


def details(ranking: Ranking) -> Iterator[str]:
    """The ranking table in words."""
    plan, winner = ranking.plan, ranking.winner
    if winner is None:
        yield "The model predicts that constant, and Q² is undefined."
        return
    outcome = f"on {plan.baseline.observations:,} independent errors, the difference may be luck"
    if ranking.beats_mean:
        outcome = f"{winner.name} is clearly better"
    elif winner.rmse >= plan.baseline.rmse:
        outcome = "that is at least as good"
    elif winner.q2 <= 0 or winner.held_out.mse >= SKILFUL * plan.baseline.mse:
        outcome = "the difference is too small to rely on"
    yield (
        f"{winner.name} has {_errors(winner.held_out)} on held-out {held_out_units(plan)}. Always "
        f"predicting the mean gives RMSE {amount(plan.baseline.rmse)}; {outcome}."
    )
    if tied := ranking.named("tied"):
        yield f"The data cannot tell {winner.name} from {listing(tied)}."
    elif ranking.named("worse") and not ranking.named("better"):
        yield "On these runs, every other model is clearly worse."


def held_out_units(plan: Plan) -> str:
    """What the folds leave out."""
    return "rows" if plan.sample.groups is None else "groups"


def legend(rankings: list[Ranking]) -> str:
    """What the figures of a ranking table mean."""
    text = (
        f"RMSE is the typical error on held-out {held_out_units(rankings[0].plan)}, which the "
        "model had not seen. Q² is 1 for a perfect model, and about 0 for the mean."
    )
    if any(len(ranking.candidates) > 1 for ranking in rankings):
        text += " A winner's error is a little optimistic, as it was picked on these same runs."
    return text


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
        yield (
            f"The runs form {sweeps.count:,} groups in which only {swept} is swept, so the stated "
            f"error is for a new {swept} in a known group."
        )
        text = f"In a known group the best model is {winner.name}. For a new group, "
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
