"""The sentences that open a report on the paper, for a reader who has not seen our code."""

import pandas as pd

from benchmarks.analysis import Results
from benchmarks.analysis.accuracy import FIXED, LOO, MOA, RANDOM
from benchmarks.analysis.intervals import MIN_DESIGNS
from benchmarks.exhibits import FINE_PERCENT, PERCENT, RATIO, counted
from benchmarks.paper import verdict_text
from benchmarks.paper.claims import verdicts_on
from benchmarks.paper.evidence import Evidence, Where
from benchmarks.paper.readings import FREE, PAID, STAND_INS, Readings, readings_in

_QUESTION = (
    "Lv, Song and Sun (2020) report that move-one-away cross-validation (MOA-CV) finds the best "
    "surrogate model more often than leave-one-out cross-validation (LOO-CV). Their definition of "
    "MOA-CV was not available to us, so we test our own"
)
_OTHER_READINGS = (
    "What could change the finding: our reading never calls the true function. A reading that "
    "runs it at each moved point knows more, at twice the cost. The command “surrobench run "
    "sensitivity” measures those readings, and others that are free."
)
_TOO_FEW = f"Telling the methods apart takes {MIN_DESIGNS} repeats of each function and size."


def covers_the_methods(results: Results) -> bool:
    """Return whether the opening leaves none of the study's methods unmentioned."""
    is_pair = bool(verdicts_on(results)) and set(results.trials.methods) == {LOO, MOA}
    return is_pair or bool(readings_in(results))


def opening(results: Results) -> list[str]:
    """Return the finding, the question and what would change it. Other studies get nothing."""
    if readings := readings_in(results):
        stand_ins = "Four functions stand in for theirs, which we also lack."
        finding, *details = _by_kind(readings)
        return [finding, f"{_QUESTION} readings of it. {stand_ins}", *details]
    if not verdicts_on(results):
        return []
    summary = verdict_text.summary(verdicts_on(results))
    if not (results.has_rates and {LOO, MOA} <= set(results.trials.methods)):
        return [summary]
    finding, baselines = _pair(results)
    return [finding, f"{_QUESTION} reading of it.", _OTHER_READINGS, baselines, summary]


def _pair(results: Results) -> list[str]:
    overall = results.accuracy.overall.set_index("method")
    rate, loss = overall["best_rate"].map(PERCENT), overall["selection_loss"].map(FINE_PERCENT)
    lead = Evidence(results.accuracy).lead("best", Where()).interval
    gap = f"{FINE_PERCENT(abs(lead.value))} points {'ahead' if lead.value > 0 else 'behind'}"
    low, high = sorted([lead.low, lead.high] if lead.value > 0 else [-lead.low, -lead.high])
    verdict = "This run does not settle the paper's finding."
    detail = f"MOA-CV is {gap} (95% interval {FINE_PERCENT(low)} to {FINE_PERCENT(high)})."
    if not results.accuracy.has_enough_designs:
        detail = _TOO_FEW
    elif lead.excludes(0):
        outcome = "replicates" if lead.value > 0 else "does not replicate"
        verdict = f"Under our reconstruction, the paper's finding {outcome}."
    kriging = f", and always picking Kriging in {rate[FIXED]}%" if FIXED in rate else ""
    return [
        f"{verdict} LOO-CV finds the best of {len(results.lineup)} models in {rate[LOO]}% of "
        f"{counted(overall['trials'].iloc[0], 'trial')}, and MOA-CV in {rate[MOA]}%. {detail}",
        f"Picking at random finds the best in {rate[RANDOM]}%{kriging}. The error (RMSE) of "
        f"LOO-CV's pick exceeds the best model's by {loss[LOO]}%, and that of MOA-CV's by "
        f"{loss[MOA]}%.",
    ]


def _by_kind(readings: Readings) -> list[str]:
    if not readings.groups[STAND_INS].has_enough_designs:
        return [_TOO_FEW]
    openers = {
        FREE: "Free readings use only the n training runs.",
        PAID: "Paid readings run the true function at each moved point, so they cost 2n runs.",
    }
    leads = readings.leads
    is_ahead = (leads["functions"] == STAND_INS) & (leads["best_lead_low"] > 0)
    ahead = set(leads.loc[is_ahead, "kind"])
    who = "by some free readings" if FREE in ahead else "only by readings that pay for more runs"
    who = who if ahead & {FREE, PAID} else "by none of these readings"
    paragraphs = [f"MOA-CV's published lead over LOO-CV is reproduced {who}."]
    for kind, opener in openers.items():
        rows = leads[leads["kind"] == kind]
        groups = rows.groupby("functions", sort=False)
        sentences = [_tally(readings, group, part) for group, part in groups]
        paragraphs += [" ".join([opener, *sentences])] * bool(sentences)
    return paragraphs + _fairness(readings)


def _tally(readings: Readings, group: str, rows: pd.DataFrame) -> str:
    ahead = rows[rows["best_lead_low"] > 0]
    text = (
        f"On the {readings.function_count(group)} {group}, {len(ahead) or 'none'} of {len(rows)} "
        f"beat LOO-CV at the best model by more than chance, and "
        f"{(rows['best_lead_high'] < 0).sum() or 'none'} lost to it"
    )
    if len(ahead):
        worse = (ahead["worst_lead_high"] < 0).sum()
        text += f". The paper's lag at the worst model shows in {worse or 'none'} of those ahead"
    return f"{text}."


def _fairness(readings: Readings) -> list[str]:
    if not readings.of_kind(PAID):
        return []
    rows = readings.budgets[readings.budgets["kind"] == PAID]
    sentences = []
    if rows["best_lead"].notna().any():
        winners = rows.loc[rows["best_lead_low"] > 0, "method"].nunique()
        sentences.append(
            f"At the same cost, {winners or 'none'} of the paid readings found the best model more "
            "often than n random test points did, by more than chance."
        )
    if len(ratios := rows["rmse_over_loo"].dropna()):
        sentences.append(
            f"Refitted to all 2n runs, their picks have {RATIO(ratios.min())} to "
            f"{RATIO(ratios.max())} times the error of LOO-CV's pick on one design of 2n runs."
        )
    return [" ".join(sentences)]
