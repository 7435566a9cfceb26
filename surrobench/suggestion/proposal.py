"""From the runs so far to the next ones: fit a model to each response, and ask a strategy."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from surrobench.selection import Options, Ranking, carry_out, make_plans
from surrobench.selection.plan import FAVOURITE, Models, Plan
from surrobench.selection.runs import as_list, as_runs
from surrobench.selection.slips import stray_row
from surrobench.suggestion.request import Request, parse_limit
from surrobench.suggestion.wording import doubts, standing
from surrogates import GPAverage
from surrogates.gp.process import posterior
from surrogates.protocol import fit_clone, has_std, predict_uncertainty, size_refusal, with_bounds
from surrogates.sites import nearest_rows
from surrogates.space import Space
from surrogates.threads import one_thread
from surrogates.wrappers.encoded import on_space
from surrokit.errors import InputError
from surrokit.frames import columns_of, named_rows
from surrokit.guard import FAILURES, reason, silenced
from surrokit.strategies import Belief, Situation, Strategy, find_strategy
from surrokit.strategies.improvement import predicted_optimum
from surrokit.strategies.situation import STEPS_TO_OPTIMUM
from surrokit.tables import Runs
from surrokit.tables.table import line_list, listing


def suggest(
    X: Any,
    y: Any,
    runs: int = 1,
    *,
    minimize: str | None = None,
    maximize: str | None = None,
    subject_to: str | Sequence[str] = (),
    bounds: Any = None,
    fix: Mapping[str, Any] | None = None,
    pending: Any = None,
    strategy: str | Strategy | None = None,
    models: Models = None,
    log: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    keep: Sequence[float] = (),
    seed: int = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Return the inputs of the next `runs` runs, most useful first.

    With a goal they seek its optimum, and without one they make the model more accurate. The
    frame's `attrs` hold `notes` and, with a goal, the `best_run` so far and the model's `optimum`.

    Args:
        minimize: The response to make small, by name. One that has no name is "y".
        maximize: The response to make large.
        subject_to: Limits on responses, such as "mass<=250".
        bounds: Where runs may go: an array of shape (d, 2), or for some inputs by name a range or
            a list of levels. The others keep to what the table has.
        fix: Inputs that must have one value.
        pending: The inputs of runs that are planned or under way.
        strategy: "improvement", "variance", "cv-voronoi", or a function of your own.
        models: By default gp-average. Of several, the winner of `select` is used.

    The other arguments are those of `select`. A nan in `y` marks a failed run, unless the run is
    pending, and its surroundings are avoided.
    """
    made = as_runs(X, y, categorical=as_list(categorical))
    waiting = None if pending is None else named_rows(pending, made.inputs, made.levels, "pending")
    limits = list(map(parse_limit, as_list(subject_to)))
    request = Request(runs, bounds, fix or {}, minimize, maximize, limits, waiting, strategy)
    options = Options(models, log=as_list(log), seed=seed, n_jobs=n_jobs, keep=keep)
    proposed = propose(made, options, request)
    for name, given in zip(made.inputs, columns_of(X, "X")[1], strict=True):
        if name in made.levels or getattr(given, "dtype", None) == np.dtype(bool):
            # Levels go back as the values that were given, not as their names.
            own = dict(zip(made.columns[name], given, strict=True))
            proposed[name] = [own[level] for level in proposed[name]]
    return proposed


@one_thread()
def propose(made: Runs, options: Options, request: Request, progress: bool = False) -> pd.DataFrame:
    """Do the work of `suggest` on a table's runs."""
    goal, limits = request.goal(made.targets), request.limits(made.targets)
    strategy = find_strategy(request.strategy) if request.strategy else None
    plans = make_plans(made, replace(options, models=options.models or _default_models(made)))
    usual_space = _without_strays(plans[0].space, made.X)
    space, allowed = request.spaces(usual_space)
    pending = np.empty((0, len(made.inputs))) if request.pending is None else request.pending
    if len(gaps := np.flatnonzero(~space.is_usable(pending))):
        raise InputError(
            f"pending {line_list(gaps + 1, 'run')}: an input is missing or is a new level"
        )
    done = _is_done(made, space, pending)
    labels, beliefs = {}, {}
    for plan in plans:
        labels[plan.target], beliefs[plan.target] = _belief(plan, space, done, progress)
    rng, steps = np.random.default_rng(options.seed), STEPS_TO_OPTIMUM if goal else Situation.steps
    situation = Situation(space, allowed, made.X[done], pending, beliefs, goal, limits, rng, steps)
    if situation.failed.all():
        raise InputError("no run gave every response: suggest for one response at a time")
    varying = [belief for belief in beliefs.values() if np.nanstd(belief.y) > 0]
    has_posterior = varying and all(belief.processes for belief in varying)
    usual = "improvement" if goal else "variance" if has_posterior or limits else "cv-voronoi"
    rows, repeats = _rows(strategy or find_strategy(usual), situation, request.runs)

    frame = pd.DataFrame(space.as_columns(rows))
    models = ", ".join(f"{label} for {target}" for target, label in labels.items())
    name = getattr(request.strategy, "__name__", request.strategy or usual)
    notes = [*doubts(made, situation, options.row_word), f"the strategy is {name}, with {models}"]
    if not done.all():
        notes.append(
            f"pending, and so not failed: {line_list(made.lines[~done], options.row_word)}"
        )
    if beyond := _beyond(rows, plans[0].space):
        notes.append(f"these runs go beyond the table's range of {listing(beyond)}")
    if clauses := usual_space.describe():
        notes.append(f"taken from the table: {'; '.join(clauses)}")
    if repeats:
        notes.append(
            f"no new run is left within the bounds, so the last {repeats} repeat earlier runs"
        )
    if goal:
        frame.attrs |= {"best_run": _best_run(situation), "optimum": _optimum(situation)}
        notes += standing(frame.attrs, goal.response)
    frame.attrs["notes"] = notes
    return frame


