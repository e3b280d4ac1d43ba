"""Lexicon induction from longest common substrings (van Leussen 2020, §5.2.5).

A morpheme's anchor is the longest stretch that all forms it can occur in have in common. Its morphs are the stretches
that it gets in the alignments of those forms that give each morpheme its anchor. Alignments are never listed: sets of
positions, as the bits of an integer, go forward and backward through each word's ways to be split into morphemes.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import product

from graphot.gen.operators.morphology import Agree, Linearize, agreements, first_morphemes
from graphot.lexicon.segmentation import likely_cuts
from graphot.model.data import Datum, Lexicon
from graphot.model.spec import Spec
from graphot.model.symbols import Symbol
from graphot.model.words import Word, read_word

Splits = tuple[tuple[int, str, int], ...]
"""Arcs (state, morpheme, state) from state 0 to state 1, in an order that reaches a state before it leaves it."""


def allowed_morphs(spec: Spec, morpheme: str) -> tuple[str, ...] | None:
    """The morphs that an affix is limited to, if it is one and is limited."""
    if not spec.lexicon.affixes or not is_affix(spec, morpheme):
        return None
    features = ["=".join(feature) for feature in read_word(morpheme).features]
    limits = [morphs for feature, morphs in spec.lexicon.affixes if feature in features]
    limits = limits or [morphs for feature, morphs in spec.lexicon.affixes if not feature]
    return tuple(dict.fromkeys(morph for morphs in limits for morph in morphs)) if limits else None


def is_affix(spec: Spec, morpheme: str) -> bool:
    return spec.levels[spec.lexical_level - 1].kind == "words" and not read_word(morpheme).concept


class Inducer:
    """Forms are held as strings with one character for each segment, which Python searches fast."""

    def __init__(self, spec: Spec, data: Iterable[Datum]) -> None:
        self.spec, self.level = spec, spec.levels[spec.lexical_level]
        steps = [step for gen in spec.gens for step in gen]
        self.agree = next((step for step in steps if isinstance(step, Agree)), None)
        self.linearizes = any(isinstance(step, Linearize) for step in steps)
        self.has_features = spec.levels[0].kind == "words"
        self.letters: dict[Symbol, str] = {}
        self.splits, self.is_affix = cache(self._splits), cache(lambda morpheme: is_affix(spec, morpheme))
        self.allowed = cache(self._allowed)
        pairs = {(d.forms[0], d.forms[spec.last]): None for d in data if 0 in d.forms and spec.last in d.forms}
        self.phrases = [
            (
                tuple(s for s in spec.levels[0].read(meaning) if not s.is_boundary),
                self._code(spec.levels[-1].read(form)),
            )
            for meaning, form in pairs
        ]
        if spec.lexicon.odds:
            self.phrases = self._single_words(spec.lexicon.odds)
        self.forms: dict[str, dict[str, None]] = {}
        for words, form in self.phrases:
            for morpheme in {morpheme: None for word in words for _, morpheme, _ in self.splits(word)}:
                self.forms.setdefault(morpheme, {})[form] = None
        self.anchors = {morpheme: _common(list(forms)) for morpheme, forms in self.forms.items()}

    def lexicon(self) -> Lexicon:
        found: dict[str, set[str]] = {}
        uses = Counter(word.text for words, _ in self.phrases for word in words)
        unaligned = []
        for words, form in self.phrases:
            if not (entries := self.align(words, form, (), empty_stems=False)):
                unaligned.append((words, form))
            for morpheme, morph in entries:
                found.setdefault(morpheme, set()).add(morph)
        known = {morpheme: set(morphs) for morpheme, morphs in found.items()}
        for words, form in unaligned:
            # Anchors can leave no room for each other: the word with the least evidence gives its anchor up first.
            # The others keep to their known morphs if they can, or they would take the start of every rare neighbour.
            rarest = sorted(words, key=lambda word: uses[word.text])
            for loose, limit in product(range(1, len(words) + 2), (known, None)):
                if entries := self.align(words, form, rarest[:loose], loose > len(words), limit):
                    break
            for morpheme, morph in entries:
                found.setdefault(morpheme, set()).add(morph)
        symbols = {letter: symbol for symbol, letter in self.letters.items()}
        spell = cache(lambda morph: self.level.spell([symbols[letter] for letter in morph]))
        return {morpheme: tuple(sorted(map(spell, morphs))) for morpheme, morphs in sorted(found.items())}

    def align(
        self,
        words: Sequence[Symbol],
        form: str,
        loose: Sequence[Symbol],
        empty_stems: bool,
        known: dict[str, set[str]] | None = None,
    ) -> set[tuple[str, str]]:
        """The morphs of all alignments of a phrase with its form."""

        def options(free: bool, morpheme: str) -> list[tuple[int, int]]:
            spans = self._spans(morpheme, form, free, empty_stems)
            if free or known is None:
                return spans
            return [(start, end) for start, end in spans if form[start:end] in known.get(morpheme, ())]

        spans = [cache(partial(options, word in loose)) for word in words]
        reached, here = [], 1
        for word, spans_of in zip(words, spans, strict=True):
            positions = {0: here}
            for source, morpheme, target in self.splits(word):
                if before := positions.get(source):
                    for start, end in spans_of(morpheme):
                        positions[target] = positions.get(target, 0) | (before >> start & 1) << end
            reached.append(positions)
            here = positions.get(1, 0)
        entries, here = set(), here & 1 << len(form)
        for word, spans_of, positions in reversed(list(zip(words, spans, reached, strict=True))):
            useful = {1: here}
            for source, morpheme, target in reversed(self.splits(word)):
                if (after := useful.get(target)) and (before := positions.get(source)):
                    for start, end in spans_of(morpheme):
                        if after >> end & before >> start & 1:
                            useful[source] = useful.get(source, 0) | 1 << start
                            entries.add((morpheme, form[start:end]))
            here = useful.get(0, 0)
        return entries

    def _single_words(self, odds: float) -> list[tuple[tuple[Symbol, ...], str]]:
        """Each word on its own, with every stretch that it has in a cut within these odds of the best."""

        def stem(word: Symbol) -> str:
            return str(read_word(word.text)._replace(selected=(), head=False)) if self.has_features else word.text

        cuts = likely_cuts([([stem(word) for word in words], form) for words, form in self.phrases])
        found = {
            ((word,), stretch): None
            for (words, _), phrase in zip(self.phrases, cuts, strict=True)
            for word, stretches in zip(words, phrase, strict=True)
            for stretch, likelihood in stretches.items()
            if likelihood * odds > 1 - 1e-9
        }
        return list(found)

    def _spans(self, morpheme: str, form: str, free: bool, empty_stems: bool) -> list[tuple[int, int]]:
        if (allowed := self.allowed(morpheme)) is not None:
            return [(start, start + len(morph)) for morph in allowed for start in _occurrences(morph, form)]
        affix = self.is_affix(morpheme)
        anchor, margin = ("", len(form)) if free and not affix else (self.anchors[morpheme], self.spec.lexicon.margin)
        spans = {
            (start, end)
            for at in _occurrences(anchor, form)
            for start in range(max(at - margin, 0), at + 1)
            for end in range(at + len(anchor), min(start + len(anchor) + margin, len(form)) + 1)
        }
        return [(start, end) for start, end in spans if end > start or affix or empty_stems]

    def _allowed(self, morpheme: str) -> list[str] | None:
        morphs = allowed_morphs(self.spec, morpheme)
        return None if morphs is None else [self._code(self.level.read(morph)) for morph in morphs]

    def _code(self, form: Sequence[Symbol]) -> str:
        segments = (symbol for symbol in form if not symbol.is_boundary)
        return "".join(self.letters.setdefault(symbol, chr(65 + len(self.letters))) for symbol in segments)

    def _splits(self, symbol: Symbol) -> Splits:
        if not self.has_features:
            return ((0, symbol.text, 1),)
        words = [read_word(symbol.text)]
        if self.agree:
            words = [found.word for found in agreements(symbol, self.spec.attributes, self.agree.null)]
        if not self.linearizes:
            return tuple((0, str(word), 1) for word in words)
        states: dict[Word | None, int] = {None: 1}
        arcs, queue = [], [(0, word) for word in words]
        for source, rest in queue:
            for morpheme, left in first_morphemes(rest):
                if left is not None and left not in states:
                    states[left] = len(states) + 1
                    queue.append((states[left], left))
                size = len(rest.selected) + bool(rest.concept) if source else 1_000
                arcs.append((-size, source, str(morpheme), states[left]))
        return tuple(arc[1:] for arc in sorted(set(arcs)))


def _occurrences(part: str, form: str) -> list[int]:
    return [start for start in range(len(form) - len(part) + 1) if form.startswith(part, start)]


def _common(forms: list[str]) -> str:
    """The longest common substring; of several, the first in the shortest form."""
    shortest, best = min(forms, key=len), ""
    for start in range(len(shortest)):
        while start + len(best) < len(shortest):
            longer = shortest[start : start + len(best) + 1]
            if not all(longer in form for form in forms):
                break
            best = longer
    return best
