"""A study and its file, which is refused if anything in it is misspelt or of the wrong type."""

import math
import tomllib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import testfunctions
from benchmarks.catalog import PAPER_MODELS
from benchmarks.errors import InputError, unknown

MAX_FILE_BYTES = 1_000_000
MAX_REPEATS = 1_000_000
MAX_TEST_SIZE = 1_000_000


@dataclass(frozen=True)
class Entry:
    """A function, surrogate or method of a study: what to use, and the label it goes by."""

    label: str
    use: str
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    """The settings of a study. `docs/studies.md` describes each one."""

    name: str
    title: str
    seed: int = 0
    repeats: int = 10
    sizes: tuple[int, ...] = (5, 8, 10)
    claims: bool = False
    text: str = ""
    lineups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    noise: float = 0.0
    test_size: int = 2000
    functions: tuple[Entry, ...] = ()
    surrogates: tuple[Entry, ...] = ()
    delivered: tuple[Entry, ...] = ()
    methods: tuple[Entry, ...] = ()

    @property
    def remarks(self) -> list[str]:
        """Sentences on the methods that do not score as their names suggest."""
        return [
            f"{entry.label} scores by cross-validation here, not by distance: a reference cannot "
            "judge candidates that include its own kind. List those as delivered models instead."
            for entry in self.methods
            if entry.use == "reference" and entry.parameters.get("cross_validate")
        ]


_DEFAULTS: dict[str, Any] = {
    "title": "",
    "functions": [],
    "surrogates": PAPER_MODELS,
    "delivered": [],
    "methods": ["loo", "moa"],
    "lineups": {},
    "sizes": list(Study.sizes),
    "repeats": Study.repeats,
    "seed": Study.seed,
    "noise": Study.noise,
    "test_size": Study.test_size,
    "claims": Study.claims,
}
_TYPE_NAMES = {
    str: "text in quotes",
    list: "a list",
    dict: "a table",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
}


def bundled_studies() -> dict[str, Path]:
    """Return the studies that ship with the package, by name."""
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("studies/*.toml"))}


def find_study(name: str | Path) -> Path:
    """Return the file of that path, or else the bundled study of that name."""
    path, bundled = Path(name), bundled_studies()
    if path.is_file():
        return path
    if str(name) in bundled:
        return bundled[str(name)]
    if path.suffix or path.parent != Path():
        raise InputError(f"there is no study file {path}")
    raise unknown("study", str(name), [*bundled, *map(str, Path().glob("*.toml"))])


def read_study(path: Path, repeats: int | None = None, seed: int | None = None) -> Study:
    """Return the study in a TOML file. `repeats` and `seed`, if given, replace the file's."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is too large for a study file: the limit is 1 MB")
    given = {"repeats": repeats, "seed": seed}
    overrides = {key: value for key, value in given.items() if value is not None}
    try:
        text = path.read_text(encoding="utf-8-sig")
        return _study(path.stem, text, tomllib.loads(text) | overrides)
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error


def _study(name: str, text: str, given: dict[str, Any]) -> Study:
    for key, value in given.items():
        if key not in _DEFAULTS:
            raise unknown("key", key, _DEFAULTS)
        _typed(key, value, type(_DEFAULTS[key]))
    keys = _DEFAULTS | given
    for key in ("functions", "surrogates", "methods", "sizes"):
        if not keys[key]:
            raise InputError(f"{key} must list at least one")
    functions = _entries("functions", _with_suites_spelt_out(keys["functions"]))
    surrogates = _entries("surrogates", keys["surrogates"])
    delivered = _entries("delivered", keys["delivered"])
    methods = _entries("methods", keys["methods"])
    sizes = tuple(_within("a size", _typed("a size", size, int), 1) for size in keys["sizes"])
    _refuse_repeated("sizes", sizes)
    for kind, entries in [
        ("functions", functions),
        ("surrogates and delivered", surrogates + delivered),
        ("methods", methods),
    ]:
        _refuse_repeated(f"the labels of {kind}", (entry.label for entry in entries))
    if any(entry.label == "all" for entry in functions):
        raise InputError("a function cannot be labelled 'all': that marks the pooled rows")
    if any(entry.label.startswith("(") for entry in methods):
        raise InputError("a method's label cannot start with '(': that marks the baselines")
    return Study(
        name=name,
        title=keys["title"] or name,
        seed=_within("seed", keys["seed"], 0),
        repeats=_within("repeats", keys["repeats"], 1, MAX_REPEATS),
        sizes=sizes,
        claims=keys["claims"],
        text=text,
        lineups=_lineups(keys["lineups"], tuple(entry.label for entry in surrogates)),
        noise=float(_within("noise", keys["noise"], 0)),
        test_size=_within("test_size", keys["test_size"], 2, MAX_TEST_SIZE),
        functions=functions,
        surrogates=surrogates,
        delivered=delivered,
        methods=methods,
    )


def _with_suites_spelt_out(items: list[Any]) -> list[Any]:
    """Replace each suite by those of its functions that are not listed otherwise."""
    spelt: list[Any] = []
    for item in items:
        if isinstance(item, str) and item in testfunctions.SUITES:
            spelt += [name for name in testfunctions.SUITES[item] if name not in spelt + items]
        else:
            spelt.append(item)
    return spelt


def _entries(key: str, items: list[Any]) -> tuple[Entry, ...]:
    return tuple(_entry(key, {"use": item} if isinstance(item, str) else item) for item in items)


def _entry(key: str, item: Any) -> Entry:
    if not isinstance(item, dict) or "use" not in item:
        raise InputError(f'each of {key} must be a name or a table {{use = "name"}}, not {item!r}')
    parameters = dict(item)
    use = _typed("use", parameters.pop("use"), str)
    usual = Path(str(parameters["path"])).stem if use == "table" and "path" in parameters else use
    label = _typed("label", parameters.pop("label", usual), str)
    if not (label.strip() and label.isprintable()):
        raise InputError(f"a label must be one line of text, not {label!r}")
    return Entry(label, use, parameters)


def _lineups(given: dict[str, Any], labels: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    for name, members in given.items():
        if not _typed(f"lineup {name!r}", members, list):
            raise InputError(f"lineup {name!r} is empty")
        for member in members:
            if member not in labels:
                raise unknown(f"member of lineup {name!r}", str(member), labels)
        _refuse_repeated(f"the members of lineup {name!r}", members)
    return {name: tuple(members) for name, members in given.items()} or {"all": labels}


def _typed(subject: str, value: Any, expected: type) -> Any:
    if type(value) is not expected and (expected, type(value)) != (float, int):
        raise InputError(f"{subject} must be {_TYPE_NAMES[expected]}, not {value!r}")
    return value


def _within(subject: str, value: Any, lowest: int, highest: float = math.inf) -> Any:
    if not lowest <= value <= highest or value == math.inf:
        limits = f"from {lowest} to {highest:,}" if highest < math.inf else f"at least {lowest}"
        raise InputError(f"{subject} must be {limits}, not {value}")
    return value


def _refuse_repeated(subject: str, values: Iterable[Any]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise InputError(f"{subject} must differ, but {value!r} appears {count} times")
