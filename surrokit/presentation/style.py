"""The one plotting style. Figures are made without pyplot, so they need no display."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, fontManager, get_font
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from PIL import Image

from surrokit.presentation.page import PngWithText
from surrokit.progress import note

INK = "#1f2933"
MUTED = "#66727f"
GRID = "#e4e7eb"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
WIDTH = 7.0  # inches: a page's text width

# matplotlib's own font lacks Chinese, Japanese and Korean. These come with Windows, macOS or Linux.
_WIDE_FONTS = (
    *("Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"),
    *("Noto Sans CJK JP", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei"),
)
_FONTS = ("DejaVu Sans", *(name for name in _WIDE_FONTS if name in fontManager.get_font_names()))

_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9.5,
    "figure.labelsize": 9,
    "font.family": [*_FONTS, "sans-serif"],
    "font.size": 9,
    "grid.color": GRID,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "surrobench",  # equal figures give equal bytes
    "text.color": INK,
    "xtick.color": MUTED,
    "xtick.labelcolor": INK,
    "xtick.labelsize": 8,
    "ytick.color": MUTED,
    "ytick.labelcolor": INK,
    "ytick.labelsize": 8,
}


@contextmanager
def styled() -> Iterator[None]:
    """Apply the style within a block or, as `@styled()`, within a function that draws."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # It warns of each character at each draw. `to_png` and `to_pdf` deal with those.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """Return an empty figure, sized in inches. Call it under `styled`."""
    return Figure(figsize=(width, height), layout="constrained")


@styled()
def to_png(figure: Figure) -> bytes:
    """Render a figure with a palette of 256 colours, a third the size of a full-colour PNG.

    If it has characters that the fonts here lack, an SVG goes with it, for a page to show instead.
    """
    figure.set_dpi(180)
    canvas, png = FigureCanvasAgg(figure), io.BytesIO()
    canvas.draw()  # `savefig` would draw twice, once for the layout
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba().tobytes())
    image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(png, "png")
    if not _undrawable(figure):
        return png.getvalue()
    both, svg = PngWithText(png.getvalue()), io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    both.svg = svg.getvalue()
    return both


@styled()
def to_pdf(figure: Figure) -> bytes:
    """Render a figure as an undated PDF, so that equal figures give equal bytes."""
    if characters := _undrawable(figure):
        note(f"No font here has {characters[:10]}: a figure's PNG and PDF files show boxes instead")
    buffer = io.BytesIO()
    figure.savefig(buffer, format="pdf", metadata={"CreationDate": None})
    return buffer.getvalue()


def _undrawable(figure: Figure) -> str:
    """The characters of a figure that none of its fonts has."""
    fonts = [get_font(findfont(name)) for name in _FONTS]
    characters = dict.fromkeys("".join(text.get_text() for text in figure.findobj(Text)))
    unusual = (each for each in characters if not each.isascii())
    return "".join(c for c in unusual if not any(font.get_char_index(ord(c)) for font in fonts))
