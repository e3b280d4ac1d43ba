"""What structure the forms can have at some point of a derivation, as far as the rule file shows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from graphot.model.symbols import (
    BASE,
    BOUNDARIES,
    BRACKET_ROLES,
    FOOT_ROLES,
    MORPHEME_CLASS,
    MORPHEME_ROLES,
    STRESS_ROLES,
    SYLLABLE_ROLES,
    UNSYLLABIFIED,
    Chain,
    Kind,
    Maybe,
    Pattern,
    SymbolClass,
)

ERASABLE = ("+", "(", ")")
"""The boundaries that a pattern cannot do without. It finds the others at the edges of any form."""


_SOURCES = {
    **dict.fromkeys(SYLLABLE_ROLES, "'syllabify' gives it, until 'erase .'"),
    UNSYLLABIFIED: "'syllabify' leaves some so where it builds a syllable as one change at a time",
    **dict.fromkeys((*FOOT_ROLES, *BRACKET_ROLES, *STRESS_ROLES), "'foot' gives it, until it is erased"),
    **dict.fromkeys(MORPHEME_ROLES, "segments have it from the sub-GEN below their first level on"),
    BASE: "'copy' makes one",
}


def absent(name: str, where: str) -> str:
    if name in BOUNDARIES:
        return f"'{name}' has been erased {where}"
    return f"none of its segments is '{name.lstrip(MORPHEME_CLASS)}' {where} ({_SOURCES.get(name, 'no step gives it')})"


@dataclass(frozen=True)
class Structure:
    """`present` has each role and boundary that there can be, with the segments that can have it (None: any)."""

    present: dict[str, tuple[str, ...] | None] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.present

    def given(self, names: Iterable[str], segments: tuple[str, ...] | None = None) -> Structure:
        return Structure(self.present | dict.fromkeys(names, segments))

    def merged(self, other: Structure) -> Structure:
        """What a form can have that has the one structure or the other."""
        both = {name: None for name, own in self.present.items() if other.present.get(name, own) != own}
        return Structure(self.present | other.present | both)

    def without(self, names: Iterable[str]) -> Structure:
        return Structure({name: self.present[name] for name in self.present.keys() - {*names}})

    def lack(self, pattern: Pattern) -> str | None:
        """A role or boundary that the pattern needs and cannot find, or None if it may match."""
        if isinstance(pattern, Maybe):
            return None
        if isinstance(pattern, SymbolClass):
            lacks = list(map(self._lack_of, pattern.kinds))
        else:
            lacks = list(map(self.lack, pattern.parts))
        return next(filter(None, lacks), None) if isinstance(pattern, Chain) or all(lacks) else None

    def _lack_of(self, kind: Kind) -> str | None:
        texts = {*kind.texts} if kind.texts else None
        for role in filter(_SOURCES.__contains__, kind.having):
            if (bearers := self.present.get(role, ())) is not None:
                texts = {*bearers} if texts is None else texts & {*bearers}
                if not texts:
                    return role
        if kind.texts and all(text in ERASABLE and text not in self for text in kind.texts):
            return kind.texts[0]
        return None
