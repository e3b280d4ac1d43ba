"""Lattices reduced to what evaluation needs, side by side in a few flat arrays."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from graphot.engine.jit import kernel
from graphot.engine.lattice import Lattice
from graphot.engine.ragged import Ragged
from graphot.engine.tags import NO_LEVEL, Legend, Mark

EXTENT = np.dtype([(name, np.int64) for name in ("state", "arc", "bundle", "column", "letter", "cell")])
ARC = np.dtype([("target", np.uint32), ("bundle", np.uint32)])
BUNDLE = np.dtype([("parent", np.uint32), ("column", np.uint32), ("times", np.float32)])
COLUMN = np.dtype([("constraint", np.uint32), ("reach", np.uint32), ("scale", np.uint32)])
"""Bundles count in parts, of which `scale` make a mark."""


# Cells are added up in order, which a processor does several at a time, so that many cost what one bundle does.
WIDE = 16
CELLS_A_BUNDLE = 8


class Pack(NamedTuple):
    """Lattice i owns the part of each array from `extents[i]` to `extents[i + 1]`, and indexes within that part.

    `columns` are the constraints that it violates, each with a bound (`reach`) on how far two paths can differ.
    A bundle is a set of marks: its parent's and a few more, so that one addition gives its cost. Bundle 0 is empty.
    `lasts` flags each state's last arc.
    `letters` spell the level on which the lattice's answers are compared; an arc's part ends at its `letter_ends`.
    A large tableau whose arcs share few marks also has `cells`: each column's marks on every arc.
    `log_counts` has the log of each lattice's number of paths.
    """

    extents: np.ndarray
    first_arcs: np.ndarray
    arcs: np.ndarray
    lasts: np.ndarray
    bundles: np.ndarray
    columns: np.ndarray
    letter_ends: np.ndarray
    letters: np.ndarray
    cells: np.ndarray
    log_counts: np.ndarray

    @classmethod
    def of(cls, lattice: Lattice, answer: int | None = None, whole: Lattice | None = None) -> Pack:
        """One lattice, whose constraints have its legend's numbers. `answer` is the level to spell.

        If it is part of a `whole`, it has the columns of that.
        """
        table, tags, count = lattice.legend.table(), lattice.tags, len(lattice)
        letter_ends, letters, marks = _parted(tags, table, NO_LEVEL if answer is None else answer)
        if len(letters):
            starts, letters = lattice.legend.spellings().taken(letters)
            letter_ends = starts[letter_ends].astype(np.uint32)
        arcs = np.zeros(count, ARC)
        arcs["target"], (arcs["bundle"], bundles, columns) = lattice.targets, _bundled(marks, lattice.legend, whole)
        most = np.empty((lattice.final + 1, min(len(columns), 128)), np.uint32)
        _reach(lattice.sources, arcs, bundles, columns, most, np.empty(most.shape[1], np.uint32))
        # Rewards (negative marks) let two paths differ by twice as much.
        columns["reach"][bundles["column"][bundles["times"] < 0]] *= 2

        cells = np.zeros(0, np.float32)
        if lattice.final == 1 and count >= WIDE and count * len(columns) <= CELLS_A_BUNDLE * len(bundles):
            owners, kinds = np.repeat(np.arange(count), marks.sizes()), table[marks.items]
            places = np.searchsorted(columns["constraint"], kinds["constraint"]) * count + owners
            cells = np.bincount(places, kinds["times"], len(columns) * count).astype(np.float32)

        log_count = np.log([_count(lattice.sources, arcs, np.zeros(lattice.final + 1))])
        first_arcs = np.searchsorted(lattice.sources, np.arange(lattice.final + 1)).astype(np.uint32)
        sizes = len(first_arcs), count, len(bundles), len(columns), len(letters), cells.size
        extents = np.array([(0,) * len(sizes), sizes], EXTENT)
        lasts = np.zeros(count, np.uint8)
        lasts[first_arcs[1:] - 1] = 1
        return cls(extents, first_arcs, arcs, lasts, bundles, columns, letter_ends, letters, cells, log_count)

    @classmethod
    def standing_in(cls, columns: np.ndarray) -> Pack:
        """One lattice with these columns, whose one path has no marks."""
        extents = _bare().extents.copy()
        extents["column"][1] = len(columns)
        return _bare()._replace(extents=extents, columns=columns)

    def constraints(self, legend: Legend) -> list[str]:
        """The constraints that have a mark in it, while it still has its legend's numbers."""
        names = list(legend.constraints)
        return [names[number] for number in np.unique(self.columns["constraint"]).tolist()]

    def marks(self, legend: Legend) -> list[Mark]:
        """The legend's marks for those constraints."""
        return legend.marks(np.flatnonzero(np.isin(legend.table()["constraint"], self.columns["constraint"])))

    def renumber(self, legend: Legend, names: Iterable[str]) -> None:
        """Number its constraints as these names are, in place of the legend's."""
        index = {name: number for number, name in enumerate(names)}
        numbers = np.array([index.get(name, 0) for name in legend.constraints], int)
        self.columns["constraint"] = numbers[self.columns["constraint"]]


