"""Every analytic function against another library or a published source."""

import numpy as np
import pytest
from scipy.integrate import dblquad
from scipy.optimize import rosen
from scipy.spatial.distance import chebyshev
from smt import problems

import testfunctions

# Values that other libraries return at `probe(function)`.
UQTESTFUNS_0_7_0 = {
    "ackley-3": 21.125892051,
    "forrester": -0.790510001577,
    "four-branch": 0.422640687119,
    "friedman": 12.0996201468,
    "genz-continuous-4": 0.0219278008943,
    "ishigami": 9.27422240515,
    "oscillator": 0.876798895605,
    "otl-circuit": 4.7228655873,
    "piston": 0.6828189823,
    "reducer-shaft": 14287965.8424 / 1e6,  # Theirs is in Pa.
    "sobol-g-8": 0.480053400347,
    "welch": -1.34000232079,
}
OPFUNU_1_0_4 = {
    "alpine-3": 12.6495839566,
    "bukin": 153.697323066,
    "dixon-price-10": 417525.726479,
    "goldstein-price": 468.071064448,
    "griewank-10": 272.726713606,
    "hartmann-6": -0.658712363705,
    "levy-4": 24.6870140301,  # Its `levy_func`; `Levy03` is another function.
    "six-hump-camel": -0.262876826483,
}
MF2_2022_6_0 = {"currin": 9.72972181198, "park": 11.8993578608}
BENCHMARK_FUNCTIONS_1_1_4 = {"styblinski-tang-5": -62.93732648}
RECORDED = UQTESTFUNS_0_7_0 | OPFUNU_1_0_4 | MF2_2022_6_0 | BENCHMARK_FUNCTIONS_1_1_4

SMT = {
    "borehole": problems.WaterFlow,
    "branin": problems.Branin,
    "robot-arm": problems.RobotArm,
    "stepped-beam": problems.CantileverBeam,
    "wing-weight": problems.WingWeight,
}
SCIPY = {"rosenbrock-10": rosen, "schwefel-max-6": lambda x: chebyshev(x, np.zeros(6))}

MAXQUAD_MINIMISER = 1e-2 * np.array(
    [-12.6257, -3.43781, -0.68572, 2.63607, 6.7295, -27.8399, 7.42187, 13.8524, 8.40313, 3.85803]
)
# Name, point, value and the relative tolerance that their printed digits allow.
PUBLISHED = [
    # Luksan and Vlcek's nonsmooth test problems: minima and starting points.
    ("charalambous-bandler", [1.139286, 0.899365], 1.9522245, 1e-3),
    ("charalambous-bandler", [1, -0.1], 5.41, 1e-12),
    ("rosen-suzuki", [0, 1, 2, -1], -44, 1e-12),
    ("rosen-suzuki", [0, 0, 0, 0], 0, 1e-12),
    ("maxquad", MAXQUAD_MINIMISER, -0.8414083, 1e-3),
    ("maxquad", np.ones(10), 5337, 1e-4),
    # Reklaitis, Ravindran and Ragsdell's cheapest beam, which meets its shear limit exactly.
    ("welded-beam", [8.2915, 0.2444, 6.2187], 13600, 1e-3),
    # Worked term by term from the definition in Surjanovic and Bingham's virtual library.
    ("dette-pepelyshev", [0.5, 0.5, 0, 0, 0, 0, 0, 1], 1 + 1 + 16 + 8 * np.log(2), 1e-12),
    ("dette-pepelyshev", np.ones(8), 5 + 16 * 2**0.5 + np.log(range(3, 8)) @ range(4, 9), 1e-12),
]


def probe(function):
    low, high = function.bounds.T
    return low + (high - low) * (0.618 * np.arange(1, function.dimension + 1) % 1)


def sample(function):
    return np.random.default_rng(0).uniform(*function.bounds.T, (50, function.dimension))


@pytest.mark.parametrize(("name", "value"), RECORDED.items())
def test_recorded_value_of_another_library(name, value):
    function = testfunctions.get(name)
    assert function([probe(function)]) == pytest.approx([value], rel=1e-10)


@pytest.mark.parametrize("name", SMT)
def test_values_and_bounds_of_smt(name):
    function = testfunctions.get(name)
    problem, X = SMT[name](ndim=function.dimension), sample(function)
    np.testing.assert_allclose(function.bounds, problem.xlimits)
    np.testing.assert_allclose(function(X), problem(X).ravel(), rtol=1e-10)


@pytest.mark.parametrize("name", SCIPY)
def test_values_of_scipy(name):
    function = testfunctions.get(name)
    X = sample(function)
    np.testing.assert_allclose(function(X), [SCIPY[name](x) for x in X], rtol=1e-12)


@pytest.mark.parametrize(("name", "point", "value", "tolerance"), PUBLISHED)
def test_published_value(name, point, value, tolerance):
    assert testfunctions.get(name)([point]) == pytest.approx([value], rel=tolerance)


def test_franke_has_the_integral_given_by_caliari_de_marchi_sommariva_and_vianello():
    franke = testfunctions.get("franke")
    integral, _ = dblquad(lambda a, b: franke([[a, b]])[0], 0, 1, 0, 1)
    assert integral == pytest.approx(0.406969589491556, rel=1e-9)


def test_no_function_goes_unchecked():
    checked = {*RECORDED, *SMT, *SCIPY, *(name for name, *_ in PUBLISHED), "franke"}
    assert checked == set(testfunctions.SUITES["analytic"])
