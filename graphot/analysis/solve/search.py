"""The search for parses of the data that can all be optimal at once.

It commits to one parse at a time, and asks the engine for a rival that still beats a committed parse. Each such rival
adds a condition, until the parses win or the conditions clash (Tesar's multi-recursive constraint demotion). A clash
names the data behind it, so the search jumps back past all commitments that had no part in it.
"""

from __future__ import annotations

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from graphot.analysis.solve.evidence import Evidence
from graphot.analysis.solve.profiles import TooManyError, contending
from graphot.analysis.solve.space import Space
from graphot.engine.winners import span
from graphot.model.errors import LimitError
from graphot.model.settings import Settings

MOST_PARSES = 100_000
SIFTED = 500
FIRST_PATIENCE = 2_000.0
LAST_LEARNERS = 10
RIVALS_KEPT = 24
FIRST_TRIED = 100
NOBODY = -1


class Parse(NamedTuple):
    """A violation profile, over the columns of the lattice of a pair's parses."""

    pair: int
    marks: np.ndarray


class Hypothesis(NamedTuple):
    """The parses chosen for some data, the conditions found so far with the datum behind each, and values that meet
    them."""

    parses: dict[int, Parse]
    conditions: np.ndarray
    sources: np.ndarray
    values: np.ndarray


class _Choice(NamedTuple):
    datum: int
    options: Iterator[Parse]
    before: Hypothesis
    blamed: set[int]


class Restart(Exception):
    pass


