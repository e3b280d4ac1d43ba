"""Transducers that are to be composed while they are searched, in a few flat arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphot.engine.jit import inlined, kernel, signed, unsigned
from graphot.engine.lattice import CycleError
from graphot.engine.packing import bundled
from graphot.engine.ragged import Ragged, offsets
from graphot.engine.tags import Legend

SOURCE, INPUT, OUTPUT, TARGET = range(4)
END = 1
MANY = 7
MOST_SYMBOLS = 20_000

STATE = np.dtype([(name, np.int32) for name in ("group", "lowest", "labels")])
ARC = np.dtype([(name, np.int32) for name in ("output", "target", "bundle", "price", "skip")])


def count_states(arcs: np.ndarray) -> int:
    return max(int(arcs[:, SOURCE].max(initial=0)), int(arcs[:, TARGET].max(initial=0))) + 1


@dataclass(frozen=True, eq=False)
class Transducer:
    """A row of `arcs` is (source, input, output, target). It starts in state 0 and ends after an END arc."""

    arcs: np.ndarray
    tags: Ragged

    @cached_property
    def states(self) -> int:
        return count_states(self.arcs)

    @staticmethod
    def side_by_side(parts: Sequence[Transducer]) -> tuple[Transducer, np.ndarray]:
        """With the state where each of them starts. From state 0, an arc without labels leads to each."""
        entries = 1 + offsets([part.states for part in parts])[:-1]
        arcs, ways = np.concatenate([part.arcs for part in parts]), np.zeros((len(parts), 4), np.int32)
        arcs[:, [SOURCE, TARGET]] += np.repeat(entries, [len(part.arcs) for part in parts])[:, None]
        ways[:, TARGET] = entries
        tags = Ragged.stacked([Ragged.of([()] * len(parts)), *(part.tags for part in parts)])
        return Transducer(np.concatenate([ways, arcs]), tags), entries


class Product(NamedTuple):
    """Each stage reads what the one before it writes. The first reads nothing, and so stands for the given form.

    From a state's `group` on, `groups` has the first arc for ε, and then for so many `labels` from its `lowest`.
    Arcs with one bundle of marks follow each other, and `skip` leads past them. An arc's `price` is its row among the
    costs, at first its bundle's. `bundles` and `columns` are as in a pack. `starts` has each stage's first state, and
    `many` the number of arcs for one label that count as many there.
    """

    states: np.ndarray
    groups: np.ndarray
    arcs: np.ndarray
    starts: np.ndarray
    many: np.ndarray
    bundles: np.ndarray
    columns: np.ndarray

    @classmethod
    def of(cls, stages: Sequence[Transducer], legend: Legend) -> tuple[Product, np.ndarray]:
        """With the number that each of its arcs has among those of all the stages."""
        starts = offsets([stage.states for stage in stages])
        owners = np.repeat(np.arange(len(stages)), [len(stage.arcs) for stage in stages])
        rows, tags = np.concatenate([stage.arcs for stage in stages]), Ragged.stacked([s.tags for s in stages])
        sources, labels = rows[:, SOURCE] + starts[owners], np.where(owners, rows[:, INPUT], 0)
        numbers, bundles, columns = bundled(tags, legend)
        width = int(labels.max(initial=0)) + 2
        keys = sources * width + labels
        order = np.argsort(keys * len(bundles) + numbers, kind="stable")
        keys, arcs = keys[order], np.zeros(len(rows), ARC)
        arcs["output"], arcs["bundle"] = rows[order, OUTPUT], numbers[order]
        arcs["price"] = arcs["bundle"]
        arcs["target"] = (rows[:, TARGET] + starts[owners])[order]
        ends = np.append(np.flatnonzero((np.diff(keys) != 0) | (np.diff(arcs["bundle"]) != 0)) + 1, len(arcs))
        arcs["skip"] = np.repeat(ends, np.diff(ends, prepend=0))

        states, zeros = np.zeros(starts[-1], STATE), np.arange(starts[-1]) * width
        first, end = np.searchsorted(keys, zeros + 1), np.searchsorted(keys, zeros + width)
        reading = np.flatnonzero(first < end)
        states["lowest"] = 1
        states["lowest"][reading] = keys[first[reading]] % width
        states["labels"][reading] = keys[end[reading] - 1] - keys[first[reading]] + 1
        places = offsets(states["labels"] + 2)
        states["group"] = places[:-1]
        wanted = np.repeat(zeros + states["lowest"] - 1 - places[:-1], np.diff(places)) + np.arange(places[-1])
        wanted[places[:-1]] = zeros
        groups = np.searchsorted(keys, wanted).astype(np.int32)
        return cls(
            states, groups, arcs, starts[:-1].astype(np.int32), np.full(len(stages), MANY), bundles, columns
        ), order

    def first_arcs(self) -> np.ndarray:
        """Of each state, and then their number."""
        return np.append(self.groups[self.states["group"]], len(self.arcs))

    def priced_apart(self, arcs: slice, rows: np.ndarray) -> Product:
        """The same with a row of costs of its own for each of these arcs."""
        changed = self.arcs.copy()
        changed["price"][arcs], changed["skip"][arcs] = rows, np.arange(arcs.start, arcs.stop) + 1
        return self._replace(arcs=changed)

    def with_reach(self, stages: Sequence[Transducer]) -> Product:
        """The same with a `reach` for each column, which ranked costs need. `stages` are those that it was made of."""
        symbols, reach, ends = 0, np.zeros(len(self.columns)), offsets([len(stage.arcs) for stage in stages])
        for number, stage in enumerate(stages):
            steps = longest(stage.arcs, np.ones(len(stage.arcs), bool), symbols, not number).max()
            symbols = longest(stage.arcs, stage.arcs[:, OUTPUT] > 0, symbols, not number).max()
            most, used = np.zeros(len(reach)), np.unique(self.arcs["bundle"][ends[number] : ends[number + 1]])
            _most_marks(used, self.bundles, most, np.zeros(len(reach)))
            reach += steps * most
        columns = self.columns.copy()
        # Rewards let two paths differ by twice as much.
        columns["reach"] = np.minimum(reach * (2 if self.bundles["times"].min() < 0 else 1), 2**31)
        return self._replace(columns=columns)


@inlined
def arcs_reading(product: Product, state: int, label: int) -> tuple[int, int]:
    """The first of a state's arcs that read a label, and the one after the last."""
    own = product.states[unsigned(state)]
    at = label - own.lowest + 1 if label else 0
    if label and not 0 < at <= own.labels:
        return signed(0), signed(0)
    return signed(product.groups[unsigned(own.group + at)]), signed(product.groups[unsigned(own.group + at + 1)])


