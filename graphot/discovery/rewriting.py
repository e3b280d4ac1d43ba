"""Kernels that try a hypothesis on the words: they apply its processes, and measure how far off the results are.

A process is a change in a context. It applies until its context is nowhere to be found, as it would in a stratum
where a constraint against that context is above faithfulness. The search tries thousands of hypotheses this way, and
only the best is compiled to lattices and ranked.
"""

from typing import Any, NamedTuple

import numpy as np

from graphot.discovery.changes import GONE, INSERT, KEPT, SWAP
from graphot.discovery.contexts import MORPH, PLACE, ROOT, SEGMENT_BITS, Sight, seen
from graphot.discovery.inducer import MOST_CONDITIONS
from graphot.engine.jit import inlined, kernel, routine

# In segments of the lexicon: what it takes to single out a wrong word, and what each use of a process costs.
WRONG_WORD, USE = 1.5, 0.02
PASSES = 3

PROCESS = np.dtype(
    [
        *((name, np.int32) for name in ("change", "kind", "source", "leftwards", "size")),
        ("views", np.int32, MOST_CONDITIONS),
        ("classes", np.int32, MOST_CONDITIONS),
    ]
)


RESULT = np.dtype([("error", np.float64), ("uses", np.int64), ("altered", np.int64)])


class Corpus(NamedTuple):
    """`slots[word]` has the numbers of its morphs and then -1, and `roots` the place of its root among them.

    A morph is in the words from its `starts` to the next one's, among the `uses`. A word `varies` if its meaning has
    another form too.
    """

    slots: np.ndarray
    roots: np.ndarray
    forms: np.ndarray
    lengths: np.ndarray
    varies: np.ndarray
    starts: np.ndarray
    uses: np.ndarray


class Morphs(NamedTuple):
    segments: np.ndarray
    lengths: np.ndarray


class Phonology(NamedTuple):
    """`edits` are the costs of correcting a result. `targets[process]` rules most places out at a glance: it says which
    symbols may stand on the left of one, in it, and on its right."""

    processes: np.ndarray
    targets: np.ndarray
    tables: np.ndarray
    members: np.ndarray
    sight: Sight
    edits: np.ndarray


class Scratch(NamedTuple):
    """Room for three words and a row of distances. `tally` has the number of all derivations so far and, of the last
    word, its size, its uses of processes, and a bit for each segment and each gap of its root that they altered."""

    word: np.ndarray
    stage: np.ndarray
    trial: np.ndarray
    row: np.ndarray
    tally: np.ndarray


DERIVATIONS, SIZE, USES, ALTERED = range(4)
PLACES = 21
"""ALTERED has so many bits for the segments that are changed, then for those deleted, then for insertions."""


@inlined
def assembled(corpus: Corpus, morphs: Morphs, number: int, word: np.ndarray) -> int:
    size = 0
    for slot in range(corpus.slots.shape[1]):
        morph, mark = corpus.slots[number, slot], slot * MORPH + (ROOT if slot == corpus.roots[number] else 0)
        for at in range(morphs.lengths[morph] if morph >= 0 else 0):
            word[size] = morphs.segments[morph, at] + at * PLACE + mark
            size += 1
    return size


@inlined
def result_at(phonology: Phonology, process: Any, word: np.ndarray, size: int, at: int) -> int:
    """What the change would make of a segment, or of the gap before it, whatever the context."""
    is_gap, sight = process.kind == INSERT, phonology.sight
    source = seen(sight, process.source, word, size, at - 1, at + 1 - is_gap) if process.source >= 0 else 0
    return phonology.tables[process.change, sight.edge if is_gap else word[at] & SEGMENT_BITS, source]


@inlined
def changed(kind: int, result: int, word: np.ndarray, size: int, at: int) -> int:
    """Make one change, and return the new size."""
    if kind == INSERT:
        if size == len(word):
            return size
        morph = word[max(at - 1, 0)] & ~SEGMENT_BITS if size else 0
        for index in range(size, at, -1):
            word[index] = word[index - 1]
        word[at] = result + morph
        return size + 1
    if result == GONE:
        for index in range(at, size - 1):
            word[index] = word[index + 1]
        return size - 1
    if kind == SWAP:
        word[at + 1] += (word[at] & SEGMENT_BITS) - result
    word[at] += result - (word[at] & SEGMENT_BITS)
    return size


@inlined
def _may_fit(targets: np.ndarray, word: np.ndarray, size: int, left: int, right: int) -> bool:
    edge = targets.shape[1] - 1
    return (
        targets[0, word[left] & SEGMENT_BITS if left >= 0 else edge]
        and targets[2, word[right] & SEGMENT_BITS if right < size else edge]
    )