class Search:
    """`seconds` limits the processor time. After a search that finds nothing, `blamed` are data that conflict."""

    def __init__(self, evidence: Evidence, space: Space, settings: Settings, seconds: float) -> None:
        self._settings = settings
        self.evidence, self.space, self.winners = evidence, space, evidence.winners
        self.seconds, self._deadline = seconds, time.thread_time() + seconds
        self.blamed: set[int] = set()
        self._required: set[int] = set()
        self._wanted = np.zeros_like(self.winners.marks)
        self._contenders: dict[int, np.ndarray] = {}
        self._rivals: dict[int, deque[np.ndarray]] = defaultdict(lambda: deque(maxlen=RIVALS_KEPT))
        self._failures, self._patience = np.ones(len(evidence.data)), np.inf
        self.sizes = evidence.sizes

    def first(self, data: Sequence[int]) -> Hypothesis | None:
        """One analysis. The search starts afresh now and then, with the data that failed most often first.

        Between starts a gradual learner has a go. She proves nothing by failing, but among many parses she often
        finds good ones sooner.
        """
        learners = self._learners(data)
        patience = FIRST_PATIENCE
        while True:
            self._patience, patience = patience, patience * 1.5
            try:
                return next(self._analyses(data, every=False), None)
            except Restart:
                if found := next(learners):
                    return found
            except TooManyError:
                if found := next(filter(None, islice(learners, LAST_LEARNERS)), None):
                    return found
                raise

    def _learners(self, data: Sequence[int]) -> Iterator[Hypothesis | None]:
        """For one learner after another, the analysis that her parses make, if they do."""
        evidence, pairs = self.evidence, np.flatnonzero(np.isin(self.evidence.owners, data))
        for ranking in evidence.learned(pairs, self.space.start, self._settings):
            self._check_time()
            right = pairs[evidence.right(ranking, pairs)]
            hypothesis = self._blank()._replace(parses={int(evidence.owners[p]): self._best(p) for p in right})
            holds = len(hypothesis.parses) == len(data)
            if holds:
                self.resume(hypothesis)
                hypothesis, holds = self.settled(hypothesis, self.space.satisfy)
            chosen = np.array([parse.pair for parse in hypothesis.parses.values()])
            yield hypothesis if holds and evidence.right(self.space.ranking(hypothesis.values), chosen).all() else None

    def _blank(self) -> Hypothesis:
        given, values = self.space.given, self.space.satisfy(self.space.given)
        assert values is not None
        return Hypothesis({}, given, np.full(len(given), NOBODY), values)

    def _check_time(self) -> None:
        if time.thread_time() > self._deadline:
            raise LimitError(f"The search has not ended after {self.seconds:g} seconds: raise `seconds`.")

    def every(self, data: Sequence[int]) -> Iterator[Hypothesis]:
        self._patience = np.inf
        return self._analyses(data, every=True)

    def _analyses(self, data: Sequence[int], every: bool) -> Iterator[Hypothesis]:
        self._required = {own[0] for own in map(self.evidence.pairs_of, data) if len(own) == 1}
        hypothesis: Hypothesis | None = self._blank()
        choices: list[_Choice] = []
        while hypothesis:
            open_data = np.setdiff1d(data, list(hypothesis.parses)).astype(int)
            urgency = self._failures[open_data] / np.log2(self.sizes[open_data] + 1) ** 2
            open_data = open_data[np.argsort(-urgency, kind="stable")]
            wrong, right = self._tried(open_data, hypothesis.values)
            if len(wrong) or (every and len(wrong := open_data[self.sizes[open_data] > 1])):
                datum = int(wrong[0])
                choices.append(_Choice(datum, self._options(datum, hypothesis.values), hypothesis, {datum}))
            else:
                rest = {int(self.evidence.owners[pair]): self._best(pair) for pair in right}
                yield hypothesis._replace(parses=rest | hypothesis.parses)
                for choice in choices[-1:]:
                    choice.blamed.update(hypothesis.parses)
            hypothesis = self._advance(choices)

    def _tried(self, data: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, list[int]]:
        """Some of the first data that these values get wrong, or if there are none, all pairs that they get right."""
        evidence, ranking, found, start = self.evidence, self.space.ranking(values), list[int](), 0
        while len(part := data[start : 4 * start + FIRST_TRIED]):
            pairs = np.flatnonzero(np.isin(evidence.owners, part, kind="table"))
            right = pairs[evidence.right(ranking, pairs)]
            if len(wrong := part[~np.isin(part, evidence.owners[right], kind="table")]):
                return wrong, []
            found += right.tolist()
            start += len(part)
        return data[:0], found

    def _advance(self, choices: list[_Choice]) -> Hypothesis | None:
        """The next hypothesis that holds, from the latest choice that can make a difference."""
        while choices:
            choice = choices[-1]
            for parse in choice.options:
                self._check_time()
                self._patience -= 1
                outcome = self._commit(choice.before, choice.datum, parse)
                if isinstance(outcome, Hypothesis):
                    return outcome
                choice.blamed.update(outcome)
            self._failures[choice.datum] += 1
            self.blamed = choices.pop().blamed - {NOBODY}
            while choices and choices[-1].datum not in self.blamed:
                choices.pop()
            for earlier in choices[-1:]:
                earlier.blamed.update(self.blamed)
                if self._patience < 0:
                    raise Restart
        return None

    def _best(self, pair: int) -> Parse:
        return Parse(pair, self.winners.marks[span(self.winners.pack, self.evidence.parses[pair])].copy())

    def _options(self, datum: int, values: np.ndarray) -> Iterator[Parse]:
        """A datum's parses that are not bounded by its other parses. The best one often saves finding the rest."""
        pack, pairs = self.winners.pack, self.evidence.pairs_of(datum)
        best = [self._best(pair) for pair in pairs]
        yield from best
        for pair, tried in best if self.sizes[datum] > len(pairs) else ():
            lattice = self.evidence.parses[pair]
            if pair not in self._contenders:
                try:
                    self._contenders[pair] = contending(pack, lattice, self.space, MOST_PARSES, SIFTED)
                except TooManyError:
                    message = (
                        f"This datum has over {MOST_PARSES:,} parses that differ in their marks: too many to search."
                    )
                    raise TooManyError(message, self.evidence.data[datum].place) from None
            profiles = self._contenders[pair][(self._contenders[pair] != tried).any(axis=1)]
            heights = values[pack.columns["constraint"][span(pack, lattice)]]
            costs = profiles @ (2.0 ** np.maximum(heights, -500) if self.space.decision == "ot" else heights)
            yield from (Parse(pair, profiles[index]) for index in np.argsort(costs, kind="stable"))

    def _commit(self, before: Hypothesis, datum: int, parse: Parse) -> Hypothesis | list[int]:
        """The hypothesis with one more parse, or the data to blame if it cannot hold."""
        self._want(parse)
        hypothesis = before._replace(parses=before.parses | {datum: parse})
        if rivals := [rival for attempt in self.evidence.attempts[parse.pair] for rival in self._rivals[attempt]]:
            hypothesis = self._with(hypothesis, [(datum, np.array(rivals))])
        hypothesis, holds = self.settled(hypothesis, self.space.satisfy)
        if not holds:
            return hypothesis.sources[self.space.clash(hypothesis.conditions)].tolist()
        # The winner's marks are now known, and with them what ties with it and whether the datum's variants do.
        evidence = self.evidence
        variants = (pair for attempt in evidence.attempts[parse.pair] for pair in evidence.variants.get(attempt, ()))
        pairs = np.array([parse.pair, *(pair for pair in variants if pair in self._required)])
        wrong = pairs[~evidence.right(self.space.ranking(hypothesis.values), pairs)]
        return [datum, int(evidence.owners[wrong[0]])] if len(wrong) else hypothesis

    def _want(self, parse: Parse) -> None:
        self._wanted[span(self.winners.pack, self.evidence.parses[parse.pair])] = parse.marks

    def resume(self, hypothesis: Hypothesis) -> None:
        """Make an earlier hypothesis the one that `settled` and `corrected` work on."""
        for parse in hypothesis.parses.values():
            self._want(parse)

    def settled(
        self, hypothesis: Hypothesis, satisfy: Callable[[np.ndarray], np.ndarray | None]
    ) -> tuple[Hypothesis, bool]:
        """Add conditions until the values that `satisfy` gives make all parses win (true), or it gives none."""
        while (values := satisfy(hypothesis.conditions)) is not None:
            if not (corrected := self.corrected(hypothesis, values)):
                return hypothesis._replace(values=values), True
            hypothesis = corrected
        return hypothesis, False

    def corrected(
        self, hypothesis: Hypothesis, values: np.ndarray, among: np.ndarray | None = None
    ) -> Hypothesis | None:
        """The hypothesis with a condition for each parse that loses under these values; None if all win."""
        evidence, winners = self.evidence, self.winners
        pairs = np.array([parse.pair for parse in hypothesis.parses.values()]) if among is None else among
        winners.evaluate(self.space.ranking(values), np.unique(attempts := evidence.attempts[pairs]))
        losses = []
        for at, way in self.losing(pairs):
            self._rivals[attempts[at, way]].append(rival := winners.profile(attempts[at, way]))
            losses.append((int(evidence.owners[pairs[at]]), rival[None]))
        return self._with(hypothesis, losses) if losses else None

    def losing(self, pairs: np.ndarray) -> list[list[int]]:
        """The places among these pairs, each with a direction, where the last winner is not the parse wanted."""
        attempts = self.evidence.attempts[pairs]
        parses = np.repeat(self.evidence.parses[pairs], attempts.shape[1])
        return np.argwhere(~self.winners.match(attempts.ravel(), parses, self._wanted).reshape(attempts.shape)).tolist()

    def _with(self, hypothesis: Hypothesis, losses: list[tuple[int, np.ndarray]]) -> Hypothesis:
        conditions, sources = [hypothesis.conditions], [hypothesis.sources]
        for datum, rivals in losses:
            pair, marks = hypothesis.parses[datum]
            conditions.append(self.space.beats(self.winners.profile(self.evidence.parses[pair], marks), rivals))
            sources.append(np.full(len(conditions[-1]), datum))
        return hypothesis._replace(conditions=np.concatenate(conditions), sources=np.concatenate(sources))
