"""The segments that a language's forms are made of, and the lines of a rule file that declare them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import compress

from graphot.formats.paradigms import Word
from graphot.model import limits
from graphot.model.errors import LimitError, Place
from graphot.model.files import Files, normal
from graphot.model.inventory import longest_match
from graphot.model.lexicon import STEM
from graphot.model.symbols import DIACRITIC, EMPTY
from graphot.model.text import aligned_rows
from graphot.rules.ipa import describe
from graphot.rules.loader import load_spec

Chart = Mapping[str, Mapping[str, str]]
"""Each segment's values, as the user gives them."""

Segments = tuple[int, ...]
"""A form, as the numbers of its segments."""

ACCENTS = {"ˈ": "\u0301", "ˌ": "\u0300"}
"""The accent that a vowel bears for each mark of stress, so that stress is one more of its features."""

_TONE = re.compile("[\u0300-\u0302\u0304\u030b\u030c\u030f\u1dc4-\u1dc9]")
_MODIFIER = "[\u02b0-\u02c7\u02c9-\u02cb\u02cd-\u02ff\u1d2c-\u1d6a\u1d9b-\u1dbf\u2070-\u207f²³¹:'’]"
_SOUND = re.compile(
    f"[ˈˌ]|(?:[ⁿᵐᵑᶬᶮᶯ](?=[^\\Waeiou]))?.(?:[\u0361\u035c].|{DIACRITIC}|(?![ⁿᵐᵑᶬᶮᶯ][^\\Waeiou]){_MODIFIER})*"
)
_CUTS = re.compile(r"[-‐‑–=+.]")
_SYLLABIC = ("syllabic", "syll", "syl", "vocalic", "voc", "vowel")


