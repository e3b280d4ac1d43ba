"""The likelihood of some words under constraints on short runs of segments, on any of a few tiers.

One automaton remembers the last segments of each tier, so that each of its arcs has a window on each. A word is
judged among all strings of its length, and that sum is exact.
"""

from collections.abc import Sequence
from copy import copy
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphot.analysis.phonotactics import Table
from graphot.discovery.classes import Classes, members_of
from graphot.engine import acceptors
from graphot.model import limits


class Run(NamedTuple):
    """A constraint against one to three neighbours on a `tier`, each of a class."""

    tier: int
    classes: tuple[int, ...]


def _memory(classes: Classes, tier: int, length: int) -> tuple[np.ndarray, np.ndarray]:
    """The automaton that remembers the last one or two segments of a tier, and those for each of its states."""
    members, edge, nothing = list(members_of(tier)), classes.edge, classes.no
    seen = [
        (nothing, edge),
        *((before, last) for before in ([edge, *members] if length > 1 else [nothing]) for last in members),
    ]
    numbers = {pair: number for number, pair in enumerate(seen)}
    following = np.arange(len(seen), dtype=np.int32)[:, None].repeat(classes.size, axis=1)
    following[:, members] = [[numbers[last if length > 1 else nothing, new] for new in members] for _, last in seen]
    return following, np.array(seen)


