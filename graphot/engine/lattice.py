"""The one shape in which candidates reach the engine: an acyclic graph whose arcs carry tags."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from graphot.engine.jit import kernel
from graphot.engine.ragged import Ragged, offsets
from graphot.engine.tags import Legend, Mark

FEW_ENTRIES = 4

_STATE = np.dtype([(name, np.int32) for name in ("waiting", "exits", "entries", "arc", "run", "number", "queue")])
_RUN = np.dtype([(name, np.int32) for name in ("source", "target", "arc", "before", "next")])


class CycleError(ValueError):
    """The graph has a cycle; `arcs` are those on or after it."""

    def __init__(self, arcs: np.ndarray) -> None:
        self.arcs = arcs


@dataclass(frozen=True)
class Lattice:
    """Each path from state 0 to the last state is one candidate.

    Arcs are sorted by source and lead to higher states, and every arc is on some path.
    """

    sources: np.ndarray
    targets: np.ndarray
    tags: Ragged
    legend: Legend

    @classmethod
    def spliced(cls, sources: np.ndarray, targets: np.ndarray, tags: Ragged, legend: Legend, start: int = 0) -> Lattice:
        """From arcs in any order, all on some path from `start` to the one state that has no exit.

        A state with one way in, or with a few in and one out, is spliced out. That keeps every path and adds no arc.
        """
        sources, targets = sources.astype(np.int32), targets.astype(np.int32)
        states = np.zeros(max(sources.max(), targets.max()) + 1, _STATE)
        room = 4 * len(sources)
        while True:
            runs, kept = np.empty(room, _RUN), np.empty(len(sources), np.int32)
            count = _splice(sources, targets, start, states, np.empty_like(sources), runs, kept)
            if count >= 0:
                break
            room *= 4
        if states["waiting"].any():
            raise CycleError(np.flatnonzero(states["waiting"][sources]))
        kept = kept[:count][np.argsort(runs["source"][kept[:count]], kind="stable")]
        starts = np.empty(count + 1, np.int64)
        arcs = np.empty(_unwind(runs, kept, starts, kept[:0]), np.int32)
        _unwind(runs, kept, starts, arcs)
        return cls(runs["source"][kept], runs["target"][kept], tags.joined(Ragged(starts, arcs)), legend)

    @classmethod
    def flat(cls, candidates: Ragged, legend: Legend) -> Lattice:
        """A tableau: one arc for each candidate."""
        count = len(candidates.starts) - 1
        return cls(np.zeros(count, np.int32), np.ones(count, np.int32), candidates, legend)

    @classmethod
    def chained(cls, parts: Sequence[Lattice]) -> Lattice:
        if len(parts) == 1:
            return parts[0]
        shifts = offsets([part.final for part in parts]).tolist()
        sources = np.concatenate([part.sources + shift for part, shift in zip(parts, shifts, strict=False)])
        targets = np.concatenate([part.targets + shift for part, shift in zip(parts, shifts, strict=False)])
        return cls(sources, targets, Ragged.stacked([part.tags for part in parts]), parts[0].legend)

    @classmethod
    def union(cls, parts: Sequence[Lattice]) -> Lattice:
        """The paths of all parts, side by side."""
        if len(parts) == 1:
            return parts[0]
        shifts = offsets([part.final for part in parts]).tolist()
        pairs = list(zip(parts, shifts, strict=False))
        sources = np.concatenate([np.where(part.sources, part.sources + shift, 0) for part, shift in pairs])
        targets = np.concatenate([np.where(p.targets < p.final, p.targets + shift, shifts[-1]) for p, shift in pairs])
        return cls.spliced(sources, targets, Ragged.stacked([part.tags for part in parts]), parts[0].legend)

    def __len__(self) -> int:
        return len(self.sources)

    @property
    def final(self) -> int:
        return int(self.sources[-1]) + 1

    def marks(self) -> list[Mark]:
        """The different marks that its arcs have."""
        return self.legend.marks(self.tags.items)

    def whole(self) -> Lattice:
        """Candidates that are too many to build answer this and `front` in another way."""
        return self

    def front(self, ranking: object, wanted: int) -> Lattice:
        return self

    def only(self, arcs: np.ndarray) -> Lattice:
        """The part with these arcs, which must all lie on paths made of them."""
        states = np.append(np.unique(self.sources[arcs]), self.final)
        sources, targets = (
            np.searchsorted(states, ends[arcs]).astype(np.int32) for ends in (self.sources, self.targets)
        )
        return Lattice(sources, targets, self.tags.taken(arcs), self.legend)

    def count(self) -> int:
        """The exact number of paths, which can pass 2**64."""
        paths = [1] + [0] * self.final
        pairs, parallel = np.unique(self.sources.astype(np.int64) << 32 | self.targets, return_counts=True)
        for pair, arcs in zip(pairs.tolist(), parallel.tolist(), strict=True):
            paths[pair & 0xFFFFFFFF] += arcs * paths[pair >> 32]
        return paths[-1]

    def exits(self) -> list[range]:
        """The arcs that leave each state."""
        first = np.searchsorted(self.sources, np.arange(self.final + 2)).tolist()
        return [range(first[state], first[state + 1]) for state in range(self.final + 1)]

    def paths(self) -> Iterator[tuple[int, ...]]:
        """The arcs of each path in turn."""
        exits, targets = self.exits(), self.targets.tolist()
        stack: list[tuple[int, tuple[int, ...]]] = [(0, ())]
        while stack:
            state, arcs = stack.pop()
            if not exits[state]:
                yield arcs
            stack.extend((targets[arc], (*arcs, arc)) for arc in reversed(exits[state]))


@kernel
def _splice(
    sources: np.ndarray,
    targets: np.ndarray,
    start: int,
    states: np.ndarray,
    next_arc: np.ndarray,
    runs: np.ndarray,
    kept: np.ndarray,
) -> int:
    """Visit states in topological order, growing runs of arcs through those that can go. -1: `runs` is too small.

    A state holds the runs that reach it as a linked list. A state that stays ends them and begins new ones.
    """
    for index in range(len(states)):
        state = states[index]
        state.waiting = state.exits = state.entries = 0
        state.arc = state.run = -1
    for arc in range(len(sources) - 1, -1, -1):
        source = states[sources[arc]]
        next_arc[arc], source.arc = source.arc, arc
        source.exits += 1
        states[targets[arc]].waiting += 1
    states[0].queue = start
    visited = numbered = made = count = 0
    queued = 0 if states[start].waiting else 1
    while visited < queued:
        state = states[states[visited].queue]
        stays = visited == 0 or state.exits == 0 or state.entries > (1 if state.exits > 1 else FEW_ENTRIES)
        visited += 1
        if stays:
            state.number = numbered
            numbered += 1
            while state.run >= 0:
                runs[state.run].target, kept[count] = state.number, state.run
                count += 1
                state.run = runs[state.run].next
        arc = state.arc
        while arc >= 0:
            target, before = states[targets[arc]], state.run
            for _ in range(1 if stays else state.entries):
                if made == len(runs):
                    return -1
                run = runs[made]
                run.source = state.number if stays else runs[before].source
                run.arc, run.before, run.next, target.run = arc, before, target.run, made
                target.entries += 1
                made += 1
                before = -1 if stays else runs[before].next
            target.waiting -= 1
            if target.waiting == 0:
                states[queued].queue = targets[arc]
                queued += 1
            arc = next_arc[arc]
    return count


@kernel
def _unwind(runs: np.ndarray, kept: np.ndarray, starts: np.ndarray, arcs: np.ndarray) -> int:
    """List each run's arcs in order. With an empty `arcs`, it only fills `starts`."""
    starts[0] = 0
    for index in range(len(kept)):
        run, length = kept[index], 0
        while run >= 0:
            length += 1
            if len(arcs):
                arcs[starts[index + 1] - length] = runs[run].arc
            run = runs[run].before
        starts[index + 1] = starts[index] + length
    return starts[len(kept)]