class Sounds:
    """`segments` are those of the words, and then their counterparts in stress and length, which may underlie them."""

    def __init__(
        self, words: Sequence[Word], chart: Chart, files: Files, counterparts: bool = True, taken: Collection[str] = ()
    ) -> None:
        self._taken = taken
        self.chart, self._describe = chart, cache(describe)
        self._charted = longest_match(chart) if chart else None
        pieces = {piece for word in words for piece in word.form.split()}
        self.spaced = any(" " in word.form for word in words) and (
            sum(map(self._is_segment, (piece.lstrip("ˈˌ") for piece in pieces))) > len(pieces) / 2
        )
        self.marks_stress = any(mark in word.form for word in words for mark in ACCENTS)
        if cut := next((word for word in words if self._uncut(word.form) != word.form), None):
            files.note("Hyphens, dots and other boundaries in the forms are left out.", cut.place)
        texts = [self._split(word) for word in words]
        counts = Counter(segment for text in texts for segment in text)
        self.aliases = self._spelled_twice(counts)
        heard = sorted(counts.keys() - self.aliases.keys()) if counterparts or not chart else list(chart)
        self.heard = len(heard)
        self.segments = (*heard, *(self._counterparts(heard) if counterparts else ()))
        if len(self.segments) > limits.DISCOVERED_SEGMENTS:
            message = (
                f"The forms have {len(self.segments):,} segments, and at most {limits.DISCOVERED_SEGMENTS} can be."
            )
            raise LimitError(message, Place(words[0].place.file))
        numbers = {segment: number for number, segment in enumerate(self.segments)}
        numbers |= {alias: numbers[segment] for alias, segment in self.aliases.items()}
        self.forms: list[Segments] = [tuple(numbers[segment] for segment in text) for text in texts]
        self.vowels = [self._is_vowel(segment) for segment in self.segments]
        self.vowel_class, self.consonant_class = (self.unused_name(name) for name in "VC")
        rules = "\n".join(
            ["level A" + (" spaced" if self.spaced else ""), "level B", *self.declarations(), "gen A => B"]
        )
        self._level = load_spec("the features", Files({"the features": rules.encode()})).levels[0]
        self.inventory = self._level.inventory

    def __len__(self) -> int:
        return len(self.segments)

    def unused_name(self, name: str) -> str:
        """For a class, which must not be taken for a segment."""
        names = (name, {"V": "Vowel", "C": "Consonant"}.get(name, f"{name}Class"))
        return next((own for own in names if own not in (*self.segments, *self._taken)), f"{name}Class")

    def _is_segment(self, text: str) -> bool:
        return text in self.chart or bool(self._describe(text))

    def _is_vowel(self, segment: str) -> bool:
        values = self.chart.get(segment, {})
        if feature := next((name for name in values if name.lower() in _SYLLABIC), None):
            return values[feature] == "+"
        return not {"vowel", "diphthong", "syllabic"}.isdisjoint(self._describe(segment))

    def _uncut(self, form: str) -> str:
        return _CUTS.sub(lambda cut: cut[0] if any(cut[0] in own for own in self.chart) else "", form).strip()

    def _split(self, word: Word) -> list[str]:
        text = "".join(letter for letter in self._uncut(word.form) if unicodedata.category(letter) != "Cf")
        if " " in text and not self.spaced:
            raise word.error(f"'{word.form}' has a space. Give single words, and put ~ between variants.")
        if len(text) > 10 * limits.DISCOVERED_LENGTH:
            pieces = list(text)
        elif self.spaced:
            pieces = re.findall(r"[ˈˌ]|[^\sˈˌ]+", text)
        else:
            pieces = [] if text == EMPTY else self._pieces(text)
        if len(pieces) > limits.DISCOVERED_LENGTH:
            raise LimitError(f"{word.cell} has over {limits.DISCOVERED_LENGTH} segments.", word.place)
        for piece in (piece for piece in pieces if piece not in ACCENTS and not self._is_segment(piece)):
            advice = "Add it to the chart." if self.chart else "Write it in the IPA, or give a chart with `features`."
            raise word.error(f"'{word.form}' has the unknown symbol '{piece}'. {advice}")
        return self._accented(pieces, word) if self.marks_stress else pieces

    def _pieces(self, text: str) -> list[str]:
        """The chart's segments are found first, unless that would part a letter from its diacritics."""
        pieces: list[str] = []
        while text:
            sound = _SOUND.match(text)[0]  # type: ignore[index]
            charted = self._charted.match(text)[0] if self._charted else ""  # type: ignore[index]
            fits = charted in self.chart and (len(charted) >= len(sound) or not self._describe(sound))
            pieces.append(charted if fits else sound)
            text = text[len(pieces[-1]) :]
        return pieces

    def _accented(self, pieces: list[str], word: Word) -> list[str]:
        segments, accent = [], ""
        for piece in pieces:
            if piece in ACCENTS:
                accent = ACCENTS[piece]
                continue
            if self._is_vowel(piece):
                if piece in self.chart or _toneless(piece) != piece:
                    why = "is in the chart" if piece in self.chart else "has an accent"
                    advice = "Leave ˈ and ˌ out, or give stressed vowels symbols of their own in a chart."
                    raise word.error(f"'{piece}' {why}, so it can take no mark of stress. {advice}")
                piece, accent = _with_accent(piece, accent), ""
            segments.append(piece)
        if accent:
            raise word.error(f"In '{word.form}', a vowel should follow the stress mark.")
        return segments

    def _spelled_twice(self, counts: Counter[str]) -> dict[str, str]:
        """Such as a: beside aː. The commoner spelling stands for both."""
        usual: dict[object, str] = {}
        for segment in sorted(counts, key=lambda own: (-counts[own], own)):
            usual.setdefault(segment if segment in self.chart else self._describe(segment), segment)
        spelled = {own: usual[self._describe(own)] for own in sorted(counts) if own not in self.chart}
        return {own: other for own, other in spelled.items() if own != other}

    def _counterparts(self, heard: Sequence[str]) -> list[str]:
        vowels = [own for own in heard if self._is_vowel(own) and own not in self.chart]
        accents = {"", *("".join(_TONE.findall(unicodedata.normalize("NFD", own))) for own in vowels)}
        lengths = {"", *(own[-1] for own in vowels if own[-1] in "ː:")}
        bare = {_toneless(own).rstrip("ː:") for own in vowels}
        known = {self._describe(own): own for own in heard} | {(): ""}
        for own in sorted(_with_accent(own, accent) + mark for own in bare for accent in accents for mark in lengths):
            known.setdefault(self._describe(own), own)
        return [own for own in known.values() if own and own not in heard]

    def spell(self, form: Iterable[int]) -> str:
        return (" " if self.spaced else "").join(self.segments[number] for number in form) or EMPTY

    def overt(self, text: str) -> str:
        """A form or a morph with its marks of stress, if the words had those."""
        for vowel, marked in sorted(self.stressed().items(), key=lambda pair: -len(pair[0])):
            text = text.replace(vowel, marked)
        return STEM.join(own and self._level.canonical(own) for own in text.split(STEM)) if self.marks_stress else text

    def stressed(self) -> dict[str, str]:
        """The vowels whose accent stands for a mark of stress, each as a rule writes it with that stress."""
        digits = {accent: str(digit) for digit, accent in enumerate(ACCENTS.values(), 1)}
        vowels = (
            own for own, is_vowel in zip(self.segments, self.vowels, strict=True) if is_vowel and self.marks_stress
        )
        letters = {own: unicodedata.normalize("NFD", own) for own in vowels}
        return {own: _toneless(own) + digits[a] for own, text in letters.items() for a in digits if a in text}

    def class_lines(self) -> list[str]:
        lines = []
        for name, kind in (self.vowel_class, True), (self.consonant_class, False):
            if members := [own for own, is_vowel in zip(self.segments, self.vowels, strict=True) if is_vowel == kind]:
                lines.append(f"class {name} = {' '.join(members)}")
        return lines

    def declarations(self) -> list[str]:
        lines = self.class_lines()
        lines += [f"alias {alias} = {segment}" for alias, segment in self.aliases.items()]
        lines += ["spelling ipa"] if self.marks_stress else []
        charted = {own: self.chart[own] for own in self.segments if own in self.chart}
        lines += ["features from ipa"] if len(charted) < len(self.segments) else []
        return lines + _chart_lines(charted) + _chart_lines(self._stress_chart())

    def _stress_chart(self) -> Chart:
        """The IPA would take the accents for tones."""
        stressed = self.stressed()
        vowels = compress(self.segments, self.vowels) if stressed else ()
        digits = {vowel: stressed.get(vowel, "0")[-1] for vowel in vowels}
        degrees = {"stress": "12"} | ({"primary": "1"} if "2" in digits.values() else {})
        degrees |= dict.fromkeys(("hitone", "hireg", "loreg"), "")
        return {vowel: {name: "-+"[digit in own] for name, own in degrees.items()} for vowel, digit in digits.items()}


def _chart_lines(chart: Chart) -> list[str]:
    features = next(iter(chart.values()), {})
    rows = ([f"  {segment}", *values.values()] for segment, values in chart.items())
    return [*aligned_rows([["features", *features], *rows])] if features else []


def _toneless(vowel: str) -> str:
    return normal(_TONE.sub("", unicodedata.normalize("NFD", vowel)))


def _with_accent(vowel: str, accent: str) -> str:
    return normal(re.sub(f"^.{DIACRITIC}*", lambda letter: letter[0] + accent, vowel))
