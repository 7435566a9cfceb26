"""A ranking as plain data that strict JSON can hold: what is undefined is None."""

import math
from typing import Any

from cvmethods import HeldOutScore
from surrobench.selection.exhibits import worst_rows
from surrobench.selection.records import Candidate, Ranking, Rescoring
from surrobench.selection.wording import answer, cautions


def as_data(ranking: Ranking) -> dict[str, Any]:
    """One entry of `select --json`."""
    plan = ranking.plan
    held_out = plan.methods.held_out
    data = {
        "rows": len(plan.sample.y),
        "inputs": list(plan.runs.inputs),
        "best": ranking.best,
        "models": [_model(each) for each in ranking.candidates],
        "skipped": ranking.skipped,
        "method": (plan.methods.ranker or held_out).name,
        "errors_from": held_out.name,
        "loss": held_out.method.loss,
        "baseline": _errors(plan.baseline),
        "beats_mean": ranking.beats_mean,
        "failed_rows": plan.runs.lines[~plan.good].tolist(),
        "worst_rows": plan.lines[worst_rows(ranking)].tolist() if ranking.winner else [],
        "answer": answer(ranking),
        "notes": cautions(ranking),
    }
    if (sweeps := plan.structure.sweeps) and ranking.on_sweeps:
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
