"""Who may write to a run folder, and opening its database with errors that say what is wrong."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from surrokit.errors import InputError

STORE_NAME = "run.sqlite"
ORIGINAL_NAME = "run.format-1.sqlite"
LOCK_NAME = "run.lock"
FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"SuBe", "big")

_DAMAGED = "is damaged or cut off. Restore it from a copy, or run the study in another folder"
_READ_ONLY = "cannot be written: it or its folder is read-only"
_FULL = "cannot be written: the disk is full or failing. Free some space and run the same command"
_NO_LOCKS = "is on a disk without file locks, which a run needs: choose another folder with --out"
_EXPLANATIONS = {
    sqlite3.SQLITE_IOERR_LOCK: _NO_LOCKS,
    sqlite3.SQLITE_IOERR_RDLOCK: _NO_LOCKS,
    sqlite3.SQLITE_IOERR_CHECKRESERVEDLOCK: _NO_LOCKS,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check the permissions of it and its folder",
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: _FULL,
    sqlite3.SQLITE_BUSY: "is held by another program",
}


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Hold a run folder for writing. It must be new, empty or hold a store already."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    folder.mkdir(parents=True, exist_ok=True)
    names = {path.name for path in folder.iterdir()} - {LOCK_NAME}
    if names and STORE_NAME not in names:
        raise InputError(
            f"{folder} holds files that are not from a run, such as {min(names)}: "
            "choose a new or empty folder"
        )
    if not os.access(folder, os.W_OK):
        raise InputError(f"{folder} is read-only")
    try:
        lock = FileLock(folder / LOCK_NAME).acquire(timeout=0)
    except Timeout:
        raise InputError(f"another run is using {folder}: wait, or choose another folder") from None
    except (NotImplementedError, OSError) as error:
        if getattr(error, "errno", errno.ENOSYS) not in (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP):
            raise
        raise InputError(f"{folder} {_NO_LOCKS}") from None
    with lock:
        yield


@contextmanager
def database(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a store that is sound and of our format, or else empty."""
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            _check(path, connection)
            yield connection
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0)  # Its last byte is the general kind.
        cause = _EXPLANATIONS.get(code) or _EXPLANATIONS.get(code & 0xFF, _DAMAGED)
        raise InputError(f"{path} {cause} ({error})") from error


def is_empty(connection: sqlite3.Connection) -> bool:
    """Return whether nothing was ever stored, as after a stop in a run's first moment."""
    return _pragma(connection, "page_count") == 0


def _check(path: Path, connection: sqlite3.Connection) -> None:
    # SQLite pads a page that is cut short with zeros, and may find nothing wrong with it.
    sound = _pragma(connection, "quick_check") == "ok"
    if not sound or path.stat().st_size % _pragma(connection, "page_size"):
        raise InputError(f"{path} {_DAMAGED}")
    if is_empty(connection):
        return
    if _pragma(connection, "application_id") != APPLICATION_ID:
        raise InputError(f"{path} is not a surrobench store")
    if (found := _pragma(connection, "user_version")) not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} has format {found}, and this surrobench reads up to {FORMAT_VERSION}: "
            "upgrade surrobench"
        )


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return connection.execute(f"PRAGMA {name}").fetchone()[0]
