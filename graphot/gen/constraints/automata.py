"""A constraint that was given in Python, as the table that it comes to. So it can be stored, and runs no code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from graphot.engine.tags import Tag
from graphot.gen.stages import Stage
from graphot.gen.sub_gen import SubGen
from graphot.model.constraints import Constraint, Test
from graphot.model.symbols import EDGE, FLOATING, TRACE, Pattern, Symbol, SymbolClass


class Transition(NamedTuple):
    """From a `state`, on a symbol with this `text` that is or is not in each class. The end of a form has no text."""

    state: int
    text: str
    memberships: tuple[bool, ...]
    following: int
    marks: int


@dataclass(frozen=True)
class Automaton(Test):
    """`classes` are those that it asks about, by how they are written. If it reads symbols as they are `spelled`,
    their text has their stress, tone and length. It passes over the symbols that it has no row for."""

    classes: dict[str, SymbolClass] = field(hash=False)
    spelled: bool
    rows: tuple[Transition, ...]

    def patterns(self) -> list[Pattern]:
        return [*self.classes.values()]

    def build(self, constraint: Constraint, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> list[Stage]:
        table: dict[Any, tuple[int, int]] = {row[:3]: row[3:] for row in self.rows}

        def kind_of(symbol: Symbol) -> Any:
            if TRACE in symbol.roles and not (symbol.spelling and (self.spelled or FLOATING in symbol.roles)):
                return None, ()
            return symbol.spelling if self.spelled else symbol.text, tuple(
                symbol in own for own in self.classes.values()
            )

        def moves(state: int, kind: Any) -> Iterator[tuple[tuple[str, ...], list[Tag], int]]:
            following, marks = table.get((state, *(kind_of(EDGE) if kind == EDGE else kind)), (state, 0))
            yield (), sub_gen.mark(constraint.name, marks, constraint.home), following

        return [
            Stage(
                sub_gen.level, sub_gen.builder.labeller(0, alphabet, kind_of, moves, constraint.place), constraint.place
            )
        ]
