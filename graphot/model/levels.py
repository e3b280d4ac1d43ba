"""Levels of representation, and how their forms are spelled."""

import math
import re
import unicodedata
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

from graphot.model import limits
from graphot.model.errors import DataError, LimitError, SettingsError, suggestion
from graphot.model.files import normal
from graphot.model.inventory import Inventory
from graphot.model.notation import BASE_SIGN, understood, with_stray_brackets, with_stress_marks
from graphot.model.symbols import (
    EMPTY,
    MORPHEME_BREAK,
    SIGN,
    STRAY_BRACKETS,
    STRESSES,
    SYLLABLE_BREAK,
    TRACE,
    WORD_BREAK,
    Form,
    Symbol,
    is_sign,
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
        if self.kind == "segments" and self.inventory.bases and BASE_SIGN in text:
            return self._with_base(*text.split(BASE_SIGN, 1))
        form = (
            understood(tuple(self._segments(text)), self.inventory)
            if self.kind == "segments"
            else (*self._units(text),)
        )
        if len(form) > limits.FORM_SYMBOLS:
            raise LimitError(f"'{text[:30]}…' is past the limit of {limits.FORM_SYMBOLS:,} symbols in a form.")
        if self.inventory.syllabic_segments and SYLLABLE_BREAK in form and _has_cluster(form):
            raise DataError(f"To find the nuclei of the syllables in '{text}', the grammar needs a class V.")
        return _with_agreement(form) if self.kind == "words" else form

    def _with_base(self, word: str, base: str) -> Form:
        """The other word is one sign at the end. In this level's brackets, it is an input whose output is meant."""
        if not self.bare(base):
            raise DataError(f"In '{word}{BASE_SIGN}{base}', another word should follow the {BASE_SIGN}.")
        is_input = self.bare(base) != base.strip()
        if BASE_SIGN in base and not is_input:
            raise DataError(f"A word has one base, but '{word}{BASE_SIGN}{base}' has two.")
        text = self.bracketed(self.canonical(base)) if is_input else self.canonical(base.strip(" /[]"))
        return *self.read(word), Symbol(f" {BASE_SIGN} {text}", (SIGN, TRACE))

    def symbols(self, form: str) -> Form:
        """The symbols of a form that is in its canonical spelling."""
        return (Symbol(form),) if self.kind == "wholes" else self.read(form)

    def spell(self, form: Sequence[Symbol]) -> str:
        if self.kind == "wholes":
            return "".join(symbol.text for symbol in form)
        if self.kind != "segments":
            space = ", " if self.kind == "words" else " "
            return "".join(space if symbol == WORD_BREAK else symbol.text for symbol in form) or EMPTY
        form = with_stray_brackets(form) if self.inventory.strays else form
        spellings = [spelling for symbol in form if (spelling := symbol.spelling)]
        if self.inventory.ipa and any(spelling[-1] in STRESSES and BASE_SIGN not in spelling for spelling in spellings):
            spellings = self._with_stress_marks(spellings)
        if self.spaced:
            return re.sub(r"(?<=[(⟨ˈˌ]) | (?=[)⟩])", "", " ".join(spellings)) or EMPTY
        return re.sub(r"(?:^|(?<=[+#]))(?=[+#]|$)", EMPTY, "".join(spellings))

    def _with_stress_marks(self, spellings: list[str]) -> list[str]:
        """They may be single letters, so the segments are found again."""
        base = [spelling for spelling in spellings if BASE_SIGN in spelling]
        pieces = spellings[: len(spellings) - len(base)]
        form = tuple(s for piece in (pieces if self.spaced else ["".join(pieces)]) for s in self.inventory.split(piece))
        return [symbol.spelling for symbol in with_stress_marks(form, self.inventory)] + base

    @cached_property
    def _kinds_of_sign(self) -> list[Sequence[str]]:
        floating = [tier.floating(value).text for tier in self.inventory.tiers for value in tier.values]
        strays = STRAY_BRACKETS if self.inventory.strays else ()
        return ["+", "#", ".", "()", floating, strays] if self.kind == "segments" else []

    def shown(self, forms: Iterable[str]) -> list[str]:
        """The boundaries and floating autosegments of each kind that one of these forms has."""
        text = "\n".join(forms)
        return [sign for kind in self._kinds_of_sign if any(sign in text for sign in kind) for sign in kind]

    def omitted(self, form: str, shown: Container[str] = ()) -> set[str]:
        """Those of the kinds that a form says nothing of, unless they are `shown` elsewhere."""
        own = {symbol.text for symbol in self.read(form) if symbol.is_boundary} if self._kinds_of_sign else set()
        return {sign for kind in self._kinds_of_sign if own.isdisjoint(kind) for sign in kind if sign not in shown}

    def given_as(self, form: str, given: Collection[str], shown: Container[str] = ()) -> str:
        """The first of the `given` forms that a form matches, or else the form itself."""
        if form in given or self.kind != "segments":
            return form

        symbols = self.read(form)
        fitting = (
            own for own in given if self.letters(symbols, self.omitted(own, shown)) == self.letters(self.read(own))
        )
        return next(fitting, form)

    def letters(self, form: Sequence[Symbol], omitted: Container[str] = ()) -> str:
        """What two forms are compared by."""
        symbols = (s for s in (with_stray_brackets(form) if self.inventory.strays else form) if not is_sign(s))
        return "".join([s.spelling for s in symbols if not (s.text in omitted and s.is_boundary)])

    def unparsed(self, text: str) -> str:
        """A form without its syllables and feet."""
        return self.spell([symbol for symbol in self.read(text) if not (symbol.is_boundary and symbol.text in ".()")])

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
