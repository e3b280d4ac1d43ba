"""Where words are cut: first guesses, and other cuts to try once some processes are known."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property, reduce

import networkx as nx
import numpy as np

from graphot.discovery.hypothesis import Hypothesis, Scorer
from graphot.discovery.morphology import words_with
from graphot.discovery.rewriting import Corpus
from graphot.discovery.sounds import Segments

LONGEST_SHIFT = 3
MOST_ALONE = 40


def _shared(one: Segments, other: Segments) -> Segments:
    start, _, size = SequenceMatcher(None, one, other, autojunk=False).find_longest_match()
    return one[start : start + size]


class Cutter:
    def __init__(self, scorer: Scorer, corpus: Corpus) -> None:
        self.scorer, self.corpus, self.morphology = scorer, corpus, scorer.morphology
        used = np.flatnonzero(np.diff(corpus.starts)).tolist()
        self.affixes = [morph for morph in used if morph < self.morphology.affixes]
        self.roots = [morph for morph in used if morph >= self.morphology.affixes]

    def _forms_of(self, morph: int) -> list[Segments]:
        forms, lengths = self.corpus.forms, self.corpus.lengths
        return [tuple(forms[word, : lengths[word]].tolist()) for word in words_with(self.corpus, morph).tolist()]

    def first_guesses(self) -> Iterator[Hypothesis]:
        """A root is its shortest form, or what all its forms share. The affixes make up for the rest."""
        scorer = self.scorer
        for guess in (lambda forms: min(forms, key=len), lambda forms: reduce(_shared, forms)):
            start = scorer.blank(self.corpus).with_morphs({root: guess(self._forms_of(root)) for root in self.roots})
            yield self.improved(scorer.settled(scorer.settled(start, only=self.affixes[::-1])))

    def improved(self, hypothesis: Hypothesis) -> Hypothesis:
        """Move a cut while that helps."""
        while (others := self.recuts(hypothesis)) and (best := self.scorer.settled(others[0])).is_better(hypothesis):
            hypothesis = best
        return hypothesis

    def with_new_roots(self, hypothesis: Hypothesis, roots: Sequence[int]) -> Hypothesis:
        """Each starts as what is left of its simplest word, when as much is taken off as the affixes have."""
        corpus, guesses = hypothesis.corpus, dict[int, Sequence[int]]()
        sizes = np.where(corpus.slots >= 0, hypothesis.morphs.lengths[corpus.slots], 0)
        before = (sizes * (np.arange(sizes.shape[1]) < corpus.roots[:, None])).sum(axis=1)
        total = sizes.sum(axis=1)
        for root in roots:
            word = min(words_with(corpus, root).tolist(), key=total.__getitem__)
            guesses[root] = corpus.forms[
                word, before[word] : max(corpus.lengths[word] - total[word] + before[word], 0)
            ].tolist()
        return self.scorer.settled(hypothesis.with_morphs(guesses), only=roots)

    @cached_property
    def _groups(self) -> list[list[int]]:
        """The affixes that are next to the same roots, on one side of them; and then each affix alone."""
        slots, roots, groups = self.corpus.slots, self.corpus.roots, list[list[int]]()
        padded, words = np.pad(slots, ((0, 0), (1, 1)), constant_values=-1), np.arange(len(slots))
        for side in (1, -1):
            pairs = np.column_stack([slots[words, roots], padded[words, roots + 1 + side]])
            graph = nx.Graph([*map(tuple, pairs[pairs[:, 1] >= 0].tolist())])
            groups += [sorted({*part} & {*self.affixes}) for part in nx.connected_components(graph)]
        alone = sorted(self.affixes, key=lambda morph: -len(words_with(self.corpus, morph)))[:MOST_ALONE]
        return [own for own in groups if len(own) > 1] + [[morph] for morph in alone]

    def _shifted(self, hypothesis: Hypothesis, group: Sequence[int]) -> Iterator[dict[int, Segments]]:
        """The affixes with more or fewer segments on the side of their roots."""
        outwards = -1 if self.morphology.is_prefix(group[0]) else 1
        corpus, affixes = self.corpus, {morph: hypothesis.morph(morph)[::outwards] for morph in group}
        words = np.unique(np.concatenate([words_with(corpus, morph) for morph in group]))
        roots = [hypothesis.morph(root)[::outwards] for root in np.unique(corpus.slots[words, corpus.roots[words]])]
        for size in range(1, LONGEST_SHIFT + 1):
            ends = Counter(root[-size:] for root in roots if len(root) > size).most_common(1)
            if ends and (ends[0][1] > max(len(roots) / 4, 1)):
                yield {morph: (ends[0][0] + own)[::outwards] for morph, own in affixes.items()}
        for segment in self._following(hypothesis, group[0], outwards) if len(group) == 1 else ():
            yield {morph: (segment, *own)[::outwards] for morph, own in affixes.items()}
        if any(affixes.values()):
            yield {morph: own[1:][::outwards] for morph, own in affixes.items()}

    def _following(self, hypothesis: Hypothesis, morph: int, outwards: int) -> list[int]:
        """The commonest segment that wrong words have just inside an affix. It may often change or go."""
        corpus, found = self.corpus, Counter[int]()
        for word in (own for own in words_with(corpus, morph).tolist() if hypothesis.errors[own]):
            slots = [own for own in corpus.slots[word].tolist() if own >= 0][::-outwards]
            outer = sum(hypothesis.morphs.lengths[slots[: slots.index(morph) + 1]])
            found.update(corpus.forms[word, : corpus.lengths[word]][::-outwards][outer : outer + 1].tolist())
        return [segment for segment, count in found.most_common(1) if count > 1]

    def recuts(self, hypothesis: Hypothesis) -> list[Hypothesis]:
        """The cuts that are a step away, with the roots that go with them. The best come first."""
        found = []
        for group in self._groups:
            for affixes in self._shifted(hypothesis, group):
                found.append(self.scorer.settled(hypothesis.with_morphs({**affixes}), only=self.roots))
        return sorted(found, key=lambda own: own.cost)
