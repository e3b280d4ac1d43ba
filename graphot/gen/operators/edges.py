"""Categories, and the segments at their edges."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from graphot.gen.machine import FstBuilder, Machine
from graphot.gen.sub_gen import SubGen
from graphot.model.errors import Place
from graphot.model.steps import Step, Texts
from graphot.model.symbols import ANY_SEGMENT, MORPHEME_NUMBER, PASSING, Pattern, Symbol, SymbolClass
from graphot.model.tiers import Tier

_BREAKS = {"phrase": "", "morpheme": "", "word": "#", "syllable": ".", "foot": "()"}


@dataclass(frozen=True)
class Category:
    """Stretches of segments: of the `members`, those between two boundaries, or in one morpheme, or each alone.

    A foot is one that has these `brackets`. An autosegment is one of the members on a `tier`, and has its bearers.
    """

    kind: Literal["phrase", "word", "syllable", "foot", "morpheme", "segment", "autosegment"]
    members: SymbolClass = ANY_SEGMENT
    brackets: SymbolClass | None = None
    tier: Tier | None = None

    def patterns(self) -> list[Pattern]:
        return [
            self.members,
            *filter(None, [self.brackets]),
            *[SymbolClass.having("nucleus")][: self.kind == "syllable"],
        ]

    def among(self, members: SymbolClass) -> Category:
        return replace(self, members=self.members & members)

    def instances(self, alphabet: Sequence[Symbol]) -> list[Category]:
        """Morphemes can overlap, so each is a category of its own."""
        if self.kind != "morpheme":
            return [self]
        numbers = {
            role
            for symbol in alphabet
            for role in symbol.tagged(MORPHEME_NUMBER)
            if symbol.without(*symbol.morpheme).given(*role.split()[1:]) in self.members
        }
        return [Category("phrase", self.members & SymbolClass.having(role)) for role in sorted(numbers)]

    def labeller(self, builder: FstBuilder, alphabet: Sequence[Symbol], left: bool, role: str) -> Machine:
        """Gives a role to the first or the last segment of each, and for each further one a role that begins so."""
        if self.kind in ("segment", "autosegment"):
            roles = [role + "'" * times for times in range(self.tier.most if self.tier else 1)]
            return builder.replacer(alphabet, lambda s: [((s.given(*roles[: self._edges(s, left)]),), [])])
        machine = builder.copier(alphabet)
        for instance in self.instances(alphabet):
            machine @= instance._between_breaks(builder, machine.alphabet(), left, role)
        return machine

    def _edges(self, symbol: Symbol, left: bool) -> int:
        if self.tier is None or symbol.is_boundary:
            return symbol in self.members
        _, continued, continuing = self.tier.links(symbol)
        own = self.tier.borne_by(symbol)
        return sum(alone in self.members for alone in (own[continued:] if left else own[: len(own) - continuing]))

    def _between_breaks(self, builder: FstBuilder, alphabet: Sequence[Symbol], left: bool, role: str) -> Machine:
        def kind_of(symbol: Symbol) -> str:
            if symbol.text not in [*_BREAKS[self.kind]]:
                return "member" if symbol in self.members else "other"
            return "break" if not self.brackets or (symbol.text == "(" and symbol in self.brackets) else "end"

        def moves(at: str, kind: Any) -> Iterator[tuple[tuple[str, ...], list[Any], str]]:
            """That a segment is the last is a guess, and otherwise another is owed."""
            if kind not in ("member", "other"):
                yield from [((), [], "outside" if kind == "end" else "empty")] if at != "owing" else []
            elif kind == "other" or at == "outside":
                yield (), [], at
            elif left:
                yield (role,), [], "outside"
            elif at != "done":
                yield from (((role,), [], "done"), ((), [], "owing"))

        return builder.labeller("outside" if self.brackets else "empty", alphabet, kind_of, moves)


@dataclass(frozen=True)
class FindEdge(Step):
    """Gives a passing role to the segment at one edge of each of a category, in the first form or the second."""

    category: Category
    left: bool
    second: bool

    @property
    def role(self) -> str:
        return f"{PASSING}edge {self.left} {self.second} {zlib.crc32(repr(self.category).encode()):08x}"

    @property
    def places(self) -> Texts:
        return (self.role,)

    @property
    def tells_morphemes_apart(self) -> bool:
        return self.category.kind == "morpheme"

    def patterns(self) -> list[tuple[Pattern, Place]]:
        return [(pattern, self.place) for pattern in self.category.patterns()]

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        return self.category.labeller(sub_gen.builder, alphabet, self.left, self.role)
