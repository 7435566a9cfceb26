import itertools
import json
import shutil
from pathlib import Path

import pytest

import benchmarks

SMALL = {
    "functions": ["branin"],
    "surrogates": ["prs", "rbf-tps"],
    "methods": ["loo"],
    "sizes": [5],
    "repeats": 2,
    "test_size": 50,
}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value)


@pytest.fixture
def study_file(tmp_path):
    """Writes a small study, with some keys changed, beside a copy of awkward.py."""
    shutil.copy(Path(__file__).with_name("awkward.py"), tmp_path)

    def write(**keys):
        path, merged = tmp_path / "study.toml", (SMALL | keys).items()
        path.write_text("".join(f"{key} = {toml(v)}\n" for key, v in merged if v is not None))
        return path

    return write


@pytest.fixture
def run(study_file, tmp_path):
    """Runs such a study in this process, in a new folder unless `out` names one."""
    numbers = itertools.count()

    def start(out=None, **keys):
        folder = tmp_path / (out or f"out{next(numbers)}")
        return benchmarks.run_study(study_file(**keys), folder, in_process=True, report=False)

    return start


@pytest.fixture
def computed(monkeypatch):
    """Collects the rows that are added to any store."""
    from benchmarks.engine.rows import Rows
    from benchmarks.engine.store import Store

    rows, add = Rows(), Store.add
    monkeypatch.setattr(Store, "add", lambda store, new: (rows.extend(new), add(store, new)))
    return rows
