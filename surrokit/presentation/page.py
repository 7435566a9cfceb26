"""The one page shell: a single HTML file that loads nothing and runs no script."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import jinja2

from surrokit.presentation.table import TextTable

Tone = Literal["good", "bad", "neutral"]


class PngWithText(bytes):
    """A PNG that lacks some characters, and its `svg`, whose text the reader's browser draws."""

    svg: bytes


@dataclass(frozen=True)
class Picture:
    """A figure, as rendered by `style.to_png`."""

    title: str
    png: bytes
    note: str = ""

    @property
    def source(self) -> str:
        """The image as a data address."""
        kind, data = (
            ("svg+xml", self.png.svg) if isinstance(self.png, PngWithText) else ("png", self.png)
        )
        return f"data:image/{kind};base64,{b64encode(data).decode()}"


@dataclass(frozen=True)
class Finding:
    """A statement with a coloured badge and the evidence for it."""

    badge: str
    tone: Tone
    text: str
    evidence: Sequence[str] = ()


@dataclass(frozen=True)
class Listing:
    """Text shown as it is, such as a study file or a command."""

    text: str


Block = str | TextTable | Picture | Finding | Listing


@dataclass(frozen=True)
class Section:
    """A heading and what follows it. A plain string is a paragraph."""

    heading: str
    blocks: Sequence[Block]


def render_page(
    title: str, answer: Sequence[str], sections: Sequence[Section], subtitle: str = ""
) -> str:
    """Return a page that opens with the paragraphs of `answer`. All text is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        answer=answer,
        sections=[section for section in sections if section.blocks],
    )
