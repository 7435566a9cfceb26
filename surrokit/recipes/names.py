"""From names to surrogates, methods, functions, designs and metrics, importing only those.

A name is built in, an entry point, `file.py:Name` or `package.module:Name`. What it points to may
be a class, a factory or an instance. Parameters go to the class or factory, or to `set_params`.
A design or a metric is a plain callable, to which the parameters are bound as keywords.
"""

import copy
import inspect
from collections.abc import Mapping
from functools import partial
from importlib.metadata import entry_points
from typing import Any, Literal

import testfunctions
from surrokit.errors import InputError, unknown
from surrokit.guard import FAILURES, reason, silenced
from surrokit.recipes import catalog
from surrokit.recipes.plug_ins import Sources

Kind = Literal["surrogate", "method", "function", "design", "metric"]

_BUILT_IN = {"surrogate": catalog.SURROGATES, "method": catalog.METHODS}
# An object with any of these attributes is ready for use; anything else is called to make one.
_MARKS = {
    "surrogate": ("predict", "predict_values"),
    "method": ("compare", "split"),
    "function": ("bounds", "X"),
}


def installed(kind: Kind) -> dict[str, str]:
    """Return the import path of each plug-in that an installed package announces."""
    points = entry_points(group=f"surrobench.{kind}s")
    return {point.name: f"{point.module}:{point.attr}" for point in points}


def build(kind: Kind, spec: Any, parameters: Mapping[str, Any], sources: Sources) -> Any:
    """Return what `spec` names or is, or raise `InputError`. `sources` notes the code used."""
    from surrokit.recipes.adapters import ADAPTERS

    try:
        with silenced():
            made = _make(kind, spec, dict(parameters), sources)
            return ADAPTERS[kind](made) if kind in ADAPTERS else made
    except InputError as error:
        if repr(spec) in str(error):
            raise
        raise InputError(f"{kind} {spec!r}: {error}") from error
    except FAILURES as error:
        raise InputError(f"cannot load {kind} {spec!r}: {reason(error)}") from error


def _make(kind: Kind, spec: Any, parameters: dict[str, Any], sources: Sources) -> Any:
    if not isinstance(spec, str):
        return instantiate(kind, spec, parameters)
    if built_in := _BUILT_IN.get(kind, {}).get(spec):
        parameters = _with_members(built_in.parameters | parameters, sources)
        return instantiate(kind, sources.resolve(built_in.path), parameters)
    if kind == "function" and spec in testfunctions.names():
        return instantiate(kind, sources.resolve("testfunctions:get")(spec), parameters)
    if kind == "function" and spec.startswith("uqtestfuns:"):
        return _from_uqtestfuns(spec.removeprefix("uqtestfuns:"), parameters, sources)
    if kind == "surrogate" and spec.startswith("rival:"):
        return instantiate(kind, _rival(spec, sources), parameters)
    if kind == "surrogate" and spec.startswith("smt:"):
        model = sources.resolve(spec.replace("smt", "smt.surrogate_models", 1))
        return instantiate(kind, model, parameters)
    plugins = installed(kind) if ":" not in spec else {}
    if kind == "surrogate" and spec.startswith("log-") and spec not in plugins:
        inner = build(kind, spec.removeprefix("log-"), parameters, sources)
        return sources.resolve("surrogates:LogResponse")(inner)
    if ":" in spec or spec in plugins:
        return instantiate(kind, sources.resolve(plugins.get(spec, spec)), parameters)
    if spec.endswith(".py"):
        raise InputError(f"say which {kind} of {spec!r} to use, as in {spec}:Name")
    if "." in spec and spec.replace(".", "").isidentifier():
        raise InputError(f"a colon comes before the name, as in {':'.join(spec.rsplit('.', 1))}")
    suites = testfunctions.SUITES if kind == "function" else {}
    if spec in suites:
        raise InputError("a suite is named alone, with no label or parameters")
    own = testfunctions.names() if kind == "function" else _BUILT_IN.get(kind, {})
    raise unknown(kind, spec, [*own, *suites, *plugins])


