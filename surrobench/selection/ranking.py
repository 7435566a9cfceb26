"""Choosing among one response's candidates, fitting the winner, and looking for its weak spots."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import betaincinv

from cvmethods import HeldOutScore, Sample, Score, choose, predict_checked
from cvmethods.choice import clearly_worse, has_skill
from cvmethods.clusters import Clusters
from surrobench.model import Model, Response
from surrobench.selection.plan import MEAN, Plan, method_recipe
from surrobench.selection.records import (
    Candidate,
    Outlier,
    Ranking,
    Rescoring,
    Standing,
    TestResult,
)
from surrobench.selection.scoring import Scorer
from surrogates import InterpolationWarning
from surrogates.protocol import fit_clone
from surrogates.sites import nearest_rows
from surrogates.space import Space
from surrogates.wrappers.encoded import Encoding, on_space
from surrokit.errors import InputError
from surrokit.guard import FAILURES, reason, silenced
from surrokit.pool import LocalPool, Lost
from surrokit.recipes.recipe import Recipe
from surrokit.tables.table import line_list

FEWEST_FOR_OUTLIER = 6
ROUNDING = 1e-12  # of the mean's RMSE: differences among smaller errors say nothing


def rank(plan: Plan, pool: LocalPool, advance: Callable[[], None]) -> Ranking:
    """Carry out a plan, calling `advance` for each candidate. One that fails is skipped."""
    if plan.is_constant:
        constant, _ = _fit(plan.runs.X[plan.good], plan.sample.y, plan.space, MEAN)
        ranking = Ranking(plan, (), _response(plan, constant, "constant", 0.0))
    else:
        ranking = _compare(Scorer(plan, pool), advance)
    return replace(ranking, test=_test(plan, ranking.fitted))


def _compare(scorer: Scorer, advance: Callable[[], None]) -> Ranking:
    plan, skipped = scorer.plan, scorer.skipped
    errors = scorer.held_out(list(plan.candidates), plan.held_out, plan.sample, advance)
    scores: Any = (
        scorer.ranked(list(errors), plan.ranker) if plan.ranker and errors else dict(errors)
    )
    if plan.ranker and isinstance(scores, Lost):
        raise InputError(f"{plan.ranker.label} failed: {scores.reason}")
    while scores:
        best = choose(scores, plan.favourite)
        fit = scorer.run(partial(_fit, plan.runs.X[plan.good], plan.sample.y, plan.space), [best])
        if not isinstance(fit, Lost):
            break
        skipped[best] = fit.reason
        del scores[best]
    else:
        causes = "; ".join(f"{name}: {cause}" for name, cause in skipped.items())
        raise InputError(f"no candidate could be fitted to {plan.target!r}. {causes}")
    order = sorted(scores, key=lambda name: scores[name].score)
    estimator, remarks = fit
    return Ranking(
        plan,
        tuple(_candidate(plan, name, scores[name], errors[name], errors[best]) for name in order),
        _response(plan, estimator, best, errors[best].rmse),
        {name: skipped[name] for name in plan.candidates if name in skipped},
        beats_mean=has_skill(errors[best], plan.baseline),
        on_sweeps=_on_sweeps(scorer, order),
        outlier=_outlier(scorer, best, errors[best]),
        warnings=remarks,
    )


def _fit(X: np.ndarray, y: np.ndarray, space: Space, model: Any) -> tuple[Any, tuple[str, ...]]:
    """Return the model fitted to all rows in the table's units, and what it warned of."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", InterpolationWarning)
        estimator = fit_clone(on_space(model, space), X, y)
        predict_checked(estimator, X[:2])
    return estimator, tuple(dict.fromkeys(str(warning.message) for warning in caught))


def _response(plan: Plan, estimator: Any, name: str, cv_rmse: float) -> Response:
    X, unit = plan.runs.X, plan.runs.units.get(plan.target, "")
    return Response(estimator, name, cv_rmse, X[plan.good], X[~plan.good], unit)


def _candidate(
    plan: Plan, name: str, score: Score, own: HeldOutScore, winner: HeldOutScore
) -> Candidate:
    y = plan.sample.y
    relative = float(np.nanmedian(np.abs(own.predictions / y - 1))) if y.all() else None
    chance = getattr(score, "probability_best", np.nan)
    probability = None if np.isnan(chance) else chance
    place = standing(own, winner, plan.baseline)
    return Candidate(name, float(score.score), own, place, relative, probability)


