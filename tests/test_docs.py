"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from surrobench.cli import main

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests/fixtures/manual-0.1.0.md"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def table_commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return [line for line in lines if re.match(r"surrobench \w+ weld\.(csv|model) ", line)]


@pytest.fixture
def examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page):
    exec(compile("\n".join(blocks(page, "python")), str(page), "exec"), {"__name__": "example"})


@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize("name", ["README.md", "docs/explain.md", "docs/suggest.md"])
def test_the_path_from_table_to_prediction_runs(name):
    commands = table_commands(ROOT / name)
    assert len(commands) >= 2
    for command in commands:
        words = shlex.split(command.split(" > ")[0], comments=True)
        done = subprocess.run([sys.executable, "-m", *words], capture_output=True, check=True)
        assert done.stdout


@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize("number", range(len(blocks(RELEASED, "python"))))
def test_the_released_python_still_runs(number):
    exec(blocks(RELEASED, "python")[number], {"__name__": "example"})


@pytest.mark.usefixtures("examples")
def test_the_released_commands_still_run():
    for command in "".join(blocks(RELEASED, "sh")).splitlines():
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(command)[1:])
        assert stop.value.code == 0, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
