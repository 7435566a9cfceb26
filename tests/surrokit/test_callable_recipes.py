import pickle
from importlib.metadata import EntryPoint

import pytest

from surrokit.errors import InputError
from surrokit.recipes import names
from surrokit.recipes.entry import Entry
from surrokit.recipes.plug_ins import Sources
from surrokit.recipes.recipe import Recipe

pytestmark = pytest.mark.parametrize("kind", ["design", "metric"])


def scaled(value, factor=2):
    return value * factor


def test_a_files_function_gets_its_parameters_in_any_process(kind, tmp_path):
    (tmp_path / "mine.py").write_text("def scaled(value, factor=2):\n    return value * factor\n")
    recipe = Recipe(kind, Entry.of({"use": "mine.py:scaled", "factor": 5}), Sources(tmp_path))
    assert pickle.loads(pickle.dumps(recipe)).seeded(0)(3) == 15


def test_a_live_function_is_itself(kind):
    assert Recipe(kind, Entry.of(scaled)).prototype() is scaled


def test_modules_and_entry_points_are_found(kind, monkeypatch):
    points = {f"surrobench.{kind}s": [EntryPoint("mine", "statistics:mean", "")]}
    monkeypatch.setattr(names, "entry_points", lambda group: points[group])
    for name in ("mine", "statistics:mean"):
        assert Recipe(kind, Entry.of(name)).prototype()([1, 3]) == 2


@pytest.mark.parametrize(
    ("entry", "message"),
    [({"use": scaled, "factr": 1}, "factor"), ("math:pi", "must be a function"), ("nil", "nil")],
)
def test_a_bad_entry_is_refused(kind, entry, message):
    with pytest.raises(InputError, match=message):
        Recipe(kind, Entry.of(entry))
