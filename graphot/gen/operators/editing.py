"""Free changes: deletion, insertion, metathesis, coalescence and splitting. And the erasure of structure."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import NamedTuple

from graphot.engine.tags import Tag
from graphot.gen.correspondence import Way
from graphot.gen.machine import Machine, Move
from graphot.gen.pairing import Indices
from graphot.gen.sub_gen import SubGen
from graphot.model import limits
from graphot.model.errors import LimitError, Place
from graphot.model.inventory import Inventory
from graphot.model.steps import BEYOND_BOUND, Step, Texts
from graphot.model.structure import Structure
from graphot.model.symbols import (
    BASE,
    BRACKET_ROLES,
    EDGE,
    EMPTY,
    FOOT_ROLES,
    MORPHEME_BREAK,
    STRESS_ROLES,
    SYLLABLE_BREAK,
    SYLLABLE_ROLES,
    WORD_BREAK,
    Form,
    Pattern,
    Symbol,
    SymbolClass,
)

NOTHING = SymbolClass(())

SWAP = "\0swap"
"""The text of a symbol that goes before two swapped segments, with the morpheme of the one that was first."""


class Gap(NamedTuple):
    """How many more segments fit before the next input symbol. `roles` tell the last segment's morpheme.

    An inserted segment is `inside` that morpheme if the next one is of it too. That is guessed, and checked on reading.
    """

    room: int
    roles: tuple[str, ...] = ()
    inside: bool | None = None

    def allows(self, following: Symbol) -> bool:
        return self.inside is None or self.inside == (following.morpheme == self.roles)


class Swapped(NamedTuple):
    """Between a SWAP and the end of its pair. Once one segment is written, `gap` is the one that follows the other."""

    gap: Gap | None = None


class Fusing(NamedTuple):
    """The `first` of two segments that become one has been read."""

    first: Symbol


class Editor:
    def __init__(self, step: Edit, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> None:
        self.step, self.sub_gen = step, sub_gen
        self.boundaries = [symbol for symbol in (*alphabet, EDGE) if symbol.is_boundary]
        # Each word has its own edges, and so has each syllable that is to stay as it is.
        resyllabified = any(later.cuts_syllables for later in sub_gen.later(step))
        self.reopening = (WORD_BREAK,) if resyllabified else (WORD_BREAK, SYLLABLE_BREAK)
        self.ways = cache(self._ways)
        self.swaps = [symbol for symbol in alphabet if symbol.text == SWAP]
        segments = [symbol for symbol in alphabet if not symbol.is_boundary and symbol.text != SWAP]
        self.kept: dict[Symbol, list[tuple[Form, list[Tag]]]] = {}
        for old in segments:
            self.kept[old] = [way for new in _variants(step, sub_gen, old) for way in self.ways(old, new)]
        self.swappable = [symbol for symbol in segments if symbol in step.swap]
        self.fusible = [symbol for symbol in segments if symbol in step.fuse]
        if len(self.fusible) ** 2 > limits.RULE_EXPANSIONS:
            raise LimitError(
                f"More than {limits.RULE_EXPANSIONS:,} pairs may fuse. Name fewer, or fuse in the first step."
            )
        # A reduplicant leaves segments out by itself, and to delete them too would make each candidate twice.
        deletable = {old for old in segments if old in step.delete and not sub_gen.is_copy(old)}
        self.others = {
            old: [*(self.ways(old, None) if old in deletable else ()), *self._pieces(old)] for old in segments
        }

    def _ways(self, old: Symbol | None, new: Symbol | None) -> list[Way]:
        before, after = (symbol.text if symbol else EMPTY for symbol in (old, new))
        tags = self._noted(before, after) if before != after else []
        return [(written, tags + marks) for written, marks in self.sub_gen.pair(old, new)]

    def _noted(self, before: str, after: str) -> list[Tag]:
        return self.sub_gen.mapping(before, after, (), "edit", self.step.place.line)

    def _pieces(self, old: Symbol) -> Iterator[Way]:
        for texts in self.sub_gen.below.inventory.fissions(old.text) if old in self.step.split else ():
            after = Symbol(texts[0], old.roles), Symbol(texts[1], old.without(*STRESS_ROLES).roles)
            for written, marks in self.sub_gen.correspond((old,), after, Indices(("1",), ("1", "1"))):
                yield written, self._noted(old.text, "".join(texts)) + marks

    def moves(self, at: Gap | Swapped | Fusing) -> Iterator[Move]:
        if isinstance(at, Gap):
            return chain(self._inserting(at), self._reading(at))
        return self._swapped(at) if isinstance(at, Swapped) else self._fusing(at)

    def _fusing(self, at: Fusing) -> Iterator[Move]:
        """The one segment stands after any boundary that was between the two, and may change as any other does."""
        yield from (((symbol,), (symbol,), [], at) for symbol in self.boundaries if symbol not in (WORD_BREAK, EDGE))
        for second in (symbol for symbol in self.fusible if self._may_fuse(at.first, symbol)):
            texts = self.sub_gen.below.inventory.fusions(at.first.text, second.text)
            results = [Symbol(text, at.first.roles) for text in texts]
            if not self.sub_gen.serial:
                results = [new for fused in results for new in _variants(self.step, self.sub_gen, fused)]
            for new in dict.fromkeys(results):
                noted = self._noted(at.first.text + second.text, new.text)
                for written, marks in self.sub_gen.correspond((at.first, second), (new,), Indices(("1", "2"), ("12",))):
                    yield (second,), written, noted + marks, self._gap_after(second)

    def _may_fuse(self, *pair: Symbol) -> bool:
        """To fuse within a reduplicant, or with its base, would be a way to leave a segment out at no cost."""
        copies = list(map(self.sub_gen.is_copy, pair))
        return not any(copies) or not all(
            copy or BASE in symbol.roles for symbol, copy in zip(pair, copies, strict=True)
        )

    def _inserting(self, at: Gap) -> Iterator[Move]:
        beyond = self.sub_gen.note(BEYOND_BOUND, "") if at.room <= self.step.spare else []
        for inside in (True, False) if at.roles and at.inside is None else (at.inside,):
            for text in self.step.insert if at.room else ():
                for written, tags in self.ways(None, Symbol(text, at.roles if inside else ())):
                    yield (), written, tags + beyond, Gap(at.room - 1, at.roles, inside)

    def _reading(self, at: Gap) -> Iterator[Move]:
        for symbol in filter(at.allows, self.boundaries):
            yield (symbol,), (symbol,), [], Gap(self.step.per_gap if symbol in self.reopening else 0)
        for old in filter(at.allows, self.kept):
            following = self._gap_after(old)
            for written, tags in chain(self.kept[old], self.others[old]):
                yield (old,), written, tags, following
        yield from (((swap,), (), [], Swapped()) for swap in filter(at.allows, self.swaps))
        yield from (((old,), (), [], Fusing(old)) for old in filter(at.allows, self.fusible))

    def _swapped(self, at: Swapped) -> Iterator[Move]:
        """Swapped segments may change, but neither is deleted and nothing comes between them."""
        if at.gap and MORPHEME_BREAK in self.boundaries:
            yield (MORPHEME_BREAK,), (MORPHEME_BREAK,), [], at
        for symbol in () if at.gap else _crossable(self.sub_gen, self.boundaries):
            yield (symbol,), (symbol,), [], at
        for old in self.swappable:
            following = at.gap or Swapped(self._gap_after(old))
            yield from (((old,), written, tags, following) for written, tags in self.kept[old])

    def _gap_after(self, symbol: Symbol) -> Gap:
        return Gap(self.step.per_gap, symbol.morpheme if self.step.insert else ())


def _variants(step: Edit, sub_gen: SubGen, old: Symbol) -> list[Symbol]:
    """The segment itself, and all that it may change into."""
    inventory = sub_gen.below.inventory
    classes = [scope for scope, features in step.changes if old in scope and not features]
    free = sorted({feature for scope, features in step.changes if old in scope for feature in features})
    similar = step.similar(old.text, free, inventory)
    others = (Symbol(text, old.roles) for text in inventory.segments if text != old.text and (classes or similar))
    return [old, *(new for new in others if new.text in similar or any(new in scope for scope in classes))]


def _crossable(sub_gen: SubGen, alphabet: Sequence[Symbol]) -> list[Symbol]:
    """An earlier winner's syllables and feet are no obstacle to a swap. Their boundaries go before the pair."""
    return [symbol for symbol in alphabet if sub_gen.repeated and symbol.text in (".", "(", ")")]


