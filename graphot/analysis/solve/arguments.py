"""Ranking arguments: what the data prove about the ranking, and which winners and losers prove it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from graphot.analysis.solve.conditions import Condition, members, skeletal_basis
from graphot.graph.paths import Path
from graphot.graph.tabular import Tabular

Witnesses = dict[Condition, Callable[[], tuple[Path, Path]] | None]
"""For each condition a way to get its winner and loser, or None if it is a fixed ranking."""


class Comparison(NamedTuple):
    """A winner and a loser with the constraints that prefer each. A fixed ranking has no paths."""

    winner: Path | None
    loser: Path | None
    for_winner: list[str]
    for_loser: list[str]


class Argument(NamedTuple):
    """One of the `higher` constraints is above all of the `lower`, as the comparisons of its `proof` show together."""

    higher: list[str]
    lower: list[str]
    proof: list[Comparison]

    def __str__(self) -> str:
        return f"{' or '.join(self.higher)} >> {', '.join(self.lower)}"


@dataclass(frozen=True, repr=False)
class Arguments(Tabular[Argument]):
    """The skeletal basis: a ranking yields the analysis exactly if it meets each of these, and none follows from the
    others. Any one of the `unnecessary` constraints could be left out of the grammar."""

    unnecessary: Sequence[str] = ()

    def _cells(self) -> tuple[Sequence[str], Sequence[Sequence[object]]]:
        rows = [
            [
                str(argument),
                str(own.winner or "fixed"),
                str(own.loser or ""),
                ", ".join(own.for_winner),
                ", ".join(own.for_loser),
            ]
            for argument in self.rows
            for own in argument.proof
        ]
        return ("argument", "winner", "loser", "for_winner", "for_loser"), rows

    def _remarks(self) -> list[str]:
        remarks = [] if self.rows else ["No constraint must be above another."]
        return [
            *remarks,
            f"Unnecessary, each by itself: {', '.join(self.unnecessary)}"
            if self.unnecessary
            else "Every constraint is necessary.",
        ]


def arguments_from(witnesses: Witnesses, names: Sequence[str], heights: Sequence[float]) -> list[Argument]:
    """From the top of a ranking down."""

    def named(bits: int) -> list[str]:
        return [names[at] for at in members(bits)]

    def compared(condition: Condition) -> Comparison:
        winner, loser = paths() if (paths := witnesses[condition]) else (None, None)
        return Comparison(winner, loser, named(condition.winner), named(condition.loser))

    basis = skeletal_basis(witnesses)
    order = sorted(basis, key=lambda own: ([-max(heights[at] for at in members(side)) for side in own], own))
    return [Argument(named(own.winner), named(own.loser), list(map(compared, basis[own]))) for own in order]
