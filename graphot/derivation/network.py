"""The derivations that lead from an input to some wanted outputs, whatever the ranking.

There may be no end to them, so the most direct are found first: an A* search whose costs are edit distances.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Container, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from graphot.derivation.branching import leading_to
from graphot.derivation.deriver import Deriver, State, Successor
from graphot.derivation.tables import StepTable
from graphot.engine.packing import Pack, Packer
from graphot.engine.routes import ASTRAY, ENDED, Routes
from graphot.engine.tags import Mark
from graphot.model.schedule import in_ranking

AT_A_TIME = 32
PATIENCE = 2_000
"""The most steps that are tried in search of an output."""

MOST_ROWS = 200_000

Tables = Callable[[Sequence[State]], Sequence[StepTable | None]]


class Wanted:
    """An output. It matches any boundary of a kind that it lacks, unless that is `shown` elsewhere."""

    def __init__(self, deriver: Deriver, text: str, shown: Container[str] = ()) -> None:
        self.level, self.text, self._levels = deriver.levels[deriver.bottom], text, deriver.levels
        self.omitted = self.level.omitted(text, shown)
        self._letters = self.level.letters(self.level.read(text))

    def letters(self, state: State) -> str | None:
        """None for a form of another kind, such as a meaning."""
        is_alike = self._levels[state.level].kind == self.level.kind
        return self.level.letters(state.whole, self.omitted) if is_alike else None

    def distance(self, letters: str | None) -> int:
        return _distance(letters, self._letters)

    def matches(self, state: State) -> bool:
        """For a state that has ended."""
        return self.letters(state) == self._letters


def _distance(one: str | None, other: str | None) -> int:
    return 0 if one is None or other is None else Levenshtein.distance(one, other)


class Network(NamedTuple):
    """The `steps` from which a wanted output is reached, the first one first, each with the state after each row.

    `ends` numbers the wanted outputs. Unless it is `complete`, less direct derivations may reach them too.
    """

    steps: dict[State, tuple[StepTable, list[State]]]
    ends: dict[State, int]
    complete: bool


def network_of(
    deriver: Deriver,
    start: State,
    wanted: Sequence[Wanted],
    tables: Tables,
    fewest: int,
    most: int,
    patience: int = PATIENCE,
) -> Network:
    """Once each output is found, it goes on until it has the `fewest` steps and all direct ones, or else the `most`."""
    steps: dict[State, tuple[StepTable, list[State]]] = {}
    ends: dict[State, int] = {}
    order, letters, costs, rows, direct = count(), [cache(own.letters) for own in wanted], {start: 0.0}, 0, 0.0
    heap = [(0.0, 0, next(order), 0.0, start)]
    while heap and rows < MOST_ROWS:
        is_found = len({*ends.values()}) == len(wanted)
        is_enough = is_found and len(steps) >= fewest and heap[0][0] > direct
        if is_enough or len(steps) >= (most if is_found else max(most, patience)):
            break
        batch = [heapq.heappop(heap) for _ in range(min(len(heap), AT_A_TIME, 1 + len(steps) // 4))]
        batch = [entry for entry in batch if entry[-2] == costs[entry[-1]] and entry[-1] not in steps]
        for (total, _, _, cost, state), table in zip(batch, tables([entry[-1] for entry in batch]), strict=True):
            if table is None:
                continue
            steps[state] = table, [deriver.move(state, table, row).following for row in range(len(table.lattice))]
            rows += len(table.lattice)
            for following in steps[state][1]:
                further = cost + _distance(letters[0](state), letters[0](following))
                if further >= costs.get(following, np.inf):
                    continue
                costs[following] = further
                rests = [output.distance(own(following)) for output, own in zip(wanted, letters, strict=True)]
                if not deriver.has_ended(following):
                    heapq.heappush(heap, (further + min(rests), min(rests), next(order), further, following))
                elif 0 in rests:
                    ends[following], direct = rests.index(0), direct if is_found else max(direct, total, further)
    useful = leading_to(ends, {state: others for state, (_, others) in steps.items()}) | {start}
    return Network({state: step for state, step in steps.items() if state in useful}, ends, not heap)


class Networks:
    """Gathers networks into one pack. `names` numbers its constraints, and `marks` has one for each plain name."""

    def __init__(self, deriver: Deriver) -> None:
        self.deriver, self._packer = deriver, Packer()
        self.names: dict[str, int] = {}
        self.marks: dict[str, Mark] = {}
        self._steps: list[tuple[State, StepTable]] = []
        self._leads: list[int] = []
        self._ends: list[int] = []

    def add(self, network: Network, forms: Sequence[int]) -> int:
        """Its ends get the numbers of these `forms`. Returns the number of its first lattice."""
        first = len(self._packer)
        leads = {state: first + at for at, state in enumerate(network.steps)}
        leads |= {state: ENDED - forms[number] for state, number in network.ends.items()}
        for state, (table, following) in network.steps.items():
            pack, known = Pack.of(table.lattice), list(table.lattice.legend.constraints)
            names = [in_ranking(known[number], state.ranking) for number in pack.columns["constraint"].tolist()]
            pack.columns["constraint"] = [self.names.setdefault(name, len(self.names)) for name in names]
            self.marks |= {mark.constraint: mark for mark in table.lattice.marks()}
            self._packer.append(pack)
            self._steps.append((state, table))
            self._leads += [leads.get(other, ASTRAY) for other in following]
            self._ends.append(first + len(network.steps))
        return first

    def packed(self, names: Sequence[str]) -> tuple[Pack, Routes]:
        """With the constraints numbered as these names are. No network can be added after that."""
        pack, index = self._packer.pack(), {name: number for number, name in enumerate(names)}
        pack.columns["constraint"] = np.array([index[name] for name in self.names], int)[pack.columns["constraint"]]
        self._first_arcs = pack.extents["arc"]
        return pack, Routes.of(pack, np.array(self._leads, np.int64), np.array(self._ends, np.int64))

    def moves(self, arcs: Sequence[int]) -> list[Successor]:
        """What some arcs of the pack stand for."""
        lattices = np.searchsorted(self._first_arcs, arcs, side="right") - 1
        pairs = zip(lattices.tolist(), (arcs - self._first_arcs[lattices]).tolist(), strict=True)
        return [self.deriver.move(self._steps[at][0], self._steps[at][1], row) for at, row in pairs]
