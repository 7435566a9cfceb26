"""Scoring one response's candidates, choosing among them, and fitting the winner."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.special import betaincinv
from threadpoolctl import threadpool_limits

from benchmarks.errors import InputError
from benchmarks.guard import FAILURES, reason, silenced
from benchmarks.parallel import job_count
from cvmethods import HeldOutMethod, HeldOutScore, Sample, Score, choose, predict_checked
from cvmethods.choice import has_skill
from cvmethods.clusters import Clusters
from surrobench.model import Response, take_logs
from surrobench.selection import defaults
from surrobench.selection.methods import named_method
from surrobench.selection.plan import MEAN, Plan
from surrobench.selection.records import Candidate, Outlier, Ranking, Rescoring, TestResult
from surrobench.selection.standing import ROUNDING, standing
from surrobench.selection.workers import StandIn, starting, with_workers, worthwhile_jobs
from surrogates import InterpolationWarning, LogInputs, UnitBox, size_refusal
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
    return Ranking(
        plan,
        tuple(candidates),
        fitted,
        {name: skipped[name] for name in plan.candidates if name in skipped},
        beats_mean=has_skill(errors[best], plan.baseline),
        on_sweeps=_on_sweeps(plan, order),
        outlier=_outlier(plan, best, errors[best]),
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
    if plan.log_inputs:
        model = LogInputs(model, [plan.runs.inputs.index(name) for name in plan.log_inputs])
    X = plan.runs.X[plan.good]
    estimator = fit_clone(model, X, plan.sample.y)
    predict_checked(estimator, X[:2])
    return Response(estimator, name, cv_rmse, X, plan.runs.X[~plan.good])


def _candidate(
    plan: Plan, name: str, score: Score, own: HeldOutScore, winner: HeldOutScore
) -> Candidate:
    y = plan.sample.y
    relative = float(np.nanmedian(np.abs(own.predictions / y - 1))) if y.all() else None
    chance = getattr(score, "probability_best", np.nan)
    probability = None if np.isnan(chance) else chance
    place = standing(own, winner, plan.baseline)
    return Candidate(name, float(score.score), own, place, relative, probability)


def _rescored(
    plan: Plan, names: list[str], method: HeldOutMethod, sample: Sample
) -> Rescoring | None:
    try:
        scores = _held_out(plan, names, method, sample, {})
    except ValueError:  # These rows give the method no folds.
        return None
    return Rescoring(scores, choose(scores, plan.favourite)) if scores else None


def _on_sweeps(plan: Plan, names: list[str]) -> Rescoring | None:
    sweeps = plan.structure.sweeps
    if sweeps is None or plan.sample.groups is not None:
        return None
    loss = plan.methods.held_out.method.loss
    method = named_method("group", len(plan.sample.y), loss, plan.options.seed).method
    return _rescored(plan, names, method, replace(plan.sample, groups=sweeps.labels))


def _outlier(plan: Plan, best: str, score: HeldOutScore) -> Outlier | None:
    """Find a row without which the squared error halves.

    A wrong value spoils its neighbours' predictions too, so only scoring anew can tell. That is
    done if the row has more of the winner's or the mean's error than Cochran's test allows.
    """
    sample, count = plan.sample, score.observations
    if count < defaults.FEWEST_FOR_OUTLIER or score.rmse < ROUNDING * plan.baseline.rmse:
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
    rest = replace(Sample.checked(X, y, None, groups), clusters=Clusters.find(X, y))
    names = [name for name in plan.candidates if name in (best, plan.favourite)]
    without = _rescored(plan, names, plan.methods.held_out.method, rest)
    is_halved = without and without.scores[without.best].mse < score.mse / 2
    return Outlier(row, without) if without and is_halved else None


def _test(plan: Plan, fitted: Response) -> TestResult | None:
    if plan.test is None:
        return None
    actual = plan.test.targets[plan.target]
    X, actual = plan.test.X[~np.isnan(actual)], actual[~np.isnan(actual)]
    new = ~_is_trained_on(take_logs(X, plan.test.inputs, plan.log_inputs), plan.sample.X)
    try:
        predicted = predict_checked(fitted.estimator, X)
    except FAILURES as error:
        raise InputError(f"{fitted.surrogate} failed on the test set: {reason(error)}") from error
    return TestResult(actual[new], predicted[new], fitted.outside(X[new]), int((~new).sum()))


def _is_trained_on(X: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Mark the rows that equal a training row up to rounding, judged against the rows' spacing."""
    box = UnitBox.around(np.vstack([training, X]))
    spans = np.where(np.ptp(training, axis=0) > 0, np.ptp(training, axis=0), box.upper - box.lower)
    spans = spans[box.varying]
    tolerance = 0.005 * len(training) ** (-1 / len(spans))
    tree = KDTree(training[:, box.varying] / spans)
    return (
        tree.query(X[:, box.varying] / spans, p=np.inf, distance_upper_bound=tolerance)[0] < np.inf
    )
