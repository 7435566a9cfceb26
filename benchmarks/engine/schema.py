"""The store's tables, and the upgrade from format 1. `docs/run-store.md` describes them."""

import json
import sqlite3
from math import sqrt

from benchmarks.engine.folder import APPLICATION_ID, FORMAT_VERSION
from benchmarks.metrics import MEASURES

_STUDIES = (
    "CREATE TABLE studies (id INTEGER PRIMARY KEY, settings TEXT NOT NULL, versions TEXT NOT NULL);"
)
_TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE entries (
    study INTEGER, kind TEXT, position INTEGER, label TEXT NOT NULL, fingerprint TEXT NOT NULL,
    dimension INTEGER, pooled INTEGER, design TEXT, noise REAL, instance INTEGER,
    PRIMARY KEY (study, kind, position)
) WITHOUT ROWID;
CREATE TABLE fits (
    function TEXT, rows INTEGER, repeat INTEGER, surrogate TEXT, samples INTEGER,
    {", ".join(f"{name} REAL" for name in MEASURES)},
    metrics TEXT NOT NULL, failure TEXT NOT NULL,
    PRIMARY KEY (function, rows, repeat, surrogate)
) WITHOUT ROWID;
CREATE TABLE scores (
    function TEXT, rows INTEGER, repeat INTEGER, surrogate TEXT, method TEXT,
    score REAL, extra_runs INTEGER NOT NULL, seconds REAL, failure TEXT NOT NULL,
    PRIMARY KEY (function, rows, repeat, surrogate, method)
) WITHOUT ROWID;
"""
_WITH_DIMENSION = """
    JOIN (SELECT DISTINCT fingerprint, dimension FROM old_entries) ON fingerprint = function
"""
# Format 1 counted rows for each input, and had one design and one noise level.
_UPGRADE = f"""
BEGIN;
ALTER TABLE entries RENAME TO old_entries;
ALTER TABLE fits RENAME TO old_fits;
ALTER TABLE scores RENAME TO old_scores;
{_TABLES}
INSERT INTO entries SELECT *, NULL, NULL, NULL FROM old_entries;
UPDATE entries SET instance = 0, design = CASE WHEN pooled THEN 'lhs' ELSE 'table' END,
    noise = (SELECT json_extract(settings, '$.noise') FROM studies WHERE id = study)
    WHERE kind = 'function';
UPDATE studies SET settings = upgraded(settings);
INSERT INTO fits (
    function, rows, repeat, surrogate, samples, test_r2, test_rmse, nrmse, coverage, seconds,
    metrics, failure
) SELECT function, size * dimension, repeat, surrogate, size * dimension, test_r2, test_rmse,
    root(1 - test_r2), coverage, seconds, '{{}}', failure FROM old_fits {_WITH_DIMENSION};
INSERT INTO scores SELECT function, size * dimension, repeat, surrogate, method, score, 0, seconds,
    failure FROM old_scores {_WITH_DIMENSION};
DROP TABLE old_entries;
DROP TABLE old_fits;
DROP TABLE old_scores;
COMMIT;
"""


def create(connection: sqlite3.Connection) -> None:
    """Make the tables of an empty store."""
    connection.executescript(f"BEGIN; {_STUDIES} {_TABLES} COMMIT;")


def is_format_1(connection: sqlite3.Connection) -> bool:
    """Return whether the store needs `upgrade`."""
    return connection.execute("PRAGMA user_version").fetchone() == (1,)


def upgrade(connection: sqlite3.Connection) -> None:
    """Turn a store of format 1 into one of format 2, in one transaction."""
    connection.create_function("root", 1, lambda value: value and sqrt(value))
    connection.create_function("upgraded", 1, _upgraded_settings)
    connection.executescript(_UPGRADE)


def _upgraded_settings(text: str) -> str:
    settings = json.loads(text)
    return json.dumps(settings | {"noise": [settings["noise"]]})
