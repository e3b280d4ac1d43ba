"""How a tableau, or several, are shown and saved."""

import os
from abc import ABC, abstractmethod
from pathlib import PurePath

from graphot.graph.grid import Grid, as_html, as_latex, as_text
from graphot.model.errors import DataError, SettingsError
from graphot.model.files import write_file

ENDINGS = {".txt": "text", ".tex": "latex", ".html": "html", ".htm": "html"}


class Printable(ABC):
    @property
    @abstractmethod
    def grids(self) -> list[Grid]:
        """The cells of each of its tables."""

    def text(self, width: int = 120) -> str:
        """As plain text. If that is wider than `width`, constraints get numbers and a key.

        >>> tableau = graphot.load("devoicing").tableau("bid", best=2)
        >>> print(tableau.text())
        |bid|
          SF    │ Ident(voi)
        ────────┼────────────
        ☞ /bit/ │     *
          /pit/ │    **!
        2 of 6 candidates; left out: 2 constraints that cannot tell these apart
        """
        return "\n\n".join(as_text(grid, width) for grid in self.grids)

    def latex(self, standalone: bool = False) -> str:
        """As a piece of LaTeX, or as a `standalone` document.

        >>> tableau = graphot.load("devoicing").tableau("bid", best=2)
        >>> "tabular" in tableau.latex()
        True
        """
        return as_latex(self.grids, standalone)

    def html(self, standalone: bool = False) -> str:
        """As a piece of HTML, or as a `standalone` page.

        >>> tableau = graphot.load("devoicing").tableau("bid", best=2)
        >>> tableau.html(standalone=True).splitlines()[0]
        '<!DOCTYPE html>'
        """
        opening = '<!DOCTYPE html>\n<meta charset="utf-8">\n<title>Tableau</title>\n'
        return (opening if standalone else "") + "".join(as_html(grid) + "\n" for grid in self.grids)

    def render(self, format: str = "text", standalone: bool = False) -> str:
        """As text, latex or html.

        >>> tableau = graphot.load("devoicing").tableau("bid", best=2)
        >>> tableau.render("latex") == tableau.latex()
        True
        """
        if format not in ENDINGS.values():
            raise SettingsError(f"A tableau is written as text, latex or html, not as '{format}'.")
        return self.text() + "\n" if format == "text" else getattr(self, format)(standalone)

    def save(self, path: str | os.PathLike[str], format: str | None = None, standalone: bool = False) -> None:
        """The name's ending chooses the format. LaTeX is a piece to `\\input`, unless it is to be `standalone`.

        >>> graphot.load("devoicing").tableau("bid").save("bid.tex")
        """
        if not (format := format or ENDINGS.get(PurePath(path).suffix.lower())):
            raise DataError(f"The name of a tableau's file must end in one of {', '.join(ENDINGS)}.")
        write_file(path, self.render(format, standalone or format == "html").encode())

    def _repr_html_(self) -> str:
        return self.html()

    def __repr__(self) -> str:
        return self.text()
