"""Constraints on corresponding segments (McCarthy and Prince 1995, appendix A)."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import combinations, compress
from typing import Any

from graphot.gen.operators.edges import Category, FindEdge
from graphot.model.constraints import Surroundings
from graphot.model.faith import Correspondent, Duty, Faith, Scanner
from graphot.model.inventory import Inventory
from graphot.model.steps import Step
from graphot.model.symbols import (
    ANY_SEGMENT,
    BOUNDARIES,
    MORPHEME_NUMBER,
    PASSING,
    TRACE,
    Form,
    Pattern,
    Symbol,
    SymbolClass,
)
from graphot.model.tiers import Tier

ORDER = f"{PASSING}order "
"""The sign of the role that has a segment's place in the first form."""


class OfClasses(Faith):
    """A constraint that knows segments by their classes alone."""

    def content(self, old: Symbol, new: Symbol | None, inventory: Inventory) -> Hashable:
        return None


class Max(OfClasses):
    looks_ahead = False
    wants_one = True

    def violated_by(self, old: Symbol | None, new: Symbol | None, inventory: Inventory) -> bool:
        return old is not None and new is None and old in self.scope


class Dep(OfClasses):
    def violated_by(self, old: Symbol | None, new: Symbol | None, inventory: Inventory) -> bool:
        return old is None and new is not None and new in self.scope and (not self.after or new in self.after)

    def view(self, old: Symbol, new: Symbol | None, inventory: Inventory) -> Hashable:
        return None


@dataclass(frozen=True)
class OfFeature(Faith):
    """`values` has the segments with each value that counts."""

    values: tuple[SymbolClass, ...] = ()

    def content(self, old: Symbol, new: Symbol | None, inventory: Inventory) -> frozenset[int]:
        return frozenset(number for number, value in enumerate(self.values) if Symbol(old.text) in value)


class MaxFeature(OfFeature):
    """A value that none of a segment's correspondents has, also if it has none."""

    wants_one = True

    def violated_by(self, old: Symbol | None, new: Symbol | None, inventory: Inventory) -> bool:
        kept = self.content(new, None, inventory) if new else frozenset()
        return old is not None and old in self.scope and bool(self.content(old, None, inventory) - kept)


class DepFeature(OfFeature):
    """A value that none of a segment's sources has, also if it has none."""

    def marks(self, olds: Form, new: Symbol | None, inventory: Inventory) -> int:
        if new is None or new not in self.scope or (self.after and new not in self.after):
            return 0
        if self.before and all(TRACE in old.roles for old in olds):
            return 0
        return bool(self.content(new, None, inventory).difference(*(self.content(o, None, inventory) for o in olds)))


@dataclass(frozen=True)
class Ident(Faith):
    """A change in one of the `features`, or without any, into another segment. A tier's name stands for its links."""

    features: tuple[str, ...] = ()
    tiers: tuple[Tier, ...] = ()

    def violated_by(self, old: Symbol | None, new: Symbol | None, inventory: Inventory) -> bool:
        if old is None or new is None or old not in self.scope:
            return False
        if self.tiers and self._linked(old) != self._linked(new):
            return True
        return old.text != new.text and self._values(old.text, inventory) != self._values(new.text, inventory)

    def _values(self, text: str, inventory: Inventory) -> Hashable:
        return (
            tuple([inventory.features[name].get(text) for name in self.features])
            if self.features or self.tiers
            else text
        )

    def _linked(self, symbol: Symbol) -> Hashable:
        return tuple(tier.links(symbol).values for tier in self.tiers)

    def content(self, old: Symbol, new: Symbol | None, inventory: Inventory) -> Hashable:
        values = self._values(old.text, inventory)
        return values == self._values(new.text, inventory) if new else values, self._linked(old)

    @cached_property
    def roles(self) -> set[str]:
        return {*super().roles, *(role for tier in self.tiers for role in tier.sequences)}

    def problem(self, name: str, around: Surroundings) -> str | None:
        if all(kind.texts and {*kind.texts} <= {*BOUNDARIES} for kind in self.scope.kinds):
            return "'ident' compares segments, and this names only boundaries. The segments of a foot are 'footed'"
        return super().problem(name, around)


@dataclass(frozen=True)
class Change(OfClasses):
    """A symbol of the scope that corresponds to one of `to`."""

    to: SymbolClass = ANY_SEGMENT

    counts_stress = True

    def violated_by(self, old: Symbol | None, new: Symbol | None, inventory: Inventory) -> bool:
        return old is not None and new is not None and old in self.scope and new in self.to

    def patterns(self) -> list[Pattern]:
        return [*super().patterns(), self.to]


