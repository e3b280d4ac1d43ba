"""The shortest description that the search finds for a language's words, and what it makes of each meaning."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from graphot.discovery.allomorphs import assigned, with_allomorphs
from graphot.discovery.allophones import without_allophones
from graphot.discovery.changes import Changes
from graphot.discovery.classes import Classes
from graphot.discovery.contexts import MORPH, ROOT, Views
from graphot.discovery.hypothesis import Allomorph, Hypothesis, Scorer, segments_in
from graphot.discovery.morphology import Morphology, roots_among, words_with
from graphot.discovery.opacity import transparent_groups
from graphot.discovery.rewriting import Corpus
from graphot.discovery.search import Search
from graphot.discovery.sounds import Segments, Sounds
from graphot.discovery.spelling import Spelling
from graphot.engine.noise import generator
from graphot.formats.paradigms import Meaning, Words
from graphot.model import limits
from graphot.model.errors import LimitError
from graphot.model.grouping import grouped
from graphot.model.lexicon import AFTER, BEFORE, WITH, Key
from graphot.model.symbols import EMPTY

SAMPLE = 1_000
"""The search looks at about so many words. The others then get their underlying forms."""

OF_A_ROOT, OF_AN_AFFIX = 12, 10

Finder = Callable[[Search], Hypothesis]


def morphology_of(words: Words) -> Morphology:
    meanings = list(dict.fromkeys(word.meaning for word in words.attested))
    if long := next((word for word in words.attested if len(word.meaning) > limits.DISCOVERED_MORPHEMES), None):
        raise LimitError(f"A word has at most {limits.DISCOVERED_MORPHEMES} morphemes.", long.place)
    longest = min(max(map(len, [*meanings, *words.gaps])), limits.DISCOVERED_MORPHEMES)
    return Morphology(meanings, {own[0] for own in meanings} if words.table else roots_among(meanings), longest)


def _sample(meanings: Sequence[Meaning], morphology: Morphology, rng: np.random.Generator) -> list[int]:
    """The words of the richest paradigms, and enough of those with each affix."""
    if len(meanings) <= 1.5 * SAMPLE:
        return list(range(len(meanings)))
    paradigms = grouped(
        rng.permutation(len(meanings)).tolist(), lambda at: meanings[at][morphology.root_of(meanings[at])]
    )
    chosen, counts = list[int](), Counter[str]()
    for own in sorted(paradigms.values(), key=lambda own: -min(len(own), OF_A_ROOT // 2)):
        rare = [
            at for at in own if any(counts[m] < OF_AN_AFFIX and morphology.parts[m].before >= 0 for m in meanings[at])
        ]
        if rare or len(chosen) < SAMPLE / 2:
            plainest = sorted(own, key=lambda at: len(meanings[at]))[:2]
            taken = [*dict.fromkeys(plainest + rare + (own if len(chosen) < SAMPLE / 2 else []))][:OF_A_ROOT]
            chosen += taken
            counts.update(morpheme for at in taken for morpheme in meanings[at])
    return sorted(chosen)


class Language:
    """`meanings` are those of the different forms and then, from the number `attested` on, of the empty cells.

    `groups` has the sizes of the runs of processes that are transparent together.
    """

    def __init__(
        self, words: Words, sounds: Sounds, seed: int, progress: Callable[[float], None], find: Finder = Search.best
    ) -> None:
        self.sounds, self.morphology = sounds, morphology_of(words)
        pairs = list(dict.fromkeys(zip((word.meaning for word in words.attested), sounds.forms, strict=True)))
        known = {meaning for meaning, _ in pairs}
        gaps = [own for own in dict.fromkeys(words.gaps) if own not in known and {*own} <= self.morphology.parts.keys()]
        gaps = [own for own in gaps if any(self.morphology.parts[morpheme].before < 0 for morpheme in own)]
        gaps = [own for own in gaps if 2 * len(own) - 1 <= self.morphology.slots]
        self.meanings, self.forms = [meaning for meaning, _ in pairs] + gaps, [form for _, form in pairs]
        self.attested, views = len(pairs), Views.for_alternations(Classes(sounds))
        self.scorer = Scorer(Changes(views), self.morphology, max(map(len, self.forms)))
        found = self._searched(generator(seed), progress, find)
        everything = assigned(self.scorer, found, self._corpus(range(len(self.meanings))))
        groups = transparent_groups(self.scorer, everything)
        self.groups, processes = [len(own) for own in groups], tuple(chain(*groups))
        self.hypothesis, self._everything = (replace(own, processes=processes) for own in (found, everything))

    def _corpus(self, numbers: Sequence[int]) -> Corpus:
        forms = [self.forms[at] if at < self.attested else () for at in numbers]
        return self.morphology.corpus([self.meanings[at] for at in numbers], forms)

    def _searched(self, rng: np.random.Generator, progress: Callable[[float], None], find: Finder) -> Hypothesis:
        scorer, sample = self.scorer, _sample(self.meanings[: self.attested], self.morphology, rng)
        best = find(Search(scorer, self._corpus(sample), rng, progress))
        if len(sample) < self.attested:
            search = Search(scorer, corpus := self._corpus(range(self.attested)), rng, lambda done: None)
            new = [root for root in search.cutter.roots if not len(words_with(best.corpus, root))]
            best = assigned(scorer, search.cutter.with_new_roots(assigned(scorer, best, corpus), new))
            if find is Search.best:
                best = with_allomorphs(scorer, assigned(scorer, search.refined(best)))
        best = assigned(scorer, scorer.settled(best, thorough=True))
        for process in best.processes:
            other = scorer.measured(best, [own for own in best.processes if own is not process])
            best = other if other.is_better(best) else best
        gaps = self.meanings[self.attested :]
        roots = {self.morphology.parts[own[self.morphology.root_of(own)]].after for own in gaps}
        return without_allophones(scorer, best, roots)

    @cached_property
    def cells(self) -> np.ndarray:
        """Of each meaning, before each process and after the last."""
        return self.scorer.stages(self._everything)

    def derived(self, number: int) -> Segments:
        return segments_in(self.cells[number, -1])

    def is_right(self, number: int) -> bool:
        return not self.hypothesis.errors[number]

    def stage_text(self, number: int, stage: int) -> str:
        """With its boundaries, as the lexicon will give them."""
        cells, slots = self.cells[number, stage], self._everything.corpus.slots[number]
        texts = [
            self.sounds.spell(segments_in(cells[cells % ROOT // MORPH == slot])) for slot in range((slots >= 0).sum())
        ]
        return self._spelling.word(self.meanings[number], texts, (self.hypothesis.morphs.lengths[slots] > 0).tolist())

    @cached_property
    def _spelling(self) -> Spelling:
        pairs = [(own, own) for own in range(self.morphology.affixes)] + [own[:2] for own in self.hypothesis.allomorphs]
        present = (usual for morph, usual in pairs if self.hypothesis.morph(morph))
        return Spelling(self.morphology, self.meanings, present, self.sounds.spaced)

    def morph_text(self, morpheme: str, allomorph: Allomorph | None = None) -> str:
        parts = [
            allomorph.morph if allomorph and own == allomorph.usual else own for own in self.morphology.parts[morpheme]
        ]
        before, after = (self.sounds.spell(self.hypothesis.morph(own)) if own >= 0 else EMPTY for own in parts)
        return self._spelling.entry(morpheme, before, after)

    def entries(self) -> Iterator[tuple[Key, str]]:
        """The roots and then the affixes, each with its further allomorphs."""
        morphology, more = (
            self.morphology,
            grouped(self.hypothesis.allomorphs, lambda own: self.morphology.morphemes[own.usual]),
        )
        for morpheme in dict.fromkeys([*morphology.roots, *morphology.parts]):
            yield Key(morpheme), self.morph_text(morpheme)
            for own in more.get(morpheme, ()):
                text = self.morph_text(morpheme, own)
                if own.morphemes:
                    lists = grouped(own.morphemes, lambda name: name if " " in name else "").values()
                    yield from (
                        (Key(morpheme, WITH, " ".join(names[at : at + 100])), text)
                        for names in lists
                        for at in range(0, len(names), 100)
                    )
                else:
                    side = BEFORE if morphology.is_prefix(own.usual) or own.usual >= morphology.affixes else AFTER
                    yield Key(morpheme, side, self.scorer.views.classes.text(own.segments)), text

    def without(self, stage: int) -> Hypothesis:
        processes = self.hypothesis.processes
        return replace(self._everything, processes=processes[:stage] + processes[stage + 1 :])
