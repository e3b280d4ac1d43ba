"""Morphs as a lexicon lists them, and words as it then gives them."""

from collections.abc import Iterable, Sequence

from graphot.discovery.morphology import Morphology
from graphot.formats.paradigms import Meaning
from graphot.model.lexicon import STEM
from graphot.model.symbols import EMPTY, ROOT_SIGN


class Spelling:
    """A morpheme is written with a place for its stem if it has one of the `prefixes`, or is named before its root."""

    def __init__(
        self, morphology: Morphology, meanings: Iterable[Meaning], prefixes: Iterable[int], spaced: bool
    ) -> None:
        self._morphology, self._stem = morphology, f" {STEM} " if spaced else STEM
        self._wrapping = {morphology.morphemes[morph] for morph in prefixes if morphology.is_prefix(morph)}
        self._wrapping |= {own for meaning in meanings for own in meaning[: morphology.root_of(meaning)]}

    def entry(self, morpheme: str, before: str, after: str) -> str:
        if morpheme not in self._wrapping:
            return after
        return self._stem.join(own.replace(EMPTY, "") for own in (before, after)).strip()

    def word(self, meaning: Meaning, texts: Sequence[str], present: Sequence[bool]) -> str:
        """From the text of each of its morphs, and whether the lexicon has any segments for that."""
        (morphs, root), names, pieces = self._morphology.morphs_of(meaning), self._morphology.morphemes, list[str]()
        for slot, morph in enumerate(morphs):
            if present[slot] or (slot >= root and names[morph] not in self._wrapping):
                pieces.append(ROOT_SIGN.text + texts[slot] if slot == root and pieces else texts[slot])
        return "+".join(pieces)
