"""A picture that saves itself and shows itself in a notebook, whether Graphviz or matplotlib draws it.

Start a graph with `digraph` and pass every text through `label` or `markup`; or draw a plot inside `with plot(...)`.
"""

from __future__ import annotations

import html
import io
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphot.model.errors import DataError, GraphotError
from graphot.model.files import write_file
from graphot.model.text import FONT, printable

if TYPE_CHECKING:
    import graphviz

PICTURE_FORMATS = ("svg", "pdf", "png")
DPI = 150
MOST_PIXELS = 10_000

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY)
GREY, PALE, SHADE = "#666666", "#CCCCCC", "#F3F3F3"

NO_GRAPHVIZ = (
    "This picture needs the program Graphviz, which was not found. Install it with 'conda install graphviz', "
    "'brew install graphviz', 'sudo apt install graphviz' or 'winget install graphviz'. "
    "Without it, you can still save the picture's source as a .dot file."
)

_STYLE: Any = {
    "font.family": FONT,
    "font.size": 9,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "graphot",
}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def label(text: str) -> str:
    """Text as a Graphviz label that shows exactly that text."""
    import graphviz

    return graphviz.nohtml(printable(text).replace("\\", "\\\\").replace("&", "&amp;").replace("\n", "\\n"))


def markup(text: str) -> str:
    """Text for use inside one of Graphviz's HTML-like labels, whose parser trips over empty text and a lone ]."""
    return html.escape(printable(text) or " ").replace("\\", "\\\\").replace("]", "&#93;").replace("\n", "<br/>")


def broken(form: str, width: int = 30) -> list[str]:
    """A long form in lines, which end after a comma or a boundary."""
    lines = [""]
    for piece in re.split(r"(?<=, )|(?<=[+#])", form):
        if lines[-1] and len(lines[-1] + piece) > width:
            lines.append("")
        lines[-1] += piece
    return lines


def digraph(**attributes: str) -> graphviz.Digraph:
    """An empty graph in the house style. Name its nodes by number: Graphviz reads a colon in a name as a port."""
    import graphviz

    font = {"fontname": FONT, "fontsize": "11"}
    return graphviz.Digraph(
        "graphot",
        graph_attr=font | {"pad": "0.1"} | attributes,
        node_attr=font | {"shape": "box", "style": "rounded", "height": "0.3", "margin": "0.1,0.05"},
        edge_attr=font | {"fontsize": "9", "arrowsize": "0.6"},
    )


@contextmanager
def plot(width: float = 6.0, height: float = 3.6) -> Iterator[Any]:
    """A matplotlib figure of this size in inches. Text that is added inside the block is never read as TeX."""
    import matplotlib
    import matplotlib.figure

    with matplotlib.rc_context(_STYLE):
        yield matplotlib.figure.Figure(figsize=(width, height), layout="constrained")


@contextmanager
def canvas(width: float, height: float) -> Iterator[Any]:
    """Bare axes that measure in inches from the top left corner."""
    with plot(width, height) as figure:
        figure.set_layout_engine("none")
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        yield axes


@lru_cache(4096)
def extent(text: str, size: float) -> tuple[float, float]:
    """The width and height in inches of a text of this many points."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font, lines = FontProperties(family=FONT, size=size), text.split("\n") if text else []
    widths = [text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines if line]
    return max(widths, default=0) / 72, len(lines) * size * 1.25 / 72


class Figure:
    """`drawing` is a `graphviz.Digraph` or a `matplotlib.figure.Figure`, which you may change before saving."""

    def __init__(self, drawing: Any) -> None:
        self.drawing = drawing

    @property
    def formats(self) -> tuple[str, ...]:
        """The endings that its file may have."""
        return PICTURE_FORMATS if hasattr(self.drawing, "savefig") else (*PICTURE_FORMATS, "dot")

    def render(self, format: str = "svg") -> bytes:
        """The content of a file in one of its `formats`.

        >>> figure = graphot.load("devoicing").draw_transducer("SF")
        >>> figure.render("dot").split()[0]
        b'digraph'
        """
        if format not in self.formats:
            raise DataError(f"The name of this picture's file must end in one of .{', .'.join(self.formats)}.")
        return self._graph(format) if "dot" in self.formats else self._plot(format)

    def save(self, path: str | os.PathLike[str]) -> None:
        """The name's ending chooses SVG, PDF or PNG; or, for a graph, Graphviz source (.dot).

        >>> graphot.load("bon").learn().draw_curves().save("curves.png")
        """
        write_file(path, self.render(Path(path).suffix.lower().lstrip(".")))

    def _plot(self, format: str) -> bytes:
        import matplotlib

        out, dpi = io.BytesIO(), min(DPI, MOST_PIXELS / max(self.drawing.get_size_inches()))
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "constrained_layout not applied")
            self.drawing.savefig(out, format=format, dpi=dpi, bbox_inches="tight", metadata=_UNDATED[format])
        return out.getvalue()

    def _graph(self, format: str) -> bytes:
        import graphviz

        graph = self.drawing.copy()
        if format == "dot":
            return graph.source.encode()
        if format == "png":
            graph.graph_attr.setdefault("dpi", str(DPI))
        try:
            picture = graph.pipe(format=format, quiet=True)
        except graphviz.ExecutableNotFound:
            raise GraphotError(NO_GRAPHVIZ) from None
        except graphviz.CalledProcessError as error:
            raise GraphotError(f"Graphviz could not draw this: {error.stderr.decode(errors='replace')}") from None
        # An SVG file names its font, and the reader's machine may lack it.
        font = f'font-family="{FONT}"'.encode()
        return picture.replace(font, font[:-1] + b', Verdana, sans-serif"') if format == "svg" else picture

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        try:
            return {"image/svg+xml": self.render("svg").decode()}
        except GraphotError as error:
            return {"text/plain": str(error)}

    def __repr__(self) -> str:
        return f"<Figure: save it as .{', .'.join(self.formats)}>"