class Windows:
    """For each of the tiers, `symbols` has its windows, and `of_arcs` that of each arc or else one past the last.

    `given` has the marks that some other constraints give each arc.
    """

    def __init__(
        self, classes: Classes, memories: dict[int, int], tables: Sequence[Table], most: int = limits.ACCEPTOR_ARCS
    ) -> None:
        self.classes, size, self.covered = classes, classes.size, cache(self._covered)
        automata = {tier: _memory(classes, tier, length) for tier, length in memories.items()}
        self.following, states = np.zeros((1, size), np.int32), list[np.ndarray]()
        for other in (*(own for own, _ in automata.values()), *(own.following for own in tables)):
            self.following, left, right = acceptors.product(self.following, other, most)
            states = [*(own[left] for own in states), right]
        self.symbols, self.of_arcs = dict[int, np.ndarray](), dict[int, np.ndarray]()
        for (tier, (_, seen)), own in zip(automata.items(), states, strict=False):
            last = np.array([*members_of(tier), classes.edge])
            self.symbols[tier] = np.column_stack([seen.repeat(len(last), axis=0), np.tile(last, len(seen))]).astype(
                np.int16
            )
            numbers = np.full((len(own), size + 1), len(self.symbols[tier]))
            numbers[:, last] = own[:, None] * len(last) + np.arange(len(last))
            self.of_arcs[tier] = numbers.ravel()
        self._seen = {tier: seen for tier, (_, seen) in automata.items()}
        self._states = states
        self.names = list(dict.fromkeys(own.name for own in tables))
        marks = [
            sparse.csr_array(table.marks[own].reshape(1, -1))
            for table, own in zip(tables, states[len(automata) :], strict=True)
        ]
        owners = sparse.csr_array(
            np.array([[own.name == name for own in tables] for name in self.names], float).reshape(
                len(self.names), len(tables)
            )
        )
        self.given = owners @ sparse.vstack(marks) if tables else sparse.csr_array((0, self.arcs))

    @property
    def arcs(self) -> int:
        return len(self.following) * (self.classes.size + 1)

    def _covered(self, constraint: Run) -> np.ndarray:
        """Whether each window of its tier has its mark."""
        return self._matches(self.symbols[constraint.tier], constraint.classes)

    def merged(self, constraints: Sequence[Run]) -> Windows:
        """A smaller automaton that serves to fit these: states are one if the same constraints have begun to match."""
        kinds = list(self._states)
        for at, (tier, seen) in enumerate(self._seen.items()):
            runs = [
                own.classes[:size] for own in constraints if own.tier == tier for size in range(1, len(own.classes))
            ]
            begun = np.column_stack([np.zeros(len(seen), np.bool_), *(self._matches(seen, own) for own in runs)])
            kinds[at] = np.unique(np.packbits(begun, axis=1), axis=0, return_inverse=True)[1][kinds[at]]
        numbers = np.zeros(len(self.following), np.int64)
        for own in kinds:
            numbers = np.unique(numbers * (own.max() + 1) + own, return_inverse=True)[1]
        firsts = np.unique(numbers, return_index=True)[1]
        smaller, kept = copy(self), np.sort(firsts)
        smaller.following = np.searchsorted(kept, firsts)[numbers[self.following[kept]]].astype(np.int32)
        arcs = np.arange(self.arcs).reshape(len(self.following), -1)[kept].ravel()
        smaller.of_arcs, smaller.given = {tier: own[arcs] for tier, own in self.of_arcs.items()}, self.given[:, arcs]
        return smaller

    def _matches(self, symbols: np.ndarray, classes: Sequence[int]) -> np.ndarray:
        """Whether each row of symbols ends in these classes."""
        found = np.ones(len(symbols), np.bool_)
        for column, natural in zip(symbols.T[::-1], classes[::-1], strict=False):
            found &= self.classes.table[:, natural].astype(np.bool_)[column]
        return found

    def _distant(self, tier: int) -> np.ndarray:
        """Whether each arc leads from one segment of a tier to another that is not its neighbour."""
        edge, everything = self.classes.edge, self.classes.everything
        _, last, new = np.vstack([self.symbols[tier], [edge] * 3]).T
        before = self.symbols[everything][:, 1][self.of_arcs[everything]]
        return ((last != edge) & (new != edge))[self.of_arcs[tier]] & (last[self.of_arcs[tier]] != before)

    def tallied(self, tier: int, flows: np.ndarray, distant: bool = False) -> np.ndarray:
        """From a number for each arc, their sum for each window; or only that for its `distant` pairs."""
        flows = flows * self._distant(tier) if distant else flows
        return np.bincount(self.of_arcs[tier], flows, len(self.symbols[tier]) + 1)[:-1]

    def observed(self, words: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        """How often each arc is taken."""
        arcs = acceptors.arcs_of(self.following, words)
        return np.bincount(arcs.ravel() + 1, tokens.repeat(arcs.shape[1]), self.arcs + 1)[1:]


class Sample(NamedTuple):
    """Some words, as the number that takes each arc and the number of each length."""

    flows: np.ndarray
    lengths: np.ndarray


class Model:
    """The weights are those of the given constraints, and then those of the induced ones."""

    def __init__(self, windows: Windows, constraints: Sequence[Run], sample: Sample) -> None:
        self.windows, self.constraints, self.sample = windows, list(constraints), sample
        self._marks = {}
        for tier, symbols in windows.symbols.items():
            rows = [
                np.flatnonzero(windows.covered(own)) if own.tier == tier else np.empty(0, int) for own in constraints
            ]
            starts, columns = np.cumsum([0, *map(len, rows)]), np.concatenate([np.empty(0, int), *rows])
            self._marks[tier] = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(rows), len(symbols)))

    @cached_property
    def observed(self) -> np.ndarray:
        return self.marks(self.sample.flows)

    def marks(self, flows: np.ndarray) -> np.ndarray:
        """Of each constraint, if each arc is taken so often."""
        induced = sum(marks @ self.windows.tallied(tier, flows) for tier, marks in self._marks.items())
        return np.concatenate([self.windows.given @ flows, induced])

    def expected(self, weights: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log mass of each length, and how often each arc is taken by so many words of each."""
        windows, first = self.windows, len(self.windows.names)
        masses = np.exp(-(weights[:first] @ windows.given)) if first else np.ones(windows.arcs)
        for tier, marks in self._marks.items():
            masses *= np.exp(-np.append(weights[first:] @ marks, 0))[windows.of_arcs[tier]]
        logs, flows = acceptors.expected(windows.following, masses.reshape(len(windows.following), -1), lengths)
        return logs, flows.ravel()

    def own_shares(self, flows: np.ndarray) -> np.ndarray:
        """For each induced constraint, the share of its work that the others of its tier could not take over."""
        overlaps = sum((marks * self.windows.tallied(tier, flows)) @ marks.T for tier, marks in self._marks.items())
        overlaps = sparse.csr_array(overlaps).toarray() + np.eye(len(self.constraints))
        return 1 / (np.diag(overlaps) * np.diag(np.linalg.inv(overlaps)))

    def for_fitting(self) -> Model:
        """The same likelihood, on as few states as these constraints need."""
        smaller = copy(self)
        smaller.observed, smaller.windows = self.observed, self.windows.merged(self.constraints)
        return smaller

    def __call__(self, weights: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
        """The log-likelihood of the sample, whose `counts` are those of its lengths, and its gradient."""
        logs, flows = self.expected(weights, counts)
        return float(-weights @ self.observed - counts @ logs), self.marks(flows) - self.observed

    def curvature(self, weights: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """A rough second derivative for each weight: marks vary about as much as they are many."""
        return (self.marks(self.expected(weights, counts)[1]) + self.observed) / 2
