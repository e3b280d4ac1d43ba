"""The set of forms that a lattice has on a level, however many they are."""

from __future__ import annotations

from collections.abc import Iterator
from graphlib import TopologicalSorter

from graphot.engine.lattice import Lattice
from graphot.engine.outputs import Letters, letters_in
from graphot.engine.packing import Pack

Places = frozenset[tuple[Letters, int]]
"""Where a beginning can have got to: the letters that are left of an arc, and that arc's target."""


class FormSets:
    """Sets as states of one minimal automaton, so that two sets are the same just if their numbers are."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[bool, tuple[tuple[int, int], ...]], int] = {}
        self._states: list[tuple[bool, tuple[tuple[int, int], ...]]] = []
        self.sizes: list[int] = []

    def number(self, lattice: Lattice, level: int) -> int:
        said, exits, targets = letters_in(Pack.of(lattice, level), 0).rows(), lattice.exits(), lattice.targets.tolist()
        onward: list[Places] = [frozenset({((), lattice.final)})] * (lattice.final + 1)
        for state in reversed(range(lattice.final)):
            ways = ({(said[arc], targets[arc])} if said[arc] else onward[targets[arc]] for arc in exits[state])
            onward[state] = frozenset().union(*ways)
        moves: dict[Places, dict[int, Places]] = {}
        waiting = [onward[0]]
        while waiting:
            if (places := waiting.pop()) not in moves:
                after: dict[int, set[tuple[Letters, int]]] = {}
                for letters, target in (place for place in places if place[0]):
                    after.setdefault(letters[0], set()).update(
                        [(letters[1:], target)] if letters[1:] else onward[target]
                    )
                moves[places] = {letter: frozenset(after[letter]) for letter in sorted(after)}
                waiting += moves[places].values()
        numbers: dict[Places, int] = {}
        for places in TopologicalSorter({places: own.values() for places, own in moves.items()}).static_order():
            ways_on = tuple((letter, numbers[later]) for letter, later in moves[places].items())
            numbers[places] = self._known(((), lattice.final) in places, ways_on)
        return numbers[onward[0]]

    def _known(self, ends: bool, ways: tuple[tuple[int, int], ...]) -> int:
        if (number := self._numbers.setdefault((ends, ways), len(self._states))) == len(self._states):
            self._states.append((ends, ways))
            self.sizes.append(ends + sum(self.sizes[later] for _, later in ways))
        return number

    def forms(self, number: int) -> Iterator[Letters]:
        stack: list[tuple[Letters, int]] = [((), number)]
        while stack:
            letters, state = stack.pop()
            ends, ways = self._states[state]
            if ends:
                yield letters
            stack += (((*letters, letter), later) for letter, later in reversed(ways))