def longest(arcs: np.ndarray, counted: np.ndarray, symbols: int, first: bool = False) -> np.ndarray:
    """For each state, the most `counted` arcs on a way there that reads up to so many symbols.

    What the `first` stage reads does not count. Raises CycleError if there is no bound, or none of any use.
    """
    reads = (arcs[:, INPUT] > 0) & (not first)
    ends = np.column_stack([arcs[:, SOURCE], arcs[:, TARGET], counted]).astype(np.int32)
    most = np.full((3, count_states(arcs)), -1)
    if symbols > MOST_SYMBOLS or not _longest(ends[~reads], ends[reads], 0 if first else int(symbols), most):
        raise CycleError(np.flatnonzero(~reads))
    return most[2]


@kernel
def _longest(silent: np.ndarray, reading: np.ndarray, symbols: int, most: np.ndarray) -> bool:
    """A row of arcs is (source, target, count). `most` has the counts after one symbol, the next, and any."""
    most[0, 0] = 0
    for symbol in range(symbols + 1):
        now, then, changed = most[symbol & 1], most[1 - (symbol & 1)], True
        while changed:
            changed = False
            for arc in range(len(silent)):
                if now[silent[arc, 0]] >= 0 and now[silent[arc, 0]] + silent[arc, 2] > now[silent[arc, 1]]:
                    now[silent[arc, 1]], changed = now[silent[arc, 0]] + silent[arc, 2], True
                    if now[silent[arc, 1]] > (symbol + 1) * (len(now) + 1):
                        return False
        for state in range(len(now)):
            most[2, state], then[state] = max(most[2, state], now[state]), -1
        for arc in range(len(reading)):
            if now[reading[arc, 0]] >= 0:
                then[reading[arc, 1]] = max(then[reading[arc, 1]], now[reading[arc, 0]] + reading[arc, 2])
    return True


@kernel
def _most_marks(used: np.ndarray, bundles: np.ndarray, most: np.ndarray, own: np.ndarray) -> None:
    """For each column, the most marks that one of these bundles has."""
    for bundle in used:
        index = np.int64(bundle)
        while index:
            own[bundles[index].column] += abs(bundles[index].times)
            most[bundles[index].column] = max(most[bundles[index].column], own[bundles[index].column])
            index = np.int64(bundles[index].parent)
        index = np.int64(bundle)
        while index:
            own[bundles[index].column], index = 0.0, np.int64(bundles[index].parent)