def standing(own: HeldOutScore, winner: HeldOutScore, baseline: HeldOutScore) -> Standing:
    """Place a candidate beside the winner.

    A few huge errors inflate the standard error as much as the gap, so the plain test alone
    would call the wildest models tied. Two more kinds of evidence make a candidate worse: it
    loses row after row, or it does no better than a mean that the winner clearly beats.
    """
    if own is winner:
        return "winner"
    if max(own.rmse, winner.rmse) < ROUNDING * baseline.rmse:
        return "tied"
    if clearly_worse(winner, own):
        return "better"
    is_useless = own.score >= baseline.score and has_skill(winner, baseline)
    loses_rows = own.score > winner.score and clearly_worse(*_as_shares(own, winner))
    return "worse" if clearly_worse(own, winner) or loses_rows or is_useless else "tied"


def _as_shares(first: HeldOutScore, second: HeldOutScore) -> tuple[HeldOutScore, HeldOutScore]:
    """Each one's share of their joint loss in every row, which no single row can dominate."""
    total = first.losses + second.losses
    total = np.where(total == 0, 1, total)
    return replace(first, losses=first.losses / total), replace(
        second, losses=second.losses / total
    )


def _rescored(scorer: Scorer, names: list[str], method: Recipe, sample: Sample) -> Rescoring | None:
    try:
        scores = replace(scorer, skipped={}).held_out(names, method, sample)
    except ValueError:  # These rows give the method no folds.
        return None
    return Rescoring(scores, choose(scores, scorer.plan.favourite)) if scores else None


def _on_sweeps(scorer: Scorer, names: list[str]) -> Rescoring | None:
    plan, sweeps = scorer.plan, scorer.plan.pattern.sweeps
    if sweeps is None or plan.sample.groups is not None:
        return None
    method = method_recipe("group", len(plan.sample.y), plan.method.loss)
    return _rescored(scorer, names, method, replace(plan.sample, groups=sweeps.labels))


def _outlier(scorer: Scorer, best: str, score: HeldOutScore) -> Outlier | None:
    """Find a row without which the squared error halves.

    A wrong value spoils its neighbours' predictions too, so only scoring anew can tell. That is
    done if the row has more of the winner's or the mean's error than Cochran's test allows.
    """
    plan, sample, count = scorer.plan, scorer.plan.sample, score.observations
    if count < FEWEST_FOR_OUTLIER or score.rmse < ROUNDING * plan.baseline.rmse:
        return None
    squares = np.nan_to_num(
        [each.weights * each.absolute_errors**2 for each in (score, plan.baseline)]
    )
    shares = squares / squares.sum(axis=1, keepdims=True)
    row = int(shares.sum(axis=0).argmax())
    if shares[:, row].max() <= max(0.5, betaincinv(0.5, (count - 1) / 2, 1 - 0.01 / count)):
        return None
    X, y = np.delete(sample.X, row, axis=0), np.delete(sample.y, row)
    groups = None if sample.groups is None else np.delete(sample.groups, row)
    clusters = Clusters.find(X, y, Encoding.of(plan.space).factors)
    rest = replace(Sample.checked(X, y, None, groups), clusters=clusters)
    names = [name for name in plan.candidates if name in (best, plan.favourite)]
    without = _rescored(scorer, names, plan.held_out, rest)
    is_halved = without and without.scores[without.best].mse < score.mse / 2
    return Outlier(row, without) if without and is_halved else None


def _test(plan: Plan, fitted: Response) -> TestResult | None:
    if plan.test is None:
        return None
    actual = plan.test.targets[plan.target]
    X, actual = plan.test.X[~np.isnan(actual)], actual[~np.isnan(actual)]
    try:
        with silenced():
            found = Model(plan.space, {plan.target: fitted}).assess_rows(X, None)[plan.target]
    except FAILURES as error:
        raise InputError(f"{fitted.surrogate} failed on the test set: {reason(error)}") from error
    if len(
        lost := plan.test.lines[~np.isnan(plan.test.targets[plan.target])][~np.isfinite(found.mean)]
    ):
        raise InputError(
            f"{fitted.surrogate} cannot predict {line_list(lost, plan.options.row_word)} of "
            "the test set. A level that no training run has cannot be tested"
        )
    new = ~_is_trained_on(plan.space, X, fitted.good_runs)
    return TestResult(actual[new], found.mean[new], found.outside[new], int((~new).sum()))


def _is_trained_on(space: Space, X: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Mark the rows that equal a training row but for rounding, given the rows' spacing."""
    constant = np.ptp(training, axis=0) == 0
    spacing = len(training) ** (-1 / np.count_nonzero(~constant))
    distances, _ = nearest_rows(space.embed(X), space.embed(training))
    return (distances < 0.005 * spacing) & np.isclose(X, training[0])[:, constant].all(axis=1)
