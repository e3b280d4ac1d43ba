"""New processes for a hypothesis, from the edits that its wrong words need.

An edit from x to y speaks for a change of x to y, but just as well for one of y to x with other underlying forms. So
each change is first excused wherever it could apply, which flips a whole alternation, and only then gets its context.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from graphot.discovery.changes import INDEL
from graphot.discovery.evidence import count_edits, find_places
from graphot.discovery.hypothesis import PROCESS_COST, Hypothesis, Process, Scorer
from graphot.discovery.inducer import Found, Inducer, Places
from graphot.discovery.rewriting import Phonology

MOST_PLACES = 10_000
"""Of more, a sample stands for those where a change does harm."""

MOST_EDITS = 12
MOST_CHANGES = 24
MOST_TRIED = 8
CONTEXTS = STAGES = 2
BEAM, WIDE_BEAM = 6, 24


class Proposal(NamedTuple):
    """`cost` is what the hypothesis is expected to have with the process at this stage."""

    cost: float
    process: Process
    stage: int
    hypothesis: Hypothesis


class Proposer:
    """`places` counts all that it has looked at."""

    def __init__(self, scorer: Scorer, corpus_size: int) -> None:
        self.scorer, self.changes, self.inducer, self.places = scorer, scorer.changes, Inducer(scorer.views), 0
        self._contexts: dict[object, list[Found]] = {}
        room = 2 * corpus_size
        self._room = Places(np.empty((room, len(scorer.views)), np.int16), np.empty(room), np.empty(room))
        self._table = np.empty((len(scorer.scratch.word) + 1, scorer.width + 1))

    def _likely_changes(self, hypothesis: Hypothesis) -> list[tuple[int, int]]:
        """Each with the segments that it would apply to, from the most promising down."""
        changes, scorer, counts = self.changes, self.scorer, np.zeros(self.changes.edits.shape)
        phonology, wrong = scorer.phonology(hypothesis.processes), np.flatnonzero(hypothesis.errors)
        swaps = count_edits(hypothesis.corpus, hypothesis.morphs, phonology, wrong, scorer.scratch, self._table, counts)
        worth = (counts + 0.8 * counts.T) * changes.edits
        gains, foci = defaultdict[int, float](float), defaultdict[int, int](int)
        for place in np.argsort(-worth, axis=None, kind="stable")[: 2 * MOST_EDITS].tolist():
            old, new = divmod(place, len(worth))
            for change, share in changes.towards(old, new).items() if worth[old, new] else ():
                gains[change] += share * worth[old, new]
                foci[change] |= 1 << old
        if swaps:
            gains[changes.swap()] = swaps * 2 * INDEL
        return [(change, foci[change]) for change in sorted(gains, key=lambda own: changes.cost(own) - gains[own])]

    def _places(self, hypothesis: Hypothesis, phonology: Phonology, change: int, stage: int, harms: bool) -> Places:
        words = np.arange(len(hypothesis.errors)) if harms else np.flatnonzero(hypothesis.errors)
        trial, scratch = self.scorer.records([Process(change, ())]), self.scorer.scratch
        count = find_places(
            hypothesis.corpus, hypothesis.morphs, phonology, words, stage, trial, harms, scratch, self._room
        )
        return Places(*(own[:count] for own in self._room))

    def _stages(self, hypothesis: Hypothesis, change: int) -> list[int]:
        """Of the stages at which a change helps in the same places, the latest; and the first of all."""
        phonology, found = self.scorer.phonology(hypothesis.processes), dict[bytes, tuple[float, int]]()
        first, least = None, PROCESS_COST + self.changes.cost(change)
        for stage in range(len(hypothesis.processes), -1, -1):
            places = self._places(hypothesis, phonology, change, stage, False)
            if (gain := places.wanted.sum()) > least:
                found.setdefault(places.symbols.tobytes(), (-gain, -stage))
                first = stage
        return [] if first is None else [*dict.fromkeys([*(-own for _, own in sorted(found.values())[:STAGES]), first])]

    def _at(self, hypothesis: Hypothesis, change: int, stage: int, beam: int) -> Iterator[Proposal]:
        source, cost = self.changes.all[change].source, PROCESS_COST + self.changes.cost(change)
        places = self._places(hypothesis, self.scorer.phonology(hypothesis.processes), change, stage, True)
        if (step := len(places.wanted) // MOST_PLACES + 1) > 1:
            kept = (places.wanted > 0) | (np.arange(len(places.wanted)) % step == 0)
            places = Places(places.symbols[kept], places.wanted[kept], places.unwanted[kept] * step)
        key = change, beam, hash(places.symbols.tobytes()), hash((places.wanted - places.unwanted).tobytes())
        if key not in self._contexts:
            self.places += (len(places.wanted) + 200) * beam // BEAM
            self._contexts[key] = self.inducer.contexts(
                places, CONTEXTS, beam, [source] if source >= 0 else [], cost - 1
            )
        for context, gain in self._contexts[key]:
            yield Proposal(hypothesis.cost - gain + cost, Process(change, context), stage, hypothesis)

    def additions(self, hypothesis: Hypothesis, barred: Collection[int] = (), breadth: float = 1) -> list[Hypothesis]:
        """The hypothesis with each of the likeliest processes more, the best first. Some changes may be `barred`."""
        if not hypothesis.errors.any():
            return []
        flipped: dict[bytes, Hypothesis] = {}
        proposals: list[Proposal] = []
        for change, focus in [own for own in self._likely_changes(hypothesis) if own[0] not in barred][
            : int(breadth * MOST_CHANGES)
        ]:
            edits = self.changes.excusing(change, focus)
            if (key := edits.tobytes()) not in flipped:
                flipped[key] = self.scorer.settled(hypothesis, edits=edits)
            found = [
                own
                for stage in self._stages(flipped[key], change)
                for own in self._at(flipped[key], change, stage, BEAM)
            ]
            distinct = {own.process: own for own in sorted(found, key=lambda own: -own.cost)}
            proposals += sorted(distinct.values(), key=lambda own: own.cost)[:CONTEXTS]
        proposals.sort(key=lambda proposal: proposal.cost)
        return sorted(map(self._tried, proposals[: int(breadth * MOST_TRIED)]), key=lambda found: found.cost)

    def _tried(self, proposal: Proposal) -> Hypothesis:
        """At the stage where it does best, which is its own if several do."""
        _, process, proposed, hypothesis = proposal
        processes = hypothesis.processes
        stages = sorted(range(len(processes) + 1), key=lambda stage: stage != proposed)
        options = (self.scorer.measured(hypothesis, (*processes[:at], process, *processes[at:])) for at in stages)
        return self.scorer.settled(min(options, key=lambda own: round(own.cost, 6)))

    def restatements(self, hypothesis: Hypothesis, stage: int) -> Iterator[Hypothesis]:
        """With a context for one process that is found anew, now that the others are known."""
        own, others = hypothesis.processes[stage], hypothesis.processes[:stage] + hypothesis.processes[stage + 1 :]
        for proposal in self._at(self.scorer.measured(hypothesis, others), own.change, stage, WIDE_BEAM):
            if proposal.process == own:
                return
            yield self._tried(proposal)
