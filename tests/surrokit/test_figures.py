import pickle
import re
from base64 import b64decode
from xml.etree import ElementTree

from surrokit.presentation import style
from surrokit.presentation.page import Picture, Section, render_page


@style.styled()
def labelled(label):
    figure = style.new_figure(1.5, 2)
    figure.subplots().set_xlabel(label)
    return figure


def shown(png):
    page = render_page("Title", [], [Section("Figures", [Picture("Figure", png)])])
    kind, data = re.search(r'src="data:image/(.*?);base64,(.*?)"', page).groups()
    return kind, b64decode(data)


def test_text_that_no_font_here_has_is_left_to_the_browser(monkeypatch, capsys):
    monkeypatch.setattr(style, "_FONTS", ("DejaVu Sans",))
    figure = labelled("应力 <b>")
    png = pickle.loads(pickle.dumps(style.to_png(figure)))  # as from a worker
    kind, svg = shown(png)
    assert png.startswith(b"\x89PNG")
    assert kind == "svg+xml"
    assert "应力 <b>" in ElementTree.fromstring(svg).itertext()
    style.to_pdf(figure)
    assert "No font here has 应力" in capsys.readouterr().err


def test_other_figures_are_shown_as_png():
    png = style.to_png(labelled("gap (µm), Сила"))
    assert shown(png) == ("png", png)
