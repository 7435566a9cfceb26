"""Keeping users' text as text in each output format. Pages are escaped by Jinja2."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$]")
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "varsigma sigma tau upsilon phi chi psi omega"
)
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "#$%&_{}"}
    # After the \\ that ends a row, a bare [ or * would be read as its argument.
    | {char: f"{{{char}}}" for char in "[]*"}
    | {char: f"${char}$" for char in "<>|"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"²": "$^2$", "³": "$^3$"}
    | {
        chr(code): "o" if name == "omicron" else f"$\\{name}$"
        for code, name in enumerate(_GREEK_NAMES.split(), start=0x3B1)
    }
)


def plain_text(text: str) -> str:
    """Return one line without control characters, which a terminal would obey."""
    return _CONTROL.sub(" ", text)


def csv_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def figure_text(text: str) -> str:
    """Escape the dollar signs that matplotlib would read as mathematics."""
    return plain_text(text).replace("$", r"\$")


def markdown_text(text: str) -> str:
    """Escape emphasis, links, HTML, mathematics and the column separator."""
    return _MARKDOWN.sub(r"\\\g<0>", plain_text(text))


def latex_text(text: str) -> str:
    """Escape LaTeX's special characters, and spell out lower-case Greek for pdflatex."""
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", plain_text(text).translate(_LATEX))