@dataclass(frozen=True)
class Swap(Step):
    """The first part of an `Edit`. As one transducer they would need an arc for each change of each pair."""

    scope: SymbolClass

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        swappable = [symbol for symbol in alphabet if not symbol.is_boundary and symbol in self.scope]

        def moves(owed: Form) -> Iterator[Move]:
            """What is owed begins with a SWAP once the second segment has passed it."""
            if not owed:
                yield from (((symbol,), (symbol,), [], ()) for symbol in (*alphabet, EDGE))
                yield from (((old,), (Symbol(SWAP, old.morpheme),), [], (old,)) for old in swappable)
                return
            if owed[0].text == SWAP:
                yield (), owed[1:], [], ()
                return
            first, paying = owed[-1], (Symbol(SWAP), *owed)
            if len(owed) == 1 and MORPHEME_BREAK in alphabet:
                yield (MORPHEME_BREAK,), (), [], (MORPHEME_BREAK, first)
            yield from (((symbol,), (symbol,), [], owed) for symbol in _crossable(sub_gen, alphabet))
            for second in (symbol for symbol in swappable if symbol.text != first.text):
                note = sub_gen.note("edit", first.text + second.text, second.text + first.text, self.place.line)
                yield (second,), (second,), note + sub_gen.swapped(first, second), paying

        return sub_gen.builder.explore((), moves, self.place)


