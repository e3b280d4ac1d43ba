"""Ranking conditions, solved by recursive constraint demotion (Tesar and Smolensky 2000).

A condition is two sets of bits: the constraints that prefer the winner, and those that prefer the loser. One of the
first must dominate all of the second.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from graphot.analysis.solve.space import Space, Witness
from graphot.compiled.ranking import SPACING
from graphot.engine.jit import kernel, routine
from graphot.engine.ranking import Ranking
from graphot.model.spec import Assignment

WINNER, LOSER = range(2)
LOWEST = 100.0


class Rankings(Space):
    decision = "ot"

    @cached_property
    def _words(self) -> int:
        return self.size // 64 + 1

    @cached_property
    def _tie_breaks(self) -> np.ndarray:
        """Within a tier, constraints keep their starting order."""
        return np.argsort(np.argsort(-self.start.values, kind="stable")) / (2 * self.size + 1)

    def beats(self, winner: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        conditions = np.empty((len(rivals), 2, self._words), np.uint64)
        return conditions[: _compare(winner, rivals, self.strata, conditions, False)]

    def _demoted(self, conditions: np.ndarray, last: int = -1) -> tuple[np.ndarray, np.ndarray]:
        """Each constraint's tier, and the conditions that are left over if demotion gets stuck."""
        tiers, pending = np.zeros(self.size, np.int64), np.empty(len(conditions), np.int64)
        return tiers, pending[: _demote(conditions, last, pending, np.empty(self._words, np.uint64), tiers)]

    def satisfy(self, conditions: np.ndarray, last: int = -1) -> np.ndarray | None:
        """The constraint `last` is ranked as low as it can be."""
        tiers, stuck = self._demoted(conditions, last)
        return None if len(stuck) else -tiers - self._tie_breaks

    def clash(self, conditions: np.ndarray) -> np.ndarray:
        stuck = self._demoted(conditions)[1]
        chosen = np.zeros(len(stuck), bool)
        _close(conditions, stuck, np.zeros((2, self._words), np.uint64), chosen)
        return stuck[chosen]

    def viable(self, profiles: np.ndarray, conditions: np.ndarray, most: int) -> np.ndarray:
        room = np.empty((len(conditions) + len(profiles), 2, self._words), np.uint64)
        room[: len(conditions)] = conditions
        pending, found = np.empty(len(room), np.int64), np.empty(min(len(profiles), most + 1), np.int64)
        return found[: _viable(profiles, self.strata, room, pending, np.empty(self._words, np.uint64), found)]

    def plainest(self, conditions: np.ndarray) -> Ranking:
        """Every constraint is as high as it can be."""
        return self.tiered(self._demoted(conditions)[0])

    def tiered(self, tiers: np.ndarray) -> Ranking:
        places = np.unique(self.strata * (self.size + 1) + tiers, return_inverse=True)[1]
        values = LOWEST + SPACING * (places.max(initial=0) - places)
        return replace(self.start, values=values, unmet=(Assignment("all", float(values.max(initial=LOWEST))),))

    def trials(self, plainest: Ranking, conditions: np.ndarray) -> Iterator[tuple[np.ndarray, int | None]]:
        """If no constraint does harm at the top of its tier, then none does anywhere in it."""
        values = plainest.values - self._tie_breaks
        yield values, None
        for constraint in range(self.size):
            yield values + (np.arange(self.size) == constraint), constraint

    def necessary(self, witness: Witness) -> np.ndarray:
        """Ranking a constraint never stands in another's way, so what cannot be ranked before one must be below it."""
        above = np.zeros((self.size, self.size), bool)
        for constraint in range(self.size):
            values = witness(partial(self.satisfy, last=constraint))
            assert values is not None
            above[constraint] = values < values[constraint]
        return above


@kernel
def _compare(winner: np.ndarray, rivals: np.ndarray, strata: np.ndarray, out: np.ndarray, give_up: bool) -> int:
    """Write a condition for each rival that differs, and return their number; or give up with -1 at one that bounds
    the winner."""
    count = 0
    for rival in range(len(rivals)):
        top, hope = 1 << 62, False
        for column in range(len(winner)):
            if rivals[rival, column] != winner[column] and strata[column] <= top:
                if strata[column] < top:
                    top, hope = strata[column], False
                    for word in range(out.shape[2]):
                        out[count, WINNER, word] = out[count, LOSER, word] = 0
                side = WINNER if rivals[rival, column] > winner[column] else LOSER
                out[count, side, column >> 6] |= np.uint64(1) << np.uint64(column & 63)
                hope |= side == WINNER
        if top < 1 << 62:
            if give_up and not hope:
                return -1
            count += 1
    return count


@kernel
def _demote(conditions: np.ndarray, last: int, pending: np.ndarray, blocked: np.ndarray, tiers: np.ndarray) -> int:
    """Rank the constraints that prefer no loser, drop the conditions that this meets, and go on with the rest.

    It returns the number of conditions in `pending` that can never be met. `last` waits until nothing else can move.
    """
    left = len(conditions)
    for index in range(left):
        pending[index] = index
    while left or last >= 0:
        for word in range(len(blocked)):
            blocked[word] = 0
            for index in range(left):
                blocked[word] |= conditions[pending[index], LOSER, word]
        if last >= 0:
            blocked[last >> 6] |= np.uint64(1) << np.uint64(last & 63)
        for column in range(len(tiers)):
            tiers[column] += np.int64(blocked[column >> 6] >> np.uint64(column & 63) & np.uint64(1))
        before, left = left, 0
        for index in range(before):
            pending[left] = pending[index]
            left += not _outside(conditions[pending[index], WINNER], blocked)
        if left == before:
            if last < 0:
                break
            last = -1
    return left


@routine
def _outside(bits: np.ndarray, others: np.ndarray) -> bool:
    found = np.uint64(0)
    for word in range(len(bits)):
        found |= bits[word] & ~others[word]
    return found != 0


@kernel
def _close(conditions: np.ndarray, stuck: np.ndarray, union: np.ndarray, chosen: np.ndarray) -> None:
    """Choose conditions until each constraint that prefers a winner among them also prefers a loser.

    It starts from the last and then favours early ones, so that a search can jump far back.
    """
    index = len(stuck) - 1
    while index < len(stuck):
        chosen[index] = True
        for word in range(union.shape[1]):
            union[WINNER, word] |= conditions[stuck[index], WINNER, word]
            union[LOSER, word] |= conditions[stuck[index], LOSER, word]
        index, helps = -1, False
        while not helps and (index := index + 1) < len(stuck):
            for word in range(union.shape[1]):
                helps |= (conditions[stuck[index], LOSER, word] & union[WINNER, word] & ~union[LOSER, word]) != 0


@kernel
def _viable(
    profiles: np.ndarray,
    strata: np.ndarray,
    room: np.ndarray,
    pending: np.ndarray,
    blocked: np.ndarray,
    found: np.ndarray,
) -> int:
    known, count = len(room) - len(profiles), 0
    for index in range(len(profiles)):
        added = _compare(profiles[index], profiles, strata, room[known:], True)
        if added >= 0 and not _demote(room[: known + added], -1, pending, blocked, pending[:0]):
            found[count] = index
            count += 1
            if count == len(found):
                break
    return count
