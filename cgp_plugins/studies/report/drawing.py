"""The style of the report's figures, and their files."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any, NamedTuple

import matplotlib as mpl
import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath

COLOURS = [mpl.colors.to_hex(colour) for colour in mpl.colormaps["tab10"](range(10))]
# In inches: the text of a page in two columns.
PAGE_WIDTH = 7.0
FONT_SIZE = 7.5

_PIXELS_AN_INCH = 160
_STYLE: Any = {
    "text.parse_math": False,  # A $ in a name is a dollar.
    "svg.fonttype": "none",
    "svg.hashsalt": "report",
    "pdf.fonttype": 42,  # Publishers refuse matplotlib's usual Type 3.
    "font.size": FONT_SIZE,
    "axes.titlesize": FONT_SIZE + 1.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "grid.linewidth": 0.5,
    "xtick.major.size": 2,
    "ytick.major.size": 2,
    "ytick.major.pad": 2,
    "legend.frameon": False,
}


class Drawing(NamedTuple):
    svg: bytes
    pdf: bytes
    inches: float
    summary: str

    @classmethod
    def of(cls, figure: Figure, summary: str) -> "Drawing":
        """No file has a date, so that the same runs give the same bytes."""
        svg, pdf = io.BytesIO(), io.BytesIO()
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        return cls(svg.getvalue(), pdf.getvalue(), figure.get_figwidth(), summary)

    def as_html(self, caption: str) -> str:
        source = f"data:image/svg+xml;base64,{base64.b64encode(self.svg).decode()}"
        width = round(self.inches * _PIXELS_AN_INCH)
        image = f'<img alt="{escape(self.summary)}" width="{width}" src="{source}">'
        return f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"


@contextmanager
def styled() -> Iterator[None]:
    with mpl.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser has its own fonts.
        yield


def inches_of(text: str) -> float:
    """Return how wide a text is drawn."""
    width, _, _ = TextToPath().get_text_width_height_descent(text, FontProperties(), ismath=False)
    return width / 72
