"""The surrogate, method or function that a name stands for, as a study would get it."""

from typing import Any

from surrokit.recipes.names import build
from surrokit.recipes.plug_ins import Sources


def surrogate(spec: str, /, **parameters: Any) -> Any:
    """Return the unfitted scikit-learn regressor that `spec` names."""
    return build("surrogate", spec, parameters, Sources())


def method(spec: str, /, **parameters: Any) -> Any:
    """Return the scoring method that `spec` names."""
    return build("method", spec, parameters, Sources())


def function(spec: str, /, **parameters: Any) -> Any:
    """Return the test function or table that `spec` names."""
    return build("function", spec, parameters, Sources())
