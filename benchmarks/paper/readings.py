"""What a study of several readings of MOA-CV says of each, on the stand-ins and elsewhere."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.analysis import Results
from benchmarks.analysis.accuracy import LOO, MOA, Accuracy
from benchmarks.analysis.intervals import BootstrappedMeans, Interval, percentile
from benchmarks.paper.claims import FUNCTION_CLAIMS
from benchmarks.paper.evidence import Evidence, Where
from surrokit.recipes.entry import Entry
from testfunctions import SUITES

STAND_INS, OTHERS = "stand-ins", "other functions"
FREE, PAID, RIVAL = "free", "paid", "rival"
RANDOM_POINTS = "random-points"
ENDS = ("best", "worst")

_MOVES: dict[str, dict[str, Any]] = {"moa": {}, "moa-frozen": {"retune": False}}
_ROWS = {"moved": "moved", "left-out": "left out", "stays": "stays"}
_RESPONSES = {"model": "own", "kept": "old", "mean": "mean", "true": "true"}


@dataclass(frozen=True)
class Reading:
    """A method of the study: its `label`, its `kind`, and a `name` for a reader."""

    label: str
    kind: str
    name: str
    ending: str | None  # the label of the delivered model that spends 2n runs on it


class Readings:
    """Each frame has a row for each group of functions and reading, or more."""

    def __init__(self, results: Results, readings: list[Reading]) -> None:
        self.results, self.readings = results, readings
        cells = results.trials.cells
        is_stand_in = cells["function"].isin(SUITES["paper"])
        groups = {STAND_INS: is_stand_in, OTHERS: ~is_stand_in & cells["pooled"]}
        self._trials = {
            name: results.trials.take(chosen.to_numpy()[results.trials.cell])
            for name, chosen in groups.items()
        }
        accuracies = {
            name: Accuracy(trials.among(results.lineup), fixed=name == STAND_INS)
            for name, trials in self._trials.items()
        }
        self.groups = {name: each for name, each in accuracies.items() if len(each.pooled_cells)}

    def of_kind(self, *kinds: str) -> list[Reading]:
        """Return the readings of these kinds, in the study's order within each."""
        return [each for kind in kinds for each in self.readings if each.kind == kind]

    def function_count(self, group: str) -> int:
        """Return how many functions a group has."""
        accuracy = self.groups[group]
        return accuracy.trials.cells["function"].iloc[accuracy.pooled_cells].nunique()

    @cached_property
    def leads(self) -> pd.DataFrame:
        """The rates, and the leads over LOO-CV, for the best and the worst model."""
        rows = []
        for group, accuracy in self.groups.items():
            for reading in self.of_kind(FREE, PAID, RIVAL):
                evidence, row = Evidence(accuracy, reading.label), _keys(group, reading)
                for end in ENDS:
                    row[f"{end}_rate"] = evidence.rate(end, MOA, Where()).interval.value
                    row |= evidence.lead(end, Where()).interval.columns(f"{end}_lead")
                rows.append(row)
        return pd.DataFrame(rows)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """The verdict on each claim about the test functions, were that reading MOA-CV."""
        return pd.DataFrame(
            _keys(group, reading)
            | {"claim": number, "verdict": str(claim.test(number, evidence).status)}
            for group, accuracy in self.groups.items()
            for reading in self.of_kind(FREE, PAID)
            for evidence in [Evidence(accuracy, reading.label)]
            for number, claim in enumerate(FUNCTION_CLAIMS, start=1)
        )

    @cached_property
    def budgets(self) -> pd.DataFrame:
        """Each paid method against the rivals that make as many runs. NaN where one is missing."""
        rival = next(iter(self.of_kind(RIVAL)), None)
        endings = {"loo": _ending(self.results, Entry(LOO, LOO))}
        endings["random"] = rival.ending if rival else None
        rows = []
        for group, accuracy in self.groups.items():
            for reading in self.of_kind(PAID, RIVAL):
                evidence, row = Evidence(accuracy, reading.label), _keys(group, reading)
                for end in ENDS:
                    lead = Interval(np.nan)
                    if rival and rival != reading:
                        lead = evidence.lead(end, Where(), rival.label).interval
                    row |= lead.columns(f"{end}_lead")
                for name, other in endings.items():
                    row |= self._ratio(group, reading.ending, other).columns(f"rmse_over_{name}")
                rows.append(row)
        return pd.DataFrame(rows)

    def _ratio(self, group: str, model: str | None, other: str | None) -> Interval:
        """The geometric mean of one delivered model's test RMSE over another's."""
        if not (model and other) or model == other:
            return Interval(np.nan)
        trials, cells = self._trials[group].among([model, other]), self.groups[group].pooled_cells
        logs = np.log(np.maximum(trials.measures["nrmse"], self.results.run.study.tolerance))
        units = None if group == STAND_INS else trials.units(cells)
        means = BootstrappedMeans(logs[:, 0] - logs[:, 1], trials.counts).over(cells, units)
        return percentile(np.exp(means))


@lru_cache(maxsize=1)
def readings_in(results: Results) -> Readings | None:
    """Return the comparison, if the study is of LOO-CV and several readings, on the stand-ins."""
    study = results.run.study
    found = [_reading(results, entry) for entry in study.methods if entry.use in [*_MOVES]]
    rivals = [
        Reading(entry.label, RIVAL, "n random test points", _ending(results, entry))
        for entry in study.methods
        if entry.use == RANDOM_POINTS
    ]
    plain = [entry.label for entry in study.methods if entry.use in ("loo", "loo-frozen")]
    is_all = len(found) + len(rivals) + len(plain) == len(study.methods)
    if study.claims or not (len(found) > 1 and LOO in plain and is_all):
        return None
    readings = Readings(results, found + rivals)
    has_stand_ins = set(SUITES["paper"]) <= {entry.label for entry in study.functions}
    return readings if has_stand_ins and STAND_INS in readings.groups else None


def _reading(results: Results, entry: Entry) -> Reading:
    given = _MOVES[entry.use] | entry.parameters
    row, response = given.pop("row", "moved"), given.pop("response", "model")
    words = [_ROWS[row], f"{_RESPONSES[response]} response"]
    words += [_setting(name, value) for name, value in given.items()]
    is_default = entry.use == MOA and not entry.parameters
    name = ", ".join(words) + " (our default)" * is_default
    return Reading(entry.label, PAID if response == "true" else FREE, name, _ending(results, entry))


def _setting(name: str, value: Any) -> str:
    if name == "retune":
        return "retuned" if value else "frozen"
    return f"{value} {name}" if name in ("step", "loss", "draws") else f"{name} {value}"


def _ending(results: Results, method: Entry) -> str | None:
    """Find the delivered model that spends twice the runs on this method."""
    for model in results.run.study.delivered:
        if model.use == "twice-the-runs":
            inner = Entry.of(model.parameters.get("method", LOO))
            if (inner.use, inner.parameters) == (method.use, method.parameters):
                return model.label
    return None


def _keys(group: str, reading: Reading) -> dict[str, Any]:
    keys = {"functions": group, "method": reading.label}
    return keys | {"reading": reading.name, "kind": reading.kind}
