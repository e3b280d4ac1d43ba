"""A grammar's segments, their features, and how they are typed."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from graphot.model.errors import DataError
from graphot.model.features import can_become, contrastive_features, distance
from graphot.model.symbols import (
    BOUNDARIES,
    DIACRITIC,
    ECHO,
    EMPTY,
    FLOATING,
    LONG,
    MORPHEME_CLASS,
    REDUPLICANT,
    SIGN,
    STRAY_BRACKETS,
    STRESS_ROLES,
    STRESSES,
    SYLLABIC,
    TRACE,
    WRITTEN,
    Symbol,
)
from graphot.model.tiers import APART, JOINED, MORAS, Association, Tier

STRESS_MARKS = {"ˈ": STRESSES["1"], "ˌ": STRESSES["2"]}


@dataclass(frozen=True)
class Inventory:
    """A grammar's segments. `features` maps a feature to the segments that are specified for it, and their values.

    `charted` maps a segment to the features that a chart gives it, unspecified ones included. `from_ipa` maps one
    whose values come from the IPA to the words of its description.
    With `syllabic_segments`, each stands for a syllable. With `ipa`, stress and syllabic consonants are written with
    the IPA's marks. `morphemes` has the morphs that are listed for each class, and `reduplicants` the names of those
    that are copies. With `bases`, a form may be followed by that of another word. With `strays`, it may have
    segments outside its syllables.
    """

    segments: tuple[str, ...] = ()
    aliases: dict[str, str] = field(default_factory=dict)
    features: dict[str, dict[str, str]] = field(default_factory=dict)
    stress: bool = False
    from_ipa: dict[str, tuple[str, ...]] = field(default_factory=dict)
    charted: dict[str, tuple[str, ...]] = field(default_factory=dict)
    syllabic_segments: bool = False
    vowels: tuple[str, ...] = ()
    ipa: bool = False
    tiers: tuple[Tier, ...] = ()
    morphemes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    reduplicants: tuple[str, ...] = ()
    bases: bool = False
    strays: bool = False

    @property
    def plain(self) -> bool:
        """Whether any string of its segments is a form, with no more to be known of it."""
        return not (self.tiers or self.morphemes or self.reduplicants or self.bases)

    @property
    def moras(self) -> Tier | None:
        return next((tier for tier in self.tiers if tier.kind == "mora"), None)

    @cached_property
    def spellings(self) -> dict[str, Symbol]:
        known = {text: Symbol(text) for text in self.segments}
        if self.stress:
            known |= {text + digit: Symbol(text, roles) for text in self.segments for digit, roles in STRESSES.items()}
        known |= {text: Symbol(text) for text in BOUNDARIES + self.segments}
        return known | {alias: Symbol(text) for alias, text in self.aliases.items()}

    @cached_property
    def readings(self) -> dict[str, Symbol]:
        """What each piece of a typed form stands for. Of two symbols with one spelling, it is the simpler."""
        known = {text: Symbol(text) for text in BOUNDARIES} | self._signs()
        shapes = [shape for text in self.segments for shape in self._shapes(text)]
        for shape in shapes:
            for spelling in _ways_to_type(shape.spelling) if shape.tagged(WRITTEN) else [shape.spelling]:
                if spelling not in known or len(shape.roles) < len(known[spelling].roles):
                    known[spelling] = shape
        plain = {text: known.get(text) or self._shapes(text)[0] for text in self.segments}
        return known | plain | {alias: plain[text] for alias, text in self.aliases.items()}

    @cached_property
    def literals(self) -> dict[str, Symbol]:
        """What they stand for in a pattern, where a bare segment says nothing of its tone or length."""
        marked = {text: symbol for text, symbol in self.readings.items() if not symbol.is_boundary}
        kept = {*STRESS_ROLES, *(role for symbol in marked.values() for role in symbol.tagged(WRITTEN))}
        return {
            text: Symbol(s.text, tuple(r for r in s.roles if r in kept)) for text, s in marked.items()
        } | self.spellings

    def _shapes(self, text: str) -> list[Symbol]:
        shapes = [Symbol(text)]
        for tier in (tier for tier in self.tiers if text in tier.shapes):
            shapes = [tier.linked(shape, Association(values)) for shape in shapes for values in tier.inherent(text)]
        if self.ipa and text not in self.vowels:
            shapes += [shape.given(SYLLABIC) for shape in shapes]
        return shapes + [shape.given(*roles) for shape in shapes for roles in STRESSES.values() if self.stress]

    def _signs(self) -> dict[str, Symbol]:
        """The pieces of a form that are no segments."""
        signs = {text: Symbol(text, (SIGN, TRACE)) for text in STRESS_MARKS if self.stress}
        signs |= {text: Symbol(text, (SIGN, TRACE)) for text in (APART, JOINED) if self.tiers}
        signs |= {text: Symbol(text, (TRACE,)) for text in STRAY_BRACKETS if self.strays}
        signs |= {f"{{{name}}}": Symbol(f"{{{name}}}", (SIGN, TRACE)) for name in self.morphemes}
        signs |= {symbol.text: symbol for tier in self.tiers for symbol in map(tier.floating, tier.values)}
        if self.moras:
            signs |= dict.fromkeys(MORAS, self.moras.floating(self.moras.values[0]))
            signs |= dict.fromkeys(_ways_to_type(LONG[1:]), Symbol(LONG[1:], (ECHO, TRACE)))
        affix = f"{MORPHEME_CLASS}affix"
        return signs | {n: Symbol(n).given(affix, MORPHEME_CLASS + n, REDUPLICANT) for n in self.reduplicants}

    def classes_of(self, morph: Iterable[Symbol]) -> tuple[str, ...]:
        """The classes that list a morph, whatever its stress."""
        return self._listed.get(_morph_key(morph), ())

    @cached_property
    def _listed(self) -> dict[str, tuple[str, ...]]:
        listed: dict[str, tuple[str, ...]] = {}
        for name, morphs in self.morphemes.items():
            for key in (_morph_key(self.split(morph)) for morph in morphs):
                listed[key] = (*listed.get(key, ()), name)
        return listed

    @cached_property
    def _values(self) -> dict[str, dict[str, str]]:
        return {s: {name: values[s] for name, values in self.features.items() if s in values} for s in self.segments}

    @cached_property
    def _contrastive(self) -> set[str]:
        return contrastive_features(self._values.values())

    def alike(self, segment: str, but: Sequence[str]) -> dict[tuple[str | None, ...], list[str]]:
        """What a segment becomes if only these features are changed, by the values that they then have.

        A chart is exact, so all else must be the same. Among IPA segments the nearest will do.
        """
        own = self._values.get(segment, {})
        found: dict[tuple[str | None, ...], dict[tuple[float, int], list[str]]] = {}
        for other, values in self._values.items():
            if not (own and values) and not {*self.charted.get(segment, ())} & {*self.charted.get(other, ())} & {*but}:
                continue
            changed = [feature for feature in but if own.get(feature) != values.get(feature)]
            if own and values and (segment in self.from_ipa or other in self.from_ipa):
                words = {*self.from_ipa.get(segment, ())} ^ {*self.from_ipa.get(other, ())}
                if "diphthong" in words or not can_become(own, values, changed):
                    continue
                gap = distance(own, values, changed, self._contrastive), len(words)
            elif all(feature in but for feature, _ in own.items() ^ values.items()):
                gap = 0.0, 0
            else:
                continue
            found.setdefault(tuple(map(values.get, but)), {}).setdefault(gap, []).append(other)
        return {values: by_gap[min(by_gap)] for values, by_gap in found.items()}

    def variants(self, segment: str, free: Sequence[str]) -> list[str]:
        """What a segment becomes if some of these features change. None that a chart specifies is lost."""
        own = tuple(self.features[feature].get(segment) for feature in free)
        return [
            other
            for values, others in self.alike(segment, free).items()
            for other in others
            if values != own and (other in self.from_ipa or all(n or not o for o, n in zip(own, values, strict=True)))
        ]

    def fusions(self, first: str, second: str) -> list[str]:
        """The two segments, and those that have each of their values from one of the two."""
        one, other = self._values.get(first), self._values.get(second)

        def is_blend(values: dict[str, str]) -> bool:
            return bool(one and other and values) and all(
                values.get(name) in (own.get(first), own.get(second)) for name, own in self.features.items()
            )

        return [segment for segment, values in self._values.items() if segment in (first, second) or is_blend(values)]

    def fissions(self, segment: str) -> list[tuple[str, str]]:
        """The pairs that have all of a segment's values between them. One that has none can only be doubled."""
        if not (own := self._values.get(segment, {}).items()):
            return [(segment, segment)]
        lacking = {other: own - values.items() for other, values in self._values.items() if values}
        return [(first, second) for first, second in product(lacking, repeat=2) if not lacking[first] & lacking[second]]

    @cached_property
    def _longest(self) -> re.Pattern[str]:
        return longest_match([*self.readings, EMPTY])

    def split(self, text: str) -> Iterator[Symbol]:
        for piece in self._longest.findall(text):
            if piece in self.readings:
                yield self.readings[piece]
            elif piece != EMPTY:
                raise DataError(f"'{text}' has the unknown symbol '{piece}'. {self._advice(text, piece)}")

    def _advice(self, text: str, piece: str) -> str:
        letter, *marks = list(unicodedata.normalize("NFD", piece))
        if piece in STRESS_MARKS:
            return "Stress needs a 'foot' step, or the statement 'spelling ipa'."
        if marks == [SYLLABIC[1:]] and letter in self.segments:
            return "The mark of a syllabic consonant needs the statement 'spelling ipa'."
        if piece == "~":
            return "Another word's form can follow only if a constraint holds 'between base and word'."
        if tag := re.search(r"\{[^{}]*\}", text) if piece == "{" else None:
            return f"No 'morphemes' line has the class {tag[0]}."
        if piece == LONG[1:] or (letter in self.segments and marks):
            return "Add the segment to a class or to 'segments', or make it a bearer on a 'tier' that has this mark."
        return "Add it to a class or to 'segments'."


def _morph_key(morph: Iterable[Symbol]) -> str:
    return "".join(s.without(*STRESS_ROLES).spelling for s in morph if not s.is_boundary or FLOATING in s.roles)


def _ways_to_type(spelling: str) -> list[str]:
    """A colon does for the length mark, and the mark of a syllabic consonant may stand above it."""
    above = unicodedata.normalize("NFC", spelling.replace(SYLLABIC[1:], "\u030d"))
    return [*dict.fromkeys(way for text in (spelling, above) for way in (text, text.replace(LONG[1:], ":")))]


def longest_match(spellings: Iterable[str]) -> re.Pattern[str]:
    """Splits text into these spellings and unknown letters, never parting a letter from its diacritics."""
    known = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return re.compile(f"(?:{known})(?!{DIACRITIC})|.{DIACRITIC}*", re.DOTALL)
