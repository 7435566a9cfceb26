"""A study, and the schema that its file or dict must meet."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path
from pprint import pformat
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, Strict, ValidationError

import testfunctions
from surrokit.errors import InputError, unknown
from surrokit.recipes.catalog import PAPER_MODELS
from surrokit.recipes.entry import Entry, entries_of

MAX_FILE_BYTES = 1_000_000
MAX_GRID = 1000
ENTRY_KEYS = ("functions", "designs", "surrogates", "delivered", "methods", "metrics")


@dataclass(frozen=True)
class Study:
    """The settings of a study. `docs/studies.md` describes each one.

    `sizes` counts rows for each input if `per_input`, and otherwise rows. Planning fills in
    `declined`, with the positions of a problem, its rows, the position of a model, and the reason.
    """

    name: str
    title: str
    seed: int = 0
    repeats: int = 10
    sizes: tuple[int, ...] = (5, 8, 10)
    claims: bool = False
    text: str = ""
    lineups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    per_input: bool = True
    noise: tuple[float, ...] = (0.0,)
    instances: int = 0
    tolerance: float = 0.001
    baseline: str = ""
    max_rows: dict[str, int] = field(default_factory=dict)
    declined: tuple[tuple[int, int, int, str], ...] = ()
    test_size: int = 2000
    timeout: float = 3600.0
    source: str = ""  # its file, as seen from the run folder
    functions: tuple[Entry, ...] = ()
    surrogates: tuple[Entry, ...] = ()
    delivered: tuple[Entry, ...] = ()
    methods: tuple[Entry, ...] = ()
    designs: tuple[Entry, ...] = (Entry("lhs", "lhs"),)
    metrics: tuple[Entry, ...] = ()

    def row_counts(self, dimension: int) -> list[int]:
        """Return the training rows at each size, for a function with this many inputs."""
        return [size * dimension if self.per_input else size for size in self.sizes]

    @property
    def remarks(self) -> list[str]:
        """Sentences on the methods that do not score as their names suggest."""
        return [
            f"{entry.label} scores by cross-validation here, not by distance: a reference cannot "
            "judge candidates that include its own kind. List those as delivered models instead."
            for entry in self.methods
            if entry.parameters.get("cross_validate")
        ]


Whole = Annotated[int, Strict()]
Number = Annotated[float, Strict(), Field(allow_inf_nan=False)]
Level = Annotated[Number, Field(ge=0)]
Entries = list[Any] | dict[str, Any]
_ENTRIES, _SOME_ENTRIES = "a list of entries", "a list of at least one entry"


class Schema(BaseModel):
    """The keys of a study. Each description completes the sentence "KEY must be ..."."""

    model_config = ConfigDict(extra="forbid")

    title: str = Field("", description="text in quotes")
    functions: Entries = Field(min_length=1, description=_SOME_ENTRIES)
    surrogates: Entries = Field(PAPER_MODELS, min_length=1, description=_SOME_ENTRIES)
    delivered: Entries = Field([], description=_ENTRIES)
    methods: Entries = Field(["loo", "moa"], description=_ENTRIES)
    designs: Entries = Field(["lhs"], min_length=1, description=_SOME_ENTRIES)
    metrics: Entries = Field([], description=_ENTRIES)
    lineups: dict[str, Annotated[list[str], Field(min_length=1)]] = Field(
        {}, description="a table of lists of labels"
    )
    sizes: tuple[Annotated[Whole, Field(ge=1)], ...] = Field(
        Study.sizes, min_length=1, description="a list of whole numbers from 1 up"
    )
    rows: tuple[Annotated[Whole, Field(ge=2)], ...] = Field(
        (), min_length=1, description="a list of whole numbers from 2 up"
    )
    max_rows: dict[str, Annotated[Whole, Field(ge=2)]] = Field(
        {}, description="a table that gives labels whole numbers from 2 up"
    )
    instances: Whole = Field(0, ge=0, le=1000, description="a whole number from 0 to 1,000")
    repeats: Whole = Field(
        Study.repeats, ge=1, le=1_000_000, description="from 1 to 1,000,000, and a whole number"
    )
    seed: Whole = Field(Study.seed, ge=0, description="a whole number from 0 up")
    noise: Level | Annotated[list[Level], Field(min_length=1)] = Field(
        0.0, description="a number of at least 0, or a list of such"
    )
    tolerance: Number = Field(Study.tolerance, gt=0, lt=1, description="between 0 and 1")
    baseline: str = Field("", description="the label of a model")
    test_size: Whole = Field(
        Study.test_size, ge=2, le=1_000_000, description="from 2 to 1,000,000, and a whole number"
    )
    timeout: Number = Field(Study.timeout, gt=0, le=1e8, description="a positive number of seconds")
    claims: bool = Field(Study.claims, strict=True, description="true or false")


def bundled_studies() -> dict[str, Path]:
    """Return the studies that ship with the package, by name."""
    return {path.stem: path for path in sorted(Path(__file__).parents[1].glob("studies/*.toml"))}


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


def read_study(
    source: Path | Mapping[str, Any], repeats: int | None = None, seed: int | None = None
) -> Study:
    """Return the study in a TOML file or a dict. `repeats` and `seed` replace its own, if given."""
    given = {"repeats": repeats, "seed": seed}
    overrides = {key: value for key, value in given.items() if value is not None}
    if isinstance(source, Mapping):
        return _study("study", pformat(dict(source), sort_dicts=False), {**source, **overrides})
    if source.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{source} is too large for a study file: the limit is 1 MB")
    try:
        text = source.read_text(encoding="utf-8-sig")
        return _study(source.stem, text, tomllib.loads(text) | overrides)
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{source} is not valid TOML: {error}") from error
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from error


def _study(name: str, text: str, given: dict[str, Any]) -> Study:
    keys = _checked(given)
    if isinstance(keys["functions"], list):
        keys["functions"] = _with_suites_spelt_out(keys["functions"])
    for kind in ENTRY_KEYS:
        keys[kind] = tuple(each for entry in entries_of(keys[kind]) for each in _grid(entry))
    if rows := keys.pop("rows"):
        if "sizes" in given:
            raise InputError("give either rows or sizes, which counts the rows for each input")
        keys |= {"sizes": rows, "per_input": False}
    levels = keys["noise"] if isinstance(keys["noise"], list) else [keys["noise"]]
    keys["noise"] = tuple(map(float, levels))
    keys["lineups"] = _lineups(keys["lineups"], tuple(e.label for e in keys["surrogates"]))
    keys["title"] = keys["title"] or name
    study = Study(name=name, text=text, **keys)
    _refuse_repeated("sizes" if study.per_input else "rows", study.sizes)
    _refuse_repeated("the levels of noise", study.noise)
    for kind, entries in [
        ("functions", study.functions),
        ("surrogates and delivered", study.surrogates + study.delivered),
        ("methods", study.methods),
        ("designs", study.designs),
        ("metrics", study.metrics),
    ]:
        _refuse_repeated(f"the labels of {kind}", (entry.label for entry in entries))
    models = [entry.label for entry in study.surrogates + study.delivered]
    for key, labels in [("baseline", [study.baseline]), ("max_rows", study.max_rows)]:
        for label in set(labels) - {*models, ""}:
            raise unknown(f"model in {key}", label, models)
    if any(entry.label == "all" for entry in study.functions):
        raise InputError("a function cannot be labelled 'all': that marks the pooled rows")
    if any(entry.label.startswith("(") for entry in study.methods):
        raise InputError("a method's label cannot start with '(': that marks the baselines")
    return study


def _checked(given: dict[str, Any]) -> dict[str, Any]:
    try:
        return dict(Schema.model_validate(given))
    except ValidationError as error:
        key = min(
            (str(each["loc"][0]) for each in error.errors()), key=Schema.model_fields.__contains__
        )
        if key not in Schema.model_fields:
            raise unknown("key", key, Schema.model_fields) from None
        found = f"not {given[key]!r}" if key in given else "and is missing"
        raise InputError(f"{key} must be {Schema.model_fields[key].description}, {found}") from None


def _grid(entry: Entry) -> list[Entry]:
    """Return an entry for each combination of the values in its `grid`, if it has one."""
    fixed = dict(entry.parameters)
    if not isinstance(grid := fixed.pop("grid", None), dict):
        return [entry]
    if not all(isinstance(values, list | tuple) and values for values in [*grid.values(), [*grid]]):
        raise InputError(f"the grid of {entry.label!r} must give each parameter a list of values")
    if prod(map(len, grid.values())) > MAX_GRID:
        raise InputError(f"the grid of {entry.label!r} has more than {MAX_GRID:,} combinations")
    entries = []
    for values in product(*grid.values()):
        varied = dict(zip(grid, values, strict=True))
        label = " ".join([entry.label, *(f"{name}={value}" for name, value in varied.items())])
        entries.append(Entry(" ".join(label.split()), entry.use, fixed | varied))
    return entries


def _with_suites_spelt_out(items: list[Any]) -> list[Any]:
    """Replace each suite by those of its functions that are not listed otherwise."""
    listed = [item for item in items if isinstance(item, str)]
    spelt: list[Any] = []
    for item in items:
        if isinstance(item, str) and item in testfunctions.SUITES:
            spelt += [name for name in testfunctions.SUITES[item] if name not in listed + spelt]
        else:
            spelt.append(item)
    return spelt


def _lineups(given: dict[str, list[str]], labels: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    for name, members in given.items():
        for member in members:
            if member not in labels:
                raise unknown(f"member of lineup {name!r}", member, labels)
        _refuse_repeated(f"the members of lineup {name!r}", members)
    return {name: tuple(members) for name, members in given.items()} or {"all": labels}


def _refuse_repeated(subject: str, values: Iterable[Any]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise InputError(f"{subject} must differ, but {value!r} appears {count} times")
