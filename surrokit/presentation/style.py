"""The one plotting style. Figures are made without pyplot, so they need no display."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

INK = "#1f2933"
MUTED = "#66727f"
GRID = "#e4e7eb"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
WIDTH = 7.0  # inches: a page's text width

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
    "font.size": 9,
    "grid.color": GRID,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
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
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """Return an empty figure, sized in inches. Call it under `styled`."""
    return Figure(figsize=(width, height), layout="constrained")


@styled()
def to_png(figure: Figure) -> bytes:
    """Render a figure with a palette of 256 colours, a third the size of a full-colour PNG."""
    figure.set_dpi(180)
    canvas, png = FigureCanvasAgg(figure), io.BytesIO()
    canvas.draw()  # `savefig` would draw twice, once for the layout
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba().tobytes())
    image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(png, "png")
    return png.getvalue()


@styled()
def to_pdf(figure: Figure) -> bytes:
    """Render a figure as an undated PDF, so that equal figures give equal bytes."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="pdf", metadata={"CreationDate": None})
    return buffer.getvalue()
