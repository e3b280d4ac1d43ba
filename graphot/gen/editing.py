"""Free changes, deletion, insertion and metathesis, and the other steps that work segment by segment."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from graphot.engine.tags import Tag
from graphot.gen.machine import Machine, Move
from graphot.gen.site import Site
from graphot.model.operators import Edit, Erase, Syllabify
from graphot.model.symbols import (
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
    Symbol,
)


class Gap(NamedTuple):
    """How many more segments fit before the next input symbol. `roles` tell the last segment's morpheme.

    An inserted segment is `inside` that morpheme if the next one is of it too. That is guessed, and checked on reading.
    """

    room: int
    roles: tuple[str, ...] = ()
    inside: bool | None = None

    def allows(self, following: Symbol) -> bool:
        return self.inside is None or self.inside == (_morpheme(following) == self.roles)


class Swap(NamedTuple):
    """A segment that is owed, and any morpheme break after it. Once its neighbour is `passed`, the gap after that."""

    first: Symbol
    between: Form = ()
    passed: Gap | None = None


def _morpheme(symbol: Symbol) -> tuple[str, ...]:
    return tuple(role for role in symbol.roles if role in MORPHEME_ROLES)


class Editor:
    def __init__(self, step: Edit, site: Site, alphabet: Sequence[Symbol]) -> None:
        self.step, self.site, self.guesses = step, site, site.guesses(step)
        self.boundaries = [symbol for symbol in (*alphabet, EDGE) if symbol.is_boundary]
        # Each word has its own edges, and so has each syllable that is to stay as it is.
        resyllabified = any(isinstance(later, Syllabify) for later in site.later(step))
        self.reopening = (WORD_BREAK,) if resyllabified else (WORD_BREAK, SYLLABLE_BREAK)
        self.ways = cache(self._ways)
        segments = [symbol for symbol in alphabet if not symbol.is_boundary]
        self.kept: dict[Symbol, list[tuple[Form, list[Tag]]]] = {}
        for old in segments:
            self.kept[old] = [way for new in _variants(step, site, old) for way in self.ways(old, new)]
        self.swappable = [symbol for symbol in segments if symbol in step.swap]

    def _ways(self, old: Symbol | None, new: Symbol | None) -> list[tuple[Form, list[Tag]]]:
        before, after = (symbol.text if symbol else EMPTY for symbol in (old, new))
        tags = self.site.mapping(before, after, (), "edit", self.step.place.line) if before != after else []
        return [((made,) if made else (), tags + marks) for made, marks in self.site.pair(old, new, self.guesses)]

    def moves(self, at: Gap | Swap) -> Iterator[Move]:
        return self._swapping(at) if isinstance(at, Swap) else chain(self._inserting(at), self._reading(at))

    def _inserting(self, at: Gap) -> Iterator[Move]:
        for inside in (True, False) if at.roles and at.inside is None else (at.inside,):
            for text in self.step.insert if at.room else ():
                for written, tags in self.ways(None, Symbol(text, at.roles if inside else ())):
                    yield (), written, tags, Gap(at.room - 1, at.roles, inside)

    def _reading(self, at: Gap) -> Iterator[Move]:
        for symbol in filter(at.allows, self.boundaries):
            yield (symbol,), (symbol,), [], Gap(self.step.per_gap * (symbol in self.reopening))
        for old in filter(at.allows, self.kept):
            following = self._gap_after(old)
            for written, tags in chain(self.kept[old], self.ways(old, None) if old in self.step.delete else ()):
                yield (old,), written, tags, following
        yield from (((old,), (), [], Swap(old)) for old in filter(at.allows, self.swappable))

    def _swapping(self, at: Swap) -> Iterator[Move]:
        first = at.first
        if at.passed:
            yield from (((), written, tags, at.passed) for written, tags in self.kept[first])
            return
        if not at.between and MORPHEME_BREAK in self.boundaries:
            yield (MORPHEME_BREAK,), (), [], Swap(first, (MORPHEME_BREAK,))
        for second in (symbol for symbol in self.swappable if symbol.text != first.text):
            order = self.site.note(
                f"{first.text}{second.text} → {second.text}{first.text}", "edit", self.step.place.line
            )
            order += self.site.swapped(first, second)
            following = Swap(first, (), self._gap_after(second))
            yield from (
                ((second,), written + at.between, order + tags, following) for written, tags in self.kept[second]
            )

    def _gap_after(self, symbol: Symbol) -> Gap:
        return Gap(self.step.per_gap, _morpheme(symbol) if self.step.insert else ())


def edit(step: Edit, site: Site, alphabet: Sequence[Symbol]) -> Machine:
    return site.shop.explore(Gap(step.per_gap), Editor(step, site, alphabet).moves, step.place)


def _variants(step: Edit, site: Site, old: Symbol) -> list[Symbol]:
    """The segment itself, and all that it may change into."""
    inventory = site.below.inventory
    classes = [scope for scope, features in step.changes if old in scope and not features]
    free = sorted({feature for scope, features in step.changes if old in scope for feature in features})
    similar = inventory.variants(old.text, free) if free else []
    others = (Symbol(text, old.roles) for text in inventory.segments if text != old.text and (classes or similar))
    return [old, *(new for new in others if new.text in similar or any(new in scope for scope in classes))]


def erase(step: Erase, site: Site, alphabet: Sequence[Symbol]) -> Machine:
    def without_structure(symbol: Symbol) -> Form:
        roles = (SYLLABLE_ROLES if "." in step.what else ()) + (FOOT_ROLES if "(" in step.what else ())
        if any(role in step.what for role in symbol.roles):
            roles += STRESS_ROLES
        return () if symbol.text in step.what else (symbol.without(*roles),)

    moves: list[Move] = [((symbol,), without_structure(symbol), [], 0) for symbol in (*alphabet, EDGE)]
    return site.shop.explore(0, lambda _: moves)


def find_roots(site: Site, alphabet: Sequence[Symbol]) -> Machine:
    """A word's root is the morpheme that begins with √, or else its first."""

    def moves(at: str) -> Iterator[Move]:
        if at == "word":
            yield (), (), [], "root"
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

    return site.shop.explore("word", moves)
