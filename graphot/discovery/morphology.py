"""The morphs that words are built from, and the order in which they stand.

A root has one morph. Any other morpheme has two, either of which may be empty: one before its stem and one after.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from graphot.discovery.rewriting import Corpus
from graphot.discovery.sounds import Segments
from graphot.engine.ragged import offsets
from graphot.formats.paradigms import Meaning

HEAD_START = 3
"""How much commoner than a later morpheme the first must be, to be taken for a prefix."""


class Parts(NamedTuple):
    """A morpheme's morphs. A root has none `before` the stem, and stands in the place of the one `after` it."""

    before: int
    after: int


def roots_among(meanings: Sequence[Meaning]) -> set[str]:
    """A root stands alone, or is the rarest in most of its words, if they have no such root."""
    counts = Counter(morpheme for meaning in meanings for morpheme in meaning)

    def rarest(meaning: Meaning) -> str:
        return min(meaning, key=lambda own: counts[own] * (1 if own == meaning[0] else HEAD_START))

    roots = {meaning[0] for meaning in meanings if len(meaning) == 1}
    votes = Counter(rarest(meaning) for meaning in meanings if roots.isdisjoint(meaning))
    roots |= {own for own, count in votes.items() if 2 * count > counts[own]}
    return roots | {rarest(meaning) for meaning in meanings if roots.isdisjoint(meaning)}


class Morphology:
    """Morphs are numbered with those of the affixes first. No word has more morphemes than the `longest`."""

    def __init__(self, meanings: Sequence[Meaning], roots: Collection[str], longest: int) -> None:
        morphemes = dict.fromkeys(morpheme for meaning in meanings for morpheme in meaning)
        affixes, self.roots = [own for own in morphemes if own not in roots], [own for own in morphemes if own in roots]
        self.parts = {own: Parts(2 * at, 2 * at + 1) for at, own in enumerate(affixes)}
        self.affixes = len(affixes) * 2
        self.parts |= {own: Parts(-1, at) for at, own in enumerate(self.roots, self.affixes)}
        self.morphemes = [own for own, parts in self.parts.items() for part in parts if part >= 0]
        self.slots = longest * 2 - 1

    def __len__(self) -> int:
        return len(self.morphemes)

    def is_prefix(self, morph: int) -> bool:
        return morph < self.affixes and not morph % 2

    def root_of(self, meaning: Meaning) -> int:
        """Its place in the meaning."""
        return next(at for at, morpheme in enumerate(meaning) if self.parts[morpheme].before < 0)

    def morphs_of(self, meaning: Meaning) -> tuple[list[int], int]:
        """A word's morphs and the place of its root. Affixes wrap that outwards, first those that precede it."""
        at = self.root_of(meaning)
        affixes = [self.parts[morpheme] for morpheme in (*meaning[:at][::-1], *meaning[at + 1 :])]
        before = [own.before for own in reversed(affixes) if own.before >= 0]
        return [*before, self.parts[meaning[at]].after, *(own.after for own in affixes)], len(before)

    def corpus(self, meanings: Sequence[Meaning], forms: Sequence[Segments]) -> Corpus:
        slots, roots = np.full((len(forms), self.slots), -1, np.int32), np.zeros(len(forms), np.int32)
        lengths = np.array([len(form) for form in forms], np.int64)
        segments = np.zeros((len(forms), lengths.max() + 1), np.int32)
        for number, (meaning, form) in enumerate(zip(meanings, forms, strict=True)):
            morphs, roots[number] = self.morphs_of(meaning)
            slots[number, : len(morphs)], segments[number, : len(form)] = morphs, form
        counts = Counter(meanings)
        varies = np.array([counts[meaning] > 1 for meaning in meanings])
        return with_slots(Corpus(slots, roots, segments, lengths, varies, lengths, roots), slots, len(self))


def with_slots(corpus: Corpus, slots: np.ndarray, morphs: int) -> Corpus:
    """The same words, made of other morphs."""
    words, places = np.nonzero(slots >= 0)
    pairs = np.unique(slots[words, places].astype(np.int64) << 32 | words)
    starts = offsets(np.bincount(pairs >> 32, minlength=morphs))
    return corpus._replace(slots=slots, starts=starts, uses=(pairs & 0xFFFFFFFF).astype(np.int32))


def words_with(corpus: Corpus, morph: int) -> np.ndarray:
    return corpus.uses[corpus.starts[morph] : corpus.starts[morph + 1]]