@cache
def _bare() -> Pack:
    return Pack.of(Lattice.flat(Ragged.of([[]]), Legend()))


class Packer:
    """Gathers lattices into one pack. Its buffers grow in place, so the pack is never in memory twice."""

    def __init__(self) -> None:
        self._ends = [(0,) * len(EXTENT.descr)]
        self._buffers = [bytearray() for _ in Pack._fields[1:]]
        self._kinds: list[np.dtype] = []

    def __len__(self) -> int:
        return len(self._ends) - 1

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(map(len, self._buffers))

    def add(self, lattice: Lattice, answer: int | None = None) -> int:
        """Returns the lattice's number in the pack."""
        return self.append(Pack.of(lattice, answer))

    def append(self, pack: Pack) -> int:
        """The same for the one lattice of a pack."""
        extents, *arrays = pack
        self._ends.append(tuple(map(operator.add, self._ends[-1], extents[1].item(), strict=True)))
        self._kinds = [array.dtype for array in arrays]
        for buffer, array in zip(self._buffers, arrays, strict=True):
            buffer += array.tobytes()
        return len(self) - 1

    def pack(self) -> Pack:
        return Pack(np.array(self._ends, EXTENT), *map(np.frombuffer, self._buffers, self._kinds, strict=True))


def bundled(tags: Ragged, legend: Legend) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The bundle of each row of tags, the bundles, and their columns, which have no reach yet."""
    return _bundled(_parted(tags, legend.table(), NO_LEVEL)[2], legend)


def _parted(tags: Ragged, table: np.ndarray, answer: int) -> tuple[np.ndarray, np.ndarray, Ragged]:
    """Where each row's spellings on a level end, those spellings, and each row's marks."""
    letter_ends, letters = np.empty(len(tags.starts) - 1, np.uint32), np.empty(len(tags.items), np.int32)
    starts, marks = np.empty(len(tags.starts), np.int64), np.empty(len(tags.items), np.int32)
    _separate(*tags, table, answer, letter_ends, letters, starts, marks)
    return letter_ends, letters[: letter_ends.max(initial=0)], Ragged(starts, marks[: starts[-1]])


def _bundled(marks: Ragged, legend: Legend, whole: Lattice | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Common marks come first in each arc's list, so that lists share their beginnings."""
    uses, table = np.bincount(marks.items), legend.table()
    kinds = np.flatnonzero(uses)
    kinds = kinds[np.argsort(-uses[kinds], kind="stable")]
    uses[kinds] = np.arange(len(kinds))
    constraints = np.unique(table["constraint"][kinds if whole is None else whole.tags.items])
    constraints = constraints[constraints >= 0]
    kind_columns = np.searchsorted(constraints, table["constraint"][kinds])
    numbers, bundles = np.zeros(len(marks.starts) - 1, np.uint32), np.zeros(len(marks.items) + 1, BUNDLE)
    slots, unfinished = np.zeros((1 << (2 * len(marks.items)).bit_length(), 2), np.int64), np.arange(len(numbers))
    times = table["times"][kinds]
    made = _bundle(marks.starts, uses[marks.items], kind_columns, times, numbers, bundles, slots, unfinished)
    columns = np.zeros(len(constraints), COLUMN)
    columns["constraint"], columns["scale"] = constraints, legend.scale
    return numbers, bundles[:made].copy(), columns


