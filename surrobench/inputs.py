"""Inputs as users describe them: `gap=0.5:2` on the command line, `{"gap": (0.5, 2)}` in Python."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from surrogates.space import Input, Kind, Space
from surrogates.sums import FixedSum
from surrokit.errors import InputError, unknown
from surrokit.tables.categories import MAX_LEVELS
from surrokit.tables.cells import fold, is_word, tidy

KINDS: dict[str, Kind] = {"int": "integer", "log": "log", "real": "continuous"}
_FORMS = "NAME=LOW:HIGH, NAME=LOW:HIGH:int or a list, as in gap=0.5:2, fins=6:24:int or alloy=Al,Cu"


def assignments(texts: Iterable[str], form: str = _FORMS) -> dict[str, str]:
    """Split arguments of the form NAME=VALUE."""
    found = {}
    for text in texts:
        name, _, value = (part.strip() for part in tidy(text).rpartition("="))
        if not is_word(name):
            raise InputError(f"{text!r} needs a name that is not a number: write {form}")
        if name in found:
            raise InputError(f"the input {name!r} is given twice")
        found[name] = value
    return found


def parse_input(name: str, given: Any, kind: Kind = "continuous") -> Input:
    """Return an input from a tuple (low, high[, "int" or "log"]), a list of levels, or text.

    A range is of the `kind` that it names, or else of the one given here.
    """
    if isinstance(given, str):
        if "," in given and re.fullmatch(r"([-+ ]*\d*[,.]?\d+ *(:|$)){2}(int|log|real)?", given):
            raise InputError(
                f"write the range of {name!r} with decimal points, as commas make a list"
            )
        parts = [_number(part.strip()) for part in given.split("," if "," in given else ":")]
        has_words = any(isinstance(part, str) for part in parts)
        levels = [part.strip() for part in given.split(",")] if has_words else parts
        given = levels if "," in given else tuple(parts)
    if isinstance(given, range) and given.step == 1:
        given = (given.start, given.stop - 1, "int")
    if not isinstance(given, tuple) and isinstance(given, Iterable):
        return _with_levels(name, list(given))
    is_range = isinstance(given, tuple) and len(given) in (2, 3)
    if not (is_range and all(isinstance(end, Real) for end in given[:2])):
        raise InputError(f"{name!r} is not described as {_FORMS}. In Python, levels go in a list")
    low, high, *word = given
    if word and word[0] not in KINDS:
        raise unknown(f"kind for {name!r},", str(word[0]), KINDS)
    if not 0 <= high - low < math.inf:
        raise InputError(f"{name!r}: the bounds must be finite, with the lower one first")
    kind = KINDS[word[0]] if word else kind
    if kind == "integer" and (low % 1 or high % 1):
        raise InputError(f"{name!r} is a whole number, so its bounds must be. Or add :real to them")
    if kind == "log" and low <= 0:
        raise InputError(f"the logarithm of {name!r} needs a positive lower bound")
    return Input(name, kind, float(low), float(high))


def parse_sums(given: Mapping[Any, Any], inputs: Sequence[Input]) -> tuple[FixedSum, ...]:
    """Return the sums in a dict such as {"a,b,c": 100} or {("a", "b", "c"): 100}."""
    names, sums = [each.name for each in inputs], []
    for parts, total in given.items():
        parts = [part.strip() for part in parts.split(",")] if isinstance(parts, str) else parts
        if stray := next((part for part in parts if part not in names), None):
            raise unknown("input", stray, names)
        if not isinstance(total := _number(total), Real) or len(set(parts)) < 2:
            raise InputError("a sum needs two inputs or more and a number, as in a,b,c=100")
        sums.append(FixedSum(tuple(map(names.index, parts)), float(total)))
    columns = [column for each in sums for column in each.columns]
    if len(set(columns)) < len(columns):
        raise InputError("an input can be part of one sum only, and only once")
    return tuple(sums)


def check_sums(space: Space) -> None:
    """Refuse a sum that its parts cannot make."""
    for each in space.sums:
        parts = [space.inputs[column] for column in each.columns]
        formula = " + ".join(part.name for part in parts)
        if any(part.levels and part.count > 1 for part in parts):
            raise InputError(f"the parts of {formula} must be ranges, not lists")
        least, most = space.bounds[list(each.columns)].sum(axis=0)
        if not least - 1e-9 <= each.total <= most + 1e-9:
            raise InputError(
                f"{formula} cannot be {each.total:g}: their ranges allow {least:g} to {most:g}"
            )
        if each.total % 1 and all(part.kind == "integer" for part in parts):
            raise InputError(f"{formula} are whole numbers, so their sum cannot be {each.total:g}")


def _with_levels(name: str, levels: list[Any]) -> Input:
    keys = {fold(str(level)) for level in levels}
    if not 0 < len(levels) <= MAX_LEVELS or len(keys) < len(levels) or "" in keys:
        raise InputError(f"{name!r} needs 1 to {MAX_LEVELS} levels, all different and none empty")
    if any(
        not isinstance(each, str) and not (isinstance(each, Real) and math.isfinite(each))
        for each in levels
    ):
        raise InputError(f"the levels of {name!r} must be words or finite numbers")
    return Input.of_levels(name, levels)


def _number(text: Any) -> Any:
    try:
        return float(text)
    except (TypeError, ValueError):
        return text
