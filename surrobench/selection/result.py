"""`select`, and what it returns."""

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Group, RenderableType
from rich.text import Text

from cvmethods import HeldOutScore
from surrobench.answers import as_text, check_page_replaceable, save_page
from surrobench.model import Model
from surrobench.selection.accuracy import Need, Needs, parse_needs
from surrobench.selection.cautions import cautions
from surrobench.selection.exhibits import (
    TITLE,
    leaders_table,
    opening,
    ranking_table,
    remarks,
    render,
)
from surrobench.selection.plan import Models, Options, Plan, make_plans
from surrobench.selection.ranking import rank
from surrobench.selection.records import Candidate, Ranking, Rescoring
from surrobench.selection.runs import as_list, as_runs, as_test_runs
from surrobench.selection.scoring import pool_for
from surrobench.selection.wording import answer, legend
from surrokit.errors import InputError, unknown
from surrokit.presentation.table import to_terminal
from surrokit.presentation.text import plain_text
from surrokit.progress import progress_bar


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """A `Ranking` for each of the `targets`, and `notes` on the runs. Print it for the answer."""

    targets: dict[str, Ranking]
    notes: tuple[str, ...] = ()

    def __getitem__(self, target: str) -> Ranking:
        if target not in self.targets:
            raise unknown("target", str(target), self.targets)
        return self.targets[target]

    @property
    def best(self) -> str | None:
        """The name of the only response's winner. With several, use `selection[target].best`."""
        first, *others = self.targets.values()
        if others:
            raise InputError(f"name the response, as in selection[{first.plan.target!r}].best")
        return first.best

    @property
    def model(self) -> Model:
        """The winners, fitted to all rows."""
        plan = next(iter(self.targets.values())).plan
        responses = {target: ranking.fitted for target, ranking in self.targets.items()}
        return Model(plan.space, responses)

    def predict(self, X: Any, target: str | None = None) -> np.ndarray:
        """Predict with the winners; see `Model.predict`."""
        return self.model.predict(X, target)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file that `surrobench.load` and `surrobench predict` read."""
        self.model.save(path)

    def to_dict(self) -> dict[str, Any]:
        """Return what `select --json` prints."""
        targets = {target: _as_data(ranking) for target, ranking in self.targets.items()}
        return {"targets": targets, "notes": list(self.notes)}

    def write_page(self, path: str | os.PathLike[str], source: str = "") -> None:
        """Write the answer and its plots as one HTML file. `source` says what the runs are."""
        check_page_replaceable(Path(path), TITLE, "select")
        save_page(path, render(list(self.targets.values()), self.notes, source))

    def __rich__(self) -> Group:
        rankings = list(self.targets.values())
        parts: list[RenderableType] = [
            Text(plain_text(line), style="bold") for line in opening(rankings)
        ]
        if ranked := [ranking for ranking in rankings if ranking.winner]:
            table = leaders_table(ranked) if len(ranked) > 1 else ranking_table(ranked[0])
            parts += ["", to_terminal(replace(table, note=legend(ranked)))]
        notes = [Text(f"Note: {plain_text(line)}") for line in remarks(rankings)]
        return Group(*parts, *[""] * bool(notes), *notes)

    def __repr__(self) -> str:
        return "\n".join([as_text(self), *(f"Note: {note}" for note in self.notes)])


def select(
    X: Any,
    y: Any,
    *,
    models: Models = None,
    method: Any = None,
    loss: str | None = None,
    groups: Any = None,
    log: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    keep: Sequence[float] = (),
    test: tuple[Any, Any] | None = None,
    need: Needs = None,
    seed: int = 0,
    n_jobs: int | None = None,
    timeout: float | None = None,
    progress: bool = False,
) -> Selection:
    """Compare surrogates on the same held-out rows, and fit the winner to all rows.

    Args:
        X: The inputs: a data frame, or an array of shape (n, d) with columns x1, x2, ...
        y: One response of shape (n,), or several as a frame, a dict or an array. A nan marks a
            failed run, which is dropped for that response alone.
        models: Names or unfitted regressors, in a list or in a dict by label.
        method: A name, a method of `cvmethods` or a scikit-learn splitter. By default,
            leave-one-out for a small table and shuffled K-fold for a larger one.
        loss: "squared" (the default), "absolute" or "relative".
        groups: A label for each row. Rows that share one are held out together.
        log: The inputs and responses whose logarithm the models should see.
        categorical: Inputs whose numbers are only the codes of categories. Text always is one.
        keep: Responses that are true values, though they look like failure codes, such as 9999.
        test: Further runs, (X, y), on which the winner is scored once.
        need: The typical error that will do, as a percentage or an amount: `{"Rth": "5%"}`,
            `"Rth=0.02"`, or `"5%"` for every response. The answer says whether it is met.
        seed: Fixes the folds, and the draws of models and methods that are given by name.
        n_jobs: The most processes to use; by default, one for each core.
        timeout: The seconds allowed for a candidate's cross-validation, or for its fit.
        progress: Whether to show a bar on standard error.

    Raises:
        InputError: A ValueError that names what is wrong with the data or the settings.
    """
    runs = as_runs(X, y, groups, as_list(categorical))
    if test is not None and not (isinstance(test, tuple | list) and len(test) == 2):
        raise InputError("test must be a pair: the test runs' inputs, and their responses")
    test_runs = None if test is None else as_test_runs(*test, runs)
    options = Options(models, method, loss, as_list(log), seed, n_jobs, keep=keep, timeout=timeout)
    needs = parse_needs(need, runs.targets)
    return carry_out(make_plans(runs, options, test_runs), progress, needs)


def carry_out(
    plans: Sequence[Plan], progress: bool = False, needs: Mapping[str, Need] | None = None
) -> Selection:
    """Rank each response as planned, and hold it to its need."""
    steps = sum(len(plan.candidates) for plan in plans)
    with (
        closing(pool_for(plans)) as pool,
        progress_bar("Comparing models", steps, progress) as advance,
    ):
        targets = {plan.target: rank(plan, pool, advance) for plan in plans}
    targets |= {name: replace(targets[name], need=need) for name, need in (needs or {}).items()}
    runs, test = plans[0].runs, plans[0].test
    return Selection(targets, runs.notes + (test.notes if test else ()))


def _as_data(ranking: Ranking) -> dict[str, Any]:
    """One entry of `select --json`."""
    plan = ranking.plan
    data = {
        "rows": len(plan.sample.y),
        "inputs": list(plan.runs.inputs),
        "kinds": {each.name: each.kind for each in plan.space.inputs},
        "best": ranking.best,
        "models": [_model(each) for each in ranking.candidates],
        "skipped": ranking.skipped,
        "method": (plan.ranker or plan.held_out).label,
        "errors_from": plan.held_out.label,
        "loss": plan.method.loss,
        "baseline": _errors(plan.baseline),
        "beats_mean": ranking.beats_mean,
        "failed_rows": plan.runs.lines[~plan.good].tolist(),
        "worst_rows": plan.lines[ranking.worst_rows].tolist(),
        "answer": answer(ranking),
        "notes": cautions(ranking),
    }
    if accuracy := ranking.accuracy:
        data["error"] = {
            **_numbers(typical=accuracy.typical, typical_percent=100 * accuracy.typical_share),
            **_numbers(worst=accuracy.errors.max(), worst_percent=100 * accuracy.shares.max()),
            "percent_of": "range" if accuracy.of_range else "value",
        }
    if need := ranking.need:
        data["need"] = (
            {"percent": round(100 * need.limit, 12)} if need.is_relative else {"amount": need.limit}
        )
        data["good_enough"] = ranking.good_enough
    if (sweeps := plan.pattern.sweeps) and ranking.on_sweeps:
        swept = plan.runs.inputs[sweeps.column]
        data["sweeps"] = {"input": swept, "groups": sweeps.count}
        if own := ranking.on_sweeps.scores.get(ranking.fitted.surrogate):
            data["sweeps"] |= _errors(own)
        data["sweeps"] |= _rescoring(ranking.on_sweeps)
    if outlier := ranking.outlier:
        data["outlier"] = {"row": int(plan.lines[outlier.row]), **_rescoring(outlier.without)}
    if test := ranking.test:
        data["test"] = {
            "rows": len(test.actual),
            "outside": int(test.outside.sum()),
            "repeated": test.repeated,
            **_numbers(rmse=test.rmse, r2=test.r2, rmse_inside=test.rmse_inside),
        }
    return data


def _rescoring(found: Rescoring) -> dict[str, Any]:
    order = sorted(found.scores, key=lambda name: found.scores[name].score)
    return {"best": found.best, "models": [{"name": n, **_errors(found.scores[n])} for n in order]}


def _model(each: Candidate) -> dict[str, Any]:
    return {
        "name": each.name,
        **_errors(each.held_out),
        "standing": each.standing,
        **_numbers(
            score=each.score,
            median_relative_error=each.median_relative_error,
            probability_best=each.probability_best,
        ),
    }


def _errors(score: HeldOutScore) -> dict[str, float | None]:
    return _numbers(rmse=score.rmse, q2=score.q2)


def _numbers(**values: float | None) -> dict[str, float | None]:
    return {
        key: float(value) if value is not None and math.isfinite(value) else None
        for key, value in values.items()
    }
