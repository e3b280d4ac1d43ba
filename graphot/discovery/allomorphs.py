"""Second allomorphs, for an alternation that is shorter to list than to derive."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from graphot.discovery.hypothesis import Allomorph, Hypothesis, Scorer
from graphot.discovery.morphology import with_slots, words_with
from graphot.discovery.rewriting import Corpus, Morphs

# In segments of the lexicon, besides the allomorph's own.
ALLOMORPH, LISTED_MORPHEME = 4.0, 1.0
MOST_SPLITS = 12


def _usual_slots(hypothesis: Hypothesis) -> np.ndarray:
    usual = np.array(
        [
            *range(len(hypothesis.morphs.lengths) - len(hypothesis.allomorphs)),
            *(own.usual for own in hypothesis.allomorphs),
            -1,
        ]
    )
    return usual[hypothesis.corpus.slots].astype(np.int32)


def _neighbours(
    scorer: Scorer, hypothesis: Hypothesis, words: np.ndarray, places: np.ndarray, morph: int
) -> np.ndarray:
    """In each of these words, the segment or the edge after a prefix or a root, or before a suffix."""
    slots, (segments, lengths) = hypothesis.corpus.slots[words], hypothesis.morphs
    follows = scorer.morphology.is_prefix(morph) or morph >= scorer.morphology.affixes
    found = np.full(len(words), scorer.views.classes.edge)
    for place in range(slots.shape[1])[:: -1 if follows else 1]:
        other = slots[:, place]
        is_beside = (other >= 0) & (lengths[other] > 0) & (place > places if follows else place < places)
        found = np.where(is_beside, segments[other, 0 if follows else lengths[other] - 1], found)
    return found


def assigned(scorer: Scorer, hypothesis: Hypothesis, corpus: Corpus | None = None) -> Hypothesis:
    """Measured, with each word's morphs as their conditions choose them. Another `corpus` has other words."""
    usual = _usual_slots(hypothesis) if corpus is None else corpus.slots
    slots, corpus = usual.copy(), corpus or hypothesis.corpus
    names = np.array([*scorer.morphology.morphemes, ""])
    # As in a rule file, a list of morphemes goes before a class of segments, and an earlier entry before a later.
    for own in sorted(hypothesis.allomorphs, key=lambda own: not own.morphemes):
        words, places = np.nonzero(slots == own.usual)
        if own.morphemes:
            fits = np.isin(names, own.morphemes)[usual[words]].any(axis=1)
        else:
            beside = _neighbours(
                scorer, replace(hypothesis, corpus=corpus._replace(slots=slots)), words, places, own.usual
            )
            fits = scorer.views.classes.table[beside, scorer.views.classes.numbers[own.segments]] > 0
        slots[words[fits], places[fits]] = own.morph
    return scorer.measured(replace(hypothesis, corpus=with_slots(corpus, slots, len(hypothesis.morphs.lengths))))


def _with_copy(hypothesis: Hypothesis, morph: int, words: np.ndarray) -> Hypothesis:
    """With a further morph, which is like this one and takes its place in some words."""
    morphs = Morphs(*(np.concatenate([own, own[morph : morph + 1]]) for own in hypothesis.morphs))
    slots = hypothesis.corpus.slots.copy()
    slots[words] = np.where(slots[words] == morph, len(morphs.lengths) - 1, slots[words])
    return replace(hypothesis, morphs=morphs, corpus=with_slots(hypothesis.corpus, slots, len(morphs.lengths)))


def _splits(scorer: Scorer, hypothesis: Hypothesis, morph: int) -> Iterator[Hypothesis]:
    """With the allomorph that suits its wrong words, under the best condition of each kind."""
    words, new, classes = words_with(hypothesis.corpus, morph), len(hypothesis.morphs.lengths), scorer.views.classes
    morphs = scorer.settled(_with_copy(hypothesis, morph, words[hypothesis.errors[words] > 0]), only=[new]).morphs
    gains = (hypothesis.errors - scorer.measured(replace(_with_copy(hypothesis, morph, words), morphs=morphs)).errors)[
        words
    ]
    if gains.clip(min=0).sum() <= ALLOMORPH:
        return
    slots, options = hypothesis.corpus.slots[words], list[Allomorph]()
    beside = classes.table[_neighbours(scorer, hypothesis, words, (slots == morph).argmax(axis=1), morph)]
    by_class = gains @ beside
    best = max(range(1, classes.inside), key=lambda at: by_class[at] - classes.all[at].cost)
    if beside[gains > 0, best].sum() > 1:  # One word is no evidence about a class.
        options.append(Allomorph(new, morph, ALLOMORPH + classes.all[best].cost, classes.all[best].members))
    usual, names = _usual_slots(hypothesis)[words], scorer.morphology.morphemes
    roots = usual[np.arange(len(words)), hypothesis.corpus.roots[words]]
    is_root = morph >= scorer.morphology.affixes
    others = np.unique(usual[(usual >= 0) & (usual != morph)] if is_root else roots).tolist()
    listed = {names[own]: None for own in others if gains[(usual == own).any(axis=1)].sum() > LISTED_MORPHEME}
    options += [Allomorph(new, morph, ALLOMORPH + LISTED_MORPHEME * len(listed), 0, tuple(listed))] if listed else []
    for own in options:
        split = assigned(scorer, replace(hypothesis, morphs=morphs, allomorphs=(*hypothesis.allomorphs, own)))
        yield assigned(scorer, scorer.settled(split, only=[new, morph]))


def _may_split(scorer: Scorer, hypothesis: Hypothesis, morph: int) -> bool:
    """One entry has both sides of an affix, so only one side may vary."""
    return morph >= scorer.morphology.affixes or all(own.usual != morph ^ 1 for own in hypothesis.allomorphs)


def with_allomorphs(scorer: Scorer, hypothesis: Hypothesis) -> Hypothesis:
    """Add the best allomorph while that shortens the description."""
    hopeless: set[int] = set()
    while True:
        slots, count = hypothesis.corpus.slots, len(scorer.morphology)
        errors = np.bincount(slots.ravel() + 1, hypothesis.errors.repeat(slots.shape[1]), count + 1)[1 : count + 1]
        shares = errors / np.sqrt(np.diff(hypothesis.corpus.starts)[:count].clip(min=1))
        suspects = (own for own in np.argsort(-shares, kind="stable").tolist() if errors[own] > ALLOMORPH)
        best = hypothesis
        for morph in [own for own in suspects if own not in hopeless and _may_split(scorer, hypothesis, own)][
            :MOST_SPLITS
        ]:
            found = min(_splits(scorer, hypothesis, morph), key=lambda own: own.cost, default=hypothesis)
            hopeless |= set() if found.is_better(hypothesis) else {morph}
            best = found if found.is_better(best) else best
        if best is hypothesis:
            return hypothesis
        hypothesis = assigned(scorer, scorer.settled(best))
