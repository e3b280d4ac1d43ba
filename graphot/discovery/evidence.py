"""Kernels that gather the evidence for a new process: the edits that wrong words need, and where a change helps."""

import numpy as np

from graphot.discovery.changes import GONE, INSERT, KEPT
from graphot.discovery.contexts import SEGMENT_BITS, seen
from graphot.discovery.inducer import Places
from graphot.discovery.rewriting import (
    Corpus,
    Morphs,
    Phonology,
    Scratch,
    assembled,
    changed,
    derived,
    error_of,
    result_at,
)
from graphot.engine.jit import inlined, kernel, routine


@routine
def _align(edits: np.ndarray, word: np.ndarray, size: int, form: np.ndarray, length: int, table: np.ndarray) -> None:
    """`table[i, j]` becomes the cost of turning the rest of the word, from i on, into that of the form from j on."""
    nothing = len(edits) - 1
    for at in range(size, -1, -1):
        for column in range(length, -1, -1):
            best = 0.0 if at == size and column == length else np.inf
            if at < size:
                best = table[at + 1, column] + edits[word[at] & SEGMENT_BITS, nothing]
            if column < length:
                best = min(best, table[at, column + 1] + edits[nothing, form[column]])
            if at < size and column < length:
                best = min(best, table[at + 1, column + 1] + edits[word[at] & SEGMENT_BITS, form[column]])
            table[at, column] = best


@kernel
def count_edits(
    corpus: Corpus,
    morphs: Morphs,
    phonology: Phonology,
    wrong: np.ndarray,
    scratch: Scratch,
    table: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Add the edits that correct the `wrong` words to `counts[old, new]`. Returns how many could be swaps."""
    edits, word, nothing, swaps = phonology.edits, scratch.word, len(counts) - 1, 0
    for number in wrong:
        size, form, length = assembled(corpus, morphs, number, word), corpus.forms[number], corpus.lengths[number]
        size = derived(phonology, 0, len(phonology.processes), -1, word, size, scratch.tally)
        _align(edits, word, size, form, length, table)
        at = column = 0
        while at < size or column < length:
            old, new = word[at] & SEGMENT_BITS if at < size else nothing, form[column] if column < length else nothing
            if old != new and at + 1 < size and column + 1 < length:
                swaps += old == form[column + 1] and new == word[at + 1] & SEGMENT_BITS
            cost = table[at, column] + 1e-9
            if max(old, new) < nothing and table[at + 1, column + 1] + edits[old, new] > cost:
                if table[at + 1, column] + edits[old, nothing] <= cost:
                    new = nothing
                else:
                    old = nothing
            counts[old, new] += old != new
            at, column = at + (old < nothing), column + (new < nothing)
    return swaps


@routine
def _error_with(
    corpus: Corpus, phonology: Phonology, number: int, stage: int, change: tuple, size: int, scratch: Scratch
) -> float:
    """A word's error if one change is made at a stage, before the later processes."""
    (kind, result, at), trial = change, scratch.trial
    for index in range(size):
        trial[index] = scratch.stage[index]
    if result != KEPT:
        size = changed(kind, result, trial, size, at)
    size = derived(phonology, stage, len(phonology.processes), -1, trial, size, scratch.tally)
    return error_of(phonology.edits, trial, size, corpus.forms[number], corpus.lengths[number], scratch.row)


@inlined
def _note(phonology: Phonology, word: np.ndarray, size: int, at: int, kind: int, symbols: np.ndarray) -> None:
    for view in range(len(symbols)):
        symbols[view] = seen(phonology.sight, view, word, size, at - 1, at if kind == INSERT else at + 1)


@kernel
def find_places(
    corpus: Corpus,
    morphs: Morphs,
    phonology: Phonology,
    words: np.ndarray,
    stage: int,
    trial: np.ndarray,
    harms: bool,
    scratch: Scratch,
    places: Places,
) -> int:
    """Fill in the places where the change of a `trial` process helps, or also `harms`. Returns their number.

    Each change that helps is made before the next place is looked at, since a harmony spreads from its own results.
    """
    process, word, count = trial[0], scratch.stage, 0
    kind, is_gap = process.kind, process.kind == INSERT
    for number in words:
        size = derived(phonology, 0, stage, -1, word, assembled(corpus, morphs, number, word), scratch.tally)
        start = error = _error_with(corpus, phonology, number, stage, (kind, KEPT + 0 * size, size), size, scratch)
        first, done = count, 0
        while error and done < size + is_gap and count < len(places.wanted):
            at = size + is_gap - 1 - done if process.leftwards else done
            done += 1
            result = result_at(phonology, process, word, size, at)
            if result != KEPT:
                after = _error_with(corpus, phonology, number, stage, (kind, result, at), size, scratch)
                if after < error - 1e-9:
                    _note(phonology, word, size, at, kind, places.symbols[count])
                    count, error, done = count + 1, after, done - (result == GONE)
                    size = changed(kind, result, word, size, at)
        for place in range(first, count):
            places.wanted[place], places.unwanted[place] = (start - error) / (count - first), 0.0
        for at in range(size + is_gap if harms and not corpus.varies[number] else 0):
            result = result_at(phonology, process, word, size, at)
            if result != KEPT and count < len(places.wanted):
                after = _error_with(corpus, phonology, number, stage, (kind, result, at), size, scratch)
                if after > error + 1e-9:
                    _note(phonology, word, size, at, kind, places.symbols[count])
                    places.wanted[count], places.unwanted[count] = 0.0, after - error
                    count += 1
    return count