@kernel
def _separate(
    starts: np.ndarray,
    tags: np.ndarray,
    table: np.ndarray,
    answer: int,
    letter_ends: np.ndarray,
    letters: np.ndarray,
    mark_starts: np.ndarray,
    marks: np.ndarray,
) -> None:
    spoken = marked = mark_starts[0] = 0
    for arc in range(len(letter_ends)):
        for index in range(starts[arc], starts[arc + 1]):
            tag = table[tags[index]]
            if tag.constraint >= 0:
                marks[marked] = tags[index]
                marked += 1
            elif tag.level == answer != NO_LEVEL:
                letters[spoken] = tag.spelling
                spoken += 1
        letter_ends[arc], mark_starts[arc + 1] = spoken, marked


@kernel
def _bundle(
    starts: np.ndarray,
    marks: np.ndarray,
    columns: np.ndarray,
    times: np.ndarray,
    arcs: np.ndarray,
    bundles: np.ndarray,
    slots: np.ndarray,
    unfinished: np.ndarray,
) -> int:
    """Grow a trie of the arcs' marks one layer at a time, so that no bundle's cost waits for its neighbour's."""
    for arc in range(len(arcs)):
        for index in range(starts[arc] + 1, starts[arc + 1]):
            while index > starts[arc] and marks[index - 1] > marks[index]:
                marks[index - 1], marks[index] = marks[index], marks[index - 1]
                index -= 1
    made, depth, left = 1, 0, len(arcs)
    while left:
        still = 0
        for index in range(left):
            arc = unfinished[index]
            if starts[arc] + depth == starts[arc + 1]:
                continue
            mark = marks[starts[arc] + depth]
            key = (np.int64(arcs[arc]) << 31) + mark + 1
            slot = ((key * 0x2545F4914F6CDD1D) >> 34) & (len(slots) - 1)
            while slots[slot, 0] and slots[slot, 0] != key:
                slot = (slot + 1) & (len(slots) - 1)
            if not slots[slot, 0]:
                slots[slot, 0], slots[slot, 1] = key, made
                bundle = bundles[made]
                bundle.parent, bundle.column, bundle.times = arcs[arc], columns[mark], times[mark]
                made += 1
            arcs[arc], unfinished[still] = slots[slot, 1], arc
            still += 1
        left, depth = still, depth + 1
    return made


@kernel
def _count(sources: np.ndarray, arcs: np.ndarray, paths: np.ndarray) -> float:
    paths[0] = 1.0
    for arc in range(len(arcs)):
        paths[arcs[arc].target] += paths[sources[arc]]
    return paths[len(paths) - 1]


@kernel
def _reach(
    sources: np.ndarray, arcs: np.ndarray, bundles: np.ndarray, columns: np.ndarray, most: np.ndarray, row: np.ndarray
) -> None:
    """The most marks that a path has in each column: a longest-path pass, for a block of columns at a time."""
    low = 0
    while low < len(columns):
        for state in range(len(most)):
            for column in range(len(row)):
                most[state, column] = 0
        for arc in range(len(arcs) - 1, -1, -1):
            here, there, bundle = most[sources[arc]], most[arcs[arc].target], arcs[arc].bundle
            for column in range(len(row)):
                row[column] = there[column]
            while bundle:
                if low <= bundles[bundle].column < low + len(row):
                    row[bundles[bundle].column - low] += np.uint32(abs(bundles[bundle].times))
                bundle = bundles[bundle].parent
            for column in range(len(row)):
                here[column] = max(here[column], row[column])
        for column in range(low, min(low + len(row), len(columns))):
            columns[column].reach = most[0, column - low]
        low += len(row)
