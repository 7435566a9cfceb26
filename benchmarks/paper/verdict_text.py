"""The verdicts in words, and as a table."""

import math
from collections.abc import Sequence

import pandas as pd

from benchmarks.analysis.intervals import MIN_DESIGNS, Interval
from benchmarks.exhibits import PERCENT, POINTS, TableExhibit, with_interval
from benchmarks.paper.verdicts import Condition, Observed, Status, Verdict
from surrokit.presentation.page import Finding, Section, Tone
from surrokit.presentation.table import Cell, TextTable

TITLE = "Verdicts on the paper's claims, under our reconstruction"
RULE = (
    "A claim is supported if each 95% interval lies wholly where the claim needs it, contradicted "
    "if one lies wholly outside, and otherwise inconclusive, as when an interval touches the "
    "limit. What the paper observed on its rotor is checked on a stand-in, and must be seen in "
    "over half the draws from rotor-pool. With rotor-table alone, which gives no interval, it is "
    "supported if every trial agrees and contradicted if none does."
)


_TONES: dict[Status, Tone] = {
    Status.SUPPORTED: "good",
    Status.CONTRADICTED: "bad",
    Status.INCONCLUSIVE: "neutral",
}
_RECONSTRUCTION = (
    "The paper is L. Lv, X. Song and W. Sun, Applied Sciences 10(7), 2448, 2020. Its definition "
    "of MOA-CV, its test functions and its rotor solver were not available to us. Each verdict "
    "is on our reconstruction of them, and may not hold for the authors' own."
)


def section(verdicts: Sequence[Verdict]) -> Section:
    """Return the verdicts as a section of the page."""
    findings = [
        Finding(v.status, _TONES[v.status], f"{v.number}. {v.claim}", evidence(v)) for v in verdicts
    ]
    return Section("Verdicts", [_RECONSTRUCTION, *findings, RULE])


def evidence(verdict: Verdict) -> list[str]:
    """Return a line for each of a claim's conditions: what was measured, and what was needed."""
    lines = [f"{c.label}: {_measured(c)}; needs {_needed(c)}." for c in verdict.conditions]
    return lines or ["This study does not test it."]


def _measured(condition: Condition) -> str:
    if isinstance(condition, Observed):
        trials = condition.quantity.cases
        return f"{condition.quantity.interval.value * trials:.3g} of {trials} trials, no interval"
    write, unit = (PERCENT, "%") if condition.quantity.is_rate else (POINTS, " points")
    cell = with_interval(condition.quantity.interval, write)
    few = f", but under {MIN_DESIGNS} designs" if condition.quantity.designs < MIN_DESIGNS else ""
    return f"{cell.text}{unit}" + (f" {cell.detail}{few}" if cell.detail else ", no interval")


def _needed(condition: Condition) -> str:
    if isinstance(condition, Observed):
        return "all"
    above, below = PERCENT(condition.above), PERCENT(condition.below)
    if math.isinf(condition.below):
        return f"over {above}"
    return f"under {below}" if math.isinf(condition.above) else f"{above} to {below}"


def summary(verdicts: Sequence[Verdict]) -> str:
    """Count the verdicts in a sentence."""
    counts = [f"{sum(v.status == status for v in verdicts)} {status}" for status in Status]
    return f"The paper's {len(verdicts)} claims, under our reconstruction: {', '.join(counts)}."


def verdict_table(verdicts: Sequence[Verdict]) -> TableExhibit:
    """The verdicts; in the data, a row for each condition."""
    rows: list[list[Cell | str]] = [
        [
            str(verdict.number),
            Cell(verdict.status, bold=verdict.status != Status.INCONCLUSIVE),
            verdict.claim,
            " ".join(evidence(verdict)),
        ]
        for verdict in verdicts
    ]
    data = pd.DataFrame(
        {"number": v.number, "section": v.section, "claim": v.claim, "verdict": str(v.status)}
        | {"basis": "under our reconstruction"}
        | numbers
        for v in verdicts
        for numbers in [_numbers(condition) for condition in v.conditions] or [{}]
    )
    table = TextTable(TITLE, ["No.", "Verdict", "Claim", "Evidence"], rows, RULE, labels=4)
    return TableExhibit("verdicts", table, data)


def _numbers(condition: Condition) -> dict[str, object]:
    if isinstance(condition, Observed):
        effect = Interval(condition.quantity.interval.value)
        lowest = highest = 1.0
    else:
        effect, lowest, highest = condition.quantity.interval, condition.above, condition.below
    return {
        "condition": condition.label,
        **effect.columns("effect"),
        "needed_from": lowest,
        "needed_to": highest,
        "condition_verdict": str(condition.status),
    }
