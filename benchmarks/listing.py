"""Everything that a study can name, without importing any model."""

import tomllib

import testfunctions
from benchmarks.engine.study import bundled_studies
from surrokit.recipes import catalog, names

_SURROGATE_FORMS = {
    "log-NAME": "NAME fitted to the logarithm of a positive response",
    "smt:NAME": "one of smt's models, such as smt:KRG",
}
# Spelt out here, as importing them would load scipy.
_DESIGNS = {
    "lhs": "the paper's Latin hypercube: the best of five",
    "optimised-lhs": "a Latin hypercube of low discrepancy",
    "sobol": "a scrambled Sobol sequence",
    "random": "independent, uniform points",
    "factorial": "the largest full grid that fits the rows",
    "composite": "face-centred central composite",
    "box-behnken": "Box-Behnken, for three inputs or more",
    "sequential": "a hypercube, then the runs that a `strategy` chooses",
    "improvement": "a hypercube, then runs that seek the minimum",
    "variance": "a hypercube, then runs that lower the model's variance",
    "cv-voronoi": "a hypercube, then runs near the largest held-out error",
}
_METRICS = {
    "test_r2": "R² on the test set",
    "test_rmse": "root mean squared error",
    "nrmse": "RMSE over the test responses' standard deviation",
    "mae": "mean absolute error",
    "max_error": "largest absolute error",
    "crps": "continuous ranked probability score",
    "interval_score": "width of the 90% interval, plus a penalty for misses",
    "coverage": "share of test points inside the 90% interval",
}
_PLUG_IN_FORMS = {
    "file.py:Name": "a class, factory or instance in a file",
    "package.module:Name": "the same, from an installed package",
}


def sections() -> dict[str, dict[str, str]]:
    """Return, under each heading, the names and a line about each."""
    surrogates = {
        name: entry.summary for name, entry in (catalog.SURROGATES | catalog.RIVALS).items()
    }
    methods = {name: entry.summary for name, entry in catalog.METHODS.items()}
    functions = {name: _about_function(name) for name in testfunctions.names()}
    functions["uqtestfuns:NAME"] = "one of UQTestFuns' functions; needs the extra `uq`"
    return {
        "Surrogates": surrogates | _SURROGATE_FORMS | names.installed("surrogate"),
        "Methods": methods | names.installed("method"),
        "Functions": functions | names.installed("function"),
        "Designs": _DESIGNS | names.installed("design"),
        "Metrics": _METRICS | names.installed("metric"),
        "Suites": {name: f"{len(suite)} functions" for name, suite in testfunctions.SUITES.items()},
        "Studies": {
            name: tomllib.loads(path.read_text(encoding="utf-8")).get("title", "")
            for name, path in bundled_studies().items()
        },
        "Plug-ins": _PLUG_IN_FORMS,
    }


def _about_function(name: str) -> str:
    if name == "rotor":  # Asking the rotor itself would load its solver.
        return "22 inputs, solved live; needs the extra `rotor`"
    function = testfunctions.get(name)
    inputs = f"{len(function.bounds)} input{'s' * (len(function.bounds) > 1)}"
    return f"{inputs}, {getattr(function, 'kind', 'a fixed table')}"
