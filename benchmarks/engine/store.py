"""Writing to a run's SQLite store. `docs/run-store.md` describes the format."""

import json
import sqlite3
from math import nan
from typing import Any
from uuid import uuid4

from benchmarks.engine.folder import APPLICATION_ID, FORMAT_VERSION, is_empty
from benchmarks.engine.plan import StudyPlan, library_versions
from benchmarks.engine.rows import Rows, TrialKey
from surrokit.pool import DIED, LATE
from surrokit.recipes.entry import Entry

_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE studies (id INTEGER PRIMARY KEY, settings TEXT NOT NULL, versions TEXT NOT NULL);
CREATE TABLE entries (
    study INTEGER, kind TEXT, position INTEGER, label TEXT NOT NULL, fingerprint TEXT NOT NULL,
    dimension INTEGER, pooled INTEGER,
    PRIMARY KEY (study, kind, position)
) WITHOUT ROWID;
CREATE TABLE fits (
    function TEXT, size INTEGER, repeat INTEGER, surrogate TEXT,
    test_r2 REAL, test_rmse REAL, coverage REAL, seconds REAL, failure TEXT NOT NULL,
    PRIMARY KEY (function, size, repeat, surrogate)
) WITHOUT ROWID;
CREATE TABLE scores (
    function TEXT, size INTEGER, repeat INTEGER, surrogate TEXT, method TEXT,
    score REAL, seconds REAL, failure TEXT NOT NULL,
    PRIMARY KEY (function, size, repeat, surrogate, method)
) WITHOUT ROWID;
COMMIT;
"""
_OF_TRIAL = "WHERE function = ? AND size = ? AND repeat = ?"


class Store:
    """The rows of a run folder, keyed by fingerprints, so that only equal settings share them."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        if is_empty(connection):
            connection.executescript(_SCHEMA)

    def begin(self, plan: StudyPlan) -> None:
        """Record the study. Reports show the last one recorded."""
        settings = json.dumps(vars(plan.study), default=_plain)
        entries: list[tuple] = [
            ("function", position, p.label, p.fingerprint, p.dimension, p.pooled)
            for position, p in enumerate(plan.problems)
        ]
        for recipes in (plan.surrogates + plan.delivered, plan.methods):
            entries += [
                (recipe.kind, position, recipe.label, recipe.fingerprint, None, None)
                for position, recipe in enumerate(recipes)
            ]
        with self._db:
            self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            study = self._db.execute(
                "INSERT INTO studies VALUES (NULL, ?, ?)",
                (settings, json.dumps(library_versions())),
            ).lastrowid
            self._db.executemany(
                "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)",
                [(study, *entry) for entry in entries],
            )

    def changed_labels(self) -> list[str]:
        """Return the labels that the last study shares with the one before, but not the rows."""
        query = """
            SELECT new.label FROM entries new JOIN entries old USING (kind, label)
            WHERE new.study = (SELECT max(id) FROM studies) AND old.study = new.study - 1
            AND new.fingerprint != old.fingerprint ORDER BY kind, new.position
        """
        return [label for (label,) in self._db.execute(query)]

    def held(self, trial: TrialKey) -> tuple[set[str], set[tuple[str, str]]]:
        """Return the surrogates, and the pairs of surrogate and method, that a trial has."""
        fitted = self._db.execute(f"SELECT surrogate FROM fits {_OF_TRIAL}", trial)
        scored = self._db.execute(f"SELECT surrogate, method FROM scores {_OF_TRIAL}", trial)
        return {surrogate for (surrogate,) in fitted}, set(scored)

    def cheapest_row(
        self, function: str, surrogate: str, method: str | None
    ) -> tuple[int, int, float] | None:
        """Return a row's size, repeat, and RMSE or score. A failure is the last resort."""
        rows = (
            "score FROM scores WHERE method = :method" if method else "test_rmse FROM fits WHERE 1"
        )
        query = f"""
            SELECT size, repeat, {rows} AND function = :function AND surrogate = :surrogate
            AND failure != '{DIED}' AND failure NOT LIKE '{LATE}%'
            ORDER BY failure != '', size, repeat LIMIT 1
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
        fits, scores = (
            [(*row.trial, *row[1:]) for row in some] for some in (rows.fits, rows.scores)
        )
        with self._db:
            self._db.executemany("INSERT INTO fits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", fits)
            self._db.executemany("INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, ?)", scores)

    def forget_failures(self) -> None:
        """Delete the rows that record a failure, so that they are computed again."""
        with self._db:
            self._db.execute("DELETE FROM fits WHERE failure != ''")
            self._db.execute("DELETE FROM scores WHERE failure != ''")


def _plain(value: Any) -> Any:
    return vars(value) if isinstance(value, Entry) else repr(value)
