"""The logic of ranking conditions (Prince 2002). A set of constraints is the bits of an int."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from graphot.model.errors import LimitError

MOST_SETS = 20_000


class Condition(NamedTuple):
    """One of the constraints that prefer the `winner` is above all that prefer the `loser`."""

    winner: int
    loser: int


def conditions_in(rows: np.ndarray) -> list[Condition]:
    """From those of a space of rankings."""
    return [Condition(*(int.from_bytes(side.tobytes(), "little") for side in row)) for row in rows]


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def losers(conditions: Iterable[Condition]) -> int:
    return union(own.loser for own in conditions)


def unmet(conditions: Iterable[Condition], ranked: int) -> list[Condition]:
    return [own for own in conditions if not own.winner & ranked]


def skeletal_basis(conditions: Iterable[Condition]) -> dict[Condition, list[Condition]]:
    """By fusional reduction (Brasoveanu and Prince 2011). Each of the basis comes with a few that entail it."""
    basis: dict[Condition, list[Condition]] = {}
    waiting = [frozenset(own for own in conditions if own.loser)]
    seen = set(waiting)
    while waiting:
        fused = waiting.pop()
        lower = losers(fused)
        higher = union(own.winner for own in fused) & ~lower
        residues = [frozenset(unmet(fused, 1 << constraint)) for constraint in members(higher)]
        if own_lower := lower & ~losers(frozenset().union(*residues)):
            basis.setdefault(argument := Condition(higher, own_lower), _proof(argument, fused))
        waiting += (own for own in dict.fromkeys(residues) if own not in seen)
        seen.update(residues)
        if len(seen) > MOST_SETS:
            raise LimitError("The ranking arguments have too many disjunctions to be worked out.")
    return basis


def _proof(argument: Condition, fused: Collection[Condition]) -> list[Condition]:
    """A condition against each lower constraint, and against any other that prefers a winner among those."""
    proof: list[Condition] = []
    while owed := (argument.loser | union(own.winner for own in proof) & ~argument.winner) & ~losers(proof):
        options = (own for own in fused if own.loser & owed)
        proof.append(
            min(
                options,
                key=lambda own: ((own.winner & ~argument.winner).bit_count(), -(own.loser & owed).bit_count(), own),
            )
        )
    return proof


def _demoted(conditions: list[Condition], allowed: int) -> list[int]:
    """The tiers into which these constraints can be ranked above all others."""
    tiers = []
    while tier := allowed & ~losers(conditions):
        tiers.append(tier)
        conditions, allowed = unmet(conditions, tier), allowed & ~tier
    return tiers


def highest_places(conditions: list[Condition], constraint: int) -> Iterator[list[int]]:
    """The tiers of each least set of constraints that can stand above one, with that one last.

    Where a winner loses under some ranking that meets the conditions, it loses under one that begins like this: fewer
    constraints above the fatal one leave only more rivals.
    """
    bit = relevant = 1 << constraint
    while (wider := relevant | union(own.winner for own in conditions if own.loser & relevant)) != relevant:
        relevant = wider
    conditions = [own for own in conditions if own.loser & relevant]
    waiting, seen, found = [relevant], {relevant}, list[int]()

    def reaches(allowed: int) -> bool:
        return bool(union(_demoted(conditions, allowed)) & bit)

    while waiting:
        allowed = waiting.pop()
        if (least := next((own for own in found if not own & ~allowed), None)) is None:
            if not reaches(least := allowed):
                continue
            for other in members(allowed & ~bit):
                least &= ~(1 << other) if reaches(least & ~(1 << other)) else -1
            found.append(least)
            yield _demoted(conditions, least)
        waiting += (fewer := {allowed & ~(1 << other) for other in members(least & ~bit)} - seen)
        seen |= fewer
        if len(seen) > MOST_SETS:
            raise LimitError("The ranking arguments have too many disjunctions to be worked out.")


def completed(tiers: list[int], conditions: list[Condition], size: int) -> np.ndarray:
    """Values without ties that begin with these tiers, and meet the conditions."""
    rest = _demoted(unmet(conditions, ranked := union(tiers)), (1 << size) - 1 & ~ranked)
    return -np.argsort([constraint for tier in (*tiers, *rest) for constraint in members(tier)]).astype(float)
