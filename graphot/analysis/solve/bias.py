"""Constraint demotion that keeps faithfulness low, and so allows little besides the data."""

from collections.abc import Callable
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from graphot.analysis.solve.conditions import Condition, losers, members, union, unmet

MOST_SUBSETS = 5_000


class Kinds(NamedTuple):
    """The `faithful` constraints, and for each of those the bits of the ones that are more `general`."""

    faithful: int
    general: dict[int, int]

    @classmethod
    def of(cls, is_faithful: np.ndarray, profiles: np.ndarray) -> Kinds:
        """A constraint is more general than another if it marks each candidate as often, and some more often."""
        own = np.flatnonzero(is_faithful)
        marks = profiles[:, own]
        wider = ((marks >= mark[:, None]).all(axis=0) & (marks > mark[:, None]).any(axis=0) for mark in marks.T)
        general = {int(at): union(1 << int(other) for other in own[row]) for at, row in zip(own, wider, strict=True)}
        return cls(union(1 << at for at in general), general)


Choice = Callable[[list[Condition], int, int, Kinds], int]
"""From the conditions, the constraints that are left and the active ones that are free, those to rank next."""


def _cascade(conditions: list[Condition], markedness: int, ranked: int) -> int:
    """How many markedness constraints can follow these, before faithfulness is needed again."""
    left, conditions = markedness, unmet(conditions, ranked)
    while freed := left & ~losers(conditions):
        left, conditions = left & ~freed, unmet(conditions, freed)
    return (markedness & ~left).bit_count()


def _biased(conditions: list[Condition], left: int, active: int, kinds: Kinds) -> int:
    """Prince and Tesar (2004): the smallest set that frees markedness, and of those the one that frees most."""
    markedness, bits = left & ~kinds.faithful, [1 << at for at in members(active)]
    if not _cascade(conditions, markedness, active):
        return active
    for size in range(1, len(bits)):
        subsets = list(map(union, islice(combinations(bits, size), MOST_SUBSETS + 1)))
        if len(subsets) > MOST_SUBSETS:
            break
        freed = [_cascade(conditions, markedness, own) for own in subsets]
        if max(freed):
            return subsets[freed.index(max(freed))]
    for bit in bits:
        active &= ~bit if _cascade(conditions, markedness, active & ~bit) else -1
    return active


def _low_faithfulness(conditions: list[Condition], left: int, active: int, kinds: Kinds) -> int:
    """Hayes (2004): the most specific, and of those the ones that exclude a rival with the fewest helpers."""
    specific = active & ~union(kinds.general[at] for at in members(active))
    helpers = {
        at: min((own.winner & ~kinds.general[at]).bit_count() for own in conditions if own.winner >> at & 1)
        for at in members(specific)
    }
    return union(1 << at for at, count in helpers.items() if count == min(helpers.values()))


BIASES: dict[str, Choice] = {"biased": _biased, "low-faithfulness": _low_faithfulness}


def restrictive_tiers(conditions: list[Condition], size: int, kinds: Kinds, bias: str) -> np.ndarray:
    """Each constraint's tier. Markedness goes first, and faithfulness that prefers no winner last."""
    left, tiers, depth = (1 << size) - 1, np.zeros(size, np.int64), 0
    while left:
        free = left & ~losers(conditions)
        active = free & union(own.winner for own in conditions)
        tier = free & ~kinds.faithful or (BIASES[bias](conditions, left, active, kinds) if active else free)
        tiers[list(members(tier))] = depth
        left, conditions, depth = left & ~tier, unmet(conditions, tier), depth + 1
    return tiers


def restrictiveness(values: np.ndarray, is_faithful: np.ndarray) -> int:
    """Prince and Tesar's r-measure: the pairs in which markedness is above faithfulness."""
    return int((values[~is_faithful, None] > values[is_faithful]).sum())
