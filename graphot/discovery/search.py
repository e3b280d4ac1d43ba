"""The search for the shortest description of some words.

It adds, drops and restates processes and moves cuts while that helps. From the best hypothesis so far it then takes a
step that does not help, such as giving up a process, and descends again.
"""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import combinations, takewhile

import numpy as np

from graphot.discovery.allomorphs import assigned, with_allomorphs
from graphot.discovery.cuts import Cutter
from graphot.discovery.hypothesis import Hypothesis, Scorer
from graphot.discovery.proposals import Proposer
from graphot.discovery.rewriting import Corpus

WORK = 45_000_000
"""The search ends after so many derivations, whatever the speed of the machine."""

PLACE = 8
"""Inducing a context takes as long for each place as this many derivations do."""

DISPENSABLE = 20
"""A process that saves more than this is not tried without at every step."""

SECOND_THOUGHTS = 0.1
"""The share of the work that may go to other hypotheses than the best."""

RIVAL_CUTS = 4
RIVAL_PROCESSES = 3
MOST_PROCESSES = 30


class Search:
    def __init__(
        self, scorer: Scorer, corpus: Corpus, rng: np.random.Generator, progress: Callable[[float], None]
    ) -> None:
        self.scorer, self.cutter, self._rng, self._progress = scorer, Cutter(scorer, corpus), rng, progress
        self.proposer = Proposer(scorer, int(corpus.lengths.sum()) + len(corpus.lengths))
        self._ends: dict[object, Hypothesis] = {}
        self._rivals: list[Hypothesis] = []
        self._began = scorer.derivations

    @property
    def spent(self) -> float:
        return (self.scorer.derivations - self._began + PLACE * self.proposer.places) / WORK

    @cached_property
    def _lenient_cuts(self) -> list[Hypothesis]:
        cuts = Cutter(self.scorer.lenient(), self.cutter.corpus).first_guesses()
        return [self.scorer.settled(own) for own in sorted(cuts, key=lambda own: own.cost)]

    @cached_property
    def _starts(self) -> list[Hypothesis]:
        starts = {own.key: own for own in (*self.cutter.first_guesses(), *self._lenient_cuts)}
        return sorted(starts.values(), key=lambda own: own.cost)

    def cut(self) -> Hypothesis:
        """The best hypothesis that has no processes, if small substitutions are taken for granted."""
        return self._lenient_cuts[0]

    def best(self) -> Hypothesis:
        return self._with_allomorphs(self.without_allomorphs(), self._starts[0])

    def without_allomorphs(self) -> Hypothesis:
        first, *others = self._starts
        best = self.descent(first)
        others += self.cutter.recuts(first)[: 2 * RIVAL_CUTS]
        left = set[object]()
        while base := self._base(best, left):
            left.add(base.key)
            for detour in takewhile(lambda _: self.spent < 1, self._detours(base, others)):
                if (found := self.descent(*detour)).is_better(best):
                    best = found
                    break
        return best

    def _base(self, best: Hypothesis, left: Collection[object]) -> Hypothesis | None:
        """The next hypothesis to take detours from: the best or, while there is time and doubt, the runners-up."""
        if best.key not in left:
            return best if self.spent < 1 else None
        is_in_doubt = len(best.processes) + best.errors.any() > 1 and self.spent < SECOND_THOUGHTS
        ends = (own for own in self._ends.values() if own.key not in left and is_in_doubt)
        return min(ends, key=lambda own: own.cost, default=None)

    def refined(self, hypothesis: Hypothesis) -> Hypothesis:
        """For a hypothesis that was found on a sample of the words: a few steps that look at all of them."""
        hypothesis = self._tidied(hypothesis, np.inf)
        while (
            self.spent < 1
            and (added := self.proposer.additions(hypothesis, breadth=0.5))
            and added[0].is_better(hypothesis)
        ):
            hypothesis = self._tidied(added[0], np.inf)
        return hypothesis

    def _with_allomorphs(self, best: Hypothesis, first: Hypothesis) -> Hypothesis:
        """They come last, or they would be listed before any process had its chance. But they may replace processes."""
        scorer, found = self.scorer, with_allomorphs(self.scorer, best)
        for stage in reversed(range(len(best.processes))):
            if self.spent < 1.5 and best.processes[stage] in found.processes:
                others = [own for own in found.processes if own != best.processes[stage]]
                rival = with_allomorphs(scorer, scorer.settled(found, others))
                found = rival if rival.is_better(found) else found
        rivals = [found, with_allomorphs(scorer, first)] if self.spent < 1 else [found]
        ends = (with_allomorphs(scorer, assigned(scorer, self.descent(own))) for own in rivals if own.allomorphs)
        return min([found, *ends], key=lambda own: own.cost)

    def _detours(self, best: Hypothesis, starts: list[Hypothesis]) -> Iterator[tuple[Hypothesis, Collection[int]]]:
        """Hypotheses to descend from, each with the changes that its first step may not use."""
        processes, scorer = best.processes, self.scorer

        def without(*stages: int) -> Hypothesis:
            return scorer.settled(best, [own for at, own in enumerate(processes) if at not in stages])

        for own in self.cutter.recuts(best)[:RIVAL_CUTS]:
            yield own, ()
        for stage in self._rng.permutation(len(processes)).tolist():
            yield without(stage), ()
            yield without(stage), [processes[stage].change]
        yield without(*range(len(processes))), ()
        while starts:
            yield starts.pop(0), ()
        for own in self.proposer.additions(best)[:RIVAL_PROCESSES]:
            yield own, ()
        pairs = list(combinations(range(len(processes)), 2))
        for at in self._rng.permutation(len(pairs)).tolist():
            yield without(*pairs[at]), ()
        while self._rivals:
            yield self._rivals.pop(0), ()

    def descent(self, hypothesis: Hypothesis, barred: Collection[int] = ()) -> Hypothesis:
        """Take the best step until none helps. A descent that joins an earlier one ends where that did."""
        passed, is_first = [], not self._ends
        while barred or hypothesis.key not in self._ends:
            self._progress(min(self.spent, 1))
            passed += [] if barred else [hypothesis.key]
            has_room = len(hypothesis.processes) < MOST_PROCESSES and self.spent < 2
            added = self.proposer.additions(hypothesis, barred) if has_room else []
            if is_first:
                self._rivals += [own for own in added[1 : 1 + RIVAL_PROCESSES] if own.is_better(hypothesis)]
            if added and added[0].is_better(hypothesis):
                hypothesis = self._tidied(added[0])
            elif (other := self.cutter.improved(self._tidied(hypothesis))).is_better(hypothesis):
                hypothesis = other
            else:
                self._ends.setdefault(hypothesis.key, hypothesis)
            barred = ()
        self._ends |= dict.fromkeys(passed, end := self._ends[hypothesis.key])
        return end

    def _tidied(self, hypothesis: Hypothesis, dispensable: float = DISPENSABLE) -> Hypothesis:
        """Drop or restate each process, if that helps."""
        scorer, stage = self.scorer, 0
        hypothesis = scorer.settled(hypothesis, thorough=True)
        while stage < len(hypothesis.processes):
            others = hypothesis.processes[:stage] + hypothesis.processes[stage + 1 :]
            without = scorer.measured(hypothesis, others)
            without = scorer.settled(without) if without.cost < hypothesis.cost + dispensable else without
            best = min([without, *self.proposer.restatements(hypothesis, stage)], key=lambda own: own.cost)
            hypothesis = best if best.is_better(hypothesis) else hypothesis
            stage += len(hypothesis.processes) > len(others)
        return hypothesis