def _default_models(made: Runs) -> Models:
    """The favourite alone, which spares cross-validation. Past its limits, all that can serve."""
    return None if size_refusal(GPAverage(), *made.X.shape) else FAVOURITE


def _without_strays(space: Space, X: np.ndarray) -> Space:
    """One value that may be mistyped does not stretch the range of the next runs."""
    inputs = list(space.inputs)
    for column in space.columns("continuous", "integer"):
        if (row := stray_row(X[:, column])) is not None:
            others = np.delete(X[:, column], row)
            inputs[column] = replace(inputs[column], low=others.min(), high=others.max())
    return replace(space, inputs=tuple(inputs))


def _beyond(rows: np.ndarray, space: Space) -> list[str]:
    is_beyond = (rows != rows.clip(*space.bounds.T)).any(axis=0)
    return np.array(space.names)[is_beyond].tolist()


def _is_done(made: Runs, space: Space, pending: np.ndarray) -> np.ndarray:
    """Mark the table's rows but those that lack a response only because they are pending."""
    is_complete = ~np.isnan(list(made.targets.values())).any(axis=0)
    if not len(pending):
        return np.ones_like(is_complete)
    return is_complete | (nearest_rows(space.embed(made.X), space.embed(pending))[0] > 1e-4)


def _belief(plan: Plan, space: Space, done: np.ndarray, progress: bool) -> tuple[str, Belief]:
    """Return the name of a response's model, and the model fitted over the whole `space`."""
    ranking = cache(lambda: carry_out([plan], progress)[plan.target])
    [first, *others] = plan.candidates
    name = (ranking().best if others else None) or first
    model = on_space(plan.candidates[name].seeded(plan.options.seed), space)
    try:
        with silenced():
            fitted = fit_clone(
                with_bounds(model, space.bounds), plan.runs.X[plan.good], plan.sample.y
            )
    except FAILURES as error:
        raise InputError(f"{name} cannot be fitted to {plan.target!r}: {reason(error)}") from error
    y = plan.runs.targets[plan.target][done]
    return name, Belief(y, fitted, posterior(fitted), lambda: _errors(ranking())[done])


def _errors(ranking: Ranking) -> np.ndarray:
    plan, y = ranking.plan, ranking.plan.sample.y
    errors = np.zeros(len(plan.good))
    if ranking.winner is not None:
        scale = np.log if plan.target in plan.options.log else np.asarray
        misses = np.abs(scale(ranking.winner.held_out.predictions) - scale(y))
        errors[plan.good] = np.nan_to_num(misses) / scale(y).std()
    return errors


def _rows(strategy: Strategy, situation: Situation, count: int) -> tuple[np.ndarray, int]:
    """Return the runs, and how many of them repeat earlier ones for lack of new places."""
    try:
        rows = np.reshape(strategy(situation, count), (-1, len(situation.space.inputs)))[:count]
    except InputError:
        raise
    except FAILURES as error:
        raise InputError(f"the strategy failed: {reason(error)}") from error
    if not np.allclose(situation.nearest_allowed(rows), rows, rtol=1e-6, atol=1e-9):
        raise InputError("the strategy gave runs that break the inputs' ranges, kinds or sums")
    made = np.unique(situation.X[~situation.failed], axis=0)
    again = made[np.isclose(situation.nearest_allowed(made), made).all(axis=1)]
    if (goal := situation.goal) and len(again):
        again = again[np.argsort(goal.sign * situation.beliefs[goal.response].model.predict(again))]
    room = len(rows) + len(again)
    if not room:
        raise InputError("the bounds leave no room that is nearer to good runs than to failed ones")
    if room < count:
        raise InputError(f"the bounds leave room for only {room} run{'s' * (room > 1)}")
    return np.vstack([rows, again[: count - len(rows)]]), count - len(rows)


def _as_dict(situation: Situation, row: np.ndarray) -> dict[str, Any]:
    return {
        name: values.tolist()[0] for name, values in situation.space.as_columns(row[None]).items()
    }


def _best_run(situation: Situation) -> dict[str, Any] | None:
    """The inputs and responses of the best run that keeps the limits."""
    goal, beliefs, is_kept = situation.goal, situation.beliefs, ~situation.failed
    assert goal is not None
    for limit in situation.limits:
        is_kept &= limit.sign * (beliefs[limit.response].y - limit.value) <= 0
    if not is_kept.any():
        return None
    best = np.where(is_kept, goal.sign * beliefs[goal.response].y, np.inf).argmin()
    responses = {name: float(belief.y[best]) for name, belief in beliefs.items()}
    return _as_dict(situation, situation.X[best]) | responses


def _optimum(situation: Situation) -> dict[str, Any] | None:
    """The inputs of the model's optimum, and each response there with its 90% interval."""
    if (row := predicted_optimum(situation)) is None:
        return None
    found = _as_dict(situation, row)
    for name, belief in situation.beliefs.items():
        found[name] = belief.model.predict(row[None]).item()
        if has_std(belief.model):
            _, _, low, high = predict_uncertainty(belief.model, row[None])
            found |= {f"{name}_low": low.item(), f"{name}_high": high.item()}
    return found
