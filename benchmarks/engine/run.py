"""A run's rows, read back from its store. No plug-in, model or study file is needed."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.engine import schema
from benchmarks.engine.folder import STORE_NAME, database, is_empty
from benchmarks.engine.study import ENTRY_KEYS, Study
from benchmarks.metrics import MEASURES
from surrokit.errors import InputError
from surrokit.recipes.entry import Entry

PROBLEM = ["function", "design", "noise", "instance"]
TRIAL = [*PROBLEM, "size", "repeat"]
FIT_COLUMNS = [*TRIAL, "surrogate", "dimension", "rows", "samples", "pooled", *MEASURES, "failure"]
DECLINED = "declined: "  # starts the `failure` of a model that does not take a trial's size

_LATEST = "SELECT id, settings, versions FROM studies ORDER BY id DESC"
_KEY = ["problem", "rows", "repeat"]
_ENTRIES = "SELECT * FROM entries WHERE study = ? AND kind = ? ORDER BY position"

# Labels are read as their positions in the study, which become the codes of categoricals.
_ROWS = """
    SELECT f.position AS problem, rows, repeat, s.position AS surrogate, {columns}, failure
    FROM entries f CROSS JOIN {table} r ON r.function = f.fingerprint
    JOIN entries s ON (s.study, s.kind, s.fingerprint) = (f.study, 'surrogate', r.surrogate) {join}
    WHERE f.study = :study AND f.kind = 'function' AND s.position < :models AND repeat < :repeats
    AND rows IN (
        SELECT value * (CASE WHEN :per_input THEN f.dimension ELSE 1 END) FROM json_each(:sizes)
    )
"""
_SCORES = _ROWS.format(
    table="scores",
    columns="m.position AS method, score, extra_runs, seconds",
    join="JOIN entries m ON (m.study, m.kind, m.fingerprint) = (f.study, 'method', r.method)",
)
_SCORE_TYPES = {"method": int, "score": float, "extra_runs": int, "seconds": float}


@dataclass(frozen=True)
class Run:
    """A study with its finished trials.

    A trial is named by the columns function, design, noise, instance, size and repeat.

    `fits` has a row for each trial and model: surrogate, dimension, rows (asked for), samples
    (that the design gave), pooled, the `metrics.MEASURES`, failure, and the study's own metrics.

    `scores` has a row for each trial, candidate and method: surrogate, method, score, extra_runs,
    seconds, failure. Delivered models are not ranked, so they have no scores.

    Labels are ordered categoricals in the study's order. `failure` is empty if all went well.
    """

    study: Study
    versions: dict[str, str]
    fits: pd.DataFrame
    scores: pd.DataFrame


def has_failed(rows: pd.DataFrame) -> pd.Series:
    """Mark the rows of `fits` or `scores` that were tried and failed."""
    return (rows["failure"] != "") & ~is_declined(rows)


def is_declined(rows: pd.DataFrame) -> pd.Series:
    """Mark the rows of `fits` or `scores` whose model does not take the trial's size."""
    return rows["failure"].astype(str).str.startswith(DECLINED)


def load_run(folder: str | Path) -> Run:
    """Return the study last run in `folder`, with those of its trials that are finished."""
    path = Path(folder, STORE_NAME)
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {STORE_NAME}")
    with _readable(path) as db:
        if is_empty(db) or not (recorded := db.execute(_LATEST).fetchone()):
            raise InputError(f"the store in {folder} is empty or cut off: run the study again")
        number, settings, versions = recorded
        study = _study(settings)
        problems = pd.read_sql_query(_ENTRIES, db, params=(number, "function"))
        fits, scores = _stored(db, number, study)
    models = study.surrogates + study.delivered
    fits, scores = _with_declined(study, fits, scores)
    finished = _trials_with(fits, len(models))
    if study.methods:
        count = len(study.surrogates) * len(study.methods)
        finished = finished.intersection(_trials_with(scores, count))
    if finished.empty:
        raise InputError(f"no trial in {folder} is finished: run the study again to resume it")
    fits = _labelled(fits, finished, study, problems, {"surrogate": models})
    fits["samples"] = fits["samples"].fillna(fits["rows"]).astype(int)
    labels: dict[str, Sequence[Entry]] = {"surrogate": study.surrogates, "method": study.methods}
    scores = _labelled(scores, finished, study, problems, labels)
    return Run(
        study,
        json.loads(versions),
        fits[[*FIT_COLUMNS, *(entry.label for entry in study.metrics)]],
        scores[[*TRIAL, "surrogate", *_SCORE_TYPES, "failure"]],
    )


