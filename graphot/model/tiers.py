"""Tiers of autosegments. A bearer has its links as roles, and an autosegment without links is a trace."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from operator import ne
from typing import Literal, NamedTuple

from graphot.model.symbols import FLOATING, TRACE, Form, Symbol

Melody = tuple[str, ...]

MORAS = ("μ", "µ")
"""The Greek letter, and the sign for micro that keyboards have."""

APART, JOINED = "|", "‿"
"""The signs that part two like autosegments inside a morpheme, and that make them one across a boundary."""


class Association(NamedTuple):
    """A bearer's autosegments. The first may be `continued` from the bearer before, and the last be `continuing`."""

    values: Melody = ()
    continued: bool = False
    continuing: bool = False


class Autosegment(NamedTuple):
    """`bearers` are places in a form. One that floats has none, and stands `at` a place of its own."""

    value: str
    at: int
    bearers: list[int]


@dataclass(frozen=True)
class Tier:
    """A bearer has at `most` so many of the `values`, which for tones go from high to low.

    `shapes` has, for each segment that is a bearer, the autosegments that it can have and the symbol that it then is.
    """

    name: str
    kind: Literal["tone", "mora", "feature"]
    values: Melody
    most: int
    shapes: dict[str, dict[Melody, Symbol]] = field(default_factory=dict, hash=False)

    @cached_property
    def sequences(self) -> dict[str, Melody]:
        """The role for each row of autosegments that a bearer can have. Of three, no neighbours are alike."""
        rows = (row for size in range(1, self.most + 1) for row in product(self.values, repeat=size))
        return {self._sequence(row): row for row in rows if len(row) < 3 or all(map(ne, row, row[1:], strict=False))}

    def _sequence(self, values: Melody) -> str:
        return f"{self.name}:{' '.join(values)}"

    def role(self, value: str) -> str:
        return f"{self.name}={value}"

    @property
    def sharing(self) -> tuple[str, str]:
        """The roles of a bearer that shares an autosegment with the one before, and with the next."""
        return f"{self.name}<", f"{self.name}>"

    @cached_property
    def roles(self) -> tuple[str, ...]:
        written = {role: None for own in self.shapes.values() for shape in own.values() for role in shape.roles}
        return *self.sequences, *map(self.role, self.values), *self.sharing, *written

    def links(self, symbol: Symbol) -> Association:
        values = next((self.sequences[role] for role in symbol.roles if role in self.sequences), ())
        return Association(values, *(role in symbol.roles for role in self.sharing))

    def _roles_of(self, links: Association) -> list[str]:
        shared = [role for role, holds in zip(self.sharing, links[1:], strict=True) if holds]
        return [self._sequence(links.values), *map(self.role, links.values), *shared] if links.values else []

    def bare(self, symbol: Symbol) -> Symbol:
        return symbol.without(*self.roles, *symbol.tagged(self._owner))

    @property
    def _owner(self) -> str:
        return f"{self.name}&"

    def owned(self, symbol: Symbol, morphemes: Sequence[Sequence[str]]) -> Symbol:
        """A bearer whose autosegments are of morphemes with these roles, which need not be its own."""
        return symbol.given(*(" ".join((f"{self._owner}{at}", *roles)) for at, roles in enumerate(morphemes)))

    def morphemes(self, symbol: Symbol) -> list[tuple[str, ...]]:
        """The roles that each of its autosegments has from its morpheme."""
        own = [tuple(role.split()[1:]) for role in symbol.tagged(self._owner)]
        return own or [symbol.morpheme] * len(self.links(symbol).values)

    def linked(self, symbol: Symbol, links: Association) -> Symbol:
        """What a bearer is with these links."""
        shape = self.shapes[symbol.text][links.values]
        return shape.given(*self.bare(symbol).roles, *self._roles_of(links))

    def inherent(self, text: str) -> list[Melody]:
        """The rows of autosegments that leave a bearer the segment that it is."""
        return [values for values, shape in self.shapes.get(text, {}).items() if shape.text == text]

    def floating(self, value: str) -> Symbol:
        text = f"[{value}]" if self.kind == "feature" else value
        return Symbol(text).given(TRACE, FLOATING, *self._roles_of(Association((value,))))

    def alone(self, bearer: Symbol, value: str, morpheme: Sequence[str]) -> Symbol:
        """One autosegment, as patterns see it: with its own morpheme, and its bearer's segment and other roles."""
        return self.bare(bearer).without(TRACE, *bearer.morpheme).given(self.role(value), *morpheme)

    def borne_by(self, symbol: Symbol) -> list[Symbol]:
        return [self.alone(symbol, *own) for own in zip(self.links(symbol).values, self.morphemes(symbol), strict=True)]

    def begun_by(self, symbol: Symbol) -> list[Symbol]:
        """The autosegments that come on the tier with this symbol."""
        _, continued, continuing = self.links(symbol)
        begun = self.borne_by(symbol)[continued:]
        return [*begun[:-1], begun[-1].given(self.sharing[1])] if begun and continuing else begun

    def autosegments(self, form: Form) -> list[Autosegment]:
        found: list[Autosegment] = []
        for at, symbol in enumerate(form):
            values, continued, _ = self.links(symbol)
            if symbol.is_boundary:
                found += [Autosegment(value, at, []) for value in values if FLOATING in symbol.roles]
                continue
            if continued := continued and bool(found):
                found[-1].bearers.append(at)
            found += [Autosegment(value, at, [at]) for value in values[continued:]]
        return found

    def shared(self, form: Form) -> Form:
        """A typed form in which neighbours in a morpheme share what they have alike, unless a sign says otherwise."""
        symbols, last, between = list(form), -1, set[str]()
        for at, symbol in enumerate(form):
            if FLOATING in symbol.roles and self.links(symbol).values:
                last = -1
            elif symbol.text not in self.shapes:
                between.add(symbol.text)
            elif not symbol.is_boundary:
                one = JOINED in between or not (between & {"+", "#", APART} or self.kind == "mora")
                first = self.links(symbol).values[:1]
                if one and last >= 0 and first and first == self.links(form[last]).values[-1:]:
                    symbols[last], symbols[at] = symbols[last].given(self.sharing[1]), symbol.given(self.sharing[0])
                last, between = at, set()
        return tuple(symbols)
