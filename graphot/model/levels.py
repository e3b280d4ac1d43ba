"""Levels of representation, and how their forms are spelled."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

from graphot.model import limits
from graphot.model.errors import DataError, LimitError, SettingsError, suggestion
from graphot.model.features import can_become, contrastive_features, distance
from graphot.model.files import normal
from graphot.model.symbols import (
    BOUNDARIES,
    DIACRITIC,
    EMPTY,
    MORPHEME_BREAK,
    STRESSES,
    SYLLABLE_BREAK,
    WORD_BREAK,
    Form,
    Symbol,
)
from graphot.model.words import read_word

_NUMBER = re.compile(r"(-?\d+(?:[.,]\d+)?)(Hz|Bark)?", re.IGNORECASE)
_ANGLES = str.maketrans("<>〈〉“”‘’", "⟨⟩⟨⟩\"\"''")


def bark(hertz: float) -> float:
    """Schroeder's formula, which Praat also uses."""
    return 7 * math.asinh(hertz / 650)


@dataclass(frozen=True)
class Continuum:
    """A numeric scale, cut into bins that serve as symbols."""

    name: str
    low: float
    high: float
    step: float
    unit: str = ""

    @cached_property
    def bins(self) -> tuple[str, ...]:
        decimals = max(len(f"{number:f}".rstrip("0").partition(".")[2]) for number in (self.low, self.step))
        count = round((self.high - self.low) / self.step) + 1
        return tuple(f"{self.low + index * self.step:.{decimals}f}" for index in range(count))

    def nearest(self, value: float, unit: str = "") -> str:
        if unit.lower() == "hz" and self.unit.lower() == "bark":
            value = bark(value)
        elif unit and unit.lower() != self.unit.lower():
            raise DataError(f"{self.name} is measured in {self.unit or 'no unit'}, not in {unit}.")
        index = round(max(min((value - self.low) / self.step, len(self.bins)), -1))
        if not 0 <= index < len(self.bins):
            hint = " If it is in hertz, write Hz after it." if self.unit.lower() == "bark" and not unit else ""
            raise DataError(f"{value:g} is outside {self.name}, which runs from {self.low:g} to {self.high:g}.{hint}")
        return self.bins[index]


@dataclass(frozen=True)
class Inventory:
    """A grammar's segments. `features` maps a feature to the segments that are specified for it, and their values.

    `charted` maps a segment to the features that a chart gives it, unspecified ones included. `from_ipa` maps one
    whose values come from the IPA to the words of its description.
    With `syllabic_segments`, each stands for a syllable.
    """

    segments: tuple[str, ...] = ()
    aliases: dict[str, str] = field(default_factory=dict)
    features: dict[str, dict[str, str]] = field(default_factory=dict)
    stress: bool = False
    from_ipa: dict[str, tuple[str, ...]] = field(default_factory=dict)
    charted: dict[str, tuple[str, ...]] = field(default_factory=dict)
    syllabic_segments: bool = False

    @cached_property
    def spellings(self) -> dict[str, Symbol]:
        known = {text: Symbol(text) for text in self.segments}
        if self.stress:
            known |= {text + digit: Symbol(text, roles) for text in self.segments for digit, roles in STRESSES.items()}
        known |= {text: Symbol(text) for text in BOUNDARIES + self.segments}
        return known | {alias: Symbol(text) for alias, text in self.aliases.items()}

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

    @cached_property
    def _longest(self) -> re.Pattern[str]:
        return longest_match([*self.spellings, EMPTY])

    def split(self, text: str) -> Iterator[Symbol]:
        for piece in self._longest.findall(text):
            if piece in self.spellings:
                yield self.spellings[piece]
            elif piece != EMPTY:
                raise DataError(f"'{text}' has the unknown symbol '{piece}'. Add it to a class or to 'segments'.")


def longest_match(spellings: Iterable[str]) -> re.Pattern[str]:
    """Splits text into these spellings and unknown letters, never parting a letter from its diacritics."""
    known = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return re.compile(f"(?:{known})(?!{DIACRITIC})|.{DIACRITIC}*", re.DOTALL)


