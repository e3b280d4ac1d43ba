"""Lists the paths of a lattice with their marks: all of them, or those that no other bounds."""

from typing import NamedTuple

import numpy as np

from graphot.engine.jit import inlined, kernel
from graphot.engine.lattice import Lattice
from graphot.engine.ragged import Ragged, offsets

MOST_CELLS = 60_000_000
MOST_COMPARISONS = 400_000_000
NO_ROOM, NO_TIME = -1, -2


class TooManyPathsError(Exception):
    """They cannot be listed in the room and the time that there is."""


class ListedPaths(NamedTuple):
    """A row of `arcs` and a row of `marks` for each path. The columns are the constraints with these `names`."""

    arcs: Ragged
    marks: np.ndarray
    names: list[str]


def listed(lattice: Lattice, unbounded: bool, kinds: np.ndarray | None = None) -> ListedPaths:
    """An end of a path that another end from the same state bounds is part of no `unbounded` path.

    Paths that part at the first state are not compared, so a lattice can hold the candidates of several inputs.
    Neither are those whose arcs have different sums of `kinds`.
    """
    names, marks = arc_marks(lattice)
    if kinds is not None:
        marks = np.column_stack([marks, kinds, -kinds]).astype(np.int32)
    first_arcs = np.searchsorted(lattice.sources, np.arange(lattice.final + 1))
    spans, room, count = np.empty((lattice.final + 1, 2), np.int64), 2 * len(lattice), NO_ROOM
    while count == NO_ROOM and room < (most := MOST_CELLS // (marks.shape[1] + 2)):
        room = min(4 * room, most)
        links, rows = np.empty((room, 2), np.int32), np.empty((room, marks.shape[1]), np.int32)
        count = _extend(first_arcs, lattice.targets.astype(np.int32), marks, unbounded, spans, links, rows)
    if count < 0:
        raise TooManyPathsError
    ends, columns = np.arange(*spans[0]), []
    while ends.any():
        columns.append(links[ends, 0])
        ends = links[ends, 1]
    arcs = np.column_stack(columns)
    return ListedPaths(
        Ragged(offsets((arcs >= 0).sum(axis=1)), arcs[arcs >= 0]), rows[slice(*spans[0]), : len(names)].copy(), names
    )


def arc_marks(lattice: Lattice) -> tuple[list[str], np.ndarray]:
    tags, known = lattice.legend.table()[lattice.tags.items], list(lattice.legend.constraints)
    marking = tags["constraint"] >= 0
    used, columns = np.unique(tags["constraint"][marking], return_inverse=True)
    cells = np.repeat(np.arange(len(lattice)), lattice.tags.sizes())[marking] * len(used) + columns
    marks = np.bincount(cells, tags["times"][marking], len(lattice) * len(used)).astype(np.int32)
    return [known[number] for number in used.tolist()], marks.reshape(len(lattice), len(used))


@kernel
def _extend(
    first_arcs: np.ndarray,
    targets: np.ndarray,
    marks: np.ndarray,
    unbounded: bool,
    spans: np.ndarray,
    links: np.ndarray,
    rows: np.ndarray,
) -> int:
    """From the last state back, list the ends of paths: each is an arc and a later end. Returns their number."""
    final, count, comparisons = len(first_arcs) - 1, 1, 0
    links[0, 0], links[0, 1], spans[final, 0], spans[final, 1] = -1, 0, 0, 1
    for column in range(rows.shape[1]):
        rows[0, column] = 0
    for state in range(final - 1, -1, -1):
        spans[state, 0] = low = count
        for arc in range(first_arcs[state], first_arcs[state + 1]):
            for end in range(spans[targets[arc], 0], spans[targets[arc], 1]):
                if count == len(rows):
                    return NO_ROOM
                links[count, 0], links[count, 1] = arc, end
                for column in range(rows.shape[1]):
                    rows[count, column] = marks[arc, column] + rows[end, column]
                if unbounded and state:
                    comparisons += count - low
                    count = _sifted(links, rows, low, count)
                else:
                    count += 1
            if comparisons > MOST_COMPARISONS:
                return NO_TIME
        spans[state, 1] = count
    return count


@inlined
def _bounds(rows: np.ndarray, one: int, other: int) -> bool:
    fewer = False
    for column in range(rows.shape[1]):
        if rows[one, column] > rows[other, column]:
            return False
        fewer |= rows[one, column] < rows[other, column]
    return fewer


@inlined
def _sifted(links: np.ndarray, rows: np.ndarray, low: int, new: int) -> int:
    """Drop the `new` row if one from `low` on bounds it, or else those that it bounds. Returns where the rest end."""
    for row in range(low, new):
        if _bounds(rows, row, new):
            return new
    kept = low
    for row in range(low, new + 1):
        if not _bounds(rows, new, row):
            links[kept, 0], links[kept, 1] = links[row, 0], links[row, 1]
            for column in range(rows.shape[1] if kept < row else 0):
                rows[kept, column] = rows[row, column]
            kept += 1
    return kept