def _from_uqtestfuns(name: str, parameters: dict[str, Any], sources: Sources) -> Any:
    known = sources.resolve("testfunctions.uq:names")()
    if name not in known:
        raise unknown("name", name, known)
    sources.packages.add("uqtestfuns")
    return sources.resolve("testfunctions.uq:get")(name, **parameters)


def _rival(spec: str, sources: Sources) -> Any:
    if spec not in catalog.RIVALS:
        raise unknown("surrogate", spec, catalog.RIVALS)
    try:
        return sources.resolve(catalog.RIVALS[spec].path, catalog.RIVALS_PACKAGE)
    except ModuleNotFoundError as error:
        raise InputError(
            f"it needs {error.name}, from the 'rivals' extra: pip install 'surrobench[rivals]'"
        ) from error


def _with_members(parameters: dict[str, Any], sources: Sources) -> dict[str, Any]:
    """Build the models and methods that a built-in's parameters name."""

    def member(kind: Kind, value: Any) -> Any:
        if isinstance(value, dict) and "use" in value:
            settings = dict(value)
            return build(kind, settings.pop("use"), settings, sources)
        return build(kind, value, {}, sources) if isinstance(value, str) else value

    built = dict(parameters)
    if "estimators" in parameters:
        names = parameters["estimators"]
        if not isinstance(names, list | tuple):
            raise InputError("estimators must be a list")
        built["estimators"] = [member("surrogate", name) for name in names]
        if isinstance(favourite := parameters.get("favourite"), str):
            if favourite not in names:
                raise unknown("favourite", favourite, map(str, names))
            built["favourite"] = names.index(favourite)
    if "method" in parameters:
        built["method"] = member("method", parameters["method"])
    if "reference" in parameters:
        built["reference"] = member("surrogate", parameters["reference"])
    return built


def instantiate(kind: Kind, target: Any, parameters: dict[str, Any]) -> Any:
    """Apply `parameters` to a class, factory or instance, refusing any that it does not take."""
    if kind not in _MARKS:
        return _bound(kind, target, parameters)
    ready = not inspect.isclass(target) and any(hasattr(target, mark) for mark in _MARKS[kind])
    if ready or not callable(target):
        if not parameters:
            return target
        _check_parameters(parameters, target.get_params() if hasattr(target, "get_params") else {})
        return copy.deepcopy(target).set_params(**parameters)
    accepted = inspect.signature(target).parameters.values()
    if not any(each.kind is each.VAR_KEYWORD for each in accepted):
        _check_parameters(parameters, {each.name: each.default for each in accepted})
    elif hasattr(target, "predict_values"):
        _check_parameters(parameters, dict.fromkeys(target().options._declared_entries))
    try:
        inspect.signature(target).bind(**parameters)
    except TypeError as error:
        unbounded = kind == "function" and not parameters
        hint = "; if this is the function itself, give it `bounds`" if unbounded else ""
        raise InputError(f"{error}{hint}") from error
    return target(**parameters)


def _bound(kind: Kind, target: Any, parameters: dict[str, Any]) -> Any:
    if not callable(target) or inspect.isclass(target):
        raise InputError(f"a {kind} must be a function, or an object that can be called")
    if not parameters:
        return target
    accepted = inspect.signature(target).parameters.values()
    if not any(each.kind is each.VAR_KEYWORD for each in accepted):
        _check_parameters(parameters, {each.name: each.default for each in accepted})
    return partial(target, **parameters)


def _check_parameters(parameters: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    for name, value in parameters.items():
        if not defaults:
            raise InputError(f"it takes no parameters, but was given {name!r}")
        if name not in defaults:
            raise unknown("parameter", name, [*defaults, "label"])
        # Python would take "no" for true, and true for 1, without a word.
        if isinstance(defaults[name], bool) and not isinstance(value, bool):
            raise InputError(f"{name} must be true or false, not {value!r}")
        if type(defaults[name]) in (int, float) and isinstance(value, bool):
            raise InputError(f"{name} must be a number, not {str(value).lower()}")