@dataclass(frozen=True)
class OfPairs(OfClasses):
    """Counts two segments if one is of the scope or, for a constraint `within` that, if both are."""

    within: bool = False

    def counts(self, first: bool, second: bool) -> bool:
        return (first and second) if self.within else (first or second)

    def fused(self, olds: Form) -> int:
        return sum(self.counts(first in self.scope, second in self.scope) for first, second in combinations(olds, 2))


class Uniformity(OfPairs):
    """A segment with several sources."""

    def marks(self, olds: Form, new: Symbol | None, inventory: Inventory) -> int:
        return len(olds) > 1 and new is not None and self.fused(olds) > 0


@dataclass(frozen=True)
class Linearity(OfPairs):
    """Two segments that change places. If it is `strict`, also two that fuse, and so lose their order (Pater 1999)."""

    strict: bool = False

    looks_ahead = False
    heeds_order = True

    def violated_by_swap(self, first: Symbol, second: Symbol) -> bool:
        return self.counts(first in self.scope, second in self.scope)

    def marks(self, olds: Form, new: Symbol | None, inventory: Inventory) -> int:
        return self.fused(olds) if self.strict and new else 0

    def content(self, old: Symbol, new: Symbol | None, inventory: Inventory) -> Hashable:
        return tuple(old.tagged(ORDER))

    def scanners(self, sources: Sequence[Symbol], overtaking: int) -> list[Scanner]:
        """Only so many segments can have passed the next, so the state has those that were last in the first form."""

        def sees(segment: Correspondent) -> Hashable:
            return tuple(
                (n, old in self.scope) for old in segment.olds for n in old.numbers(ORDER)[:1] if segment.second
            )

        def read(latest: Any, own: Any) -> tuple[Hashable, int]:
            marks = sum(self.counts(one, other) for early, one in latest or () for late, other in own if early > late)
            return tuple(sorted((*(latest or ()), *own))[-overtaking:]), marks

        return [Scanner(sees, read)] if overtaking else []


class Integrity(OfClasses):
    """Each further piece of a split segment."""

    wants_one = True

    def marks_of_piece(self, old: Symbol, new: Symbol | None, duty: Duty, inventory: Inventory) -> int | None:
        if duty == "spare":
            return new is not None and old in self.scope
        return 0 if (new is None) == (duty == "fails") else None


@dataclass(frozen=True)
class Contiguity(OfClasses):
    """Each place where the part that stands in correspondence is interrupted: in the `first` form, or the `second`.

    With `morphemes`, that is the part of each morpheme of the scope.
    """

    first: bool = True
    second: bool = True
    morphemes: bool = False

    looks_ahead = False

    @property
    def scans(self) -> tuple[bool, bool]:
        return self.first, self.second

    @property
    def tells_morphemes_apart(self) -> bool:
        return self.morphemes or super().tells_morphemes_apart

    def content(self, old: Symbol, new: Symbol | None, inventory: Inventory) -> Hashable:
        return tuple(old.tagged(MORPHEME_NUMBER)) if self.morphemes else None

    def scanners(self, sources: Sequence[Symbol], overtaking: int) -> list[Scanner]:
        def sees(members: SymbolClass, second: bool, segment: Correspondent) -> bool | None:
            """In the second form, a segment that is no member interrupts too."""
            is_member = any(old in members for old in segment.olds)
            return is_member and segment.matched if segment.second == second and (second or is_member) else None

        def read(state: str | None, matched: bool | None) -> tuple[str | None, int]:
            if matched is None:
                return state, 0
            return ("inside", state == "gap") if matched else (state and "gap", 0)

        parts = Category("morpheme" if self.morphemes else "word", self.scope).instances(sources)
        return [
            Scanner(partial(sees, part.members, side), read)
            for side in compress((False, True), self.scans)
            for part in parts
        ]


@dataclass(frozen=True)
class Anchor(OfClasses):
    """The segment at the `first` edge, of the first form, has a correspondent at the `second`."""

    first: FindEdge = field(kw_only=True)
    second: FindEdge = field(kw_only=True)

    wants_one = True

    def violated_by(self, old: Symbol | None, new: Symbol | None, inventory: Inventory) -> bool:
        at_edge = old is not None and self._roles[0] in old.roles and old in self.scope
        return at_edge and (new is None or self._roles[1] not in new.roles)

    @cached_property
    def _roles(self) -> tuple[str, str]:
        return self.first.role, self.second.role

    @cached_property
    def roles(self) -> set[str]:
        return {*super().roles, *self._roles}

    def labelling(self) -> tuple[list[Step], list[Step]]:
        return [*super().labelling()[0], self.first], [self.second]
