"""The few sentences that a report opens with, computed from its rows."""

import numpy as np

from benchmarks.analysis import Results
from benchmarks.analysis.accuracy import FIXED, RANDOM
from benchmarks.analysis.intervals import MIN_DESIGNS
from benchmarks.analysis.league import League
from benchmarks.analysis.trials import ALL
from benchmarks.engine.problems import TABLE
from benchmarks.exhibits import (
    FINE_PERCENT,
    PERCENT,
    POINTS,
    counted,
    digits,
    interval_of,
    number,
    with_interval,
)
from benchmarks.paper import findings
from benchmarks.paper.readings import readings_in
from benchmarks.report.model_tables import baseline_name, ratio_format, too_few_cases
from surrokit.presentation.table import Cell

_NAMED_METHODS = 4  # of more, the answer names the leader and one rival
_NAMED_MODELS = 4  # after the leader
_RANK = number(".1f")


def answer(results: Results) -> list[str]:
    """Return the findings, the main one first, and then anything that qualifies them."""
    paragraphs = findings.opening(results)
    about_paper = len(paragraphs)
    if results.has_rates and not findings.covers_the_methods(results):
        paragraphs += _best_method(results)
    if results.league and not readings_in(results):
        # A study with delivered models is about them; any other is first about its methods.
        place = about_paper if results.run.study.delivered else len(paragraphs)
        paragraphs[place:place] = _best_model(results.league)
    if not any(paragraphs):
        paragraphs.append("No trial had two tested candidates, so there are no rates or ranks.")
    return [text for text in [*paragraphs, _caveats(results)] if text]


def scope_line(results: Results) -> str:
    """Say how large the study is."""
    trials = results.trials
    axes = {"instance": "instance", "design": "design", "noise": "noise level"}
    varied = {noun: trials.cells[axis].nunique() for axis, noun in axes.items()}
    varied["design"] = len(set(trials.cells["design"]) - {TABLE})
    counts = {
        "trial": len(trials),
        "function": trials.cells["function"].nunique(),
        **{noun: count for noun, count in varied.items() if count > 1},
        "size": trials.cells["size"].nunique(),
        "model": len(trials.surrogates),
        "method": len(trials.methods),
    }
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count)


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
        f"of {counted(overall['trials'].iloc[0], 'trial')}"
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


def _best_model(league: League) -> list[str]:
    row = league.overall.iloc[0]
    trials = counted(row["trials"], "trial")
    if league.overall["mean_rank"].isna().iloc[0]:  # It met no other model.
        error = with_interval(interval_of(row, "nrmse"), digits(2))
        return [
            f"The test RMSE of {row['model']} is {_in_line(error)} of the response's standard "
            f"deviation, as a geometric mean over {trials}."
        ]
    rank = with_interval(interval_of(row, "mean_rank"), _RANK)
    ratio = with_interval(interval_of(row, "rmse_ratio"), ratio_format)
    level = league.overall["model"][league.overall["mean_rank"].eq(row["mean_rank"]).cummin()]
    text = (
        f"{' and '.join(level)} {'ranks' if len(level) == 1 else 'rank'} first of "
        f"{len(league.models)} models, with a mean rank of {_in_line(rank)} over {trials}."
    )
    if row["model"] != league.study.baseline and np.isfinite(row["rmse_ratio"]):
        text += (
            f" The test RMSE of {row['model']} is {_in_line(ratio)} times that of "
            f"{baseline_name(league)}"
        )
        if league.trials.cells["function"].nunique() > 1:
            text += f", and at worst {ratio_format(row['worst_ratio'])}, on {row['worst_function']}"
        text += "."
    others = league.overall[len(level) :][:_NAMED_MODELS].dropna(subset="mean_rank")
    places = ", ".join(f"{r.model} ({_RANK(r.mean_rank)})" for r in others.itertuples())
    follow = f"Next in mean rank: {places}. " if places else ""
    return [text, f"{follow}{_lead(league, row['model'])} Brackets hold 95% intervals."]


def _in_line(cell: Cell) -> str:
    return f"{cell.text} {cell.detail}".rstrip()


def _lead(league: League, leader: str) -> str:
    if shortfall := too_few_cases(league):
        return shortfall
    pairs = league.pairs[league.pairs["model"] == leader]
    near = pairs.loc[~(pairs["differs"] & (pairs["rmse_ratio"] < 1)), "against"]
    cases = counted(pairs["cases"].max(), league.cases[0])
    if near.empty:
        return f"Over {cases}, {leader} beats every other model by more than chance explains."
    if len(near) == len(pairs):
        return f"Over {cases}, the lead of {leader} over each other model may be chance."
    return (
        f"Over {cases}, {leader} beats {counted(len(pairs) - len(near), 'model')} by more than "
        f"chance explains, but not {', '.join(near)}."
    )


def _caveats(results: Results) -> str:
    counts = [
        (results.failures["count"].sum(), "failure", "recorded, listed under Failures"),
        (
            (len(results.trials) - len(results.accuracy.trials)) * bool(results.trials.methods),
            "trial",
            "left out of the rates, with fewer than two tested candidates",
        ),
    ]
    sentences = [f"{counted(count, noun)} {fate}." for count, noun, fate in counts if count]
    declined = zip(results.trials.surrogates, results.trials.declined.sum(axis=0), strict=True)
    sentences += [
        f"{model} declined the size of {counted(count, 'trial')}, and is rated on the others."
        for model, count in declined
        if count
    ]
    trials = results.accuracy.trials
    sentences += [
        f"{method} scored no candidate in {counted(count, 'trial')}, and is rated there as random."
        for method, count in zip(trials.methods, np.isnan(trials.scores).all(1).sum(0), strict=True)
        if count
    ]
    if results.is_partial:
        sentences.append("The study is unfinished: run it again to resume.")
    return " ".join([*sentences, *results.run.study.remarks])
