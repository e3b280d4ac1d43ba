"""The natural classes of an inventory, each with its shortest description."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphot.analysis.solve.conditions import members as members_of
from graphot.analysis.solve.conditions import union
from graphot.discovery.sounds import Sounds
from graphot.formats.table import quoted
from graphot.model.features import ARTICULATORS

MOST_FEATURES = 3
MOST_CLASSES = 1_500
LISTED_RATHER = 4
"""In a set that is no class, a class of one feature stands for more than two members, and so on."""

# A description's length is counted in segments of the lexicon.
FEATURE, MAJOR_CLASS, SEGMENT, EDGE, OR_EDGE, COMPLEMENT = 0.5, 0.4, 0.9, 0.4, 0.5, 0.5

# What is rare in the literature costs more: the lack of a feature that is often privative, a feature of fine detail,
# and a class of some vowels and some consonants. Of two that cost as much, a textbook has the more familiar feature.
UNUSUAL, MIXED = 0.25, 0.25
_PRIVATIVE = {*ARTICULATORS, "lateral", "strident", "spread", "constricted", "delayed-release", "nasal", "front"}
_DETAILS = {"front", "tense", "distributed", "laryngeal", "hireg", "velaric"}
_FAMILIAR = (
    "sonorant",
    "voice",
    "nasal",
    "high",
    "back",
    "round",
    "low",
    "continuant",
    "long",
    "stress",
    "hitone",
    "coronal",
)


class NaturalClass(NamedTuple):
    """`members` has a bit for each segment, and one above those for the edge of a word. `text` is its pattern."""

    members: int
    cost: float
    text: str


class Classes:
    """A symbol is a segment, the `edge`, or the answer `yes` or `no` to a question about a place.

    The first class is that of `yes` alone. Those before `inside` have no edge.
    """

    def __init__(self, sounds: Sounds, complements: bool = False) -> None:
        self.sounds, self.size = sounds, len(sounds)
        self.edge, self.yes, self.no = range(self.size, self.size + 3)
        self.everything = (1 << self.size) - 1
        self.vowels = sum(1 << at for at, is_vowel in enumerate(sounds.vowels) if is_vowel)
        self.consonants = self.everything & ~self.vowels
        natural = self._natural()
        for own in [*natural.values()] if complements else ():
            if own.cost <= 2 * FEATURE + 0.1 and (others := self.everything & ~own.members):
                natural.setdefault(others, NaturalClass(others, own.cost + COMPLEMENT, f"[^{own.text.strip('[]')}]"))
        edge = 1 << self.edge
        simple = [own for own in natural.values() if own.cost < 2 * FEATURE and own.members.bit_count() > 1]
        self.all = [NaturalClass(1 << self.yes, 0.0, ""), *natural.values(), NaturalClass(edge, EDGE, "#")]
        self.inside = len(self.all) - 1
        self.all += [NaturalClass(own.members | edge, own.cost + OR_EDGE, f"{{{own.text} #}}") for own in simple[1:]]
        self.numbers = {own.members: number for number, own in enumerate(self.all)}

    @cached_property
    def table(self) -> np.ndarray:
        """For each symbol, 1 under the classes that have it."""
        return np.array([[own.members >> at & 1 for own in self.all] for at in range(self.no + 1)], np.float32)

    def having(self, feature: str, value: str) -> int:
        values = self.sounds.inventory.features.get(feature, {})
        return sum(1 << at for at, segment in enumerate(self.sounds.segments) if values.get(segment) == value)

    @cached_property
    def features(self) -> list[str]:
        """Those in which some segments differ, the most familiar first."""
        chart = self.sounds.inventory.features
        varying = (name for name, values in chart.items() if len({*map(values.get, self.sounds.segments)}) > 1)
        return sorted(varying, key=lambda name: _FAMILIAR.index(name) if name in _FAMILIAR else len(_FAMILIAR))

    def _values(self) -> Iterator[NaturalClass]:
        yield NaturalClass(self.vowels, MAJOR_CLASS, self.sounds.vowel_class)
        yield NaturalClass(self.consonants, MAJOR_CLASS, self.sounds.consonant_class)
        for place, name in enumerate(self.features):
            for value in sorted({*self.sounds.inventory.features[name].values()}):
                is_unusual = name in _DETAILS or (value == "-" and name in _PRIVATIVE)
                cost = FEATURE + UNUSUAL * is_unusual + place / 1000 + (value == "-") / 100
                yield NaturalClass(self.having(name, value), cost, valued(name, value))

    def _natural(self) -> dict[int, NaturalClass]:
        found = {self.everything: NaturalClass(self.everything, MAJOR_CLASS, "segment")}
        values, last = [own for own in self._values() if own.members], [NaturalClass(self.everything, 0.0, "")]
        for _ in range(MOST_FEATURES):
            new: dict[int, NaturalClass] = {}
            for wider, value in ((wider, value) for wider in last for value in values):
                members, cost = wider.members & value.members, wider.cost + value.cost
                if members and members not in found and (members not in new or cost < new[members].cost - 1e-9):
                    new[members] = NaturalClass(members, cost, f"{wider.text} {value.text}".strip())
            last = sorted(new.values(), key=lambda own: own.cost)[: max(MOST_CLASSES - len(found), 0)]
            names = self.sounds.vowel_class, self.sounds.consonant_class
            found |= {own.members: own if own.text in names else own._replace(text=f"[{own.text}]") for own in last}
        broad = {self.everything, *(self.having(name, "+") for name in ("sonorant", "voice"))}
        for members, own in found.items():
            if members & self.vowels and members & self.consonants and members not in broad:
                found[members] = own._replace(cost=own.cost + MIXED)
        for at in range(self.size):
            cost = min(found[1 << at].cost, SEGMENT) if 1 << at in found else SEGMENT
            found[1 << at] = NaturalClass(1 << at, cost, self.listed(1 << at))
        return found

    def listed(self, members: int) -> str:
        """A pattern that names each member."""
        texts = [self.literal(at) for at in members_of(members)]
        return texts[0] if len(texts) == 1 else f"{{{' '.join(texts)}}}"

    def literal(self, symbol: int) -> str:
        if symbol == self.edge:
            return "#"
        segment = self.sounds.segments[symbol]
        is_plain = not any(letter in "/*:@=->" or letter.isdigit() for letter in segment) and segment != "Ø"
        return segment if is_plain else quoted(segment)

    def text(self, members: int) -> str:
        """The shortest pattern for any set of symbols."""
        if members in self.numbers:
            return self.all[self.numbers[members]].text
        parts, left = list[str](), members
        within = [own for own in self.all[1 : self.inside + 1] if not own.members & ~members]
        while left:
            best = max(
                within,
                key=lambda own: (
                    (own.members & left).bit_count() - LISTED_RATHER * own.cost * (own.members.bit_count() > 1)
                ),
            )
            parts.append(best.text if best.members & left else self.listed(left).strip("{}"))
            left &= ~best.members if best.members & left else 0
        return f"{{{' '.join(parts)}}}"


def valued(feature: str, value: str) -> str:
    return f"{value}{feature}" if value in "+-" else f"{feature}={value}"


def bits(symbols: Iterable[int]) -> int:
    """A set of symbols."""
    return union(1 << symbol for symbol in symbols)
