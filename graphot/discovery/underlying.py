"""Kernels that find the best underlying forms under given processes, one edit at a time."""

from typing import NamedTuple

import numpy as np

from graphot.discovery.rewriting import PLACES, SIZE, USE, Corpus, Morphs, Phonology, Scratch, differing, word_cost
from graphot.engine.jit import inlined, kernel, routine

ALWAYS = (0.4, 2.5, 1.2)
"""In segments of the lexicon: what a root pays for one that is changed, deleted or inserted in all its words."""

ROUNDS = 6
MOST_WITNESSES = 12


class Fitting(NamedTuple):
    """Each word's `results`, and the morphs that are `stale` and worth another look.

    A morph `costs` so much for each segment. `sources[new, old]` says what may underlie each. `tried` and `kept` are
    room for the segments to try and for a morph.
    """

    results: np.ndarray
    stale: np.ndarray
    costs: np.ndarray
    sources: np.ndarray
    tried: np.ndarray
    kept: np.ndarray


@inlined
def _abstractness(altered: int) -> float:
    """No alternation speaks for what is altered in all words, so such an analysis must not be the shorter one."""
    cost, place = 0.0, 0
    while altered > 0:
        cost += ALWAYS[place // PLACES] if altered & 1 else 0.0
        altered, place = altered >> 1, place + 1
    return cost


@inlined
def _is_root(corpus: Corpus, morph: int, number: int) -> bool:
    return corpus.slots[number, corpus.roots[number]] == morph


@routine
def _standing(corpus: Corpus, results: np.ndarray, morph: int) -> tuple:
    """The error of a morph's words, the cost of their uses of processes, and that of its abstractness."""
    error, uses, altered = 0.0, 0.0, -1
    for number in corpus.uses[corpus.starts[morph] : corpus.starts[morph + 1]]:
        error, uses = error + results[number].error, uses + USE * results[number].uses
        altered &= results[number].altered if _is_root(corpus, morph, number) else -1
    return error, uses, _abstractness(altered)


@kernel
def lexicon_cost(corpus: Corpus, morphs: Morphs, costs: np.ndarray, results: np.ndarray) -> float:
    total = 0.0
    for morph in range(len(morphs.lengths)):
        total += _standing(corpus, results, morph)[2]
        for at in range(morphs.lengths[morph]):
            total += costs[morphs.segments[morph, at]]
    return total


@routine
def _worth_trying(
    corpus: Corpus, morphs: Morphs, phonology: Phonology, morph: int, thorough: bool, scratch: Scratch, fit: Fitting
) -> None:
    """The segments that the morph's wrong words lack, and what may underlie them. If `thorough`, all that they have."""
    fit.tried[:] = False
    witnesses = 0
    for number in corpus.uses[corpus.starts[morph] : corpus.starts[morph + 1]]:
        if (fit.results[number].error or thorough) and witnesses < MOST_WITNESSES:
            form, length, start, end = corpus.forms[number], corpus.lengths[number], 0, 0
            if not thorough:
                word_cost(corpus, morphs, phonology, number, scratch)
                start, end = differing(scratch.word, scratch.tally[SIZE], form, length)
            witnesses += 1
            for at in range(start, length - end):
                for old in range(len(fit.tried)):
                    fit.tried[old] |= fit.sources[form[at], old]


@routine
def _gain(
    corpus: Corpus, morphs: Morphs, phonology: Phonology, morph: int, bar: float, scratch: Scratch, fit: Fitting
) -> float:
    """How far under the `bar` the morph's words now cost. Right words come first, since they rule most edits out."""
    words, altered = corpus.uses[corpus.starts[morph] : corpus.starts[morph + 1]], -1
    for were_wrong in (False, True):
        for number in words:
            if bar <= 0:
                return 0.0
            if (fit.results[number].error > 0) == were_wrong:
                error, uses, own = word_cost(corpus, morphs, phonology, number, scratch)
                bar -= error + USE * uses
                altered &= own if _is_root(corpus, morph, number) else -1
    return bar - _abstractness(altered)


@inlined
def _edit(morphs: Morphs, morph: int, kept: np.ndarray, length: int, at: int, dropped: int, added: int) -> None:
    """Make the morph what was `kept`, with so many segments `dropped` at one place, and any that is `added` there."""
    segments, size = morphs.segments[morph], 0
    for index in range(length + 1):
        if index == at and added >= 0:
            segments[size] = added
            size += 1
        if index < length and not at <= index < at + dropped:
            segments[size] = kept[index]
            size += 1
    morphs.lengths[morph] = size


@routine
def _improve(
    corpus: Corpus, morphs: Morphs, phonology: Phonology, morph: int, thorough: bool, scratch: Scratch, fit: Fitting
) -> bool:
    """Make the best edit to a morph, if one helps."""
    error, uses, abstractness = _standing(corpus, fit.results, morph)
    if not error and not (thorough and uses):
        return False
    _worth_trying(corpus, morphs, phonology, morph, thorough, scratch, fit)
    length, kept, most, best = morphs.lengths[morph], fit.kept, 1e-6, (0, 0, -1)
    for at in range(length):
        kept[at] = morphs.segments[morph, at]
    for at in range(length + 1):
        for dropped in range(0 if (error or abstractness) and length < len(kept) else 1, min(length - at, 1) + 1):
            for added in range(-1 if dropped else 0, len(fit.tried)):
                if added < 0 or (fit.tried[added] and not (dropped and added == kept[at])):
                    saved = (fit.costs[kept[at]] if dropped else 0.0) - (fit.costs[added] if added >= 0 else 0.0)
                    _edit(morphs, morph, kept, length, at, dropped, added)
                    gain = _gain(
                        corpus, morphs, phonology, morph, error + uses + abstractness + saved - most, scratch, fit
                    )
                    if gain > 1e-9:
                        most, best = most + gain, (at, dropped, added)
    _edit(morphs, morph, kept, length, *best)
    return best[1] > 0 or best[2] >= 0


@kernel
def settle(
    corpus: Corpus,
    morphs: Morphs,
    phonology: Phonology,
    order: np.ndarray,
    thorough: bool,
    scratch: Scratch,
    fit: Fitting,
) -> None:
    """Improve these morphs in turn until none changes. The `results` must be those of the morphs as they are."""
    fit.stale[:] = True
    for _ in range(ROUNDS):
        for morph in order:
            while fit.stale[morph] and _improve(corpus, morphs, phonology, morph, thorough, scratch, fit):
                for number in corpus.uses[corpus.starts[morph] : corpus.starts[morph + 1]]:
                    result = fit.results[number]
                    result.error, result.uses, result.altered = word_cost(corpus, morphs, phonology, number, scratch)
                    for other in corpus.slots[number]:
                        fit.stale[other if other >= 0 else morph] = True
            fit.stale[morph] = False