@dataclass(frozen=True)
class Edit(Step):
    """Free changes anywhere. Each of `changes` is a class and the features it may change in (none: all).

    The last `spare` insertions in a gap are beyond the bound that the file gives, and have a note that says so.
    Features change `singly` where a sub-GEN makes one change at a time.
    """

    changes: tuple[tuple[SymbolClass, Texts], ...] = ()
    delete: SymbolClass = NOTHING
    insert: Texts = ()
    per_gap: int = 1
    swap: SymbolClass = NOTHING
    fuse: SymbolClass = NOTHING
    split: SymbolClass = NOTHING
    spare: int = 0
    singly: bool = False

    corresponds = True

    @property
    def removes(self) -> bool:
        return bool(self.delete.kinds or self.fuse.kinds)

    @property
    def fuses(self) -> bool:
        return bool(self.fuse.kinds)

    @property
    def splits(self) -> bool:
        return bool(self.split.kinds)

    @property
    def overtakes(self) -> int:
        return len(self.swap.kinds[:1])

    def parts(self) -> tuple[Step, ...]:
        return (Swap(self.place, self.swap), self) if self.swap.kinds else (self,)

    def patterns(self) -> list[tuple[Pattern, Place]]:
        classes = (self.delete, self.swap, self.fuse, self.split, *(scope for scope, _ in self.changes))
        return [(found, self.place) for found in classes if found != NOTHING]

    def similar(self, segment: str, free: list[str], inventory: Inventory) -> list[str]:
        together = [[feature] for feature in free] if self.singly else [free]
        return [text for features in together if features for text in inventory.variants(segment, features)]

    def at_once(self) -> Step:
        return replace(self, singly=False) if self.singly else self

    def unchanged(self, inventory: Inventory) -> dict[Place, list[str]]:
        targets: dict[str, set[str]] = {}
        for scope, features in self.changes:
            for segment in scope.texts(inventory.segments):
                targets.setdefault(segment, set()).update(features)
        stuck = [
            segment
            for segment, features in targets.items()
            if any(segment in inventory.features[name] for name in features)
            and not self.similar(segment, sorted(features), inventory)
        ]
        return {self.place: stuck} if stuck else {}

    def leaves(self, before: Structure) -> Structure:
        return before.given(before.present) if self.changes or self.fuse.kinds or self.split.kinds else before

    def joined(self, other: Step) -> Step | None:
        if not isinstance(other, Edit):
            return None
        return Edit(
            self.place,
            self.changes + other.changes,
            SymbolClass.union([self.delete, other.delete]),
            tuple(dict.fromkeys(self.insert + other.insert)),
            max((step.per_gap for step in (self, other) if step.insert), default=1),
            SymbolClass.union([self.swap, other.swap]),
            SymbolClass.union([self.fuse, other.fuse]),
            SymbolClass.union([self.split, other.split]),
            singly=self.singly or other.singly,
        )

    def with_room(self, more: int) -> Step:
        return replace(self, per_gap=self.per_gap + more, spare=more) if self.insert else self

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        return sub_gen.builder.explore(Gap(self.per_gap), Editor(self, sub_gen, alphabet).moves, self.place)


@dataclass(frozen=True)
class Erase(Step):
    """Removes boundaries, or the stress of `secondary` or of all `stressed` symbols."""

    what: Texts

    def leaves(self, before: Structure) -> Structure:
        roles = {".": SYLLABLE_ROLES, "(": (*FOOT_ROLES, *BRACKET_ROLES), "stressed": STRESS_ROLES}
        return before.without(name for what in self.what for name in (what, *roles.get(what, ())))

    @property
    def hides_prosody(self) -> bool:
        return "." in self.what or "(" in self.what

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        def without_structure(symbol: Symbol) -> Form:
            roles = (SYLLABLE_ROLES if "." in self.what else ()) + (FOOT_ROLES if "(" in self.what else ())
            if any(role in self.what for role in symbol.roles):
                roles += STRESS_ROLES
            return () if symbol.text in self.what else (symbol.without(*roles),)

        moves: list[Move] = [((symbol,), without_structure(symbol), [], 0) for symbol in (*alphabet, EDGE)]
        return sub_gen.builder.explore(0, lambda _: moves)
