"""Checking, before any work, that the files asked for can be written and harm nothing."""

from pathlib import Path
from tempfile import TemporaryFile

from benchmarks.errors import InputError
from surrobench.modelfile import check_replaceable
from surrobench.selection.plan import Plan
from surrogates import is_storable

PAGE_NAME = "report.html"


def prepare_page(folder: Path) -> Path:
    """Make the folder and return the page's path in it. Only an earlier page may be replaced."""
    page = folder / PAGE_NAME
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out needs a folder, and {folder} is a file")
    check_page_replaceable(page)
    folder.mkdir(parents=True, exist_ok=True)
    _check_writable(page)
    return page


def check_storable(plans: list[Plan]) -> None:
    """Refuse candidates that a model file could not hold if they won."""
    for plan in plans:
        for name, model in plan.candidates.items():
            if not is_storable(model):
                raise InputError(f"{name} cannot be saved: leave out --save or that candidate")


def check_model_path(path: Path, page: Path | None) -> None:
    """Refuse a path that cannot be written, or that holds anything but an earlier model."""
    if page and page.resolve() == path.resolve():
        raise InputError(f"--save and --out would both write {path}")
    check_replaceable(path)
    _check_writable(path)


def check_page_replaceable(path: Path) -> None:
    """Refuse a path that holds anything but an earlier page, or an empty file."""
    from surrobench.selection.page import TITLE

    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            if not (start := file.read(2_000)) or f"<title>{TITLE}</title>".encode() in start:
                return
    raise InputError(f"{path} was not written by select, so it is kept: choose another name")


def _check_writable(path: Path) -> None:
    try:
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
