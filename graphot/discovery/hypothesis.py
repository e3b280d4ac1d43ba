"""A lexicon with some processes, and the length of its description: the morphs, the processes and the wrong words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from graphot.discovery.changes import INSERT, KEPT, Changes
from graphot.discovery.classes import bits
from graphot.discovery.contexts import FOCUS, LEFT, NEXT, RIGHT, SEGMENT_BITS, SYMBOL, Context
from graphot.discovery.inducer import MOST_CONDITIONS
from graphot.discovery.morphology import Morphology
from graphot.discovery.rewriting import (
    DERIVATIONS,
    PROCESS,
    RESULT,
    USE,
    Corpus,
    Morphs,
    Phonology,
    Scratch,
    measure,
    stages,
)
from graphot.discovery.sounds import Segments
from graphot.discovery.underlying import Fitting, lexicon_cost, settle

# In segments of the lexicon.
PROCESS_COST, UNHEARD_SEGMENT = 1.5, 0.05
UNEVEN, PREFIXED = 0.001, 0.02
"""Of two cuts that are otherwise as good, these favour the more even one, and a suffix over a prefix."""

CIRCUMFIX = 1.5
"""What an affix pays for having two parts, or it would take from a few roots whatever those happen to share."""

FEW_WORDS, TOLL = 400, 0.003
"""What a process costs more for each further word, since among many words some slips agree by chance."""

SMALL_EDIT = 1.6
ASSIMILATION = 0.4
"""What a process saves if the value that it sets is one that its context has."""

ON_TRIAL = 0.3
"""What a segment costs while edits are excused, so that none is left out only because its insertion is cheap."""


class Process(NamedTuple):
    change: int
    context: Context


class Allomorph(NamedTuple):
    """It replaces the `usual` morph beside the `segments` of a class, or else with some `morphemes`."""

    morph: int
    usual: int
    cost: float
    segments: int = 0
    morphemes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Hypothesis:
    """`errors` has what it costs to correct each word."""

    corpus: Corpus
    morphs: Morphs
    processes: tuple[Process, ...] = ()
    allomorphs: tuple[Allomorph, ...] = ()
    errors: np.ndarray = field(default_factory=lambda: np.empty(0))
    cost: float = np.inf

    def morph(self, number: int) -> Segments:
        return tuple(self.morphs.segments[number, : self.morphs.lengths[number]].tolist())

    def with_morphs(self, new: Mapping[int, Sequence[int]]) -> Hypothesis:
        """It has yet to be measured."""
        segments, lengths = (own.copy() for own in self.morphs)
        for number, form in new.items():
            lengths[number] = size = min(len(form), segments.shape[1])
            segments[number, :size] = form[:size]
        return replace(self, morphs=Morphs(segments, lengths))

    def is_better(self, other: Hypothesis) -> bool:
        return self.cost < other.cost - 1e-6

    @property
    def key(self) -> tuple[object, ...]:
        """Two that have the same are as good as one."""
        return frozenset(self.processes), self.allomorphs, round(self.cost, 4)


class Scorer:
    """Measures hypotheses about the words of one morphology, which are at most `longest` segments long."""

    def __init__(self, changes: Changes, morphology: Morphology, longest: int) -> None:
        self.changes, self.views, self.morphology, self.width = changes, changes.views, morphology, longest + 3
        room, size = (morphology.slots + 1) * self.width, changes.nothing
        words = np.zeros((3, room), np.int32)
        self.scratch = Scratch(words[0], words[1], words[2], np.zeros(self.width), np.zeros(4, np.int64))
        self.segment_costs = 1 + UNHEARD_SEGMENT * (np.arange(size) >= changes.sounds.heard)
        self.edits = changes.edits
        self._packed, self.cost_of = cache(self._pack), cache(self._cost_of)

    @property
    def derivations(self) -> int:
        return int(self.scratch.tally[DERIVATIONS])

    def lenient(self) -> Scorer:
        """One that hardly minds a small substitution, as if some process explained each."""
        other = copy(self)
        other.edits = np.where(self.edits < SMALL_EDIT, self.edits / 1000, self.edits)
        return other

    def blank(self, corpus: Corpus) -> Hypothesis:
        count = len(corpus.starts) - 1
        return Hypothesis(corpus, Morphs(np.zeros((count, self.width), np.int32), np.zeros(count, np.int64)))

    def _cost_of(self, process: Process) -> float:
        change, classes = self.changes.all[process.change], self.views.classes
        beside = [
            classes.all[own].members
            for view, own in process.context
            if self.views[view].shows == SYMBOL and len(self.views[view].steps) == 1
        ]
        values = (classes.having(*value) for value in zip(change.features, change.values, strict=False))
        is_assimilation = any(not members & ~having for having in values for members in beside)
        cost = PROCESS_COST + self.changes.cost(process.change) + self.views.cost(process.context)
        return cost - ASSIMILATION if is_assimilation else cost

    def focus_of(self, process: Process) -> int:
        """The segments that it may change."""
        classes, table = self.views.classes, self.changes.tables[process.change]
        members = bits(np.flatnonzero((table[:-1] != KEPT).any(axis=1)).tolist())
        for view, natural in process.context:
            members &= classes.all[natural].members if self.views[view].shows == FOCUS else -1
        return members

    def _pack(self, process: Process) -> tuple[tuple[object, ...], np.ndarray, np.ndarray]:
        """Its record, the segments that it may apply to, and which may come from which. It spreads from its context."""
        change, focus, size = self.changes.all[process.change], self.focus_of(process), self.changes.nothing
        looked = [change.source] if change.source >= 0 else [view for view, _ in process.context]
        leftwards = {self.views[view].side for view in looked} - {0} == {RIGHT}
        views, classes = zip(*process.context, *[(0, 0)] * (MOST_CONDITIONS - len(process.context)), strict=True)
        allowed = {LEFT: -1, 0: focus, RIGHT: -1}
        for view, natural in ((self.views[view], natural) for view, natural in process.context):
            if view.shows == SYMBOL and view.steps == (NEXT,):
                allowed[view.side] = self.views.classes.all[natural].members
        targets = np.array([[own >> at & 1 for at in range(size + 1)] for own in allowed.values()], np.bool_)
        sources = (self.changes.results(process.change)[:size, :size] & targets[1, :size, None]).T & (
            change.kind != INSERT
        )
        return (
            (process.change, change.kind, change.source, leftwards, len(process.context), views, classes),
            targets,
            sources,
        )

    def records(self, processes: Sequence[Process]) -> np.ndarray:
        return np.array([self._packed(process)[0] for process in processes], PROCESS)

    def phonology(self, processes: Sequence[Process], edits: np.ndarray | None = None) -> Phonology:
        changes = self.changes
        targets = np.array([self._packed(process)[1] for process in processes], np.bool_).reshape(
            -1, 3, changes.nothing + 1
        )
        edits = self.edits if edits is None else edits
        return Phonology(
            self.records(processes), targets, changes.tables, changes.classes.table, self.views.sight, edits
        )

    def measured(self, hypothesis: Hypothesis, processes: Sequence[Process] | None = None) -> Hypothesis:
        """With its own processes, or with others."""
        processes = hypothesis.processes if processes is None else tuple(processes)
        return self._costed(
            hypothesis, hypothesis.morphs, processes, self._results(hypothesis, self.phonology(processes))
        )

    def _results(self, hypothesis: Hypothesis, phonology: Phonology) -> np.ndarray:
        results = np.empty(len(hypothesis.corpus.lengths), RESULT)
        measure(hypothesis.corpus, hypothesis.morphs, phonology, self.scratch, results)
        return results

    def _costed(
        self, old: Hypothesis, morphs: Morphs, processes: tuple[Process, ...], results: np.ndarray
    ) -> Hypothesis:
        lexicon = lexicon_cost(old.corpus, morphs, self.segment_costs, results)
        lexicon += (
            UNEVEN * (morphs.lengths @ morphs.lengths) + PREFIXED * morphs.lengths[: self.morphology.affixes : 2].sum()
        )
        lexicon += CIRCUMFIX * morphs.lengths[: self.morphology.affixes].reshape(-1, 2).all(axis=1).sum()
        grammar = sum(map(self.cost_of, processes)) + sum(own.cost for own in old.allomorphs)
        grammar += len(processes) * max(len(results) - FEW_WORDS, 0) * TOLL
        cost = float(lexicon + grammar + results["error"].sum() + USE * results["uses"].sum())
        return Hypothesis(old.corpus, morphs, processes, old.allomorphs, results["error"], cost)

    def settled(
        self,
        hypothesis: Hypothesis,
        processes: Sequence[Process] | None = None,
        only: Sequence[int] | None = None,
        edits: np.ndarray | None = None,
        thorough: bool = False,
    ) -> Hypothesis:
        """With the best underlying forms that single edits lead to, for all morphs or `only` some.

        They may be chosen under other costs of `edits`, but the result is measured with the usual ones.
        """
        processes = hypothesis.processes if processes is None else tuple(processes)
        phonology, morphs = self.phonology(processes, edits), Morphs(*(own.copy() for own in hypothesis.morphs))
        count, size = len(morphs.lengths), self.changes.nothing
        sources = np.eye(size, dtype=np.bool_)
        for process in processes:
            sources |= self._packed(process)[2] @ sources if thorough else self._packed(process)[2]
        if edits is not None:
            sources |= (edits < self.changes.edits)[:size, :size].T & (edits[:size, :size].T <= ON_TRIAL)
        results = self._results(hypothesis, phonology)
        costs = self.segment_costs * (1.0 if edits is None else ON_TRIAL)
        room = np.empty(size, np.bool_), np.empty(self.width, np.int32)
        fit = Fitting(results, np.empty(count, np.bool_), costs, sources, *room)
        order = np.arange(count - 1, -1, -1) if only is None else np.array(only, np.int64)
        settle(hypothesis.corpus, morphs, phonology, order, thorough, self.scratch, fit)
        found = self._costed(hypothesis, morphs, processes, results)
        return found if edits is None else self.measured(found)

    def stages(self, hypothesis: Hypothesis, skips: np.ndarray | None = None) -> np.ndarray:
        """The cells of each word before each process and after the last, and then -1. A word may skip one process."""
        corpus, processes = hypothesis.corpus, hypothesis.processes
        longest = int(np.where(corpus.slots >= 0, hypothesis.morphs.lengths[corpus.slots], 0).sum(axis=1).max())
        cells = np.empty((len(corpus.lengths), len(processes) + 1, longest + self.width), np.int32)
        skips = np.full(len(cells), -1) if skips is None else skips
        stages(corpus, hypothesis.morphs, self.phonology(processes), skips, self.scratch, cells)
        return cells


def segments_in(cells: np.ndarray) -> Segments:
    return tuple((cells[cells >= 0] & SEGMENT_BITS).tolist())
