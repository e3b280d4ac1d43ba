"""Symbols, of which forms are strings, and the classes and patterns that describe them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

EMPTY = "∅"
DIACRITIC = "[\u0300-\u036f\u1dc0-\u1dff]"
BOUNDARIES = ("+", "#", ".", "(", ")", "√")
# The roles of each position in a syllable. An offglide is a nucleus's second or later segment.
POSITIONS = {"onset": ("onset",), "nucleus": ("nucleus",), "offglide": ("nucleus", "offglide"), "coda": ("coda",)}
WEIGHT_ROLES = ("light", "heavy")
END_ROLES = ("initial-syllable", "root-initial-syllable", "final-syllable")
UNSYLLABIFIED, STRAY_BRACKETS = "unsyllabified", ("⟨", "⟩")
SYLLABLE_ROLES = (*POSITIONS, *WEIGHT_ROLES, *END_ROLES, UNSYLLABIFIED)
FOOT_ROLES = ("footed", "unfooted")
BRACKET_ROLES = ("foot", "main-foot")
STRESS_ROLES = ("stressed", "main", "secondary")
AFFIX_ROLES = ("prefix", "suffix")
MORPHEME_ROLES = ("root", "affix", *AFFIX_ROLES)
STRESSES = {"1": ("main", "stressed"), "2": ("secondary", "stressed")}

# The first sign of these roles tells their kind. A passing role is taken off again by the sub-GEN that gives it.
WRITTEN, MORPHEME_CLASS, MORPHEME_NUMBER, INDEX, PASSING = "'", "+", "+#", "@", "~"
LONG, SYLLABIC = f"{WRITTEN}ː", f"{WRITTEN}\u0329"
REDUPLICANT, BASE = f"{MORPHEME_CLASS}reduplicant", f"{MORPHEME_CLASS}base"

TRACE = "trace"
"""A trace stands among the segments but is none, and steps and patterns pass over it. It is one of these kinds."""
FLOATING, ECHO, GHOST, SIGN, OTHER_WORD = "floating", "echo", "ghost", "sign", "other word"
GEMINATE = "geminate"
"""The role of a consonant that is a coda and also the next onset, where its ECHO stands for it."""


class Symbol(NamedTuple):
    """A segment, name, word or boundary, with the roles that structure gives it (coda, stressed, root)."""

    text: str
    roles: tuple[str, ...] = ()

    @property
    def spelling(self) -> str:
        return _spelling(self) if self.roles else self.text

    @property
    def is_boundary(self) -> bool:
        return self.text in BOUNDARIES or not self.text or TRACE in self.roles

    @property
    def morpheme(self) -> tuple[str, ...]:
        """The roles that it has from its morpheme."""
        return tuple(role for role in self.roles if role in MORPHEME_ROLES or role[:1] == MORPHEME_CLASS)

    def tagged(self, sign: str) -> list[str]:
        """Its roles that begin with a sign."""
        return [role for role in self.roles if role.startswith(sign)]

    def numbers(self, sign: str) -> list[int]:
        return sorted(int(role[len(sign) :]) for role in self.tagged(sign))

    def given(self, *roles: str) -> Symbol:
        return Symbol(self.text, tuple(sorted({*self.roles, *roles})))

    def lasting(self) -> Symbol:
        """Without its passing roles."""
        return self.without(*self.tagged(PASSING))

    def without(self, *roles: str) -> Symbol:
        return Symbol(self.text, tuple(role for role in self.roles if role not in roles))


@lru_cache(1 << 16)
def _spelling(symbol: Symbol) -> str:
    """Accents go on the first letter, and length and the digit of stress after the last."""
    text, roles = symbol
    if GHOST in roles or OTHER_WORD in roles or symbol == CHANGED:
        return ""
    if ECHO in roles:
        return LONG[1:]
    if accents := "".join(role[1:] for role in symbol.tagged(WRITTEN) if role != LONG):
        text = unicodedata.normalize("NFC", re.sub(f"^.{DIACRITIC}*", lambda first: first[0] + accents, text))
    length = LONG[1:] if LONG in roles else ""
    return text + length + ("1" if "main" in roles else "2" if "stressed" in roles else "")


Form = tuple[Symbol, ...]

# Every transducer reads and writes EDGE last. Patterns see it at both ends of a form.
EDGE = Symbol("")
WORD_BREAK, MORPHEME_BREAK, SYLLABLE_BREAK = Symbol("#"), Symbol("+"), Symbol(".")
ROOT_SIGN = Symbol("√")
CHANGED = Symbol("changed", (TRACE,))
"""Ends a form that has had the one change which a serial sub-GEN allows."""


class Kind(NamedTuple):
    """Symbols with one of these texts (None: any but a boundary) that have some roles and lack others."""

    texts: tuple[str, ...] | None = None
    having: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()

    def matches(self, symbol: Symbol) -> bool:
        if TRACE in symbol.roles:
            return FLOATING in self.having and self.matches(symbol.without(TRACE))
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
    def having(cls, *roles: str) -> SymbolClass:
        """The segments that have one of these roles."""
        return cls(tuple(Kind(having=(role,)) for role in roles))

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

    @cached_property
    def roles(self) -> set[str]:
        return {role for kind in self.kinds for role in kind.having + kind.lacking}

    def mentions(self, roles: Iterable[str]) -> bool:
        return not self.roles.isdisjoint(roles)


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


def is_of_morphemes(found: SymbolClass) -> bool:
    """Whether a class takes or leaves each morpheme whole."""
    roles = tuple(found.roles)
    return bool(roles) and Symbol("", roles).morpheme == roles and all(kind.texts is None for kind in found.kinds)


def is_peak(symbol: Symbol) -> bool:
    """Whether it is the first segment of a nucleus."""
    return "nucleus" in symbol.roles and "offglide" not in symbol.roles


def is_sign(symbol: Symbol) -> bool:
    """Whether it only says how a form is to be read."""
    return symbol == ROOT_SIGN or SIGN in symbol.roles
