"""Textbook features for IPA segments.

linse has the descriptions of the Cross-Linguistic Transcription Systems, and soundvectors turns a description into
values. Those are made for comparing sounds, so they are amended where a course in phonology has others.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from graphot.model.features import TONE

Description = tuple[str, ...]
"""The words of a sound's name, such as voiced, velar, stop and consonant."""

# The textbook name of each feature that is taken, with its name in soundvectors.
FEATURES = {
    "syllabic": "syl",
    "sonorant": "son",
    "consonantal": "cons",
    "continuant": "cont",
    "delayed-release": "delrel",
    "lateral": "lat",
    "nasal": "nas",
    "strident": "strid",
    "voice": "voi",
    "spread": "sg",
    "constricted": "cg",
    "labial": "lab",
    "coronal": "cor",
    "dorsal": "dorsal",
    "pharyngeal": "pharyngeal",
    "laryngeal": "laryngeal",
    "anterior": "ant",
    "distributed": "distr",
    "high": "hi",
    "low": "lo",
    "back": "back",
    "front": "front",
    "round": "round",
    "tense": "tense",
    "velaric": "velaric",
    "long": "long",
    "hitone": "hitone",
    "hireg": "hireg",
    "loreg": "loreg",
    "rising": "rising",
    "falling": "falling",
}
_KINDS = {"consonant", "vowel", "diphthong", "cluster"}
_SECONDARY = {"labialized", "palatalized", "labio-palatalized", "velarized", "pre-labialized", "pre-palatalized"}

# Tone accents and tone letters, as Chao's numbers.
_TONES = {"\u030b": "⁵⁵", "\u0301": "⁵", "\u0304": "³", "\u0300": "¹", "\u030f": "¹¹", "\u0302": "⁵¹", "\u030c": "¹⁵"}
_TONES |= {"\u1dc4": "³⁵", "\u1dc5": "¹³", "\u1dc6": "³¹", "\u1dc7": "⁵³", "\u1dc8": "¹⁵¹", "\u1dc9": "⁵¹⁵"}
_TONES |= dict(zip("˩˨˧˦˥¹²³⁴⁵", "¹²³⁴⁵" * 2, strict=True))
# A tie bar changes nothing. The descriptions lack advanced and retracted tongue root, so those are added here.
_TYPED = str.maketrans({":": "ː", "\u0361": None, "\u035c": None, "\u030a": "\u0325", "\u030d": "\u0329", "ˁ": "ˤ"})
_TONGUE_ROOT = {"\u0318": "advanced-tongue-root", "\u0319": "retracted-tongue-root"}
_AMENDS: dict[str, dict[str, int]] = {
    "glottal": {"consonantal": -1, "sonorant": -1, "low": -1},
    "uvular": {"low": -1},
    "epiglottal": {"pharyngeal": 1},
    "labio-velar": {"labial": 1},
    "labio-palatal": {"labial": 1},
    "tap": {"continuant": 1},
    "lateral": {"strident": -1},
    "palatalized": {"back": -1},
    "rhotacized": {"coronal": 1},
    "advanced-tongue-root": {"tense": 1},
    "retracted-tongue-root": {"tense": -1},
    "less-rounded": {"round": -1},
}


@cache
def _names() -> dict[str, str]:
    from linse.util import get_CLTS

    # The list has other alphabets' spellings too. A capital may be an archiphoneme, ı Turkish, and ẹ Yoruba.
    doubtful = re.compile("[A-Z?/ı]|[aeiou]\u0323")
    names = get_CLTS()[1].items()
    return {sound: name for sound, name in names if name and not doubtful.search(unicodedata.normalize("NFD", sound))}


def _listed(text: str) -> Description:
    return tuple((_names().get(text) or _names().get(unicodedata.normalize("NFC", text), "")).split())


def describe(segment: str) -> Description:
    """Empty if it is not one sound of the IPA. A tone's own description follows that of its bearer."""
    text = unicodedata.normalize("NFD", segment).translate(_TYPED).replace("o\u0308", "ø")  # As ü is y.
    if (whole := _listed(text))[-1:] == ("consonant",) and "\u030c" in text and "syllabic" not in whole:
        return whole  # The caron of š is no tone.
    numbers = "".join(_TONES.get(letter, "") for letter in text)
    tone = _listed(numbers)
    if numbers and not tone:
        return ()
    if not (bearer := "".join(letter for letter in text if letter not in _TONES)):
        return tone
    sound = _composed(bearer)
    return (*sound, *tone) if sound else ()


