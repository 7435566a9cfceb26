"""Numbers that stand for a failed run, such as 9999 among responses near 3."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from surrokit.errors import InputError
from surrokit.tables.runs import Runs
from surrokit.tables.table import line_list

FEWEST_OTHERS = 4
FAR = 10  # times the range of the other responses
_NINES = re.compile(r"9{3,}|9{2,}\.9+|9\.9{2,}(e\+\d+)?")
_ROUND = re.compile(r"0|10*|1e\+\d+|99|([1-8])\1{2,}|3276[78]|65535")


def refuse_failure_codes(runs: Runs, keep: Sequence[float], row_word: str, where: str = "") -> None:
    """Raise InputError if a response looks like a failure code, and is not among `keep`.

    `row_word` is "line" for a file, whose user is told of the command's options.
    """
    for name, y in runs.targets.items():
        codes = [f"{code:.15g}" for code in _codes(runs.X, y) if code not in keep]
        if not codes:
            continue
        others = y[~np.isnan(y) & ~np.isin(y, list(map(float, codes)))]
        places = (
            f"{code} in {line_list(runs.lines[y == float(code)], row_word)}" for code in codes
        )
        drop, retain = (
            " ".join(f"--{way} {code}" for code in codes) for way in ("missing", "keep")
        )
        if row_word == "line":
            drop, retain = f"add {drop}", f"add {retain}"
        else:
            drop, retain = "put nan in its place", f"pass keep=[{', '.join(codes)}]"
        raise InputError(
            f"{name}{where} is {' and '.join(places)}, but from {others.min():.6g} to "
            f"{others.max():.6g} in the other runs. If that marks a failed run, {drop}. "
            f"If it is a true value, {retain}"
        )


def _codes(X: np.ndarray, y: np.ndarray) -> Iterator[float]:
    """The extreme values that are spelt like a code or recur, and lie apart from all others."""
    good = ~np.isnan(y)
    values = np.unique(y[good])
    if len(values) <= FEWEST_OTHERS:
        return

    def is_suspect(value: float) -> bool:
        spelt = f"{abs(value):.15g}"
        return _is_blatant(value) or bool(_ROUND.fullmatch(spelt) or np.ptp(X[y == value], 0).any())

    # Codes may come in pairs, at either end. Each is measured against the values between them.
    low, high = 0, len(values)
    while low < 2 and is_suspect(values[low]):
        low += 1
    while high > len(values) - 2 and is_suspect(values[high - 1]):
        high -= 1
    if high - low >= FEWEST_OTHERS - 1:
        for value in (*values[:low], *values[high:]):
            ordinary = np.concatenate([values[low:high], _near(values, low, high, value)])
            if _lies_apart(value, ordinary.min(), ordinary.max()):
                yield float(value)


def _near(values: np.ndarray, low: int, high: int, but: float) -> np.ndarray:
    """The other suspects that are no further out than the ordinary values spread."""
    least, most = values[low], values[high - 1]
    return values[(np.abs(values - values.clip(least, most)) <= most - least) & (values != but)]


def _is_blatant(value: float) -> bool:
    return abs(value) >= 1e20 or bool(_NINES.fullmatch(f"{abs(value):.15g}"))


def _lies_apart(value: float, least: float, most: float) -> bool:
    gap, spread = max(least - value, value - most), most - least
    if _is_blatant(value) and max(-least, most) < 1e15:
        return gap > spread or value < 0 <= least
    # A response that spans decades has wide gaps of its own.
    if min(value, least) > 0 and np.log(max(least / value, value / most)) < np.log(most / least):
        return False
    return gap > FAR * spread