@dataclass(frozen=True)
class Level:
    """Forms are strings of `segments`, of `names` or of `words` (feature bundles), or else unanalysed `wholes`."""

    name: str
    brackets: tuple[str, str] = ("", "")
    kind: Literal["segments", "names", "words", "wholes"] = "wholes"
    spaced: bool = False
    inventory: Inventory = field(default_factory=Inventory)
    continuum: Continuum | None = None
    posited: tuple[str, ...] = ()

    @property
    def alphabet(self) -> tuple[str, ...]:
        """The segments that comprehension may posit here."""
        return self.posited or self.inventory.segments

    @property
    def runs_together(self) -> bool:
        """Whether a written form does not show where one symbol ends."""
        return self.kind == "segments" and not self.spaced

    def bracketed(self, form: str) -> str:
        return form.join(self.brackets)

    def bare(self, text: str) -> str:
        """A typed form without its level's brackets."""
        text = normal(text).strip()
        left, right = (bracket.translate(_ANGLES) for bracket in self.brackets)
        plain = text.translate(_ANGLES)
        if left and len(text) >= len(left + right) and plain.startswith(left) and plain.endswith(right):
            return text[len(left) : len(text) - len(right)].strip()
        return text

    def read(self, text: str) -> Form:
        """The symbols of a form as a user types it."""
        text = self.bare(text)
        if self.kind == "wholes":
            return (Symbol(text),)
        if len(text) > limits.LINE_LENGTH:
            raise LimitError(f"'{text[:30]}…' is past the limit of {limits.LINE_LENGTH:,} characters.")
        form = tuple(self._segments(text) if self.kind == "segments" else self._units(text))
        if len(form) > limits.FORM_SYMBOLS:
            raise LimitError(f"'{text[:30]}…' is past the limit of {limits.FORM_SYMBOLS:,} symbols in a form.")
        if self.inventory.syllabic_segments and SYLLABLE_BREAK in form and _has_cluster(form):
            raise DataError(f"To find the nuclei of the syllables in '{text}', the grammar needs a class V.")
        return _with_agreement(form) if self.kind == "words" else form

    def symbols(self, form: str) -> Form:
        """The symbols of a form that is in its canonical spelling."""
        return (Symbol(form),) if self.kind == "wholes" else self.read(form)

    def spell(self, form: Sequence[Symbol]) -> str:
        if self.kind == "wholes":
            return "".join(symbol.text for symbol in form)
        if self.kind != "segments":
            space = ", " if self.kind == "words" else " "
            return "".join(space if symbol == WORD_BREAK else symbol.text for symbol in form) or EMPTY
        if self.spaced:
            return " ".join(symbol.spelling for symbol in form).replace("( ", "(").replace(" )", ")") or EMPTY
        text = "".join(symbol.spelling for symbol in form)
        return re.sub(r"(?:^|(?<=[+#]))(?=[+#]|$)", EMPTY, text)

    def canonical(self, text: str) -> str:
        """The one spelling of a form that can be typed in several ways."""
        return self.spell(self.read(text))

    def _segments(self, text: str) -> Iterator[Symbol]:
        text = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
        for index, word in enumerate(re.sub(r"\s*([+#.])\s*", r"\1", text).strip(".").split()):
            if index and not self.spaced:
                yield WORD_BREAK
            yield from self.inventory.split(word)

    def _units(self, text: str) -> Iterator[Symbol]:
        if text == EMPTY:
            return
        if self.kind == "words":
            words = re.split(r"[,;](?![^{}]*\})", text)
        else:
            words = re.sub(r"\s*\+\s*", "+", re.sub(r"(?i)(?<=\d)\s+(?=(Hz|Bark)\b)", "", text)).split()
        for index, word in enumerate(words):
            for position, unit in enumerate(word.split("+")):
                if index or position:
                    yield MORPHEME_BREAK if position else WORD_BREAK
                if unit or self.kind == "words":
                    yield Symbol(self._unit(unit))

    def _unit(self, text: str) -> str:
        if self.kind == "words":
            return str(read_word(text))
        if self.continuum and (number := _NUMBER.fullmatch(text)):
            return self.continuum.nearest(float(number[1].replace(",", ".")), number[2] or "")
        return text


def _has_cluster(form: Form) -> bool:
    return any(not one.is_boundary and not other.is_boundary for one, other in pairwise(form))


def _with_agreement(form: Form) -> Form:
    """Dependents get the head's features as roles, so that agreement can work one word at a time."""
    heads = [word for symbol in form if not symbol.is_boundary and (word := read_word(symbol.text)).head]
    if len(heads) > 1:
        raise DataError(f"A phrase has one head, but both {heads[0]} and {heads[1]} have a star.")
    roles = tuple("=".join(feature) for head in heads for feature in head.features)
    return tuple(s if s.is_boundary or s.text.endswith("*") else Symbol(s.text, roles) for s in form)


def find_level(levels: Sequence[Level], name: str) -> int:
    names = [level.name for level in levels]
    for spellings, wanted in ((names, normal(name)), ([known.lower() for known in names], normal(name).lower())):
        if wanted in spellings:
            return spellings.index(wanted)
    raise SettingsError(f"There is no level '{name}'; the levels are {', '.join(names)}.{suggestion(name, names)}")
