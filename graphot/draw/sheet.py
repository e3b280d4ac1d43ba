"""A sheet on which one trellis is drawn once or several times, with a key below."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from graphot.draw.figure import GREY, SHADE, Figure, broken, canvas, extent
from graphot.draw.layout import Layout, lay_out
from graphot.engine.ranking import Ranking
from graphot.graph.trellis import Link, Node, form_of, links_in
from graphot.model.text import printable

FORM, MARK, LINE = 9, 7, 0.17
CENTRED: Any = {"ha": "center", "va": "center"}


class Look(NamedTuple):
    """Looks sort by `prominence`. `meaning` puts a look in the key."""

    prominence: int
    colour: str
    ink: str = "black"
    width: float = 0.6
    dashed: bool = False
    meaning: str = ""

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.colour, "lw": self.width, "ls": (0, (3, 1.5)) if self.dashed else "-"}


PLAIN = Look(2, GREY)


class Panel(NamedTuple):
    """Edges without a look are plain, and a form looks like the most prominent of its edges."""

    looks: Mapping[Link, Look]
    fingers: Collection[Node] = ()
    caption: str = ""


class Sheet:
    """Where their names would crowd the edges, constraints get numbers in ranking order."""

    def __init__(self, trellis: nx.DiGraph, ranking: Ranking | None, more: Iterable[Link] = (), key: bool = False):
        self.trellis, self.links = trellis, list(dict.fromkeys([*links_in(trellis), *more]))
        self.levels = list(dict.fromkeys([*trellis.graph.get("levels", ()), *(level for level, _ in trellis)]))
        self.marks = {node: marks or {} for node, marks in trellis.nodes(data="violations")}
        places = [*map(dict, (link.marks for link in self.links)), *self.marks.values()]
        names = sorted({name for marks in places for name in marks})
        ranked = [name for tier in ranking.pools(names) for name in tier] if ranking else []
        self.unranked = set(names).difference(ranked) if ranking else set()
        self.numbers = {name: number for number, name in enumerate(dict.fromkeys([*ranked, *names]), 1)}
        self.numbered = key or len(self.links) > 20 or any(len("".join(marks)) > 40 for marks in places)

    def _said(self, marks: Mapping[str, float]) -> str:
        words = [
            (str(self.numbers[name]) if self.numbered else name) + (f"×{marks[name]}" if marks[name] != 1 else "")
            for name in sorted(marks, key=self.numbers.__getitem__)
        ]
        return printable("\n".join(textwrap.wrap(", ".join(words), 18) if self.numbered else words))

    def _form(self, node: Node) -> str:
        brackets = self.trellis.graph.get("brackets", {}).get(node[0], ("", ""))
        return "\n".join(broken(printable(form_of(node).join(brackets))))

    def _size(self, node: Node) -> tuple[float, float]:
        form, marks = extent(self._form(node), FORM), extent(self._said(self.marks[node]), MARK)
        return max(form[0], marks[0]) + 0.18, form[1] + marks[1] + 0.1

    def _layout(self) -> Layout:
        columns = [[node for node in self.trellis if node[0] == level] for level in self.levels]
        sizes = {node: self._size(node) for node in self.trellis}
        widths = [
            max([extent(str(level), FORM)[0], *(sizes[node][0] for node in column)])
            for level, column in zip(self.levels, columns, strict=True)
        ]
        return lay_out(
            columns, widths, sizes, {link: extent(self._said(dict(link.marks)), MARK) for link in self.links}
        )

    def figure(self, panels: Sequence[Panel], note: str = "", remarks: Mapping[str, str] | None = None) -> Figure:
        """`remarks` go after constraints in the key."""
        layout, remarks = self._layout(), dict.fromkeys(self.unranked, "(not ranked)") | dict(remarks or {})
        above = 0.3 if panels[0].caption else 0.05
        pitch = layout.height + above + 0.1
        with canvas(layout.width + 0.3, 0.2 + len(panels) * pitch) as axes:
            for level, (x, _) in zip(self.levels, layout.columns, strict=True):
                axes.text(x, 0.08, printable(str(level)), color=GREY, size=FORM, **CENTRED)
            for number, panel in enumerate(panels):
                top = 0.2 + number * pitch
                axes.text(0, top + 0.15, printable(panel.caption), size=FORM + 1, va="center")
                self._panel(axes, layout, panel, np.array([0, top + above]))
            y = self._key(axes, layout.width, 0.3 + len(panels) * pitch, remarks)
            _legend(axes, y, {look for panel in panels for look in panel.looks.values()}, note)
        return Figure(axes.figure)

    def _panel(self, axes: Any, layout: Layout, panel: Panel, shift: np.ndarray) -> None:
        from matplotlib.patches import FancyBboxPatch

        looks = dict[Node, Look]()
        for link in sorted(self.links, key=lambda link: panel.looks.get(link, PLAIN)):
            look = looks[link.source] = looks[link.target] = panel.looks.get(link, PLAIN)
            axes.plot(*(layout.curves[link] + shift).T, **look.line, clip_on=False)
            if link in layout.labels:
                paper = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": look.colour, "lw": 0.4}
                text = self._said(dict(link.marks))
                axes.text(*layout.labels[link] + shift, text, size=MARK, color=look.ink, bbox=paper, **CENTRED)
        for node, centre in layout.nodes.items():
            look, (x, y) = looks.get(node, PLAIN), centre + shift
            width, height = layout.columns[self.levels.index(node[0])][1], self._size(node)[1]
            form, marks = self._form(node), self._said(self.marks[node])
            box: Any = {"fc": SHADE, "ec": look.colour, "lw": min(look.width, 1.6), "zorder": 2.5, "clip_on": False}
            corner = x - width / 2, y - height / 2
            axes.add_patch(FancyBboxPatch(corner, width, height, "round,pad=0,rounding_size=0.06", **box))
            axes.text(x, y - extent(marks, MARK)[1] / 2, form, size=FORM, color=look.ink, **CENTRED)
            if marks:
                axes.text(x, y + extent(form, FORM)[1] / 2, marks, size=MARK, color=look.ink, **CENTRED)
            if node in panel.fingers:
                axes.text(x + width / 2 + 0.04, y, "☜", size=16, va="center")

    def _key(self, axes: Any, width: float, top: float, remarks: Mapping[str, str]) -> float:
        """Returns where it ends."""
        names = [name for name in self.numbers if self.numbered or name in self.unranked]
        entries = {name: printable(f"{name}  {remarks.get(name, '')}").rstrip() for name in names}
        pitch = max((extent(text, FORM - 1)[0] for text in entries.values()), default=0) * 1.12 + 0.45
        rows = -(-len(names) // max(int(width / pitch), 1))
        for index, (name, text) in enumerate(entries.items()):
            x, y = index // rows * pitch + 0.2, top + index % rows * LINE
            axes.text(x, y, self.numbers[name] if self.numbered else "", size=FORM - 1, ha="right", color=GREY)
            axes.text(x + 0.08, y, text, size=FORM - 1, weight="bold" if name in remarks else "normal")
        return top + rows * LINE


def _legend(axes: Any, y: float, looks: Iterable[Look], note: str) -> None:
    x = 0.0
    for look in sorted(look for look in looks if look.meaning):
        axes.plot([x, x + 0.35], [y, y], **look.line, clip_on=False)
        axes.text(x + 0.42, y, look.meaning, size=FORM - 1, va="center")
        x += extent(look.meaning, FORM - 1)[0] + 0.7
    axes.text(x, y, note, size=FORM - 1, color=GREY, va="center")
