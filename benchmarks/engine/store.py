"""Writing to a run's SQLite store. `docs/run-store.md` describes the format."""

import json
import sqlite3
from math import isfinite, nan
from typing import Any
from uuid import uuid4

from benchmarks.engine import schema
from benchmarks.engine.folder import is_empty
from benchmarks.engine.plan import StudyPlan, library_versions
from benchmarks.engine.problems import TABLE
from benchmarks.engine.rows import FitRow, Rows, TrialKey
from benchmarks.metrics import MEASURES
from surrokit.pool import DIED, LATE
from surrokit.recipes.entry import Entry

_COLUMNS = ("samples", *MEASURES)
_OF_TRIAL = "WHERE function = ? AND rows = ? AND repeat = ?"


class Store:
    """The rows of a run folder, keyed by fingerprints, so that only equal settings share them."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        if is_empty(connection):
            schema.create(connection)
        elif schema.is_format_1(connection):
            schema.upgrade(connection)

    def begin(self, plan: StudyPlan) -> None:
        """Record the study. Reports show the last one recorded."""
        settings = json.dumps(vars(plan.study), default=_plain)
        entries: list[tuple] = [
            (
                *("function", position, p.label, p.fingerprint, p.dimension, p.pooled),
                *(p.design.label if p.design else TABLE, p.noise, p.instance),
            )
            for position, p in enumerate(plan.problems)
        ]
        for recipes in (plan.surrogates + plan.delivered, plan.methods, plan.metrics):
            entries += [
                (recipe.kind, position, recipe.label, recipe.fingerprint, *[None] * 5)
                for position, recipe in enumerate(recipes)
            ]
        with self._db:
            study = self._db.execute(
                "INSERT INTO studies VALUES (NULL, ?, ?)",
                (settings, json.dumps(library_versions())),
            ).lastrowid
            self._db.executemany(
                "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(study, *entry) for entry in entries],
            )

    def changed_labels(self) -> list[str]:
        """Return the labels that the last study shares with the one before, but not the rows."""
        query = """
            SELECT DISTINCT new.label FROM entries new JOIN entries old USING (kind, label)
            WHERE new.study = (SELECT max(id) FROM studies) AND old.study = new.study - 1
            AND (new.design, new.noise, new.instance) IS (old.design, old.noise, old.instance)
            AND new.fingerprint != old.fingerprint ORDER BY kind, new.position
        """
        return [label for (label,) in self._db.execute(query)]

    def held(self, trial: TrialKey, metrics: set[str]) -> tuple[set[str], set[tuple[str, str]]]:
        """Return the surrogates, and the pairs of surrogate and method, that a trial has.

        A fit that lacks one of the `metrics` is not counted.
        """
        fits = self._db.execute(f"SELECT surrogate, failure, metrics FROM fits {_OF_TRIAL}", trial)
        fitted = {name for name, failed, known in fits if failed or metrics <= {*json.loads(known)}}
        scored = self._db.execute(f"SELECT surrogate, method FROM scores {_OF_TRIAL}", trial)
        return fitted, set(scored)

    def cheapest_row(
        self, function: str, surrogate: str, method: str | None
    ) -> tuple[int, int, float] | None:
        """Return a row's rows, repeat, and RMSE or score. A failure is the last resort."""
        source = (
            "score FROM scores WHERE method = :method" if method else "test_rmse FROM fits WHERE 1"
        )
        query = f"""
            SELECT rows, repeat, {source} AND function = :function AND surrogate = :surrogate
            AND failure != '{DIED}' AND failure NOT LIKE '{LATE}%'
            ORDER BY failure != '', rows, repeat LIMIT 1
        """
        keys = {"function": function, "surrogate": surrogate, "method": method}
        row = self._db.execute(query, keys).fetchone()
        return row and (row[0], row[1], nan if row[2] is None else row[2])

    def set_aside(self, kind: str, fingerprint: str) -> None:
        """Move an entry's rows to a fingerprint that only the earlier studies have."""
        keys = {"old": fingerprint, "new": f"{fingerprint}~{uuid4().hex[:8]}"}
        with self._db:
            for table in ["scores"] if kind == "method" else ["fits", "scores"]:
                self._db.execute(f"UPDATE {table} SET {kind} = :new WHERE {kind} = :old", keys)
            self._db.execute(
                "UPDATE entries SET fingerprint = :new "
                "WHERE fingerprint = :old AND study < (SELECT max(id) FROM studies)",
                keys,
            )

    def add(self, rows: Rows) -> None:
        """Store the rows in one transaction."""
        fits, scores = map(_flat, rows.fits), [(*row.trial, *row[1:]) for row in rows.scores]
        slots = ", ".join("?" * (len(_COLUMNS) + 6))
        with self._db:
            self._db.executemany(f"INSERT OR REPLACE INTO fits VALUES ({slots})", fits)
            self._db.executemany("INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", scores)

    def forget_failures(self) -> None:
        """Delete the rows that record a failure, so that they are computed again."""
        with self._db:
            self._db.execute("DELETE FROM fits WHERE failure != ''")
            self._db.execute("DELETE FROM scores WHERE failure != ''")


def _flat(row: FitRow) -> tuple:
    own = {k: v if isfinite(v) else None for k, v in row.measures.items() if k not in _COLUMNS}
    ours = map(row.measures.get, _COLUMNS)
    return (*row.trial, row.surrogate, *ours, json.dumps(own), row.failure)


def _plain(value: Any) -> Any:
    return vars(value) if isinstance(value, Entry) else repr(value)
