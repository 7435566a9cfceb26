"""Calling code that we did not write: its noise is dropped, and its failures become text."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

FAILURES = (Exception, SystemExit)
LONGEST_REASON = 300


def reason(error: BaseException) -> str:
    """Return an error's type and message as one short line."""
    line = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
    return line[:LONGEST_REASON].encode(errors="replace").decode()


@contextmanager
def silenced() -> Iterator[None]:
    """Drop whatever the block prints or warns."""
    with (
        Path(os.devnull).open("w", encoding="utf-8") as nowhere,
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
        warnings.catch_warnings(action="ignore"),
    ):
        yield
