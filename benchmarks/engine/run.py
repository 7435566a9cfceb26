"""A run's rows, read back from its store. No plug-in, model or study file is needed."""

import json
import sqlite3
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.engine.folder import STORE_NAME, database, is_empty
from benchmarks.engine.study import Study
from surrokit.errors import InputError
from surrokit.recipes.entry import Entry

TRIAL = ["function", "size", "repeat"]
_LATEST = "SELECT id, settings, versions FROM studies ORDER BY id DESC"

# Labels are read as their positions in the study, which become the codes of categoricals.
_ROWS = """
    SELECT f.position AS function, size, repeat, s.position AS surrogate,
        {columns}, seconds, failure
    FROM entries f CROSS JOIN {table} r ON r.function = f.fingerprint
    JOIN entries s ON (s.study, s.kind, s.fingerprint) = (f.study, 'surrogate', r.surrogate) {join}
    WHERE f.study = :study AND f.kind = 'function' AND s.position < :models
    AND repeat < :repeats AND size IN (SELECT value FROM json_each(:sizes))
"""
_FITS = _ROWS.format(
    table="fits",
    columns="f.dimension, size * f.dimension AS samples, f.pooled, test_r2, test_rmse, coverage",
    join="",
)
_SCORES = _ROWS.format(
    table="scores",
    columns="m.position AS method, score",
    join="JOIN entries m ON (m.study, m.kind, m.fingerprint) = (f.study, 'method', r.method)",
)
_FIT_TYPES = dict.fromkeys(["test_r2", "test_rmse", "coverage", "seconds"], float) | {
    "pooled": bool
}
_SCORE_TYPES = dict.fromkeys(["score", "seconds"], float)


@dataclass(frozen=True)
class Run:
    """A study with its finished trials.

    `fits` has a row for each trial and model: function, size, repeat, surrogate, dimension,
    samples, pooled, test_r2, test_rmse, coverage (of the 90% intervals), seconds, failure.

    `scores` has a row for each trial, candidate and method: function, size, repeat, surrogate,
    method, score, seconds, failure. Delivered models are not ranked, so they have no scores.

    Labels are ordered categoricals in the study's order. `failure` is empty if all went well.
    """

    study: Study
    versions: dict[str, str]
    fits: pd.DataFrame
    scores: pd.DataFrame


def load_run(folder: str | Path) -> Run:
    """Return the study last run in `folder`, with those of its trials that are finished."""
    path = Path(folder, STORE_NAME)
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {STORE_NAME}")
    with database(path) as db:
        if is_empty(db) or not (recorded := db.execute(_LATEST).fetchone()):
            raise InputError(f"the store in {folder} is empty or cut off: run the study again")
        number, settings, versions = recorded
        study = _study(settings)
        models = study.surrogates + study.delivered
        scope = {"study": number, "repeats": study.repeats, "sizes": json.dumps(study.sizes)}
        fits = _frame(db, _FITS, scope | {"models": len(models)}, _FIT_TYPES)
        scores = _frame(db, _SCORES, scope | {"models": len(study.surrogates)}, _SCORE_TYPES)
    finished = _trials_with(fits, len(models)).intersection(
        _trials_with(scores, len(study.surrogates) * len(study.methods))
    )
    if finished.empty:
        raise InputError(f"no trial in {folder} is finished: run the study again to resume it")
    labels = {"function": study.functions, "surrogate": models}
    fits = _labelled(fits, finished, labels)
    scores = _labelled(scores, finished, labels | {"method": study.methods})
    scores["surrogate"] = scores["surrogate"].cat.remove_unused_categories()
    return Run(study, json.loads(versions), fits, scores)


def last_study(folder: Path) -> Study | None:
    """Return the study that was last begun in `folder`, if any."""
    if not (folder / STORE_NAME).is_file():
        return None
    with database(folder / STORE_NAME) as db:
        recorded = None if is_empty(db) else db.execute(_LATEST).fetchone()
    return _study(recorded[1]) if recorded else None


def _study(settings: str) -> Study:
    fields = json.loads(settings)
    for key in ("functions", "surrogates", "delivered", "methods"):
        fields[key] = tuple(Entry(**entry) for entry in fields[key])
    fields["sizes"] = tuple(fields["sizes"])
    fields["lineups"] = {name: tuple(labels) for name, labels in fields["lineups"].items()}
    return Study(**fields)


def _frame(db: sqlite3.Connection, query: str, scope: dict, types: dict) -> pd.DataFrame:
    chunks = pd.read_sql_query(query, db, params=scope, chunksize=20_000, dtype=types)
    return pd.concat(chunks, ignore_index=True)


def _trials_with(rows: pd.DataFrame, count: int) -> pd.Index:
    counts = rows.groupby(TRIAL).size()
    return counts.index[counts == count]


def _labelled(
    rows: pd.DataFrame, trials: pd.Index, labels: dict[str, tuple[Entry, ...]]
) -> pd.DataFrame:
    rows = rows[pd.MultiIndex.from_frame(rows[TRIAL]).isin(trials)]
    rows = rows.sort_values(list(dict.fromkeys([*TRIAL, *labels])), ignore_index=True)
    for column, entries in labels.items():
        names = [entry.label for entry in entries]
        rows[column] = pd.Categorical.from_codes(rows[column], names, ordered=True)
    return rows
