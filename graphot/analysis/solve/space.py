"""The rankings or weightings that a grammar allows, and the conditions that narrow them down.

A condition is one row of an array, and says that one violation profile beats another. No two different profiles may
tie: a ranking is a total order, and weights never cancel by accident. That is also why strata need no more than a
cut: the highest stratum in which two profiles differ decides between them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from graphot.engine.ranking import Ranking

Witness = Callable[[Callable[[np.ndarray], np.ndarray | None]], np.ndarray | None]
"""Given a way to get values from conditions, it adds conditions until those values yield one particular analysis."""


class Space(ABC):
    """`start` gives the constraints, their strata and their fixed rankings. Values are those of `ot` or of `hg`."""

    decision: str

    @property
    def signed(self) -> bool:
        """Whether a weight can be negative."""
        return False

    def __init__(self, start: Ranking) -> None:
        self.start, self.size, self.strata = start, len(start.names), start.strata.astype(np.int64)
        self.fixed = start.fixed[self.strata[start.fixed[:, 0]] == self.strata[start.fixed[:, 1]]]

    @cached_property
    def given(self) -> np.ndarray:
        """The conditions that hold before any datum."""
        return self.above(self.fixed)

    def above(self, pairs: np.ndarray) -> np.ndarray:
        """The conditions that the first constraint of each pair is above the second."""
        rivals = np.zeros((len(pairs), self.size), np.int32)
        np.put_along_axis(rivals, pairs, np.array([1, -1], np.int32), axis=1)
        return self.beats(np.zeros(self.size, np.int32), rivals)

    def within(self, constraints: np.ndarray) -> tuple[Self, np.ndarray]:
        """The space of only these constraints and those in fixed rankings, and the numbers that they have here."""
        start, kept = self.start, np.union1d(constraints, self.fixed).astype(np.int64)
        names, fixed = tuple(start.names[index] for index in kept), np.searchsorted(kept, self.fixed)
        part = Ranking(names, start.values[kept], start.strata[kept], start.plasticities[kept], start.decision, fixed)
        return type(self)(part), kept

    def ranking(self, values: np.ndarray) -> Ranking:
        """Values that `satisfy` or `drawn` gave, as the engine takes them."""
        return replace(self.start, values=values, decision=self.decision)

    def drawn(self, rng: np.random.Generator) -> np.ndarray:
        """Random values that respect the fixed rankings."""
        values = rng.random(self.size) ** 3
        for higher, lower in self.fixed:
            if values[lower] >= values[higher]:
                values[lower] = values[higher] * rng.uniform(0.5, 1)
        return values

    def named_weights(self, plainest: Ranking) -> dict[str, float] | None:
        """None, unless this is a space of weightings."""
        return None

    @abstractmethod
    def beats(self, winner: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """The conditions under which a profile beats each of the rivals that differ from it."""

    @abstractmethod
    def satisfy(self, conditions: np.ndarray) -> np.ndarray | None:
        """Values without ties that meet the conditions, if there are any."""

    @abstractmethod
    def clash(self, conditions: np.ndarray) -> np.ndarray:
        """The numbers of a few conditions that cannot be met together, after `satisfy` has failed on them all."""

    @abstractmethod
    def viable(self, profiles: np.ndarray, conditions: np.ndarray, most: int) -> np.ndarray:
        """The numbers of the distinct profiles that can beat all others. It stops when it has more than `most`."""

    @abstractmethod
    def plainest(self, conditions: np.ndarray) -> Ranking:
        """The solution to show, under the grammar's own decision mechanism. It may have ties."""

    @abstractmethod
    def trials(self, plainest: Ranking, conditions: np.ndarray) -> Iterator[tuple[np.ndarray, int | None]]:
        """Values without ties that all give the same winners only if no way of breaking the ties matters.

        Where a constraint comes with them, only the lattices that violate it need be tried.
        """

    @abstractmethod
    def necessary(self, witness: Witness) -> np.ndarray:
        """A matrix that says which constraint is above which other of its stratum in every solution."""
