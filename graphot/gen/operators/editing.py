"""Free changes, deletion, insertion and metathesis, and the other steps that work segment by segment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import NamedTuple

from graphot.engine.tags import Tag
from graphot.gen.machine import Machine, Move
from graphot.gen.sub_gen import SubGen
from graphot.model.errors import Place
from graphot.model.levels import Inventory
from graphot.model.steps import BEYOND_BOUND, Step, Texts
from graphot.model.structure import Structure
from graphot.model.symbols import (
    BRACKET_ROLES,
    EDGE,
    EMPTY,
    FOOT_ROLES,
    MORPHEME_BREAK,
    MORPHEME_ROLES,
    ROOT_SIGN,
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
        return self.inside is None or self.inside == (_morpheme(following) == self.roles)


class Swapped(NamedTuple):
    """Between a SWAP and the end of its pair. Once one segment is written, `gap` is the one that follows the other."""

    gap: Gap | None = None


def _morpheme(symbol: Symbol) -> tuple[str, ...]:
    return tuple(role for role in symbol.roles if role in MORPHEME_ROLES)


class Editor:
    def __init__(self, step: Edit, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> None:
        self.step, self.sub_gen, self.guesses = step, sub_gen, sub_gen.guesses(step)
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

    def _ways(self, old: Symbol | None, new: Symbol | None) -> list[tuple[Form, list[Tag]]]:
        before, after = (symbol.text if symbol else EMPTY for symbol in (old, new))
        tags = self.sub_gen.mapping(before, after, (), "edit", self.step.place.line) if before != after else []
        return [((made,) if made else (), tags + marks) for made, marks in self.sub_gen.pair(old, new, self.guesses)]

    def moves(self, at: Gap | Swapped) -> Iterator[Move]:
        return self._swapped(at) if isinstance(at, Swapped) else chain(self._inserting(at), self._reading(at))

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
            for written, tags in chain(self.kept[old], self.ways(old, None) if old in self.step.delete else ()):
                yield (old,), written, tags, following
        yield from (((swap,), (), [], Swapped()) for swap in filter(at.allows, self.swaps))

    def _swapped(self, at: Swapped) -> Iterator[Move]:
        """Swapped segments may change, but neither is deleted and nothing comes between them."""
        if at.gap and MORPHEME_BREAK in self.boundaries:
            yield (MORPHEME_BREAK,), (MORPHEME_BREAK,), [], at
        for old in self.swappable:
            following = at.gap or Swapped(self._gap_after(old))
            yield from (((old,), written, tags, following) for written, tags in self.kept[old])

    def _gap_after(self, symbol: Symbol) -> Gap:
        return Gap(self.step.per_gap, _morpheme(symbol) if self.step.insert else ())


def _variants(step: Edit, sub_gen: SubGen, old: Symbol) -> list[Symbol]:
    """The segment itself, and all that it may change into."""
    inventory = sub_gen.below.inventory
    classes = [scope for scope, features in step.changes if old in scope and not features]
    free = sorted({feature for scope, features in step.changes if old in scope for feature in features})
    similar = inventory.variants(old.text, free) if free else []
    others = (Symbol(text, old.roles) for text in inventory.segments if text != old.text and (classes or similar))
    return [old, *(new for new in others if new.text in similar or any(new in scope for scope in classes))]


def find_roots(sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
    """A word's root is the morpheme that begins with √, or else its first."""

    def moves(at: str) -> Iterator[Move]:
        if at == "word":
            yield (), (), [], "root"
            if ROOT_SIGN in alphabet:
                yield (), (), [], "prefix"
            return
        if at == "prefix":
            yield (ROOT_SIGN,), (), [], "root"
        else:
            yield from (((edge,), (edge,), [], "word") for edge in (WORD_BREAK, EDGE) if edge in (*alphabet, EDGE))
        for symbol in alphabet:
            if symbol not in (ROOT_SIGN, WORD_BREAK):
                written = symbol if symbol.is_boundary else symbol.given("root" if at == "root" else "affix")
                yield (symbol,), (written,), [], "suffix" if at == "root" and symbol == MORPHEME_BREAK else at

    return sub_gen.builder.explore("word", moves)


@dataclass(frozen=True)
class Swap(Step):
    """The first part of an `Edit`. As one transducer they would need an arc for each change of each pair."""

    scope: SymbolClass

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        swappable = [symbol for symbol in alphabet if not symbol.is_boundary and symbol in self.scope]

        def moves(owed: Form) -> Iterator[Move]:
            if not owed:
                yield from (((symbol,), (symbol,), [], ()) for symbol in (*alphabet, EDGE))
                yield from (((old,), (Symbol(SWAP, _morpheme(old)),), [], (old,)) for old in swappable)
                return
            first = owed[-1]
            if len(owed) == 1 and MORPHEME_BREAK in alphabet:
                yield (MORPHEME_BREAK,), (), [], (MORPHEME_BREAK, first)
            for second in (symbol for symbol in swappable if symbol.text != first.text):
                note = sub_gen.note("edit", first.text + second.text, second.text + first.text, self.place.line)
                yield (second,), (second, *owed), note + sub_gen.swapped(first, second), ()

        return sub_gen.builder.explore((), moves, self.place).minimized()


@dataclass(frozen=True)
class Edit(Step):
    """Free changes anywhere. Each of `changes` is a class and the features it may change in (none: all).

    The last `spare` insertions in a gap are beyond the bound that the file gives, and have a note that says so.
    """

    changes: tuple[tuple[SymbolClass, Texts], ...] = ()
    delete: SymbolClass = NOTHING
    insert: Texts = ()
    per_gap: int = 1
    swap: SymbolClass = NOTHING
    spare: int = 0

    corresponds = deletes = True

    def parts(self) -> tuple[Step, ...]:
        return (Swap(self.place, self.swap), self) if self.swap.kinds else (self,)

    def patterns(self) -> list[tuple[Pattern, Place]]:
        classes = (self.delete, self.swap, *(scope for scope, _ in self.changes))
        return [(found, self.place) for found in classes if found != NOTHING]

    def unchanged(self, inventory: Inventory) -> dict[Place, list[str]]:
        targets: dict[str, set[str]] = {}
        for scope, features in self.changes:
            for segment in scope.texts(inventory.segments):
                targets.setdefault(segment, set()).update(features)
        stuck = [
            segment
            for segment, features in targets.items()
            if any(segment in inventory.features[name] for name in features)
            and not inventory.variants(segment, sorted(features))
        ]
        return {self.place: stuck} if stuck else {}

    def leaves(self, before: Structure) -> Structure:
        return before.given(before.present) if self.changes else before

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
