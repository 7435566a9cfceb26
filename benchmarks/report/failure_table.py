"""The table of what failed."""

from benchmarks.analysis import Results
from benchmarks.exhibits import TableExhibit
from surrokit.presentation.table import TextTable

_SHOWN_FAILURES = 12


def failures(results: Results) -> TableExhibit:
    """What failed, how often and why."""
    data = results.failures
    rows = [
        [surrogate, step, reason, first, f"{count:,}"]
        for surrogate, step, reason, count, first in data.head(_SHOWN_FAILURES).to_numpy()
    ]
    note = (
        "A model that fails to fit ranks last among the models, and no method can pick it. One "
        "that only a method fails to score ranks last for that method. Reasons that differ only in "
        "their numbers share a row."
    )
    if len(data) > _SHOWN_FAILURES:
        note += f" failures.csv has {len(data) - _SHOWN_FAILURES:,} more rows."
    header = ["Surrogate", "Step", "Reason", "First on", "Times"]
    table = TextTable("What failed, why and how often", header, rows, note, labels=4)
    return TableExhibit("failures", table, data)
