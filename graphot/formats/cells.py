"""The cells of a row. A large tableau has a hundred million, nearly all alike, so far columns are kept as codes."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from graphot.formats.workbook import Date

FORMULA = re.compile(r"'*[=+\-@\t\r]")

PLAIN_COLUMNS = 8


def clean(cell: str) -> str:
    if not cell or cell.isalnum() or type(cell) is Date:
        return cell
    cell = cell.replace("\0", ",").replace("\n", " ").replace("\xa0", " ").strip().strip("\ufeff\u200b\x1a ")
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


class Codes(dict[str, str]):
    """A character for each cell as it was typed. Its number is the place of the clean cell among the `texts`."""

    def __init__(self) -> None:
        self.texts, self._numbers = [""], {"": 0}

    def __missing__(self, typed: str) -> str:
        if (number := self._numbers.setdefault(text := clean(typed), len(self.texts))) == len(self.texts):
            self.texts.append(text)
        self[typed] = chr(number)
        return self[typed]

    def cells(self, typed: Sequence[str]) -> Sequence[str]:
        """Clean, and without the blank ones at the end."""
        coded = PLAIN_COLUMNS < len(typed) < sys.maxunicode - len(self.texts)
        near = list(map(clean, typed[:PLAIN_COLUMNS] if coded else typed))
        if coded and (far := "".join(itemgetter(*typed[PLAIN_COLUMNS:])(self)).rstrip("\0")):
            return WideCells(near, far, self.texts)
        while near and not near[-1]:
            near.pop()
        return near


class WideCells(Sequence[str]):
    """It reads as the list of its cells does."""

    __slots__ = "far", "near", "texts"

    def __init__(self, near: list[str], far: str, texts: list[str]) -> None:
        self.near, self.far, self.texts = near, far, texts

    def __len__(self) -> int:
        return PLAIN_COLUMNS + len(self.far)

    def __iter__(self) -> Iterator[str]:
        return chain(self.near, map(self.texts.__getitem__, map(ord, self.far)))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        index += PLAIN_COLUMNS + len(self.far) if index < 0 else 0
        return self.near[index] if index < PLAIN_COLUMNS else self.texts[ord(self.far[index - PLAIN_COLUMNS])]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, WideCells):
            return (self.near, self.far) == (other.near, other.far)
        return list(self) == other


def grid(rows: Sequence[Sequence[str]], columns: Sequence[int]) -> tuple[np.ndarray, list[str]]:
    """Some columns of rows of one table, as numbers, and the text that each number stands for."""
    texts = next((cells.texts for cells in rows if isinstance(cells, WideCells)), [""])
    numbers, others = (
        np.zeros((len(rows), max(*map(len, rows), max(columns, default=0) + 1)), np.uint32),
        dict[str, int](),
    )
    for row, cells in zip(numbers, rows, strict=True):
        near, far = (cells.near, cells.far) if isinstance(cells, WideCells) else (cells, "")
        row[: len(near)] = [others.setdefault(cell, len(texts) + len(others)) for cell in near]
        row[len(near) : len(cells)] = np.frombuffer(far.encode("utf-32-le", "surrogatepass"), np.uint32)
    return numbers.take(columns, axis=1), [*texts, *others]
