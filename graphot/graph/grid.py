"""A tableau's cells, and how they are written as text, LaTeX and HTML."""

from __future__ import annotations

import html
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rich.cells import cell_len

from graphot.model.text import FONT, printable

Border = Literal["none", "tied", "solid"]


class Cell(NamedTuple):
    text: str = ""
    shaded: bool = False


class Column(NamedTuple):
    """`rule` is the line on its left. A column of `marks` is centred, and may be numbered or turned to save room."""

    heading: str
    rule: Border = "solid"
    marks: bool = False


class Grid(NamedTuple):
    title: str
    columns: list[Column]
    rows: list[list[Cell]]
    note: str = ""


def as_text(grid: Grid, width: int) -> str:
    """Where the headings make it wider than `width`, constraints get numbers and a key."""
    lines, key = _lines(grid, [column.heading for column in grid.columns]), list[str]()
    if cell_len(lines[1]) > width and any(column.marks for column in grid.columns):
        headings = []
        for column in grid.columns:
            if column.marks:
                key.append(f"{len(key) + 1:>3}  {_plain(column.heading)}")
            headings.append(str(len(key)) if column.marks else column.heading)
        lines = _lines(grid, headings)
    return "\n".join(filter(None, [_plain(grid.title), *lines, *key, grid.note]))


def _plain(text: str) -> str:
    return printable(text).replace("\n", " ")


def _lines(grid: Grid, headings: list[str]) -> list[str]:
    rows = [[Cell(_plain(text), shaded) for text, shaded in row] for row in (list(map(Cell, headings)), *grid.rows)]
    widths = [max(cell_len(cell.text) for cell in column) for column in zip(*rows, strict=True)]
    bars, crosses = {"none": "", "tied": "┆", "solid": "│"}, {"none": "", "tied": "┼", "solid": "┼"}

    def line(row: list[Cell]) -> str:
        pieces = []
        for column, (text, shaded), size in zip(grid.columns, row, widths, strict=True):
            room, fill = size - cell_len(text), "░" if shaded else " "
            left = room // 2 * column.marks + (column.rule != "none")
            right = room - room // 2 * column.marks + 1
            pieces.append(bars[column.rule] + fill * left + text + fill * right)
        return "".join(pieces).rstrip()

    spans = zip(grid.columns, widths, strict=True)
    rule = "".join(crosses[column.rule] + "─" * (size + 1 + (column.rule != "none")) for column, size in spans)
    return [line(rows[0]), rule, *map(line, rows[1:])]


_TEX = str.maketrans(
    {letter: "\\" + letter for letter in "#$%&_{}"} | {letter: rf"\symbol{{{ord(letter)}}}" for letter in "\\^~"}
)
_PACKAGES = r"\usepackage{fontspec,graphicx,xcolor,colortbl}"


def _tex(text: str) -> str:
    return "{" + _plain(text).translate(_TEX) + "}"


def as_latex(grids: Sequence[Grid], standalone: bool) -> str:
    """For XeLaTeX or LuaLaTeX. A table shrinks if it is wider than the line."""
    lines = [
        f"% Needs XeLaTeX or LuaLaTeX, and {_PACKAGES}",
        r"% For another font, define \tableaufont first.",
        rf"\providecommand{{\tableaufont}}{{\fontspec[Ligatures=NoCommon]{{{FONT}}}}}",
        *(line for grid in grids for line in _latex_lines(grid)),
    ]
    if standalone:
        opening = [r"\documentclass{article}", r"\usepackage[margin=2cm]{geometry}", _PACKAGES, r"\pagestyle{empty}"]
        lines = [*opening, r"\begin{document}", *lines[1:], r"\end{document}"]
    return "\n".join(lines) + "\n"


def _latex_lines(grid: Grid) -> list[str]:
    turned = sum(len(column.heading) for column in grid.columns if column.marks) > 50
    rules = {"none": "", "tied": r"!{\color{lightgray}\vrule}", "solid": "|"}
    layout = "".join(rules[column.rule] + "lc"[column.marks] for column in grid.columns)
    headings = (
        rf"\rotatebox{{90}}{{{_tex(column.heading)}\,}}" if turned and column.marks else _tex(column.heading)
        for column in grid.columns
    )
    rows = ([(r"\cellcolor[gray]{0.87}" if cell.shaded else "") + _tex(cell.text) for cell in row] for row in grid.rows)
    return [
        r"\begin{flushleft}\tableaufont\small\renewcommand{\arraystretch}{1.25}",
        _tex(grid.title) + r"\par\nopagebreak\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{|{layout}|}}\hline",
        " & ".join(headings) + r" \\ \hline\hline",
        *(" & ".join(row) + r" \\ \hline" for row in rows),
        r"\end{tabular}}",
        *([rf"\par\nopagebreak\smallskip{{\footnotesize{_tex(grid.note)}\par}}"] if grid.note else []),
        r"\end{flushleft}",
    ]


def escaped(text: object) -> str:
    return html.escape(printable(str(text)))


def block(*parts: str) -> str:
    """The classes keep a notebook from reading $ as mathematics."""
    style = f"font-family:'{FONT}','Segoe UI',sans-serif;overflow-x:auto"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">\n' + "\n".join(parts) + "\n</div>"


def paragraph(text: str) -> str:
    return f'<p style="margin:4px 0">{escaped(text).replace(chr(10), "<br>")}</p>' if text else ""


def as_html(grid: Grid) -> str:
    """Every cell has its own style, since Word keeps nothing else when a table is pasted."""
    borders = {"none": "none", "tied": "1px dashed #000", "solid": "1px solid #000"}
    sides = [borders["solid"], *(borders[column.rule] for column in grid.columns[1:]), borders["solid"]]

    def row(tag: str, cells: Sequence[Cell]) -> str:
        pieces = []
        for index, (column, cell) in enumerate(zip(grid.columns, cells, strict=True)):
            style = (
                f"border:1px solid #000;border-left:{sides[index]};border-right:{sides[index + 1]};padding:2px 8px;"
                f"color:#000;background:{'#ddd' if cell.shaded else '#fff'};font-weight:normal;"
                f"text-align:{'center' if column.marks else 'left'};white-space:{'normal' if tag == 'th' else 'nowrap'}"
            )
            pieces.append(f'<{tag} style="{style}">{escaped(cell.text)}</{tag}>')
        return f"<tr>{''.join(pieces)}</tr>"

    rows = [row("th", [Cell(column.heading) for column in grid.columns]), *(row("td", cells) for cells in grid.rows)]
    table = '<table style="border-collapse:collapse;table-layout:auto;margin-left:0">', *rows, "</table>"
    return block(paragraph(grid.title), *table, paragraph(grid.note))
