"""Rows of unequal length in two flat arrays."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from graphot.engine.jit import inlined, kernel, signed


class Ragged(NamedTuple):
    """Row i is `items[starts[i] : starts[i + 1]]`."""

    starts: np.ndarray
    items: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Ragged:
        return cls(offsets([len(row) for row in rows]), np.fromiter(chain.from_iterable(rows), np.int32))

    @classmethod
    def stacked(cls, parts: Sequence[Ragged]) -> Ragged:
        sizes = np.concatenate([part.sizes() for part in parts])
        return cls(offsets(sizes), np.concatenate([part.items for part in parts]))

    def sizes(self) -> np.ndarray:
        return self.starts[1:] - self.starts[:-1]

    def row(self, index: int) -> np.ndarray:
        return self.items[self.starts[index] : self.starts[index + 1]]

    def rows(self) -> list[tuple[int, ...]]:
        starts, items = self.starts.tolist(), self.items.tolist()
        return [tuple(items[start:end]) for start, end in zip(starts, starts[1:], strict=False)]  # noqa: RUF007

    def joined(self, groups: Ragged) -> Ragged:
        """One row for each group: the rows that the group lists, end to end."""
        starts = np.empty(len(groups.starts), np.int64)
        items = np.empty(_join(*self, *groups, starts, self.items[:0]), np.int32)
        _join(*self, *groups, starts, items)
        return Ragged(starts, items)

    def taken(self, indices: np.ndarray) -> Ragged:
        return self.joined(Ragged(np.arange(len(indices) + 1), indices.astype(np.int32)))

    def without(self, items: Sequence[int]) -> Ragged:
        kept = ~np.isin(self.items, items)
        return Ragged(offsets(kept)[self.starts], self.items[kept])

    def paired(self, indices: np.ndarray, other: Ragged, others: np.ndarray) -> Ragged:
        """Each of these rows followed by one of the other's. Index -1 is an empty row."""
        rows = np.column_stack([indices, others]).astype(np.int32)
        starts = np.empty(len(rows) + 1, np.int64)
        items = np.empty(_pair(*self, *other, rows, starts, self.items[:0]), np.int32)
        _pair(*self, *other, rows, starts, items)
        return Ragged(starts, items)


def offsets(sizes: Sequence[int] | np.ndarray) -> np.ndarray:
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


@inlined
def _append(starts: np.ndarray, items: np.ndarray, row: int, out: np.ndarray, size: int) -> int:
    """Copy a row to `out` and return the new size. With an empty `out`, it only measures."""
    if row < 0:
        return size
    start, end = starts[row], starts[row + 1]
    for index in range(start, end if len(out) else start):
        out[size + index - start] = items[index]
    return size + end - start


@kernel
def _join(
    starts: np.ndarray, items: np.ndarray, groups: np.ndarray, rows: np.ndarray, new_starts: np.ndarray, out: np.ndarray
) -> int:
    size = new_starts[0] = signed(0)
    for group in range(len(groups) - 1):
        for member in range(groups[group], groups[group + 1]):
            size = _append(starts, items, rows[member], out, size)
        new_starts[group + 1] = size
    return size


@kernel
def _pair(
    starts: np.ndarray,
    items: np.ndarray,
    other_starts: np.ndarray,
    other_items: np.ndarray,
    rows: np.ndarray,
    new_starts: np.ndarray,
    out: np.ndarray,
) -> int:
    size = new_starts[0] = signed(0)
    for row in range(len(rows)):
        size = _append(starts, items, rows[row, 0], out, size)
        size = new_starts[row + 1] = _append(other_starts, other_items, rows[row, 1], out, size)
    return size