def last_study(folder: Path) -> Study | None:
    """Return the study that was last begun in `folder`, if any."""
    if not (folder / STORE_NAME).is_file():
        return None
    with _readable(folder / STORE_NAME) as db:
        recorded = None if is_empty(db) else db.execute(_LATEST).fetchone()
    return _study(recorded[1]) if recorded else None


@contextmanager
def _readable(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a store. One of format 1 is upgraded in memory, so that its file stays as it is."""
    with database(path) as db, closing(sqlite3.connect(":memory:")) as copy:
        if is_old := schema.is_format_1(db):
            db.backup(copy)
            schema.upgrade(copy)
        yield copy if is_old else db


def _study(settings: str) -> Study:
    fields = json.loads(settings)
    for key in fields.keys() & ENTRY_KEYS:
        fields[key] = [Entry(**entry) for entry in fields[key]]
    fields["declined"] = [tuple(each) for each in fields.get("declined", [])]
    fields["lineups"] = {name: tuple(labels) for name, labels in fields["lineups"].items()}
    fields |= {key: tuple(value) for key, value in fields.items() if isinstance(value, list)}
    return Study(**fields)


def _stored(db: sqlite3.Connection, number: int, study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    scope: dict[str, object] = {
        "study": number,
        "repeats": study.repeats,
        "per_input": study.per_input,
    }
    scope["sizes"] = json.dumps(study.sizes)
    metrics = pd.read_sql_query(_ENTRIES, db, params=(number, "metric"))
    paths = {f"m{place}": f'$."{mark}"' for place, mark in enumerate(metrics["fingerprint"])}
    columns = ["samples", *MEASURES, *(f"json_extract(metrics, :{m}) AS {m}" for m in paths)]
    fits = _frame(
        db,
        _ROWS.format(table="fits", columns=", ".join(columns), join=""),
        scope | paths | {"models": len(study.surrogates + study.delivered)},
        dict.fromkeys(["samples", *MEASURES, *paths], float),
    )
    scores = _frame(db, _SCORES, scope | {"models": len(study.surrogates)}, _SCORE_TYPES)
    return fits.rename(columns=dict(zip(paths, metrics["label"], strict=True))), scores


def _frame(db: sqlite3.Connection, query: str, scope: dict, types: dict) -> pd.DataFrame:
    types = dict.fromkeys([*_KEY, "surrogate"], int) | types
    chunks = pd.read_sql_query(query, db, params=scope, chunksize=20_000, dtype=types)
    return pd.concat(chunks, ignore_index=True)


def _with_declined(
    study: Study, fits: pd.DataFrame, scores: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Add the rows of models that declined. They are not stored, as a limit may change."""
    if not study.declined:
        return fits, scores
    declined = pd.DataFrame(study.declined, columns=["problem", "rows", "surrogate", "failure"])
    declined = fits[_KEY].drop_duplicates().merge(declined)
    declined["failure"] = DECLINED + declined["failure"]
    methods = pd.DataFrame({"method": range(len(study.methods)), "extra_runs": 0})
    unscored = declined[declined["surrogate"] < len(study.surrogates)].merge(methods, how="cross")
    return (
        pd.concat([fits, declined]).drop_duplicates([*_KEY, "surrogate"], keep="last"),
        pd.concat([scores, unscored]).drop_duplicates([*_KEY, "surrogate", "method"], keep="last"),
    )


def _trials_with(rows: pd.DataFrame, count: int) -> pd.Index:
    counts = rows.groupby(_KEY).size()
    return counts.index[counts == count]


def _labelled(
    rows: pd.DataFrame,
    trials: pd.Index,
    study: Study,
    problems: pd.DataFrame,
    labels: dict[str, Sequence[Entry]],
) -> pd.DataFrame:
    rows = rows[pd.MultiIndex.from_frame(rows[_KEY]).isin(trials)]
    rows = rows.sort_values([*_KEY, *labels], ignore_index=True)
    for column, entries in labels.items():
        names = [entry.label for entry in entries]
        rows[column] = pd.Categorical.from_codes(rows[column], names, ordered=True)
    problems = problems.rename(columns={"label": "function"}).astype({"pooled": bool})
    for column in ("function", "design"):
        problems[column] = pd.Categorical(problems[column], problems[column].unique(), ordered=True)
    rows = rows.join(problems[[*PROBLEM, "dimension", "pooled"]], on="problem")
    return rows.assign(size=rows["rows"] // (rows["dimension"] if study.per_input else 1))
