"""Calling code that we did not write: its noise is dropped, and its failures become text."""

import ctypes
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

FAILURES = (Exception, SystemExit)
LONGEST_REASON = 300
PLUGIN_PREFIX = "surrobench_plugin_"  # of the module that a plug-in file becomes


def reason(error: BaseException) -> str:
    """Return an error's type and message as one short line, with its place in a plug-in file."""
    line = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
    place = ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__", "").startswith(PLUGIN_PREFIX):
            place = f" ({Path(frame.f_code.co_filename).name}, line {number})"
    return (line[:LONGEST_REASON] + place).encode(errors="replace").decode()


@contextmanager
def silenced() -> Iterator[None]:
    """Drop whatever the block prints or warns. That includes what C writes to standard output."""
    _flush()
    with (
        Path(os.devnull).open("w", encoding="utf-8") as nowhere,
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
        warnings.catch_warnings(action="ignore"),
    ):
        standard_output = os.dup(1)
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            _flush()
            os.dup2(standard_output, 1)
            os.close(standard_output)


def _flush() -> None:
    if sys.__stdout__:
        sys.__stdout__.flush()
    if os.name == "posix":
        ctypes.CDLL(None).fflush(None)
