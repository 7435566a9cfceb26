"""Every problem by name, and the fixed suites."""

from testfunctions import engineering, kinked, mixed, multimodal, smooth
from testfunctions.records import FixedTable, Function
from testfunctions.rotor.table import load_pool, load_table

_ANALYTIC = {
    function.name: function
    for family in (engineering, kinked, multimodal, smooth)
    for function in family.FUNCTIONS
}
_MIXED = {function.name: function for function in mixed.FUNCTIONS}
# All that UQTestFuns 0.7 tags "metamodeling", with one response and a fixed number of inputs,
# three or more, but for those that are among ours.
_BORROWED = (
    "Alemazkoor20D",
    "DampedOscillator",
    "DetteCurved",
    "DetteExp",
    "Flood",
    "LinkletterDecCoeffs",
    "LinkletterLinear",
    "LinkletterSine",
    "SolarCell",
    "Sulfur",
)
_PAPER = ("branin", "six-hump-camel", "rosenbrock-10", "dixon-price-10")

# Written out so that a new function never moves an old one. The defaults of the models and
# methods may be chosen on "tuning" alone: "untuned" is for reporting.
SUITES: dict[str, tuple[str, ...]] = {
    "paper": _PAPER,
    "tuning": (
        *_PAPER,
        "forrester",
        "reducer-shaft",
        "otl-circuit",
        "borehole",
        "wing-weight",
        "bukin",
        "four-branch",
        "genz-continuous-4",
        "schwefel-max-6",
        "maxquad",
        "ackley-3",
        "levy-4",
        "hartmann-6",
        "currin",
        "park",
        "dette-pepelyshev",
    ),
    "untuned": (
        "welded-beam",
        "oscillator",
        "piston",
        "robot-arm",
        "stepped-beam",
        "charalambous-bandler",
        "alpine-3",
        "rosen-suzuki",
        "sobol-g-8",
        "goldstein-price",
        "ishigami",
        "styblinski-tang-5",
        "griewank-10",
        "franke",
        "friedman",
        "welch",
    ),
    "analytic": tuple(_ANALYTIC),
    "arena": (*_ANALYTIC, *(f"uqtestfuns:{name}" for name in _BORROWED)),
    "mixed": tuple(_MIXED),
}


def names() -> tuple[str, ...]:
    """Every name that `get` knows, but for those of the form `uqtestfuns:Name`."""
    return (*_ANALYTIC, *_MIXED, "rotor", "rotor-table", "rotor-pool")


def get(name: str) -> Function | FixedTable:
    """The function or table of that name.

    Raises KeyError for an unknown name, and ImportError for one whose extra is missing.
    """
    if name == "rotor":
        from testfunctions.rotor.blade import FUNCTION

        return FUNCTION
    if name == "rotor-table":
        return load_table()
    if name == "rotor-pool":
        return load_pool()
    if name.startswith("uqtestfuns:"):
        from testfunctions import uq

        return uq.get(name.removeprefix("uqtestfuns:"))
    return (_ANALYTIC | _MIXED)[name]
