"""Symbols, of which forms are strings, and the classes and patterns that describe them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

EMPTY = "∅"
DIACRITIC = "[\u0300-\u036f\u1dc0-\u1dff]"
BOUNDARIES = ("+", "#", ".", "(", ")", "√")
SYLLABLE_ROLES = ("onset", "nucleus", "offglide", "coda")
# The roles of each position in a syllable. An offglide is a nucleus's second or later segment.
POSITIONS = {role: (role,) for role in SYLLABLE_ROLES} | {"offglide": ("nucleus", "offglide")}
FOOT_ROLES = ("footed", "unfooted")
BRACKET_ROLES = ("foot", "main-foot")
STRESS_ROLES = ("stressed", "main", "secondary")
MORPHEME_ROLES = ("root", "affix")
STRESSES = {"1": ("main", "stressed"), "2": ("secondary", "stressed")}


class Symbol(NamedTuple):
    """A segment, name, word or boundary, with the roles that structure gives it (coda, stressed, root)."""

    text: str
    roles: tuple[str, ...] = ()

    @property
    def spelling(self) -> str:
        """Stress is the only role that is written."""
        if "stressed" not in self.roles:
            return self.text
        return self.text + ("1" if "main" in self.roles else "2")

    @property
    def is_boundary(self) -> bool:
        return self.text in BOUNDARIES or not self.text

    def given(self, *roles: str) -> Symbol:
        return Symbol(self.text, tuple(sorted({*self.roles, *roles})))

    def without(self, *roles: str) -> Symbol:
        return Symbol(self.text, tuple(role for role in self.roles if role not in roles))


Form = tuple[Symbol, ...]

# Every transducer reads and writes EDGE last. Patterns see it at both ends of a form.
EDGE = Symbol("")
WORD_BREAK, MORPHEME_BREAK, SYLLABLE_BREAK = Symbol("#"), Symbol("+"), Symbol(".")
ROOT_SIGN = Symbol("√")


class Kind(NamedTuple):
    """Symbols with one of these texts (None: any but a boundary) that have some roles and lack others."""

    texts: tuple[str, ...] | None = None
    having: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()

    def matches(self, symbol: Symbol) -> bool:
        return (
            (not symbol.is_boundary if self.texts is None else symbol.text in self.texts)
            and all(role in symbol.roles for role in self.having)
            and not any(role in symbol.roles for role in self.lacking)
        )

    def narrowed(self, other: Kind) -> Kind:
        texts = self.texts if other.texts is None else other.texts
        if self.texts is not None and other.texts is not None:
            texts = tuple(filter({*other.texts}.__contains__, self.texts))
        return Kind(texts, self.having + other.having, self.lacking + other.lacking)


@dataclass(frozen=True)
class SymbolClass:
    kinds: tuple[Kind, ...]

    def __contains__(self, symbol: Symbol) -> bool:
        if (known := self._members.get(symbol)) is None:
            known = self._members[symbol] = any(kind.matches(symbol) for kind in self.kinds)
        return known

    @cached_property
    def _members(self) -> dict[Symbol, bool]:
        return {}

    @classmethod
    def of(cls, *texts: str) -> SymbolClass:
        return cls((Kind(texts),))

    @classmethod
    def union(cls, classes: Iterable[SymbolClass]) -> SymbolClass:
        """Kinds with the same roles become one, so that a class stays small however it is built."""
        merged: dict[Kind, dict[str, None]] = {}
        for kind in (kind for found in classes for kind in found.kinds if kind.texts != ()):
            key = Kind(None if kind.texts is None else (), *(tuple(sorted({*roles})) for roles in kind[1:]))
            merged.setdefault(key, {}).update(dict.fromkeys(kind.texts or ()))
        return cls(tuple(key._replace(texts=tuple(texts) or None) for key, texts in merged.items()))

    def __and__(self, other: SymbolClass) -> SymbolClass:
        return SymbolClass.union([SymbolClass(tuple(a.narrowed(b) for a in self.kinds for b in other.kinds))])

    def texts(self, segments: tuple[str, ...] = ()) -> tuple[str, ...]:
        """The members, in the order written. `segments` stands in for 'any segment'."""
        found = (text for kind in self.kinds for text in (segments if kind.texts is None else kind.texts))
        return tuple(dict.fromkeys(found))

    def mentions(self, roles: tuple[str, ...]) -> bool:
        return any(role in roles for kind in self.kinds for role in kind.having + kind.lacking)


ANY_SEGMENT = SymbolClass((Kind(),))


@dataclass(frozen=True)
class Chain:
    parts: tuple[Pattern, ...] = ()


@dataclass(frozen=True)
class Either:
    parts: tuple[Pattern, ...]


@dataclass(frozen=True)
class Maybe:
    """The part, once or not at all; if `repeated`, any number of times."""

    part: Pattern
    repeated: bool = False


Pattern = SymbolClass | Chain | Either | Maybe


def can_be_empty(pattern: Pattern) -> bool:
    if isinstance(pattern, SymbolClass | Maybe):
        return isinstance(pattern, Maybe)
    return (all if isinstance(pattern, Chain) else any)(map(can_be_empty, pattern.parts))


def mentions(patterns: Iterable[Pattern], roles: tuple[str, ...]) -> bool:
    return any(found.mentions(roles) for pattern in patterns for found in classes_in(pattern))


def classes_in(pattern: Pattern) -> list[SymbolClass]:
    if isinstance(pattern, SymbolClass):
        return [pattern]
    parts = (pattern.part,) if isinstance(pattern, Maybe) else pattern.parts
    return [found for part in parts for found in classes_in(part)]