def _composed(text: str) -> Description:
    """The longest listed part, with what each further diacritic does to other sounds."""
    if found := _listed(text):
        return found if found[-1] in _KINDS else ()
    for at in reversed(range(len(text))):
        if unicodedata.category(text[at]) in ("Mn", "Lm", "Sk") and (added := _diacritic(text[at], before=not at)):
            rest = _composed(text[:at] + text[at + 1 :])
            return (*added, *rest) if rest else ()
    return ()


def _diacritic(mark: str, before: bool) -> Description:
    if mark in _TONGUE_ROOT:
        return (_TONGUE_ROOT[mark],)
    for carrier in "antdsl":
        if marked := _listed(mark + carrier if before else carrier + mark):
            return tuple(word for word in marked if word not in _listed(carrier))
    return ()


def chart_of(descriptions: dict[str, Description]) -> dict[str, dict[str, str]]:
    """For each feature, every segment's value: +, - or 0."""
    rows = {segment: _values(words) for segment, words in descriptions.items()}
    backs = [rows[segment].copy() for segment, words in descriptions.items() if {"back", "near-back"} & {*words}]
    for segment, words in descriptions.items():
        # A central vowel is back, unless it would then be the same as a back one.
        if rows[segment] in backs and _is_central(words):
            rows[segment]["back"] = -1
    return {name: {segment: "0+-"[row[name]] for segment, row in rows.items()} for name in FEATURES}


def _is_central(words: Description) -> bool:
    """Plain a is the central vowel of most languages, though the IPA has it at the front."""
    first = set(words[: words.index("to")] if "to" in words else words)
    return "central" in first or {"unrounded", "open", "front"} <= first


def _vector(words: Iterable[str]) -> dict[str, int]:
    bundle = _bundle(" ".join(words))
    return {name: getattr(bundle, theirs) for name, theirs in FEATURES.items()}


@cache
def _bundle(name: str) -> object:
    from soundvectors import SoundVectors

    return SoundVectors()[name]


def _values(description: Description) -> dict[str, int]:
    if not _KINDS & {*description}:
        return _with_tone(dict.fromkeys(FEATURES, 0), description)
    end = max(at for at, word in enumerate(description, 1) if word in _KINDS)
    sound = [word for word in description[:end] if word not in _TONGUE_ROOT.values()]
    values, words = _vector(sound), {part for word in description[:end] for part in word.split("-and-")}
    # A secondary articulation shows in the tongue body and the lips, and is no place of its own.
    primary = _vector(word for word in sound if word not in _SECONDARY)
    values |= {name: primary[name] for name in ("coronal", "dorsal")}
    for name in ("delayed-release", "strident", "labial", "coronal", "dorsal"):
        values[name] = values[name] or -1
    if "sibilant" in words and "palatal" not in words:
        values["strident"] = 1
    for word in sorted(words & _AMENDS.keys()):
        values |= _AMENDS[word]
    if sound[-1] in ("consonant", "cluster"):
        _amend_consonant(values, words)
    elif _is_central(description):
        values |= {"back": 1, "front": -1}
    return _with_tone(values, description[end:])


def _amend_consonant(values: dict[str, int], words: set[str]) -> None:
    if {"glottal", "fricative"} <= words:
        values["spread"] = 1
    if values["consonantal"] < 0 < values["dorsal"]:
        values |= {"coronal": -1, "distributed": 0}
    values["anterior"] = values["anterior"] or (1 if values["labial"] > 0 > values["dorsal"] else -1)
    values["front"] = 1 if values["high"] > 0 > values["back"] else -1


def _with_tone(values: dict[str, int], tone: Description) -> dict[str, int]:
    """A syllabic segment without an accent has none of the tone features."""
    if tone:
        return values | {name: value for name, value in _vector(tone).items() if name in TONE}
    return values | dict.fromkeys(TONE, -1 if values["syllabic"] > 0 else 0)
