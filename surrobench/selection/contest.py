"""Scoring one response's candidates, choosing among them, and fitting the winner."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.errors import InputError
from benchmarks.guard import FAILURES, reason, silenced
from benchmarks.parallel import job_count
from cvmethods import HeldOutMethod, HeldOutScore, Sample, Score, choose, predict_checked
from cvmethods.choice import clearly_worse
from surrobench.model import Response, take_logs
from surrobench.selection import defaults
from surrobench.selection.methods import named_method
from surrobench.selection.plan import MEAN, Plan
from surrobench.selection.records import Candidate, Ranking, TestResult
from surrobench.selection.standing import standing
from surrobench.selection.workers import StandIn, starting, with_workers, worthwhile_jobs
from surrogates import InterpolationWarning, size_refusal
from surrogates.protocol import fit_clone


def step_count(plan: Plan) -> int:
    """How often `rank` calls `advance`: once for each candidate, and once for the winner."""
    return len(plan.candidates) + 1


def rank(plan: Plan, advance: Callable[[], None]) -> Ranking:
    """Carry out a plan. A candidate that fails is skipped, unless all do."""
    # Tuning works on small matrices, where BLAS threads cost more than they save.
    with silenced(), threadpool_limits(1):
        if plan.is_constant:
            ranking = Ranking(plan, (), _fit(plan, MEAN, "constant", 0.0))
        else:
            ranking = _compare(plan, advance)
        ranking = replace(ranking, test=_test(plan, ranking.fitted))
    advance()
    return ranking


@contextmanager
def _skipping(name: str, skipped: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        skipped[name] = reason(error).removeprefix("ValueError: ")


def _compare(plan: Plan, advance: Callable[[], None]) -> Ranking:
    skipped: dict[str, str] = {}
    method = plan.methods.held_out.method
    errors = _held_out(plan, list(plan.candidates), method, plan.sample, skipped, advance)
    scores = _ranker_scores(plan, list(errors), skipped) if plan.methods.ranker else dict(errors)
    while scores:
        best = choose(scores, plan.favourite)
        with _skipping(best, skipped), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InterpolationWarning)
            fitted = _fit(plan, plan.candidates[best], best, errors[best].rmse)
        if best not in skipped:
            break
        del scores[best]
    else:
        causes = "; ".join(f"{name}: {cause}" for name, cause in skipped.items())
        raise InputError(f"no candidate could be fitted to {plan.target!r}. {causes}")

    order = sorted(scores, key=lambda name: scores[name].score)
    candidates = [
        _candidate(plan, name, scores[name], errors[name], errors[best]) for name in order
    ]
    can_tell = plan.observations >= defaults.FEWEST_FOR_SKILL
    return Ranking(
        plan,
        tuple(candidates),
        fitted,
        {name: skipped[name] for name in plan.candidates if name in skipped},
        beats_mean=can_tell and clearly_worse(plan.baseline, errors[best]),
        on_sweeps=_on_sweeps(plan, best),
        warnings=tuple(dict.fromkeys(str(warning.message) for warning in caught)),
    )


def _held_out(
    plan: Plan,
    names: list[str],
    method: HeldOutMethod,
    sample: Sample,
    skipped: dict[str, str],
    advance: Callable[[], None] = lambda: None,
) -> dict[str, HeldOutScore]:
    """Score the named candidates, in their order. Those that fail go to `skipped` instead."""
    for name in names:
        if refusal := size_refusal(plan.candidates[name], *sample.X.shape):
            skipped[name] = refusal
            advance()
    # A method that scores in a way of its own needs the model itself, not a stand-in.
    most = job_count(plan.options.n_jobs) if type(method).scorer is HeldOutMethod.scorer else 1
    folds = len(method.folds(sample))
    able = [name for name in names if name not in skipped]
    jobs = {name: worthwhile_jobs(plan.entrants[name], sample, folds, most) for name in able}
    scores: dict[str, Any] = {}

    def score(name: str) -> None:
        model = plan.candidates[name] if jobs[name] == 1 else StandIn(plan.entrants[name])
        with _skipping(name, skipped):
            scores[name] = with_workers(method, jobs[name], lambda m: m.scorer(sample)(model))
            if not np.isfinite(scores[name].mse):
                raise ValueError("its held-out errors overflow")
        advance()

    # The quick candidates fill the time that workers need to start for the others.
    if quick := [name for name in able if jobs[name] == 1]:
        with starting(max(jobs.values())):
            for name in quick:
                score(name)
    for name in able:
        if name not in quick:
            score(name)
    return {name: scores[name] for name in names if name not in skipped}


def _ranker_scores(plan: Plan, names: list[str], skipped: dict[str, str]) -> dict[str, Score]:
    """Compare all together, as probabilities need that. Only after a failure, find the culprits."""
    assert plan.methods.ranker is not None
    method, sample = plan.methods.ranker.method, plan.sample
    # A ranker sends the models themselves to workers, which cannot import a plug-in's file.
    stays_here = not hasattr(method, "n_jobs") or any(plan.entrants[n].is_plug_in for n in names)
    most = 1 if stays_here else job_count(plan.options.n_jobs)

    def compare(names: list[str]) -> dict[str, Score]:
        models = [plan.candidates[name] for name in names]
        jobs = max(worthwhile_jobs(plan.entrants[n], sample, len(sample.y), most) for n in names)
        scores = with_workers(
            method, jobs, lambda each: each.compare(models, sample.X, sample.y, None, sample.groups)
        )
        if not np.isfinite([score.score for score in scores]).all():
            raise ValueError("its score is not finite")
        return dict(zip(names, scores, strict=True))

    try:
        return compare(names)
    except FAILURES:
        for name in names:
            with _skipping(name, skipped):
                compare([name])
    sound = [name for name in names if name not in skipped]
    try:
        return compare(sound) if sound else {}
    except FAILURES as error:
        raise InputError(f"{plan.methods.ranker.name} failed: {reason(error)}") from error


def _fit(plan: Plan, model: Any, name: str, cv_rmse: float) -> Response:
    estimator = fit_clone(model, plan.sample.X, plan.sample.y)
    predict_checked(estimator, plan.sample.X[:2])
    return Response(estimator, name, cv_rmse, plan.runs.X[plan.good], plan.runs.X[~plan.good])


def _candidate(
    plan: Plan, name: str, score: Score, own: HeldOutScore, winner: HeldOutScore
) -> Candidate:
    y = plan.sample.y
    relative = float(np.nanmedian(np.abs(own.predictions / y - 1))) if y.all() else None
    chance = getattr(score, "probability_best", np.nan)
    probability = None if np.isnan(chance) else chance
    place = standing(own, winner, plan.baseline)
    return Candidate(name, float(score.score), own, place, relative, probability)


def _on_sweeps(plan: Plan, name: str) -> HeldOutScore | None:
    sweeps = plan.structure.sweeps
    if sweeps is None or plan.sample.groups is not None:
        return None
    method = named_method("group", len(plan.sample.y), None, plan.options.seed).method
    sample = replace(plan.sample, groups=sweeps.labels)
    return _held_out(plan, [name], method, sample, {}).get(name)


def _test(plan: Plan, fitted: Response) -> TestResult | None:
    if plan.test is None:
        return None
    actual = plan.test.targets[plan.target]
    X, actual = plan.test.X[~np.isnan(actual)], actual[~np.isnan(actual)]
    try:
        predicted = predict_checked(
            fitted.estimator, take_logs(X, plan.test.inputs, plan.log_inputs)
        )
    except FAILURES as error:
        raise InputError(f"{fitted.surrogate} failed on the test set: {reason(error)}") from error
    return TestResult(actual, predicted, fitted.outside(X))
