"""The few sentences that a report opens with, computed from its rows."""

import numpy as np
import pandas as pd

from benchmarks.analysis import Results
from benchmarks.analysis.accuracy import FIXED, RANDOM
from benchmarks.analysis.delivered import overall_ratios
from benchmarks.analysis.intervals import MIN_DESIGNS
from benchmarks.analysis.trials import ALL
from benchmarks.exhibits import (
    FINE_PERCENT,
    PERCENT,
    POINTS,
    RATIO,
    interval_of,
    with_interval,
)
from benchmarks.paper import verdict_text
from benchmarks.paper.claims import verdicts_on

_NAMED_METHODS = 4  # of more, the answer names the leader and one rival


def answer(results: Results) -> list[str]:
    """Return the findings, the main one first, and then anything that qualifies them."""
    paragraphs = []
    if verdicts_on(results):
        paragraphs.append(verdict_text.summary(verdicts_on(results)))
    if results.has_rates:
        paragraphs += _best_method(results)
    if results.ratios is not None:
        # A study with delivered models is about them; any other is first about its methods.
        place = bool(verdicts_on(results)) if results.delivered else len(paragraphs)
        paragraphs.insert(place, _best_model(results, results.ratios))
    if not any(paragraphs):
        paragraphs.append("No pooled trial had two tested candidates, so there are no rates.")
    return [text for text in [*paragraphs, _caveats(results)] if text]


def scope_line(results: Results) -> str:
    """Say how large the study is."""
    trials = results.trials
    counts = {
        "trial": len(trials),
        "function": trials.cells["function"].nunique(),
        "size": trials.cells["size"].nunique(),
        "model": len(trials.surrogates),
        "method": len(trials.methods),
    }
    return ", ".join(_count(count, noun) for noun, count in counts.items())


def _best_method(results: Results) -> list[str]:
    accuracy = results.accuracy
    overall = accuracy.overall.set_index("method")
    rate, loss = overall["best_rate"], overall["selection_loss"]
    order = rate.loc[list(accuracy.trials.methods)].sort_values(ascending=False, kind="stable")
    leader = order.index[0]
    rivals = [name for name in (*accuracy.anchors, *order.index) if name != leader][:1]
    named = list(order.index) if len(order) <= _NAMED_METHODS else [leader, *rivals]
    others = ", ".join(f"{name} in {PERCENT(rate[name])}%" for name in named[1:])
    found = (
        f"{leader} finds the best of {len(results.lineup)} models in {PERCENT(rate[leader])}% "
        f"of {_count(overall['trials'].iloc[0], 'trial')}"
        + (f", the most of {len(order)} methods" if len(named) < len(order) else "")
        + (f"; {others}" if others else "")
    )
    baselines = f"Picking at random finds it in {PERCENT(rate[RANDOM])}%"
    costs = [f"{FINE_PERCENT(loss[name])}% for {name}" for name in named]
    if FIXED in rate:
        baselines += f", and always picking kriging in {PERCENT(rate[FIXED])}%"
        costs.append(f"{FINE_PERCENT(loss[FIXED])}% for always picking kriging")
    return [
        f"{found}." + "".join(_gap(results, leader, name) for name in rivals),
        f"{baselines}. The pick's RMSE exceeds the best model's by {', '.join(costs)}.",
    ]


def _gap(results: Results, leader: str, rival: str) -> str:
    pairs, names = results.accuracy.differences, [leader, rival]
    pair = pairs[(pairs["size"] == ALL) & pairs.method.isin(names) & pairs.against.isin(names)]
    row = pair.iloc[0]
    gap = interval_of(row, "best_difference")
    cell = with_interval(gap, POINTS)
    if not results.accuracy.has_enough_designs:
        return (
            f" Telling whether they differ takes {MIN_DESIGNS} repeats of each function and size."
        )
    reading = "more than chance explains" if gap.excludes(0) else "which may be chance"
    return (
        f" Paired by trial, {row['method']} minus {row['against']} is {cell.text} points, "
        f"95% interval {cell.detail}, {reading}."
    )


def _best_model(results: Results, ratios: pd.DataFrame) -> str:
    overall = overall_ratios(ratios).dropna(subset="rmse_ratio")
    if overall.empty:
        return ""
    row = overall.iloc[0]
    cell = with_interval(interval_of(row, "rmse_ratio"), RATIO)
    among = " of the models that failed least" if overall["trials"].nunique() > 1 else ""
    return (
        f"{row['model']} has the lowest test error{among}: {cell.text} {cell.detail}".rstrip()
        + f" times the RMSE of the candidate that {results.accuracy.anchors[0]} picks, "
        f"over {_count(row['trials'], 'trial')}. At worst, on {row['worst_function']}, "
        f"the ratio is {RATIO(row['worst_ratio'])}."
    )


def _caveats(results: Results) -> str:
    counts = [
        (results.failures["count"].sum(), "failure", "recorded, listed under Failures"),
        (
            len(results.trials) - len(results.accuracy.trials),
            "trial",
            "left out of the rates, with fewer than two tested candidates",
        ),
    ]
    sentences = [f"{_count(count, noun)} {fate}." for count, noun, fate in counts if count]
    trials = results.accuracy.trials
    sentences += [
        f"{method} scored no candidate in {_count(count, 'trial')}, and is rated there as random."
        for method, count in zip(trials.methods, np.isnan(trials.scores).all(1).sum(0), strict=True)
        if count
    ]
    if results.is_partial:
        sentences.append("The study is unfinished: run it again to resume.")
    return " ".join([*sentences, *results.run.study.remarks])


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
