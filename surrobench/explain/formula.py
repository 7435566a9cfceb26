"""A polynomial model, written out in the table's own names and units."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from surrobench.explain.subject import Subject
from surrogates.arrays import Array
from surrogates.protocol import offers
from surrogates.wrappers.encoded import Encoding

TOLERANCE = 1e-6  # of the predictions' range: what rounding the coefficients may cost
CHECKED_ROWS = 200

Terms = dict[tuple[int, ...], float]  # by the exponents of the model's columns


@dataclass(frozen=True)
class Formula:
    """The `text` of a sum of so many `terms`, which is within `error` of the model at the runs."""

    text: str
    terms: int
    error: float


def formula_of(subject: Subject) -> Formula | None:
    """Return the formula, with the fewest digits that reproduce the model, if it has one."""
    if not offers(polynomial := subject.layers[-1], "terms"):
        return None
    encoding = Encoding.of(subject.space)
    terms = _without_first_levels(polynomial.terms(), np.array(encoding.factors))
    runs = subject.response.good_runs
    X = np.vstack([runs[:: len(runs) // CHECKED_ROWS + 1], _spread(subject)])
    columns = encoding(X)
    wanted = polynomial.predict(columns)
    values = np.column_stack([_monomial(columns, exponents) for exponents in terms])
    exact, allowed = np.array(list(terms.values())), TOLERANCE * np.ptp(wanted)
    exact[np.abs(values * exact).max(axis=0) < allowed / (10 * len(exact))] = 0
    for digits in range(3, 18):
        rounded = np.array([float(f"{value:.{digits}g}") for value in exact])
        if np.abs(values @ rounded - wanted).max() <= allowed:
            break
    names = _column_names(subject)
    parts = [_term(c, exponents, names) for c, exponents in zip(rounded, terms, strict=True) if c]
    text = " ".join(parts).removeprefix("+ ") or "0"
    text = f"-{text[2:]}" if text.startswith("- ") else text
    found = values @ rounded
    if subject.is_logged:
        text, found, wanted = f"exp({text})", np.exp(found), np.exp(wanted)
    return Formula(f"{_name(subject.name)} = {text}", len(parts), np.abs(found - wanted).max())


def _spread(subject: Subject) -> Array:
    """Rows between the runs, where terms that vanish at all of them show."""
    rng = np.random.default_rng(0)
    return subject.domain.from_unit(rng.random((CHECKED_ROWS, len(subject.space.inputs))))


def _monomial(columns: Array, exponents: tuple[int, ...]) -> Array:
    used = np.flatnonzero(exponents)
    return np.prod(columns[:, used] ** np.array(exponents)[used], axis=1)


def _without_first_levels(terms: Iterable[tuple[float, tuple[int, ...]]], factors: Array) -> Terms:
    """Simplify the 0/1 columns of each category, of which exactly one is 1 in every row.

    So a power of one is itself, a product of two is 0, and the first is 1 minus the others.
    """
    found: Terms = {tuple(exponents): coefficient for coefficient, exponents in terms}
    for category in np.unique(factors[factors >= 0]):
        first, *others = levels = np.flatnonzero(factors == category)
        unit = np.eye(len(factors), dtype=int)
        simpler: Terms = defaultdict(float)
        for exponents, coefficient in found.items():
            present = [level for level in levels if exponents[level]]
            rest = np.where(factors == category, 0, exponents)
            if present == [first]:
                simpler[tuple(rest)] += coefficient
                for level in others:
                    simpler[tuple(rest + unit[level])] -= coefficient
            elif len(present) < 2:
                simpler[tuple(rest + unit[present].sum(axis=0))] += coefficient
        found = simpler
    return dict(sorted(found.items(), key=lambda term: (sum(term[0]), [-e for e in term[0]])))


def _name(name: str) -> str:
    return name if name.isidentifier() else f'"{name}"'


def _column_names(subject: Subject) -> list[str]:
    names = []
    for each in subject.space.inputs:
        if each.kind == "category":
            names += [f"[{_name(each.name)}={_name(level)}]" for level in each.levels]
        else:
            names.append(f"ln({_name(each.name)})" if each.kind == "log" else _name(each.name))
    return names


def _term(coefficient: float, exponents: tuple[int, ...], names: list[str]) -> str:
    powers = zip(names, exponents, strict=True)
    factors = [name if power == 1 else f"{name}^{power}" for name, power in powers if power]
    number = repr(abs(float(coefficient))).removesuffix(".0")
    return f"{'-' if coefficient < 0 else '+'} {'*'.join([number, *factors])}"
