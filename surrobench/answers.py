"""What the answers of `select` and `explain` share: how they write numbers, print and are saved."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
from rich.console import Console, RenderableType

from surrokit.errors import InputError
from surrokit.files import atomic_write
from surrokit.tables.table import listing


def amount(value: float, unit: str = "") -> str:
    """Three significant digits, written out while that is short."""
    if not np.isfinite(value):
        return "undefined"
    text = f"{value:,.0f}" if 99.95 <= abs(value) < 1e7 else f"{value:#.3g}" if value else "0"
    return f"{text} {unit}".rstrip()


def written(value: object) -> str:
    """An input's value: a level's name, a whole number, or six digits."""
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def said_once(lines: Mapping[str, Iterable[str]]) -> Iterator[str]:
    """Merge the lines of several responses. One that not all share names its responses."""
    owners: dict[str, list[str]] = {}
    for target, own in lines.items():
        for line in own:
            owners.setdefault(line, []).append(target)
    for line, targets in sorted(owners.items(), key=lambda item: -len(item[1])):
        yield line if len(targets) == len(lines) else f"{listing(targets)}: {line}"


def as_text(answer: RenderableType) -> str:
    """Return what a terminal would show, without its styles."""
    text = io.StringIO()
    Console(file=text, width=100, color_system=None, force_jupyter=False).print(answer)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def check_page_replaceable(path: Path, title: str, command: str) -> None:
    """Refuse a path that holds anything but an earlier page of this `title`, or an empty file."""
    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            if not (start := file.read(2_000)) or f"<title>{title}</title>".encode() in start:
                return
    raise InputError(f"{path} was not written by {command}, so it is kept: choose another name")


def save_page(path: str | os.PathLike[str], page: str) -> None:
    """Write a page, whole or not at all."""
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))