@inlined
def _fits(phonology: Phonology, process: Any, word: np.ndarray, size: int, at: int) -> bool:
    right = at if process.kind == INSERT else at + 1
    for condition in range(process.size):
        symbol = seen(phonology.sight, process.views[condition], word, size, at - 1, right)
        if not phonology.members[symbol, process.classes[condition]]:
            return False
    return True


@routine
def derived(
    phonology: Phonology, first: int, end: int, skip: int, word: np.ndarray, size: int, tally: np.ndarray
) -> int:
    """Apply some processes in turn, and return the new size. One that never comes to rest leaves nothing."""
    tally[DERIVATIONS] += 1
    for number in range(first, end):
        process, targets = phonology.processes[number], phonology.targets[number]
        is_gap, passes, before = process.kind == INSERT, 0, -1 if number != skip else tally[USES]
        while tally[USES] != before:
            if passes == PASSES:
                return 0
            passes, before, done = passes + 1, tally[USES], 0
            while done < size + is_gap:
                at = size + is_gap - 1 - done if process.leftwards else done
                done += 1
                if (is_gap or targets[1, word[at] & SEGMENT_BITS]) and _may_fit(
                    targets, word, size, at - 1, at + 1 - is_gap
                ):
                    result = result_at(phonology, process, word, size, at)
                    if result != KEPT and _fits(phonology, process, word, size, at):
                        tally[USES] += 1
                        if size and word[max(at - is_gap, 0)] >= ROOT:
                            tally[ALTERED] |= 1 << word[max(at - is_gap, 0)] % MORPH // PLACE % PLACES + PLACES * (
                                2 if is_gap else result == GONE
                            )
                        done -= size
                        size = changed(process.kind, result, word, size, at)
                        done += size
    return size


@inlined
def differing(word: np.ndarray, size: int, form: np.ndarray, length: int) -> tuple[int, int]:
    """The numbers of segments that two forms share at their beginning, and then at their end."""
    start = end = 0
    while start < min(size, length) and word[start] & SEGMENT_BITS == form[start]:
        start += 1
    while start + end < min(size, length) and word[size - 1 - end] & SEGMENT_BITS == form[length - 1 - end]:
        end += 1
    return start, end


@routine
def error_of(edits: np.ndarray, word: np.ndarray, size: int, form: np.ndarray, length: int, row: np.ndarray) -> float:
    """What it costs to correct a derived word. One that needs only excused edits is not yet wrong."""
    start, end = differing(word, size, form, length)
    width, nothing = length - start - end, len(edits) - 1
    row[0] = 0.0
    for column in range(width):
        row[column + 1] = row[column] + edits[nothing, form[start + column]]
    for at in range(start, size - end):
        costs, diagonal = edits[word[at] & SEGMENT_BITS], row[0]
        row[0] += costs[nothing]
        for column in range(width):
            new = form[start + column]
            best = min(diagonal + costs[new], row[column + 1] + costs[nothing], row[column] + edits[nothing, new])
            diagonal, row[column + 1] = row[column + 1], best
    return row[width] + WRONG_WORD * min(row[width] * row[width], 1.0)


@routine
def word_cost(corpus: Corpus, morphs: Morphs, phonology: Phonology, number: int, scratch: Scratch) -> tuple:
    """A word's error, its uses of processes and what they may alter. A variant may do without any one process."""
    best, uses, altered, count, word, tally = np.inf, 0, 0, len(phonology.processes), scratch.word, scratch.tally
    for skip in range(-1, count if corpus.varies[number] else 0):
        tally[USES] = tally[ALTERED] = 0
        tally[SIZE] = derived(phonology, 0, count, skip, word, assembled(corpus, morphs, number, word), tally)
        error = error_of(phonology.edits, word, tally[SIZE], corpus.forms[number], corpus.lengths[number], scratch.row)
        altered |= tally[ALTERED]
        if error < best:
            best, uses = error, tally[USES]
    return best, uses, altered


@kernel
def measure(corpus: Corpus, morphs: Morphs, phonology: Phonology, scratch: Scratch, results: np.ndarray) -> None:
    for number in range(len(results)):
        result = results[number]
        result.error, result.uses, result.altered = word_cost(corpus, morphs, phonology, number, scratch)


@kernel
def stages(
    corpus: Corpus, morphs: Morphs, phonology: Phonology, skips: np.ndarray, scratch: Scratch, cells: np.ndarray
) -> None:
    """`cells[word, stage]` gets a word as it is before each process and after the last, and then -1."""
    for number in range(len(cells)):
        size = assembled(corpus, morphs, number, scratch.word)
        for stage in range(cells.shape[1]):
            for at in range(cells.shape[2]):
                cells[number, stage, at] = scratch.word[at] if at < size else -1
            if stage < len(phonology.processes):
                size = derived(phonology, stage, stage + 1, skips[number], scratch.word, size, scratch.tally)
