"""A result that is a table: text in a terminal, HTML in a notebook, and a DataFrame on request."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from graphot.graph.grid import block, escaped, paragraph
from graphot.model.text import aligned_rows

if TYPE_CHECKING:
    import pandas as pd


MOST_SHOWN = 200


def frame(columns: Any, rows: Any) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(rows, columns=list(columns))


def html_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{escaped(cell)}</{tag}>' for cell in cells) + "</tr>"

    body = "".join(row("td", cells) for cells in rows)
    return f'<table style="table-layout:auto;margin-left:0">{row("th", headings)}{body}</table>' if body else ""


def cell_text(cell: object) -> str:
    return "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)


@dataclass(frozen=True, repr=False)
class Tabular[R: NamedTuple](Sequence[R]):
    """A sequence of `rows`."""

    rows: Sequence[R]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> R:  # type: ignore[override]
        return self.rows[index]

    @abstractmethod
    def _cells(self) -> tuple[Sequence[str], Sequence[Sequence[object]]]:
        """The headings and the rows."""

    def _remarks(self) -> list[str]:
        return []

    @property
    def table(self) -> pd.DataFrame:
        """The rows as a DataFrame."""
        return frame(*self._cells())

    def _shown(self, most: int | None) -> tuple[Sequence[str], list[list[str]], list[str]]:
        headings, rows = self._cells()
        more = [f"… and {len(rows) - most:,} more rows"] if most and len(rows) > most else []
        headings = [heading.replace("_", " ") for heading in headings]
        return headings, [list(map(cell_text, row)) for row in rows[:most]], [*more, *self._remarks()]

    def _text(self, most: int | None) -> str:
        headings, rows, remarks = self._shown(most)
        return "\n".join([*(aligned_rows([headings, *rows], ruled=True) if rows else ()), *remarks])

    def __str__(self) -> str:
        return self._text(None)

    def __repr__(self) -> str:
        return self._text(MOST_SHOWN)

    def _repr_html_(self) -> str:
        headings, rows, remarks = self._shown(MOST_SHOWN)
        return block(html_table(headings, rows), *map(paragraph, remarks))
